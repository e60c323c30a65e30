"""Values that a switch states one to a line, and the Chassis that they add up to."""

from collections.abc import Iterator
from typing import NamedTuple

from sitesweep.parsers.network import Chassis, mac_address
from sitesweep.parsers.templates import records

_NO_VALUE = {"", "n/a", "na", "none", "unknown", "not advertised", "00:00:00:00:00:00"}


class Stated(NamedTuple):
    line: int
    text: str


def meant(text: str | None) -> str | None:
    """None for the words with which devices fill an empty field."""
    return None if text is None or text.strip().lower() in _NO_VALUE else text.strip()


def stated(template: str, text: str) -> dict[str, Stated]:
    """The first of each of a template's Values."""
    found: dict[str, Stated] = {}
    for line, record in records(template, text):
        for name, value in record.items():
            if meant(value):
                found.setdefault(name, Stated(line, value.strip()))
    return found


def chassis(**parts: Stated | None) -> Iterator[Chassis]:
    """One Chassis from the parts that are given, if any is."""
    if mac := parts.get("mac"):
        parts["mac"] = Stated(mac.line, mac_address(mac.text) or "")
    given = {name: part for name, part in parts.items() if part and meant(part.text)}
    if given:
        line = next(iter(given.values())).line
        elsewhere = {name: part.line for name, part in given.items() if part.line != line}
        values = {name: part.text for name, part in given.items()}
        yield Chassis(line=line, lines=elsewhere or None, **values)
