"""report.json. The same bundle and catalog give the same bytes: no clock, no local path."""

import json
from collections.abc import Iterable
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.reports import report_schema as shape
from sitesweep.reports.provenance import basis, cite, row_age
from sitesweep.rules.assessment import Acceptance, Assessment, DeviceRow, Finding, VersionRow
from sitesweep.site.value import Evidence


def report_data(assessment: Assessment) -> dict[str, Any]:
    catalog, as_of = assessment.catalog, assessment.site.as_of
    rows: list[VersionRow | Finding] = [*assessment.versions, *assessment.findings]
    cited = {assessment.stack.source, *(row.source for row in rows)}
    routed = {row.owner_id for row in rows}
    report: shape.Report = {
        "format": 1,
        "stack": assessment.stack.id,
        "stack_row": _stack_row(assessment),
        "as_of": as_of.isoformat(timespec="seconds") if as_of else None,
        "exit_status": assessment.exit_status,
        "catalog": catalog.version,
        "overlays": list(catalog.overlays),
        "notices": list(assessment.notices),
        "basis": basis(assessment),
        "turns": _turns(assessment),
        "devices": [_device(row) for row in assessment.devices],
        "versions": [_version(row) for row in assessment.versions],
        "findings": [_finding(finding, catalog) for finding in assessment.findings],
        "sources": {
            name: {"title": source.title, "as_of": source.as_of, "voice": source.voice}
            for name, source in catalog.sources.items()
            if name in cited
        },
        "owners": {
            name: {"path": owner.path, "vendor_statement": owner.vendor_statement}
            for name, owner in catalog.owners.items()
            if name in routed
        },
    }
    return dict(report)


def report_json(assessment: Assessment) -> str:
    """One row a line: it suits grep and diff, and `indent` would cost json its C encoder."""
    members = []
    for key, value in report_data(assessment).items():
        if value and isinstance(value, list):
            text = "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        else:
            text = json.dumps(value)
        members.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"


def _stack_row(assessment: Assessment) -> shape.StackRow:
    row = assessment.stack
    return {
        "id": row.id,
        "date": row.date,
        "age_months": row_age(assessment),
        "source": row.source,
        "seen": cite(assessment.catalog, row).seen,
        "quote": row.quote,
        "known_components": len(row.named),
        "published_components": row.published_components,
    }


def _turns(assessment: Assessment) -> list[shape.Turn] | None:
    if assessment.turns is None:
        return None
    return [
        {"before": turn.before, **_finding(turn.finding, assessment.catalog)}
        for turn in assessment.turns
    ]


def _device(row: DeviceRow) -> shape.Device:
    return {
        "name": row.name,
        "platform": row.platform,
        "status": row.status,
        "reason": row.reason,
        "model": row.model,
        "serial": row.serial,
        "roles": list(map(str, row.roles)),
        "declared_roles": list(map(str, row.declared_roles)),
        "observed_roles": list(map(str, row.observed_roles)),
        "part_of": row.part_of,
    }


def _version(row: VersionRow) -> shape.Version:
    return {
        "device": row.device,
        "component": row.component,
        "instance": row.instance,
        "found": row.found,
        "expected": row.expected,
        "status": row.status,
        "reason": row.reason,
        "source": row.source,
        "evidence": _evidence(row.evidence),
        "owner": row.owner,
        "owner_id": row.owner_id,
        "basis": row.basis,
        "accepted": row.accepted,
    }


def _finding(finding: Finding, catalog: Catalog) -> shape.Finding:
    citation = cite(catalog, catalog.rules[finding.rule], finding.source)
    return {
        "rule": finding.rule,
        "outcome": finding.outcome,
        "severity": finding.severity,
        "verdict": finding.verdict,
        "topic": finding.topic,
        "devices": list(finding.devices),
        "summary": finding.summary,
        "remedy": finding.remedy,
        "owner": finding.owner,
        "owner_id": finding.owner_id,
        "source": finding.source,
        "voice": finding.voice,
        "seen": citation.seen,
        "quote": citation.quote,
        "accepted": _acceptance(finding.accepted) if finding.accepted else None,
        "evidence": _evidence(finding.evidence),
    }


def _acceptance(decision: Acceptance) -> shape.Acceptance:
    return {
        "by": decision.by,
        "on": decision.on.isoformat(),
        "pin": decision.pin,
        "role": decision.role,
        "note": decision.note,
    }


def _evidence(evidence: Iterable[Evidence]) -> list[shape.Evidence]:
    return [{"file": file, "line": line} for file, line in evidence]
