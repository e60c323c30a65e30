"""The frame of a rule: a small function of Site and Catalog that passes, fails or does not know.

Severity, verdict, remedy, owner and source come from the catalog entry of the same id. Results
with the same summary become one finding, so a summary does not name its own device. A device
that fails a rule, or is unknown, does not also pass it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, TypedDict, Unpack

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.rules.assessment import Outcome
from sitesweep.site.device import Device
from sitesweep.site.model import Link, Site
from sitesweep.site.value import Evidence, Unread, Value

Proof = Value[Any] | Link | tuple[Evidence, ...]
Devices = Device | Iterable[Device]


class Details(TypedDict, total=False):
    severity: Severity
    owner: str
    source: str
    remedy: str
    version: str
    """The version that runs, which a recorded decision must name."""
    pins: tuple[str, ...]
    component: str


@dataclass(frozen=True, slots=True)
class Result:
    outcome: Outcome
    devices: tuple[Device, ...]
    summary: str
    proof: tuple[Proof, ...]
    details: Details
    because: Unread | None = None
    """What would settle an unknown. None where the vendor's word is not confirmed."""


RuleFunction = Callable[[Site, Catalog], Iterable[Result]]
RULES: dict[str, RuleFunction] = {}


def rule(rule_id: str) -> Callable[[RuleFunction], RuleFunction]:
    def register(function: RuleFunction) -> RuleFunction:
        RULES[rule_id] = function
        return function

    return register


def all_rules() -> dict[str, RuleFunction]:
    """Every file of this package is imported, so a new topic needs no entry anywhere."""
    for module in iter_modules(import_module("sitesweep.rules").__path__, "sitesweep.rules."):
        import_module(module.name)
    return RULES


def passed(on: Devices, summary: str, *proof: Proof, **details: Unpack[Details]) -> Result:
    return Result("pass", _devices(on), summary, proof, details)


def failed(on: Devices, summary: str, *proof: Proof, **details: Unpack[Details]) -> Result:
    return Result("fail", _devices(on), summary, proof, details)


def unknown(
    on: Devices, summary: str, because: Value[Any], *proof: Proof, **details: Unpack[Details]
) -> Result:
    """`summary` says what we cannot tell; `because` is the value that we lack."""
    lack = because if isinstance(because, Unread) else Unread(getattr(because, "reason", ""))
    return Result("unknown", _devices(on), summary, (because, *proof), details, lack)


def not_confirmed(on: Devices, summary: str, *proof: Proof, **details: Unpack[Details]) -> Result:
    """All was read, and the vendor's documents that we have do not cover it."""
    return Result("unknown", _devices(on), summary, proof, details)


def first_unread(*values: Value[Any] | None) -> Unread | None:
    return next((value for value in values if isinstance(value, Unread)), None)


def _devices(on: Devices) -> tuple[Device, ...]:
    return (on,) if isinstance(on, Device) else tuple(on)
