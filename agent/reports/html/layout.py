"""Where the topology's boxes and edges stand.

Rows, from the top: spines; fabric and front-end switches; hosts and storage; back-end and
management switches. So the two networks that must stay apart lie on opposite sides.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from sitesweep.inputs.groups import grouped
from sitesweep.inventory.endpoint import Role
from sitesweep.reports.html.graph import Box, Edge

WIDTH, HEIGHT = 224, 78
_GAP, _RISE, _MARGIN, _ARCH = 64, 120, 20, 44
_BELOW = {Role.BACKEND.value, Role.OOB.value}
_KINDS = ("switch", "host", "cluster", "neighbour", "port")

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Layout:
    width: float
    height: float
    corners: dict[Box, Point]
    """Top left."""
    routes: dict[Edge, list[Point]]
    """An edge within one box has none, unless it has a problem."""


def lay_out(boxes: list[Box], edges: list[Edge]) -> Layout:
    loops = [edge for edge in edges if edge.start is edge.end and edge.offending]
    edges = [edge for edge in edges if edge.start is not edge.end]
    by_tier = grouped(boxes, lambda box: _tier(box, edges))
    rows = [sorted(by_tier[tier], key=_natural_order) for tier in sorted(by_tier)]
    width = max(map(len, rows)) * (WIDTH + _GAP) + _GAP
    arched = any(edge.start in rows[0] and edge.end in rows[0] for edge in (*edges, *loops))
    top = _MARGIN + (_ARCH if arched else 0)
    corners = _corners(rows, width, top)
    for row in rows:
        if row[0].first.kind == "switch":
            row.sort(key=lambda box: _pull(box, edges, corners))
    corners = _corners(rows, width, top)
    ends = _ends(edges, corners)
    routes = {edge: _route(ends[edge, edge.start], ends[edge, edge.end], corners) for edge in edges}
    for loop in loops:
        x, y = corners[loop.start]
        routes[loop] = [(x + _MARGIN, y), (x + WIDTH - _MARGIN, y)]
    return Layout(width, top + len(rows) * (HEIGHT + _RISE) - _RISE + _MARGIN, corners, routes)


def path_of(route: list[Point]) -> str:
    steps = (
        "C{:.0f} {:.0f} {:.0f} {:.0f} {:.0f} {:.0f}".format(*first, *second, *end)
        for _, first, second, end in (_curve(*pair) for pair in pairwise(route))
    )
    return "M{:.0f} {:.0f}".format(*route[0]) + "".join(steps)


def point_on(start: Point, end: Point, share: float) -> Point:
    """The point at `share` of the way along the curve between two points of a route."""
    rest = 1 - share
    weights = (rest**3, 3 * rest**2 * share, 3 * rest * share**2, share**3)
    weighted = list(zip(weights, _curve(start, end), strict=True))
    return sum(w * x for w, (x, _) in weighted), sum(w * y for w, (_, y) in weighted)


def _curve(start: Point, end: Point) -> tuple[Point, Point, Point, Point]:
    bend = start[1] - _ARCH if start[1] == end[1] else (start[1] + end[1]) / 2
    return start, (start[0], bend), (end[0], bend), end


def _tier(box: Box, edges: list[Edge]) -> int:
    if box.first.kind != "switch":
        return 2
    if box.first.roles and _BELOW.issuperset(box.first.roles):
        return 3
    networks = {edge.network for edge in edges if box in (edge.start, edge.end)}
    if not box.first.roles and networks == {Role.OOB.value}:
        return 3
    kinds = {far.first.kind for far in _far_boxes(box, edges)}
    return 0 if "switch" in kinds and kinds.isdisjoint({"host", "cluster"}) else 1


def _natural_order(box: Box) -> tuple[int, int]:
    return _KINDS.index(box.first.kind), -len(box.members)


def _far_boxes(box: Box, edges: Iterable[Edge]) -> list[Box]:
    return [e.end if e.start is box else e.start for e in edges if box in (e.start, e.end)]


def _pull(box: Box, edges: list[Edge], corners: dict[Box, Point]) -> float:
    """The mean x of the boxes that a box links to. Placing it there makes few edges cross."""
    return fmean(corners[far][0] for far in _far_boxes(box, edges) or [box])


def _corners(rows: list[list[Box]], width: float, top: float) -> dict[Box, Point]:
    return {
        box: (width * (column + 0.5) / len(row) - WIDTH / 2, top + number * (HEIGHT + _RISE))
        for number, row in enumerate(rows)
        for column, box in enumerate(row)
    }


def _ends(edges: list[Edge], corners: dict[Box, Point]) -> dict[tuple[Edge, Box], Point]:
    """Where each edge meets its box: spread along the side, in the order of the far ends."""
    meetings = [
        (edge, box, corners[far])
        for edge in edges
        for box, far in ((edge.start, edge.end), (edge.end, edge.start))
    ]
    meetings.sort(key=lambda meeting: meeting[2][0])
    sides = grouped(meetings, lambda m: (m[1], m[2][1] > corners[m[1]][1]))
    return {
        (edge, box): (
            corners[box][0] + WIDTH * (number + 0.5) / len(side),
            corners[box][1] + (HEIGHT if bottom else 0),
        )
        for (box, bottom), side in sides.items()
        for number, (edge, _, _) in enumerate(side)
    }


def _route(start: Point, end: Point, corners: dict[Box, Point]) -> list[Point]:
    """An edge's points, from the top down. It passes between a row's boxes, never behind one."""
    start, end = sorted((start, end), key=lambda point: point[1])
    route = [start]
    for y, row in sorted(grouped(corners.values(), lambda corner: corner[1]).items()):
        if start[1] < y and y + HEIGHT < end[1]:
            wanted = (start[0] + end[0]) / 2
            clearance = _GAP / 4 + wanted % (_GAP / 2)
            lanes = [x for left, _ in row for x in (left - clearance, left + WIDTH + clearance)]
            if any(left - _GAP / 4 < wanted < left + WIDTH + _GAP / 4 for left, _ in row):
                wanted = min((abs(lane - wanted), lane) for lane in lanes)[1]
            route += [(wanted, y), (wanted, y + HEIGHT)]
    return [*route, end]
