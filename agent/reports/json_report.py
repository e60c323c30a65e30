"""report.json and its schema. One bundle and catalog give the same bytes: no clock, no path."""

import json
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from sitesweep.catalog.citation import cite
from sitesweep.catalog.entries import Owner, Source
from sitesweep.reports.provenance import basis, stack_age
from sitesweep.rules.assessment import (
    Assessment,
    ChangedFinding,
    DeviceRow,
    Finding,
    NotChecked,
    VersionRow,
)

_CONFIG = ConfigDict(defer_build=True, json_schema_serialization_defaults_required=True)


class ComparedRow(BaseModel):
    """The stack row that the site was compared with."""

    model_config = _CONFIG

    id: str
    date: str
    """A month, or `unknown`."""
    closest: bool
    age_months: int | None
    source: str
    seen: bool
    quote: str | None
    known_components: int
    published_components: int | None


class Report(BaseModel):
    """sitesweep's report.json."""

    model_config = _CONFIG

    format: Literal[1] = 1
    stack: str
    stack_row: ComparedRow
    as_of: str | None
    exit_status: int
    catalog: str
    overlays: tuple[str, ...]
    cabling: str | None
    notices: list[str]
    basis: list[str]
    turns: list[ChangedFinding] | None
    devices: list[DeviceRow]
    versions: list[VersionRow]
    findings: list[Finding]
    not_checked: list[NotChecked]
    sources: dict[str, Source]
    owners: dict[str, Owner]


def report_schema() -> dict[str, Any]:
    return Report.model_json_schema(mode="serialization")


def report_data(assessment: Assessment) -> dict[str, Any]:
    catalog, row, as_of = assessment.catalog, assessment.stack, assessment.site.as_of
    rows: list[VersionRow | Finding] = [*assessment.versions, *assessment.findings]
    cited, routed = {row.source, *(each.source for each in rows)}, {each.owner_id for each in rows}
    return Report(
        stack=row.id,
        stack_row=ComparedRow(
            id=row.id,
            date=row.date,
            closest=assessment.closest,
            age_months=stack_age(assessment),
            source=row.source,
            seen=cite(catalog, row).seen,
            quote=row.quote,
            known_components=len(row.named),
            published_components=row.published_components,
        ),
        as_of=as_of.isoformat(timespec="seconds") if as_of else None,
        exit_status=assessment.exit_status,
        catalog=catalog.version,
        overlays=catalog.overlays,
        cabling=plan.name if (plan := assessment.site.cabling) else None,
        notices=assessment.notices,
        basis=basis(assessment),
        turns=assessment.turns,
        devices=assessment.devices,
        versions=assessment.versions,
        findings=assessment.findings,
        not_checked=assessment.not_checked,
        sources={name: source for name, source in catalog.sources.items() if name in cited},
        owners={name: owner for name, owner in catalog.owners.items() if name in routed},
    ).model_dump(mode="json")


def report_json(assessment: Assessment) -> str:
    """The text of report.json. One row a line suits grep and diff, and is faster than `indent`."""
    members = []
    for key, value in report_data(assessment).items():
        if value and isinstance(value, list):
            text = "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        else:
            text = json.dumps(value)
        members.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"
