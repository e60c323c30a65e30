"""Sorts what fails, or what `--about` names, into one case for each support path."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sitesweep.inputs.groups import distinct
from sitesweep.reports.case.about import About
from sitesweep.reports.case.bad_links import LinkComparison
from sitesweep.reports.case.dossier import has_logged_drops
from sitesweep.reports.case.vendors import addressee, case_data, vendors_of
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.site.cables import Cable
from sitesweep.site.model import Peer, Site
from sitesweep.site.timeline import timeline_of

_NO_VENDOR = "platform-team"


@dataclass(slots=True, eq=False)
class Case:
    owner_id: str
    owner: str
    own: list[Finding] = field(default_factory=list)
    unknowns: list[Finding] = field(default_factory=list)
    shared: list[Finding] = field(default_factory=list)
    """Findings that stand, in the same words, in another vendor's case too."""
    others: list["Case"] = field(default_factory=list)
    """The cases that hold some of the same findings or links."""
    devices: set[str] = field(default_factory=set)
    cables: list[Cable] = field(default_factory=list)
    """The links of its dossier."""

    @property
    def vendor(self) -> str | None:
        return case_data().vendors.get(self.owner_id)

    @property
    def findings(self) -> list[Finding]:
        return distinct((*self.own, *self.shared, *self.unknowns))


def cases_of_failures(assessment: Assessment, links: LinkComparison) -> list[Case]:
    """A case for each owner of a failure, and for the vendors of both ends of each bad link."""
    catalog = assessment.catalog
    cases = {name: Case(name, addressee(name, catalog)) for name in catalog.owners}
    of_links = {finding for findings in links.bad.values() for finding in findings}
    for finding in assessment.findings:
        if finding.outcome == "fail" and finding not in of_links:
            cases[finding.owner_id].own.append(finding)
    _share_between_vendors(cases)
    for cable, findings in links.bad.items():
        vendors = (owner for end in cable.ends for owner in vendors_of(end.device, end))
        owners = dict.fromkeys((*vendors, *(finding.owner_id for finding in findings)))
        for owner in owners:
            cases[owner].cables.append(cable)
        _introduce([cases[owner] for owner in owners])
    opened = [case for case in cases.values() if case.own or case.shared or case.cables]
    for case in opened:
        case.devices = _devices_of(case.findings) | _devices_at(case.cables)
        if case.owner_id in case_data().storage_owners:
            case.devices |= _clusters_behind(case.devices, assessment.site)
        case.unknowns = _unknowns(assessment, case.devices, case.owner_id)
    return opened


def cases_about(assessment: Assessment, links: LinkComparison, about: About) -> list[Case]:
    """The same case for each vendor of the named devices and ports, and of their far ends."""
    cables = _cables_about(links, about)
    named = {device.name for device in about.devices}
    devices = named | _devices_at(cables)
    of_links = {finding for findings in links.failing.values() for finding in findings}
    findings = [
        finding
        for finding in assessment.findings
        if finding.outcome == "fail"
        and finding not in of_links
        and devices.intersection(finding.devices)
    ]
    owners = [
        *(o for cable in cables for end in cable.ends for o in vendors_of(end.device, end)),
        *(owner for device in about.devices for owner in vendors_of(device)),
    ]
    on_named = [f.owner_id for f in findings if named.intersection(f.devices)]
    owners += [owner for owner in on_named if owner in case_data().vendors]
    cases = [
        Case(owner, addressee(owner, assessment.catalog), findings, devices=devices, cables=cables)
        for owner in dict.fromkeys(owners or on_named or [_NO_VENDOR])
    ]
    _introduce(cases)
    return cases


def _cables_about(links: LinkComparison, about: About) -> list[Cable]:
    """The named links, those of the named devices that show trouble, and their fellows."""
    site = links.site
    own = [c for c in site.cables.all if any(end.device in about.devices for end in c.ends)]
    logged = timeline_of(site, own)
    chosen = dict.fromkeys(site.cables.of[end] for end in about.ports)
    chosen |= dict.fromkeys(c for c in own if c in links.failing or has_logged_drops(logged, c))
    devices = _devices_at(chosen)
    for group in links.groups:
        if not chosen.keys().isdisjoint(group.cables):
            chosen |= dict.fromkeys(c for c in group.cables if _devices_at([c]) <= devices)
    return list(chosen)


def _introduce(cases: list[Case]) -> None:
    for case in cases:
        case.others += [other for other in cases if other is not case and other not in case.others]


def _unknowns(assessment: Assessment, devices: set[str], owner_id: str) -> list[Finding]:
    return [
        finding
        for finding in assessment.findings
        if finding.outcome == "unknown"
        and finding.owner_id == owner_id
        and devices.intersection(finding.devices)
    ]


def _devices_at(cables: Iterable[Cable]) -> set[str]:
    return {end.device.name for cable in cables for end in cable.ends}


def _clusters_behind(switches: set[str], site: Site) -> set[str]:
    """The clusters whose back end is on these switches. A storage case needs a cluster's serial."""
    links = (link for link in site.links if link.kind in (Peer.INT_A, Peer.INT_B))
    return {link.peer for link in links if link.switch in switches and link.peer}


def _devices_of(findings: Iterable[Finding]) -> set[str]:
    return {name for finding in findings for name in finding.devices}


def _share_between_vendors(cases: dict[str, Case]) -> None:
    """Put a finding in two vendors' cases if its rule says so, or both have one on its device."""
    vendors = [case for case in cases.values() if case.vendor]
    for case in vendors:
        for other in (each for each in vendors if each.vendor != case.vendor):
            common = _devices_of(case.own) & _devices_of(other.own)
            shared = [
                finding
                for finding in case.own
                if _devices_of([finding]) & common
                or case_data().also_concerns.get(finding.rule) == other.owner_id
            ]
            for side, far in ((case, other), (other, case)) if shared else ():
                side.shared += [finding for finding in shared if finding not in side.shared]
                side.others += [] if far in side.others else [far]
