"""Read `isi cluster internal-networks view` and `isi network interfaces list -v`."""

import re
from collections.abc import Iterator
from typing import Literal

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.network import whole_number
from sitesweep.parsers.facts.storage import ExternalInterface, InternalNetwork, Medium
from sitesweep.parsers.onefs.cluster import address, fields

_IsiFields = dict[str, tuple[int, str]]
_NetworkName = Literal["int-a", "int-b", "failover"]

# int-b and failover share one status and one prefix length.
_SETTINGS: dict[_NetworkName, tuple[str, str]] = {
    "int-a": ("int-a status", "int-a prefix length"),
    "int-b": ("failover status", "int-b prefix length"),
    "failover": ("failover status", "int-b prefix length"),
}
_MEDIA: dict[str, Medium] = {"ethernet": "ethernet", "infiniband": "infiniband"}
_SPEED = re.compile(r"(\d{1,6}(?:\.\d{1,3})?) ?([GM])b", re.ASCII | re.I)
_UP = {"up": True, "down": False, "no carrier": False, "inactive": False, "disabled": False}
_UNSET = (0, "")


def internal_networks(text: str) -> Iterator[InternalNetwork | NoneFound | Problem]:
    record = {key: (line, value) for line, key, value in fields(text)}
    listed = [name for name in _SETTINGS if f"{name} ip addresses" in record]
    for name in listed:
        yield _internal_network(name, record)
    if listed and len(listed) < len(_SETTINGS):
        yield Problem("not all three networks are listed", Trouble.CUT_SHORT)


def _internal_network(
    name: _NetworkName, record: _IsiFields
) -> InternalNetwork | NoneFound | Problem:
    line, listed = record[f"{name} ip addresses"]
    if listed == "-":
        return NoneFound(what=name, line=line)
    ranges = [_range(part) for part in listed.split(",")]
    if not all(ranges):
        return Problem(f"the {name} range is not recognised: {listed[:80]}", line=line)
    status, prefix = (record.get(key, _UNSET) for key in _SETTINGS[name])
    fabric = record.get(f"{name} fabric", _UNSET)
    places = {"enabled": status[0], "medium": fabric[0]}
    return InternalNetwork(
        name=name,
        ranges=tuple(filter(None, ranges)),
        prefix=whole_number(prefix[1]),
        enabled={"enabled": True, "disabled": False}.get(status[1].lower()),
        mtu=whole_number(record.get(f"{name} mtu", _UNSET)[1]),
        medium=_MEDIA.get(fabric[1].lower()),
        line=line,
        lines={field: place for field, place in places.items() if place},
    )


def _range(text: str) -> tuple[str, str] | None:
    ends = [address(end) for end in text.split("-")]
    first, last = ends[0], ends[-1]
    if first and last and len(ends) <= 2 and (":" in first) == (":" in last):
        return first, last
    return None


def interfaces(text: str) -> Iterator[ExternalInterface | Problem]:
    for record in _records(text):
        lnn, name = record.get("lnn", _UNSET), record.get("name", _UNSET)
        if (node := whole_number(lnn[1])) is not None and name[1]:
            yield _interface(node, record)
        elif lnn[0] or "nic name" in record or "ip addresses" in record:
            yield Problem("an interface with no node or no name", line=min(record.values())[0])


def _records(text: str) -> Iterator[_IsiFields]:
    """Group the lines by interface. A key that comes again starts the next one."""
    record: _IsiFields = {}
    for line, key, value in fields(text):
        if key in record and key in ("ip addresses", "lnn"):
            yield record
            record = {}
        record[key] = line, value
    yield record


def _interface(node: int, record: _IsiFields) -> ExternalInterface:
    def value(key: str) -> str:
        return record.get(key, _UNSET)[1]

    speed = _SPEED.match(value("negotiated speed"))
    mbps = round(float(speed[1]) * (1000 if speed[2] in "Gg" else 1)) if speed else 0
    return ExternalInterface(
        number=node,
        name=value("name"),
        nic=value("nic name") or None,
        up=_UP.get(value("status").lower()),
        mtu=whole_number(value("mtu")),
        speed_mbps=mbps or None,
        addresses=tuple(filter(None, map(address, re.split("[,-]", value("ip addresses"))))),
        line=record["name"][0],
        lines={"speed_mbps": record["negotiated speed"][0]} if mbps else None,
    )
