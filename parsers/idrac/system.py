"""`racadm getsysinfo` and `racadm getversion`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Fact, Problem, Trouble
from sitesweep.parsers.idrac.errors import racadm_error
from sitesweep.parsers.idrac.facts import Cpld, HardwareMac, IdracFirmware, ServerState
from sitesweep.parsers.labels import Block, blocks, one_block
from sitesweep.parsers.linux.facts import Bios
from sitesweep.parsers.network import Chassis, mac_address
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import Version

_PORT_MAC = re.compile(r"(NIC\.\S+)\s+Ethernet\s*=\s*(\S+)")


def getsysinfo(text: str) -> Iterator[Fact | Problem]:
    """Labels repeat between sections: a chassis has a service tag and firmware of its own."""
    for block in blocks("idrac/getsysinfo.textfsm", text):
        if block.heading in ("RAC Information", ""):
            yield from _controller(block)
        if block.heading in ("System Information", ""):
            yield from _system(block)
    for number, line in numbered(text):
        if (port := _PORT_MAC.match(line.lstrip())) and (mac := mac_address(port[2])):
            yield HardwareMac(device=port[1], mac=mac, line=number)
    yield from racadm_error(text)


def _controller(block: Block) -> Iterator[Fact]:
    if version := _without_build(block["Firmware Version"]):
        yield IdracFirmware(version=version, line=block.line_of("Firmware Version"))
    if mac := mac_address(block["MAC Address"]):
        yield HardwareMac(device="iDRAC", mac=mac, line=block.line_of("MAC Address"))


def _without_build(text: str | None) -> Version | None:
    """Some releases write `2.92 (Build 05)`."""
    return Version.parse((text or "").partition(" (")[0])


def _system(block: Block) -> Iterator[Fact | Problem]:
    model, tag = block["System Model"], block["Service Tag"]
    if model or tag:
        line = block.line_of("System Model", "Service Tag")
        yield Chassis(model=model, serial=tag, line=line, lines=block.lines(serial="Service Tag"))
    if bios := block["System BIOS Version"]:
        yield Bios(version=bios, line=block.line_of("System BIOS Version"))
    name, os, power = block["Host Name"], block["OS Name"], block["Power Status"]
    if name or os or power:
        line = block.line_of("OS Name", "Host Name", "Power Status")
        yield ServerState(hostname=name, os=os, power=power, line=line)
    for label in ("System Model", "System BIOS Version", "Service Tag"):
        if label in block and not block[label]:
            yield Problem(f"{label} is empty", Trouble.DEVICE_ERROR, block.line_of(label))


def getversion(text: str) -> Iterator[Fact | Problem]:
    block = one_block("idrac/getversion.textfsm", text)
    if bios := block["Bios Version"] or block["BIOS Version"]:
        yield Bios(version=bios, line=block.line_of("Bios Version", "BIOS Version"))
    if version := _without_build(block["iDRAC Version"]):
        yield IdracFirmware(version=version, line=block.line_of("iDRAC Version"))
    if version := Version.parse(block["CPLD Version"]):
        yield Cpld(version=version, line=block.line_of("CPLD Version"))
    yield from racadm_error(text)
