"""A lossless fabric drops no RoCE packets, and its cards send none again."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.links import PortCounters
from sitesweep.parsers.facts.roce import RETRY_COUNTERS, RdmaRetries, RoceDiscards
from sitesweep.rules.health.cable_results import Fault
from sitesweep.rules.health.roce.common import is_lossless, on_rails, unjudged
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.counters import Count, counter
from sitesweep.site.model import Link, Site
from sitesweep.site.roce import Fabric, GpuNetwork, Rail
from sitesweep.site.server import Server
from sitesweep.site.subject import Subject
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Absent, Known, Unread, Value, value_of

_LONGEST_UPTIME_DAYS = 3_650
_NO_UPTIME = Unread("a counter is not zero, and the uptime was not read: sweep with --watch")


@rule("roce-loss")
def roce_loss(site: Site, catalog: Catalog) -> Iterator[Result]:
    network = GpuNetwork(site)
    yield from unjudged(network.unjudged_hosts | network.unjudged_leaves)
    for fabric in network.fabrics:
        cables = list(_cables(fabric))
        cabled = {port.device for port, _, _ in cables}
        lacks = {s: lack for s in fabric.switches if (lack := _why_not_judged(s, s in cabled))}
        yield from (unknown(switch, "", lack) for switch, lack in lacks.items())
        for port, far, link in cables:
            if port.device not in lacks:
                yield from _discards(port, far, link, catalog.threshold("roce-discards-a-day"))
        for server, rails in fabric.rails.items():
            yield from (unknown(server, "", lacks[r.leaf]) for r in rails if r.leaf in lacks)
            lossless = [rail for rail in rails if rail.leaf not in lacks]
            yield from _retries(server, lossless, catalog.threshold("rdma-retries-a-day"))
            yield from _pause_storms(server, lossless, catalog.threshold("pause-storms-a-day"))


def _why_not_judged(switch: Switch, is_cabled: bool) -> Absent | Unread | None:
    lossless = is_lossless(switch)
    if not isinstance(lossless, Known):
        return lossless
    if not lossless.value:
        return Unread("the switch's RoCE mode is lossy, for which no limit on loss is confirmed")
    return None if is_cabled else Unread("no cable of the switch leads to a listed device")


def _cables(fabric: Fabric) -> Iterator[tuple[PanelPort, Subject, Link]]:
    """Each switch port of the fabric that is in use, with its far end."""
    for rails in fabric.rails.values():
        yield from ((rail.leaf_port, rail.port, rail.link) for rail in rails)
    for uplinks in fabric.uplinks.values():
        yield from ((uplink.port, uplink.far, uplink.link) for uplink in uplinks)


def _discards(port: PanelPort, far: Subject, link: Link, most: float) -> Iterator[Result]:
    for field, way in (("received", "from"), ("sent", "for")):
        count = counter(port, RoceDiscards, field)
        too_many = _too_many(count, most)
        if not isinstance(too_many, Known):
            yield unknown([port, far], "", too_many)
        elif too_many.value:
            summary = (
                f"{link.switch} {link.port} dropped RoCE packets {way} {link.peer} "
                f"{link.peer_port}: {value_of(count)}. A lossless fabric should drop none."
            )
            yield failed([port, far], summary, count, link)
        else:
            yield passed(port, "", count)


def _retries(server: Server, rails: list[Rail], most: float) -> Iterator[Result]:
    faults = []
    for rail in rails:
        high = {}
        for name in RETRY_COUNTERS:
            count = counter(rail.card, RdmaRetries, name, pci=rail.port.pci or "")
            too_many = _too_many(count, most)
            if not isinstance(too_many, Known):
                yield unknown([server, rail.leaf], "", too_many)
            elif too_many.value:
                high[f"{name}: {value_of(count)}"] = count
            else:
                yield passed(server, "", count)
        if high:
            said = f"the card had to send RDMA packets again ({'; '.join(high)})."
            faults.append((rail, Fault(said, tuple(high.values()))))
    yield from on_rails(faults)


def _pause_storms(server: Server, rails: list[Rail], most: float) -> Iterator[Result]:
    faults = []
    for rail in rails:
        count = counter(rail.port, PortCounters, "pause_storms")
        too_many = _too_many(count, most)
        if not isinstance(too_many, Known):
            yield unknown([server, rail.leaf], "", too_many)
        elif too_many.value:
            said = f"the card stalled and kept its link paused (pause storms: {value_of(count)})."
            faults.append((rail, Fault(said, (count,))))
    yield from on_rails(faults)


def _too_many(count: Value[Count], most_a_day: float) -> Value[bool]:
    """Whether a counter rose while it was watched, or has a total too high for its uptime."""
    if not isinstance(count, Known):
        return count
    number, days = count.value.number, count.value.days
    if count.value.is_rise or not number:
        return count.saying(number > 0)
    if days:
        return count.saying(number > most_a_day * max(1, days))
    return count.saying(True) if number > most_a_day * _LONGEST_UPTIME_DAYS else _NO_UPTIME
