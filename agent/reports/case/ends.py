"""What each end of a link is made of and has counted, item by item, with its proof."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.links import DARK_DBM, OpticLevel, PhysicalLink, PortCounters
from sitesweep.parsers.facts.network import Optic, SwitchPort
from sitesweep.reports.case.bad_links import card_of
from sitesweep.reports.wording import card_model, rate, speed
from sitesweep.rules.health.link_counters import (
    BIT_ERROR_RATES,
    ERRORS,
    FLAPS,
    Tally,
    count_of,
    is_counted,
)
from sitesweep.site.cables import Cable, End, StoragePort, cage_of, port_title
from sitesweep.site.card import Card, CardPort
from sitesweep.site.counters import Count
from sitesweep.site.server import Server
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Absent, Evidence, Known, Value, value_of

NOT_READ, _NOT_THERE = "not read", "n/a"
_ORDER = (
    *("Model", "Service tag or serial", "Operating system", "Driver", "Port"),
    *("Card", "Card part number", "Card PSID", "Card serial", "Card firmware"),
    *("Optic or cable", "Optic or cable serial", "Link state", "Speed", "FEC", "MTU"),
    *("Temperature", "Receive power", "Transmit power", "Flaps", "Errors"),
)


class Item(NamedTuple):
    text: str
    evidence: tuple[Evidence, ...] = ()


def side_by_side(cable: Cable) -> Iterator[tuple[str, ...]]:
    """A heading, a row for each item with each end's text, and a row for what was not read."""
    yield "Item", *map(port_title, cable.ends)
    sides = [items_of(end) for end in cable.ends]
    unread = []
    for name in _ORDER:
        texts = [side[name].text if name in side else _NOT_THERE for side in sides]
        if set(texts) - {NOT_READ, _NOT_THERE}:
            yield name, *texts
        elif NOT_READ in texts:
            unread.append(name)
    if unread:
        yield ", ".join(unread), *(NOT_READ for _ in sides)


def items_of(end: End) -> dict[str, Item]:
    box = end.node if isinstance(end, StoragePort) else end.device
    items = {"Model": item(box.model), "Service tag or serial": item(box.serial)}
    items |= _software(end) | {"Port": Item(_port(end), end.evidence)}
    if card := card_of(end):
        items |= _card(card)
    items |= {
        "Optic or cable": item(end.optic, _optic),
        "Optic or cable serial": item(end.optic, lambda optic: optic.serial or NOT_READ),
        "Link state": item(end.up, lambda up: "up" if up else "down"),
        "Speed": item(end.speed_mbps, speed),
        "FEC": item(fec_of(end)),
        "MTU": item(end.get(SwitchPort if isinstance(end, PanelPort) else Interface, "mtu")),
    }
    flaps = [tally for tally in FLAPS if is_counted(end, tally)][:1]
    errors = [_counted(end, tally) for tally in ERRORS if is_counted(end, tally)]
    return items | {
        **_levels(end),
        "Flaps": _joined([_counted(end, tally) for tally in flaps]),
        "Errors": _joined([*errors, *_bit_error_rates(end)]),
    }


def item(value: Value[Any], words: Callable[[Any], str] = str) -> Item:
    if isinstance(value, Known):
        return Item(words(value.value), value.evidence)
    return Item("none", value.evidence) if isinstance(value, Absent) else Item(NOT_READ)


def fec_of(end: End) -> Value[str]:
    return end.get(SwitchPort if isinstance(end, PanelPort) else PhysicalLink, "fec")


def _software(end: End) -> dict[str, Item]:
    device = end.device
    if isinstance(device, Switch):
        product = value_of(device.product) or ""
        return {"Operating system": item(device.version, lambda v: f"{product} {v}".strip())}
    if isinstance(device, Server):
        return {"Operating system": item(device.os), "Driver": item(device.driver)}
    return {}


def _port(end: End) -> str:
    if isinstance(end, CardPort):
        more = (f"PCI {end.pci}" if end.pci else "", f"MAC {end.mac.value}" if end.mac else "")
        return ", ".join(filter(None, (end.name, *more)))
    return f"{end.name}, in cage {cage_of(end)}" if cage_of(end) else end.name


def _card(card: Card) -> dict[str, Item]:
    return {
        "Card": Item(card_model(card, NOT_READ), card.evidence),
        "Card part number": item(card.part_number),
        "Card PSID": item(card.psid),
        "Card serial": item(card.serial),
        "Card firmware": item(card.running),
    }


def _optic(optic: Optic) -> str:
    name = " ".join(filter(None, (optic.vendor, optic.part_number)))
    return ", ".join(filter(None, (name, optic.form, optic.medium))) or NOT_READ


def _levels(end: End) -> dict[str, Item]:
    optic = value_of(end.optic)
    if optic and optic.medium == "copper":
        return {}
    found = dict.fromkeys(("Temperature", "Receive power", "Transmit power"), Item(NOT_READ))
    if optic and optic.temperature_c:
        found["Temperature"] = item(end.optic, lambda each: f"{each.temperature_c:g} C")
    # Of two tools' readings, one outside the limits must show.
    levels = sorted(end.all(OpticLevel), key=lambda known: not is_outside(known.value))
    for known in reversed(levels):
        found[known.value.quantity.capitalize()] = item(known, _level)
    return found


def is_outside(level: OpticLevel) -> bool:
    """Whether a lane is outside the module's limits. A dark lane may just be unused."""
    return any(v > DARK_DBM and not level.low <= v <= level.high for v in level.values)


def _level(level: OpticLevel) -> str:
    unit = "C" if level.quantity == "temperature" else "dBm"
    values = ", ".join(f"{value:g}" for value in level.values)
    limits = f"{'OUTSIDE the ' if is_outside(level) else ''}limits {level.low:g} to {level.high:g}"
    return f"{values} {unit} ({limits})"


def _counted(end: End, tally: Tally) -> Item:
    def words(count: Count) -> str:
        if not count.total:
            return f"no {tally.words}"
        said = count.of(tally.words)
        if count.is_rise:
            hourly = f" ({rate(count.per_day / 24)} an hour)" if count.per_day else ""
            return f"{said}{hourly}, {count.total:,} in all"
        return f"{said} ({rate(count.per_day)} a day)" if count.per_day else said

    return item(count_of(end, tally), words)


def _bit_error_rates(end: End) -> Iterator[Item]:
    for field, when in BIT_ERROR_RATES.items():
        ratio = end.get(PortCounters, field)
        if isinstance(ratio, Known):
            # The cards print 15E-255 for none.
            shown = f"{ratio.value:.2g}" if ratio.value > 1e-100 else "0"
            yield Item(f"bit error rate {shown} {when}", ratio.evidence)


def _joined(items: list[Item]) -> Item:
    evidence = tuple(line for each in items for line in each.evidence)
    return Item("; ".join(each.text for each in items) or NOT_READ, evidence)
