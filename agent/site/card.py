"""An NVIDIA network card and its ports."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sitesweep.catalog.entries import AdapterModel
from sitesweep.collectors.read import Want
from sitesweep.parsers.facts.host import (
    CPU_MODEL,
    Adapter,
    Interface,
    LinkState,
    Mode,
    OperatingMode,
    Rshim,
    Setting,
)
from sitesweep.parsers.facts.idrac import NetworkFirmware
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.parsers.versions import Firmware, Version
from sitesweep.site.subject import Part, Port, concluded, read_as
from sitesweep.site.value import (
    Absent,
    Basis,
    Known,
    Unread,
    Value,
    preferred,
    to_find_out,
    value_of,
)

if TYPE_CHECKING:
    from sitesweep.site.server import Server

BLUEFIELD_3 = "bluefield-3"
_DELL_PSID = "DEL"


@dataclass(kw_only=True, eq=False, repr=False)
class CardPort(Port):
    """A port of a card. Its name is the host's interface."""

    pci: str | None = None
    mac: Known[str] | None = None
    """The one that it was made with."""
    assumed_mac: Known[str] | None = None
    """The one that it sends from, where a bond or the administrator gave it another."""
    addresses: tuple[str, ...] = ()
    """With their prefix lengths."""
    master: str | None = None
    """The bond or bridge that it is in."""

    @concluded
    def up(self) -> Value[bool]:
        said = (self.get(LinkState, "up"), self.get(Interface, "up"))
        physical = self.get(PhysicalLink, "up")
        if not isinstance(physical, Known):
            return preferred(said)
        # RDMA over InfiniBand needs no interface, which may well be left down.
        is_infiniband = value_of(self.get(PhysicalLink, "infiniband"))
        return preferred([physical, *said] if is_infiniband else [*said, physical])

    @concluded
    def speed_mbps(self) -> Value[int]:
        link, speed = self.get(LinkState), self.get(LinkState, "speed_mbps")
        if isinstance(speed, Known):
            return speed
        if isinstance(physical := self.get(PhysicalLink, "speed_mbps"), Known):
            return physical
        if isinstance(link, Known) and link.value.up is False:
            return Absent("the link is down", link.evidence)
        return speed


