"""Finds differences in the hardware: cards, optics, and what is cabled to each switch port."""

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from sitesweep.parsers.facts.network import Optic
from sitesweep.reports.diff.change import (
    ANOTHER_COMMAND,
    Blank,
    Change,
    ChangeKind,
    State,
    compared,
    lacking,
    state_of,
)
from sitesweep.reports.wording import speed
from sitesweep.site.card import Card
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.subject import Device
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Value, value_of

T = TypeVar("T")

_OF_A_CARD = {
    "serial": "serial",
    "base_mac": "base MAC",
    "psid": "PSID",
    "part_number": "part number",
    "mode": "mode",
    "next_mode": "mode at the next boot",
}
_SPELT_BY_SOURCE = ("model", "serial", "part_number")
"""A host, its iDRAC and a neighbour each write these in their own way."""


def paired(old: Mapping[str, T], new: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    return ((key, old.get(key), new.get(key)) for key in dict.fromkeys((*new, *old)))


def identity_changes(old: Device, new: Device) -> Iterator[Change]:
    for field in ("model", "serial"):
        yield from _field_change("device", new.name, field, old, new, field, field)


def _field_change(
    kind: ChangeKind,
    device: str,
    subject: str,
    old: Device | Card,
    new: Device | Card,
    field: str,
    title: str,
) -> Iterator[Change]:
    was, now = getattr(old, field), getattr(new, field)
    later, note = state_of(now), None
    if field in _SPELT_BY_SOURCE and isinstance(was, Known) and isinstance(now, Known):
        earlier = {each.source: each for each in (*was.others, was)}
        alike = next((each for each in (now, *now.others) if each.source in earlier), None)
        if alike:
            was, now, later = earlier[alike.source], alike, state_of(alike)
        elif was.value != now.value:
            later, note = Blank.NOT_READ, ANOTHER_COMMAND.format(now.value)
    is_serial = field in ("serial", "base_mac")
    return compared(
        kind,
        device,
        subject,
        state_of(was),
        later,
        now.evidence if isinstance(now, Known) else (),
        parts=(f"card {new.name}",) if kind == "card" else (),
        title=title,
        note=note,
        serials=(value_of(was), value_of(now)) if is_serial else (None, None),
    )


def card_changes(old: Server, new: Server) -> Iterator[Change]:
    for name, was, now in paired(*({card.name: card for card in s.cards} for s in (old, new))):
        if was is None or now is None or was.family != now.family:
            card = was or now
            states = _card(was, card, old), _card(now, card, new)
            yield from compared(
                *("card", new.name, name, *states, now.evidence if now else ()),
                parts=(f"card {name}",),
                title="card",
                serials=(_card_id(was), _card_id(now)),
            )
            continue
        has_serials = isinstance(was.serial, Known) and isinstance(now.serial, Known)
        for field, title in _OF_A_CARD.items():
            if field == "base_mac" and has_serials:
                continue
            yield from _field_change(
                "card", new.name, f"{name} {title}", was, now, field, f"card {title}"
            )
        yield from _waiting_firmware(new.name, was, now)
        yield from _port_changes(new.name, was, now)


def _port_changes(device: str, old: Card, new: Card) -> Iterator[Change]:
    """The names and optics of a card's ports. A port is known by its PCI function."""
    by_pci = all(
        len({port.pci for port in c.ports if port.pci}) == len(c.ports) for c in (old, new)
    )
    sides = ({str(p.pci) if by_pci else p.name: p for p in card.ports} for card in (old, new))
    for _, was, now in paired(*sides):
        name = next(port.name for port in (now, was) if port)
        yield from _optic_change(
            device, name, was.optic if was else None, now.optic if now else None
        )
        if was and now:
            yield from compared(
                *("setting", device, f"{name} name", was.name, name, now.evidence),
                parts=(f"port {name}",),
                title="port name",
            )


def switch_optic_changes(old: Switch, new: Switch, *, both_read: bool) -> Iterator[Change]:
    """Changes in a switch's optics. A cage counts as empty only if the list of optics was read."""
    before, after = ({p.name: o for p in s.ports for o in p.all(Optic)} for s in (old, new))
    for port, was, now in paired(before, after):
        blanks = (lacking(provably=both_read and bool(side)) for side in (before, after))
        yield from _optic_change(new.name, port, was, now, *blanks)


def _waiting_firmware(device: str, old: Card, new: Card) -> Iterator[Change]:
    """A change in flashed firmware that waits for a power cycle, which the version table lacks."""
    flashed, running = value_of(new.flashed), value_of(new.running)
    if flashed and flashed != running:
        states = state_of(old.flashed), str(flashed)
        yield from compared(
            *("card", device, f"{new.name} flashed firmware", *states, new.flashed.evidence),
            parts=(f"card {new.name}",),
            title="firmware that waits for a power cycle",
        )


def _card_id(card: Card | None) -> str | None:
    """A card's serial number, or else its base MAC."""
    return (value_of(card.serial) or value_of(card.base_mac)) if card else None


def _card(card: Card | None, other: Card | None, server: Server) -> State:
    if card:
        return " ".join(filter(None, (card.family or "card", value_of(card.sku))))
    if other and other.seen_by_host:
        return lacking(provably=server.has_host and server.cards_unread is None)
    by_idrac_alone = not server.has_host and isinstance(server.idrac_card_count, Known)
    return lacking(provably=by_idrac_alone)


def _optic_change(
    device: str,
    port: str,
    old: Value[Optic] | None,
    new: Value[Optic] | None,
    was_blank: Blank = Blank.NOT_READ,
    now_blank: Blank = Blank.NOT_READ,
) -> Iterator[Change]:
    evidence = new.evidence if new else ()
    was, now = (each.value.serial if isinstance(each, Known) else None for each in (old, new))
    states = _optic(old, was_blank), _optic(new, now_blank)
    for change in compared(
        *("optic", device, port, *states, evidence),
        parts=(f"port {port}",),
        title="optic or cable",
        serials=(was, now),
    ):
        if not (isinstance(old, Known) and isinstance(new, Known)) or _differ(old.value, new.value):
            yield change


def _differ(old: Optic, new: Optic) -> bool:
    """Whether they differ in a field that both give. Not every command gives the serial."""
    pairs = ((getattr(old, n), getattr(new, n)) for n in ("vendor", "part_number", "serial"))
    return any(was and now and was != now for was, now in pairs)


def _optic(value: Value[Optic] | None, blank: Blank) -> State:
    if not isinstance(value, Known):
        return state_of(value) if value else blank
    optic = value.value
    return " ".join(filter(None, (optic.vendor, optic.part_number, optic.serial))) or "unnamed"


def link_changes(old: Site, new: Site, unsure: Collection[str]) -> Iterator[Change]:
    """Changes in cabling. `unsure` devices were read less on one side, so names may differ."""
    before, after = _Cabling(old), _Cabling(new)
    for switch, was, now in paired(before.links, after.links):
        for port, old_links, new_links in paired(was or {}, now or {}):
            states = before.state(switch, port), after.state(switch, port)
            links = [*(old_links or ()), *(new_links or ())]
            named = isinstance(states[0], str) and isinstance(states[1], str)
            if named and any(link.peer in unsure or switch in unsure for link in links):
                continue
            evidence = tuple(each for link in new_links or () for each in link.evidence)
            parts = (f"port {port}",)
            yield from compared(
                "link", switch, port, *states, evidence, parts=parts, title="far end"
            )
            if named and states[0] == states[1]:
                speeds = _speed(old_links), _speed(new_links)
                yield from compared(
                    "link", switch, f"{port} speed", *speeds, evidence, parts=parts, title="speed"
                )


class _Cabling:
    def __init__(self, site: Site) -> None:
        self._switches: dict[str, Switch] = {switch.name: switch for switch in site.switches}
        self._up = {
            (s.name, port.name): value_of(port.up) for s in site.switches for port in s.ports
        }
        self.links: dict[str, dict[str, list[Link]]] = {}
        for link in site.links:
            self.links.setdefault(link.switch, {}).setdefault(link.port, []).append(link)

    def state(self, name: str, port: str) -> State:
        links = self.links.get(name, {}).get(port, ())
        if peers := sorted({_peer(link) for link in links if link.kind is not Peer.UNKNOWN}):
            return ", ".join(peers)
        if (name, port) in self._up:
            return lacking(provably=self._up[name, port] is False)
        switch = self._switches.get(name)
        whole = switch is not None and not switch.second_hand and switch.ports_unread is None
        return lacking(provably=whole)


def _peer(link: Link) -> str:
    return " ".join(filter(None, (link.node or link.peer, link.peer_port))) or link.kind.value


def _speed(links: list[Link] | None) -> State:
    mbps = next((link.speed_mbps for link in links or () if link.speed_mbps), None)
    return speed(mbps) if mbps else Blank.NOT_READ
