"""Read a port's link, driver and transceiver from ethtool."""

import re
from collections.abc import Iterator

from sitesweep.parsers import optic_levels
from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.facts.host import Adapter, InterfaceDriver, LinkState, pci_address
from sitesweep.parsers.facts.links import OpticLevel
from sitesweep.parsers.facts.network import Optic
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.labels import Block, one_block
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import Firmware

_FIRMWARE = re.compile(r"(\S+)(?: \((\w+)\))?")
_READ_FAILED = re.compile(r"netlink (?:error|warning):|Cannot get [Mm]odule EEPROM")
# The first byte of a module's memory, as SFF-8024 numbers it.
_FORMS = {
    "03": "SFP",
    "0c": "QSFP",
    "0d": "QSFP+",
    "11": "QSFP28",
    "18": "QSFP-DD",
    "19": "OSFP",
    "1e": "QSFP+",
}


def link(text: str) -> Iterator[LinkState | Problem]:
    block = one_block("linux/ethtool.textfsm", text)
    speed = re.fullmatch(r"([0-9]{1,8})Mb/s", block["Speed"] or "")
    detected = re.match("(yes|no)", block["Link detected"] or "")
    if not speed and not detected:
        return
    yield LinkState(
        interface=block["Settings for"],
        up=detected[1] == "yes" if detected else None,
        speed_mbps=int(speed[1]) or None if speed else None,
        connector=block["Port"],
        line=block.line_of("Speed", "Link detected"),
        lines=block.lines(up="Link detected"),
    )
    if not detected:
        yield Problem("it ends before the link's state", Trouble.CUT_SHORT, block.line_of("Speed"))


def driver(text: str) -> Iterator[InterfaceDriver | Adapter]:
    block = one_block("linux/ethtool_i.textfsm", text)
    name, pci = block["driver"], pci_address(block["bus-info"])
    if not name:
        return
    yield InterfaceDriver(
        driver=name, version=block["version"], pci=pci, line=block.line_of("version", "driver")
    )
    firmware = _FIRMWARE.fullmatch(block["firmware-version"] or "")
    if name.startswith("mlx5") and firmware and (running := Firmware.parse(firmware[1])):
        line = block.line_of("firmware-version")
        yield Adapter(device=pci, running=running, psid=firmware[2], line=line)


def transceiver(text: str) -> Iterator[Optic | OpticLevel | Problem]:
    for number, line in numbered(text if _READ_FAILED.search(text) else ""):
        if _READ_FAILED.search(line):
            # What follows a failed read is junk, however well it decodes.
            yield _failed_read(number, line.strip()[:LONGEST_QUOTE])
            return
    block = one_block("linux/ethtool_m.textfsm", text)
    if identifier := re.match(r"0x([0-9a-f]{2}) \(([^ )]+)[ )]", block["Identifier"] or ""):
        if identifier[1] in ("00", "ff"):
            yield _failed_read(block.line_of("Identifier"), f"identifier 0x{identifier[1]}")
        else:
            # An ethtool that is older than the module calls its form "reserved or unknown".
            named = identifier[2] != "reserved"
            yield _optic(block, identifier[2] if named else _FORMS.get(identifier[1]))
            yield from optic_levels.from_ethtool(text)
    elif dump := re.match(r"([0-9a-f]{2}) ", block["0x0000"] or ""):
        number = block.line_of("0x0000")
        if dump[1] in _FORMS:
            yield Optic(form=_FORMS[dump[1]], line=number)
        yield Problem("a hex dump, which ethtool did not decode", Trouble.DEVICE_ERROR, number)


def _failed_read(number: int, line: str) -> Problem:
    if "not permitted" in line:
        return Problem(f"permission denied, it needs root: {line}", Trouble.DENIED, number)
    reason = f"the module could not be read, so the cage may or may not be empty: {line}"
    return Problem(reason, Trouble.DEVICE_ERROR, number)


def _optic(block: Block, form: str | None) -> Optic:
    medium = _medium(block)
    degrees = re.match(r"(-?[0-9]{1,3}\.[0-9]{1,4}) degrees C", block["Module temperature"] or "")
    return Optic(
        form=form,
        vendor=block["Vendor name"],
        part_number=block["Vendor PN"],
        serial=block["Vendor SN"],
        medium=medium,
        # A copper cable has no sensor, and reports zero.
        temperature_c=float(degrees[1]) or None if degrees else None,
        line=block.line_of("Vendor PN", "Identifier"),
    )


def _medium(block: Block) -> str | None:
    technology = block["Transmitter technology"] or ""
    said = f"{technology} {block['Connector']}".lower()
    if "copper" in said or "Passive Cu cmplnce." in block:
        return "copper"
    return "optical" if " nm" in technology or "Laser wavelength" in block else None
