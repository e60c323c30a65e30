"""OS10's ports, and what it knows to be on them."""

import re
from collections.abc import Iterator

from sitesweep.parsers import dell_lldp, mac_table
from sitesweep.parsers.fact import Fact, NoneFound, Problem
from sitesweep.parsers.network import BondMember, SwitchPort, link_is_up, speed_mbps
from sitesweep.parsers.templates import records
from sitesweep.parsers.text import numbered

_PORT = re.compile(r"(ethernet|eth|mgmt|ma|port-channel|po) ?(\d+(?:[/:]\d+)*)", re.I)
_KINDS = {"e": "ethernet", "m": "mgmt", "p": "port-channel"}


def port_name(text: str) -> str | None:
    """`Eth 1/1/1:1` as LLDP announces it: `ethernet1/1/1:1`."""
    match = _PORT.match(text)
    return _KINDS[match[1][0].lower()] + match[2] if match else None


def status(text: str) -> Iterator[SwitchPort | Problem]:
    for line, row in records("os10/show_interface_status.textfsm", text):
        if (name := port_name(row["PORT"])) and row["STATUS"]:
            yield SwitchPort(
                line=line,
                name=name,
                up=link_is_up(row["STATUS"]),
                management=name.startswith("mgmt"),
                speed_mbps=speed_mbps(row["SPEED"]),
            )
        else:
            yield Problem(f"the row of {row['PORT']} was not recognised", line=line)


def port_channels(text: str) -> Iterator[BondMember | NoneFound]:
    """A long list of members goes on over the following lines."""
    bond = header = None
    for number, line in numbered(text):
        if "Member Ports" in line:
            header = number
        elif match := re.match(r"\s*\d+\s+(port-channel\d+)\s", line):
            bond = match[1]
        if bond:
            for member in re.findall(r"(?<![\d/:])(\d+/\d+/\d+(?::\d+)?) ?\(\w+\)", line):
                yield BondMember(line=number, port=f"ethernet{member}", bond=bond)
    if header and not bond:
        yield NoneFound(line=header, what="port channels")


def neighbours(text: str) -> Iterator[Fact | Problem]:
    return dell_lldp.detail(text, port_name)


def brief_neighbours(text: str) -> Iterator[Fact | Problem]:
    return dell_lldp.brief(text, port_name)


def learned_macs(text: str) -> Iterator[Fact | Problem]:
    return mac_table.learned_macs(text, port_name)
