"""Read the output of Arista EOS: the JSON that a sweep asks for, or the text that people paste."""

import re
from collections.abc import Iterator

from pydantic import AliasPath, Field

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.network import (
    Chassis,
    Hostname,
    LearnedMac,
    Neighbour,
    Nos,
    SwitchPort,
    mac_address,
    speed_mbps,
)
from sitesweep.parsers.json_text import Json, Lenient, from_json, read_json
from sitesweep.parsers.labels import ValueAtLine, first_values
from sitesweep.parsers.lldp import neighbour
from sitesweep.parsers.switch import chassis
from sitesweep.parsers.tables import table
from sitesweep.parsers.templates import records, templated

_KEYS = {
    "VERSION": "version",
    "MODEL": "modelName",
    "SERIAL": "serialNumber",
    "MAC": "systemMacAddress",
}
_SHORT_NAME = re.compile(r"(Et|Ma|Po)(\d[\d/]*)")
_KINDS = {"Et": "Ethernet", "Ma": "Management", "Po": "Port-Channel"}


def version(text: str) -> Iterator[Nos | Chassis]:
    return _identity(first_values("eos/show_version.textfsm", text))


@from_json
def version_json(root: Json) -> Iterator[Nos | Chassis]:
    if root["modelName"]:
        parts = {name: root[key] for name, key in _KEYS.items()}
        yield from _identity(
            {name: ValueAtLine(p.line, p.text) for name, p in parts.items() if p.text}
        )


@from_json
def hostname(root: Json) -> Iterator[Hostname]:
    if name := root["hostname"].text:
        yield Hostname(line=root["hostname"].line, name=name)


def _identity(said: dict[str, ValueAtLine]) -> Iterator[Nos | Chassis]:
    if release := said.get("VERSION"):
        # An engineering build adds its number: 4.31.6M-39953990.4316M.
        yield Nos(line=release.line, product="EOS", version=re.split(r"[- ]", release.text)[0])
        yield from chassis(model=said.get("MODEL"), serial=said.get("SERIAL"), mac=said.get("MAC"))


class _EosStatus(Lenient):
    link: str = Field(alias="linkStatus")
    bits_per_second: int = Field(0, alias="bandwidth", ge=0, lt=10**15)
    membership: str = Field("", validation_alias=AliasPath("vlanInformation", "vlanExplanation"))


class _EosMacEntry(Lenient):
    mac: str = Field(alias="macAddress")
    interface: str = ""
    vlan: int | None = Field(None, alias="vlanId")


def status(text: str) -> Iterator[SwitchPort | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(_status_table(text)) or [root]
        return
    for name, port in root["interfaceStatuses"].members():
        if re.fullmatch(r"(?:Ethernet|Management)[\d/]+", name):
            yield _port(name, port)


def neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(_neighbours_table(text)) or [root]
        return
    ports = root["lldpNeighbors"]
    lists = [(name, port["lldpNeighborInfo"]) for name, port in ports.members()]
    yield from (_neighbour(name, heard) for name, listed in lists for heard in listed)
    if isinstance(ports.value, dict) and all(listed.value == [] for _, listed in lists):
        yield NoneFound(line=ports.line, what="LLDP neighbours")


def learned_macs(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(_learned_macs_table(text)) or [root]
        return
    entries = root.at("unicastTable", "tableEntries")
    found = [learned for entry in entries if (learned := _learned(entry))]
    yield from found
    if isinstance(entries.value, list) and not found:
        yield NoneFound(line=entries.line, what="learned MAC addresses")


def _port(name: str, port: Json) -> SwitchPort | Problem:
    said = port.read(_EosStatus)
    if isinstance(said, Problem):
        return said
    bond = re.fullmatch(r"in Po(?:rt-Channel)?(\d+)", said.membership)
    return SwitchPort(
        line=port.line,
        name=name,
        up=said.link == "connected",
        management=name.startswith("Management"),
        speed_mbps=said.bits_per_second // 1_000_000 or None,
        bond=f"Port-Channel{bond[1]}" if bond else None,
    )


def _neighbour(port: str, heard: Json) -> Neighbour:
    far_port, capabilities = heard["neighborInterfaceInfo"], heard["systemCapabilities"]
    return neighbour(
        heard.line,
        port,
        name=heard["systemName"].text,
        chassis_id=heard["chassisId"].text,
        port_id=(far_port["interfaceId"].text or "").strip('"'),
        port_description=far_port["interfaceDescription"].text,
        description=heard["systemDescription"].text,
        description_line=heard["systemDescription"].line,
        address=heard.at("managementAddresses", 0, "address").text,
        is_switch=capabilities["bridge"].value is True if capabilities.value else None,
    )


def _learned(entry: Json) -> LearnedMac | Problem | None:
    said = entry.read(_EosMacEntry)
    if isinstance(said, Problem):
        return said
    # The rest are Vxlan1, Cpu, Router and the like.
    if not said.interface.startswith(("Ethernet", "Port-Channel")):
        return None
    if mac := mac_address(said.mac):
        return LearnedMac(
            line=entry["macAddress"].line, port=said.interface, mac=mac, vlan=said.vlan
        )
    return Problem("an entry's MAC was not recognised", line=entry.line)


def _in_full(port: str) -> str:
    """Spell a port as the JSON and LLDP do: `Et3/1` is `Ethernet3/1`."""
    return _KINDS[port[:2]] + port[2:]


_status_table = templated(
    "eos/show_interfaces_status.textfsm",
    SwitchPort,
    name=_in_full,
    management=bool,
    up=lambda word: word == "connected",
    bond=_in_full,
    speed_mbps=speed_mbps,
)


def _neighbours_table(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    """Read `show lldp neighbors`. A neighbour with no name is shown by its chassis id."""
    found = table(text, "port", "neighbor device id", "neighbor port id", "ttl")
    if found and not found.rows:
        yield NoneFound(line=found.line, what="LLDP neighbours")
    for line, row in found.rows if found else ():
        device, far_port = row["neighbor device id"], row["neighbor port id"]
        if _SHORT_NAME.fullmatch(row["port"]) and row["ttl"]:
            name = None if mac_address(device) else device
            yield neighbour(
                line, _in_full(row["port"]), name=name, chassis_id=device, port_id=far_port
            )
        else:
            yield Problem("a row was not recognised", line=line)


def _learned_macs_table(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    rows = records("eos/show_mac_address_table.textfsm", text)
    found = [
        LearnedMac(line=line, port=_in_full(row["PORT"]), mac=mac, vlan=int(row["VLAN"]))
        for line, row in rows
        if (mac := mac_address(row["MAC"]))
    ]
    yield from found
    counted = next((line for line, row in rows if row["TOTAL"]), None)
    if found and not counted:
        yield Problem("the table lacks its closing count: cut short?", Trouble.CUT_SHORT)
    elif counted and not found:
        yield NoneFound(line=counted, what="learned MAC addresses")
