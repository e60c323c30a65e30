"""A server's cards: as its host lists them, as its iDRAC does, and which of the two are one."""

import re
from collections import defaultdict
from dataclasses import replace

from sitesweep.collectors.card_families import Family, family_named_in, family_of_firmware
from sitesweep.collectors.card_survey import CardSurvey, SeenCard
from sitesweep.collectors.host_ports import PhysicalPort, pci_addresses
from sitesweep.collectors.read import Slots, Want
from sitesweep.parsers.facts.host import (
    Adapter,
    Interface,
    MstDevice,
    OperatingMode,
    PciFunction,
    Rshim,
    Setting,
    pci_address,
)
from sitesweep.parsers.facts.idrac import NetworkFirmware
from sitesweep.parsers.facts.network import Neighbour
from sitesweep.parsers.facts.redfish import NetworkAdapter
from sitesweep.parsers.versions import Firmware
from sitesweep.site.card import Card, CardPort
from sitesweep.site.index import FactIndex, FactView, ReadFact, proof, subject_name
from sitesweep.site.server import MissingCards, Server
from sitesweep.site.value import Absent, Known, Unread, first_unread, in_scheme, preferred

_NVIDIA = re.compile("mellanox|nvidia|connectx|bluefield", re.I)
_NOT_IN_A_GUEST = Absent("a virtual function does not show it: sweep the hypervisor")


def host_cards(server: Server, index: FactIndex) -> dict[Card, set[str]]:
    """Each card that the host sees, with its MACs, GUID and serial number."""
    survey = CardSurvey.of(index.readings)
    ports_unread = server.gap(Interface)
    if not ports_unread and not pci_addresses(index.readings):
        ports_unread = first_unread(server.get(Interface, "pci"))
    cards = {}
    for seen in survey.cards:
        card = _host_card(seen, server, survey, index)
        card.ports_unread = ports_unread or (None if seen.pci else _unplaced(seen, server))
        if not (seen.pci or isinstance(card.mode, Known)):
            card.mode = _unplaced(seen, server)
        if server.arm_side:
            card.bfb = server.arm_side
        if seen.family is None:
            _state_bluefield_values(card, Unread("its family is not one that we know"))
        _state_family(card, seen.family)
        cards[card] = seen.identifiers
    for seen in survey.guest_cards:
        # Its virtual function tells its firmware, and little else.
        card = _host_card(seen, server, survey, index)
        card.virtual, cards[card] = True, set()
        _state_bluefield_values(card, _NOT_IN_A_GUEST)
    return cards


def _host_card(seen: SeenCard, server: Server, survey: CardSurvey, index: FactIndex) -> Card:
    return Card(
        name=seen.id,
        device=server,
        views=[_card_view(seen, survey, index)],
        family=seen.family.id if seen.family else None,
        evidence=proof(*seen.seen_in),
        ports=[_host_port(port, server, index) for port in seen.ports],
    )


def _card_view(seen: SeenCard, survey: CardSurvey, index: FactIndex) -> FactView:
    said = {name for kind in (OperatingMode, Setting, Rshim) for name in index.by_name(kind)}
    # An rshim on USB names no PCI address, and nor does a /dev/mst name.
    is_only = survey.listed and survey.bluefields == [seen]
    loose = (name for name in sorted(said) if not pci_address(f"{name}.0"))
    names = [name for name in loose if is_only or survey.card_at(name) is seen]
    unlisted = "it does not list this card"
    if seen.unmapped:
        listed = ", ".join(f"{a.device} ({a.running or 'unread'})" for _, a in seen.unmapped)
        unlisted = f"this card may be any of {listed}; mst status -v would tell"
    records: list[ReadFact[Adapter]] = sorted(seen.records, key=index.rank_of)
    own = (subject_name(seen.id), *names, *sorted(seen.macs))
    return FactView(index, own, {**seen.slots, "number": "0"}, {Adapter: records}, unlisted)


def _unplaced(seen: SeenCard, server: Server) -> Unread:
    lack = first_unread(server.get(MstDevice, "device")) or Unread("", server.name)
    reason = f"the PCI address of {seen.id} is not known, so its ports and mode were not asked for"
    return replace(lack, reason=reason)


def _host_port(port: PhysicalPort, server: Server, index: FactIndex) -> CardPort:
    interface = port.interface
    listed = index.known(interface, port.reading, interface.line)
    own_mac = interface.permanent_mac or interface.mac
    made = CardPort(
        name=interface.name,
        device=server,
        views=[FactView(index, (interface.name,), {"interface": interface.name, "pci": port.pci})],
        evidence=listed.evidence,
        pci=port.pci,
        mac=listed.saying(own_mac) if own_mac else None,
        assumed_mac=listed.saying(interface.mac)
        if interface.mac and interface.mac != own_mac
        else None,
        addresses=interface.addresses or (),
        master=interface.master,
    )
    heard = made.all(Neighbour)
    made.neighbours = [known for known in heard if known.source == heard[0].source]
    return made


def _state_family(card: Card, family: Family | None) -> None:
    if family and not family.is_bluefield:
        _state_bluefield_values(card, Absent("it is not a BlueField"))


