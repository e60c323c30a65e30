"""`ifconfig` and `isi_hw_status`, from one node."""

import re
from collections.abc import Iterator
from typing import Any

from sitesweep.parsers.network import mac_address
from sitesweep.parsers.onefs.facts import NodeHardware, NodeInterface
from sitesweep.parsers.onefs.fields import address, fields
from sitesweep.parsers.templates import records

_SPEED = re.compile(r"\b(\d{1,5})(G|(?=base))", re.ASCII | re.I)
_MODEL = re.compile(r"(?:(?:Dell|EMC|PowerScale|Isilon) ){0,3}([A-Za-z0-9]+)(?:[- ]|$)")


def interfaces(text: str) -> Iterator[NodeInterface]:
    """Interfaces that have a link layer: not the loopback."""
    blocks: list[list[tuple[int, dict[str, str]]]] = []
    for line, row in records("onefs/ifconfig.textfsm", text):
        if row["NAME"]:
            blocks.append([])
        if blocks:
            blocks[-1].append((line, row))
    return (found for found in map(_interface, blocks) if found.medium)


def _interface(block: list[tuple[int, dict[str, str]]]) -> NodeInterface:
    found: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for line, row in block:
        for field, value in _details(row):
            found[field], lines[field] = value, line
    start, heading = block[0]
    return NodeInterface(
        name=heading["NAME"],
        internal="ISIINTERNAL" in heading["FLAGS"],
        addresses=tuple(filter(None, (address(row["ADDRESS"]) for _, row in block))),
        carriers=tuple(row["CARRIER"] for _, row in block if row["CARRIER"]),
        line=start,
        lines=lines,
        **found,
    )


def _details(row: dict[str, str]) -> Iterator[tuple[str, object]]:
    if mac := mac_address(row["ETHER"]):
        yield from (("mac", mac), ("medium", "ethernet"))
    elif row["LLADDR"] or row["MEDIA"].lower().startswith("infiniband"):
        yield "medium", "infiniband"
    elif row["MEDIA"].startswith("Ethernet"):
        # What is in brackets was negotiated; what is before them was asked for.
        if speed := _SPEED.search(row["MEDIA"].rpartition("(")[2]):
            yield "speed_mbps", int(speed[1]) * (1000 if speed[2] else 1)
    elif row["STATUS"]:
        yield "up", row["STATUS"] == "active"


def hardware(text: str) -> Iterator[NodeHardware]:
    found: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for line, key, value in fields(text):
        if key == "serno" and value and "serial" not in found:
            found["serial"], lines["serial"] = value, line
        elif key == "product" and "model" not in found and (model := _MODEL.match(value)):
            found |= {"model": model[1].upper(), "product": value}
            lines["model"] = line
    if found:
        yield NodeHardware(line=min(lines.values()), lines=lines, **found)