@dataclass(kw_only=True, eq=False, repr=False)
class Card(Part):
    """One card. Its name is its first PCI function; or its slot, where only the iDRAC sees it."""

    noun = "card"
    device: "Server"
    family: str | None
    """`connectx-8`, `bluefield-3`, `connectx-4-lx`."""
    seen_by_host: bool = True
    """False for one that only the iDRAC lists, as a card that failed to train."""
    virtual: bool = False
    """The host has only a virtual function of it. The card itself is a hypervisor's."""
    ports: list[CardPort] = field(default_factory=list)
    ports_unread: Unread | None = None
    zero_trust: bool = False
    """A proposal restricts its DPU mode. Every rule takes that as DPU mode."""
    planned_slots: tuple[str, ...] = ()
    planned_gbe: int | None = None

    psid = read_as(str, Adapter, "psid")
    part_number = read_as(str, Adapter, "part_number")
    serial = read_as(str, Adapter, "serial")
    base_mac = read_as(str, Adapter, "base_mac")
    running = read_as(Firmware, Adapter, "running")

    @concluded
    def mode(self) -> Value[Mode]:
        return self._mode("current")

    @concluded
    def next_mode(self) -> Value[Mode]:
        return self._mode("next_boot")

    def _mode(self, when: str) -> Value[Mode]:
        """Its mode now or at the next boot. Separated host overrules NIC and DPU mode."""
        model = self.get(Setting, when, name=CPU_MODEL)
        if isinstance(model, Known) and model.value.startswith("SEPARATED_HOST"):
            return model.saying(Mode.SEPARATED_HOST)
        return self.get(OperatingMode, when)

    @concluded
    def flashed(self) -> Value[Firmware]:
        flashed: Value[Firmware] = self.get(Adapter, "flashed")
        lines = (r.line for v in self.views for r, a in v.found(Want(Adapter)) if a.running)
        if isinstance(flashed, Unread) and (line := next(lines, None)):
            reason = f"{line} gives only the running version; {flashed.reason}"
            return replace(flashed, reason=reason)
        return flashed

    @concluded
    def sku(self) -> Value[str]:
        """The card's model as the catalog names it, such as `B3140H`."""
        catalog, psid = self.device.catalog, self.psid
        if self.family and all(a.family != self.family for a in catalog.adapters.values()):
            return Absent("the catalog names no model of its family")
        if isinstance(psid, Known) and (name := catalog.adapter_by_psid(psid.value)):
            return psid.saying(name)
        said = (Adapter, "description") if self.seen_by_host else (NetworkFirmware, "name")
        description = self.get(*said)
        if isinstance(description, Known) and (name := catalog.adapter_in(description.value)):
            return description.saying(name)
        if isinstance(psid, Known):
            reason = f"the catalog has no model with the PSID {psid.value}"
            return Unread(reason, evidence=psid.evidence)
        return psid

    @property
    def catalog_entry(self) -> AdapterModel | None:
        """What the catalog says of its model."""
        return self.device.catalog.adapters.get(value_of(self.sku) or "")

    @concluded
    def sourcing(self) -> Value[str]:
        """Who sold it: `dell`, `dell-partner` or `nvidia-channel`. Only a Dell PSID is proof."""
        psid, sold_by = self.psid, self.device.sold_by
        if isinstance(psid, Known) and psid.value.startswith(_DELL_PSID):
            return psid.saying("dell")
        if sold_by == "dell":
            return Known("dell", Basis.INVENTORY, source="the inventory")
        if sold_by and isinstance(psid, Known):
            return Known("nvidia-channel", Basis.INVENTORY, source="the inventory")
        if sold_by:
            return psid  # An unread PSID may be Dell's, and would overrule the inventory.
        step = "Ask which vendor sold the card, and put that in the inventory's `sold_by` column."
        return Unread("nothing shows who sold it", self.device.name, step=step)

    @concluded
    def role(self) -> Value[str]:
        """Its traffic: `east-west` or `north-south`. Only a proposal states it."""
        return to_find_out("whether the card serves east-west or north-south traffic")

    @concluded
    def aux_power(self) -> Value[bool]:
        """Whether it has auxiliary power. Only a proposal or an rshim log's complaint tells."""
        rshim = self.get(Rshim)
        if not isinstance(rshim, Known):
            return rshim
        if rshim.value.aux_power is False:
            return rshim.field("aux_power")
        reason = f"{rshim.source} shows no complaint of power, which does not prove that it has it"
        step = "Look whether the card's 8-pin power cable is fitted."
        return Unread(reason, self.device.name, evidence=rshim.evidence, step=step)

    @concluded
    def bfb(self) -> Value[Version]:
        """The bundle on a BlueField's Arm side."""
        mode = self.mode
        if not self.seen_by_host:
            return self.unasked(Want(Adapter))
        if value_of(mode) is Mode.NIC:
            return Absent("it is in NIC mode, where the BFB does not run", mode.evidence)
        reason = "the BFB is on the card's Arm side, which is not in the inventory"
        step = "Add the card's Arm side to the inventory, as platform `linux`, and sweep again."
        if isinstance(mode, Known):
            return Unread(reason, self.device.name, evidence=mode.evidence, step=step)
        return Unread(f"its mode was not read. In DPU mode, {reason}", self.device.name, step=step)

    def unasked(self, wanted: Want) -> Absent | Unread:
        if self.seen_by_host or not self.device.has_host:
            return super().unasked(wanted)
        return Unread(
            "the host does not see this card; only its iDRAC lists it",
            self.device.name,
            step=f"The iDRAC lists a card in {self.name} that the host does not see. "
            "Power-cycle the server and check again.",
        )
