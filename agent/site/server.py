"""A server, as its host and its iDRAC see it, and its cards."""

from dataclasses import dataclass, field
from enum import StrEnum

from sitesweep.parsers.network import Neighbour, Optic
from sitesweep.parsers.versions import Doca, Firmware, Ofed, Version
from sitesweep.site.device import Device
from sitesweep.site.value import NOT_STATED, Evidence, Known, Unread, Value

BLUEFIELD_3 = "bluefield-3"


class Mode(StrEnum):
    NIC = "nic"
    DPU = "dpu"


@dataclass(kw_only=True, slots=True, eq=False)
class CardPort:
    name: str
    """The host's interface."""
    pci: str | None = None
    mac: Known[str] | None = None
    """The one that it was made with."""
    assumed_mac: Known[str] | None = None
    """The one that it sends from, where a bond or the administrator gave it another."""
    addresses: tuple[str, ...] = ()
    """With their prefix lengths."""
    master: str | None = None
    """The bond or bridge that it is in."""
    mtu: int | None = None
    up: Value[bool]
    speed_mbps: Value[int]
    optic: Value[Optic]
    neighbours: list[Known[Neighbour]] = field(default_factory=list)


@dataclass(kw_only=True, slots=True, eq=False)
class Card:
    """One card, however many PCI functions it has."""

    id: str
    """The PCI address of its first function; the slot, where only the iDRAC sees it."""
    family: str | None
    """`connectx-8`, `bluefield-3`, `connectx-4-lx`: its component is `<family>-firmware`."""
    evidence: tuple[Evidence, ...] = ()
    """That it is there."""
    pci_id: str | None = None
    sku: Value[str] = NOT_STATED
    """`B3140H`, as the catalog names it."""
    psid: Value[str] = NOT_STATED
    part_number: Value[str] = NOT_STATED
    serial: Value[str] = NOT_STATED
    base_mac: Value[str] = NOT_STATED
    """Its first port's, as the firmware tools give it."""
    sourcing: Value[str] = NOT_STATED
    """`dell`, `dell-partner` or `nvidia-channel`."""
    running: Value[Firmware] = NOT_STATED
    flashed: Value[Firmware] = NOT_STATED
    """Unread where the source gives only the running version."""
    mode: Value[Mode] = NOT_STATED
    """Absent on a card that has no modes; likewise `next_mode`."""
    next_mode: Value[Mode] = NOT_STATED
    bfb: Value[Version] = NOT_STATED
    aux_power: Value[bool] = NOT_STATED
    """Known only from a proposal, or from an rshim log that says that it is missing."""
    role: Value[str] = NOT_STATED
    """`east-west` or `north-south`. Only a proposal states it."""
    numa_node: int | None = None
    seen_by_host: bool = True
    """False for one that only the iDRAC lists, as a card that failed to train."""
    planned: bool = False
    """A proposal adds it, or changes its firmware."""
    count: int | None = 1
    """How many like cards one line of a proposal stands for."""
    ports: list[CardPort] = field(default_factory=list)
    ports_unread: Unread | None = None


@dataclass(frozen=True, slots=True)
class Driver:
    """An mlx5 driver."""

    ofed: Ofed | None
    """None for the inbox driver."""
    detail: str = field(default="", compare=False)
    """What `modinfo` or `ethtool -i` says of an inbox driver."""


@dataclass(frozen=True, slots=True)
class Gpu:
    name: str
    pci: str | None = None
    numa_node: int | None = field(default=None, compare=False)
    nearest_nics: tuple[str, ...] = field(default=(), compare=False)
    """RDMA devices, such as `mlx5_0`. With `numa_node`, empty where the topology is unread."""


@dataclass(frozen=True, slots=True)
class LogEntry:
    """A record of the Lifecycle Log."""

    message_id: str
    timestamp: str
    message: str
    evidence: tuple[Evidence, ...]
    severity: str | None = None
    fqdd: str | None = None
    """The part that it is about, such as `NIC.Slot.40-1-1`."""


@dataclass(kw_only=True, eq=False)
class Server(Device):
    endpoints: tuple[str, ...] = ()
    """Every endpoint that went into it: its host, its iDRAC, its cards' Arm sides."""
    hostname: str | None = None
    host: str | None = None
    """Its address in the inventory."""
    idrac_name: str | None = None
    """The endpoint of its iDRAC. With no host listed, that is also `name`."""
    has_host: bool = True
    """False where only its iDRAC is listed."""
    bios: Value[Version] = NOT_STATED
    idrac: Value[Version] = NOT_STATED
    cpld: Value[Version] = NOT_STATED
    """Absent where no iDRAC is listed for it."""
    os: Value[str] = NOT_STATED
    cards: list[Card] = field(default_factory=list)
    cards_unread: Unread | None = None
    """Why the host's list of cards may lack members."""
    idrac_card_count: Value[int] = NOT_STATED
    """How many NVIDIA cards its iDRAC lists. Absent where no iDRAC is listed for it."""
    addresses: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By interface, bonds and bridges too."""
    macs: frozenset[str] = frozenset()
    """Of all its interfaces and its iDRAC, NVIDIA's or not."""
    driver: Value[Driver] = NOT_STATED
    doca: Value[Doca] = NOT_STATED
    doca_profile: Value[str] = NOT_STATED
    nccl: Value[Version] = NOT_STATED
    dts: Value[Version] = NOT_STATED
    netq: Value[Version] = NOT_STATED
    driver_on_disk: Value[Driver] = NOT_STATED
    """It is asked for only where there is no DOCA package or no OFED driver loaded."""
    gpus: Value[tuple[Gpu, ...]] = NOT_STATED
    numa_nodes: Value[int] = NOT_STATED
    log: Value[tuple[LogEntry, ...]] = NOT_STATED
    """Absent where no iDRAC is listed for it."""
    plans_dse: bool = False
    """A proposal puts VMware DSE on it."""
    arm_side: Value[Version] | None = None
    """Its BFB, where this "host" is a BlueField's Arm side that joins no listed server."""
