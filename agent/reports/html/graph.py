"""The site's links as a small graph: like devices in one box, like links on one edge."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesweep.inputs.groups import distinct, grouped
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.assessment import Assessment
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.storage import Node
from sitesweep.site.subject import Device, Port
from sitesweep.site.value import value_of

_MOST_BOXES = 24
_NETWORKS = {
    Peer.INT_A: Role.BACKEND.value,
    Peer.INT_B: Role.BACKEND.value,
    Peer.FRONT_END: Role.FRONTEND.value,
    Peer.FABRIC: Role.AI_FABRIC.value,
    Peer.NORTH_SOUTH: Role.FRONTEND.value,
    Peer.MANAGEMENT: Role.OOB.value,
    Peer.MANAGED: Role.OOB.value,
}


class Vertex(NamedTuple):
    kind: str
    """switch, host, cluster or neighbour; or port, for the unknown far end of a port."""
    name: str
    model: str | None = None
    roles: tuple[str, ...] = ()
    planned: bool = False
    number: int = 1
    unread: bool = False


@dataclass(eq=False, slots=True)
class Box:
    members: list[Vertex]
    offending: bool = False

    @property
    def first(self) -> Vertex:
        return self.members[0]


@dataclass(eq=False, slots=True)
class Edge:
    start: Box
    """Of switches, unless the far end is not known."""
    end: Box
    network: str
    links: list[Link] = field(default_factory=list)
    problems: list[tuple[str, ...]] = field(default_factory=list)
    """For each of its links, the titles of the findings that fail there."""

    @property
    def offending(self) -> bool:
        return bool(self.problems[0])


class _Wire(NamedTuple):
    start: Vertex
    end: Vertex
    network: str
    problems: tuple[str, ...]
    link: Link


def graph_of(assessment: Assessment) -> tuple[list[Box], list[Edge]]:
    unread = {row.name for row in assessment.devices if row.status == "unread"}
    members = [
        member._replace(unread=member.name in unread and not member.model)
        for member in _members(assessment.site)
    ]
    wires = list(_wires(assessment, members))
    failures = (f for f in assessment.findings if f.outcome == "fail" and f.topic == "isolation")
    at_fault = {name for finding in failures for name in finding.devices}
    boxes = _boxes(distinct([*members, *(wire.end for wire in wires)]), wires, at_fault)
    box_of = {member: box for box in boxes for member in box.members}
    order = {box: number for number, box in enumerate(boxes)}
    edges: dict[Hashable, Edge] = {}
    for wire in wires:
        start, end = box_of[wire.start], box_of[wire.end]
        if end.first.kind == "switch" and order[end] < order[start]:
            start, end = end, start
        key = (start, end, wire.network, bool(wire.problems))
        edge = edges.get(key) or edges.setdefault(key, Edge(start, end, wire.network))
        edge.links.append(wire.link)
        edge.problems.append(wire.problems)
    return boxes, list(edges.values())


def _members(site: Site) -> Iterator[Vertex]:
    for switch in site.switches:
        roles = tuple(role.value for role in switch.roles)
        yield _member("switch", switch, value_of(switch.model), roles)
    for server in site.servers:
        yield _member("host", server, value_of(server.model))
    for cluster in site.clusters:
        models = grouped(cluster.nodes, lambda node: value_of(node.model) or "node")
        nodes = ", ".join(_nodes(model, alike) for model, alike in models.items())
        yield _member("cluster", cluster, nodes or None)


def _nodes(model: str, alike: list[Node]) -> str:
    counts = [node.count or 0 for node in alike]
    return f"{sum(counts)} x {model}" if all(counts) else model


def _member(kind: str, device: Device, model: str | None, roles: tuple[str, ...] = ()) -> Vertex:
    return Vertex(kind, device.name, model, roles, device.planned, device.count or 1)


def _wires(assessment: Assessment, members: list[Vertex]) -> Iterator[_Wire]:
    named = {member.name: member for member in members}
    offences, loose = _offences(assessment)
    # Of a link between switches, which stands once from each side, keep the side that offends.
    links = sorted([*assessment.site.links, *loose], key=lambda link: _key(link) not in offences)
    seen: set[tuple[str | None, str | None]] = set()
    for link in links:
        far = (link.peer, link.peer_port or (None if link.port else link.switch))
        if link.switch not in named or (link.kind is Peer.SWITCH and far in seen):
            continue
        seen.add((link.switch, link.port or link.peer))
        if link.peer is None:
            # A storage port's name starts with its node's.
            is_storage = named[link.switch].kind == "cluster"
            end = Vertex("port", link.port if is_storage else f"{link.switch} {link.port}")
        else:
            end = named.get(link.peer) or Vertex("neighbour", link.peer)
        network = _NETWORKS.get(link.kind, "other")
        yield _Wire(named[link.switch], end, network, tuple(offences.get(_key(link), ())), link)


def _offences(assessment: Assessment) -> tuple[dict[Hashable, dict[str, None]], list[Link]]:
    """The titles of the findings on each link; and links for failing ports with no far end."""
    failures = [finding for finding in assessment.findings if finding.outcome == "fail"]
    ports = {(p.device, p.name) for f in failures for p in f.subjects if p.kind == Port.noun}
    link_at: dict[tuple[str, str], Link] = {}
    loose = []
    for end, cable in assessment.site.cables.of.items() if ports else ():
        if (name := (end.device.name, end.name)) in ports:
            link_at[name] = cable.link or Link(
                switch=end.device.name, port=end.name, kind=Peer.UNKNOWN, evidence=end.evidence
            )
            loose += [] if cable.link else [link_at[name]]
    titles: dict[Hashable, dict[str, None]] = defaultdict(dict)
    for finding in failures:
        at_ports = (link_at.get((part.device, part.name)) for part in finding.subjects)
        for link in (*finding.links, *filter(None, at_ports)):
            titles[_key(link)][finding.title] = None
    return dict(titles), loose


def _key(link: Link) -> Hashable:
    return link.switch, link.port, link.peer, link.node, link.kind


def _boxes(members: list[Vertex], wires: Iterable[_Wire], at_fault: set[str]) -> list[Box]:
    """Group devices by model, role and links; by fewer of those if that makes too many boxes."""
    far_ends: dict[Vertex, set[Hashable]] = defaultdict(set)
    offending = {member for member in members if member.name in at_fault}
    for start, end, _, problems, _ in wires:
        far_ends[start].add((end.kind, end.roles))
        far_ends[end].add((start.kind, start.roles))
        offending.update((start, end) if problems else ())

    def traits(member: Vertex) -> tuple[Hashable, ...]:
        least = (member.kind, member.roles, member.planned, member.unread, member in offending)
        return least, member.model, frozenset(far_ends[member] - {("port", ()), ("neighbour", ())})

    known = {member: traits(member) for member in members}
    for detail in (3, 2, 1):
        alike: dict[Hashable, list[Vertex]] = defaultdict(list)
        for member in members:
            alike[known[member][:detail]].append(member)
        if len(alike) <= _MOST_BOXES:
            break
    return [Box(like, like[0].name in at_fault) for like in alike.values()]
