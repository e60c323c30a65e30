"""The shape of report.json."""

from typing import Any, Literal

from pydantic import TypeAdapter

# On Python 3.11, pydantic cannot read typing's own TypedDict.
from typing_extensions import TypedDict

from sitesweep.catalog.entries import Severity, Verdict, Voice
from sitesweep.rules.assessment import Outcome, Status


class Evidence(TypedDict):
    """A file of the bundle, and a line of it from 1."""

    file: str
    line: int


class Device(TypedDict):
    name: str
    platform: str
    status: Literal["read", "partial", "unread", "planned"]
    reason: str | None
    model: str | None
    serial: str | None
    roles: list[str]
    declared_roles: list[str]
    observed_roles: list[str]
    part_of: str | None


class Version(TypedDict):
    device: str
    component: str
    instance: str | None
    found: str | None
    expected: str | None
    status: Status
    reason: str | None
    source: str | None
    evidence: list[Evidence]
    owner: str | None
    owner_id: str | None
    basis: str | None
    accepted: bool


class Acceptance(TypedDict):
    by: str
    on: str
    pin: str | None
    role: str | None
    note: str | None


class Finding(TypedDict):
    rule: str
    outcome: Outcome
    severity: Severity
    verdict: Verdict | None
    topic: str
    devices: list[str]
    summary: str
    remedy: str | None
    owner: str
    owner_id: str
    source: str
    voice: Voice
    seen: bool
    quote: str | None
    accepted: Acceptance | None
    evidence: list[Evidence]


class Turn(Finding):
    """A finding that a planned change turns, with its outcome today."""

    before: Outcome | None


class StackRow(TypedDict):
    id: str
    date: str
    age_months: int | None
    source: str
    seen: bool
    quote: str | None
    known_components: int
    published_components: int | None


class Source(TypedDict):
    title: str
    as_of: str | None
    voice: Voice


class Owner(TypedDict):
    path: str
    vendor_statement: bool


class Report(TypedDict):
    """sitesweep's report.json."""

    format: Literal[1]
    stack: str
    stack_row: StackRow
    as_of: str | None
    exit_status: int
    catalog: str
    overlays: list[str]
    notices: list[str]
    basis: list[str]
    turns: list[Turn] | None
    devices: list[Device]
    versions: list[Version]
    findings: list[Finding]
    sources: dict[str, Source]
    owners: dict[str, Owner]


def report_schema() -> dict[str, Any]:
    return TypeAdapter(Report).json_schema()
