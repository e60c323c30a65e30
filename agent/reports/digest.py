"""An assessment as a person reads it: folded, and in order. The terminal and the pages share it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from sitesweep.catalog.citation import Citation, cite
from sitesweep.catalog.entries import Area, Source
from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct, grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.reports.folding import (
    FindingGroup,
    VersionGroup,
    fold_findings,
    fold_versions,
    outcome_rank,
    severity_rank,
)
from sitesweep.reports.long_lines import abridged, claim_of
from sitesweep.reports.tables.reading import COVERAGE
from sitesweep.reports.unread import split_why
from sitesweep.reports.wording import plain
from sitesweep.rules.assessment import MISMATCHES, Assessment, CausedBy, ChangedFinding, Finding
from sitesweep.site.value import Evidence

_MOST_FIRST_STEPS = 3
_LONGEST_QUOTED = 300
AREAS: dict[Area, str] = {
    "health": "What is broken",
    "support": "What is unsupported or at risk",
    "versions": "What to do about the versions",
}


class Digest:
    headings = AREAS

    def __init__(self, assessment: Assessment, bundle: Bundle | None = None) -> None:
        self.assessment, self._bundle = assessment, bundle
        self.versions = fold_versions(assessment.versions)
        self._effects = grouped(assessment.findings, lambda finding: finding.caused_by)
        groups = fold_findings(self._effects.pop(None, []))
        failing = (g for g in groups if g.first.outcome == "fail" and not g.first.accepted)
        self.failing = sorted(failing, key=_urgency)
        self.accepted = [g for g in groups if g.first.outcome == "fail" and g.first.accepted]
        self.unknown = [g for g in groups if g.first.outcome == "unknown"]
        self.passing = [g for g in groups if g.first.outcome == "pass"]
        site = assessment.site
        # One line of a proposal may stand for many devices.
        self._numbers = {device.name: device.count or 1 for device in site.devices}
        self._nouns = {
            device.name: noun
            for noun, devices in (
                ("switch", site.switches),
                ("host", site.servers),
                ("cluster", [*site.clusters, *site.kubernetes]),
            )
            for device in devices
        }

    @property
    def planned(self) -> bool:
        """Whether a proposal was judged, alone or laid on a swept site."""
        devices = self.assessment.devices
        return self.assessment.turns is not None or all(d.status == "planned" for d in devices)

    @property
    def is_quote(self) -> bool:
        """Whether a proposal was judged alone."""
        return self.planned and self.assessment.turns is None

    @property
    def failing_areas(self) -> dict[Area, list[FindingGroup]]:
        """The failures under their headings: what is broken, what is unsupported, versions."""
        return grouped(self.failing, lambda group: group.first.area)

    def effects(self, group: FindingGroup) -> list[FindingGroup]:
        """The failures that likely follow from these."""
        causes = distinct(CausedBy(finding.rule, finding.summary) for finding in group.findings)
        devices = set(group.devices)
        tied = (effect for cause in causes for effect in self._effects.get(cause, ()))
        own = fold_findings(effect for effect in tied if not devices.isdisjoint(effect.devices))
        return [case for alike in own for case in alike.cases]

    @property
    def failing_rules(self) -> dict[str, list[FindingGroup]]:
        """The failures by rule: the worst first, then in the order of the report."""
        urgent = sorted(self.failing, key=lambda group: severity_rank(group.first))
        return grouped(urgent, lambda group: group.first.rule)

    @property
    def first_steps(self) -> list[tuple[str, FindingGroup]]:
        """One remedy for each of the most urgent topics, then what would settle an unknown."""
        groups = [*(worst for worst, *_ in self.failing_rules.values()), *self.unknown]
        topics = grouped((like for g in groups for like in g.remedies), lambda g: g.first.topic)
        # Where two pins conflict, meeting one of them would leave the other.
        chosen = [
            max(like, key=lambda g: g.first.rule == "pin-conflict") for like in topics.values()
        ]
        steps = grouped(chosen, lambda group: split_why(group.first.remedy or "")[0])
        return [(step, alike[0]) for step, alike in steps.items()][:_MOST_FIRST_STEPS]

    @property
    def turns(self) -> dict[str, list[FindingGroup]]:
        """The findings that a plan changes, by a heading such as `Fixed by this change`."""
        turns = sorted(self.assessment.turns or (), key=outcome_rank)
        return {change: fold_findings(own) for change, own in grouped(turns, _change).items()}

    @property
    def headline(self) -> str:
        """The summary in a few sentences: faults, support rules, versions, what was not checked."""
        areas = self.failing_areas
        said = [
            _tally("health", areas.get("health", [])),
            _tally("support", areas.get("support", [])),
            self._off_the_stack,
        ]
        but = ", beyond what the customer has accepted" if self.accepted else ""
        if not any(said) and self.assessment.exit_status == 3:
            said.append(f"No problem was found{but}, but some questions are open.")
        elif not any(said):
            said.append(f"No problem was found{but}.")
        if rules := len({each.rule for each in self.assessment.not_checked}):
            were = counted(rules, "rule was", "rules were")
            said.append(f"{were} not checked on some devices.")
        return " ".join(filter(None, said))

    @property
    def _off_the_stack(self) -> str:
        """How many devices are not on their versions: the stack's, or Dell's for a back end."""
        stack = self.assessment.stack
        gaps = [g for g in self.versions if g.first.status in MISMATCHES and not g.first.accepted]
        by_stack = grouped(gaps, lambda group: group.first.source == stack.source)
        said = []
        for is_stack, groups in sorted(by_stack.items(), reverse=True):
            devices = distinct(name for group in groups for name in group.devices)
            number = self._number(devices)
            verb = "is not" if number == 1 else "are not"
            if is_stack:
                total = counted(self._number(row.name for row in self.assessment.devices), "device")
                said.append(
                    f"{number:,} of {total} {verb} on the validated versions ({stack.title})."
                )
            else:
                said.append(f"{self.count(devices)} {verb} on Dell's release for a back end.")
        return " ".join(said)

    @property
    def tone(self) -> str:
        """The headline's tone. A warning leaves the exit status at 0, but is not "clear"."""
        status = self.assessment.exit_status
        is_clear = not (status or self.failing or self.assessment.not_checked)
        return "failing" if status == 1 else "clear" if is_clear else "doubtful"

    @property
    def coverage(self) -> str:
        """How much was read, such as `12 devices: 11 read, 1 not read`."""
        tally = Counter[str]()
        for device in self.assessment.devices:
            tally[device.status] += self._numbers.get(device.name, 1)
        parts = [f"{tally[key]:,} {word}" for key, word in COVERAGE.items() if tally[key]]
        total = counted(tally.total(), "device")
        if len(parts) == 1:
            return f"{total} {COVERAGE[next(iter(tally))]}"
        return f"{total}: {', '.join(parts)}" if parts else total

    @property
    def passing_rules(self) -> list[str]:
        """The rules that pass wherever they were judged."""
        others = {each.rule for each in self.assessment.findings if each.outcome != "pass"}
        others.update(each.rule for each in self.assessment.not_checked)
        return distinct(g.first.rule for g in self.passing if g.first.rule not in others)

    def count(self, devices: Sequence[str]) -> str:
        """The number of devices with their noun, such as `14 hosts`."""
        nouns = {self._nouns.get(name, "device") for name in devices}
        noun = nouns.pop() if len(nouns) == 1 else "device"
        return counted(self._number(devices), noun, "switches" if noun == "switch" else None)

    def _number(self, devices: Iterable[str]) -> int:
        return sum(self._numbers.get(name, 1) for name in devices)

    def checks(self, rules: Iterable[str]) -> str:
        """What these rules look at, such as `link flaps, link errors and optic levels`."""
        return listing(self.assessment.catalog.rules[rule].checks for rule in distinct(rules))

    def who(self, group: VersionGroup) -> str:
        """What a version row is about, such as `gpu01` or `14 hosts (112 cards)`."""
        devices = group.devices
        who = devices[0] if len(devices) == 1 else self.count(devices)
        of_cards = group.first.component.endswith(("-firmware", "bfb"))
        if of_cards and len(group.rows) > len(devices) and group.first.basis != "proposal":
            return f"{who} ({counted(len(group.rows), 'card')})"
        return who

    @property
    def sources(self) -> dict[str, Source]:
        """The documents that a version or a finding rests on."""
        names = [self.assessment.stack.source, *(group.first.source for group in self.versions)]
        names += [finding.source for finding in self.assessment.findings]
        return {name: self.source(name) for name in distinct(names) if name}

    def quoted(self, evidence: Evidence, finding: Finding) -> str:
        """A finding's line of evidence, or the part of a long one. Empty if it is not there."""
        try:
            lines = self._bundle.read(evidence.file).split(b"\n") if self._bundle else []
        except InputError:
            return ""
        line = b"".join(lines[evidence.line - 1 : evidence.line])
        text = " ".join(line.decode(errors="replace").split())
        return text if len(text) <= _LONGEST_QUOTED else abridged(text, claim_of(finding))

    def citation(self, finding: Finding) -> Citation:
        catalog = self.assessment.catalog
        return cite(catalog, catalog.rules[finding.rule], finding.source)

    @property
    def stack_citation(self) -> Citation:
        return cite(self.assessment.catalog, self.assessment.stack)

    def source(self, name: str) -> Source:
        return self.assessment.catalog.sources.get(name) or Source(title=name)


def _urgency(group: FindingGroup) -> tuple[int, int]:
    """Faults go by severity. Other rules keep the catalog's order, in which isolation is first."""
    finding = group.first
    severity = severity_rank(finding) if finding.area == "health" else 0
    return list(AREAS).index(finding.area), severity


def _tally(area: Area, groups: list[FindingGroup]) -> str:
    """`The health checks found 1 blocker and 2 warnings.` A rule counts once, at its worst."""
    findings = sorted((group.first for group in groups), key=severity_rank)
    tally = Counter(
        plain(worst.severity)
        for worst, *_ in grouped(findings, lambda finding: finding.rule).values()
    )
    kinds = [
        counted(n, word, "mismatches" if word == "mismatch" else None) for word, n in tally.items()
    ]
    return f"The {area} checks found {listing(kinds)}." if kinds else ""


def _change(turn: ChangedFinding) -> str:
    if turn.outcome == "pass":
        return "Fixed by this change" if turn.before == "fail" else "Confirmed by this change"
    if turn.outcome == "unknown":
        return "Not certain after this change"
    return "Fails after this change" if turn.before == "unknown" else "Broken by this change"
