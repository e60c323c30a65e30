"""Fold like results together, so that a report grows with its causes and not with the site."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import get_args

from sitesweep.catalog.entries import Severity
from sitesweep.inputs.groups import distinct, grouped
from sitesweep.reports.wording import some
from sitesweep.rules.assessment import MISMATCHES, Finding, VersionRow
from sitesweep.site.cables import Cable, Cables
from sitesweep.site.subject import Port
from sitesweep.site.value import Evidence

STATUS_ORDER = (*MISMATCHES, "undecided", "unreadable", "match", "absent", "unpinned")

_PCI_OR_IP = re.compile(
    r"\b(?:(?:[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.\d|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?)\b"
)
_WORD = re.compile(r"[\w-]+(?:\.[\w-]+)*")


@dataclass(frozen=True, slots=True)
class VersionGroup:
    """Rows with one result."""

    rows: list[VersionRow]

    @property
    def first(self) -> VersionRow:
        return self.rows[0]

    @property
    def devices(self) -> list[str]:
        return distinct(row.device for row in self.rows)

    @property
    def reasons(self) -> list["VersionGroup"]:
        """The rows that give a reason, by reason."""
        explained = (row for row in self.rows if row.reason)
        alike = grouped(explained, lambda row: without_names(row.reason, (row.device,)))
        return [VersionGroup(rows) for rows in alike.values()]


@dataclass(frozen=True, slots=True, eq=False)
class FindingGroup:
    """Findings of one rule with one outcome."""

    findings: list[Finding]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def devices(self) -> list[str]:
        return distinct(name for finding in self.findings for name in finding.devices)

    @property
    def statement(self) -> str:
        """The first finding's summary, with the devices of the whole group."""
        first = self.first
        text = first.summary if self.names_devices else f"{some(first.devices)}: {first.summary}"
        if further := self.further_devices:
            return f"{text} Likewise {some(further)}."
        return f"{text} And {len(self.findings) - 1} more alike." if self.findings[1:] else text

    @property
    def names_devices(self) -> bool:
        """Whether the first finding's summary says where it is, or there is no device to name."""
        devices = self.devices
        return not devices or not set(_WORD.findall(self.first.summary)).isdisjoint(devices)

    @property
    def further_devices(self) -> list[str]:
        """The devices that the first finding does not have."""
        return self.devices[len(set(self.first.devices)) :]

    @property
    def evidence(self) -> list[Evidence]:
        return distinct(place for finding in self.findings for place in finding.evidence)

    @property
    def cases(self) -> list["FindingGroup"]:
        """Split into findings that differ only in their devices. Different addresses stay apart."""
        return self._by(lambda finding: _without_devices(finding.summary, finding.devices))

    @property
    def remedies(self) -> list["FindingGroup"]:
        """Split by the very words of the remedy, which may name a device or a port."""
        return [group for group in self._by(lambda f: f.remedy or "") if group.first.remedy]

    @property
    def remedy_names_devices(self) -> bool:
        """Whether the first finding's remedy says where to apply it."""
        return not set(_WORD.findall(self.first.remedy or "")).isdisjoint(self.first.devices)

    @property
    def owners(self) -> list["FindingGroup"]:
        return self._by(lambda finding: finding.owner)

    def _by(self, key: Callable[[Finding], str]) -> list["FindingGroup"]:
        return [FindingGroup(alike) for alike in grouped(self.findings, key).values()]


def fold_versions(rows: Iterable[VersionRow]) -> list[VersionGroup]:
    """Group the version rows that have the same result, gaps first."""
    alike = grouped(
        rows,
        lambda r: (
            r.status,
            r.component,
            r.title,
            r.found,
            r.expected,
            r.owner,
            r.accepted,
            r.basis,
        ),
    )
    groups = [VersionGroup(rows) for rows in alike.values()]
    return sorted(groups, key=lambda group: STATUS_ORDER.index(group.first.status))


def fold_findings(findings: Iterable[Finding]) -> list[FindingGroup]:
    """Group findings of one rule and outcome. The order stays, so isolation comes first."""
    alike = grouped(
        findings,
        lambda f: (f.rule, f.outcome, f.severity, f.verdict, f.source, f.voice, f.accepted),
    )
    return [FindingGroup(findings) for findings in alike.values()]


def failures_by_link(findings: Iterable[Finding], cables: Cables) -> dict[Cable, list[Finding]]:
    """Each link at whose ports a finding fails, with those findings, in their order."""
    failures = [finding for finding in findings if finding.outcome == "fail"]
    ends = cables.of.items() if failures else ()
    by_name = {(end.device.name, end.name): cable for end, cable in ends}
    found: dict[Cable, list[Finding]] = {}
    for finding in failures:
        ports = ((part.device, part.name) for part in finding.subjects if part.kind == Port.noun)
        for cable in distinct(filter(None, map(by_name.get, ports))):
            found.setdefault(cable, []).append(finding)
    return found


def severity_rank(finding: Finding) -> int:
    """A key that sorts blockers first."""
    return get_args(Severity).index(finding.severity)


def outcome_rank(finding: Finding) -> int:
    """A key that sorts failures first, and passes last."""
    return ("fail", "unknown", "pass").index(finding.outcome)


def without_names(text: str | None, devices: Sequence[str]) -> str:
    """A sentence without the names and addresses that vary among like ones."""
    return _without_devices(_PCI_OR_IP.sub("\0", text or ""), devices)


def _without_devices(text: str, devices: Sequence[str]) -> str:
    names = set(devices)
    if len(names) == 1 and devices[0] not in text:
        return text
    return _WORD.sub(lambda word: "\0" if word[0] in names else word[0], text)
