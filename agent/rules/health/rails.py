"""Finds rails on the wrong leaf with no plan, by comparing like hosts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.network import short_name
from sitesweep.rules.rule import Proof, Result, failed, passed, rule, unknown
from sitesweep.site.card import Card, CardPort
from sitesweep.site.directory import DEFAULT_NAMES
from sitesweep.site.fabric import is_infiniband, rails
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.subject import Subject
from sitesweep.site.switch import Switch
from sitesweep.site.units import sharing_switches
from sitesweep.site.value import Unread, first_unread, value_of

Position = tuple[int, str]
"""A card's place in PCI order, and its port's PCI function."""


@dataclass(frozen=True, slots=True, eq=False)
class _Rail:
    """A host's port, and the leaf that it reaches."""

    port: CardPort
    leaf: str
    leaf_port: str
    proof: Proof
    subjects: tuple[Subject, ...]

    @property
    def near(self) -> str:
        return f"{self.port.device.name} {self.port.name}"

    @property
    def far(self) -> str:
        return f"{self.leaf} {self.leaf_port}".strip()


@dataclass(frozen=True, slots=True, eq=False)
class _Stray:
    """A rail on the wrong leaf, with a like host's that is on the right one."""

    rail: _Rail
    usual: _Rail


@rule("rail-alignment")
def rail_alignment(site: Site, catalog: Catalog) -> Iterator[Result]:
    ends = _SwitchEnds(site)
    rails_of = {server: rails(server) for server in site.servers}
    for server, cards in rails_of.items():
        if lack := _rails_unread(server, cards, ends):
            yield unknown([server, *ends.switches_of[server.name]], "", lack)
    strays: list[_Stray] = []
    for like in _like_hosts(rails_of):
        hosts = {
            server: {place: rail for place, port in ports.items() if (rail := ends.rail(port))}
            for server, ports in like.items()
        }
        leaves = {s: [r.leaf for r in own.values()] for s, own in hosts.items() if _is_spread(own)}
        for unit in sharing_switches(leaves):
            yield from _vote({server: hosts[server] for server in unit}, ends, catalog, strays)
    yield from _swaps_and_moves(strays)


class _SwitchEnds:
    """Finds the switch port of each host port."""

    def __init__(self, site: Site) -> None:
        self._switches = {switch.name: switch for switch in site.switches}
        self._ports = {(s.name, port.name): port for s in site.switches for port in s.ports}
        self._links: dict[tuple[str | None, str | None], list[Link]] = defaultdict(list)
        self.switches_of: dict[str | None, list[Switch]] = defaultdict(list)
        for link in site.links:
            self._links[link.peer, link.peer_port].append(link)
            if link.kind is Peer.FABRIC or link.doubt:
                self.switches_of[link.peer].append(self._switches[link.switch])

    def rail(self, port: CardPort) -> _Rail | None:
        """Where a port leads, if only one place claims it. The leaf need not be listed."""
        links = self._links.get((port.device.name, port.name), [])
        if len(links) == 1:
            [link] = links
            far = self._ports.get((link.switch, link.port), self._switches[link.switch])
            return _Rail(port, link.switch, link.port, link, (port, far))
        if len(port.neighbours) == 1 and not links:
            [heard] = port.neighbours
            name = heard.value.name
            is_named = name and short_name(name) not in DEFAULT_NAMES
            if leaf := name if is_named else heard.value.chassis_mac:
                return _Rail(port, leaf, heard.value.remote_port or "", heard, (port,))
        return None


def _rails_unread(server: Server, cards: list[Card], ends: _SwitchEnds) -> Unread | None:
    """Why a host may have a working rail whose leaf we do not know."""
    if not cards:
        return first_unread(server.gpus) or (server.cards_unread if value_of(server.gpus) else None)
    if all(map(is_infiniband, cards)):
        return Unread("its rails are InfiniBand, which has no LLDP")
    live = (port for card in cards for port in card.ports if value_of(port.up) is not False)
    is_silent = not all(map(ends.rail, live))
    return server.ports_unread or (Unread("no LLDP shows a rail's leaf") if is_silent else None)


