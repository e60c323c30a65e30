"""For each support path, a page to paste into its case, and a zip of the evidence."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.excerpt import write_excerpt
from sitesweep.evidence.folders import all_or_nothing, refuse_inside
from sitesweep.evidence.layout import device_stem, unused
from sitesweep.evidence.seal import seal
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.reports.case.about import About
from sitesweep.reports.case.bad_links import LinkComparison
from sitesweep.reports.case.cases import Case, cases_about, cases_of_failures
from sitesweep.reports.case.dossier import MOST_PROBLEMS, Dossier
from sitesweep.reports.case.numbers import CaseNumbers
from sitesweep.reports.case.page import CasePage
from sitesweep.reports.csv_report import csv_bytes
from sitesweep.reports.heading import Heading
from sitesweep.rules.assessment import Assessment
from sitesweep.site.switch import Switch

SUMMARY, LINKS, TIMELINE = "case.md", "links.csv", "timeline.csv"
_MOST_NAMED = 4
_SELLERS = {"card-seller": "cards in", "switch-seller": "switch"}


@dataclass(frozen=True)
class CasePacks:
    pages: list[Path]
    """Each pack's page. Its zip lies beside it, with the same stem."""
    notes: list[str]
    """What the engineer should know or do before sending them. No pack holds these."""


def write_case_packs(
    assessment: Assessment,
    bundle: Bundle,
    folder: Path | None,
    heading: Heading,
    about: Sequence[str] = (),
) -> CasePacks:
    refuse_inside(folder, bundle.path)
    bundle.refuse_altered()
    numbers = CaseNumbers.given(heading.case_numbers or [heading.case or ""], assessment.catalog)
    links = LinkComparison.of(assessment)
    subject = About.named(links.site, about) if about else None
    cases = (
        cases_about(assessment, links, subject) if subject else cases_of_failures(assessment, links)
    )
    if not cases:
        hint = "To send a vendor one device or link anyway, add --about DEVICE or DEVICE:PORT."
        return CasePacks([], [f"Nothing fails, so there is no case to open. {hint}"])
    taken: dict[str, int] = {}
    names = {case: unused(device_stem(case.owner_id), taken) for case in cases}
    dossiers = {key: Dossier(links, key) for case in cases if (key := tuple(case.cables))}
    pages = [
        CasePage(
            assessment, heading, numbers, names, case, dossiers.get(tuple(case.cables)), subject
        )
        for case in cases
    ]
    with all_or_nothing(folder, "cases") as made:
        written = [_write_pack(page, bundle, made / names[page.case]) for page in pages]
    return CasePacks(written, distinct(_notes(pages)))


def _write_pack(page: CasePage, bundle: Bundle, folder: Path) -> Path:
    endpoints = list(_endpoints(page.case, page.assessment))
    own = {file for e in endpoints for record in bundle.records_of(e.name) for file in record.files}
    cited = {evidence.file for finding in page.findings for evidence in finding.evidence}
    # A pack about one subject holds nothing of any other device.
    cited = set() if page.about else cited
    text = page.render(own | cited).encode()
    write_excerpt(bundle, folder, endpoints, cited)
    (folder / SUMMARY).write_bytes(text)
    if page.dossier:
        (folder / LINKS).write_bytes(csv_bytes(page.dossier.link_rows()))
        (folder / TIMELINE).write_bytes(csv_bytes(page.dossier.event_rows()))
    seal(folder)
    shutil.rmtree(folder)
    path = folder.with_name(f"{folder.name}.md")
    path.write_bytes(text)
    return path


def _endpoints(case: Case, assessment: Assessment) -> Iterator[Endpoint]:
    """A case's endpoints, with the roles that links showed: the excerpt may lack those links."""
    roles = {switch.name: switch.roles for switch in assessment.site.switches}
    for coverage in assessment.site.coverage:
        endpoint = coverage.endpoint
        if (coverage.device.name if coverage.device else endpoint.name) in case.devices:
            yield endpoint.model_copy(update={"roles": roles.get(endpoint.name, endpoint.roles)})


def _notes(pages: list[CasePage]) -> Iterator[str]:
    """The questions and advice that are meant for the engineer, and not for a vendor."""
    unfilled = {label.lower() for page in pages for label, text in page.report if not text}
    if blank := [name for name in ("symptom", "onset", "impact") if name in unfilled]:
        flags = listing(f"--{name}" for name in blank)
        yield f"Before you send the packs, fill in the {listing(blank)}, or give {flags}."
    for page in pages:
        case = page.case
        if what := _SELLERS.get(case.owner_id):
            yield (
                f"Ask the customer who sold the {what} {listing(sorted(case.devices), _MOST_NAMED)}"
                f", and send {page.packs[case]}.md there. Then set sold_by in the inventory."
            )
        if page.dossier:
            yield from _dossier_notes(page.dossier, bool(page.about))
        elif page.about:
            yield (
                f"No link of {listing(sorted(case.devices), _MOST_NAMED)} shows a fault. "
                "To add one with its far end, give --about DEVICE:PORT."
            )
    numbers, cases = pages[0].numbers, pages[0].packs
    if idle := numbers.named.keys() - {numbers.key_of(case.owner_id) for case in cases}:
        yield f"--case names {listing(sorted(idle))}, for whom there is no pack."
    if odd := [text for text in numbers.plain if "=" in text]:
        owners = listing(case.owner_id for case in cases)
        yield f"--case {odd[0]} names no owner, so every pack shows it. The owners are {owners}."


def _dossier_notes(dossier: Dossier, is_about: bool) -> Iterator[str]:
    devices = (log.device for log in dossier.timeline.logs)
    if unsold := [
        d.name for d in devices if isinstance(d, Switch) and d.may_run_cumulus and not d.sold_by
    ]:
        yield (
            f"Ask the customer who sold {listing(unsold, _MOST_NAMED)}. If it was Dell, "
            "set sold_by to dell in the inventory, and Dell networking support gets a pack too."
        )
    for log in [log for log in dossier.timeline.logs if log.unread][:_MOST_NAMED]:
        assert log.unread
        yield f"The timeline lacks the link events of {log.device.name}: {log.unread.reason}"
    if lone := [cable for cable in dossier.cables if not cable.has_two_names]:
        yield (
            f"The far end of {listing(lone, _MOST_NAMED)} is not known. If you know it, "
            "give both ports with --about, or give the cabling plan with --cabling."
        )
    for problem in dossier.problems[:MOST_PROBLEMS] if is_about else ():
        for end in (cable.ends[-1] for cable in problem.elsewhere[:1]):
            yield (
                "Other bad links seem to have the same cause. To add their evidence, "
                f"give --about {end.device.name}:{end.name} too."
            )
    if dossier.problems[MOST_PROBLEMS:]:
        yield (
            f"A page describes only its first {MOST_PROBLEMS} link problems in full. "
            "For another, give --about DEVICE:PORT."
        )
