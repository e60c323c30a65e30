"""One line of the version table: a value against its pin."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.versions import Doca, DriverTag, Version
from sitesweep.rules.assessment import MISMATCHES, Status, VersionRow
from sitesweep.site.subject import Subject, device_of
from sitesweep.site.value import Absent, Basis, Known, Unread, Value, value_of


@dataclass(frozen=True, slots=True)
class Pin:
    versions: Sequence[Version]
    """Several where we cannot tell which governs, or where any will do."""
    source: str
    owner: str
    takes_any: bool = True
    perhaps_newer: str | None = None
    """Why a newer version may be the right one."""

    def __str__(self) -> str:
        return listing(self.versions, joint="or")


@dataclass(slots=True)
class Comparison:
    subject: Subject
    component: str
    value: Value[Any]
    pin: Pin | None
    status: Status
    reason: str | None = None
    instance: str | None = None
    doubt: Unread | None = None
    """What we lack to hold it to its pin for certain."""
    product: str | None = None
    """The name of what was found, where that is not the component: MLNX_OFED for DOCA-Host."""
    title: str | None = None
    """The component's name, where the device gives a better one than the catalog."""
    caution: str | None = None
    """What to make sure of before it is changed."""
    remedy: str | None = None
    """How to close a gap, where the rule's usual advice would not."""

    @property
    def device(self) -> Subject:
        return device_of(self.subject)

    @property
    def found(self) -> str:
        """The value as a decision must name it."""
        return str(value_of(self.value) or "missing")

    @property
    def named(self) -> str:
        """`found`, with its product's name."""
        return f"{self.product} {self.found}" if self.product else self.found

    def title_in(self, catalog: Catalog) -> str:
        return self.title or catalog.component_title(self.component)

    def row(self, catalog: Catalog) -> VersionRow:
        known = self.value if isinstance(self.value, Known) else None
        owner = self.pin.owner if self.pin and self.status in MISMATCHES else None
        notes = [self.reason, *_caveats(known)] if known else [self.reason]
        return VersionRow(
            device=self.device.name,
            component=self.component,
            title=self.title_in(catalog),
            instance=self.instance,
            found=self.named if known else None,
            expected=str(self.pin) if self.pin else None,
            status=self.status,
            reason="; ".join(filter(None, notes)) or None,
            source=self.pin.source if self.pin else None,
            evidence=self.value.evidence
            + tuple(e for k in _disagreeing(known) for e in k.evidence),
            owner=catalog.owners[owner].path if owner else None,
            owner_id=owner,
            basis=known.basis.value if known else None,
            lacks=(self.doubt,) if self.doubt else (),
        )


def compare(
    subject: Subject,
    component: str,
    value: Value[Any],
    pin: Pin | None,
    instance: str | None = None,
    note: str | None = None,
) -> Comparison:
    """Compare a value with its pin. `note` is the reason shown for a value that was read."""
    made = Comparison(subject, component, value, pin, "unpinned", note, instance)
    if isinstance(value, Unread):
        made.status, made.reason, made.doubt = "unreadable", value.reason, value
    elif isinstance(value, Absent):
        made.status, made.reason = "absent", value.reason
    elif pin:
        statuses = {_status(value.value, version) for version in pin.versions}
        if len(statuses) > 1 and not pin.takes_any:
            return undecided(
                made,
                "the validated version depends on the GPU model, and this host's is not known",
            )
        made.status = "match" if "match" in statuses else min(statuses)
        if len(statuses) > 1 and made.status != "match":
            made.status = "differs"
        if made.status == "newer" and pin.perhaps_newer:
            return undecided(made, f"not confirmed: {pin.perhaps_newer}")
        if made.status == "match" and _contradicted(value, pin):
            disagree = "older and newer captures disagree"
            again = Unread(disagree, step=f"Sweep {made.device.name} again, into a new folder.")
            return undecided(made, disagree, again)
    return made


def undecided(comparison: Comparison, reason: str, doubt: Unread | None = None) -> Comparison:
    return replace(comparison, status="undecided", reason=reason, doubt=doubt or Unread(reason))


def _status(found: object, pinned: Version) -> Status:
    scheme = DriverTag if isinstance(pinned, DriverTag) else Version
    version = found if isinstance(found, Version) else scheme.parse(str(found))
    if version is None:
        return "differs"
    if isinstance(pinned, Doca) and not (
        isinstance(version, Doca) and version.has_build and pinned.has_build
    ):
        version, pinned = version.release if isinstance(version, Doca) else version, pinned.release
    if version.meets(pinned):
        return "match"
    return "older" if version < pinned else "newer"


def _contradicted(known: Known[Any], pin: Pin) -> bool:
    """Whether another source is off the pin, and is newer or outranks a neighbour's report."""
    return any(
        all(_status(other.value, version) != "match" for version in pin.versions)
        for other in _disagreeing(known)
        if other.sweeps_ago < known.sweeps_ago or known.basis is Basis.NEIGHBOUR
    )


def _disagreeing(known: Known[Any] | None) -> tuple[Known[Any], ...]:
    return known.disagreeing if known and known.others else ()


def _caveats(known: Known[Any]) -> list[str]:
    caveats = [
        f"{other.source} said {other.value} in an earlier capture"
        if other.sweeps_ago > known.sweeps_ago
        else f"{other.source} says {other.value}"
        for other in _disagreeing(known)
    ]
    if known.basis is Basis.NEIGHBOUR:
        caveats.insert(0, f"reported by a neighbour: {known.source}")
    return caveats