def _state_bluefield_values(card: Card, lack: Absent | Unread) -> None:
    """Mark what only a BlueField has as absent or unread: its mode, BFB and power cable."""
    card.mode = card.next_mode = card.bfb = card.aux_power = lack


def idrac_cards(server: Server) -> list[Card]:
    """The NVIDIA cards in an iDRAC's inventory. One slot may have NIC and InfiniBand ports."""
    slots: dict[str, dict[str, Known[NetworkFirmware]]] = defaultdict(dict)
    for known in server.all(NetworkFirmware):
        if _NVIDIA.search(known.value.name):
            place = known.value.fqdd.partition(".")[2].partition("-")[0]
            # Each embedded port has a number of its own.
            slot = "Embedded" if place.startswith("Embedded") else place
            slots[slot].setdefault(known.value.fqdd, known)
    return [_idrac_card(list(ports.values()), server) for ports in slots.values()]


def _idrac_card(ports: list[Known[NetworkFirmware]], server: Server) -> Card:
    first = ports[0].value
    family = family_of_firmware(Firmware.parse(first.version)) or family_named_in(first.name)
    name = first.fqdd.partition("-")[0]
    names = (name, *(port.value.fqdd for port in ports))
    card = Card(
        name=name,
        device=server,
        views=[FactView(v.index, names, _mode_slots(v, names)) for v in server.views],
        family=family.id if family else None,
        evidence=ports[0].field("name").evidence,
        seen_by_host=False,
        ports=[
            CardPort(name=p.value.fqdd, device=server, mac=p.field("mac") if p.value.mac else None)
            for p in ports
        ],
    )
    card.running = in_scheme(ports[0].field("version"), Firmware)
    _state_family(card, family)
    _state_numbers(card)
    return card


def _mode_slots(view: FactView, names: tuple[str, ...]) -> Slots:
    """How the request for this card's mode names it."""
    asked = (s for read in view.reads(Want(OperatingMode)) for s in read.each(view.index.readings))
    return next((slots for slots in asked if not set(names).isdisjoint(slots.values())), {})


def _state_numbers(card: Card) -> None:
    """Give the iDRAC's part and serial numbers to a card that no host's tool has read."""
    if isinstance(listed := card.get(NetworkAdapter), Known):
        if listed.value.part_number:
            card.part_number = listed.field("part_number")
        if listed.value.serial:
            card.serial = listed.field("serial")


def join_idrac_cards(server: Server, identifiers: dict[Card, set[str]], listed: list[Card]) -> None:
    """Join each card that the iDRAC lists to the host's, or add it as one that the host lacks."""
    pairs = {}
    for their in listed:
        owners = [card for card, own in identifiers.items() if not own.isdisjoint(_macs(their))]
        if len(owners) == 1 and owners[0].family == their.family:
            pairs[their] = owners[0]
    unseen: list[Card] = []
    sure_of_its_cards = not server.cards_unread and all(card.family for card in server.cards)
    for family in dict.fromkeys(c.family for c in listed if c.family and sure_of_its_cards):
        ours = [c for c in server.cards if c.family == family and c not in pairs.values()]
        theirs = [c for c in listed if c.family == family and c not in pairs]
        ours = [card for card in ours if any(_could_be(card, their) for their in theirs)]
        if len(theirs) > len(ours):
            server.missing_cards.append(MissingCards(len(theirs) - len(ours), theirs))
        if not ours:
            unseen += theirs
        elif len(ours) == len(theirs) == 1 and not (_macs(ours[0]) and _macs(theirs[0])):
            pairs[theirs[0]] = ours[0]
    for their, card in pairs.items():
        _add_firmware(card, their)
        card.join(their)
    server.cards += [_moved(card, server) for card in listed if card in unseen]


def _could_be(card: Card, their: Card) -> bool:
    """Whether the host's card may be the one that the iDRAC lists, going by its functions."""
    # An HGX baseboard has a ConnectX-7 of its own, with four functions. It is in no slot.
    listed = (known.value for known in card.all(PciFunction))
    # A BlueField's Arm side lists the same functions under addresses of its own.
    own = (each for each in listed if subject_name(each.pci) == subject_name(card.name))
    functions = {function.pci for function in own if function.kind == "physical"}
    return len(functions) <= max(2, len(their.ports))


def _moved(card: Card, server: Server) -> Card:
    """Move an iDRAC's card to the host's server. A card that failed to train is not in lspci."""
    moved = replace(card, device=server)
    moved.running = card.running
    _state_family(moved, family_named_in(card.family))
    _state_numbers(moved)
    moved.ports = [replace(port, device=server) for port in card.ports]
    for port in moved.ports:
        port.up = port.speed_mbps = port.optic = moved.unasked(Want(Adapter))
    return moved


def _macs(card: Card) -> set[str]:
    return {port.mac.value for port in card.ports if port.mac}


def _add_firmware(card: Card, their: Card) -> None:
    """Add the iDRAC's firmware version. It can lag, so the host's tools must be asked first."""
    running = card.running
    if isinstance(running, Known) or card.views[0].answered_in_full(Want(Adapter, "running")):
        card.running = preferred([running, their.running])
    elif isinstance(running, Unread) and isinstance(their.running, Known):
        reason = f"{running.reason}. Its iDRAC last saw {their.running.value}"
        card.running = replace(running, reason=reason)
