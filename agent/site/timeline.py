"""One timeline in UTC of what both ends of some links logged. It holds no wording for a page."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from sitesweep.inputs.groups import grouped
from sitesweep.parsers.facts.events import (
    LinkLog,
)
from sitesweep.site.cables import Cable, End
from sitesweep.site.clocks import DeviceClock
from sitesweep.site.events import Event, Excuse, events_of
from sitesweep.site.model import Site
from sitesweep.site.subject import Device
from sitesweep.site.value import Known, Unread, first_unread

# These limits are our own judgement.
_BEFORE_BOOT, _AFTER_BOOT = timedelta(minutes=30), timedelta(minutes=10)
"""A server's links go down and up from its shutdown until its drivers are loaded."""
SAME_DROP = timedelta(seconds=30)
_QUIET = timedelta(days=1)
_STRAY_SHARE = 0.1
_LEAD_UP = timedelta(hours=1)
_SERVER_LEAD_UP = timedelta(days=3)

_FAULTS = ("module-error", "card-error", "unplugged", "server-log")
_NEVER = datetime.min.replace(tzinfo=UTC)


class LogRead(NamedTuple):
    """How much of one device's link events we have."""

    device: Device
    unread: Unread | None
    at_limit: bool
    """Older events may lie beyond the lines that are read."""


class FirstToDrop(NamedTuple):
    """Of the drops that both ends of a link logged: who logged each first."""

    first: Counter[End]
    too_close: int
    """Those that are closer together than the clocks can tell, or whose clocks are unchecked."""
    margin_s: float | None
    """The smallest gap that the two clocks can show. None if one of them is unchecked."""


@dataclass(frozen=True, eq=False)
class Timeline:
    cables: Sequence[Cable]
    events: Sequence[Event]
    """Oldest first."""
    unplaced: Sequence[Event]
    clocks: Sequence[DeviceClock]
    logs: Sequence[LogRead]

    def drops(self, end: End) -> list[Event]:
        """The drops that one end logged. The iDRAC's copies count only if the host logged none."""
        own = self._drops_by_end.get(end, [])
        return [event for event in own if event.log != "Lifecycle Log"] or own

    def link_drops(self, cable: Cable) -> list[Event]:
        """The drops of a link, from the end that logged more of them."""
        return max(map(self.drops, cable.ends), key=len)

    @cached_property
    def onset(self) -> Event | None:
        """The drop with which the trouble began. A few, long before the rest, do not count."""
        drops = [event for event in self.events if event.is_drop]
        start = 0
        for place in range(1, int(len(drops) * _STRAY_SHARE) + 1):
            usual = (_time(drops[-1]) - _time(drops[place])) / (len(drops) - place)
            if _time(drops[place]) - _time(drops[place - 1]) > max(_QUIET, usual / _STRAY_SHARE):
                start = place
        if not drops:
            return None
        # Several logs may hold that drop. The one with the best clock dates it.
        first = drops[start]
        until = _time(first) + SAME_DROP + timedelta(seconds=first.margin_s or 0)
        same = takewhile(lambda event: _time(event) <= until, drops[start:])
        return min(same, key=_clock_rank)

    @cached_property
    def first_fault(self) -> Event | None:
        """The first fault that a port or card logged, from an hour before the onset."""
        since = _time(self.onset) - _LEAD_UP if self.onset else _NEVER
        faults = (e for e in self.events if e.kind in _FAULTS and e.end and not e.excuse)
        return next((event for event in faults if _time(event) >= since), None)

    def first_to_drop(self, cable: Cable) -> FirstToDrop | None:
        """None unless both ends logged the same drop. The iDRAC notices too late to count."""
        sides = [[e for e in self.drops(end) if e.log != "Lifecycle Log"] for end in cable.ends]
        if len(sides) < 2 or not all(sides):
            return None
        first: Counter[End] = Counter()
        margins = []
        for ours in sides[0]:
            theirs = _nearest(sides[1], _time(ours))
            gap, margin = (_time(theirs) - _time(ours)).total_seconds(), margin_of(ours, theirs)
            is_same = abs(gap) <= SAME_DROP.total_seconds() + (margin or 0)
            if is_same and _nearest(sides[0], _time(theirs)) is ours:
                margins.append(margin)
                if margin is not None and abs(gap) > margin:
                    first[cable.ends[gap < 0]] += 1
        known = (margin for margin in margins if margin is not None)
        too_close = len(margins) - first.total()
        return FirstToDrop(first, too_close, min(known, default=None)) if margins else None

    @cached_property
    def _drops_by_end(self) -> dict[End | None, list[Event]]:
        by_end: dict[End | None, list[Event]] = {}
        for event in self.events:
            if event.is_drop:
                by_end.setdefault(event.end, []).append(event)
        return by_end


