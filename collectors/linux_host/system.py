"""What the host is, and the state that a support case asks for."""

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.idrac import SYSINFO
from sitesweep.collectors.read import Read, Subject, gives
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.hostname import hostname
from sitesweep.parsers.idrac.facts import IdracFirmware
from sitesweep.parsers.linux import bluefield, system
from sitesweep.parsers.linux.facts import Bios
from sitesweep.parsers.network import Chassis
from sitesweep.parsers.uptime import uptime

OS_RELEASE = Command(
    line="cat /etc/os-release",
    why="The operating system and its release.",
    parser=system.os_release,
    checked=Checked.REAL_OUTPUT,
    variants=("cat /usr/lib/os-release",),
)
HOSTNAME = Command(
    line="hostname",
    why="The name by which switches and Kubernetes know the host.",
    parser=hostname,
    variants=("hostname (?:-[fs]|--fqdn)", "uname -n", "cat /etc/hostname"),
)
RACADM = Command(
    line="racadm getsysinfo",
    why="Model, service tag, BIOS and iDRAC versions.",
    parser=SYSINFO.parser,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
    timeout_s=90,
    variants=SYSINFO.variants,
)
DMI_SYSTEM = Command(
    line="dmidecode -t system",
    why="Model and service tag, where racadm is missing.",
    parser=system.dmidecode,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
    variants=(r"dmidecode (?:-t ?|--type[ =])(?:system|1)",),
)
DMI_BIOS = Command(
    line="dmidecode -t bios",
    why="BIOS version, where racadm is missing.",
    parser=system.dmidecode,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
    variants=(r"dmidecode(?: -q| (?:-t ?|--type[ =])[\w,]+)*",),
)
DMI_FILES = Command(
    line="grep -H . /sys/class/dmi/id/product_name /sys/class/dmi/id/bios_version"
    " /sys/class/dmi/id/product_serial",
    why="Model and BIOS version without root or dmidecode; the service tag too, as root.",
    parser=system.dmi_files,
    variants=(r"grep (?:-\w+ )?(?:\.|''|\"\")(?: /sys/class/dmi/id/\S+)+",),
)
MLNX_RELEASE = Command(
    line="cat /etc/mlnx-release",
    why="The BFB version, where this is a BlueField's Arm side.",
    parser=bluefield.bundle,
    checked=Checked.REAL_OUTPUT,
)
PROC_UPTIME = Command(
    line="cat /proc/uptime", why="Time since the last boot, for a support case.", parser=uptime
)
DATE = Command(
    line="date -u", why="The host's clock, to line its logs up with others.", parser=system.clock
)
DMESG = Command(
    line="dmesg --level=err,warn",
    why="The driver's errors. Only the lines about mlx5 and PCIe are kept.",
    parser=system.kernel_messages,
    needs_root=True,
    keep=system.keep_card_lines,
    variants=(r"dmesg(?: -T| --ctime| (?:--level=|-l )[a-z,]+)*",),
)


def _gives_model(reading: Reading, _subject: Subject, _readings: Readings) -> bool:
    return any(chassis.model for chassis in reading.of(Chassis))


def _gives_service_tag(reading: Reading, _subject: Subject, _readings: Readings) -> bool:
    """A virtual machine or a BlueField may have none, which dmidecode can show."""
    return any(chassis.serial or reading.command is DMI_SYSTEM for chassis in reading.of(Chassis))


OS = Read(name="the operating system", commands=(OS_RELEASE,))
NAME = Read(name="the host name", commands=(HOSTNAME,), optional=True)
# DMI_BIOS also reads a whole supplied dump, which has the system's table too.
MODEL = Read(
    name="the model", commands=(RACADM, DMI_SYSTEM, DMI_FILES, DMI_BIOS), settled=_gives_model
)
SERVICE_TAG = Read(name="the service tag", commands=MODEL.commands, settled=_gives_service_tag)
BIOS = Read(name="the BIOS version", commands=(RACADM, DMI_BIOS, DMI_FILES), settled=gives(Bios))
IDRAC = Read(
    name="the iDRAC version", commands=(RACADM,), settled=gives(IdracFirmware), optional=True
)
BFB = Read(name="the BFB version", commands=(MLNX_RELEASE,), optional=True)
UPTIME = Read(name="the uptime", commands=(PROC_UPTIME,), optional=True)
CLOCK = Read(name="the clock", commands=(DATE,), optional=True)
DRIVER_ERRORS = Read(name="the driver's errors", commands=(DMESG,), optional=True)

READS = (OS, NAME, MODEL, SERVICE_TAG, BIOS, IDRAC, BFB)
CASE_READS = (UPTIME, CLOCK, DRIVER_ERRORS)
