"""Links whose speed or MTU differs from their far end's, or from that of links like them."""

from collections.abc import Callable, Hashable, Iterator
from functools import cache

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import counted
from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.parsers.facts.network import SwitchPort
from sitesweep.parsers.facts.storage import ExternalInterface, InternalNetwork
from sitesweep.rules.health.cable_results import (
    Fault,
    Seen,
    for_each_cable,
    if_read,
    is_down,
    name_in,
)
from sitesweep.rules.health.like_ports import LikePorts, Rails, Usual
from sitesweep.rules.rule import Result, rule
from sitesweep.site.cables import Cable, End, StoragePort
from sitesweep.site.card import CardPort
from sitesweep.site.model import Site
from sitesweep.site.storage import BACK_END_NETWORKS
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Unread, Value, preferred, value_of

_NOTHING_LIKE_IT = Unread("a link has no like links to compare its speed with")


@rule("link-speed")
def link_speed(site: Site, catalog: Catalog) -> Iterator[Result]:
    like, cables = LikePorts(site), site.cables

    @cache
    def speed_of(end: End) -> Value[int]:
        return preferred(each.speed_mbps for each in cables.of[end].ends)

    @cache
    def usual_on(rails: Rails) -> Usual | None:
        return Usual.of(speed_of(p) for card in rails.cards for p in card if value_of(p.up))

    def kind_of(end: End) -> Hashable:
        """What like links share: their two switches; or their port and their switch's model."""
        far = cables.far(end)
        if isinstance(end, PanelPort):
            return frozenset((end.device, far.device)) if far else end
        return like.place(end), far and value_of(far.device.model)

    usual = _usual_by(site, kind_of, speed_of)

    def judge(cable: Cable) -> Iterator[Seen]:
        if not _is_judged(cable):
            return
        end = cable.ends[0]
        yield (speed := speed_of(end))
        if not isinstance(speed, Known):
            return
        others, rails = usual[kind_of(end)], like.rails.get(end)
        own = usual_on(rails) if rails else None
        if others and speed.value < others.example.value:
            yield _slower(speed, others, "like link")
        elif rails and own and speed.value < own.example.value and rails.are_short(own.count):
            yield _slower(speed, own, "other rail")
        elif not (others or own):
            yield _NOTHING_LIKE_IT

    return for_each_cable(site, judge)


def _is_judged(cable: Cable) -> bool:
    """Whether it is not down, nor to an unknown device, whose settings are not ours to judge."""
    end = cable.ends[0]
    return not (is_down(cable) or (isinstance(end, PanelPort) and not cable.far(end)))


def _slower(speed: Known[int], usual: Usual, noun: str) -> Fault:
    expected = f"{usual.example.value / 1000:g}G is expected, as on {counted(usual.count, noun)}"
    return Fault(f"It runs at {speed.value / 1000:g}G; {expected}.", (speed, usual.example))


@rule("link-mtu")
def link_mtu(site: Site, catalog: Catalog) -> Iterator[Result]:
    like = LikePorts(site)
    usual = _usual_by(site, like.place, _mtu)

    def judge(cable: Cable) -> Iterator[Seen]:
        if not _is_judged(cable):
            return
        end = cable.ends[0]
        yield from map(_mtu, cable.ends)
        yield from _mismatch(cable, catalog)
        unusual = list(_unusual(cable, usual[like.place(end)])) if isinstance(end, CardPort) else []
        yield from unusual or (_too_small_for_rdma(cable, catalog) if end in like.rails else ())

    return for_each_cable(site, judge)


def _mismatch(cable: Cable, catalog: Catalog) -> Iterator[Fault]:
    known = [(end, mtu) for end in cable.ends if isinstance(mtu := _mtu(end), Known)]
    if len(known) < 2:
        return
    (small_end, small), (large_end, large) = sorted(known, key=lambda pair: pair[1].value)
    # A host may send less than its switch carries, and two switches may differ above jumbo size.
    is_harmless = not isinstance(small_end, PanelPort) or (
        isinstance(large_end, PanelPort) and small.value >= catalog.threshold("jumbo-mtu")
    )
    if small.value < large.value and not is_harmless:
        words = (
            f"{name_in(cable, small_end)} has MTU {small.value}, less than the {large.value} of"
            " its far end, so large packets are lost."
        )
        yield Fault(words, (small, large))


def _unusual(cable: Cable, usual: Usual | None) -> Iterator[Fault]:
    mtu = _mtu(cable.ends[0])
    if usual and isinstance(mtu, Known) and mtu.value != usual.example.value:
        words = (
            f"{name_in(cable, cable.ends[0])} has MTU {mtu.value}; the same port has"
            f" {usual.example.value} on {counted(usual.count, 'like host')}."
        )
        yield Fault(words, (mtu, usual.example))


def _too_small_for_rdma(cable: Cable, catalog: Catalog) -> Iterator[Fault]:
    rail, least = cable.ends[0], catalog.threshold("rail-mtu")
    active, most = (if_read(rail, PhysicalLink, field) for field in ("rdma_mtu", "most_rdma_mtu"))
    mtu = _mtu(rail)
    if active and most and active.value < most.value:
        yield Fault(f"RDMA uses MTU {active.value}; the card can use {most.value}.", (active,))
    # IPoIB's MTU is not that of RDMA.
    elif (
        isinstance(mtu, Known) and mtu.value < least and not rail.all(Interface, infiniband="True")
    ):
        yield Fault(f"A RoCE rail needs MTU {least:g} or more, and has {mtu.value}.", (mtu,))


def _mtu(end: End) -> Value[int]:
    if not isinstance(end, StoragePort):
        return end.get(SwitchPort if isinstance(end, PanelPort) else Interface, "mtu")
    if end.network in BACK_END_NETWORKS:
        return end.device.get(InternalNetwork, "mtu", name=str(end.network))
    return end.node.get(ExternalInterface, "mtu", nic=end.interface.value.name)


def _usual_by(
    site: Site, kind_of: Callable[[End], Hashable], value: Callable[[End], Value[int]]
) -> dict[Hashable, Usual | None]:
    live = (cable.ends[0] for cable in site.cables.all if not is_down(cable))
    return {kind: Usual.of(map(value, ends)) for kind, ends in grouped(live, kind_of).items()}
