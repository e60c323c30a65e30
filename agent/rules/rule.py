"""The frame of a rule: a small function of Site and Catalog that passes, fails or does not know.

Severity, verdict, remedy, owner and source come from the catalog entry of the same id. Results
with the same summary become one finding, so a summary does not name its own device. A device
that fails a rule, or is unknown, does not also pass it.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from inspect import signature
from pkgutil import walk_packages
from typing import Any, TypedDict, Unpack

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import Want
from sitesweep.parsers.fact import Fact
from sitesweep.rules.assessment import CausedBy, RuleOutcome
from sitesweep.site.model import Link, Site
from sitesweep.site.subject import Device, Part, SiteValue, Subject, device_of
from sitesweep.site.value import (
    NOT_STATED,
    Absent,
    Evidence,
    Known,
    Unread,
    Value,
    as_lack,
    first_unread,
)

Proof = Value[Any] | Link | Part | tuple[Evidence, ...]
Subjects = Subject | Iterable[Subject]
Need = type[Fact] | Want | SiteValue[Any]


DEVICES = "{devices}"
"""Stands in a remedy for the finding's devices, so that like results still make one finding."""


class Details(TypedDict, total=False):
    severity: Severity
    owner: str
    source: str
    remedy: str
    version: str
    """The version that runs, which a recorded decision must name."""
    pins: tuple[str, ...]
    component: str
    kind: str
    """Which of its rule's faults it is, where they differ in what they can cause."""


@dataclass(frozen=True, slots=True)
class Result:
    outcome: RuleOutcome
    subjects: tuple[Subject, ...]
    summary: str
    proof: tuple[Proof, ...]
    details: Details
    because: Unread | None = None
    """What would settle an unknown. None where the vendor's word is not confirmed."""
    caused_by: CausedBy | None = None

    @property
    def devices(self) -> tuple[Device, ...]:
        if len(self.subjects) == 1 and isinstance(part := self.subjects[0], Part):
            return (part.device,)
        own = (device_of(each) for each in self.subjects)
        return tuple(dict.fromkeys(each for each in own if isinstance(each, Device)))


Finder = Callable[[Site], Iterable[Subject | Result]]
"""Yields a rule's subjects, and an unknown wherever there may be more of them."""
RuleFunction = Callable[[Site, Catalog], Iterable[Result]]
RULES: dict[str, RuleFunction] = {}


def rule(rule_id: str) -> Callable[[RuleFunction], RuleFunction]:
    def register(function: RuleFunction) -> RuleFunction:
        RULES[rule_id] = function
        return function

    return register


@cache
def all_rules() -> dict[str, RuleFunction]:
    """The rules of every file of this package, so that a new file needs no entry anywhere."""
    for module in walk_packages(import_module("sitesweep.rules").__path__, "sitesweep.rules."):
        import_module(module.name)
    return RULES


def passed(on: Subjects, summary: str = "", *proof: Proof, **details: Unpack[Details]) -> Result:
    """A pass. With no proof it is reported as unknown. The default summary is the rule's title."""
    return Result("pass", _subjects(on), summary, proof, details)


def failed(on: Subjects, summary: str, *proof: Proof, **details: Unpack[Details]) -> Result:
    return Result("fail", _subjects(on), summary, proof, details)


def unknown(
    on: Subjects, summary: str, because: Value[Any], *proof: Proof, **details: Unpack[Details]
) -> Result:
    """An unknown. `summary` says what we cannot tell; `because` is the value that we lack."""
    return Result("unknown", _subjects(on), summary, (because, *proof), details, as_lack(because))


def not_confirmed(on: Subjects, summary: str, *proof: Proof, **details: Unpack[Details]) -> Result:
    """An unknown where all was read, but the vendor's documents that we have do not cover it."""
    return Result("unknown", _subjects(on), summary, proof, details)


def for_each(
    subjects: type[Subject] | Finder, needs: Need | tuple[Need, ...] = (), lacking: str = ""
) -> Callable[[Callable[..., Result | Iterable[Result] | None]], RuleFunction]:
    """Makes a rule of a function that judges one subject.

    The function takes the subject, the value of each need, and then `site` or `catalog` if it names
    them. It is called only where every need is known, and those are added to its proof. Where one
    is unread, the result is unknown with `lacking` as its summary. Where one is absent, or a
    proposal cannot state it, the rule has nothing to judge.
    """
    needed = needs if type(needs) is tuple else (needs,)

    def decorate(judge: Callable[..., Result | Iterable[Result] | None]) -> RuleFunction:
        named = signature(judge).parameters.keys()

        def run(site: Site, catalog: Catalog) -> Iterator[Result]:
            context = {k: v for k, v in {"site": site, "catalog": catalog}.items() if k in named}
            for subject in (
                _of_kind(site, subjects) if isinstance(subjects, type) else subjects(site)
            ):
                if isinstance(subject, Result):
                    yield subject
                    continue
                values = [_value(subject, need) for need in needed]
                if any(isinstance(value, Absent) or value is NOT_STATED for value in values):
                    continue
                if because := first_unread(*values):
                    yield unknown(subject, lacking, because)
                    continue
                made = judge(subject, *(v.value for v in values if isinstance(v, Known)), **context)
                for result in [made] if isinstance(made, Result) else made or ():
                    is_whole = result.because or not values
                    yield result if is_whole else replace(result, proof=(*values, *result.proof))

        return run

    return decorate


def _of_kind(site: Site, kind: type[Subject]) -> Iterator[Subject | Result]:
    for device in site.devices:
        if isinstance(device, kind):
            yield device
        elif issubclass(kind, Part):
            parts, unread = device.parts(kind)
            if unread and not device.planned:
                yield unknown(device, "", unread)
            yield from parts


def _value(subject: Subject, need: Any) -> Value[Any]:
    if isinstance(need, SiteValue):
        return need.of(subject)
    return subject.value(need if isinstance(need, Want) else Want(need))


def _subjects(on: Subjects) -> tuple[Subject, ...]:
    return (on,) if isinstance(on, Subject) else tuple(on)
