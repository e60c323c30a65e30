"""The dossier of some links: what is wrong, since when, what they share, and the next test."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import counted, listing
from sitesweep.reports import timeline_text as text
from sitesweep.reports.case.bad_links import COUNTER_RULES, Group, LinkComparison, Shared
from sitesweep.reports.case.ends import items_of
from sitesweep.reports.case.swap_test import SwapTest, swap_test
from sitesweep.rules.assessment import Finding
from sitesweep.rules.health.link_counters import flaps_of
from sitesweep.site.cables import Cable, port_title
from sitesweep.site.events import Event
from sitesweep.site.timeline import Timeline, margin_of, timeline_of
from sitesweep.site.value import Evidence, value_of

MOST_PROBLEMS, MOST_SIDE_BY_SIDE = 3, 4
"""A page is read from top to bottom. The CSV files beside it hold every link and event."""
_FIRST_EVENTS, _LAST_EVENTS, _OTHER_EVENTS = 8, 6, 8
_DROPS_THAT_COUNT = 3
_TOGETHER_S = 2
_DAY_S = 86_400
_UNLOGGED_CHANGES = 20
"""Boots and installs leave about so many changes in a counter that no log still holds."""


@dataclass(eq=False)
class Problem:
    """Links that likely have one cause, as far as they are in the dossier."""

    group: Group
    cables: Sequence[Cable]
    links: LinkComparison

    @cached_property
    def timeline(self) -> Timeline:
        return timeline_of(self.links.site, self.cables)

    @property
    def title(self) -> str:
        if suspect := self.group.suspect:
            return f"{len(self.group.cables)} bad links share {suspect.trait.title}"
        cable = self.cables[0]
        return f"The link between {cable}" if cable.has_two_names else f"The port {cable}"

    @property
    def is_bad(self) -> bool:
        cable = self.cables[0]
        return cable in self.links.bad or has_logged_drops(self.timeline, cable)

    @property
    def comes_and_goes(self) -> bool:
        rules = {finding.rule for cable in self.cables for finding in self.links.bad.get(cable, ())}
        return not rules or not rules.isdisjoint(COUNTER_RULES)

    @property
    def elsewhere(self) -> list[Cable]:
        """The group's links whose evidence is not in the pack."""
        own = set(self.cables)
        return [cable for cable in self.group.cables if cable not in own]

    @cached_property
    def shared(self) -> list[Shared]:
        return self.links.shared_by(self.group.cables) if self.group.suspect else []

    @cached_property
    def test(self) -> SwapTest | None:
        return swap_test(self.group, self.links, self.timeline) if self.is_bad else None

    @property
    def partial_clue(self) -> str | None:
        """A warning against blaming an optic that only some of the links use."""
        bad, cables = self.links.bad, self.group.cables
        own = [c for c in cables if any(f.rule == "optic-levels" for f in bad.get(c, ()))]
        if not own or len(own) == len(cables):
            return None
        return (
            f"An optic reports a fault on only {len(own)} of these {len(cables)} links, "
            "so that fault alone does not explain them all."
        )

    @property
    def since(self) -> list[str]:
        """Sentences on when it began."""
        timeline = self.timeline
        onset, fault = timeline.onset, timeline.first_fault
        if not onset:
            said = [f"The first sign in the logs: {_told(fault)}." if fault else "Not known."]
            return [*said, self._why_no_drop(), *self._counted_since()]
        drops = [e for cable in self.cables for e in timeline.link_drops(cable)]
        run = [event for event in drops if _seconds(onset, event) >= -_DAY_S / 2]
        said = [f"{text.when(onset)} UTC, the first drop in the logs ({_log_of(onset)})."]
        if len(run) > 1:
            last = max(run, key=lambda event: _seconds(onset, event))
            span = text.duration(_seconds(onset, last))
            said.append(
                f"The logs show {len(run):,} drops in {span}, the last at {text.when(last)} UTC."
            )
        if stray := [event for event in drops if _seconds(onset, event) < -_DAY_S / 2]:
            day = min(f"{event.at:%Y-%m-%d}" for event in stray)
            said.append(f"They also show {counted(len(stray), 'isolated drop')} from {day} on.")
        if doubt := self._why_maybe_earlier(onset):
            said.append(f"It may have begun earlier: {doubt}.")
        if fault:
            said.append(f"{_order(fault, onset)}: {_told(fault)}.")
        return said

    @property
    def first_to_drop(self) -> list[tuple[Cable, str]]:
        said = ((c, text.who_dropped_first(self.timeline, c)) for c in self.cables)
        return [(cable, words) for cable, words in said if words]

    @property
    def together(self) -> str | None:
        """Whether its links drop at the same moments, by one device's log and so by one clock."""
        ends = [end for cable in self.cables for end in cable.ends if self.timeline.drops(end)]
        for device, count in Counter(end.device for end in ends).most_common(1):
            drops = [e for end in ends if end.device is device for e in self.timeline.drops(end)]
            pairs = pairwise(sorted(drops, key=lambda event: _seconds(drops[0], event)))
            close = (p for p in pairs if p[0].end is not p[1].end and _seconds(*p) <= _TOGETHER_S)
            if count > 1:
                return (
                    f"In the log of {device.name}, {len(set(chain(*close))):,} of {len(drops):,} "
                    f"drops come within {_TOGETHER_S} seconds of a drop on another of these links."
                )
        return None

    def _counted_since(self) -> Iterator[str]:
        """The outer bound that a counter of flaps gives, where no log dates them."""
        cable = self.cables[0]
        if any(finding.rule == "link-flaps" for finding in self.links.bad.get(cable, ())):
            counts = ((end, value_of(flaps_of(end)[1])) for end in cable.ends)
            read = [(count.number, end, count) for end, count in counts if count and count.seconds]
            for _, end, count in sorted(read, key=lambda each: each[0])[-1:]:
                span = f"the last {text.duration(count.seconds or 0)}"
                yield f"The counter of {port_title(end)} shows only that it flapped in {span}."

    def _why_no_drop(self) -> str:
        if any(event.kind == "down" for event in self.timeline.unplaced):
            return "Drops were logged, but their times cannot be placed in UTC."
        unread = [log.device.name for log in self.timeline.logs if log.unread]
        if unread:
            return f"No drop can be dated: the link events of {listing(unread, 4)} were not read."
        if any(log.at_limit for log in self.timeline.logs):
            return "The newest lines of the logs show no drop. Older lines were not read."
        return "The logs show no drop, apart from restarts and administrators' commands."

    def _why_maybe_earlier(self, onset: Event) -> str | None:
        timeline = self.timeline
        if any(log.at_limit and log.device is onset.device for log in timeline.logs):
            return f"only the newest lines of the log of {onset.device.name} were read"
        boots = (e for e in timeline.events if e.kind == "boot" and e.device is onset.device)
        if onset.log == "kernel log" and any(_seconds(boot, onset) < _DAY_S for boot in boots):
            return f"the kernel log of {onset.device.name} starts at its last boot, shortly before"
        if onset.log == "Lifecycle Log":
            return "the Lifecycle Log may not record every drop"
        logged = Counter(e.end for e in timeline.events if e.kind in ("down", "up"))
        for cable in self.cables:
            most = max(logged[end] for end in cable.ends)
            for end in cable.ends:
                tally, counted_there = flaps_of(end)
                count = value_of(counted_there)
                if count and count.total * tally.weight > 1.2 * most + _UNLOGGED_CHANGES:
                    counter = f"{port_title(end)} counted {count.total:,} {tally.words}"
                    return f"{counter}, and the logs hold only {most:,} changes"
        return None


