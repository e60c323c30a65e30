"""Findings in a terminal."""

from sitesweep.reports.digest import Digest
from sitesweep.reports.folding import FindingGroup
from sitesweep.reports.terminal.screen import Screen
from sitesweep.reports.wording import accepted_by, plain, some
from sitesweep.rules.versions import STACK_DRIFT

_STYLES = {"blocker": "bold red", "gap": "red", "warning": "yellow", "note": "cyan"}
_INDENT = 2
_MOST_CASES = 3
_MOST_REMEDIES = 12


def print_turns(screen: Screen, digest: Digest) -> None:
    if digest.assessment.turns is None:
        return
    for change, groups in digest.turns.items():
        screen.heading(change)
        for group in groups:
            _print_title(screen, group)
            _print_cases(screen, digest, group)
    if not digest.turns:
        screen.say("This change fixes nothing and breaks nothing that sitesweep checks.")


def print_failures(screen: Screen, digest: Digest, title: str, groups: list[FindingGroup]) -> None:
    if groups:
        screen.heading(title)
    for group in groups:
        _print_failure(screen, digest, group)


def _print_title(screen: Screen, group: FindingGroup) -> None:
    finding = group.first
    label = {
        "fail": (plain(finding.severity), _STYLES[finding.severity]),
        "unknown": ("unknown", "yellow"),
        "pass": ("pass", "green"),
    }[finding.outcome]
    verdict = f" ({finding.verdict})" if finding.verdict else ""
    rule = (f"  [{finding.rule}]", "dim")
    screen.say(label, "  ", (finding.title, "bold"), verdict, rule, hang=_INDENT)


def _print_failure(screen: Screen, digest: Digest, group: FindingGroup) -> None:
    finding, citation = group.first, digest.citation(group.first)
    # The version table has said what was found, and whom to call.
    is_tabled = finding.rule == STACK_DRIFT and not finding.accepted
    _print_title(screen, group)
    if not is_tabled:
        _print_cases(screen, digest, group)
    if finding.accepted:
        screen.say(accepted_by(finding.accepted), indent=_INDENT)
    else:
        _print_remedies(screen, group)
    for alike in () if is_tabled or finding.accepted else group.owners:
        screen.say(("Call: ", "dim"), alike.first.owner, indent=_INDENT, hang=2)
    screen.say((f"Source: {citation}", "dim"), indent=_INDENT, hang=2)
    if citation.quote:
        screen.say(f'"{citation.quote}"', indent=_INDENT)


def _print_cases(screen: Screen, digest: Digest, group: FindingGroup) -> None:
    cases = group.cases
    most = len(cases) if len(cases) <= _MOST_CASES + 1 else _MOST_CASES
    for case in cases[:most]:
        screen.say(case.statement, indent=_INDENT)
        if case.first.area == "health" and case.first.outcome == "fail":
            for place in case.evidence[:1]:
                where = (f"Proof ({place.file}:{place.line}) ", "dim")
                screen.say(where, digest.quoted(place, case.first), indent=2 * _INDENT, hang=2)
        for effect in digest.effects(case):
            screen.say(("Likely effect: ", "dim"), effect.statement, indent=2 * _INDENT, hang=2)
    if rest := [finding for case in cases[most:] for finding in case.findings]:
        devices = some(FindingGroup(rest).devices)
        screen.say((f"And {len(rest)} more, on {devices}: see --as html.", "dim"), indent=_INDENT)


def _print_remedies(screen: Screen, group: FindingGroup) -> None:
    remedies = group.remedies
    for alike in remedies[:_MOST_REMEDIES]:
        is_clear = alike.remedy_names_devices or not remedies[1:]
        label = "Do: " if is_clear else f"Do ({some(alike.devices)}): "
        screen.say((label, "dim"), alike.first.remedy or "", indent=_INDENT, hang=2)
    if rest := remedies[_MOST_REMEDIES:]:
        screen.say((f"And {len(rest)} more: see --as html.", "dim"), indent=_INDENT)
