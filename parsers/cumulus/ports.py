"""Read Cumulus's tables of ports, neighbours, transceivers and MAC addresses."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.facts.network import (
    LearnedMac,
    Neighbour,
    Optic,
    SwitchPort,
    link_is_up,
    mac_address,
    speed_mbps,
    whole_number,
)
from sitesweep.parsers.labels import value_or_none
from sitesweep.parsers.lldp import neighbour
from sitesweep.parsers.tables import TextTable, no_data, table, uncut
from sitesweep.parsers.text import numbered

_PORT = re.compile(r"(?:swp|eth)\d+(?:s\d+)?")
_ANY_PORT = re.compile(r"[a-z]+\d\w*")
_NCLU_STATES = {"UP": True, "DN": False, "ADMDN": False}
# Not TextFSM: a leaf holds tens of thousands of entries, and the order of their flags varies.
_ENTRY = re.compile(r"\s*((?:[0-9a-f]{2}:){5}[0-9a-f]{2}) dev (\S+)(.*)")
_BRIDGED = re.compile(r" master (\S+)((?: [a-z_]+)*) *$")
_VLAN = re.compile(r" vlan (\d{1,4}) ")
_TUNNEL = re.compile(r"vni|vxlan|vx-")


def is_port(name: str, kind: str | None = None) -> bool:
    return kind in ("swp", "eth", "ib", "nvl") if kind else _PORT.fullmatch(name) is not None


def interfaces(text: str) -> Iterator[SwitchPort | Neighbour | Problem]:
    """Read `nv show interface`. Newer releases split State into Admin Status and Oper Status."""
    found = table(text, "interface", "mtu", "type")
    if found is None:
        return
    for line, row in found.rows:
        name = _interface(row)
        if name.endswith("…"):
            yield Problem(f"the table shortens the name {name}", line=line)
        elif name and row["mtu"] + row["type"] and is_port(name, row["type"]):
            yield SwitchPort(
                line=line,
                name=name,
                up=link_is_up(row.get("oper status", row.get("state"))),
                management=name.startswith("eth"),
                speed_mbps=speed_mbps(row.get("speed")),
                mtu=whole_number(row["mtu"]),
            )
    yield from _remotes(found)


def neighbours(text: str) -> Iterator[Neighbour | NoneFound]:
    """Read `nv show interface lldp`."""
    found = table(text, "interface", "remote host", "remote port")
    if found is None:
        yield from no_data(text, "LLDP neighbours")
    elif heard := _remotes(found):
        yield from heard
    else:
        yield NoneFound(line=found.line, what="LLDP neighbours")


def nclu_interfaces(text: str) -> Iterator[SwitchPort | Neighbour]:
    """Read `net show interface all`, of the releases before NVUE."""
    found = table(text, "state", "name", "spd", "mtu")
    for line, row in found.rows if found else ():
        name = row["name"]
        if not row["state"] or not is_port(name):
            continue
        master = re.match(r"Master: ([^\s(]+)\(", row.get("summary", ""))
        yield SwitchPort(
            line=line,
            name=name,
            up=_NCLU_STATES.get(row["state"]),
            management=name.startswith("eth"),
            speed_mbps=speed_mbps(row["spd"]),
            mtu=whole_number(row["mtu"]),
            bond=master[1] if master and row.get("mode") == "BondMember" else None,
        )
        if heard := re.fullmatch(r"(\S+) \((.+)\)", row.get("lldp", "")):
            yield neighbour(line, name, name=heard[1], port_id=heard[2])


def transceivers(text: str) -> Iterator[Optic | NoneFound]:
    found = table(text, "transceiver", "identifier")
    if found is None:
        yield from no_data(text, "transceivers")
        return
    if not found.rows:
        yield NoneFound(line=found.line, what="transceivers")
    for line, row in found.rows:
        if _ANY_PORT.fullmatch(row["transceiver"]) and value_or_none(row["identifier"]):
            yield Optic(
                line=line,
                port=row["transceiver"],
                form=row["identifier"],
                vendor=value_or_none(row.get("vendor name")),
                part_number=value_or_none(row.get("vendor pn")),
                serial=value_or_none(row.get("vendor sn")),
            )


def _interface(row: dict[str, str]) -> str:
    """Return a row's port, without the plus that the first releases of NVUE put before it."""
    return row["interface"].removeprefix("+").strip()


def _remotes(found: TextTable) -> list[Neighbour]:
    """Read the neighbour columns. Below a port, two cells are a new neighbour; one is a wrap."""
    heard: list[tuple[int, str, list[str], list[str]]] = []
    port = ""
    for line, row in found.rows:
        port = _interface(row) or port
        host, far_port = row.get("remote host", ""), row.get("remote port", "")
        if (host and far_port) or (row["interface"] and (host or far_port)):
            heard.append((line, port, [host], [far_port]))
        elif heard and heard[-1][1] == port:
            heard[-1][2].append(host)
            heard[-1][3].append(far_port)
    return [
        _remote(line, port, "".join(host), "".join(far_port))
        for line, port, host, far_port in heard
        if _ANY_PORT.fullmatch(port)
    ]


def _remote(line: int, port: str, host: str, far_port: str) -> Neighbour:
    name = None if mac_address(host) else uncut(host)
    return neighbour(line, port, name=name, chassis_id=host, port_id=uncut(far_port))


def learned_macs(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    """Read `bridge fdb show`, without the switch's own MACs or those behind a tunnel."""
    entries = [(n, m[1], m[2], m[3]) for n, line in numbered(text) if (m := _ENTRY.match(line))]
    tunnels = {port for _, _, port, flags in entries if " dst " in flags or " nhid " in flags}
    found = False
    for line, mac, port, flags in entries:
        if port in tunnels or _TUNNEL.match(port) or {"self", "permanent"} & set(flags.split()):
            continue
        bridged = _BRIDGED.search(flags[:200].rstrip())
        # A line cut within "permanent" must not pass for a learned one.
        if not bridged or any("permanent".startswith(flag) for flag in bridged[2].split()):
            found = True
            yield Problem(f"the entry of {mac} was not recognised", line=line)
        elif port != bridged[1]:
            found, vlan = True, _VLAN.search(flags)
            vlan_id = int(vlan[1]) if vlan else None
            yield LearnedMac(line=line, port=port, mac=mac, vlan=vlan_id, bridge=bridged[1])
    if entries and not found:
        yield NoneFound(line=entries[0][0], what="learned MAC addresses")
