"""The topology picture: its boxes and edges with their words, ready for the template."""

from dataclasses import dataclass

from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import counted, printable
from sitesweep.reports.html import layout
from sitesweep.reports.html.graph import Box, Edge, graph_of
from sitesweep.reports.html.layout import Point
from sitesweep.reports.tables.table import BLANK, Cell, Cells, Table
from sitesweep.reports.wording import sentence, some, speed
from sitesweep.rules.assessment import Assessment
from sitesweep.site.model import Link, Peer
from sitesweep.site.value import Evidence

NETWORKS = {
    "ai-fabric": "AI fabric",
    "powerscale-backend": "back end",
    "frontend": "front end",
    "oob": "management",
    "other": "other",
}
_COLUMNS = ("device", "port", "far end", "its port", "kind", "speed", "problem")
_PLURALS = {"switch": "switches"}
_ROLES = {
    "cluster": "PowerScale",
    "neighbour": "not in the inventory",
    "port": "far end not known",
}
_LONGEST_TITLE, _LONGEST_LINE = 24, 35
_LETTER, _LABEL_HEIGHT = 6.5, 20
_LABEL_SHARES = (0.5, 0.3, 0.7, 0.18, 0.82, 0.4, 0.6)


@dataclass(frozen=True, slots=True)
class DrawnBox:
    x: int
    y: int
    style: str
    title: str
    lines: list[str]
    names: list[str]
    is_cut: bool
    """Its lines have no room for all of its names."""
    offending: bool


@dataclass(frozen=True, slots=True)
class DrawnEdge:
    path: str
    network: str
    label: str
    x: int
    y: int
    width: int
    offending: bool
    evidence: tuple[Evidence, ...]
    ends: tuple[DrawnBox, DrawnBox]


@dataclass(frozen=True, slots=True)
class Topology:
    width: int
    height: int
    boxes: list[DrawnBox]
    edges: list[DrawnEdge]
    links: Table
    """What the picture shows, link by link; those with a problem first."""
    problems: Table


def topology_of(assessment: Assessment) -> Topology | None:
    boxes, edges = graph_of(assessment)
    if not boxes:
        return None
    edges.sort(key=lambda edge: not edge.offending)
    places = layout.lay_out(boxes, edges)
    drawn_boxes = {box: _draw_box(box, corner) for box, corner in places.corners.items()}
    drawn: list[DrawnEdge] = []
    for edge in edges:
        if route := places.routes.get(edge):
            ends = (drawn_boxes[edge.start], drawn_boxes[edge.end])
            drawn.append(_draw_edge(edge, route, ends, drawn))
    links = [pair for edge in edges for pair in zip(edge.links, edge.problems, strict=True)]
    failing = [(link, problems) for link, problems in links if problems]
    return Topology(
        width=round(places.width),
        height=round(places.height),
        boxes=list(drawn_boxes.values()),
        edges=drawn,
        links=Table("Links", _COLUMNS, links, _link_row),
        problems=Table("Links with a problem", _COLUMNS, failing, _link_row),
    )


def _draw_box(box: Box, corner: Point) -> DrawnBox:
    first, names = box.first, [member.name for member in box.members]
    roles = " + ".join(NETWORKS[role] for role in first.roles) or _ROLES.get(first.kind, "")
    if first.kind == "switch" and not roles:
        roles = "role not known"
    number = sum(member.number for member in box.members)
    title = counted(number, first.kind, _PLURALS.get(first.kind)) if number > 1 else first.name
    models = some(distinct(member.model for member in box.members if member.model), 2)
    span = ", ".join(names[:_LONGEST_LINE])
    if is_cut := len(span) > _LONGEST_LINE and len(names) > 1:
        span = f"{names[0]}, …, {names[-1]}"
    lines = [span if number > 1 else "", "not read" if first.unread else models, roles]
    return DrawnBox(
        x=round(corner[0]),
        y=round(corner[1]),
        style=first.roles[0] if len(first.roles) == 1 else "mixed" if first.roles else first.kind,
        title=_fitted(title, _LONGEST_TITLE),
        lines=[_fitted(line, _LONGEST_LINE) for line in lines if line],
        names=names,
        is_cut=is_cut,
        offending=box.offending,
    )


def _draw_edge(
    edge: Edge, route: list[Point], ends: tuple[DrawnBox, DrawnBox], earlier: list[DrawnEdge]
) -> DrawnEdge:
    label = _edge_label(edge)
    width = round(len(label) * _LETTER) + 14
    spots = [layout.point_on(route[-2], route[-1], share) for share in _LABEL_SHARES]
    x, y = min(spots, key=lambda spot: sum(_covers(spot, width, other) for other in earlier))
    return DrawnEdge(
        path=layout.path_of(route),
        network=edge.network,
        label=label,
        x=round(x),
        y=round(y),
        width=width,
        offending=edge.offending,
        evidence=edge.links[0].evidence,
        ends=ends,
    )


def _edge_label(edge: Edge) -> str:
    speeds = {link.speed_mbps for link in edge.links}
    rate = speeds.pop() if len(speeds) == 1 else None
    # A proposal says what is joined, and not by how many cables.
    number = str(len(edge.links)) if all(link.port for link in edge.links) else None
    what = NETWORKS[edge.network] if edge.network != "other" else ""
    if not what and edge.links[0].kind is Peer.SWITCH:
        what = "switch to switch"
    amount = " x ".join(filter(None, (number, speed(rate) if rate else None)))
    if number and not rate:
        amount = counted(len(edge.links), "link")
    label = ": ".join(filter(None, (what, amount))) or "link"
    return f"✕ {label}" if edge.offending else label


def _covers(spot: Point, width: int, other: DrawnEdge) -> bool:
    beside = abs(spot[0] - other.x) > (width + other.width) / 2
    return not beside and abs(spot[1] - other.y) < _LABEL_HEIGHT


def _link_row(pair: tuple[Link, tuple[str, ...]]) -> Cells:
    link, problems = pair
    return (
        Cell(link.switch),
        Cell(link.port, link.evidence),
        Cell(link.node or link.peer or "not known", link.evidence[-1:]),
        Cell(link.peer_port or ""),
        Cell(link.kind.value),
        Cell(speed(link.speed_mbps)) if link.speed_mbps else BLANK,
        Cell(" ".join(map(sentence, problems)), alarming=True) if problems else BLANK,
    )


def _fitted(text: str, longest: int) -> str:
    text = printable(text)
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
