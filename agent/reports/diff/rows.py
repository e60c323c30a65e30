"""Differences in the version table and in the findings."""

from collections.abc import Iterator

from sitesweep.reports.diff.change import Blank, Change, State, compared
from sitesweep.rules.assessment import Assessment, Finding, VersionRow

_WORST_LAST = ("pass", "unknown", "fail")


def version_changes(old: Assessment, new: Assessment) -> Iterator[Change]:
    """A row on one side only belongs to a card or a device, which has its own change."""
    before, after = _versions(old), _versions(new)
    for (device, subject), row in after.items():
        if earlier := before.get((device, subject)):
            yield from compared(
                "version", device, subject, _found(earlier), _found(row), row.evidence
            )
    was, now = ({row.device: row for row in _nos_rows(side)} for side in (old, new))
    for device in (name for name in now if name in was):
        if was[device].component != now[device].component:
            states = (_named(row) for row in (was[device], now[device]))
            yield from compared("version", device, "operating system", next(states), next(states))


def finding_changes(old: Assessment, new: Assessment, *, less_read: bool) -> Iterator[Change]:
    """`less_read`: a failure may have lapsed only because some device went unread."""
    before, after = _findings(old), _findings(new)
    for rule, device in dict.fromkeys((*after, *before)):
        was, now = before.get((rule, device)), after.get((rule, device))
        states = _outcome(was, Blank.NOT_THERE), _outcome(now, Blank.NOT_THERE)
        if now is None and less_read:
            states = states[0], Blank.NOT_READ
        if states == (Blank.NOT_READ, "fail"):
            states = "unknown", "fail"
        if "fail" in states or (was and now):
            yield from compared("finding", device, rule, *states, now.evidence if now else ())


def _versions(assessment: Assessment) -> dict[tuple[str, str], VersionRow]:
    """A switch has a row for each of its roles, and one version."""
    switches = {switch.name for switch in assessment.site.switches}
    return {
        (row.device, " ".join(filter(None, (row.component, instance)))): row
        for row in assessment.versions
        for instance in [None if row.device in switches else row.instance]
    }


def _nos_rows(assessment: Assessment) -> Iterator[VersionRow]:
    switches = {switch.name for switch in assessment.site.switches}
    return (r for r in assessment.versions if r.device in switches and r.component != "netq")


def _found(row: VersionRow) -> State:
    return row.found or (Blank.NOT_THERE if row.status == "absent" else Blank.NOT_READ)


def _named(row: VersionRow) -> State:
    return f"{row.component} {row.found}" if row.found else Blank.NOT_READ


def _findings(assessment: Assessment) -> dict[tuple[str, str], Finding]:
    findings = sorted(assessment.findings, key=lambda f: _WORST_LAST.index(f.outcome))
    worst = {(f.rule, device): f for f in findings for device in f.devices or ("",)}
    order = list(assessment.catalog.rules)
    return dict(sorted(worst.items(), key=lambda item: order.index(item[0][0])))


def _outcome(finding: Finding | None, otherwise: Blank) -> State:
    if finding is None:
        return otherwise
    return Blank.NOT_READ if finding.outcome == "unknown" else finding.outcome
