"""Which cards a host has, and which readings are about each. Reads and the Site share this."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesweep.collectors.card_families import (
    Family,
    family_named_in,
    family_of_firmware,
    family_of_pci_id,
    is_virtual_function,
)
from sitesweep.collectors.host_ports import PhysicalPort, physical_ports
from sitesweep.collectors.read import Slots
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.fact import Fact, NoneFound
from sitesweep.parsers.facts.host import (
    ANY_CARD,
    Adapter,
    Interface,
    InterfaceDriver,
    MstDevice,
    PciFunction,
    pci_address,
)

_MST_NAME = re.compile(r"mt([0-9]{4,5})_pci")
# A card's virtual functions follow its own address, and may spill onto the next few buses.
_MOST_BUSES_SPILT = 4
_KINDS: frozenset[type[Fact]] = frozenset(
    {PciFunction, NoneFound, Adapter, MstDevice, Interface, InterfaceDriver}
)


class AdapterRecord(NamedTuple):
    """What one reading says of one card."""

    reading: Reading
    adapter: Adapter

    @property
    def device(self) -> str | None:
        return self.adapter.device or self.reading.values.get("pci")

    @property
    def is_from_a_tool(self) -> bool:
        """Whether a firmware tool gave it, and not the driver."""
        return self.reading.command.alone

    @property
    def is_from_a_listing(self) -> bool:
        """Whether a firmware tool that lists every card gave it."""
        return self.is_from_a_tool and not self.reading.command.slots

    @property
    def family(self) -> Family | None:
        # A /dev/mst name holds the PCI id, in decimal.
        mst = _MST_NAME.search(self.device or "")
        return (
            family_of_pci_id(f"{int(mst[1]):04x}" if mst else None)
            or family_named_in(self.adapter.device_type)
            or family_of_firmware(self.adapter.running or self.adapter.flashed)
        )


@dataclass(slots=True, eq=False)
class SeenCard:
    """One card, with the records and ports that are its own."""

    id: str
    """The PCI address of its first function, else the name that a firmware tool gave it."""
    family: Family | None
    seen_in: tuple[Reading, int]
    functions: set[str] = field(default_factory=set)
    """Its physical functions, where a PCI listing has them."""
    records: list[AdapterRecord] = field(default_factory=list)
    ports: list[PhysicalPort] = field(default_factory=list)
    unmapped: list[AdapterRecord] = field(default_factory=list)
    """Records under /dev/mst names, one of which is its own."""

    @property
    def pci(self) -> str | None:
        return pci_address(self.id)

    @property
    def macs(self) -> set[str]:
        """The card's factory MAC addresses."""
        ports = (port.interface.permanent_mac or port.interface.mac for port in self.ports)
        return {mac for mac in (*ports, *(a.base_mac for _, a in self.records)) if mac}

    @property
    def identifiers(self) -> set[str]:
        """The card's MACs, GUID and serial number. A serial number can be shared."""
        numbers = (number for _, a in self.records for number in (a.base_guid, a.serial))
        return self.macs.union(filter(None, numbers))

    @property
    def listed_by_tool(self) -> list[Adapter]:
        """What a firmware tool that lists every card says of this one."""
        return [record.adapter for record in self.records if record.is_from_a_listing]

    @property
    def slots(self) -> Slots:
        slots = {"pci": self.pci} if self.pci else {}
        return slots | {"interface": self.ports[0].interface.name} if self.ports else slots


