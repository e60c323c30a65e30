"""The same rules on a quote, or on a planned change to a swept site."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from pathlib import Path

from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.text import listing
from sitesweep.rules.assessment import Assessment, ChangedFinding, Finding, RuleOutcome
from sitesweep.rules.judge import SupportPolicy, bundle_notices
from sitesweep.rules.switch_versions import NOS
from sitesweep.site.build import build_site
from sitesweep.site.model import Site
from sitesweep.site.proposal.apply import ProposalFile


def check_proposal(
    path: Path,
    on: Bundle | None = None,
    stack: str | None = None,
    overlays: Sequence[Path] = (),
    decisions: Path | None = None,
) -> Assessment:
    """Judge a proposal, alone or on a bundle. `stack` overrules the row that it names."""
    planned = ProposalFile.load(path)
    policy = SupportPolicy.load(stack, overlays, decisions)
    if stack is None and planned.proposal.stack:
        try:
            policy = policy.with_stack(planned.proposal.stack)
        except InputError as error:
            raise InputError(planned.file.complaint(("stack",), str(error))) from None
    visits = on.visits() if on else []
    today = build_site(visits, policy.catalog) if on else Site()
    site = planned.laid_on(today, policy.catalog)
    policy.decisions.require_devices(device.name for device in site.devices)
    assessment = policy.assess(site)
    if on:
        # Both sides are held to one row, so that only the change can turn a finding.
        before = policy.with_stack(assessment.stack.id).assess_visits(visits)
        assessment.turns = list(_turns(before.findings, assessment.findings))
        assessment.before, assessment.sudoers = before, before.sudoers
        about_bundle = list(bundle_notices(on, visits))
        before.notices[:0] = about_bundle
        assessment.notices[:0] = [
            *about_bundle,
            *_changes_to_hold(assessment),
            *_power_cycles(assessment),
            *(
                f"Part of the change does nothing on {listing(names, most=4)}: {reason}."
                for reason, names in site.unchanged.items()
            ),
        ]
    return assessment


def _changes_to_hold(assessment: Assessment) -> Iterator[str]:
    """Warn against changing the release of a switch whose pin is not known."""
    # No finding changes for it, since it was unknown before. It may be a silent upgrade.
    changed = {switch.name for switch in assessment.site.switches if switch.former_version}
    rows = (row for row in assessment.versions if row.component == NOS and row.device in changed)
    if held := [row.device for row in rows if row.status == "undecided"]:
        yield f"Do not change the release of {listing(held)} yet: its role is not known."


def _power_cycles(assessment: Assessment) -> Iterator[str]:
    catalog, servers = assessment.catalog, assessment.site.servers
    if hosts := [s.name for s in servers if any(card.planned and card.views for card in s.cards)]:
        source = catalog.sources[catalog.rules["power-cycle-pending"].source]
        yield (
            f"A change of card firmware or mode needs a full power cycle of {listing(hosts, 4)}. "
            f"A warm reboot is not enough ({source.title}). This report shows the site after it."
        )


def _turns(before: list[Finding], after: list[Finding]) -> Iterator[ChangedFinding]:
    # Within a rule the worst outcome comes first, so reversed it wins.
    was = {(f.rule, device): f.outcome for f in reversed(before) for device in f.devices}
    stood = {(f.rule, device, f.summary) for f in before if not f.accepted for device in f.devices}
    for finding in after:
        by_outcome: dict[RuleOutcome | None, list[str]] = {}
        for device in finding.devices:
            earlier = was.get((finding.rule, device))
            is_new_failure = finding.outcome == "fail" and not finding.accepted
            is_news = finding.outcome != (earlier or "pass") or is_new_failure
            if is_news and (finding.rule, device, finding.summary) not in stood:
                by_outcome.setdefault(earlier, []).append(device)
        for earlier, devices in by_outcome.items():
            subjects = tuple(part for part in finding.subjects if part.device in devices)
            own = {field.name: getattr(finding, field.name) for field in fields(Finding)}
            own |= {"devices": tuple(devices), "subjects": subjects}
            yield ChangedFinding(before=earlier, **own)
