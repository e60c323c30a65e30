"""Narrow the kernel's log to the lines about cards and GPUs, and read its Xids and slow links."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Fact, NoneFound
from sitesweep.parsers.facts.gpu import PciLimit, Xid, XidLog
from sitesweep.parsers.facts.host import ANY_ADDRESS, MLX5, KernelMessage, pci_address
from sitesweep.parsers.text import numbered

_NARROWED = "[sitesweep kept only the lines about "
_MARK = re.compile(re.escape(_NARROWED) + r"(?P<about>[^:]*): (?P<kept>\d+) of (?P<of>\d+)\]")
_ABOUT_CARDS = r"mlx5|[Pp][Cc][Ii][Ee]|\bAER\b|\bpci [0-9a-f]{4}:|NVRM: Xid"
# In pasted text the error stream is mixed in, and dropping it would read as a clean log.
_OWN_ERROR = r"^ *(?:(?:dmesg|sudo|-?\w*sh):|Hint: You are|No journal files|-- No entries)"
_XID = re.compile(r"NVRM: Xid \((?:PCI:)?([0-9a-fA-F:]{10,14})(?:\.\d)?[^)]{0,40}\): (\d{1,4}),")
_ACTION = re.compile(r"recovery action changed from .{1,60} to \w+ \(([^)]{1,60})\)")
_LINK = r"(\d{1,3}(?:\.\d)?) GT/s (?:PCIe )?x(\d{1,2}) link"
_LIMIT = re.compile(
    rf"\b(\w{{1,40}}) ({ANY_ADDRESS}): [\d.]+ Gb/s available PCIe bandwidth, limited by {_LINK} "
    rf"at ({ANY_ADDRESS}) \(capable of [\d.]+ Gb/s with {_LINK}\)"
)


def keep_card_lines(output: bytes) -> tuple[bytes, int]:
    """Keep only the lines about cards and GPUs. The rest of a kernel log may be private."""
    lines = output.splitlines(keepends=True)
    if not lines or output.startswith(_NARROWED.encode()):
        return output, 0
    wanted = re.compile(f"{_ABOUT_CARDS}|{_OWN_ERROR}".encode())
    kept = [line for line in lines if wanted.search(line)]
    mark = f"{_NARROWED}mlx5, PCIe and Xids: {len(kept)} of {len(lines)}]\n"
    return mark.encode() + b"".join(kept), 0


def messages(text: str) -> Iterator[Fact]:
    """Read a whole kernel log, which can also show that there is no Xid."""
    yield from some_messages(text)
    if not re.search(_OWN_ERROR, text, re.MULTILINE):
        for number, line in numbered(text):
            # A log narrowed by release 0.1 has no Xids, so it counts only if it lost no line.
            mark = _MARK.match(line.lstrip())
            if mark and ("Xids" in mark["about"] or mark["kept"] == mark["of"]):
                yield XidLog(line=number)


def some_messages(text: str) -> Iterator[Fact]:
    """Read any lines of a kernel log, whatever stands before each message."""
    for number, line in numbered(text):
        if mark := _MARK.match(line.lstrip()):
            if mark["kept"] == "0":
                yield NoneFound(what="mlx5 or PCIe warning", line=number)
        elif re.search(_ABOUT_CARDS, line):
            yield KernelMessage(text=line.strip(), line=number)
            yield from _events_in(line, number)
    if not text.strip():
        yield NoneFound(what="mlx5 or PCIe warning", line=1)


def _events_in(line: str, number: int) -> Iterator[Xid | PciLimit]:
    # An Xid's address lacks the function.
    if (xid := _XID.search(line)) and (pci := pci_address(f"{xid[1]}.0")):
        action = _ACTION.search(line)
        yield Xid(pci=pci, number=int(xid[2]), action=action[1] if action else None, line=number)
    elif "limited by" in line and (limit := _LIMIT.search(line)):
        driver, address, speed, width, at, max_speed, max_width = limit.groups()
        yield PciLimit(
            pci=pci_address(address) or address,
            kind="card" if driver == MLX5 else None,
            at=at,
            speed=float(speed),
            width=int(width),
            max_speed=float(max_speed),
            max_width=int(max_width),
            line=number,
        )
