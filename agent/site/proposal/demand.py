"""The links that a proposal needs from its switches. Where it leaves a choice, the fewest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.ports import ANY_SPEED
from sitesweep.inventory.endpoint import Role
from sitesweep.site.card import Card
from sitesweep.site.model import Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Node
from sitesweep.site.subject import Subject
from sitesweep.site.switch import Switch
from sitesweep.site.value import Absent, Unread, first_unread, not_given, value_of


@dataclass(frozen=True, slots=True)
class Demand:
    """Links of one speed, each of which may go to any of these switches."""

    switches: frozenset[Switch]
    kind: Peer
    links: int
    gbe: int
    lack: Unread | None = None
    """Why the links may be more, or faster."""
    may_be_gbe: int | None = None
    """How fast they may have to be, where a GPU's card does not tell its speed."""


def demands(site: Site, catalog: Catalog) -> Iterator[Demand]:
    switches = {switch.name: switch for switch in site.switches}
    ends: dict[tuple[str | None, str | None, Peer], set[Switch]] = defaultdict(set)
    for link in (link for link in site.links if link.planned):
        ends[link.peer, link.node, link.kind if link.node else Peer.SERVER].add(
            switches[link.switch]
        )
    nodes = {(c.name, node.name): node for c in site.clusters for node in c.nodes}
    servers = {server.name: server for server in site.servers}
    cabled = {(link.peer, link.switch) for link in site.links if not link.planned}
    for (peer, node, kind), on in ends.items():
        if peer and node:
            yield from _of_node(nodes[peer, node], kind, frozenset(on))
        elif peer:
            is_cabled = any((peer, switch.name) in cabled for switch in on)
            yield from _of_server(servers[peer], frozenset(on), is_cabled, catalog)


def _of_node(node: Node, kind: Peer, on: frozenset[Switch]) -> Iterator[Demand]:
    """One link for int-a, one for int-b, and at least one in front."""
    speed = node.front_end_gbe if kind is Peer.FRONT_END else node.back_end_gbe
    if not isinstance(speed, Absent):
        lack = _uncounted(node, f"the nodes of {node.device.name}") or first_unread(speed)
        yield Demand(on, kind, node.count or 1, value_of(speed) or ANY_SPEED, lack)


def _of_server(
    server: Server, on: frozenset[Switch], is_cabled: bool, catalog: Catalog
) -> Iterator[Demand]:
    """One link for each card, or for a server with none. Cards that are cabled need no more."""
    servers, lack = server.count or 1, _uncounted(server, server.name)
    data = frozenset(switch for switch in on if set(switch.declared_roles) != {Role.OOB})
    fabric = frozenset(s for s in on if not s.declared_roles or Role.AI_FABRIC in s.declared_roles)
    cards = [card for card in server.cards if not (is_cabled and card.views)]
    if not (is_cabled or (cards and data)):
        yield Demand(on, Peer.SERVER, servers, ANY_SPEED, lack or server.cards_unread)
    for card in cards if data else ():
        links = servers * (card.count or 1)
        uncounted = lack or _uncounted(card, f"the {card.name} of {server.name}")
        if not _serves_gpus(card):
            yield Demand(data, Peer.SERVER, links, card.planned_gbe or ANY_SPEED, uncounted)
        elif fabric:
            adapter = card.catalog_entry
            gbe = card.planned_gbe or (adapter and adapter.gbe)
            fastest = None if gbe else max(each.gbe or 0 for each in catalog.adapters.values())
            yield Demand(fabric, Peer.FABRIC, links, gbe or ANY_SPEED, uncounted, fastest)


def _serves_gpus(card: Card) -> bool:
    """Whether it is a GPU's card, which must link at its full speed. Any other may be slower."""
    if role := value_of(card.role):
        return role == "east-west"
    server, adapter = card.device, card.catalog_entry
    model = server.catalog_entry
    has_gpus = (model and model.gpus) if isinstance(server.gpus, Unread) else value_of(server.gpus)
    return bool(has_gpus) and not (adapter and adapter.kind == "dpu")


def _uncounted(subject: Subject, name: str) -> Unread | None:
    return None if subject.count else not_given(f"`count` for {name}")
