"""The shape of each kind of entry. An overlay's entries have the same shapes."""

import datetime
import re
from typing import Annotated, Literal, get_args

from pydantic import Field

from sitesweep.catalog.spellings import UNDATED, Month, Speed, Speeds, Words
from sitesweep.inputs.forms import Form, listed, one_of
from sitesweep.parsers.versions import DriverTag, Firmware, Semver, Version

Severity = Literal["blocker", "gap", "warning", "note"]
Area = Literal["versions", "support", "health"]
Verdict = Literal["unsupported", "unqualified"]
Voice = Literal["Dell says", "NVIDIA states", "not confirmed"]
Ports = Annotated[dict[Speed, Annotated[int, Field(ge=1)]], Field(min_length=1)]
"""A switch's ports of one kind: the most links that they give at each speed, with breakout."""


class Source(Form):
    title: str
    as_of: str | None = None
    voice: Annotated[Voice, one_of("voice", get_args(Voice))] = "not confirmed"


class Sourced(Form):
    source: str
    seen: bool = False
    """We saw it in the document. Otherwise we have it second-hand."""
    quote: str | None = None
    """The document's own sentence, which only a user can paste."""


def stack_title(name: str) -> str:
    return re.sub(r"(?i)^spectrum-x-", "Spectrum-X ", name)


class StackRow(Sourced):
    id: str = ""
    date: Month
    """`unknown` puts it before every dated row."""
    source: str = "nv-stack"
    note: str | None = None
    components: dict[str, str] = Field(default_factory=dict)
    """Component id to version, on every GPU platform."""
    by_gpu: dict[str, dict[str, str]] = Field(default_factory=dict)
    """GPU model to the components that differ by platform."""
    published_components: int | None = None
    """How many the published row has, where we know fewer."""
    perhaps_pinned: Words = ()
    """Card families that may be among those that we do not know."""
    perhaps_newer: dict[str, str] = Field(default_factory=dict)
    """Components whose real pin may be newer than ours, each with the reason."""

    @property
    def title(self) -> str:
        """Its name as NVIDIA writes it: `Spectrum-X 2.3.1`."""
        return stack_title(self.id)

    @property
    def named(self) -> set[str]:
        return set(self.components).union(*self.by_gpu.values())

    @property
    def month(self) -> str | None:
        return None if self.date == UNDATED else self.date

    def pin_texts(self, component: str, gpu: str | None = None) -> set[str]:
        """Its pins on that GPU platform; with no `gpu`, those of every platform."""
        platforms = [self.by_gpu.get(gpu, {})] if gpu else list(self.by_gpu.values()) or [{}]
        texts = (pins.get(component) or self.components.get(component) for pins in platforms)
        return {each for text in texts if text for each in text.split(" or ")}

    def age_in_months(self, on: datetime.date) -> int | None:
        if self.month is None:
            return None
        year, month = map(int, self.month.split("-"))
        return (on.year - year) * 12 + on.month - month


class BackEndSwitch(Sourced):
    vendor: str
    source: str = "dell-h16346"
    also: Words = ()
    """How devices spell it."""
    native_gbe: Speeds = ()
    supported_gbe: Annotated[Speeds, Field(min_length=1)]
    end_of_life: datetime.date | None = None
    pin: Version | None = None
    """The Cumulus Linux release that it must run as a back end."""


class SwitchModel(Sourced):
    source: str = "ours"
    also: Words = ()
    """How devices spell it."""
    ports: Annotated[tuple[Ports, ...], Field(min_length=1)]


class EarliestCumulus(Sourced):
    source: str = "nv-cumulus-models"
    release: Version


class CumulusSeries(Sourced):
    source: str = "nv-cumulus-support"
    end_of_life: Month


class HostSystem(Sourced):
    source: str = "nv-doca-notes"
    also: Words = ()
    releases: Words


class Dse(Sourced):
    earliest_vsphere: str


class BackEndCard(Sourced):
    source: str = "dell-h16346"
    gbe: Speeds
    nodes: Words


class BackEnd(Sourced):
    excluded_nodes: Words
    excluded_front_end_gbe: Speed
    excluded_back_end_gbe: Speed
    performance_nodes: Words
    maybe_performance_nodes: Words
    performance_least_gbe: Speed
    infiniband_nodes: Words
    recommended_switch: str
    larger_switches: Words
    """To recommend, in this order, where that one lacks the ports or the speed."""
    breakout_gbe: Speeds
    recommended_gbe: Speed
    ways_out: tuple[str, ...]


class AdapterModel(Sourced):
    family: str
    kind: Annotated[Literal["dpu", "supernic"], one_of("kind", ("dpu", "supernic"))]
    psids: Words = ()
    gbe: Speed | None = None
    """Of one link."""
    aux_power: bool = False
    """It needs the 8-pin power cable."""
    watts: int | None = None
    ships_in: Annotated[Literal["nic", "dpu"], one_of("mode", ("nic", "dpu"))] | None = None
    description: str | None = None


