"""Each rail's card marks, sorts and pauses RoCE traffic as its own switch port expects."""

from collections.abc import Iterator
from functools import cache

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.roce import CardQos, DscpPriority, Marking
from sitesweep.rules.health.cable_results import Fault
from sitesweep.rules.health.roce.common import (
    dscp_map,
    in_words,
    is_lossless,
    on_rails,
    port_setting,
    unjudged,
)
from sitesweep.rules.health.roce.switches import differences
from sitesweep.rules.rule import Result, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.roce import GpuNetwork, Rail
from sitesweep.site.value import Absent, Known, Unread, Value, value_of

Check = Iterator[Fault | Value[object]]
"""Yields what is wrong, what it lacks, and the values that prove the rest."""

_ODD_LEAF = Unread("a rail's switch has RoCE off or differs from its fabric")
_UNMARKED = (
    "Trust and PFC match the switch ports. The host sets no RoCE marking, so each job must set it, "
    "as with NCCL_IB_TC."
)


@rule("roce-end-to-end")
def roce_end_to_end(site: Site, catalog: Catalog) -> Iterator[Result]:
    network = GpuNetwork(site)
    yield from unjudged(network.unjudged_hosts | network.unjudged_leaves)
    map_of = cache(dscp_map)
    for fabric in network.fabrics:
        # One odd leaf would otherwise be reported again on each of its hosts.
        odd = {device for result in differences(fabric) for device in result.devices}
        for server, rails in fabric.rails.items():
            found = [
                (rail, each)
                for rail in rails
                for each in (
                    [_ODD_LEAF] if rail.leaf in odd else _judged(rail, map_of(rail.leaf), catalog)
                )
            ]
            yield from on_rails((rail, each) for rail, each in found if isinstance(each, Fault))
            if lacks := [(r.leaf, e) for r, e in found if isinstance(e, Unread | Absent)]:
                yield unknown([server, *(leaf for leaf, _ in lacks)], "", lacks[0][1])
                continue
            is_left_to_jobs = any(
                value_of(is_lossless(rail.leaf)) and not value_of(_marking(rail, "tos"))
                for rail in rails
            )
            proof = (each for _, each in found if isinstance(each, Known))
            yield passed(server, _UNMARKED if is_left_to_jobs else "", *proof)


def _judged(rail: Rail, switch_map: dict[int, Known[int]], catalog: Catalog) -> Check:
    lossless = is_lossless(rail.leaf)
    yield lossless
    if isinstance(lossless, Known):
        yield from _pfc(rail, lossless)
    # With nothing to pause, the priority that a packet has in the card does not matter.
    if value_of(lossless):
        yield from _trust(rail, switch_map, catalog)
        yield from _marks(rail, switch_map, catalog)


def _pfc(rail: Rail, lossless: Known[bool]) -> Check:
    card = rail.port.get(CardQos, "pfc")
    switch = port_setting(rail.leaf_port, "pfc") if lossless.value else lossless.saying(())
    yield from (card, switch)
    if isinstance(card, Known) and isinstance(switch, Known) and card.value != switch.value:
        ours, theirs = in_words("pfc", card.value), in_words("pfc", switch.value)
        yield Fault(f"the card has {ours}, but the switch port has {theirs}.", (card, switch))


def _trust(rail: Rail, switch_map: dict[int, Known[int]], catalog: Catalog) -> Check:
    card, switch = rail.port.get(CardQos, "trust"), port_setting(rail.leaf_port, "trust")
    yield from (card, switch)
    for end, trust in (("card", card), ("switch port", switch)):
        if isinstance(trust, Known) and "dscp" not in trust.value:
            said = f"the {end} has {in_words('trust', trust.value)}, but lossless RoCE needs DSCP."
            yield Fault(said, (trust,))
            return
    card_map = dscp_map(rail.port)
    for dscp in (_roce_dscp(rail, catalog), int(catalog.threshold("cnp-dscp"))):
        ours, theirs = card_map.get(dscp), switch_map.get(dscp)
        if not (ours and theirs):
            lacking = rail.leaf if ours else rail.port
            yield lacking.doubt(DscpPriority, f"the priority of DSCP {dscp} was not read")
        elif ours.value != theirs.value:
            said = f"the card gives DSCP {dscp} priority {ours.value}, but the switch gives it"
            yield Fault(f"{said} priority {theirs.value}.", (ours, theirs))
        else:
            yield from (ours, theirs)


def _marks(rail: Rail, switch_map: dict[int, Known[int]], catalog: Catalog) -> Check:
    tos, pfc = _marking(rail, "tos"), port_setting(rail.leaf_port, "pfc")
    if isinstance(tos, Known) and tos.value:
        yield tos
        priority, paused = switch_map.get(tos.value // 4), value_of(pfc)
        if priority and paused and priority.value not in paused:
            yield Fault(
                f"the card marks RoCE with DSCP {tos.value // 4} (ToS {tos.value}). The switch "
                f"gives that priority {priority.value}, but has {in_words('pfc', paused)}.",
                (tos, priority, pfc),
            )
    yield (cnp := _marking(rail, "cnp_dscp"))
    if not isinstance(cnp, Known):
        return
    usual = int(catalog.threshold("cnp-dscp"))
    ours, strict = switch_map.get(cnp.value), switch_map.get(usual)
    if cnp.value == catalog.threshold("operator-cnp-dscp"):
        reason = "which the NIC Configuration Operator documents; its fit here is not confirmed"
        yield Unread(f"congestion notices have DSCP {cnp.value}, {reason}")
    elif ours and strict and ours.value != strict.value:
        yield Fault(
            f"the card marks congestion notices with DSCP {cnp.value}, which the switch gives "
            f"priority {ours.value}. Expected: DSCP {usual}, priority {strict.value}.",
            (cnp, ours, strict),
        )


def _marking(rail: Rail, field: str) -> Value[int]:
    return rail.card.get(Marking, field, pci=rail.port.pci or "")


def _roce_dscp(rail: Rail, catalog: Catalog) -> int:
    """The DSCP that the card gives RoCE; or the usual one, where each job sets its own."""
    tos = value_of(_marking(rail, "tos"))
    return tos // 4 if tos else int(catalog.threshold("roce-dscp"))
