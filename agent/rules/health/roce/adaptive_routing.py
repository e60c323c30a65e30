"""Where a fabric uses adaptive routing, all of its switches, ports and SuperNICs take part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import Setting
from sitesweep.parsers.facts.network import SwitchPort
from sitesweep.parsers.facts.roce import (
    CARD_ADAPTIVE_ROUTING,
    CONGESTION_CONTROL,
    SPECTRUM_X_SETTINGS,
    SUPERNICS,
    AdaptiveRouting,
    CongestionControl,
    PortAdaptiveRouting,
)
from sitesweep.rules.health.roce.common import MOST_NAMED, ROCE_IS_OFF, sparing_back_ends, unjudged
from sitesweep.rules.rule import Details, Result, failed, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.model import Site
from sitesweep.site.roce import Fabric, GpuNetwork
from sitesweep.site.server import Server
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Absent, Known, Unread, Value, value_of

_NOT_USED = "Adaptive routing is off, and nothing in the fabric shows that it should be on."
_ON_A_HOST = Details(owner="platform-team", source="nv-nic-operator")


@rule("adaptive-routing")
@sparing_back_ends
def adaptive_routing(site: Site, catalog: Catalog) -> Iterator[Result]:
    network = GpuNetwork(site)
    yield from unjudged(network.unjudged_hosts)
    for fabric in network.fabrics:
        states = {switch: _state(switch) for switch in fabric.switches}
        cards = _SuperNics(fabric, catalog)
        on = next((state for state in states.values() if value_of(state)), None)
        wanted = on or cards.usual(CARD_ADAPTIVE_ROUTING)
        leaves = {rail.leaf for rails in fabric.rails.values() for rail in rails}
        for switch, state in states.items():
            paths = _parallel_ports(switch, fabric, leaves, catalog)
            if not isinstance(state, Known):
                yield unknown(switch, "", state)
            elif state.value:
                yield from _ports(switch, paths, state)
            elif wanted and paths:
                others = "other switches" if on else "most SuperNICs"
                summary = f"Adaptive routing is off, but {others} of the GPU fabric have it on."
                yield failed(switch, summary, state, wanted)
            else:
                yield passed(switch, _NOT_USED, state)
        unread = next((each for each in states.values() if not isinstance(each, Known)), None)
        if on:
            yield from cards.judged(on)
            yield from _congestion_control(list(cards.by_host))
        elif unread:
            yield from (unknown(server, "", unread) for server in cards.by_host)


def _state(switch: Switch) -> Value[bool]:
    """Whether it is on. A switch with RoCE off is not asked."""
    state, roce = switch.get(AdaptiveRouting, "enabled"), value_of(switch.roce)
    return ROCE_IS_OFF if isinstance(state, Unread) and roce and not roce.enabled else state


def _parallel_ports(
    switch: Switch, fabric: Fabric, leaves: set[Switch], catalog: Catalog
) -> list[PanelPort]:
    """The ports that share a route, and that can do adaptive routing.

    No route is read. A leaf's cables to its spines are taken to share one, and so are several
    cables to one switch.
    """
    if not catalog.does_adaptive_routing(value_of(switch.model) or ""):
        return []
    least, most = (catalog.threshold(f"adaptive-routing-{end}-gbe") for end in ("least", "most"))
    groups: dict[Switch | None, list[PanelPort]] = defaultdict(list)
    for port, peer, _, link in fabric.uplinks[switch]:
        is_usable = value_of(port.up) and not value_of(port.get(SwitchPort, "bond"))
        if is_usable and least <= (link.speed_mbps or 0) / 1000 <= most:
            groups[None if switch in leaves and peer not in leaves else peer].append(port)
    return [port for group in groups.values() if group[1:] for port in group]


def _ports(switch: Switch, ports: list[PanelPort], state: Known[bool]) -> Iterator[Result]:
    states = {port: port.get(PortAdaptiveRouting, "enabled") for port in ports}
    # A port that a whole list of ports leaves out is off.
    listed = None if switch.gap(PortAdaptiveRouting) else switch.get(PortAdaptiveRouting)
    off = {}
    for port, own in states.items():
        if value_of(own) is False or (listed and not isinstance(own, Known)):
            off[port] = own if isinstance(own, Known) else listed or own
        elif not isinstance(own, Known):
            yield unknown(switch, "", own)
    if off:
        names = listing((port.name for port in off), MOST_NAMED)
        summary = (
            f"Adaptive routing is on for the switch, but off on {names}. "
            "It must be on for all ports that share a route."
        )
        yield failed(off, summary, state, *off.values())
    yield passed(switch, "", state, *states.values())


class _SuperNics:
    """The firmware settings of a fabric's cards, against the values of Spectrum-X."""

    def __init__(self, fabric: Fabric, catalog: Catalog) -> None:
        hosts = {
            server: distinct(r.card for r in rails if r.card.family in SUPERNICS)
            for server, rails in fabric.rails.items()
        }
        self.by_host = {server: cards for server, cards in hosts.items() if cards}
        self._cards = [card for cards in hosts.values() for card in cards]
        self._expected = {
            name: int(catalog.threshold(name.lower().replace("_", "-")))
            for name in SPECTRUM_X_SETTINGS
        }
        self._usual: dict[tuple[str | None, str], Known[int]] = {}
        for name, expected in self._expected.items():
            self._find_usual(name, expected)

    def _find_usual(self, name: str, expected: int) -> None:
        lead: Counter[str | None] = Counter()
        example = {}
        for card in self._cards:
            if isinstance(value := _setting(card, name, "current"), Known):
                lead[card.family] += 1 if value.value == expected else -1
                if value.value == expected:
                    example[card.family] = value
        self._usual |= {(family, name): example[family] for family in +lead}

    def usual(self, name: str) -> Known[int] | None:
        """A card's value, if most cards of some family have the one of Spectrum-X."""
        return next((value for key, value in self._usual.items() if key[1] == name), None)

    def judged(self, on: Value[bool]) -> Iterator[Result]:
        for card in self._cards:
            for name, expected in self._expected.items():
                # The other settings vary by release of Spectrum-X, so like cards must confirm them.
                reason = (
                    on if name == CARD_ADAPTIVE_ROUTING else self._usual.get((card.family, name))
                )
                now = _setting(card, name, "current")
                if not isinstance(now, Known):
                    yield unknown(card, "", now)
                elif reason and now.value != expected:
                    summary = f"{name} is {now.value}, but this fabric needs {expected}."
                    if value_of(_setting(card, name, "next_boot")) == expected:
                        summary += " The card has that value for its next power cycle."
                    yield failed(card, summary, now, reason, **_ON_A_HOST)
                else:
                    yield passed(card, "", now)


def _setting(card: Card, name: str, column: str) -> Value[int]:
    """The number in a firmware setting such as `True(1)`."""
    value = card.get(Setting, column, name=name)
    if not isinstance(value, Known):
        return value
    number = re.search(r"\b([0-9]{1,9})\)?$", value.value)
    return value.saying(int(number[1])) if number else Unread(f"{name} is not a number")


def _congestion_control(servers: list[Server]) -> Iterator[Result]:
    """The hosts that lack the process, where most run it. Some designs run it elsewhere."""
    processes = {server: server.get(CongestionControl) for server in servers}
    running = [each for each in processes.values() if isinstance(each, Known)]
    stopped = {server: each for server, each in processes.items() if isinstance(each, Absent)}
    for server, process in processes.items():
        if isinstance(process, Unread):
            yield unknown(server, "", process)
        elif server in stopped and len(running) > len(stopped):
            summary = (
                f"{CONGESTION_CONTROL} is not running, but it runs on most hosts of the fabric."
            )
            yield failed(server, summary, process, running[0], **_ON_A_HOST)
