"""Cumulus's tables of ports, neighbours and transceivers."""

import re
from collections.abc import Iterator

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.network import (
    Neighbour,
    Optic,
    SwitchPort,
    link_is_up,
    mac_address,
    speed_mbps,
    whole_number,
)
from sitesweep.parsers.stated import meant
from sitesweep.parsers.tables import Table, table, uncut
from sitesweep.parsers.text import numbered

_PORT = re.compile(r"(?:swp|eth)\d+(?:s\d+)?")
_ANY_PORT = re.compile(r"[a-z]+\d\w*")
_NCLU_STATES = {"UP": True, "DN": False, "ADMDN": False}


def is_port(name: str, kind: str | None = None) -> bool:
    return kind in ("swp", "eth", "ib", "nvl") if kind else _PORT.fullmatch(name) is not None


def interfaces(text: str) -> Iterator[SwitchPort | Neighbour | Problem]:
    """`nv show interface`. Its one State column later became Admin Status and Oper Status."""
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
    """`nv show interface lldp`."""
    found = table(text, "interface", "remote host", "remote port")
    if found is None:
        yield from _no_data(text, "LLDP neighbours")
    elif heard := _remotes(found):
        yield from heard
    else:
        yield NoneFound(line=found.line, what="LLDP neighbours")


def nclu_interfaces(text: str) -> Iterator[SwitchPort | Neighbour]:
    """`net show interface all`, of the releases before NVUE."""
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
        yield from _no_data(text, "transceivers")
        return
    if not found.rows:
        yield NoneFound(line=found.line, what="transceivers")
    for line, row in found.rows:
        if _ANY_PORT.fullmatch(row["transceiver"]) and meant(row["identifier"]):
            yield Optic(
                line=line,
                port=row["transceiver"],
                form=row["identifier"],
                vendor=meant(row.get("vendor name")),
                part_number=meant(row.get("vendor pn")),
                serial=meant(row.get("vendor sn")),
            )


def _interface(row: dict[str, str]) -> str:
    """The first releases of NVUE mark a port's first row with a plus."""
    return row["interface"].removeprefix("+").strip()


def _remotes(found: Table) -> list[Neighbour]:
    """Under a port's row, both cells are a further neighbour; one alone is a cell that wrapped."""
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


def _no_data(text: str, what: str) -> Iterator[NoneFound]:
    for number, line in numbered(text):
        if line.strip() == "No Data":
            yield NoneFound(line=number, what=what)
            return
