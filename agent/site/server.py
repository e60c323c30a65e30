"""A server, as its host and its iDRAC see it, and its GPUs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from sitesweep.catalog.entries import ServerModel
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.platform import reads_giving
from sitesweep.collectors.platforms import all_platforms
from sitesweep.collectors.read import Want
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.facts.host import Bios, GpuDevice, NumaNodes, OsRelease
from sitesweep.parsers.facts.idrac import Cpld, IdracFirmware, LogRecord, ServerState
from sitesweep.parsers.facts.redfish import IdracGpu
from sitesweep.parsers.versions import Version
from sitesweep.site import software
from sitesweep.site.card import Card, CardPort
from sitesweep.site.index import FactView, subject_name
from sitesweep.site.subject import Device, Part, concluded, read_as
from sitesweep.site.value import Absent, Known, Unread, Value, first_unread, value_of

_NO_IDRAC = Absent(
    "the inventory lists no iDRAC for the server",
    step="Add the iDRAC to the inventory and sweep again, or import its output.",
)


@dataclass(kw_only=True, eq=False, repr=False)
class Gpu(Part):
    """A GPU. Its name is its PCI address, where that was read."""

    noun = "gpu"
    device: "Server"

    model = read_as(str, GpuDevice, "name")


class MissingCards(NamedTuple):
    """Cards of one family that a server's iDRAC lists, and its host does not see."""

    number: int
    among: list[Card]
    """The iDRAC's cards that match none of the host's. More than `number` where MACs are unread."""


@dataclass(kw_only=True, eq=False, repr=False)
class Server(Device):
    catalog: Catalog
    endpoints: tuple[str, ...] = ()
    """Every endpoint that went into it: its host, its iDRAC, its cards' Arm sides."""
    hostname: str | None = None
    idrac_name: str | None = None
    """The endpoint of its iDRAC. With no host listed, that is also `name`."""
    has_host: bool = True
    """False where only its iDRAC is listed."""
    idrac_doubt: Unread | None = None
    """Why a listed iDRAC that joins no host may still be its own."""
    cards: list[Card] = field(default_factory=list)
    cards_unread: Unread | None = None
    """Why the host's list of cards may lack members."""
    missing_cards: list[MissingCards] = field(default_factory=list)
    bare_ports: list[CardPort] = field(default_factory=list)
    """Ports with no listed interface: InfiniBand without IPoIB, or those of pasted output."""
    macs: frozenset[str] = frozenset()
    """Of all its interfaces and its iDRAC, NVIDIA's or not."""
    plans_dse: bool = False
    """A proposal puts VMware DSE on it."""
    arm_side: Value[Version] | None = None
    """Its BFB, where this "host" is a BlueField's Arm side that joins no listed server."""

    bios = read_as(str, Bios, "version")
    idrac = read_as(Version, IdracFirmware, "version")
    cpld = read_as(Version, Cpld, "version")
    numa_nodes = read_as(int, NumaNodes, "count")
    doca = concluded(software.doca)
    doca_profile = concluded(software.doca_profile)
    driver = concluded(software.loaded_driver)
    driver_on_disk = concluded(software.driver_on_disk)

    @concluded
    def os(self) -> Value[str]:
        return self.get(OsRelease, "title") if self.has_host else self.get(ServerState, "os")

    @concluded
    def log(self) -> Value[tuple[Known[LogRecord], ...]]:
        return self.every(LogRecord)

    @concluded
    def idrac_card_count(self) -> Value[int]:
        """How many NVIDIA cards its iDRAC lists. It is set when an iDRAC is joined."""
        return self.unasked(Want(Cpld))

    @concluded
    def gpus(self) -> Value[tuple[Gpu, ...]]:
        listed, host = self.every(GpuDevice), self.views[0]
        is_missing = isinstance(listed, Unread) and listed.trouble is Trouble.NOT_INSTALLED
        if is_missing and host.answered_in_full(Want(GpuDevice)):
            return Absent("nvidia-smi is not installed", listed.evidence)
        if not isinstance(listed, Known):
            return listed
        if not listed.value:
            return Absent("it has no NVIDIA GPU", listed.evidence, listed.basis)
        # Each source lists them all, so only the one that settled the list names them.
        own = [known for known in listed.value if known.source == listed.source]
        return listed.saying(tuple(self._gpu(known, number) for number, known in enumerate(own)))

    @concluded
    def idrac_gpus(self) -> Value[tuple[Known[IdracGpu], ...]]:
        """The NVIDIA GPUs that its iDRAC lists over Redfish."""
        listed = self.every(IdracGpu)
        if not isinstance(listed, Known):
            return listed
        # Its processors and its video controllers are two lists of the same GPUs.
        lists = [
            [k for k in listed.value if k.value.listed_as == way] for way in ("processor", "video")
        ]
        gpus = max(lists, key=len)
        return gpus[0].saying(tuple(gpus)) if gpus else Absent("none is listed", listed.evidence)

    @property
    def catalog_entry(self) -> ServerModel | None:
        """What the catalog says of its model."""
        name = self.catalog.server_in(value_of(self.model) or "")
        return self.catalog.servers[name] if name else None

    @property
    def card_ports(self) -> list[CardPort]:
        return [port for card in self.cards for port in card.ports]

    @property
    def ports_unread(self) -> Unread | None:
        """Why it may have more ports than its cards list."""
        lacks = (self.cards_unread, *(card.ports_unread for card in self.cards))
        return next(filter(None, lacks), None)

    def parts(self, kind: type[Part]) -> tuple[Sequence[Part], Unread | None]:
        if kind is Gpu:
            return value_of(self.gpus) or (), first_unread(self.gpus)
        if kind is Card:
            return self.cards, self.cards_unread
        if issubclass(CardPort, kind):
            return self.card_ports, self.ports_unread
        return (), None

    def views_listing(self, wanted: Want) -> list[FactView]:
        """An iDRAC that was read both ways lists everything twice, so one whole list is taken."""
        ways = [view for view in self.views if view.index.platform.controller]
        if len(ways) < 2 or len(ways := [view for view in ways if view.reads(wanted)]) < 2:
            return self.views
        best = next((view for view in ways if not view.gap(wanted)), ways[0])
        return [view for view in self.views if view is best or view not in ways]

    def asks(self, wanted: Want) -> bool:
        return super().asks(wanted) or (bool(self.views) and _an_idrac_gives(wanted))

    def unasked(self, wanted: Want) -> Absent | Unread:
        if not self.has_host:
            return Unread(
                "only the iDRAC was read, not its host",
                self.name,
                step="Add each iDRAC's host to the inventory, and sweep again.",
            )
        if self.views and _an_idrac_gives(wanted):
            return self.idrac_doubt or _NO_IDRAC
        return super().unasked(wanted)

    def _gpu(self, known: Known[GpuDevice], number: int) -> Gpu:
        fact = known.value
        names, slots = tuple(map(subject_name, fact.names())), {"pci": fact.pci} if fact.pci else {}
        views = [
            FactView(view.index, names, slots, unlisted="it does not list this GPU")
            for view in self.views
        ]
        views[0].matched[GpuDevice] = [
            pair for pair in views[0].index.found(GpuDevice) if pair[1] is fact
        ]
        name = fact.pci or f"GPU{number if fact.index is None else fact.index}"
        return Gpu(name=name, device=self, views=views, evidence=known.evidence)


@cache
def _an_idrac_gives(wanted: Want) -> bool:
    return any(reads_giving(each, wanted) for each in all_platforms() if each.controller)
