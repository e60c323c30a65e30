"""Findings in a terminal."""

from sitesweep.inputs.phrases import counted
from sitesweep.reports.digest import Digest
from sitesweep.reports.folding import FindingGroup
from sitesweep.reports.screen import Screen
from sitesweep.reports.wording import accepted_by, some

_STYLES = {"blocker": "bold red", "gap": "red", "warning": "yellow", "note": "cyan"}
_INDENT = 2
_MOST_CASES = 3


def print_turns(screen: Screen, digest: Digest) -> None:
    if digest.assessment.turns is None:
        return
    screen.heading("What the change turns")
    for change, group in digest.turns:
        style = {"fail": "bold red", "unknown": "yellow", "pass": "green"}[group.first.outcome]
        screen.say((change, style), "  ", (group.first.rule, "bold"), f"  {_weight(group)}")
        _print_cases(screen, group)
    if not digest.turns:
        screen.say("No finding changes its outcome.")


def print_findings(screen: Screen, digest: Digest) -> None:
    for title, groups in (("Rules that fail", digest.failing), ("Accepted", digest.accepted)):
        if groups:
            screen.heading(title)
        for group in groups:
            _print_failure(screen, digest, group)
    if digest.unknown:
        screen.heading("Rules that could not be judged")
    for group in digest.unknown:
        finding = group.first
        screen.say(("unknown", "yellow"), "  ", (finding.rule, "bold"), f"  ({finding.severity})")
        _print_cases(screen, group)
        _print_remedies(screen, group, "To settle: ")


def _print_failure(screen: Screen, digest: Digest, group: FindingGroup) -> None:
    finding, citation = group.first, digest.citation(group.first)
    screen.say(
        (finding.severity, _STYLES[finding.severity]),
        "  ",
        (finding.rule, "bold"),
        f"  {finding.verdict}" if finding.verdict else "",
        (f"  ({finding.voice}: {citation.id}, {citation.hand})", "dim"),
        hang=_INDENT,
    )
    _print_cases(screen, group)
    if citation.quote:
        screen.say(f'"{citation.quote}"', indent=_INDENT)
    if finding.accepted:
        screen.say(accepted_by(finding.accepted), indent=_INDENT)
        return
    _print_remedies(screen, group, "Do: ")
    owners = "; ".join(alike.first.owner for alike in group.owners)
    screen.say(("-> ", "dim"), owners, indent=_INDENT, hang=3)


def _print_cases(screen: Screen, group: FindingGroup) -> None:
    cases = group.cases
    for case in cases[:_MOST_CASES]:
        finding = case.first
        named = not finding.devices or any(name in finding.summary for name in finding.devices)
        whose = "" if named else f"{some(case.devices)}: "
        likewise = _likewise(case) if named else ""
        screen.say(whose, finding.summary, (likewise, "dim"), indent=_INDENT)
    if rest := [finding for case in cases[_MOST_CASES:] for finding in case.findings]:
        devices = some(FindingGroup(rest).devices)
        screen.say((f"And {len(rest):,} more, on {devices}: see --as html.", "dim"), indent=_INDENT)


def _print_remedies(screen: Screen, group: FindingGroup, label: str) -> None:
    for alike in group.remedies[:_MOST_CASES]:
        screen.explain(label, alike.first.remedy or "", indent=_INDENT)


def _likewise(case: FindingGroup) -> str:
    if case.further_devices:
        return f" Likewise {some(case.further_devices)}."
    return f" And {counted(len(case.findings) - 1, 'other')} alike." if case.findings[1:] else ""


def _weight(group: FindingGroup) -> str:
    return ", ".join(filter(None, (group.first.severity, group.first.verdict)))