class ServerModel(Sourced):
    gpus: Words = ()
    """The GPU models that it is sold with."""
    dpu_slots: tuple[str, ...] = ()
    dpu_slot_numbers: Words = ()
    design: str | None = None
    listed_adapters: tuple[str, ...] = ()
    not_confirmed: dict[str, str] = Field(default_factory=dict)
    """Adapter to what we could not confirm about it in this server."""


class NoMemory(Sourced):
    cpld: Annotated[tuple[Version, ...], listed()]
    idrac: Version
    firmware: Firmware
    servers: Words


class BlueField(Form):
    training_floor: Firmware
    training_message: str
    fatal_pcie_messages: Words
    no_memory: NoMemory
    supernic_unqualified_gpus: Words


class DocaRelease(Sourced):
    source: str = "nv-doca-policy"
    ofed_train: str
    firmware_minor: int | None = None
    cycle: int
    lts: bool = False


class DocaPolicy(Sourced):
    level_1_profiles: Words
    level_2_profiles: Words
    level_1_cycles: int
    unplaced_families: Words
    last_mlnx_ofed: Version
    last_undated_ofed_major: int
    horizon_families: Words
    horizon_release: Version


class OperatorWindow(Sourced):
    """The Kubernetes versions that an operator supports.

    Its key is a release (`25.3.0`), a series (`25.10`), or a series from a patch (`25.3.1+`).
    """

    oldest: Semver
    newest: Semver
    drivers: Words = ()
    """The DOCA-OFED tags that it ships, as an overlay gives them. They replace the catalog's."""


class ShippedDrivers(Sourced):
    """The DOCA-OFED tags of one Network Operator release."""

    drivers: Words
    lts_known: bool = True
    """False where we lack its LTS tag, so that a tag which is not listed may still be shipped."""

    def include(self, tag: str) -> bool:
        """Whether the tag names one of these drivers, in any spelling."""
        found, own = DriverTag.parse(tag), filter(None, map(DriverTag.parse, self.drivers))
        return tag in self.drivers or bool(found and any(map(found.same_driver, own)))


class Statement(Sourced):
    text: str


class Procedure(Sourced):
    """Where a vendor's document says how to change a component."""

    section: str | None = None
    caution: str | None = None
    """What the document warns of, to follow "It says that"."""


class Owner(Form):
    path: str
    """Whom to call."""
    vendor_statement: bool = False
    """False where the routing is ours."""


class Clearing(Form):
    """A fault of the Lifecycle Log, and the message that ends it. Both match in lower case."""

    fault: re.Pattern[str]
    recovery: re.Pattern[str]


class LifecycleLog(Sourced):
    not_hardware: Words
    """The starts of message ids that may be critical, and are no fault of the hardware."""
    clears: dict[str, Clearing]

    def raised_by(self, message: str) -> set[tuple[str, ...]]:
        """The faults that a message reports, each with the part that it names."""
        return _matching({name: each.fault for name, each in self.clears.items()}, message)

    def cleared_by(self, message: str) -> set[tuple[str, ...]]:
        return _matching({name: each.recovery for name, each in self.clears.items()}, message)


def _matching(patterns: dict[str, re.Pattern[str]], message: str) -> set[tuple[str, ...]]:
    text = " ".join(message.lower().split())
    found = ((name, pattern.search(text)) for name, pattern in patterns.items())
    return {(name, *filter(None, match.groups())) for name, match in found if match}


class Rule(Sourced):
    checks: str
    """What it looks at, to follow "Could not check"."""
    title: str
    """What holds when it passes."""
    fault: str
    """What is wrong when it fails, in a few plain words."""
    area: Annotated[Area, one_of("area", get_args(Area))]
    """A `health` rule that lacks its data is "not checked", and does not set the exit status."""
    topic: str
    severity: Annotated[Severity, one_of("severity", get_args(Severity))]
    verdict: Annotated[Verdict, one_of("verdict", get_args(Verdict))] | None = None
    fails_when: str
    risk: str | None = None
    """How a qualification plan warns of it."""
    remedy: str
    owner: str
    decision_names: Words = ()
    """The keys that a decision to accept it must give."""


class XidGroup(Sourced):
    numbers: Words
    meaning: str
    severity: Annotated[Severity, one_of("severity", get_args(Severity))] | None = None
    """None for Xids that need no action."""
    remedy: str = ""
    unless_remap_read: bool = False
    """`gpu-memory` judges it instead, where the GPU's row remapping was read."""


class NvLinkBoard(Sourced):
    links: int | None = None
    gb_per_s: float | None = None


class DmaBuf(Sourced):
    kernel: Annotated[str, Field(pattern=r"^[0-9]{1,3}\.[0-9]{1,3}$")]
    """The oldest that can do GPUDirect RDMA by DMA-BUF."""


class Threshold(Sourced):
    value: float
    why: str
