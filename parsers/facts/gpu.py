"""What a host says of its GPUs' health, and of the PCIe links to its GPUs and cards."""

import re
from typing import Literal

from sitesweep.parsers.fact import Counted, Fact, Key, Volatile, VolatileFact
from sitesweep.parsers.text import numbered

NO_DRIVER = "NVIDIA-SMI has failed"
_DRIVER_FAILURES = (NO_DRIVER, "Failed to initialize NVML", "Unable to determine the dev")
DRIVER_FAILURE = re.compile("|".join(_DRIVER_FAILURES))


def driver_failures(text: str) -> list[tuple[int, str]]:
    """The numbered lines on which nvidia-smi says that the driver, or a GPU, does not answer."""
    lines = numbered(text) if any(words in text for words in _DRIVER_FAILURES) else ()
    return [(number, line) for number, line in lines if DRIVER_FAILURE.search(line)]


class GpuOnBus(Fact):
    pci: str
    answers: bool
    """False for one that has fallen off the bus, whose registers all read as ones."""


class GpuStatus(Fact):
    """One GPU in `nvidia-smi -q`. A pasted fragment may not name it."""

    pci: str | None = None
    vbios: str | None = None
    persistence: bool | None = None
    mig: bool | None = None
    virtualization: str | None = None

    recovery_action: str | None = None
    reset_required: bool | None = None
    remap_pending: bool | None = None
    remap_failed: bool | None = None
    sram_threshold_exceeded: bool | None = None
    dram_errors: Counted[int | None] = None
    """Like the SRAM errors: uncorrectable, and since the driver was loaded."""
    sram_errors: Counted[int | None] = None
    sram_parity_errors: Counted[int | None] = None

    fabric_state: str | None = None
    fabric_status: str | None = None

    performance_state: Volatile[str | None] = None
    idle: Volatile[bool | None] = None
    hardware_slowdown: Volatile[bool | None] = None
    hardware_thermal: Volatile[bool | None] = None
    software_thermal: Volatile[bool | None] = None
    power_brake: Volatile[bool | None] = None

    generation: Volatile[int | None] = None
    max_generation: int | None = None
    width: int | None = None
    max_width: int | None = None
    replays: Counted[int | None] = None


class NvLinks(Fact):
    named_by = ("index",)

    index: int
    model: str
    gb_per_s: dict[str, float] | None = None
    """By link. It is 0 for an inactive one."""
    all_inactive: bool | None = None


class NvLinkErrors(Fact):
    """A GPU's error counters, by link."""

    named_by = ("index",)

    index: int
    replay: Counted[dict[str, int] | None] = None
    recovery: Counted[dict[str, int] | None] = None
    crc: Counted[dict[str, int] | None] = None

    @property
    def replay_total(self) -> int | None:
        return sum(self.replay.values()) if self.replay else None

    @property
    def recovery_total(self) -> int | None:
        return sum(self.recovery.values()) if self.recovery else None

    @property
    def crc_total(self) -> int | None:
        return sum(self.crc.values()) if self.crc else None


class Xid(VolatileFact):
    """An error that the GPU driver wrote to the kernel's log."""

    pci: str
    number: int
    action: str | None = None
    """The recovery action, where the line names one."""


class XidLog(VolatileFact):
    """A kernel log from which no Xid was left out."""


class GpuModule(Fact):
    """The GPU driver that is loaded."""

    is_open: bool
    version: str | None = None


class PeerMemory(Fact):
    """A loaded module that lets a card reach a GPU's memory."""

    name: Key[str]


class Kernel(Fact):
    release: str


class Hypervisor(Fact):
    """What runs this host, which is a virtual machine."""

    name: str


class PciLink(Fact):
    """A PCI function's link. Speeds are in GT/s."""

    pci: str
    kind: Literal["gpu", "card"] | None = None
    above: str | None = None
    """The bridge that it hangs from."""
    speed: Volatile[float | None] = None
    width: int | None = None
    max_speed: float | None = None
    max_width: int | None = None


class PciLimit(VolatileFact):
    """The kernel's note of the slowest link on the way to a function."""

    pci: str
    kind: Literal["card"] | None = None
    at: str
    speed: float
    width: int
    max_speed: float
    max_width: int


class PciBridge(Fact):
    pci: str
    first_bus: int
    last_bus: int
    is_express: bool | None = None
    """True where its PCIe capabilities were read, which takes root."""
    acs: bool | None = None
    """Whether ACS source validation is on."""
