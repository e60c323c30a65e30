"""The way between a host's GPUs and cards: its PCIe links, ACS, and GPUDirect RDMA."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import want
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.gpu import (
    GpuModule,
    GpuStatus,
    Kernel,
    PciBridge,
    PciLimit,
    PciLink,
    PeerMemory,
)
from sitesweep.parsers.facts.host import pci_address
from sitesweep.parsers.versions import Version
from sitesweep.rules.health.gpu_results import each_host, gpus_of, naming_parts
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.counters import counter
from sitesweep.site.gpus import is_guest
from sitesweep.site.server import Gpu, Server
from sitesweep.site.subject import Part
from sitesweep.site.value import Absent, Known, Unread, first_unread, value_of

_GT_PER_S = {1: 2.5, 2: 5.0, 3: 8.0, 4: 16.0, 5: 32.0, 6: 64.0}
_WORKING = ("P0", "P1", "P2")
_GUEST = Unread("it is a virtual machine, which does not see the real PCIe links and bridges")
_IDLE = Unread("an idle GPU slows its PCIe link down: read it again while a job runs")

Links = dict[str, Known[PciLink]]


def _gpus(server: Server) -> list[Gpu]:
    return gpus_of(server, want(GpuStatus), want(PciLink, kind="gpu"))


def _cards(server: Server) -> list[Card]:
    """The cards that its host sees. Pasted output may name some that no list has."""
    cards = {card.name[:-2]: card for card in server.cards if card.seen_by_host}
    for kind in (PciLink, PciLimit) if server.cards_unread else ():
        for known in server.all(kind, kind="card"):
            pci = known.field("pci").value
            cards.setdefault(pci[:-2], Card(name=pci[:-1] + "0", device=server, family=None))
    return list(cards.values())


@rule("pcie-link")
@naming_parts
@for_each(each_host)
def pcie_link(server: Server, catalog: Catalog) -> Iterator[Result]:
    parts = [*_gpus(server), *_cards(server)]
    if parts and is_guest(server):
        yield unknown(server, "", _GUEST)
        return
    if because := first_unread(server.gpus, server.cards_unread):
        yield unknown(server, "", because)
    links = {k.value.pci: k for k in reversed(server.all(PciLink)) if k.value.speed}
    limits = {known.value.pci[:-2]: known for known in server.all(PciLimit)}
    for part in parts:
        # The kernel's note is from boot time, so the present state outranks it.
        limit = None if part.name in links else limits.get(part.name[:-2])
        if limit and (failure := _limited(part, limit, catalog)):
            yield failure
        else:
            yield from _way_up(part, links, catalog)
        if isinstance(part, Gpu):
            yield from _replays(part, catalog)


def _way_up(part: Part, links: Links, catalog: Catalog) -> Iterator[Result]:
    """Judge the part's own link, and each one above it, up to the first that is too slow."""
    lower = _own_link(part, links)
    if not lower or not (lower.value.max_speed and lower.value.max_width):
        reason = "the PCIe link of a GPU or card is not among those that were read"
        yield unknown(part, "", part.device.gap(PciLink) or Unread(reason))
        return
    rated = lower.value.max_speed, lower.value.max_width
    seen: set[str] = set()
    while lower and lower.value.pci not in seen:
        link, upper = lower.value, links.get(lower.value.above or "")
        best = _best_of(link, upper.value if upper else link)
        is_own = not seen
        seen.add(link.pci)
        if not (link.speed and link.width):
            yield unknown(part, "", Unread("a PCIe link's width was not read"))
        elif is_own and isinstance(part, Gpu) and link.speed < best[0] and not _is_working(part):
            yield unknown(part, "", _IDLE)
        else:
            now = link.speed, link.width
            is_degraded = bool(upper) and (now[0] < best[0] or now[1] < best[1])
            if _falls_short(now, rated, catalog, is_degraded):
                which = "the PCIe link" if is_own else f"the PCIe link above it, at {link.pci},"
                yield _slow(part, which, now, best if is_degraded else rated, lower, upper)
                return
        # The link inside a switch is no real one, so the next is that of its upstream port.
        lower = links.get(upper.value.above or "") if upper else None
    own = links.get(part.name)
    if own:
        yield passed(part, "", own.field("speed"))
    else:
        yield unknown(part, "", part.device.gap(PciLink) or Unread("its bridges were not read"))


