"""Verify a bundle: its checksums, its signature, and that its report follows from its evidence."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

from sitesweep.catalog.load import load_catalog
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.history import origin_notices
from sitesweep.evidence.layout import REPORT
from sitesweep.evidence.manifest import tool_version
from sitesweep.evidence.store import Damaged, open_store
from sitesweep.evidence.verify import Check, check_signature, check_sums
from sitesweep.reports.json_report import report_data
from sitesweep.reports.judged import Judged, stored_report
from sitesweep.rules.health.cabling_plan import CABLING_PLAN
from sitesweep.rules.judge import SupportPolicy

_TABLES = ("devices", "versions", "findings")
_MOST_SHOWN = 10


def verify(
    path: Path,
    allowed_signers: Path | None = None,
    overlays: Sequence[Path] = (),
    decisions: Path | None = None,
    cabling: Path | None = None,
) -> list[Check]:
    with closing(open_store(path)) as store:
        sums = check_sums(store)
        checks = [sums, check_signature(store, allowed_signers)]
        try:
            bundle = Bundle(store)
        except Damaged as fault:
            if sums.passed:
                raise
            return [*checks, Check("report", None, str(fault))]
        if not sums.passed:
            return [*checks, Check("report", None, "the files cannot be trusted")]
        checks += [Check("origin", None, notice) for notice in origin_notices(bundle.manifest)]
        if lost := sorted({f for r in bundle.records for f in r.files} - set(store.names)):
            details = tuple(f"missing: {file}" for file in lost)
            return [*checks, Check("journal", False, "it names files that are gone", details)]
        return [*checks, check_report(bundle, overlays, decisions, cabling)]


def check_report(
    bundle: Bundle, overlays: Sequence[Path], decisions: Path | None, cabling: Path | None = None
) -> Check:
    if REPORT not in bundle.store.names:
        return Check("report", None, f"the bundle holds no {REPORT}")
    if (report := stored_report(bundle)) is None:
        return Check("report", False, f"{REPORT} is not a sitesweep report")
    judged = Judged.of(report)
    if obstacle := _obstacle(bundle, judged, overlays):
        return Check("report", None, obstacle)
    if cabling and not judged.cabling:
        return Check("report", None, "it was judged with no cabling plan; leave out --cabling")
    policy = SupportPolicy.load(judged.stack, overlays, decisions, cabling)
    fresh = report_data(policy.assess_bundle(bundle))
    if lacks_plan := judged.cabling and not cabling:
        report = _without_plan(report, fresh["exit_status"])
    unproven = judged.accepted and decisions is None
    differences = list(_differences(report, json.loads(json.dumps(fresh)), unproven))
    if differences:
        details = tuple(differences[:_MOST_SHOWN])
        return Check("report", False, f"{REPORT} does not follow from the evidence", details)
    unchecked = ["not compared: report.html, which `sitesweep report` makes afresh"]
    if unproven:
        unchecked.append(
            "not compared: the findings' wording, and which were accepted; give --decisions"
        )
    if lacks_plan:
        unchecked.append(f"not compared: the findings of {judged.cabling}; give it with --cabling")
    summary = f"{REPORT} follows from the evidence, against {judged.stack}"
    return Check("report", True, summary, tuple(unchecked))


def _without_plan(report: dict[str, Any], status: int) -> dict[str, Any]:
    """The report without its cabling plan's findings, and with `status` if they set its own."""
    planned = [each for each in report["findings"] if each.get("rule") == CABLING_PLAN]
    others = [each for each in report["findings"] if each.get("rule") != CABLING_PLAN]
    if report.get("exit_status") == 1 and any(each.get("outcome") == "fail" for each in planned):
        report = report | {"exit_status": status}
    return report | {"findings": others}


def _obstacle(bundle: Bundle, judged: Judged, overlays: Sequence[Path]) -> str | None:
    """Why the same evidence may rightly give a different report now, if there is a reason."""
    catalog = load_catalog(overlays)
    if bundle.manifest.tool_version != tool_version():
        return f"made by sitesweep {bundle.manifest.tool_version}; this is {tool_version()}"
    if judged.overlays != catalog.overlays:
        wanted = ", ".join(judged.overlays)
        if not wanted:
            return "it was judged with no overlay; leave out --catalog"
        return f"it was judged with overlays ({wanted}); give the same with --catalog"
    if judged.catalog != catalog.version:
        return f"it was judged with catalog {judged.catalog}; this is {catalog.version}"
    if judged.stack not in {row.id for row in catalog.stacks.values()}:
        return f"it was judged against {judged.stack}, which is not in this catalog"
    return None


def _differences(stored: dict[str, Any], fresh: dict[str, Any], unproven: bool) -> Iterator[str]:
    """How two reports differ. With `unproven` decisions, findings compare only by outcome."""
    ignored = {"accepted"} if unproven else set()
    if unproven:
        odd = _outcomes(stored) ^ _outcomes(fresh)
        yield from (f"findings: {each} is not in both" for each in sorted(odd))
    for table in _TABLES[:-1] if unproven else _TABLES:
        for number, (was, now) in enumerate(zip_longest(stored[table], fresh[table]), 1):
            if was is None or now is None:
                yield f"{table}: {len(stored[table])} rows; the evidence gives {len(fresh[table])}"
                break
            for key in sorted({*was, *now} - ignored):
                if was.get(key) != now.get(key):
                    said, given = str(was.get(key))[:80], str(now.get(key))[:80]
                    yield f"{table}, row {number}: {key} is {said}; the evidence gives {given}"
    if not unproven and stored.get("exit_status") != fresh["exit_status"]:
        yield f"exit_status: the evidence gives {fresh['exit_status']}"


def _outcomes(report: dict[str, Any]) -> set[str]:
    return {
        f"{finding.get('rule')} {finding.get('outcome')} on {device}"
        for finding in report["findings"]
        for devices in [finding.get("devices")]
        for device in (devices if devices and isinstance(devices, list) else ["the site"])
    }
