"""Turns what is seen at a cable's two ends into one result that names both."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from sitesweep.collectors.read import Want
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.storage import NodeInterface
from sitesweep.rules.rule import Details, Proof, Result, failed, passed, unknown
from sitesweep.site.cables import Cable, End, StoragePort, port_title
from sitesweep.site.model import Site
from sitesweep.site.storage import BACK_END_NETWORKS
from sitesweep.site.subject import Device
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Unread, Value, first_unread, value_of

T = TypeVar("T")


class Fault(NamedTuple):
    words: str
    """A sentence about the link."""
    proof: tuple[Proof, ...]
    other_ends: tuple[End, ...] = ()
    """Ports that share the fault, and that LLDP does not pair with it."""


Seen = Fault | Value[Any]
"""A fault, a value that was found sound, or one that is lacking."""


def for_each_cable(site: Site, judge: Callable[[Cable], Iterable[Seen]]) -> Iterator[Result]:
    """Judge every cable: a failure for each faulty one, and one pass for each device."""
    unlisted = _unlisted_ports(site)
    yield from (unknown(device, "", lack) for device, lack in unlisted.items())
    far_end_unread = _far_ends_unread(site, unlisted)
    sound: defaultdict[Device, list[Proof]] = defaultdict(list)
    for cable in site.cables.all:
        seen = list(judge(cable))
        values = [each for each in seen if not isinstance(each, Fault)]
        if faults := [each for each in seen if isinstance(each, Fault)]:
            yield _failure(cable, faults)
            continue
        lacks = [value for value in values if isinstance(value, Unread)]
        if len(cable.ends) == 1 and (lack := far_end_unread(cable)):
            lacks.append(replace(lack, device=None))
        for end in cable.ends:
            own = (x for x in lacks if _may_be_read(x) or x.device in (None, end.device.name))
            if because := next(own, None):
                yield unknown(end, "", because)
            else:
                sound[end.device] += [value for value in values if isinstance(value, Known)]
    yield from (passed(device, "", *proof) for device, proof in sound.items() if proof)


def _far_ends_unread(
    site: Site, unlisted: dict[Device, Unread]
) -> Callable[[Cable], Unread | None]:
    """Gives why a cable has one end, where the other may be on a device that was not read."""
    by_name = {device.name: lack for device, lack in unlisted.items()}
    on_a_switch = first_unread(*(s.ports_unread or s.neighbours_unread for s in site.switches))

    def lack(cable: Cable) -> Unread | None:
        if cable.link:
            return by_name.get(cable.link.peer or "")
        end = cable.ends[0]
        return on_a_switch if value_of(end.up) and not isinstance(end, PanelPort) else None

    return lack


def _may_be_read(lack: Unread) -> bool:
    """Whether another sweep may give it. Then it may hide a fault of the far end's link too."""
    return bool(lack.command) and (lack.trouble is not None or not lack.evidence)


def if_read(end: End, kind: type[Fact], field: str) -> Known[Any] | None:
    """A field of a port's fact, or None. It is much quicker than asking why it was not read."""
    for fact in end.facts(kind):
        if getattr(fact, field) is not None and isinstance(value := end.get(kind, field), Known):
            return value
    return None


def lacking_at(end: End, value: Value[T]) -> Value[T]:
    """Tie a value that no command could read to its end, so that only that end is unchecked."""
    if isinstance(value, Unread) and not value.command:
        return replace(value, device=end.device.name)
    return value


def is_down(cable: Cable) -> bool:
    return any(value_of(end.up) is False for end in cable.ends)


def name_in(cable: Cable, end: End) -> str:
    """How a sentence about a cable starts to speak of one end."""
    return port_title(end) if cable.has_two_names else "It"


def _failure(cable: Cable, faults: list[Fault]) -> Result:
    lead = f"Link between {cable}" if cable.has_two_names else f"Port {cable}"
    ends = (*cable.ends, *(end for fault in faults for end in fault.other_ends))
    proof = (each for fault in faults for each in fault.proof)
    summary = " ".join(dict.fromkeys(fault.words for fault in faults))
    is_back_end = any(
        isinstance(end, StoragePort) and end.network in BACK_END_NETWORKS for end in ends
    )
    details = Details(owner="dell-storage") if is_back_end else Details()
    return failed(ends, f"{lead}: {summary}", *proof, *filter(None, [cable.link]), **details)


def _unlisted_ports(site: Site) -> dict[Device, Unread]:
    lacks: list[tuple[Device, Value[Any] | None]] = [(s, s.ports_unread) for s in site.switches]
    lacks += [(cluster, cluster.gap(NodeInterface)) for cluster in site.clusters]
    lacks += [
        (server, server.ports_unread if server.has_host else server.unasked(Want(Interface)))
        for server in site.servers
    ]
    return {device: lack for device, lack in lacks if isinstance(lack, Unread)}
