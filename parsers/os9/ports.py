"""OS9's ports, and what it knows to be on them."""

import re
from collections.abc import Iterator

from sitesweep.parsers import dell_lldp, mac_table
from sitesweep.parsers.fact import Fact, Problem
from sitesweep.parsers.network import SwitchPort, link_is_up, speed_mbps
from sitesweep.parsers.templates import records

_PORT = re.compile(r"([A-Za-z-]+) ?(\d+(?:/\d+)*)")
_SHORT = {
    "gi": "GigabitEthernet",
    "te": "TenGigabitEthernet",
    "tf": "twentyFiveGigE",
    "fo": "fortyGigE",
    "fi": "fiftyGigE",
    "hu": "hundredGigE",
    "ma": "ManagementEthernet",
    "po": "Port-channel",
}
_KINDS = _SHORT | {kind.lower(): kind for kind in _SHORT.values()}


def port_name(text: str) -> str | None:
    """`Te 0/33` as LLDP announces it: `TenGigabitEthernet 0/33`."""
    match = _PORT.match(text)
    kind = _KINDS.get(match[1].lower()) if match else None
    return f"{kind} {match[2]}" if match and kind else None


def status(text: str) -> Iterator[SwitchPort | Problem]:
    for line, row in records("os9/show_interfaces_status.textfsm", text):
        name, up = port_name(row["PORT"]), link_is_up(row["STATUS"])
        if name is None or up is None:
            yield Problem(f"the row of {row['PORT']} was not recognised", line=line)
            continue
        speed, management = speed_mbps(row["SPEED"]), name.startswith("Management")
        yield SwitchPort(line=line, name=name, up=up, management=management, speed_mbps=speed)


def neighbours(text: str) -> Iterator[Fact | Problem]:
    return dell_lldp.detail(text, port_name)


def brief_neighbours(text: str) -> Iterator[Fact | Problem]:
    return dell_lldp.brief(text, port_name)


def learned_macs(text: str) -> Iterator[Fact | Problem]:
    return mac_table.learned_macs(text, port_name)
