"""Read the output of racadm, on an iDRAC or on its host."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from sitesweep.parsers.fact import Fact, Problem, Trouble
from sitesweep.parsers.facts.devices import IdracClock
from sitesweep.parsers.facts.host import Bios
from sitesweep.parsers.facts.idrac import (
    Cpld,
    HardwareMac,
    IdracFirmware,
    LogRecord,
    NetworkFirmware,
    ServerState,
)
from sitesweep.parsers.facts.network import Chassis, mac_address
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.labels import Block, blocks, one_block
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import Version

_PORT_MAC = re.compile(r"(NIC\.\S+)\s+Ethernet\s*=\s*(\S+)")
_CLOCK, _CLOCK_FORMS = "RAC Date/Time", ("%a %b %d %H:%M:%S %Y", "%m/%d/%Y %H:%M:%S")
_CURRENT = "Current Version"
_ERROR = re.compile(r"^[ \t]*(?:ERROR:|[A-Z]{3,4}\d{3,4} ?:|No more sessions are available)", re.M)


def getsysinfo(text: str) -> Iterator[Fact | Problem]:
    """Read `racadm getsysinfo` by section, since a chassis has its own service tag and firmware."""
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
    for form in _CLOCK_FORMS:
        with suppress(ValueError):
            at = datetime.strptime(block[_CLOCK] or "", form)
            yield IdracClock(at=at, line=block.line_of(_CLOCK))


def _without_build(text: str | None) -> Version | None:
    """Read a version without the build that some releases add: `2.92 (Build 05)`."""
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


def swinventory(text: str) -> Iterator[Fact | Problem]:
    """Read the installed firmware. Rollback and Available versions are not running: skip them."""
    for block in blocks("idrac/swinventory.textfsm", text):
        if _CURRENT in block:
            yield from _component(block, block["FQDD"] or "", block[_CURRENT] or "")
        elif "Rollback Version" not in block and "Available Version" not in block:
            yield Problem("a record ends before its version", Trouble.CUT_SHORT, block.line)
    yield from racadm_error(text)


def _component(block: Block, fqdd: str, text: str) -> Iterator[Fact]:
    line, version = block.line_of(_CURRENT), Version.parse(text)
    if fqdd.startswith("BIOS.Setup") and text:
        yield Bios(version=text, line=line)
    elif fqdd.startswith("iDRAC.Embedded") and version:
        yield IdracFirmware(version=version, line=line)
    elif fqdd == "CPLD.Embedded.1" and version:
        yield Cpld(version=version, line=line)
    elif fqdd.startswith(("NIC.", "InfiniBand.")):
        element, named_at = block["ElementName"] or "", block.line_of("ElementName")
        yield port_firmware(fqdd, element, text, line, named_at)


def port_firmware(fqdd: str, element: str, text: str, line: int, named_at: int) -> NetworkFirmware:
    """One port of the inventory. Dell ends its name with its MAC."""
    name, _, address = element.rpartition(" - ")
    mac = mac_address(address)
    return NetworkFirmware(
        fqdd=fqdd,
        name=name if mac else element,
        version=text,
        mac=mac,
        line=line,
        lines={"name": named_at, "mac": named_at},
    )


def lclog(text: str) -> Iterator[LogRecord | Problem]:
    """Read `racadm lclog view`: the Lifecycle Log, newest first."""
    for block in blocks("idrac/lclog.textfsm", text):
        message_id, message = block["Message ID"], block["Message"]
        if message_id and "Message" in block:
            yield LogRecord(
                message_id=message_id,
                message=message or "",
                sequence=int(block.heading) if block.heading else None,
                severity=block["Severity"],
                timestamp=block["Timestamp"],
                fqdd=block["FQDD"],
                line=block.line_of("Message"),
            )
        else:
            yield Problem("a record lacks its message", Trouble.CUT_SHORT, block.line)
    yield from racadm_error(text)


def racadm_error(text: str) -> Iterator[Problem]:
    """Find racadm's first error. It may come with any exit status, and without the word ERROR."""
    for number, line in numbered(text if _ERROR.search(text) else ""):
        if _ERROR.match(line):
            reason = f"the iDRAC reported: {line.strip()[:LONGEST_QUOTE]}"
            if "No more sessions" in line:
                reason += " Its session limit is reached: close a session and try again"
            yield Problem(reason, Trouble.DEVICE_ERROR, number)
            return