@dataclass(eq=False)
class Dossier:
    links: LinkComparison
    cables: Sequence[Cable]

    @cached_property
    def problems(self) -> list[Problem]:
        own = {cable: place for place, cable in enumerate(self.cables)}
        groups = [*self.links.groups, *(Group((c,), None) for c in own if c not in self.links.bad)]
        inside = (
            (g, sorted(filter(own.__contains__, g.cables), key=own.__getitem__)) for g in groups
        )
        return [Problem(group, cables, self.links) for group, cables in inside if cables]

    @cached_property
    def ordered(self) -> list[Cable]:
        """Its links, with one of each problem that the page describes first."""
        firsts = (problem.cables[0] for problem in self.problems[:MOST_PROBLEMS])
        rest = (cable for problem in self.problems for cable in problem.cables)
        return distinct((*firsts, *rest))

    @cached_property
    def timeline(self) -> Timeline:
        return timeline_of(self.links.site, self.cables)

    @property
    def shared_by_lone_links(self) -> list[Shared]:
        """What the bad links have in common that no suspect explains."""
        lone = [p.cables[0] for p in self.problems if not p.group.suspect and p.is_bad]
        return self.links.shared_by(lone) if lone[1:] else []

    def findings_on(self, cable: Cable) -> list[Finding]:
        return self.links.failing.get(cable, [])

    def wrong_with(self, cable: Cable) -> str:
        if findings := self.findings_on(cable):
            return "; ".join(dict.fromkeys(finding.title for finding in findings))
        if has_logged_drops(self.timeline, cable):
            return f"The logs show {counted(len(self.timeline.link_drops(cable)), 'drop')}"
        return "No fault was found in what could be read"

    def drops_by_day(self) -> list[tuple[str, int]]:
        drops = (event for cable in self.cables for event in self.timeline.link_drops(cable))
        return sorted(Counter(f"{event.at:%Y-%m-%d}" for event in drops).items())

    def shown_events(self) -> Iterator[Event | int]:
        """The first and last events, and the faults between. A number counts those left out."""
        events = [event for event in self.timeline.events if event.excuse != "boot"]
        onsets = filter(None, (p.timeline.onset for p in self.problems[:MOST_PROBLEMS]))
        chosen = set(range(len(events))[-_LAST_EVENTS:])
        for start in [_place_of(onset, events) for onset in onsets] or [0]:
            chosen.update(range(start, start + _FIRST_EVENTS))
        kinds: dict[tuple[object, ...], int] = {}
        for place, event in enumerate(events):
            if event.kind not in ("down", "up"):
                kinds.setdefault((event.kind, event.end, event.device, event.detail), place)
        faults = [place for place in kinds.values() if events[place].kind != "boot"]
        chosen.update(
            list(kinds.values()) if len(kinds) <= _OTHER_EVENTS else faults[:_OTHER_EVENTS]
        )
        left_out = 0
        for place, event in enumerate(events):
            if place in chosen:
                yield from (left_out, event) if left_out else (event,)
            left_out = 0 if place in chosen else left_out + 1

    @property
    def unplaced(self) -> list[Event]:
        """The links' own events that cannot be placed, then the servers' faults."""
        events = (event for event in self.timeline.unplaced if event.kind != "power")
        return sorted(events, key=lambda event: not event.end)

    def link_rows(self) -> Iterator[Sequence[object]]:
        yield "link", "device", "port", "item", "value", "evidence"
        for cable in self.ordered:
            for finding in self.findings_on(cable):
                yield cable, "", "", "Finding", finding.summary, _cited(finding.evidence)
            for end in cable.ends:
                for name, (words, evidence) in items_of(end).items():
                    yield cable, end.device.name, end.name, name, words, _cited(evidence)

    def event_rows(self) -> Iterator[Sequence[object]]:
        yield (
            *("time_utc", "margin_seconds", "device", "port", "event"),
            *("log", "time_as_logged", "why_not_placed", "evidence"),
        )
        for event in (*self.timeline.events, *self.timeline.unplaced):
            yield (
                event.at.isoformat("T", "milliseconds") if event.at else "",
                "" if event.margin_s is None else f"{event.margin_s:.1f}",
                event.device.name,
                event.end.name if event.end else "",
                text.what(event),
                event.log,
                event.stamp or "",
                event.why_not or "",
                _cited(event.evidence),
            )


