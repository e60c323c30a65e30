"""A PowerEdge server's iDRAC. It is slow, and allows few sessions."""

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platform import Kind, Platform
from sitesweep.collectors.read import Read, gives
from sitesweep.parsers.idrac import lclog, swinventory, system
from sitesweep.parsers.idrac.facts import IdracFirmware
from sitesweep.parsers.linux.facts import Bios
from sitesweep.parsers.network import Chassis

_RACADM = r"(?:racadm (?:-[rup] \S+ |--nocertwarn )*)?"

SYSINFO = Command(
    line="racadm getsysinfo",
    why="Model, service tag, BIOS and iDRAC versions. The tag joins the iDRAC to its host.",
    parser=system.getsysinfo,
    checked=Checked.REAL_OUTPUT,
    timeout_s=90,
    variants=(_RACADM + r"getsysinfo(?: -[dsw46c])*",),
)
GETVERSION = Command(
    line="racadm getversion",
    why="BIOS and iDRAC versions, where getsysinfo leaves them empty.",
    parser=system.getversion,
    checked=Checked.REAL_OUTPUT,
    timeout_s=90,
    variants=(_RACADM + r"getversion(?: -[bci]| -f \w+)?",),
)
SWINVENTORY = Command(
    line="racadm swinventory",
    why="CPLD version, and each network card with its firmware, seen by the host or not.",
    parser=swinventory.swinventory,
    checked=Checked.REAL_OUTPUT,
    timeout_s=180,
    variants=(_RACADM + "swinventory",),
)
LCLOG = Command(
    line="racadm lclog view -n 200",
    why="The newest Lifecycle Log entries: a card that was not detected, a fatal PCIe error.",
    parser=lclog.lclog,
    timeout_s=180,
    variants=(_RACADM + r"lclog view(?: -n ?\d+)?",),
)

IDENTITY = Read(name="the model and service tag", commands=(SYSINFO,), settled=gives(Chassis))
INVENTORY = Read(name="the firmware inventory", commands=(SWINVENTORY,))
BIOS = Read(
    name="the BIOS version", commands=(SYSINFO, GETVERSION, SWINVENTORY), settled=gives(Bios)
)
VERSION = Read(name="the iDRAC version", commands=BIOS.commands, settled=gives(IdracFirmware))
LOG = Read(name="the Lifecycle Log", commands=(LCLOG,))

PLATFORM = Platform(
    name="idrac",
    title="Dell iDRAC",
    kind=Kind.SERVER,
    reads=(IDENTITY, BIOS, VERSION, INVENTORY, LOG),
    posix=False,
    at_once=1,
    typical_s=40,
)
