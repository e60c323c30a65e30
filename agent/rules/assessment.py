"""A judged Site. Its rows are also those of report.json, and the source of its schema."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, GetPydanticSchema, PlainSerializer
from pydantic_core import core_schema

# On Python 3.11, pydantic cannot read typing's own TypedDict.
from typing_extensions import TypedDict

from sitesweep.catalog.entries import Area, Severity, StackRow, Verdict, Voice
from sitesweep.catalog.model import Catalog
from sitesweep.site.model import Link, Site
from sitesweep.site.value import Evidence, Unread

Status = Literal[
    "match", "older", "newer", "differs", "absent", "unreadable", "undecided", "unpinned"
]
RuleOutcome = Literal["pass", "fail", "unknown"]

MISMATCHES = ("older", "newer", "differs")
SERIOUS = ("blocker", "gap")


class EvidenceLine(TypedDict):
    """A file of the bundle, and a line of it from 1."""

    file: str
    line: int


def _as_objects(evidence: tuple[Evidence, ...]) -> list[EvidenceLine]:
    return [{"file": file, "line": line} for file, line in evidence]


Cited = Annotated[tuple[Evidence, ...], PlainSerializer(_as_objects)]
_NOT_IN_JSON = GetPydanticSchema(lambda *_: core_schema.any_schema())
Lacks = Annotated[tuple[Unread, ...], _NOT_IN_JSON, Field(exclude=True)]
"""The values that were not read, by which reports group results under their causes."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DeviceRow:
    name: str
    platform: str
    status: Literal["read", "partial", "unread", "planned"]
    reason: str | None
    model: str | None
    serial: str | None
    roles: tuple[str, ...]
    declared_roles: tuple[str, ...] = ()
    observed_roles: tuple[str, ...] = ()
    part_of: str | None = None
    """The server of an iDRAC; the endpoint through which a node's cluster was read."""


@dataclass(frozen=True, slots=True, kw_only=True)
class VersionRow:
    device: str
    component: str
    title: str
    """The component's name in words."""
    instance: str | None = None
    """The card or GPU; or the role, where a switch is held to a role's pin."""
    found: str | None = None
    expected: str | None = None
    status: Status
    reason: str | None = None
    source: str | None = None
    """The id of the document that sets `expected`."""
    evidence: Cited = ()
    owner: str | None = None
    """The support path of a gap."""
    owner_id: str | None = None
    basis: str | None = None
    """How `found` is known: observed, supplied, second-hand, proposal or inferred."""
    accepted: bool = False
    """A recorded decision covers this gap."""
    lacks: Lacks = field(default=(), compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class Acceptance:
    by: str
    on: date
    pin: str | None
    role: str | None
    note: str | None


@dataclass(frozen=True, slots=True)
class PartName:
    """A GPU, card, port or node of a device."""

    device: str
    kind: str
    name: str


@dataclass(frozen=True, slots=True)
class CausedBy:
    """Another failing finding, by its rule and summary."""

    rule: str
    summary: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    rule: str
    title: str
    area: Area
    outcome: RuleOutcome
    severity: Severity
    verdict: Verdict | None
    """`unsupported` or `unqualified`; None unless it fails and a vendor's word applies."""
    topic: str
    devices: tuple[str, ...]
    subjects: tuple[PartName, ...] = ()
    """The parts that fail or are unknown. A pass holds for the whole device."""
    summary: str
    remedy: str | None
    """For an unknown: which command on which device would settle it, and who may run it."""
    owner: str
    owner_id: str
    source: str
    voice: Voice
    seen: bool
    """We saw the rule in its document. Otherwise we have it second-hand."""
    quote: str | None
    accepted: Acceptance | None = None
    caused_by: CausedBy | None = None
    """The finding that this one likely follows from. Reports show it under that one."""
    evidence: Cited = ()
    component: Annotated[str | None, Field(exclude=True)] = None
    """The component whose version fails, as its row of the version table names it."""
    links: Annotated[tuple[Link, ...], _NOT_IN_JSON, Field(exclude=True)] = ()
    """The offending links, for the topology picture."""
    lacks: Lacks = field(default=(), compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangedFinding(Finding):
    """A finding whose outcome a planned change alters."""

    before: RuleOutcome | None
    """None where the rule had nothing to judge."""


@dataclass(frozen=True, slots=True)
class NotChecked:
    """A rule that lacked its data. It does not pass, and does not set the exit status."""

    rule: str
    devices: tuple[str, ...]
    reason: str
    command: str | None = None
    """The line that would give the data, as on the first device."""
    lacks: Lacks = field(default=(), compare=False)


@dataclass(kw_only=True, eq=False)
class Assessment:
    site: Site
    catalog: Catalog
    stack: StackRow
    closest: bool = False
    """The row was chosen for this site, and not by name."""
    about_stack: list[str] = field(default_factory=list)
    """Why this row was chosen, or why it does not apply."""
    devices: list[DeviceRow]
    versions: list[VersionRow]
    findings: list[Finding]
    not_checked: list[NotChecked]
    notices: list[str] = field(default_factory=list)
    """What a reader must know first: an unsealed bundle, a lapsed decision."""
    turns: list[ChangedFinding] | None = None
    """What a planned change alters; None unless one was laid on a swept site."""
    before: "Assessment | None" = None
    """The swept site without that change."""
    sudoers: list[str] = field(default_factory=list)
    """The lines of a sudoers file that would allow what sudo refused."""

    @property
    def exit_status(self) -> int:
        serious = {f.outcome for f in self.findings if f.severity in SERIOUS and not f.accepted}
        statuses = {row.status for row in self.versions if row.expected and not row.accepted}
        if "fail" in serious or statuses.intersection(MISMATCHES):
            return 1
        unread = any(device.status == "unread" for device in self.devices)
        return 3 if unread or "unknown" in serious or statuses & {"unreadable", "undecided"} else 0
