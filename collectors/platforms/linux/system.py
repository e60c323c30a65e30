"""What the host is, and the state that a support case asks for."""

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platforms.idrac import SYSINFO
from sitesweep.collectors.read import Read, Slots, want
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.facts.host import Bfb, Bios, Clock, KernelMessage, OsRelease
from sitesweep.parsers.facts.idrac import IdracFirmware
from sitesweep.parsers.facts.network import Chassis, Hostname, Uptime
from sitesweep.parsers.linux import bluefield, kernel_log, system

_JOURNAL_OPTION = r" -b(?: 0)?| --no-pager| --utc| --no-hostname| -o short[\w-]*"
_JOURNAL_FORM = f"(?:{_JOURNAL_OPTION})*"
_JOURNAL_PART = (
    rf"""(?:{_JOURNAL_OPTION}| (?:-[npgS]|--since|--grep)[ =](?:"[^"]*"|'[^']*'|[\w.:-]+))*"""
)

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
    parser=system.hostname,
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
    line="cat /proc/uptime",
    why="Time since the last boot, for a support case.",
    parser=system.uptime,
)
DATE = Command(
    line="date -u", why="The host's clock, to line its logs up with others.", parser=system.clock
)
DMESG = Command(
    line="dmesg --level=err,warn",
    why="The drivers' errors. Only the lines about mlx5, PCIe and Xids are kept.",
    parser=kernel_log.messages,
    needs_root=True,
    keep=kernel_log.keep_card_lines,
    checked=Checked.REAL_OUTPUT,
    variants=(
        r"dmesg(?: -[Txe]+| --ctime| (?:--level=|-l )(?=\S*warn)(?=\S*err)[a-z,]+)*",
        rf"journalctl{_JOURNAL_FORM} (?:-k|-kb|--dmesg){_JOURNAL_FORM}",
    ),
)
SOME_MESSAGES = Command(
    line="dmesg | grep Xid",
    why="Someone's own choice of the kernel's messages. It cannot show that there is no Xid.",
    parser=kernel_log.some_messages,
    checked=Checked.REAL_OUTPUT,
    keep=kernel_log.keep_card_lines,
    variants=(
        r"(?:dmesg(?: -[Txe]+| --ctime| (?:--level=|-l )[a-z,]+)*"
        rf"|journalctl{_JOURNAL_PART} (?:-k|-kb|--dmesg){_JOURNAL_PART})"
        r"(?: ?\| ?(?:e?grep|tail|head)\b.*)?",
    ),
)


def _gives_service_tag(reading: Reading, _slots: Slots, _readings: Readings) -> bool:
    """Whether it has the tag, or shows that there is none, as of a virtual machine."""
    return any(chassis.serial or reading.command is DMI_SYSTEM for chassis in reading.of(Chassis))


OS = Read(name="the operating system", gives=(OsRelease,), commands=(OS_RELEASE,))
NAME = Read(name="the host name", gives=(Hostname,), commands=(HOSTNAME,), optional=True)
# DMI_BIOS also reads a whole supplied dump, which has the system's table too.
MODEL = Read(
    name="the model",
    gives=(want(Chassis, "model"),),
    commands=(RACADM, DMI_SYSTEM, DMI_FILES, DMI_BIOS),
)
SERVICE_TAG = Read(
    name="the service tag",
    gives=(want(Chassis, "serial"),),
    commands=MODEL.commands,
    settled=_gives_service_tag,
)
BIOS = Read(name="the BIOS version", gives=(Bios,), commands=(RACADM, DMI_BIOS, DMI_FILES))
IDRAC = Read(name="the iDRAC version", gives=(IdracFirmware,), commands=(RACADM,), optional=True)
BFB = Read(name="the BFB version", gives=(Bfb,), commands=(MLNX_RELEASE,), optional=True)
UPTIME = Read(name="the uptime", gives=(Uptime,), commands=(PROC_UPTIME,), health=True)
CLOCK = Read(name="the clock", gives=(Clock,), commands=(DATE,), health=True)
DRIVER_ERRORS = Read(
    name="the driver's errors", gives=(KernelMessage,), commands=(DMESG,), health=True
)

READS = (OS, NAME, MODEL, SERVICE_TAG, BIOS, IDRAC, BFB)
CASE_READS = (UPTIME, CLOCK, DRIVER_ERRORS)
