"""What could not be read, by cause."""

from dataclasses import dataclass
from typing import NamedTuple

from sitesweep.reports.folding import distinct, grouped, shape
from sitesweep.rules.assessment import Assessment
from sitesweep.site.value import Evidence

_SUDOERS = "sudoers line would help:"
_LOST = {"unread": "not read at all", "partial": "partly read"}


class _Loss(NamedTuple):
    device: str
    what: str
    reason: str
    evidence: tuple[Evidence, ...] = ()


@dataclass(frozen=True, slots=True)
class Cause:
    devices: list[str]
    what: list[str]
    """Components, or how much of the device."""
    reason: str
    """As the first device has it."""
    varies: bool
    """The others' reasons name their own address or card."""
    evidence: tuple[Evidence, ...]


def unread_causes(assessment: Assessment) -> list[Cause]:
    """Devices that were not read, then versions, then the rest of what a device lacks."""
    devices = [row for row in assessment.devices if row.status in _LOST]
    whole = [
        _Loss(d.name, _LOST[d.status], d.reason or "") for d in devices if d.status == "unread"
    ]
    explained = {loss.device for loss in whole}
    values = [
        _Loss(row.device, row.component, row.reason or "", row.evidence)
        for row in assessment.versions
        if row.status == "unreadable" and row.device not in explained
    ]
    told = {(loss.device, loss.reason) for loss in values}
    parts = [
        _Loss(d.name, _LOST[d.status], d.reason or "")
        for d in devices
        if d.status == "partial" and (d.name, d.reason) not in told
    ]
    alike = grouped([*whole, *values, *parts], lambda loss: shape(loss.reason, (loss.device,)))
    return [_cause(losses) for losses in alike.values()]


def split_sudoers(text: str) -> tuple[str, str | None]:
    """The prose, and the sudoers line that ends it, which must stay whole to be copied."""
    prose, mark, line = text.partition(_SUDOERS)
    return prose + mark, line.strip() or None


def _cause(losses: list[_Loss]) -> Cause:
    return Cause(
        devices=distinct(loss.device for loss in losses),
        what=distinct(loss.what for loss in losses),
        reason=losses[0].reason,
        varies=any(loss.reason != losses[0].reason for loss in losses),
        evidence=losses[0].evidence,
    )
