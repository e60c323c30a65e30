"""Differences in the version table and in the findings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sitesweep.collectors.command import Command
from sitesweep.reports.diff.change import ANOTHER_COMMAND, Blank, Change, State, compared
from sitesweep.reports.diff.records import endpoints_of
from sitesweep.reports.wording import plain
from sitesweep.rules.assessment import Assessment, Finding, VersionRow
from sitesweep.site.card import Card
from sitesweep.site.value import Basis


def version_changes(old: Assessment, new: Assessment) -> Iterator[Change]:
    """Changes in the version rows that both sides have. A new card or device is its own change."""
    before, after = _versions(old), _versions(new)
    old_commands, new_commands = _commands(old), _commands(new)
    for (device, subject), row in after.items():
        if not (earlier := before.get((device, subject))):
            continue
        later, note = _found(row), plain(Basis.NEIGHBOUR) if row.basis == Basis.NEIGHBOUR else None
        sources = _source(earlier, old_commands), _source(row, new_commands)
        if earlier.found and row.found and sources[0] is not sources[1]:
            if _starts_alike(*(re.findall(r"\d+", each) for each in (earlier.found, row.found))):
                continue  # One of them adds a build number.
            if not _starts_alike(
                *(re.sub(r"\d+", "0", each) for each in (earlier.found, row.found))
            ):
                later, note = Blank.NOT_READ, ANOTHER_COMMAND.format(row.found)
        is_of_part = row.instance is not None and subject != row.component
        # The firmware of a card of unknown family has no entry.
        component = new.catalog.components.get(row.component)
        noun = component.subject if component else Card.noun
        yield from compared(
            *("version", device, subject, _found(earlier), later, row.evidence),
            parts=(f"{noun} {row.instance}",) if is_of_part else (),
            title=row.title,
            note=note,
        )


def _commands(assessment: Assessment) -> dict[str | None, Command]:
    """The command behind each file of evidence."""
    endpoints = endpoints_of(assessment.site).values()
    return {r.file: r.command for endpoint in endpoints for r in endpoint.readings.values()}


def _source(row: VersionRow, commands: dict[str | None, Command]) -> Command | None:
    return commands.get(row.evidence[0].file) if row.evidence else None


def _starts_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return bool(one and other) and all(a == b for a, b in zip(one, other, strict=False))


def finding_changes(old: Assessment, new: Assessment, *, less_read: bool) -> Iterator[Change]:
    """Changes in findings. With `less_read`, a failure that is gone may only be unread."""
    before, after = _outcomes(old), _outcomes(new)

    commands, asked_again = _commands(old), set(_commands(new).values())

    def is_source_missing(fault: Finding | None) -> bool:
        """Whether the new bundle lacks all that showed a fault, as it may lack an imported test."""
        files = [each.file for each in fault.evidence] if fault else []
        return bool(files) and asked_again.isdisjoint(map(commands.get, files))

    def is_far_end_unread(was: _Outcomes, parts: list[str]) -> bool:
        """Whether a link's fault may only seem gone, since the end that showed it is unread."""
        fault = was.finding(parts[0] if parts else None)
        ends = (
            (after.get((fault.rule, end)) for end in fault.devices) if fault and fault.links else ()
        )
        return any(end.of(None) is Blank.NOT_READ if end else less_read for end in ends)

    for rule, device in dict.fromkeys((*after, *before)):
        was, now = before.get((rule, device), _Outcomes()), after.get((rule, device), _Outcomes())
        alike: dict[tuple[State, State], list[str]] = defaultdict(list)
        for part in dict.fromkeys((*now.failing_parts, *was.failing_parts)):
            alike[was.of(part), now.of(part)].append(part)
        if was.of(None) != now.of(None):
            alike.setdefault((was.of(None), now.of(None)), [])
        for (earlier, later), parts in alike.items():
            if later is Blank.NOT_THERE and (less_read or is_source_missing(was.finding(None))):
                later = Blank.NOT_READ
            if (earlier, later) == ("fail", "pass") and is_far_end_unread(was, parts):
                later = Blank.NOT_READ
            if (earlier, later) == (Blank.NOT_READ, "fail") and was.findings:
                earlier = "unknown"
            if "fail" in (earlier, later) or (was.findings and now.findings):
                finding = now.finding(parts[0] if parts else None)
                evidence = finding.evidence if finding else ()
                fault = finding if later == "fail" else was.finding(parts[0] if parts else None)
                is_fault = fault is not None and fault.outcome == "fail"
                yield from compared(
                    *("finding", device, rule, earlier, later, evidence),
                    parts=tuple(parts),
                    title=new.catalog.rules[rule].checks,
                    note=fault.summary if fault and is_fault else None,
                )


@dataclass
class _Outcomes:
    """How one device fares under one rule, as a whole and part by part."""

    findings: list[tuple[Finding, set[str]]] = field(default_factory=list)
    """The worst first, each with the device's parts that it names."""
    not_checked: bool = False

    @property
    def failing_parts(self) -> list[str]:
        return sorted(p for f, parts in self.findings if f.outcome == "fail" for p in parts)

    def finding(self, part: str | None) -> Finding | None:
        about = (f for f, parts in self.findings if part is None or part in parts or not parts)
        return next(about, None)

    def of(self, part: str | None) -> State:
        finding = self.finding(part)
        if finding and finding.outcome != "unknown":
            return finding.outcome
        if finding or self.not_checked:
            return Blank.NOT_READ
        # A device that has a failing part has no pass, so its other parts are named nowhere.
        return "pass" if self.findings else Blank.NOT_THERE


def _outcomes(assessment: Assessment) -> dict[tuple[str, str], _Outcomes]:
    outcomes: dict[tuple[str, str], _Outcomes] = defaultdict(_Outcomes)
    for finding in assessment.findings:
        parts = defaultdict(set)
        for part in finding.subjects:
            parts[part.device].add(f"{part.kind} {part.name}")
        for device in finding.devices or ("",):
            outcomes[finding.rule, device].findings.append((finding, parts[device]))
    for lack in assessment.not_checked:
        for device in lack.devices:
            outcomes[lack.rule, device].not_checked = True
    return dict(outcomes)


def _versions(assessment: Assessment) -> dict[tuple[str, str], VersionRow]:
    """The version rows by device and component. A switch's rows for its roles count as one."""
    switches = {switch.name for switch in assessment.site.switches}
    return {
        (row.device, " ".join(filter(None, (row.component, instance)))): row
        for row in assessment.versions
        for instance in [None if row.device in switches else row.instance]
    }


def _found(row: VersionRow) -> State:
    return row.found or (Blank.NOT_THERE if row.status == "absent" else Blank.NOT_READ)
