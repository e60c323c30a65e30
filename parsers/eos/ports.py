"""EOS's ports, and what it knows to be on them, from its JSON or else its tables."""

import re
from collections.abc import Iterator

from pydantic import AliasPath, Field

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.eos import tables
from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.json_text import Json, Lenient, read_json
from sitesweep.parsers.network import LearnedMac, Neighbour, SwitchPort, mac_address


class _Status(Lenient):
    link: str = Field(alias="linkStatus")
    bits_per_second: int = Field(0, alias="bandwidth", ge=0, lt=10**15)
    membership: str = Field("", validation_alias=AliasPath("vlanInformation", "vlanExplanation"))


class _Entry(Lenient):
    mac: str = Field(alias="macAddress")
    interface: str = ""
    vlan: int | None = Field(None, alias="vlanId")


def status(text: str) -> Iterator[SwitchPort | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(tables.status(text)) or [root]
        return
    for name, port in root["interfaceStatuses"].members():
        if re.fullmatch(r"(?:Ethernet|Management)[\d/]+", name):
            yield _port(name, port)


def neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(tables.neighbours(text)) or [root]
        return
    ports = root["lldpNeighbors"]
    lists = [(name, port["lldpNeighborInfo"]) for name, port in ports.members()]
    yield from (_neighbour(name, heard) for name, listed in lists for heard in listed)
    if isinstance(ports.value, dict) and all(listed.value == [] for _, listed in lists):
        yield NoneFound(line=ports.line, what="LLDP neighbours")


def learned_macs(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield from list(tables.learned_macs(text)) or [root]
        return
    entries = root.at("unicastTable", "tableEntries")
    found = [learned for entry in entries if (learned := _learned(entry))]
    yield from found
    if isinstance(entries.value, list) and not found:
        yield NoneFound(line=entries.line, what="learned MAC addresses")


def _port(name: str, port: Json) -> SwitchPort | Problem:
    said = port.read(_Status)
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
    said = entry.read(_Entry)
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
