"""RoCE is on, and set alike, on every switch of a GPU fabric."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.network import Roce
from sitesweep.parsers.facts.roce import PortProfile, RoceException, RoceProfile
from sitesweep.rules.health.roce.common import (
    MOST_NAMED,
    dscp_map,
    in_words,
    is_lossless,
    sparing_back_ends,
)
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.roce import Fabric, GpuNetwork
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Unread, Value, value_of

_FIELDS = ("pfc", "trust", "ecn")
_MAY_NOT_USE_ROCE = Unread(
    "RoCE is off, and nothing shows that these GPU hosts need it: "
    "if they do, give the switch the role ai-fabric"
)


@rule("roce-switch")
@sparing_back_ends
def roce_switch(site: Site, catalog: Catalog) -> Iterator[Result]:
    for fabric in GpuNetwork(site).fabrics:
        faults = list(differences(fabric))
        yield from faults
        blamed = {device for fault in faults for device in fault.devices}
        for switch in fabric.switches:
            if switch not in blamed:
                yield from _by_itself(switch, fabric)


def differences(fabric: Fabric) -> Iterator[Result]:
    """A result for each switch that has RoCE off or differs from the rest, by its first cause."""
    read = {s: s.roce for s in fabric.switches if isinstance(s.roce, Known)}
    on = [switch for switch, roce in read.items() if roce.value.enabled]
    for switch, roce in read.items():
        if not roce.value.enabled:
            yield _off(switch, roce, on, fabric)
    maps = {switch: dscp_map(switch) for switch in on}
    settings = [{s: _said(s, field) for s in on} for field in ("mode", *_FIELDS)]
    settings += [
        {
            s: own[dscp].saying(f"DSCP {dscp} on priority {own[dscp].value}")
            for s, own in maps.items()
            if dscp in own
        }
        for dscp in range(64)
    ]
    blamed: set[Switch] = set()
    for setting in settings:
        left = {s: said for s, said in setting.items() if s not in blamed}
        for switch, result in _odd_ones(left):
            blamed.add(switch)
            yield result


def _off(switch: Switch, roce: Known[Roce], on: list[Switch], fabric: Fabric) -> Result:
    if on:
        summary = f"RoCE is off, but it is on in the rest of the GPU fabric ({_names(on)})."
        return failed(switch, summary, roce, on[0].roce)
    # A server with a GPU and one card may well do no RDMA.
    has_rails = any(len({rail.card for rail in own}) > 1 for own in fabric.rails.values())
    if not (has_rails or Role.AI_FABRIC in switch.declared_roles):
        return unknown(switch, "", _MAY_NOT_USE_ROCE)
    summary = "RoCE is off on every switch of the GPU fabric that was read."
    return failed(switch, summary, roce, severity="warning")


def _said(switch: Switch, field: str) -> Value[str]:
    value: Value[Any] = switch.get(Roce if field == "mode" else RoceProfile, field)
    if not isinstance(value, Known):
        return value
    is_mode = field == "mode"
    return value.saying(f"RoCE mode {value.value}" if is_mode else in_words(field, value.value))


def _odd_ones(setting: dict[Switch, Value[str]]) -> Iterator[tuple[Switch, Result]]:
    """The switches outside the largest group that agrees. In a tie, all of them."""
    groups: dict[str, list[Switch]] = defaultdict(list)
    for switch, said in setting.items():
        if isinstance(said, Known):
            groups[said.value].append(switch)
    if len(groups) < 2:
        return
    first, second, *_ = sorted(groups, key=lambda said: -len(groups[said]))
    is_tie = len(groups[first]) == len(groups[second])
    for words, switches in groups.items():
        if words == first and not is_tie:
            continue
        usual = second if words == first else first
        others = groups[usual]
        has = "have" if others[1:] else "has"
        summary = f"The switch has {words}, but {_names(others)} {has} {usual}."
        # The lossless modes differ only in how they share out the buffer.
        is_mild = all("mode lossless" in each for each in (words, usual))
        for switch in switches:
            proof = setting[switch], setting[others[0]]
            severity: Severity = "warning" if is_mild else "blocker"
            yield switch, failed(switch, summary, *proof, severity=severity)


def _by_itself(switch: Switch, fabric: Fabric) -> Iterator[Result]:
    lossless, pfc = is_lossless(switch), switch.get(RoceProfile, "pfc")
    if not isinstance(lossless, Known):
        yield unknown(switch, "", lossless)
    elif lossless.value and value_of(pfc) == ():
        yield failed(switch, "The RoCE mode is lossless, but PFC is off.", lossless, pfc)
    elif exceptions := switch.all(RoceException):
        said = listing((f"'{each.value.text}'" for each in exceptions), MOST_NAMED)
        summary = f"The switch reports settings that do not fit its RoCE mode: {said}."
        yield failed(switch, summary, *exceptions, severity="warning")
    else:
        yield from _uplinks(switch, fabric)
        yield passed(switch, "", lossless)


def _uplinks(switch: Switch, fabric: Fabric) -> Iterator[Result]:
    """The cables to other switches on which a port's own PFC overrules its switch's."""
    usual = switch.get(RoceProfile, "pfc")
    for port, peer, far, link in fabric.uplinks[switch]:
        own = port.get(PortProfile, "pfc")
        if isinstance(own, Known) and isinstance(usual, Known) and own.value != usual.value:
            summary = (
                f"{switch.name} {port.name} to {peer.name} {link.peer_port}: the first port has "
                f"{in_words('pfc', own.value)}, but the fabric has {in_words('pfc', usual.value)}."
            )
            yield failed([port, far], summary, own, usual, link)


def _names(switches: list[Switch]) -> str:
    """A few switches by name, or many by their number."""
    if switches[MOST_NAMED:]:
        return counted(len(switches), "switch", "switches")
    return listing(switch.name for switch in switches)
