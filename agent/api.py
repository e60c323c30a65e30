"""The public Python API. Every other module may change between releases.

from sitesweep import api

result = api.sweep("inventory.csv", "visit")
with api.open_bundle("visit.zip") as bundle:
    for row in api.assess(bundle).report["versions"]:
        print(row["device"], row["component"], row["status"])
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from sitesweep.catalog.overlay import overlay_schema
from sitesweep.evidence import bundle as bundles
from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.document import InventoryFile
from sitesweep.inventory.load import load_inventory
from sitesweep.jobs.survey import survey
from sitesweep.reports.case.packs import CasePacks, write_case_packs
from sitesweep.reports.forms import emit, emit_acceptance
from sitesweep.reports.heading import Heading
from sitesweep.reports.json_report import report_data, report_schema
from sitesweep.rules.assessment import Assessment
from sitesweep.rules.check import check_proposal
from sitesweep.rules.judge import SupportPolicy
from sitesweep.site.proposal.form import Proposal
from sitesweep.sweep.options import SweepOptions

__all__ = [
    "Bundle",
    "CasePacks",
    "InputError",
    "Result",
    "acceptance",
    "assess",
    "case_packs",
    "check",
    "open_bundle",
    "runbook",
    "schema",
    "sweep",
]

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    report: dict[str, Any]
    """As report.json has it."""
    exit_status: int
    """0, 1 or 3, as the command line would exit."""


def sweep(
    inventory: StrPath,
    output: StrPath,
    *,
    user: str | None = None,
    identities: Sequence[StrPath] = (),
    passwords: Mapping[str, str] | None = None,
    known_hosts: StrPath | None = None,
    accept_new_host_keys: bool = False,
    approved: StrPath | None = None,
    resume: bool = False,
    health: bool = True,
    watch: float | None = None,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
    cabling: StrPath | None = None,
) -> Result:
    """Sweep an inventory into the folder `output`, and seal it. Never prompts.

    `passwords` is by credential name, with "" for devices that name none. It runs an event
    loop of its own: from a coroutine, call it through `asyncio.to_thread`.
    """
    endpoints = load_inventory(Path(inventory))
    policy = _policy(stack, overlays, decisions, cabling)
    policy.decisions.require_devices(endpoint.name for endpoint in endpoints)
    options = SweepOptions(
        user=user,
        identities=_paths(identities),
        passwords=passwords or {},
        known_hosts=_path(known_hosts),
        accept_new_host_keys=accept_new_host_keys,
        approved=_path(approved),
        health=health,
        watch=watch,
    )
    done = survey(endpoints, Path(output), options, policy, resume)
    if done.unsealed:
        raise done.unsealed
    return _result(done.assessment)


def open_bundle(path: StrPath) -> Bundle:
    """Open a bundle's folder or zip, as a context manager. Its `read(file)` gives evidence."""
    return bundles.open_bundle(Path(path))


def assess(
    bundle: Bundle,
    *,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
    cabling: StrPath | None = None,
) -> Result:
    """Judge a bundle with today's catalog. Connects to nothing."""
    return _result(_policy(stack, overlays, decisions, cabling).assess_bundle(bundle))


def case_packs(
    bundle: Bundle,
    output: StrPath,
    *,
    about: str | Sequence[str] = (),
    case: str | Mapping[str, str] | None = None,
    symptom: str | None = None,
    onset: str | None = None,
    impact: str | None = None,
    customer: str | None = None,
    site: str | None = None,
    author: str | None = None,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
    cabling: StrPath | None = None,
) -> CasePacks:
    """Write support case packs into the new folder `output`, as `report --as case` does.

    `about` names devices or ports, as `leaf02:swp3s0`. `case` is one case number, or each
    owner's, as `{"dell": "123", "nvidia": "456"}`.
    """
    policy = _policy(stack, overlays, decisions, cabling)
    numbers = [case] if isinstance(case, str) else [f"{k}={v}" for k, v in (case or {}).items()]
    heading = Heading.of(
        numbers,
        symptom=symptom,
        onset=onset,
        impact=impact,
        customer=customer,
        site=site,
        author=author,
    )
    subjects = [about] if isinstance(about, str) else about
    return write_case_packs(policy.assess_bundle(bundle), bundle, Path(output), heading, subjects)


def check(
    proposal: StrPath,
    *,
    on: Bundle | None = None,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
) -> Result:
    """Judge a quote, or with `on` a planned change to a swept site."""
    return _result(check_proposal(Path(proposal), on, stack, _paths(overlays), _path(decisions)))


def runbook(
    bundle: Bundle,
    output: StrPath,
    *,
    proposal: StrPath | None = None,
    customer: str | None = None,
    site: str | None = None,
    author: str | None = None,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
) -> Result:
    """Write the upgrade runbook, as HTML or Markdown by the ending of `output`.

    It leads to the validated stack, or to `proposal`. The Result is that of `assess` or `check`.
    """
    if proposal is None:
        assessment = _policy(stack, overlays, decisions).assess_bundle(bundle)
    else:
        assessment = check_proposal(
            Path(proposal), bundle, stack, _paths(overlays), _path(decisions)
        )
    heading = Heading(customer=customer, site=site, author=author)
    inputs = map(_path, (proposal, decisions, *overlays))
    emit(assessment, "upgrade", Path(output), bundle, heading, inputs=inputs)
    return _result(assessment)


def acceptance(
    bundle: Bundle,
    output: StrPath,
    *,
    against: StrPath | None = None,
    customer: str | None = None,
    site: str | None = None,
    author: str | None = None,
    stack: str | None = None,
    overlays: Sequence[StrPath] = (),
    decisions: StrPath | None = None,
    cabling: StrPath | None = None,
) -> Result:
    """Write the acceptance record, as HTML or Markdown by the ending of `output`.

    `against` is the order, as a proposal. The exit status is that of `report --as acceptance`.
    """
    assessment = _policy(stack, overlays, decisions, cabling).assess_bundle(bundle)
    heading = Heading(customer=customer, site=site, author=author)
    inputs = map(_path, (decisions, cabling, *overlays))
    record = emit_acceptance(assessment, Path(output), bundle, heading, _path(against), inputs)
    return Result(report_data(assessment), record.exit_status)


def schema(name: Literal["report", "inventory", "proposal", "overlay"]) -> dict[str, Any]:
    """The JSON Schema of a file, generated from the model that reads or writes it."""
    makers: dict[str, Callable[[], dict[str, Any]]] = {
        "report": report_schema,
        "inventory": InventoryFile.model_json_schema,
        "proposal": Proposal.model_json_schema,
        "overlay": overlay_schema,
    }
    return makers[name]()


def _policy(
    stack: str | None,
    overlays: Sequence[StrPath],
    decisions: StrPath | None,
    cabling: StrPath | None = None,
) -> SupportPolicy:
    return SupportPolicy.load(stack, _paths(overlays), _path(decisions), _path(cabling))


def _result(assessment: Assessment) -> Result:
    return Result(report_data(assessment), assessment.exit_status)


def _path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def _paths(paths: Sequence[StrPath]) -> list[Path]:
    return [Path(path) for path in paths]
