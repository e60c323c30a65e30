"""Read SONiC's tables of ports, neighbours and MAC addresses."""

import re
from collections.abc import Iterator
from functools import partial

from sitesweep.parsers import switch
from sitesweep.parsers.fact import Fact, NoneFound, Problem, Trouble
from sitesweep.parsers.facts.network import SwitchPort, link_is_up, speed_mbps, whole_number
from sitesweep.parsers.labels import value_or_none
from sitesweep.parsers.lldp import neighbour
from sitesweep.parsers.tables import TextTable, table, uncut

# In alias mode a port has its maker's name, such as etp5 or fortyGigE0/4.
_PORT = re.compile(r"[A-Za-z][A-Za-z-]*\d[\w/:-]*(?!\S)")


def port_name(text: str) -> str | None:
    match = _PORT.match(text.replace("Management ", "Management"))
    if not match:
        return None
    return "eth0" if match[0] == "Management0" else match[0]


def status(text: str) -> Iterator[SwitchPort | NoneFound | Problem]:
    """Read the ports in either layout, since bash also accepts sonic-cli's command."""
    found = table(text, "interface", "oper", "speed")
    return _bash_ports(found) if found else _cli_ports(text)


def neighbours(text: str) -> Iterator[Fact | Problem]:
    found = table(text, "localport", "remotedevice", "remoteportid")
    if found is None:
        return
    rows = [(n, row) for n, row in found.rows if not row["localport"].startswith("Total")]
    for line, row in rows:
        if (port := port_name(row["localport"])) and row["remoteportid"]:
            capability = row.get("capability", "")
            yield neighbour(
                line,
                port,
                name=uncut(row["remotedevice"]),
                port_id=uncut(row["remoteportid"]),
                port_description=uncut(row.get("remoteportdescr")),
                is_switch="B" in capability if re.fullmatch("[A-Z]+", capability) else None,
            )
        else:
            yield Problem("a row was not recognised", line=line)
    if "Capability codes" in text and "Total entries" not in text:
        yield Problem("the table lacks its closing count: cut short?", Trouble.CUT_SHORT)
    elif not rows:
        yield NoneFound(line=found.line, what="LLDP neighbours")


learned_macs = partial(switch.learned_macs, port_name=port_name)


def _bash_ports(found: TextTable) -> Iterator[SwitchPort | Problem]:
    for line, row in found.rows:
        if row["interface"].startswith("PortChannel") or "." in row["interface"]:
            continue
        if not (name := port_name(row["interface"])) or not row["oper"]:
            yield Problem("a row was not recognised", line=line)
            continue
        vlan = row.get("vlan", "")
        yield SwitchPort(
            line=line,
            name=name,
            up=link_is_up(row["oper"]),
            speed_mbps=speed_mbps(row["speed"]),
            mtu=whole_number(row.get("mtu")),
            bond=vlan if vlan.startswith("PortChannel") else None,
            disabled=row.get("admin") == "down" or None,
            alias=value_or_none(row.get("alias")),
        )


_cli_ports = switch.port_table("sonic/show_interface_status.textfsm", port_name)
