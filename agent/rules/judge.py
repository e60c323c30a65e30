"""Judges a Site against a policy: a catalog, one of its rows, and the customer's decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from sitesweep.catalog.load import load_catalog
from sitesweep.catalog.model import CLOSEST, Catalog
from sitesweep.collectors.sudoers import refused_rules
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.history import history_notices
from sitesweep.evidence.visit import Visit
from sitesweep.inputs.text import counted, listing
from sitesweep.inventory.cabling.load import load_cabling
from sitesweep.inventory.cabling.plan import CablingPlan
from sitesweep.rules.assessment import MISMATCHES, Assessment, DeviceRow, Finding, NotChecked
from sitesweep.rules.causes import tie_to_causes
from sitesweep.rules.comparison import Comparison
from sitesweep.rules.decisions import Decisions
from sitesweep.rules.findings import checked, findings_of
from sitesweep.rules.health.cabling_plan import out_of_sight
from sitesweep.rules.rule import Result, all_rules
from sitesweep.rules.scope import Scope
from sitesweep.rules.stack_choice import chosen_row
from sitesweep.rules.versions import STACK_DRIFT, stack_drift
from sitesweep.site.build import build_site
from sitesweep.site.model import Site
from sitesweep.site.subject import Device
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of


@dataclass(frozen=True)
class SupportPolicy:
    catalog: Catalog
    decisions: Decisions
    cabling: CablingPlan | None = None

    @classmethod
    def load(
        cls,
        stack: str | None = None,
        overlays: Sequence[Path] = (),
        decisions: Path | None = None,
        cabling: Path | None = None,
    ) -> "SupportPolicy":
        """Load a policy from its files. It can raise InputError, so call it before connecting."""
        catalog = load_catalog(overlays)
        made = Decisions.load(decisions, catalog) if decisions else Decisions()
        return cls(catalog, made, load_cabling(cabling) if cabling else None).with_stack(stack)

    def with_stack(self, name: str | None) -> "SupportPolicy":
        """With no name, or `closest`, each site gets the row that suits it."""
        if name is None or name.strip().casefold() == CLOSEST:
            return replace(self, catalog=self.catalog.model_copy(update={"chosen_stack": None}))
        return replace(self, catalog=self.catalog.on_row(self.catalog.stack(name)))

    def assess_bundle(self, bundle: Bundle) -> Assessment:
        self.decisions.require_devices(endpoint.name for endpoint in bundle.manifest.inventory)
        visits = bundle.visits()
        assessment = self.assess_visits(visits, bundle.manifest.replay)
        assessment.notices[:0] = bundle_notices(bundle, visits)
        return assessment

    def assess_visits(self, visits: Sequence[Visit], replay: bool = False) -> Assessment:
        accounts = ((visit.user or visit.endpoint.user, visit.readings) for visit in visits)
        site = build_site(visits, self.catalog)
        site.replay = replay
        assessment = self.assess(site)
        return replace(assessment, sudoers=refused_rules(accounts))

    def assess(self, site: Site) -> Assessment:
        site = replace(site, cabling=self.cabling) if self.cabling else site
        scope = Scope(site, self.catalog)
        catalog, table, about_stack = chosen_row(site, self.catalog, scope)
        findings: list[Finding | NotChecked] = []
        notices = list(out_of_sight(site))
        left_pins: set[tuple[str, str, str | None, str]] = set()
        by_rule = dict(_results(site, catalog, table, scope))
        tie_to_causes(by_rule, catalog)
        for rule_id, results in by_rule.items():
            judged = [(result, self.decisions.acceptance(rule_id, result)) for result in results]
            findings += findings_of(rule_id, judged, site, catalog)
            notices += self.decisions.lapsed(rule_id, results)
            if rule_id in (STACK_DRIFT, "backend-nos-pin"):
                left_pins.update(_pin_left(result) for result, accepted in judged if accepted)
        rows = [
            replace(row, accepted=True) if left_pins and _pin_of(line) in left_pins else row
            for line in table
            for row in [line.row(catalog)]
        ]
        return Assessment(
            site=site,
            catalog=catalog,
            stack=catalog.stack(),
            closest=self.catalog.chosen_stack is None,
            about_stack=about_stack,
            devices=device_rows(site),
            versions=rows,
            findings=[each for each in findings if isinstance(each, Finding)],
            not_checked=[each for each in findings if isinstance(each, NotChecked)],
            notices=notices,
        )


def _results(
    site: Site, catalog: Catalog, table: list[Comparison], scope: Scope
) -> Iterator[tuple[str, list[Result]]]:
    functions = all_rules()
    for rule_id, entry in catalog.rules.items():
        function = (
            partial(stack_drift, table, scope) if rule_id == STACK_DRIFT else functions[rule_id]
        )
        yield rule_id, list(checked(function(site, catalog), entry))


def _pin_left(result: Result) -> tuple[str, str, str | None, str]:
    details = result.details
    return result.devices[0].name, details["component"], details["version"], details["pins"][0]


def _pin_of(line: Comparison) -> tuple[str, str, str | None, str] | None:
    if line.pin is None or line.status not in MISMATCHES:
        return None
    return line.device.name, line.component, line.found, str(line.pin.versions[0])


def bundle_notices(bundle: Bundle, visits: Sequence[Visit]) -> Iterator[str]:
    """What to know of a bundle before trusting it."""
    if not bundle.sealed:
        yield "This bundle is incomplete: it was never sealed. `sweep --resume` finishes it."
    elif mismatches := bundle.integrity():
        yield (
            f"This bundle FAILS ITS CHECKSUMS in {counted(len(mismatches), 'file')} "
            f"({listing(mismatches, most=3)}). Do not rely on it; run `sitesweep verify`."
        )
    if bundle.manifest.excerpt:
        yield "This bundle is part of a site, so rules about links may differ for the whole."
    yield from history_notices(bundle.manifest, visits)


def device_rows(site: Site) -> list[DeviceRow]:
    rows = [
        DeviceRow(
            name=(name := covered.endpoint.name),
            platform=covered.platform,
            status=covered.status,
            reason=covered.reason,
            part_of=covered.device.name if covered.device and covered.device.name != name else None,
            **_identity(covered.device, covered.endpoint.roles),
        )
        for covered in site.coverage
    ]
    return rows + [
        DeviceRow(
            name=device.name,
            platform=device.platform,
            status="planned",
            reason=None,
            **_identity(device, device.declared_roles),
        )
        for device in site.devices
        if device.planned
    ]


def _identity(device: Device | None, declared: tuple[str, ...]) -> dict[str, Any]:
    return {
        "model": value_of(device.model) if device else None,
        "serial": value_of(device.serial) if device else None,
        "roles": tuple(map(str, device.roles if isinstance(device, Switch) else declared)),
        "declared_roles": tuple(map(str, declared)),
        "observed_roles": tuple(map(str, device.observed_roles))
        if isinstance(device, Switch)
        else (),
    }
