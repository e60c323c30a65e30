"""Which cards a host has, and which readings are about each. Reads and the Site share this."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from sitesweep.collectors.linux_host import card_commands as commands
from sitesweep.collectors.linux_host.families import (
    Family,
    family_named_in,
    family_of_firmware,
    family_of_pci_id,
    is_virtual_function,
)
from sitesweep.collectors.linux_host.interfaces import IP_ADDR, SYSFS_NET, Port, physical_ports
from sitesweep.collectors.linux_host.listing import lists_every_card
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.linux.facts import Adapter, MstDevice, PciFunction
from sitesweep.parsers.linux.pci import pci_address

Record = tuple[Reading, Adapter]

_MST_NAME = re.compile(r"mt([0-9]{4,5})_pci")
_TOOLS = (commands.MLXFWMANAGER, commands.FLINT, commands.MSTFLINT)
_DRIVER = (commands.DEVLINK, commands.ETHTOOL_I)
_LISTINGS = (commands.LSPCI, commands.SYSFS_PCI)
_SOURCES = (*_LISTINGS, *_TOOLS, *_DRIVER, commands.MST_STATUS, IP_ADDR, SYSFS_NET)


@dataclass(slots=True, eq=False)
class SeenCard:
    id: str
    """The PCI address of its first function, else the name that a firmware tool gave it."""
    family: Family | None
    seen_in: tuple[Reading, int]
    pci_id: str | None = None
    functions: set[str] = field(default_factory=set)
    """Its physical functions, where a PCI listing has them."""
    records: list[Record] = field(default_factory=list)
    ports: list[Port] = field(default_factory=list)
    unmapped: list[Record] = field(default_factory=list)
    """Records under /dev/mst names, one of which is its own."""

    @property
    def pci(self) -> str | None:
        return pci_address(self.id)

    @property
    def macs(self) -> set[str]:
        """The addresses that it was made with."""
        ports = (port.interface.permanent_mac or port.interface.mac for port in self.ports)
        return {mac for mac in (*ports, *(a.base_mac for _, a in self.records)) if mac}

    @property
    def marks(self) -> set[str]:
        """Whatever tells it from any other card, or nearly: a serial number can be shared."""
        numbers = (number for _, a in self.records for number in (a.base_guid, a.serial))
        return self.macs.union(filter(None, numbers))

    @property
    def managed(self) -> list[Adapter]:
        return [a for reading, a in self.records if reading.command is commands.MLXFWMANAGER]


class Survey:
    def __init__(self, readings: Readings) -> None:
        self._by_slot: dict[str, SeenCard] = {}
        self._not_cards: set[str] = set()
        self._mst = {d.device: d.pci for d in readings.facts(MstDevice, commands.MST_STATUS)}
        listings = readings.of(*_LISTINGS)
        self.listed = any(map(lists_every_card, listings))
        for reading in listings:
            self._add_functions(reading)
        tools = _records(readings.of(*_TOOLS))
        unplaced = [record for record in tools if not self._place(record, may_add=True)]
        driver_only = not self.listed and not any(map(_is_managed, tools))
        for record in _records(readings.of(*_DRIVER)):
            self._place(record, may_add=driver_only or (not self.listed and bool(unplaced)))
        self._attach_ports(readings)
        self._match_unplaced(unplaced)
        self.cards = sorted(self._by_slot.values(), key=lambda card: card.id)
        order = (*_TOOLS, *_DRIVER)
        for card in self.cards:
            card.records.sort(key=lambda record: order.index(record[0].command))

    @classmethod
    def of(cls, readings: Readings) -> "Survey":
        """Several Reads ask for it, each time that any command answers."""
        return readings.derived(cls, _SOURCES)

    def card_at(self, device: str | None) -> SeenCard | None:
        """The card of a PCI address or a /dev/mst name."""
        pci = pci_address(device) or self._mst.get(device or "")
        if pci or not device:
            return self._by_slot.get(_slot(pci)) if pci else None
        cards = self._by_slot.values()
        return next((c for c in cards if any(_device(r) == device for r in c.records)), None)

    def _add_functions(self, reading: Reading) -> None:
        for function in sorted(reading.of(PciFunction), key=lambda function: function.pci):
            by_id = family_of_pci_id(function.pci_id)
            physical = function.kind == "physical" if function.kind else by_id is not None
            if not physical or is_virtual_function(function.pci_id):
                self._not_cards.add(function.pci)
                continue
            family = by_id or family_named_in(function.name)
            card = SeenCard(function.pci, family, (reading, function.line), function.pci_id)
            self._by_slot.setdefault(_slot(function.pci), card).functions.add(function.pci)

    def _place(self, record: Record, may_add: bool) -> bool:
        """Give a record to the card at its PCI address. False where it has no address."""
        device = _device(record)
        pci = pci_address(device) or self._mst.get(device or "")
        if pci is None:
            return False
        card = self._by_slot.get(_slot(pci))
        # The driver lists virtual functions too, and those spill past a card's own number.
        spilt = record[0].command in _DRIVER and any(k[:-3] == pci[:-5] for k in self._by_slot)
        if card is None and may_add and not spilt and pci not in self._not_cards:
            card = self._by_slot[_slot(pci)] = _card_from(pci[:-1] + "0", record)
        if card:
            card.records.append(record)
            card.family = card.family or _family(record)
        return True

    def _attach_ports(self, readings: Readings) -> None:
        for port in physical_ports(readings):
            card = self._by_slot.get(_slot(port.pci))
            if card and (port.pci in card.functions if card.functions else _surely_physical(port)):
                card.ports.append(port)

    def _match_unplaced(self, unplaced: list[Record]) -> None:
        left: dict[Family | None, list[Record]] = defaultdict(list)
        for record in unplaced:
            if card := self.card_at(_device(record)) or self._card_with_mac(record[1].base_mac):
                card.records.append(record)
            else:
                left[_family(record)].append(record)
        for family, records in left.items():
            self._match_family(family, records)

    def _card_with_mac(self, mac: str | None) -> SeenCard | None:
        owners = [card for card in self._by_slot.values() if mac in card.macs]
        return owners[0] if len(owners) == 1 else None

    def _match_family(self, family: Family | None, records: list[Record]) -> None:
        """Records with no address, against the cards of their family that still lack one."""
        named: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            named[_device(record) or f"line {record[1].line}"].append(record)
        cards = [c for c in self._by_slot.values() if c.family is family and not c.managed]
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


def _records(readings: list[Reading]) -> list[Record]:
    return [(reading, adapter) for reading in readings for adapter in reading.of(Adapter)]


def _surely_physical(port: Port) -> bool:
    """With no PCI listing: a card's first function, or one that names itself as a port."""
    named = port.interface.switch_port or re.search(r"(?:f[0-7]|np[0-7])$", port.interface.name)
    return port.pci.endswith(".0") or bool(named)


def _is_managed(record: Record) -> bool:
    return record[0].command is commands.MLXFWMANAGER


def _device(record: Record) -> str | None:
    return record[1].device or record[0].values.get("pci")


def _slot(pci: str) -> str:
    return pci[:-2]


def _card_from(name: str, record: Record) -> SeenCard:
    return SeenCard(name, _family(record), (record[0], record[1].line_of("device")))


def _family(record: Record) -> Family | None:
    adapter = record[1]
    # A /dev/mst name holds the PCI id, in decimal.
    mst = _MST_NAME.search(_device(record) or "")
    return (
        family_of_pci_id(f"{int(mst[1]):04x}" if mst else None)
        or family_named_in(adapter.device_type)
        or family_of_firmware(adapter.running or adapter.flashed)
    )


def _common(records: list[Record]) -> Record | None:
    """What holds for each card whichever record is its own; None where the records differ."""
    if len({(a.psid, a.part_number, a.running, a.flashed) for _, a in records}) > 1:
        return None
    reading, adapter = records[0]
    return reading, adapter.model_copy(update=dict.fromkeys(("device", "base_mac", "base_guid")))