def has_logged_drops(timeline: Timeline, cable: Cable) -> bool:
    """Whether the logs show a link to drop again and again, though its counters may not."""
    return len(timeline.link_drops(cable)) >= _DROPS_THAT_COUNT


def _seconds(first: Event, second: Event) -> float:
    return (second.at - first.at).total_seconds() if first.at and second.at else 0


def _place_of(event: Event, events: Sequence[Event]) -> int:
    return next((place for place, each in enumerate(events) if _seconds(event, each) >= 0), 0)


def _log_of(event: Event) -> str:
    return f"the {event.log} of {event.device.name}"


def _told(event: Event) -> str:
    return f'{text.where(event)} logged "{text.what(event)}" at {text.when(event)} UTC'


def _order(fault: Event, onset: Event) -> str:
    """How a fault stands in time to the first drop, as far as the clocks can tell."""
    gap = _seconds(fault, onset)
    one_log = fault.device is onset.device and fault.evidence[0].file == onset.evidence[0].file
    margin = 0 if one_log else margin_of(fault, onset)
    if margin is None or abs(gap) <= margin:
        return "Also in the logs"
    return f"{text.duration(gap)} {'before' if gap > 0 else 'after'} the first drop"


def _cited(evidence: Collection[Evidence]) -> str:
    return " ".join(f"{file}:{line}" for file, line in evidence)
