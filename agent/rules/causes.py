"""Ties each failure to the one that explains it, so that one fault is reported as one problem.

A failure that follows from another still fails, and keeps its own proof. Only failures on the same
part, link or device are tied: nearness is all the evidence that we have, so reports say "likely".
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.rules.assessment import CausedBy
from sitesweep.rules.rule import Result
from sitesweep.site.cables import StoragePort
from sitesweep.site.card import Card
from sitesweep.site.fabric import rail_of
from sitesweep.site.server import Gpu
from sitesweep.site.subject import Part, Subject

Place = tuple[str, ...] | frozenset[str]
"""A device's name, with a part's noun and name; or the names of the devices that a link joins."""

_SEVERITIES = get_args(Severity)


class Effects(NamedTuple):
    """The failures that one can lead to. Each is named `rule`, or `rule/kind` for only some."""

    cause: str
    on_part: tuple[str, ...] = ()
    """On the same part or link. A card includes its ports, a GPU its rail, a port its node."""
    on_device: tuple[str, ...] = ()
    between: tuple[str, ...] = ()
    """Between the same two devices, on any of their links."""


_LOST_GPU = ("pcie-link", "card-errors", "link-down")
# When one GPU of a baseboard is lost, the driver asks for a reset of the others too.
_BOARD = ("gpu-fabric", "gpu-nvlink", "gpu-memory/reset")
_BAD_LINK = ("link-down", "link-speed", "link-errors", "link-flaps")

# A cause stands before its effects, so a chain ends at its first link.
EFFECTS = (
    Effects("gpu-xid/off-the-bus", _LOST_GPU, ("gpu-count", "gpu-driver-fault", *_BOARD)),
    Effects("gpu-xid/off-the-bus", on_device=("server-log/gpu",)),
    Effects("gpu-xid/nvlink", ("gpu-nvlink",)),
    Effects("gpu-xid/reset", ("gpu-memory",)),
    Effects("gpu-driver-fault", on_device=("gpu-count", *_BOARD, "gpudirect")),
    Effects("gpu-count", _LOST_GPU, (*_BOARD, "server-log/gpu")),
    Effects("card-errors", _BAD_LINK),
    Effects("optic-levels", _BAD_LINK),
    Effects("link-down", ("link-errors", "link-flaps", "cabling-plan", "bgp-sessions")),
    Effects("link-down", ("backend-redundancy/dead-link", "storage-health/attention")),
    Effects("link-down", on_device=("storage-health/no-node-named",)),
    Effects("link-down", between=("fabric-symmetry",)),
    Effects("link-speed", between=("fabric-symmetry",)),
    Effects("link-errors", ("link-flaps", "roce-loss")),
    Effects("cabling-plan", ("rail-alignment",)),
    Effects("roce-switch", on_device=("roce-end-to-end", "roce-loss", "adaptive-routing")),
    Effects("roce-end-to-end", ("roce-loss",)),
)


class _Failure(NamedTuple):
    """Where a failure stands in the results."""

    rule: str
    number: int


def tie_to_causes(results: dict[str, list[Result]], catalog: Catalog) -> None:
    """Give each effect its cause, and each cause the severity of its worst effect."""

    def severity(at: _Failure) -> Severity:
        return results[at.rule][at.number].details.get("severity", catalog.rules[at.rule].severity)

    for effect, cause in _causes(results).items():
        own, theirs = results[effect.rule], results[cause.rule]
        found = theirs[cause.number]
        own[effect.number] = replace(
            own[effect.number], caused_by=CausedBy(cause.rule, found.summary)
        )
        if _SEVERITIES.index(severity(effect)) < _SEVERITIES.index(severity(cause)):
            details = found.details | {"severity": severity(effect)}
            theirs[cause.number] = replace(found, details=details)


def _causes(results: dict[str, list[Result]]) -> dict[_Failure, _Failure]:
    named: defaultdict[str, list[_Failure]] = defaultdict(list)
    placed: defaultdict[tuple[str, Place], list[_Failure]] = defaultdict(list)
    for rule, own in results.items():
        for number, result in enumerate(own):
            if result.outcome != "fail":
                continue
            for name in (rule, f"{rule}/{result.details.get('kind')}"):
                named[name].append(at := _Failure(rule, number))
                for subject in (*result.subjects, *result.devices):
                    placed[name, _place(subject)].append(at)
                placed[name, _between(result)].append(at)
    causes: dict[_Failure, _Failure] = {}
    for effects in EFFECTS:
        for at in named[effects.cause]:
            for key in _reach(effects, results[at.rule][at.number]):
                for effect in placed[key]:
                    causes.setdefault(effect, causes.get(at, at))
    return causes


def _reach(effects: Effects, cause: Result) -> Iterator[tuple[str, Place]]:
    parts = [each for part in cause.subjects if isinstance(part, Part) for each in _within(part)]
    yield from ((name, _place(part)) for name in effects.on_part for part in parts)
    yield from ((name, _place(device)) for name in effects.on_device for device in cause.devices)
    yield from ((name, _between(cause)) for name in effects.between)


def _within(part: Part) -> Iterator[Part]:
    yield part
    if isinstance(part, Card):
        yield from part.ports
    elif isinstance(part, StoragePort):
        yield part.node
    elif isinstance(part, Gpu) and (card := rail_of(part)):
        yield from _within(card)


def _place(subject: Subject) -> Place:
    if isinstance(subject, Part):
        return subject.device.name, subject.noun, subject.name
    return (subject.name,)


def _between(result: Result) -> Place:
    return frozenset(device.name for device in result.devices)
