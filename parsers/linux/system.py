"""What a host is: its maker's tables, its OS, its clock and its kernel's log."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.labels import Block, blocks
from sitesweep.parsers.linux.facts import Bios, Clock, KernelMessage, NumaNodes, OsRelease
from sitesweep.parsers.network import Chassis
from sitesweep.parsers.text import numbered

NARROWED = "[sitesweep kept only the lines about mlx5 and PCIe"

_PLACEHOLDER = re.compile(
    r"not (?:specified|available|present|applicable)|to be filled.*|default string|unspecified.*"
    r"|system (?:serial number|product name)|0+|0?123456789?0?",
    re.I,
)
_DMI_FILE = re.compile(r"/sys/\S*?/dmi/id/(\w+):(.*)")
_NODE_RANGE = re.compile(r"(0|[1-9][0-9]{0,3})(?:-([0-9]{1,4}))?")
_ABOUT_CARDS = r"mlx5|[Pp][Cc][Ii][Ee]|\bAER\b|\bpci [0-9a-f]{4}:"
# In pasted text the error stream is mixed in, and dropping it would read as a clean log.
_OWN_ERROR = r"^(?:dmesg|sudo|-?\w*sh):"


def dmidecode(text: str) -> Iterator[Chassis | Bios]:
    for block in blocks("linux/dmidecode.textfsm", text):
        if block.heading == "System Information":
            yield from _chassis(block, "Product Name", "Serial Number")
        elif block.heading.endswith("Information") and (version := _stated(block["Version"])):
            yield Bios(version=version, date=block["Release Date"], line=block.line_of("Version"))


def dmi_files(text: str) -> Iterator[Chassis | Bios]:
    block = Block()
    for number, line in numbered(text):
        if match := _DMI_FILE.match(line.strip()):
            block.add(number, match[1], match[2].strip())
    yield from _chassis(block, "product_name", "product_serial")
    if version := _stated(block["bios_version"]):
        yield Bios(version=version, line=block.line_of("bios_version"))


def _chassis(block: Block, model_label: str, serial_label: str) -> Iterator[Chassis]:
    model, serial = _stated(block[model_label]), _stated(block[serial_label])
    if model or serial:
        lines = block.lines(serial=serial_label)
        yield Chassis(model=model, serial=serial, line=block.line_of(model_label), lines=lines)


def _stated(value: str | None) -> str | None:
    return None if not value or _PLACEHOLDER.fullmatch(value) else value


def os_release(text: str) -> Iterator[OsRelease]:
    block = Block()
    for number, line in numbered(text):
        label, _, value = line.strip().partition("=")
        if label in ("ID", "VERSION_ID", "PRETTY_NAME"):
            block.add(number, label, value.strip("\"'"))
    if block["ID"] or block["PRETTY_NAME"]:
        yield OsRelease(
            id=block["ID"],
            version=block["VERSION_ID"],
            title=block["PRETTY_NAME"],
            line=block.line_of("PRETTY_NAME", "ID"),
        )


def numa_nodes(text: str) -> Iterator[NumaNodes]:
    for number, line in numbered(text):
        ranges = [_NODE_RANGE.fullmatch(part) for part in line.strip().split(",")]
        count = sum(int(r[2] or r[1]) - int(r[1]) + 1 for r in ranges if r)
        if all(ranges) and count > 0:
            yield NumaNodes(count=count, line=number)


def clock(text: str) -> Iterator[Clock]:
    """`date -u` in the C locale, or in en_US with its twelve hours."""
    layouts = ("%a %b %d %H:%M:%S UTC %Y", "%a %b %d %I:%M:%S %p UTC %Y")
    layouts_day_first = ("%a %d %b %Y %I:%M:%S %p UTC", "%a %d %b %H:%M:%S UTC %Y")
    for number, line in numbered(text):
        for layout in (*layouts, *layouts_day_first) if " UTC" in line[:80] else ():
            try:
                at = datetime.strptime(line.strip()[:80], layout)
            except ValueError:
                continue
            yield Clock(at=at.replace(tzinfo=UTC), line=number)


def keep_card_lines(output: bytes) -> tuple[bytes, int]:
    """The kernel's log may tell of anything on the host, so the rest is never stored."""
    lines = output.splitlines(keepends=True)
    if not lines or output.startswith(NARROWED.encode()):
        return output, 0
    wanted = re.compile(f"{_ABOUT_CARDS}|{_OWN_ERROR}".encode())
    kept = [line for line in lines if wanted.search(line)]
    return f"{NARROWED}: {len(kept)} of {len(lines)}]\n".encode() + b"".join(kept), 0


def kernel_messages(text: str) -> Iterator[KernelMessage | NoneFound]:
    for number, line in numbered(text):
        if line.lstrip().startswith(NARROWED):
            if f"{NARROWED}: 0 of " in line:
                yield NoneFound(what="mlx5 or PCIe warning", line=number)
        elif re.search(_ABOUT_CARDS, line):
            yield KernelMessage(text=line.strip(), line=number)
    if not text.strip():
        yield NoneFound(what="mlx5 or PCIe warning", line=1)
