"""Read what a Linux system is: its name, hardware, OS, packages and clock."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.host import Bios, Clock, NumaNodes, OsRelease
from sitesweep.parsers.facts.network import Chassis, Hostname, Package, Uptime
from sitesweep.parsers.failures import failure_in
from sitesweep.parsers.labels import Block, blocks, one_block
from sitesweep.parsers.templates import records, templated
from sitesweep.parsers.text import numbered

_PLACEHOLDER = re.compile(
    r"not (?:specified|available|present|applicable)|to be filled.*|default string|unspecified.*"
    r"|system (?:serial number|product name)|0+|0?123456789?0?",
    re.I,
)


def hostname(text: str) -> Iterator[Hostname]:
    """Read the last line that is a name, as login noise comes first, unless an error follows."""
    for line, row in records("linux/hostname.textfsm", text)[-1:]:
        if not failure_in("\n".join(text.split("\n")[line:])):
            yield Hostname(line=line, name=row["NAME"])


uptime = templated("linux/proc_uptime.textfsm", Uptime)


def installed(text: str) -> Iterator[Package | NoneFound | Problem]:
    """Read `dpkg -l`, `dpkg-query` or `rpm`. Where nothing matches, rpm prints nothing."""
    rows = records("linux/packages.textfsm", text)
    for line, row in rows:
        name, version = row["NAME"] or row["RPM_NAME"], row["VERSION"] or row["RPM_VERSION"]
        if status := row["HALF_INSTALLED"]:
            reason = f"{name} is half installed (dpkg status {status})"
            yield Problem(reason, Trouble.DEVICE_ERROR, line)
        elif not (row["NONE"] or row["ASKED"]):
            yield Package(name=name, version=version, line=line)
    if not text.strip() or (rows and all(row["NONE"] or row["ASKED"] for _, row in rows)):
        yield NoneFound(what="such package", line=rows[0][0] if rows else 1)


def dmidecode(text: str) -> Iterator[Chassis | Bios]:
    for block in blocks("linux/dmidecode.textfsm", text):
        if block.heading == "System Information":
            yield from _chassis(block, "Product Name", "Serial Number")
        elif block.heading.endswith("Information") and (
            version := _unless_placeholder(block["Version"])
        ):
            yield Bios(version=version, date=block["Release Date"], line=block.line_of("Version"))


def dmi_files(text: str) -> Iterator[Chassis | Bios]:
    block = one_block("linux/dmi_files.textfsm", text)
    yield from _chassis(block, "product_name", "product_serial")
    if version := _unless_placeholder(block["bios_version"]):
        yield Bios(version=version, line=block.line_of("bios_version"))


def _chassis(block: Block, model_label: str, serial_label: str) -> Iterator[Chassis]:
    model, serial = (
        _unless_placeholder(block[model_label]),
        _unless_placeholder(block[serial_label]),
    )
    if model or serial:
        lines = block.lines(serial=serial_label)
        yield Chassis(model=model, serial=serial, line=block.line_of(model_label), lines=lines)


def _unless_placeholder(value: str | None) -> str | None:
    return None if not value or _PLACEHOLDER.fullmatch(value) else value


def os_release(text: str) -> Iterator[OsRelease]:
    block = one_block("linux/os_release.textfsm", text)
    if block["ID"] or block["PRETTY_NAME"]:
        yield OsRelease(
            id=block["ID"],
            version=block["VERSION_ID"],
            title=block["PRETTY_NAME"],
            line=block.line_of("PRETTY_NAME", "ID"),
        )


def _count_of(ranges: str) -> int | None:
    """How many numbers a list such as `0-1,4` names."""
    ends = [part.split("-") for part in ranges.split(",")]
    count = sum(int(end[-1]) - int(end[0]) + 1 for end in ends)
    return count if count > 0 else None


numa_nodes = templated("linux/nodes_online.textfsm", NumaNodes, count=_count_of)


def clock(text: str) -> Iterator[Clock]:
    """Read `date -u` in the C locale, or in en_US with its twelve-hour clock."""
    layouts = ("%a %b %d %H:%M:%S UTC %Y", "%a %b %d %I:%M:%S %p UTC %Y")
    layouts_day_first = ("%a %d %b %Y %I:%M:%S %p UTC", "%a %d %b %H:%M:%S UTC %Y")
    for number, line in numbered(text):
        for layout in (*layouts, *layouts_day_first) if " UTC" in line[:80] else ():
            try:
                at = datetime.strptime(line.strip()[:80], layout)
            except ValueError:
                continue
            yield Clock(at=at.replace(tzinfo=UTC), line=number)
