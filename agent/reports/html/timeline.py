"""The timeline picture: one lane for each log of each end of a bad link, on one axis in UTC."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sitesweep.inputs.groups import grouped
from sitesweep.reports import timeline_text as text
from sitesweep.reports.folding import failures_by_link
from sitesweep.reports.tables.table import Cell, Cells, Table
from sitesweep.rules.assessment import Assessment
from sitesweep.site.cables import Cable, End, port_title
from sitesweep.site.clocks import DeviceClock
from sitesweep.site.events import Event
from sitesweep.site.timeline import Timeline, timeline_of

MOST_LINKS = 12
SLOTS = 96
_RULES = ("link-flaps", "link-down", "link-errors", "optic-levels", "card-errors")
"""Those whose faults a log can date, the most telling first."""
_ROUTINE = ("boot", "power", "disabled", "enabled")
_UNDRAWN = ("down", "up", "plugged")
_SHORTEST_SPAN = timedelta(minutes=20)
_STEPS_IN_HOURS = (1 / 12, 1 / 4, 1, 3, 6, 12, 24, 48, 7 * 24, 30 * 24, 90 * 24, 365 * 24)
_MOST_TICKS = 5


class Bar(NamedTuple):
    slot: int
    drops: int
    first: Event


class Mark(NamedTuple):
    slot: int
    is_fault: bool
    first: Event


@dataclass(frozen=True, slots=True)
class Lane:
    name: str
    log: str
    drops: int = 0
    bars: Sequence[Bar] = ()
    marks: Sequence[Mark] = ()


@dataclass(frozen=True, slots=True)
class Picture:
    timeline: Timeline
    lanes: dict[Cable, list[Lane]]
    """Of the links that have something to draw."""
    ticks: list[tuple[float, str]]
    """Each one's share of the axis in per cent, and its label."""
    onset_slot: int | None
    slot_s: float
    tallest: int
    links_left_out: int
    events: Table
    clocks: Table


class _Axis:
    def __init__(self, times: Sequence[datetime]) -> None:
        room = max(max(times) - min(times), _SHORTEST_SPAN) / 16
        self.start = min(times) - room
        self.span = max(max(times) + room - self.start, _SHORTEST_SPAN)

    def slot(self, event: Event) -> int | None:
        """None for an event outside the picture, as a boot weeks earlier is."""
        share = (event.at - self.start) / self.span if event.at else -1
        return int(share * SLOTS) if 0 <= share < 1 else None

    def ticks(self) -> Iterator[tuple[float, str]]:
        steps = (timedelta(hours=hours) for hours in _STEPS_IN_HOURS)
        step = next((s for s in steps if self.span / s <= _MOST_TICKS), self.span / _MOST_TICKS)
        at = self.start - (self.start - datetime.fromtimestamp(0, UTC)) % step
        day = None
        while (share := ((at := at + step) - self.start) / self.span) < 0.95:
            if share > 0.05:
                form = "%H:%M" if at.date() == day else "%m-%d %H:%M"
                yield round(100 * share, 1), at.strftime(form if step.days < 1 else "%Y-%m-%d")
                day = at.date()


def picture_of(assessment: Assessment) -> Picture | None:
    """None where no bad link has logged anything."""
    cables = _bad_links(assessment)
    timeline = timeline_of(assessment.site, cables[:MOST_LINKS]) if cables else None
    logged = [*timeline.events, *timeline.unplaced] if timeline else []
    telling = [event for event in logged if event.end and not event.excuse and event.kind != "up"]
    if not (timeline and telling):
        return None
    times = [event.at for event in telling if event.at]
    axis = _Axis(times) if times else None
    lanes = {cable: _lanes(cable, timeline, axis) for cable in timeline.cables} if axis else {}
    bars = (bar for own in lanes.values() for lane in own for bar in lane.bars)
    return Picture(
        timeline=timeline,
        lanes={cable: own for cable, own in lanes.items() if any(x.bars or x.marks for x in own)},
        ticks=list(axis.ticks()) if axis else [],
        onset_slot=axis.slot(timeline.onset) if axis and timeline.onset else None,
        slot_s=axis.span.total_seconds() / SLOTS if axis else 0,
        tallest=max((bar.drops for bar in bars), default=0),
        links_left_out=len(cables[MOST_LINKS:]),
        events=Table("Events", ("time (UTC)", "where", "log", "event"), logged, _event_row),
        clocks=Table("Clocks", ("device", "time zone", "offset"), timeline.clocks, _clock_row),
    )


def _bad_links(assessment: Assessment) -> list[Cable]:
    findings = (f for rule in _RULES for f in assessment.findings if f.rule == rule)
    return list(failures_by_link(findings, assessment.site.cables))


def _lanes(cable: Cable, timeline: Timeline, axis: _Axis) -> list[Lane]:
    return [lane for end in cable.ends for lane in _lanes_of_end(end, timeline, axis)]


def _lanes_of_end(end: End, timeline: Timeline, axis: _Axis) -> list[Lane]:
    own = (e for e in timeline.events if e.end is end or (not e.end and e.device is end.device))
    drawn = (e for e in own if axis.slot(e) is not None and (e.is_drop or e.kind not in _UNDRAWN))
    by_log = grouped(drawn, lambda event: event.log)
    if not by_log:
        is_unread = any(log.unread for log in timeline.logs if log.device is end.device)
        return [Lane(port_title(end), "link events not read" if is_unread else "no dated event")]
    return [_lane(port_title(end), log, events, axis) for log, events in by_log.items()]


def _lane(name: str, log: str, events: list[Event], axis: _Axis) -> Lane:
    drops = grouped((e for e in events if e.is_drop), lambda event: axis.slot(event) or 0)
    others = (event for event in events if not event.is_drop)
    marks = grouped(others, lambda e: (axis.slot(e) or 0, not (e.excuse or e.kind in _ROUTINE)))
    return Lane(
        name,
        log,
        drops=sum(map(len, drops.values())),
        bars=[Bar(slot, len(like), like[0]) for slot, like in drops.items()],
        marks=[Mark(slot, is_fault, like[0]) for (slot, is_fault), like in marks.items()],
    )


def _event_row(event: Event) -> Cells:
    note = f"{event.stamp or ''} {event.why_not}".strip() if event.why_not else None
    return (
        Cell(text.when(event, exact=True), note=note),
        Cell(text.where(event)),
        Cell(event.log),
        Cell(text.what(event), event.evidence),
    )


def _clock_row(clock: DeviceClock) -> Cells:
    offset = Cell(text.clock_offset(clock), clock.evidence)
    return Cell(clock.name), Cell(text.clock_zone(clock)), offset
