"""Dell SmartFabric OS10, as on a PowerScale cluster's back-end pair."""

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platform import Kind, Platform, Shell
from sitesweep.collectors.read import Read, Subject, gives
from sitesweep.collectors.readings import Readings
from sitesweep.collectors.switch import NO_PAGING, PROMPT, SwitchReads, chassis_gives, typed
from sitesweep.parsers.network import LearnedMac, Nos
from sitesweep.parsers.os10 import ports, system

SHOW_VERSION = Command(
    line="show version",
    why="The release and the model.",
    parser=system.version,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] ver[sion]"),
)
SHOW_INVENTORY = Command(
    line="show inventory",
    why="The service tag.",
    parser=system.inventory,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] inv[entory]"),
)
SHOW_SYSTEM = Command(
    line="show system",
    why="The switch's own MAC, by which its neighbours know it.",
    parser=system.system_mac,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] sys[tem]", "sh[ow] sys[tem] br[ief]"),
)
SHOW_STATUS = Command(
    line="show interface status",
    why="Each port's state and speed.",
    parser=ports.status,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] int[erfaces] stat[us]"),
)
SHOW_LLDP_DETAIL = Command(
    line="show lldp neighbors detail",
    why="What is on each port.",
    parser=ports.neighbours,
    checked=Checked.REAL_OUTPUT,
    timeout_s=60,
    variants=typed("sh[ow] lldp nei[ghbors] d[etail]"),
)
SHOW_LLDP = Command(
    line="show lldp neighbors",
    why="The neighbours in brief, where the detailed list gives nothing.",
    parser=ports.brief_neighbours,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] lldp nei[ghbors]"),
)
SHOW_MACS = Command(
    line="show mac address-table",
    why="The MAC table, which shows what is on a port that sends no LLDP.",
    parser=ports.learned_macs,
    checked=Checked.REAL_OUTPUT,
    timeout_s=60,
    variants=typed("sh[ow] mac add[ress-table]"),
)
SHOW_PORT_CHANNELS = Command(
    line="show port-channel summary",
    why="The ports of each port channel, where the MAC table names one.",
    parser=ports.port_channels,
    variants=typed("sh[ow] port-c[hannel] sum[mary]"),
)


def _if_macs_on_a_port_channel(readings: Readings) -> list[Subject]:
    bonded = any(entry.port.startswith("port-channel") for entry in readings.facts(LearnedMac))
    return [{}] if bonded else []


VERSION = Read(name="the release", commands=(SHOW_VERSION, SHOW_INVENTORY), settled=gives(Nos))
MODEL = Read(
    name="the model", commands=(SHOW_VERSION, SHOW_INVENTORY), settled=chassis_gives("model")
)
SERIAL = Read(name="the service tag", commands=(SHOW_INVENTORY,), settled=chassis_gives("serial"))
OWN_MAC = Read(name="the switch's MAC", commands=(SHOW_SYSTEM,), optional=True)
PORTS = Read(name="the ports", commands=(SHOW_STATUS,))
NEIGHBOURS = Read(name="the LLDP neighbours", commands=(SHOW_LLDP_DETAIL, SHOW_LLDP))
MACS = Read(name="the MAC table", commands=(SHOW_MACS,))
BONDS = Read(
    name="the port channels",
    commands=(SHOW_PORT_CHANNELS,),
    after=(MACS,),
    each=_if_macs_on_a_port_channel,
    optional=True,
)

READS = SwitchReads(
    version=VERSION, model=MODEL, serial=SERIAL, ports=PORTS, neighbours=NEIGHBOURS, macs=MACS
)
PLATFORM = Platform(
    name="os10",
    title="Dell OS10",
    kind=Kind.SWITCH,
    reads=(VERSION, MODEL, SERIAL, OWN_MAC, PORTS, NEIGHBOURS, MACS, BONDS),
    posix=False,
    shell=Shell(prompt=PROMPT, setup=(NO_PAGING,)),
    at_once=1,
    typical_s=15,
)
