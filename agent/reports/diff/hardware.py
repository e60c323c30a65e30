"""Differences in devices, cards and optics."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from sitesweep.parsers.network import Optic
from sitesweep.reports.diff.change import Blank, Change, State, compared, lacking, state_of
from sitesweep.site.device import Device
from sitesweep.site.server import Card, Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Value, value_of

T = TypeVar("T")

_OF_A_CARD = {
    "serial": "serial",
    "psid": "PSID",
    "part_number": "part number",
    "mode": "mode",
    "next_mode": "mode at the next boot",
}


def paired(old: Mapping[str, T], new: Mapping[str, T]) -> Iterator[tuple[str, T | None, T | None]]:
    return ((key, old.get(key), new.get(key)) for key in dict.fromkeys((*new, *old)))


def identity_changes(old: Device, new: Device) -> Iterator[Change]:
    for field in ("model", "serial"):
        states = state_of(getattr(old, field)), state_of(getattr(new, field))
        yield from compared("device", new.name, field, *states)


def card_changes(old: Server, new: Server) -> Iterator[Change]:
    for name, was, now in paired(*({card.id: card for card in s.cards} for s in (old, new))):
        if was is None or now is None or was.family != now.family:
            card = was or now
            states = _card(was, card, old), _card(now, card, new)
            yield from compared("card", new.name, name, *states, now.evidence if now else ())
            continue
        for field, title in _OF_A_CARD.items():
            states = state_of(getattr(was, field)), state_of(getattr(now, field))
            yield from compared("card", new.name, f"{name} {title}", *states)
        yield from _waiting_firmware(new.name, was, now)
        optics = ({port.name: port.optic for port in card.ports} for card in (was, now))
        for port, before, after in paired(*optics):
            yield from _optic_change(new.name, port, before, after)


def switch_optic_changes(old: Switch, new: Switch, *, both_read: bool) -> Iterator[Change]:
    """A cage is known to be empty only where the switch's list of optics was read."""
    before, after = ({p.name: p.optic for p in s.ports if p.optic} for s in (old, new))
    for port, was, now in paired(before, after):
        blanks = (lacking(provably=both_read and bool(side)) for side in (before, after))
        yield from _optic_change(new.name, port, was, now, *blanks)


def _waiting_firmware(device: str, old: Card, new: Card) -> Iterator[Change]:
    """The running version is in the table. One that waits for a power cycle is not."""
    flashed, running = value_of(new.flashed), value_of(new.running)
    if flashed and flashed != running:
        states = state_of(old.flashed), str(flashed)
        yield from compared("card", device, f"{new.id} flashed firmware", *states)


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
    yield from compared(
        "optic", device, port, _optic(old, was_blank), _optic(new, now_blank), evidence
    )


def _optic(value: Value[Optic] | None, blank: Blank) -> State:
    if not isinstance(value, Known):
        return state_of(value) if value else blank
    optic = value.value
    return " ".join(filter(None, (optic.vendor, optic.part_number, optic.serial))) or "unnamed"