def timeline_of(site: Site, cables: Iterable[Cable]) -> Timeline:
    cables = list(cables)
    ends = grouped((end for cable in cables for end in cable.ends), lambda end: end.device)
    found = [event for device in ends for event in events_of(site, device, ends[device])]
    placed = _excused(sorted((event for event in found if event.at), key=_time), site)
    with_changes = {e.device for e in found if e.log == "kernel log" and e.kind in ("down", "up")}
    return Timeline(
        cables=cables,
        events=_in_period(placed),
        unplaced=[event for event in found if not event.at],
        clocks=[site.clocks.of(device, view.index) for device in ends for view in device.views],
        logs=[_log_read(device, device in with_changes) for device in ends],
    )


def margin_of(one: Event, other: Event) -> float | None:
    """How far apart two events must be for their order to be certain."""
    if one.margin_s is None or other.margin_s is None:
        return None
    return one.margin_s + other.margin_s


def _time(event: Event) -> datetime:
    return event.at or _NEVER


def _clock_rank(event: Event) -> tuple[bool, bool, int]:
    """A sort key: the event whose time is the most trustworthy comes first."""
    return event.log == "Lifecycle Log", event.margin_s is None, round(event.margin_s or 0)


def _nearest(events: Sequence[Event], at: datetime) -> Event:
    place = bisect_left(events, at, key=_time)
    return min(events[max(place - 1, 0) : place + 1], key=lambda event: abs(_time(event) - at))


def _log_read(device: Device, kernel_logged_changes: bool) -> LogRead:
    log = device.get(LinkLog)
    if isinstance(log, Unread) and kernel_logged_changes:
        # They are from a supplied dmesg, whose buffer may have wrapped.
        return LogRead(device, None, True)
    return LogRead(device, first_unread(log), isinstance(log, Known) and bool(log.value.at_limit))


def _excused(events: list[Event], site: Site) -> list[Event]:
    """Mark the changes that a boot or an administrator caused, at either end."""
    boots: dict[Device, list[datetime]] = {}
    shut: dict[Cable, list[Event]] = {}
    for event in events:
        if event.kind in ("boot", "power"):
            boots.setdefault(event.device, []).append(_time(event))
        elif event.kind in ("disabled", "enabled") and event.end:
            shut.setdefault(site.cables.of[event.end], []).append(event)

    def excuse(event: Event) -> Excuse | None:
        if not event.end or event.kind not in ("down", "up", "plugged", "unplugged"):
            return None
        cable, at = site.cables.of[event.end], _time(event)
        near = (boot for end in cable.ends for boot in boots.get(end.device, ()))
        if any(-_BEFORE_BOOT <= at - boot <= _AFTER_BOOT for boot in near):
            return "boot"
        if cable in shut and abs(_time(_nearest(shut[cable], at)) - at) <= SAME_DROP:
            return "administrator"
        return None

    return [replace(event, excuse=why) if (why := excuse(event)) else event for event in events]


def _in_period(events: list[Event]) -> list[Event]:
    """Leave out what whole servers logged long before anything happened to the links."""
    first = next((_time(event) for event in events if event.end and not event.excuse), None)
    since = first and first - _SERVER_LEAD_UP
    return [e for e in events if e.end or e.kind == "boot" or (since and _time(e) > since)]