class CardSurvey:
    """A host's cards, joined from its PCI listing, its firmware tools and its interfaces."""

    def __init__(self, readings: Readings) -> None:
        self._by_slot: dict[str, SeenCard] = {}
        self._not_cards: set[str] = set()
        self._virtual: set[str] = set()
        self._mst = {d.device: d.pci for d in readings.facts(MstDevice)}
        listings = readings.giving(PciFunction)
        has_none = any(nothing.what == ANY_CARD for nothing in readings.facts(NoneFound))
        self.listed = has_none or any(reading.whole for reading in listings)
        # A listing that gives classes tells virtual functions best.
        for reading in sorted(listings, key=lambda each: each.of(PciFunction)[0].kind is None):
            self._add_functions(reading)
        self.guest_functions = self._virtual - self._own_virtual_functions()
        """The virtual functions whose card is a hypervisor's."""
        records = _records(readings)
        tools = [record for record in records if record.is_from_a_tool]
        unplaced = [record for record in tools if not self._place(record, may_add=True)]
        driver_only = not self.listed and not any(each.is_from_a_listing for each in tools)
        for record in (record for record in records if not record.is_from_a_tool):
            self._place(record, may_add=driver_only or (not self.listed and bool(unplaced)))
        self._attach_ports(readings)
        self._match_unplaced(unplaced)
        self.cards = sorted(self._by_slot.values(), key=lambda card: card.id)
        self.bluefields = [card for card in self.cards if card.family and card.family.is_bluefield]
        self.guest_cards = self._guest_cards(records)
        """The cards behind `guest_functions`. They are not in `cards`: no tool can open them."""

    @classmethod
    def of(cls, readings: Readings) -> "CardSurvey":
        """The survey of these readings, kept until a new one could change it."""
        return readings.derived(cls, _KINDS)

    def card_at(self, device: str | None) -> SeenCard | None:
        """The card of a PCI address or a /dev/mst name."""
        pci = pci_address(device) or self._mst.get(device or "")
        if pci or not device:
            return self._by_slot.get(_slot(pci)) if pci else None
        cards = self._by_slot.values()
        return next((c for c in cards if any(r.device == device for r in c.records)), None)

    def _add_functions(self, reading: Reading) -> None:
        for function in sorted(reading.of(PciFunction), key=lambda function: function.pci):
            by_id = family_of_pci_id(function.pci_id)
            physical = function.kind == "physical" if function.kind else by_id is not None
            if not physical or is_virtual_function(function.pci_id):
                self._not_cards.add(function.pci)
                if function.kind == "virtual" or is_virtual_function(function.pci_id):
                    self._virtual.add(function.pci)
                continue
            family = by_id or family_named_in(function.name)
            card = SeenCard(function.pci, family, (reading, function.line))
            self._by_slot.setdefault(_slot(function.pci), card).functions.add(function.pci)

    def _own_virtual_functions(self) -> set[str]:
        buses = {_bus(pci) + n for pci in self._by_slot for n in range(_MOST_BUSES_SPILT + 1)}
        return {pci for pci in self._virtual if _bus(pci) in buses}

    def _guest_cards(self, records: list[AdapterRecord]) -> list[SeenCard]:
        """One for each virtual function that reports its firmware, which alone names its family."""
        cards: dict[str, SeenCard] = {}
        for record in records:
            pci = pci_address(record.device)
            if pci and pci in self.guest_functions and record.adapter.running:
                card = cards.setdefault(_slot(pci), _card_from(pci, record))
                card.records.append(record)
        return sorted(cards.values(), key=lambda card: card.id)

    def _place(self, record: AdapterRecord, may_add: bool) -> bool:
        """Give a record to the card at its PCI address. False where it has no address."""
        device = record.device
        pci = pci_address(device) or self._mst.get(device or "")
        if pci is None:
            return False
        card = self._by_slot.get(_slot(pci))
        # The driver lists virtual functions too, and those spill past a card's own number.
        spilt = not record.is_from_a_tool and any(k[:-3] == pci[:-5] for k in self._by_slot)
        if card is None and may_add and not spilt and pci not in self._not_cards:
            card = self._by_slot[_slot(pci)] = _card_from(pci[:-1] + "0", record)
        if card:
            card.records.append(record)
            card.family = card.family or record.family
        return True

    def _attach_ports(self, readings: Readings) -> None:
        for port in physical_ports(readings):
            card = self._by_slot.get(_slot(port.pci))
            if card and (port.pci in card.functions if card.functions else port.is_surely_physical):
                card.ports.append(port)

    def _match_unplaced(self, unplaced: list[AdapterRecord]) -> None:
        left: dict[Family | None, list[AdapterRecord]] = defaultdict(list)
        for record in unplaced:
            if card := self.card_at(record.device) or self._card_with_mac(record.adapter.base_mac):
                card.records.append(record)
            else:
                left[record.family].append(record)
        for family, records in left.items():
            self._match_family(family, records)

    def _card_with_mac(self, mac: str | None) -> SeenCard | None:
        owners = [card for card in self._by_slot.values() if mac in card.macs]
        return owners[0] if len(owners) == 1 else None

    def _match_family(self, family: Family | None, records: list[AdapterRecord]) -> None:
        """Match records that have no address to the cards of their family that lack a record."""
        named: dict[str, list[AdapterRecord]] = defaultdict(list)
        for record in records:
            named[record.device or f"line {record.adapter.line}"].append(record)
        cards = [c for c in self._by_slot.values() if c.family is family and not c.listed_by_tool]
        if len(cards) == len(named) == 1:
            cards[0].records += records
        elif len(cards) == len(named) and (common := _common(records)):
            for card in cards:
                card.records.append(common)
        elif len(named) >= len(cards) and not any(card.records or card.ports for card in cards):
            self._by_slot = {k: c for k, c in self._by_slot.items() if c not in cards}
            for name, own in named.items():
                self._by_slot[name] = _card_from(name, own[0])
                self._by_slot[name].records += own
        else:
            for card in cards:
                card.unmapped = records


def _records(readings: Readings) -> list[AdapterRecord]:
    """All adapter records, lists of all cards first. The order of the answers does not matter."""
    giving = sorted(readings.giving(Adapter), key=lambda r: (bool(r.command.slots), r.line))
    return [
        AdapterRecord(reading, adapter) for reading in giving for adapter in reading.of(Adapter)
    ]


def _slot(pci: str) -> str:
    return pci[:-2]


def _bus(pci: str) -> int:
    """The domain and bus as one number."""
    domain, bus, _ = pci.split(":")
    return int(domain + bus, 16)


def _card_from(name: str, record: AdapterRecord) -> SeenCard:
    return SeenCard(name, record.family, (record.reading, record.adapter.line_of("device")))


def _common(records: list[AdapterRecord]) -> AdapterRecord | None:
    """One record with what all these records share. None if their PSIDs or versions differ."""
    if len({(a.psid, a.part_number, a.running, a.flashed) for _, a in records}) > 1:
        return None
    reading, adapter = records[0]
    own = dict.fromkeys(("device", "base_mac", "base_guid"))
    return AdapterRecord(reading, adapter.model_copy(update=own))
