"""Read the output of Dell SmartFabric OS10."""

import re
from collections.abc import Iterator
from functools import partial

from sitesweep.parsers import lldp, switch
from sitesweep.parsers.environment import dell_sensors
from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.facts.devices import Sensor
from sitesweep.parsers.facts.network import BondMember, Chassis, Nos
from sitesweep.parsers.labels import first_values
from sitesweep.parsers.switch import chassis
from sitesweep.parsers.templates import records

_PORT = re.compile(r"(ethernet|eth|mgmt|ma|port-channel|po) ?(\d+(?:[/:]\d+)*)", re.I)
_MEMBER = re.compile(r"(?<![\d/:])(\d+/\d+/\d+(?::\d+)?) ?\(\w+\)")
_KINDS = {"e": "ethernet", "m": "mgmt", "p": "port-channel"}


def version(text: str) -> Iterator[Nos | Chassis]:
    return _identity("os10/show_version.textfsm", text)


def inventory(text: str) -> Iterator[Nos | Chassis]:
    return _identity("os10/show_inventory.textfsm", text)


def system(text: str) -> Iterator[Chassis | Sensor]:
    yield from chassis(mac=first_values("os10/show_system.textfsm", text).get("MAC"))
    yield from dell_sensors(text)


def _identity(template: str, text: str) -> Iterator[Nos | Chassis]:
    said = first_values(template, text)
    # OS9 has a System Type and a starred row too.
    if release := said.get("VERSION"):
        yield Nos(line=release.line, product="OS10", version=release.text)
        yield from chassis(model=said.get("MODEL"), serial=said.get("TAG"))


def port_name(text: str) -> str | None:
    """Spell a port as LLDP does: `Eth 1/1/1:1` is `ethernet1/1/1:1`."""
    match = _PORT.match(text)
    return _KINDS[match[1][0].lower()] + match[2] if match else None


status = switch.port_table("os10/show_interface_status.textfsm", port_name)


def port_channels(text: str) -> Iterator[BondMember | NoneFound]:
    rows = records("os10/show_port_channel_summary.textfsm", text)
    for line, row in rows:
        for member in _MEMBER.findall(row["MEMBERS"]) if row["BOND"] else ():
            yield BondMember(line=line, port=f"ethernet{member}", bond=row["BOND"])
    headers = [line for line, row in rows if row["HEADER"]]
    if headers and not rows[-1][1]["BOND"]:
        yield NoneFound(line=headers[-1], what="port channels")


neighbours = partial(lldp.dell_detail, port_name=port_name)
brief_neighbours = partial(lldp.dell_brief, port_name=port_name)
learned_macs = partial(switch.learned_macs, port_name=port_name)
