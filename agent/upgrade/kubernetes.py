"""Finds the order for Kubernetes, its two operators and the driver container."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.versions import Semver
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.proposal.stated import stated
from sitesweep.site.value import Absent, Known, value_of
from sitesweep.upgrade.change import (
    DRIVER_TAG,
    GPU_OPERATOR,
    KUBERNETES,
    NETWORK_OPERATOR,
    Change,
    changed,
    current,
)
from sitesweep.upgrade.objections import KUBERNETES_RULES, Judge, failures

Move = tuple[Change, ...]


class _Way(NamedTuple):
    failures: int
    """Summed over the states that it passes."""
    moves: tuple[Move, ...]


def route(
    cluster: Kubernetes, changes: Iterable[Change], may_rise: Collection[str], judge: Judge
) -> tuple[Move, ...]:
    """The moves that make the changes with the fewest failures on the way, then the fewest moves.

    Each of the three has its own list of stops, and every way to interleave them is judged. What
    `may_rise` has no target, and goes only as far as the others need.
    """
    catalog, wanted = judge.catalog, {change.component: change for change in changes}
    order = (NETWORK_OPERATOR, GPU_OPERATOR, KUBERNETES)
    tracks = [_stops(cluster, name, wanted.get(name), name in may_rise, catalog) for name in order]
    tracks[0] = _with_drivers(cluster, tracks[0], wanted.get(DRIVER_TAG), catalog)
    must_finish = [name in wanted for name in order]
    must_finish[0] |= DRIVER_TAG in wanted
    ways: dict[tuple[int, ...], _Way] = {}
    ends = []
    for at in product(*(range(len(track) + 1) for track in tracks)):
        made = (c for track, n in zip(tracks, at, strict=True) for m in track[:n] for c in m)
        site = changed(Site(kubernetes=[cluster]), made, catalog)
        objections = judge.objections(site, KUBERNETES_RULES)
        failing = sum(failures(objections, place) for place in objections)
        arrivals = [
            _Way(way.failures + failing, (*way.moves, tracks[track][n - 1]))
            for track, n in reversed(list(enumerate(at)))
            if n and (way := ways[(*at[:track], n - 1, *at[track + 1 :])])
        ]
        ways[at] = way = min(arrivals, key=lambda each: each.failures, default=_Way(0, ()))
        if all(n == len(t) for n, t, must in zip(at, tracks, must_finish, strict=True) if must):
            ends.append(((failing, way.failures, len(way.moves)), way.moves))
    return min(ends, key=lambda end: end[0])[1]


def releases(component: str, catalog: Catalog) -> list[Semver]:
    """The newest release that the catalog knows of each series, oldest first."""
    windows = catalog.gpu_operator if component == GPU_OPERATOR else catalog.network_operator
    if component == KUBERNETES:
        newest = max(
            window.newest for window in (*windows.values(), *catalog.gpu_operator.values())
        )
        return [Semver(f"{newest.major}.{minor}") for minor in range(newest.minor + 1)]
    keys = [*windows, *(catalog.operator_drivers if component == NETWORK_OPERATOR else ())]
    known = sorted(filter(None, (Semver.parse(key.rstrip("+")) for key in keys)), key=_by_detail)
    operator: Any = component
    with_window = (each for each in known if catalog.operator_window(operator, each))
    return list({_series(each): each for each in with_window}.values())


def _by_detail(release: Semver) -> tuple[Semver, int]:
    return release, len(release.numbers)


def _series(release: Semver) -> tuple[int, int]:
    return release.major, release.minor


def _stops(
    cluster: Kubernetes, component: str, goal: Change | None, may_rise: bool, catalog: Catalog
) -> list[Move]:
    """The moves of one component, which skip no series."""
    now = value_of(current(cluster, component, catalog))
    if now is None or not (goal or may_rise):
        return [(goal,)] if goal else []
    known = releases(component, catalog)
    if goal:
        last = Semver(goal.after)
        if component == KUBERNETES:
            known = [Semver(f"{now.major}.{minor}") for minor in range(last.minor)]
        known = [each for each in known if _series(each) < _series(last)]
    moves: list[Move] = []
    for stop in (each for each in known if _series(each) > _series(now)):
        moves.append((_change(cluster, component, now, stop, catalog),))
        now = stop
    return [*moves, (replace(goal, before=str(now)),)] if goal else moves


def _with_drivers(
    cluster: Kubernetes, moves: list[Move], goal: Change | None, catalog: Catalog
) -> list[Move]:
    """Add the driver's tag to the Network Operator's moves, so that each release ships it."""
    if goal is None:
        return moves
    tag = value_of(cluster.driver_tag)
    if isinstance(goal.value, Absent):
        return [(goal,), *moves]
    made: list[Move] = []
    for (operator,) in moves:
        shipped = catalog.shipped_drivers(Semver(operator.after))
        if tag is None or shipped is None or shipped.include(tag):
            made.append((operator,))
            continue
        is_last = operator is moves[-1][0] or shipped.include(goal.after)
        following = goal.after if is_last else shipped.drivers[0]
        driver = _change(cluster, DRIVER_TAG, tag, following, catalog)
        driver = replace(goal, before=tag) if is_last else driver
        made.append((operator,) if following == tag else (operator, driver))
        tag = following
    if tag != goal.after:
        made.append((replace(goal, before=tag) if isinstance(cluster.driver_tag, Known) else goal,))
    return made


def _change(
    cluster: Kubernetes, component: str, before: object, after: object, catalog: Catalog
) -> Change:
    return Change(
        device=cluster.name,
        component=component,
        title=catalog.component_title(component),
        before=str(before),
        after=str(after),
        value=stated(after),
        is_on_the_way=True,
    )
