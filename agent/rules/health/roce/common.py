"""What the RoCE rules share: their subjects, and the settings that they compare."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.network import Roce
from sitesweep.parsers.facts.roce import DscpPriority, PortProfile, RoceProfile
from sitesweep.rules.health.cable_results import Fault
from sitesweep.rules.rule import Result, RuleFunction, failed, unknown
from sitesweep.site.model import Site
from sitesweep.site.roce import Rail
from sitesweep.site.roles import may_be_back_end
from sitesweep.site.subject import Device, Subject
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Known, Unread, Value, preferred

MOST_NAMED = 3
ROCE_IS_OFF = Unread("RoCE is off on the switch")
_BACK_END = "the switch may carry a PowerScale back end, so it must not be changed for RoCE"


def unjudged(reasons: dict[Device, Unread]) -> Iterator[Result]:
    return (unknown(device, "", why) for device, why in reasons.items())


def sparing_back_ends(judge: RuleFunction) -> RuleFunction:
    """Keep a rule from advising a change to a switch that may carry a PowerScale back end."""

    def run(site: Site, catalog: Catalog) -> Iterator[Result]:
        for result in judge(site, catalog):
            switch = result.devices[0]
            if (
                result.outcome == "fail"
                and isinstance(switch, Switch)
                and (Role.BACKEND in switch.roles or may_be_back_end(switch, site))
            ):
                why = Unread(f"{_BACK_END}. What was seen: {result.summary.rstrip('.')}")
                yield unknown(switch, "", why)
            else:
                yield result

    return run


def is_lossless(switch: Switch) -> Value[bool]:
    """Whether its RoCE mode promises to drop nothing. Unread where it has no mode."""
    roce = switch.roce
    if not isinstance(roce, Known):
        return roce
    if not roce.value.enabled:
        return ROCE_IS_OFF
    if not roce.value.mode:
        return switch.doubt(Roce, "the switch does not give its RoCE mode")
    return roce.saying(roce.value.mode.startswith("lossless"))


def port_setting(port: PanelPort, field: str) -> Value[Any]:
    """A port's own setting where that was read, and else its switch's."""
    own = port.get(PortProfile, field)
    return own if isinstance(own, Known) else preferred([port.device.get(RoceProfile, field), own])


def dscp_map(subject: Subject) -> dict[int, Known[int]]:
    """The priority of each DSCP that was read."""
    rows = ((row.value.dscps, row.field("priority")) for row in reversed(subject.all(DscpPriority)))
    return {dscp: priority for dscps, priority in rows for dscp in dscps}


def in_words(field: str, value: Iterable[object]) -> str:
    """A trust, PFC or ECN setting as a sentence gives it: `PFC on priority 3`."""
    items = listing(value)
    if field == "trust":
        return f"trust in {items.upper()}"
    noun = "priority" if field == "pfc" else "traffic class"
    return f"{field.upper()} on {noun} {items}" if items else f"{field.upper()} off"


def on_rails(faults: Iterable[tuple[Rail, Fault]]) -> Iterator[Result]:
    """One failure for each kind of fault of one host, which names both ends of its cables."""
    alike: dict[str, list[tuple[Rail, Fault]]] = defaultdict(list)
    for rail, fault in faults:
        alike[fault.words].append((rail, fault))
    for text, group in alike.items():
        ports = [port for rail, _ in group for port in (rail.port, rail.leaf_port)]
        proof = [item for rail, fault in group for item in (*fault.proof, rail.link)]
        yield failed(ports, f"{listing((rail for rail, _ in group), MOST_NAMED)}: {text}", *proof)
