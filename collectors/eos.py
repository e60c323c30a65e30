"""Arista EOS. Its `| json` is a word of the switch's CLI, not a shell's pipe."""

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platform import Kind, Platform, Shell
from sitesweep.collectors.read import Read, gives
from sitesweep.collectors.switch import NO_PAGING, PROMPT, SwitchReads, typed
from sitesweep.parsers.eos import ports, system
from sitesweep.parsers.network import Nos

SHOW_VERSION_JSON = Command(
    line="show version | json",
    why="The release, model and serial number.",
    parser=system.version_json,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] ver[sion] | json"),
)
SHOW_VERSION = Command(
    line="show version",
    why="The release, model and serial number, where the JSON is refused.",
    parser=system.version,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] ver[sion]"),
)
SHOW_HOSTNAME = Command(
    line="show hostname | json",
    why="The name by which its neighbours know the switch.",
    parser=system.hostname,
    variants=typed("sh[ow] hostn[ame] | json"),
)
SHOW_STATUS = Command(
    line="show interfaces status | json",
    why="Each port's state, speed and port channel.",
    parser=ports.status,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] int[erfaces] stat[us] | json", "sh[ow] int[erfaces] stat[us]"),
)
SHOW_LLDP_DETAIL = Command(
    line="show lldp neighbors detail | json",
    why="What is on each port.",
    parser=ports.neighbours,
    checked=Checked.REAL_OUTPUT,
    variants=typed("sh[ow] lldp nei[ghbors] d[etail] | json", "sh[ow] lldp nei[ghbors]"),
)
SHOW_MACS = Command(
    line="show mac address-table | json",
    why="The MAC table, which shows what is on a port that sends no LLDP.",
    parser=ports.learned_macs,
    checked=Checked.REAL_OUTPUT,
    timeout_s=60,
    variants=typed(
        "sh[ow] mac add[ress-table] | json",
        "sh[ow] mac add[ress-table] unicast | json",
        "sh[ow] mac add[ress-table]",
    ),
)

VERSION = Read(name="the release", commands=(SHOW_VERSION_JSON, SHOW_VERSION), settled=gives(Nos))
HOSTNAME = Read(name="the hostname", commands=(SHOW_HOSTNAME,), optional=True)
PORTS = Read(name="the ports", commands=(SHOW_STATUS,))
NEIGHBOURS = Read(name="the LLDP neighbours", commands=(SHOW_LLDP_DETAIL,))
MACS = Read(name="the MAC table", commands=(SHOW_MACS,))

READS = SwitchReads(
    version=VERSION, model=VERSION, serial=VERSION, ports=PORTS, neighbours=NEIGHBOURS, macs=MACS
)
PLATFORM = Platform(
    name="eos",
    title="Arista EOS",
    kind=Kind.SWITCH,
    reads=(VERSION, HOSTNAME, PORTS, NEIGHBOURS, MACS),
    posix=False,
    shell=Shell(prompt=PROMPT, setup=(NO_PAGING,), only=False),
    at_once=2,
    typical_s=5,
)