def _own_link(part: Part, links: Links) -> Known[PciLink] | None:
    """The part's own link. A working GPU's is from nvidia-smi, which reads it with the load."""
    own = links.get(part.name)
    known = part.get(GpuStatus) if isinstance(part, Gpu) else None
    if not isinstance(known, Known) or (own and not _is_working(part)):
        return own
    status = known.value
    link = PciLink(
        pci=part.name,
        above=own.value.above if own else None,
        speed=_GT_PER_S.get(status.generation or 0),
        width=status.width,
        max_speed=own.value.max_speed if own else _GT_PER_S.get(status.max_generation or 0),
        max_width=own.value.max_width if own else status.max_width,
        line=status.line,
        lines={"speed": status.line_of("generation"), "width": status.line_of("width")},
    )
    return known.saying(link) if link.speed else own


def _is_working(gpu: Part) -> bool:
    status = value_of(gpu.get(GpuStatus))
    return bool(status and status.idle is False and status.performance_state in _WORKING)


def _best_of(one: PciLink, other: PciLink) -> tuple[float, int]:
    """The speed and width that both ends of a link can do."""
    return (
        min(one.max_speed or 0, other.max_speed or 0),
        min(one.max_width or 0, other.max_width or 0),
    )


def _falls_short(
    now: tuple[float, int], rated: tuple[float, int], catalog: Catalog, is_degraded: bool = False
) -> bool:
    speed = rated[0] if is_degraded else min(rated[0], catalog.threshold("pcie-server-speed"))
    return rated[1] >= catalog.threshold("pcie-fewest-lanes") and now[0] * now[1] < speed * rated[1]


def _slow(
    part: Part,
    which: str,
    now: tuple[float, int],
    expected: tuple[float, int],
    lower: Known[PciLink],
    upper: Known[PciLink] | None,
) -> Result:
    summary = f"{which} runs at {_shown(*now)}, below {_shown(*expected)}."
    fields = ("width", "speed") if now[1] < expected[1] else ("speed", "width")
    proof = tuple(map(lower.field, fields))
    if upper and now == _best_of(lower.value, upper.value):
        summary += " The slot or PCIe switch can do no more."
        return failed(part, summary, *proof, upper.field("max_speed"), severity="warning")
    return failed(part, summary, *proof)


def _limited(part: Part, known: Known[PciLimit], catalog: Catalog) -> Result | None:
    limit = known.value
    now, rated = (limit.speed, limit.width), (limit.max_speed, limit.max_width)
    is_idle = isinstance(part, Gpu) and limit.speed == _GT_PER_S[1]
    if is_idle or not _falls_short(now, rated, catalog):
        return None
    summary = f"at boot, the PCIe link at {limit.at} ran at {_shown(*now)}, below {_shown(*rated)}."
    return failed(part, summary, known)


def _shown(speed: float, width: int) -> str:
    return f"{speed:g} GT/s x{width}"


def _replays(gpu: Gpu, catalog: Catalog) -> Iterator[Result]:
    replays, status = counter(gpu, GpuStatus, "replays"), value_of(gpu.get(GpuStatus))
    if not isinstance(replays, Known):
        yield unknown(gpu, "", replays)
    elif status and status.max_width:
        count = replays.value
        faster = max(1, _GT_PER_S.get(status.max_generation or 0, 0) / _GT_PER_S[5])
        limit = catalog.threshold("pcie-replays-a-lane-minute") * status.max_width * faster
        if count.number <= limit * max(1, (count.seconds or 0) / 60):
            return
        if count.seconds:
            summary = f"PCIe replays: {count}. The limit is {limit:.0f} a minute."
            yield failed(gpu, summary, replays, severity="warning", source="nv-dcgm")
        else:
            yield unknown(gpu, "", Unread("PCIe replays were counted over an unknown time"))


