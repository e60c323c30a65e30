"""Read the output of Dell Networking OS9, once called FTOS."""

import re
from collections.abc import Iterator
from functools import partial

from sitesweep.parsers import lldp, switch
from sitesweep.parsers.environment import dell_sensors
from sitesweep.parsers.facts.devices import Sensor
from sitesweep.parsers.facts.network import Chassis, Nos
from sitesweep.parsers.labels import first_values
from sitesweep.parsers.switch import chassis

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


def identity(text: str) -> Iterator[Nos | Chassis]:
    said = first_values("os9/identity.textfsm", text)
    if release := said.get("VERSION"):
        yield Nos(line=release.line, product="OS9", version=release.text)
        yield from chassis(model=said.get("MODEL"), serial=said.get("TAG") or said.get("SERIAL"))


def system(text: str) -> Iterator[Chassis | Sensor]:
    yield from chassis(mac=first_values("os9/identity.textfsm", text).get("MAC"))
    yield from dell_sensors(text)


def port_name(text: str) -> str | None:
    """Spell a port as LLDP does: `Te 0/33` is `TenGigabitEthernet 0/33`."""
    match = _PORT.match(text)
    kind = _KINDS.get(match[1].lower()) if match else None
    return f"{kind} {match[2]}" if match and kind else None


status = switch.port_table("os9/show_interfaces_status.textfsm", port_name)


neighbours = partial(lldp.dell_detail, port_name=port_name)
brief_neighbours = partial(lldp.dell_brief, port_name=port_name)
learned_macs = partial(switch.learned_macs, port_name=port_name)
