"""`racadm swinventory`: the installed firmware of the server and its network cards."""

from collections.abc import Iterator

from sitesweep.parsers.fact import Fact, Problem, Trouble
from sitesweep.parsers.idrac.errors import racadm_error
from sitesweep.parsers.idrac.facts import Cpld, IdracFirmware, NetworkFirmware
from sitesweep.parsers.labels import Block, blocks
from sitesweep.parsers.linux.facts import Bios
from sitesweep.parsers.network import mac_address
from sitesweep.parsers.versions import Version

_CURRENT = "Current Version"


def swinventory(text: str) -> Iterator[Fact | Problem]:
    """Rollback and Available records are not what runs, wherever they stand."""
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
        element = block["ElementName"] or ""
        name, _, address = element.rpartition(" - ")
        mac = mac_address(address)
        yield NetworkFirmware(
            fqdd=fqdd,
            name=name if mac else element,
            version=text,
            mac=mac,
            line=line,
            lines=block.lines(name="ElementName", mac="ElementName"),
        )
