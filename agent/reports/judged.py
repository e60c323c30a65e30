"""What a bundle's own report was judged with, so that work on the bundle can judge alike."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from sitesweep.catalog.load import load_catalog
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.layout import REPORT
from sitesweep.evidence.store import Damaged
from sitesweep.rules.judge import SupportPolicy

_PLAN_LEFT_OUT = "{} was judged with a cabling plan, which is not in force here"


@dataclass(frozen=True, slots=True)
class Judged:
    stack: str
    closest: bool
    catalog: str
    overlays: tuple[str, ...]
    accepted: bool
    """Recorded decisions covered some of its rows."""
    cabling: str | None
    """The name of the cabling plan's file."""

    @classmethod
    def of(cls, report: dict[str, Any]) -> Self:
        return cls(
            stack=str(report.get("stack")),
            closest=isinstance(row := report.get("stack_row"), dict) and bool(row.get("closest")),
            catalog=str(report.get("catalog")),
            overlays=tuple(map(str, report["overlays"])),
            accepted=any(row.get("accepted") for row in (*report["versions"], *report["findings"])),
            cabling=str(plan) if (plan := report.get("cabling")) else None,
        )


def stored_report(bundle: Bundle) -> dict[str, Any] | None:
    """A bundle's own report.json. None if it is missing or does not look like a report."""
    try:
        report = json.loads(bundle.read(REPORT))
    except (Damaged, ValueError, RecursionError):
        return None
    if not isinstance(report, dict) or not isinstance(report.get("overlays"), list):
        return None
    tables = [report.get(table) for table in ("devices", "versions", "findings")]
    shaped = all(isinstance(t, list) and all(isinstance(row, dict) for row in t) for t in tables)
    return report if shaped else None


def policy_for(
    bundles: Sequence[Bundle], stack: str | None, overlays: Sequence[Path], decisions: Path | None
) -> tuple[SupportPolicy, list[str]]:
    """The policy, with any row that a bundle was given by name; and what is not carried over."""
    rows = {row.id for row in load_catalog(overlays).stacks.values()}
    judged = [(b, Judged.of(report)) for b in bundles if (report := stored_report(b))]
    inherited = next(
        (each.stack for _, each in judged if each.stack in rows and not each.closest), None
    )
    policy = SupportPolicy.load(stack or inherited, overlays, decisions)
    warnings = []
    for bundle, each in judged:
        if stack is None and not each.closest and each.stack != inherited:
            used = inherited or "the closest validated stack"
            warnings.append(f"{bundle.path} was judged against {each.stack}; {used} is used here")
        if each.overlays and not overlays:
            warnings.append(f"{bundle.path} was judged with overlays, which are not in force here")
        if each.accepted and decisions is None:
            warnings.append(f"{bundle.path} was judged with decisions, which are not in force here")
    return policy, [*warnings, *(_PLAN_LEFT_OUT.format(b.path) for b, j in judged if j.cabling)]


def plans_left_out(bundles: Sequence[Bundle]) -> list[str]:
    """A warning for each bundle that was judged with a cabling plan, since it does not hold it."""
    return [
        _PLAN_LEFT_OUT.format(bundle.path)
        for bundle in bundles
        if (report := stored_report(bundle)) and Judged.of(report).cabling
    ]