def _gpus_and_cards(server: Server) -> tuple[list[Gpu], list[Card], Unread | None]:
    """Both kinds of part; and, where one kind is lacking, why the host may still have it."""
    gpus, cards = _gpus(server), _cards(server)
    doubts = (gpus or first_unread(server.gpus), cards or server.cards_unread)
    lacks = [doubt for doubt in doubts if isinstance(doubt, Unread)]
    return gpus, cards, lacks[0] if lacks and all(doubts) else None


@rule("pcie-acs")
@naming_parts
@for_each(each_host)
def acs(server: Server) -> Iterator[Result]:
    gpus, cards, because = _gpus_and_cards(server)
    bridges = {known.value.pci: known for known in reversed(server.all(PciBridge))}
    if gpus and cards:
        because = _GUEST if is_guest(server) else None if bridges else server.gap(PciBridge)
    if because:
        yield unknown(server, "", because)
        return
    above_cards = [_above(card, bridges) for card in cards]
    for gpu in gpus if cards and bridges else ():
        above_gpu = _above(gpu, bridges)
        between = [bridges[pci] for pci in _between(above_gpu, above_cards)]
        if turned_on := [bridge for bridge in between if bridge.value.acs]:
            summary = (
                "ACS is on between the GPU and its network card, so traffic detours by the CPU."
            )
            yield failed(gpu, summary, *turned_on)
        elif not all(bridge.value.is_express for bridge in between):
            yield unknown(gpu, "", server.doubt(PciBridge, "lspci shows ACS only to root"))
        elif not (above_gpu and all(above_cards)):
            yield unknown(gpu, "", server.doubt(PciBridge, "not every PCI bridge was read"))
        elif between:
            yield passed(gpu, "", *between)


def _above(part: Part, bridges: dict[str, Known[PciBridge]]) -> set[str]:
    """The bridges between the part and the CPU."""
    if not pci_address(part.name):
        return set()
    domain, bus, _ = part.name.split(":")
    number = int(bus, 16)
    return {
        pci
        for pci, known in bridges.items()
        if known.value.first_bus <= number <= known.value.last_bus and pci.startswith(f"{domain}:")
    }


def _between(above_gpu: set[str], above_cards: list[set[str]]) -> list[str]:
    """The bridges between a GPU and its nearest cards. None, if they meet only at the CPU."""
    shared = max(len(above_gpu & above) for above in above_cards)
    nearest = [above for above in above_cards if shared and len(above_gpu & above) == shared]
    return sorted({pci for above in nearest for pci in above_gpu ^ above})


@rule("gpudirect")
@for_each(each_host)
def gpudirect(server: Server, catalog: Catalog) -> Result | None:
    gpus, cards, because = _gpus_and_cards(server)
    if not (gpus and cards):
        return unknown(server, "", because) if because else None
    peer, is_open = server.get(PeerMemory), server.get(GpuModule, "is_open")
    if isinstance(peer, Known):
        return passed(server, "", peer)
    kernel, oldest = server.get(Kernel, "release"), Version(catalog.dma_buf.kernel)
    lacks = ["the GPU driver is not the open one"] * (value_of(is_open) is False)
    if isinstance(kernel, Known) and Version(".".join(kernel.value.split(".")[:2])) < oldest:
        lacks.append(f"kernel {kernel.value} is older than {oldest}")
    if lacks and isinstance(peer, Absent):
        summary = f"nvidia_peermem is not loaded, and DMA-BUF cannot serve: {listing(lacks)}."
        return failed(server, summary, peer, is_open, kernel)
    if because := first_unread(is_open, kernel, peer if lacks else None):
        return unknown(server, "", because)
    return passed(server, "", is_open, kernel)
