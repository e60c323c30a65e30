"""The page of one support case."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from sitesweep.catalog.citation import cite
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.reports import provenance, timeline_text
from sitesweep.reports.case.about import About
from sitesweep.reports.case.bad_links import card_of
from sitesweep.reports.case.cases import Case
from sitesweep.reports.case.dossier import MOST_PROBLEMS, MOST_SIDE_BY_SIDE, Dossier
from sitesweep.reports.case.ends import NOT_READ, item, side_by_side
from sitesweep.reports.case.numbers import CaseNumbers
from sitesweep.reports.case.vendors import addressee, case_data, dumps_for
from sitesweep.reports.environment import render
from sitesweep.reports.folding import severity_rank
from sitesweep.reports.heading import Heading
from sitesweep.reports.wording import card_model, plain
from sitesweep.rules.assessment import MISMATCHES, Assessment, Finding
from sitesweep.rules.versions import STACK_DRIFT
from sitesweep.site.cables import port_title
from sitesweep.site.server import Server
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.subject import Device

_MOST_NAMED = 8
_MOST_LINKS = 16


@dataclass(eq=False)
class CasePage:
    assessment: Assessment
    heading: Heading
    numbers: CaseNumbers
    packs: dict[Case, str]
    """Every case, with the stem of its files."""
    case: Case
    dossier: Dossier | None
    about: About | None

    def render(self, files: Collection[str]) -> str:
        """The page as Markdown. It cites only these `files`, which its zip holds."""
        case, assessment, catalog = self.case, self.assessment, self.assessment.catalog
        return render(
            "case.md.j2",
            page=self,
            case=case,
            dossier=self.dossier,
            assessment=assessment,
            heading=self.heading,
            today=date.today(),
            files=files,
            citations={f: cite(catalog, catalog.rules[f.rule], f.source) for f in self.findings},
            dumps=dumps_for(case.devices, None if self.about else case.vendor, assessment.site),
            provenance=provenance,
            text=timeline_text,
            port_title=port_title,
            side_by_side=side_by_side,
            most={"links": _MOST_LINKS, "problems": MOST_PROBLEMS, "sides": MOST_SIDE_BY_SIDE},
        )

    @cached_property
    def findings(self) -> list[Finding]:
        dossier = self.dossier
        of_links = (f for cable in self.case.cables if dossier for f in dossier.findings_on(cable))
        return distinct((*of_links, *self.case.findings))

    @property
    def title(self) -> str:
        """What the case is about, in a few words."""
        if self.about:
            named = (*map(port_title, self.about.ports), *(d.name for d in self.about.devices))
            return listing(named, 3)
        if self.dossier and not (self.case.own or self.case.shared):
            names = sorted(self.case.devices)
            return f"{'bad links' if self.case.cables[1:] else 'a bad link'} on {listing(names, 3)}"
        worst, *rest = self.faults
        where = f" ({listing(worst.devices, 3)})" if worst.devices else ""
        more = rest or self.dossier
        return f"{self._in_short(worst)}{where}{', and other faults' if more else ''}"

    def _in_short(self, finding: Finding) -> str:
        """A finding's title. That of a version names its component."""
        for row in self.assessment.versions if finding.rule == STACK_DRIFT else ():
            if row.component == finding.component and row.device in finding.devices:
                return f"{row.title} is not on its validated version"
        return finding.title

    @cached_property
    def faults(self) -> list[Finding]:
        """Its failures apart from the dossier's, the worst first."""
        found = dict.fromkeys((*self.case.own, *self.case.shared))
        return sorted(found, key=severity_rank)

    @property
    def report(self) -> list[tuple[str, str | None]]:
        """What the customer reports. The dossier may show the symptom and onset by itself."""
        heading = self.heading
        is_all = self.about or not self.faults
        problems = self.dossier.problems[:MOST_PROBLEMS] if self.dossier and is_all else []
        shown = {
            "Symptom": any(problem.is_bad for problem in problems),
            "Onset": any(problem.timeline.onset for problem in problems),
        }
        given = ("Symptom", heading.symptom), ("Onset", heading.onset), ("Impact", heading.impact)
        return [(label, text) for label, text in given if text or not shown.get(label)]

    @property
    def other_cases(self) -> Iterator[tuple[str, str | None]]:
        """Who else has these facts or a case, with that case's number."""
        numbers, catalog = self.numbers, self.assessment.catalog
        others = [each for each in self.case.others if each.vendor or numbers.of(each.owner_id)]
        yield from ((other.owner, numbers.of(other.owner_id)) for other in others)
        told = {numbers.key_of(each.owner_id) for each in (self.case, *others)}
        vendors = {vendor.lower(): vendor for vendor in case_data().vendors.values()}
        for key, number in numbers.named.items():
            if key not in told:
                yield addressee(key, catalog) if key in catalog.owners else vendors[key], number

    @cached_property
    def devices(self) -> list[Device]:
        return [each for each in self.assessment.site.devices if each.name in self.case.devices]

    @property
    def boxes(self) -> Iterator[tuple[str, ...]]:
        for device in self.devices:
            nodes = device.nodes if isinstance(device, Cluster) else ()
            boxes: Sequence[Node | Device] = nodes or [device]
            for box in boxes if device.platform != "kubernetes" else ():
                yield box.name, item(box.model).text, item(box.serial).text

    @property
    def cards(self) -> Iterator[tuple[str, ...]]:
        """The cards of the servers that a finding or `--about` names, and those of the links."""
        whole = {name for finding in self.case.findings for name in finding.devices}
        whole |= {device.name for device in self.about.devices} if self.about else set()
        linked = {card_of(end) for cable in self.case.cables for end in cable.ends}
        for device in self.devices:
            for card in device.cards if isinstance(device, Server) else ():
                if device.name in whole or card in linked:
                    values = (card.psid, card.part_number, card.serial)
                    model = card_model(card, NOT_READ)
                    yield device.name, card.name, model, *(item(v).text for v in values)

    @property
    def versions(self) -> list[tuple[str | None, ...]]:
        """The version table, with like rows as one."""
        devices: dict[tuple[str | None, ...], list[str]] = {}
        for row in self.assessment.versions:
            if row.device in self.case.devices:
                title = row.title
                if row.instance and (row.status in MISMATCHES or row.instance in tuple(Role)):
                    title += f" ({plain(row.instance)})"
                key = title, row.found, row.expected, plain(row.status)
                devices.setdefault(key, []).append(row.device)
        return [(listing(names, _MOST_NAMED), *result) for result, names in devices.items()]

    @property
    def documents(self) -> list[str]:
        """The documents that its findings and expected versions rest on."""
        catalog, rows = self.assessment.catalog, self.assessment.versions
        names = [finding.source for finding in self.findings]
        names += [row.source for row in rows if row.source and row.device in self.case.devices]
        cited = (cite(catalog, self.assessment.stack, name) for name in names if name != "ours")
        return distinct(citation.document for citation in cited)

    @property
    def not_checked(self) -> list[str]:
        """What could not be checked on these devices."""
        rules = self.assessment.catalog.rules
        lacking = self.assessment.not_checked
        own = (each for each in lacking if self.case.devices.intersection(each.devices))
        return distinct(rules[each.rule].checks for each in own)