def _like_hosts(
    rails_of: Mapping[Server, list[Card]],
) -> Iterable[dict[Server, dict[Position, CardPort]]]:
    """The rail ports of each set of hosts with one model and one number of cards.

    PCI order counts, since addresses can differ. A host that lost a card is placed by address.
    """
    cards = {s: {c.name: c for c in own if c.seen_by_host} for s, own in rails_of.items()}
    layouts: dict[str | None, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for server, own in cards.items():
        if own:
            layouts[value_of(server.model)][tuple(sorted(own))] += 1
    usual = {model: max(seen, key=lambda k: (seen[k], len(k))) for model, seen in layouts.items()}
    like: dict[object, dict[Server, dict[Position, CardPort]]] = defaultdict(dict)
    for server, own in cards.items():
        whole = usual.get(model := value_of(server.model), ())
        layout = whole if own.keys() <= set(whole) else sorted(own)
        like[model, len(layout)][server] = {
            (layout.index(name), (port.pci or "").rpartition(".")[2]): port
            for name, card in own.items()
            for port in card.ports
        }
    return like.values()


def _is_spread(host: Mapping[Position, _Rail]) -> bool:
    """Whether a host's cards reach more than a pair of leaves in any one plane."""
    planes = Counter(plane for plane, _ in {(at[1], rail.leaf) for at, rail in host.items()})
    return max(planes.values(), default=0) > 2


def _vote(
    unit: Mapping[Server, Mapping[Position, _Rail]],
    ends: _SwitchEnds,
    catalog: Catalog,
    strays: list[_Stray],
) -> Iterator[Result]:
    """Passes the hosts that agree with most of their unit. Adds the other rails to `strays`."""
    places: dict[Position, dict[str, list[_Rail]]] = defaultdict(lambda: defaultdict(list))
    for host in unit.values():
        for place, rail in host.items():
            places[place][rail.leaf].append(rail)
    usual = {
        place: on_leaf
        for place, leaves in places.items()
        for on_leaf in leaves.values()
        if len(on_leaf) > 1 and 2 * len(on_leaf) > sum(map(len, leaves.values()))
    }
    share = sum(map(len, usual.values())) / sum(map(len, unit.values()))
    is_clear = share >= catalog.threshold("rails-that-agree")
    rail_leaves = {on_leaf[0].leaf for on_leaf in usual.values()}
    for server, host in unit.items():
        if not (is_clear and host.keys() <= usual.keys()):
            lack = Unread(
                "too few like hosts agree on each rail's leaf; give a plan with --cabling"
            )
            yield unknown([server, *ends.switches_of[server.name]], "", lack)
        for place, rail in host.items() if is_clear else ():
            # Hosts that share a leaf which no other rail has are that rail's overflow.
            is_overflow = rail.leaf not in rail_leaves and len(places[place][rail.leaf]) > 1
            if place in usual and (rail.leaf == usual[place][0].leaf or is_overflow):
                yield passed(server, "", rail.proof)
            elif place in usual:
                strays.append(_Stray(rail, usual[place][0]))


def _swaps_and_moves(strays: list[_Stray]) -> Iterator[Result]:
    """Pairs the rails that are on each other's leaves: on one host first, then on two."""
    for on_one_host in (True, False):
        waiting: dict[tuple[object, str, str], list[_Stray]] = defaultdict(list)
        for stray in strays:
            host = stray.rail.port.device if on_one_host else None
            if partners := waiting[host, stray.usual.leaf, stray.rail.leaf]:
                yield _swap(partners.pop(), stray)
            else:
                waiting[host, stray.rail.leaf, stray.usual.leaf].append(stray)
        strays = [stray for unpaired in waiting.values() for stray in unpaired]
    for stray in strays:
        rail, usual = stray.rail, stray.usual
        yield failed(
            rail.subjects,
            f"{rail.near} goes to {rail.far}. Like hosts have that rail on {usual.leaf}.",
            rail.proof,
            _lines(usual),
            remedy=f"Move the cable from {rail.far} to a port of {usual.leaf}.",
        )


def _swap(first: _Stray, second: _Stray) -> Result:
    one, other = first.rail, second.rail
    on_one_host = one.port.device is other.port.device
    ports = (one.near, other.near) if on_one_host else sorted((one.far, other.far))
    return failed(
        (*one.subjects, *other.subjects),
        f"Two rails are swapped: {one.near} goes to {one.far}, and {other.near} goes to "
        f"{other.far}. Like hosts have them the other way round.",
        *(one.proof, other.proof, _lines(first.usual), _lines(second.usual)),
        remedy=f"Swap the cables in {listing(ports)}.",
    )


def _lines(rail: _Rail) -> Proof:
    """A sound rail's proof. As a Link, it would be drawn as a fault."""
    return rail.proof.evidence if isinstance(rail.proof, Link) else rail.proof
