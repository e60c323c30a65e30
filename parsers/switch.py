"""Read what the switch platforms print alike: the chassis, and the port and MAC tables as text."""

import re
from collections.abc import Callable, Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.network import (
    Chassis,
    LearnedMac,
    SwitchPort,
    link_is_up,
    mac_address,
    speed_mbps,
)
from sitesweep.parsers.labels import ValueAtLine, value_or_none
from sitesweep.parsers.templates import records, templated

PortNamer = Callable[[str], str | None]
"""The platform's one spelling of the port that a text begins with."""
_NOT_A_PORT = re.compile(r"vxlan|vtep|nve|cpu|internal", re.I)


def chassis(**parts: ValueAtLine | None) -> Iterator[Chassis]:
    """Make one Chassis from the parts that are given, if any is."""
    if mac := parts.get("mac"):
        parts["mac"] = ValueAtLine(mac.line, mac_address(mac.text) or "")
    given = {name: part for name, part in parts.items() if part and value_or_none(part.text)}
    if given:
        line = next(iter(given.values())).line
        elsewhere = {name: part.line for name, part in given.items() if part.line != line}
        values = {name: part.text for name, part in given.items()}
        yield Chassis(line=line, lines=elsewhere or None, **values)


def port_table(
    template: str, port_name: PortNamer
) -> Callable[[str], Iterator[SwitchPort | NoneFound | Problem]]:
    """Make the parser of `show interface status` for OS10, OS9 or sonic-cli."""
    return templated(
        template, SwitchPort, name=port_name, management=bool, up=link_is_up, speed_mbps=speed_mbps
    )


def learned_macs(text: str, port_name: PortNamer) -> Iterator[LearnedMac | NoneFound | Problem]:
    """Read the MAC table of OS10, OS9 or SONiC. They differ only in how they spell a port."""
    rows = records("mac_table.textfsm", text)
    found = list(_entries(rows, port_name))
    yield from found
    line, header = next(((n, row["HEADER"]) for n, row in rows if row["HEADER"]), (0, ""))
    # The layout that numbers its rows ends with their count.
    if header == "No." and not any(row["TOTAL"] for _, row in rows):
        yield Problem("the table lacks its closing count: cut short?", Trouble.CUT_SHORT)
    elif header and not found:
        yield NoneFound(line=line, what="learned MAC addresses")


def _entries(
    rows: list[tuple[int, dict[str, str]]], port_name: PortNamer
) -> Iterator[LearnedMac | Problem]:
    for line, row in rows:
        if not row["MAC"] or _NOT_A_PORT.match(row["PORT"]):
            continue
        if port := port_name(row["PORT"]):
            yield LearnedMac(line=line, port=port, mac=row["MAC"].lower(), vlan=int(row["VLAN"]))
        else:
            yield Problem(f"the port of {row['MAC']} was not recognised", line=line)
