"""NVIDIA Cumulus Linux, 4.x to 5.19. An NVOS switch answers too, and is named as one."""

from functools import partial

from sitesweep.collectors import link_events, switch_health
from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platform import DeviceKind, Platform
from sitesweep.collectors.read import Read, Slots, want
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.collectors.slots import INTERFACE
from sitesweep.collectors.switch import HOSTNAME_FILE
from sitesweep.collectors.switch_links import CUMULUS_LINKS, CUMULUS_PASTED_LINKS
from sitesweep.parsers import lldp
from sitesweep.parsers.cumulus import interface_json, ports, roce, system
from sitesweep.parsers.descriptions import DOTTED, RUNNING_ON, marked
from sitesweep.parsers.facts.network import (
    CUMULUS,
    NVOS,
    Chassis,
    Hostname,
    LearnedMac,
    Neighbour,
    Nos,
    Optic,
    Package,
    Roce,
    SwitchPort,
    Uptime,
)
from sitesweep.parsers.facts.roce import (
    AdaptiveRouting,
    DscpPriority,
    PortAdaptiveRouting,
    PortProfile,
    RoceDiscards,
    RoceException,
    RoceProfile,
)
from sitesweep.parsers.linux.system import installed, uptime

_JSON = " (?:-o ?|--output[ =])json"
_VIEW = "(?: --operational)?"

SYSTEM = Command(
    line="nv show system",
    why="The release and the hostname.",
    parser=system.system,
    checked=Checked.REAL_OUTPUT,
    variants=(f"nv sh(?:ow)? sys(?:tem)?{_VIEW}(?:{_JSON})?",),
)
SYSTEM_VERSION = Command(
    line="nv show system version",
    why="The release, where `nv show system` omits it, as in 5.13.",
    parser=system.system,
    checked=Checked.REAL_OUTPUT,
    variants=(f"nv sh(?:ow)? sys(?:tem)? ver(?:sion)?{_VIEW}(?:{_JSON})?",),
)
OS_RELEASE = Command(
    line="cat /etc/os-release",
    why="The release, where `nv` is missing or refused.",
    parser=system.release_file,
    checked=Checked.REAL_OUTPUT,
)
NCLU_VERSION = Command(
    line="net show version",
    why="The release, on 4.x.",
    parser=system.release_file,
    variants=("net sh(?:ow)? ver(?:sion)?", "cat /etc/lsb-release"),
)
HARDWARE = Command(
    line="nv show platform",
    why="The model and serial number.",
    parser=system.platform,
    checked=Checked.REAL_OUTPUT,
    variants=(f"nv sh(?:ow)? plat(?:form)?{_VIEW}(?:{_JSON})?",),
)
OLD_HARDWARE = Command(
    line="nv show platform hardware",
    why="The model and serial number, up to 5.8.",
    parser=system.platform,
    variants=(f"nv sh(?:ow)? plat(?:form)? hardware{_VIEW}(?:{_JSON})?",),
)
EEPROM = Command(
    line="decode-syseeprom",
    why="The model and serial number, where `nv` does not give them. NVIDIA's guide runs it without"
    " root; sudo is for finding it in /usr/cumulus/bin, and that this is needed is not confirmed.",
    parser=system.eeprom,
    needs_root=True,
    checked=Checked.REAL_OUTPUT,
)
INTERFACES_JSON = Command(
    line="nv show interface -o json",
    why="Each port's state, speed, MTU, flaps, errors, bond and LLDP neighbours.",
    parser=interface_json.interfaces,
    checked=Checked.REAL_OUTPUT,
    timeout_s=90,
    variants=(f"nv sh(?:ow)? int(?:erface)?{_VIEW}{_JSON}",),
)
INTERFACES = Command(
    line="nv show interface",
    why="Each port's state, speed and MTU, where the JSON cannot be read.",
    parser=ports.interfaces,
    checked=Checked.REAL_OUTPUT,
    timeout_s=90,
    variants=(f"nv sh(?:ow)? int(?:erface)?{_VIEW}",),
)
NCLU_INTERFACES = Command(
    line="net show interface all",
    why="Each port's state, speed, MTU and bond, on 4.x.",
    parser=ports.nclu_interfaces,
    variants=("net sh(?:ow)? int(?:erface)?(?: all)?",),
)
LLDPCTL = Command(
    line="lldpctl",
    why="The LLDP neighbours, where the JSON lacks them or their details.",
    parser=lldp.neighbours,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=(
        "lldpctl -f ?(?:json0?|plain)",
        "lldpcli(?: -f ?json0?)? sh(?:ow)? nei[a-z]*(?: det[a-z]*)?(?: -f ?json0?)?",
        "net show lldp json",
    ),
)
LLDPCTL_AS_ROOT = Command(
    line="lldpctl -f json",
    why="The same, where lldpd does not answer an ordinary user.",
    parser=lldp.neighbours,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
)
INTERFACE_LLDP = Command(
    line="nv show interface lldp",
    why="The LLDP neighbours' names and ports, where `lldpctl` is refused.",
    parser=ports.neighbours,
    checked=Checked.REAL_OUTPUT,
    variants=("nv sh(?:ow)? int(?:erface)? (?:--view[ =])?lldp",),
)
FDB = Command(
    line="bridge fdb show",
    why="The MAC table, which shows what is on a port that sends no LLDP.",
    parser=ports.learned_macs,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=("bridge fdb",),
)
TRANSCEIVERS = Command(
    line="nv show platform transceiver",
    why="Each port's optic or cable, from 5.11.",
    parser=ports.transceivers,
    timeout_s=90,
    variants=("nv sh(?:ow)? plat(?:form)? transceiver(?: brief)?",),
)
QOS_ROCE = Command(
    line="nv show qos roce",
    why="Whether RoCE is on, and its mode, trust, PFC, ECN and DSCP map.",
    parser=roce.switch_profile,
    variants=(f"nv sh(?:ow)? qos roce{_VIEW}(?:{_JSON})?",),
)
ROCE_STATUS = Command(
    line="nv show interface qos-roce-status -o json",
    why="Each port's own trust, PFC and ECN, from 5.14.",
    parser=roce.port_profiles,
    checked=Checked.FORMAT_UNKNOWN,
    timeout_s=90,
    variants=(f"nv sh(?:ow)? int(?:erface)? (?:--view[ =])?qos-roce-status(?:{_JSON})?",),
)
ROCE_COUNTERS = Command(
    line="nv show interface qos-roce-counters -o json",
    why="The RoCE packets that each port dropped, from 5.14.",
    parser=roce.port_discards,
    checked=Checked.FORMAT_UNKNOWN,
    timeout_s=90,
    variants=(f"nv sh(?:ow)? int(?:erface)? (?:--view[ =])?qos-roce-counters(?:{_JSON})?",),
)
ADAPTIVE_ROUTING = Command(
    line="nv show router adaptive-routing",
    why="Whether adaptive routing is on.",
    parser=partial(roce.adaptive_routing, AdaptiveRouting),
    variants=(f"nv sh(?:ow)? router adaptive-routing{_VIEW}(?:{_JSON})?",),
)
ADAPTIVE_ROUTING_FILE = Command(
    line="cat /etc/cumulus/switchd.d/adaptive_routing.conf",
    why="The ports on which adaptive routing is on.",
    parser=roce.adaptive_routing_file,
)
# They are read where someone pasted them. One `nv` for each port would load the switch too long.
ROCE_OF_ONE_PORT = tuple(
    Command(
        line=f"nv show interface {{interface}} {words}",
        slots={"interface": INTERFACE},
        why="The same, for one port.",
        parser=parser,
        variants=(rf"nv sh(?:ow)? int(?:erface)? (?P<interface>\w+) {words}{_VIEW}(?:{_JSON})?",),
    )
    for words, parser in (
        ("qos roce status", ROCE_STATUS.parser),
        ("qos roce counters", ROCE_COUNTERS.parser),
        ("router adaptive-routing", partial(roce.adaptive_routing, PortAdaptiveRouting)),
    )
)
NETQ_PACKAGE = Command(
    line="dpkg-query -l netq-agent",
    why="The NetQ agent's version.",
    parser=installed,
    variants=("dpkg(?:-query)? (?:-l|-W|--list|--show) '?netq(?:-agent|[*])'?",),
)
PROC_UPTIME = Command(
    line="cat /proc/uptime",
    why="The time since boot, over which flaps and errors were counted.",
    parser=uptime,
)


def _names_neighbours(reading: Reading, _slots: Slots, _readings: Readings) -> bool:
    """Whether a reading describes the neighbours in full. Some JSON has none, or only names."""
    if reading.command is INTERFACES_JSON:
        return any(heard.chassis_mac or heard.description for heard in reading.of(Neighbour))
    return bool(reading.facts)


def _is_cumulus(readings: Readings) -> bool:
    return all(nos.product != NVOS for nos in readings.facts(Nos))


VERSION = Read(
    name="the release", gives=(Nos,), commands=(SYSTEM, SYSTEM_VERSION, OS_RELEASE, NCLU_VERSION)
)
HOSTNAME = Read(
    name="the hostname", gives=(Hostname,), commands=(SYSTEM, HOSTNAME_FILE), optional=True
)
MODEL = Read(
    name="the model",
    gives=(want(Chassis, "model"), want(Chassis, "serial")),
    commands=(HARDWARE, OLD_HARDWARE, EEPROM),
)
PORTS = Read(
    name="the ports",
    gives=(SwitchPort,),
    commands=(INTERFACES_JSON, INTERFACES, NCLU_INTERFACES),
    counters=True,
)
NEIGHBOURS = Read(
    name="the LLDP neighbours",
    gives=(Neighbour,),
    commands=(INTERFACES_JSON, LLDPCTL, LLDPCTL_AS_ROOT, INTERFACE_LLDP),
    settled=_names_neighbours,
)
MACS = Read(
    name="the MAC table",
    gives=(LearnedMac,),
    commands=(FDB,),
    after=(VERSION,),
    applies=_is_cumulus,
)
OPTICS = Read(name="the optics", gives=(Optic,), commands=(TRANSCEIVERS,), health=True)
ROCE = Read(
    name="the RoCE mode",
    gives=(Roce, RoceProfile, DscpPriority, RoceException),
    commands=(QOS_ROCE,),
    after=(VERSION,),
    applies=_is_cumulus,
    health=True,
)
_where_roce_is_on = partial(
    Read,
    after=(ROCE,),
    applies=_is_cumulus,
    each=lambda readings: [{}] if any(each.enabled for each in readings.facts(Roce)) else [],
    since="0.2.0",
    health=True,
)
ROCE_DETAILS = (
    _where_roce_is_on(
        name="the ports' RoCE settings", gives=(PortProfile,), commands=(ROCE_STATUS,)
    ),
    _where_roce_is_on(
        name="the RoCE discards", gives=(RoceDiscards,), commands=(ROCE_COUNTERS,), counters=True
    ),
    _where_roce_is_on(
        name="adaptive routing", gives=(AdaptiveRouting,), commands=(ADAPTIVE_ROUTING,)
    ),
    _where_roce_is_on(
        name="the ports' adaptive routing",
        gives=(PortAdaptiveRouting,),
        commands=(ADAPTIVE_ROUTING_FILE,),
    ),
)
NETQ = Read(
    name="NetQ",
    gives=(want(Package, name="netq-agent"),),
    commands=(NETQ_PACKAGE,),
    after=(VERSION,),
    applies=_is_cumulus,
    optional=True,
)
UPTIME = Read(name="the uptime", gives=(Uptime,), commands=(PROC_UPTIME,), health=True)

_CUMULUS = marked(CUMULUS, "Cumulus Linux", rf"Linux (?:version )?({DOTTED})", RUNNING_ON)
_NVOS = marked(NVOS, r"\b(?:NVOS|nvos)\b", r"\b(\d\d\.\d\d\.\d{4})\b")

PLATFORM = Platform(
    name="cumulus",
    title="Cumulus Linux",
    kind=DeviceKind.SWITCH,
    aliases=r"cumulus(?:linux)?\d*|nvue|nvos",
    probes=(SYSTEM,),
    signs=(OS_RELEASE, SYSTEM),
    lldp_description=lambda text: _CUMULUS(text) or _NVOS(text),
    reads=(
        VERSION,
        HOSTNAME,
        MODEL,
        PORTS,
        NEIGHBOURS,
        MACS,
        OPTICS,
        ROCE,
        *ROCE_DETAILS,
        NETQ,
        UPTIME,
        *CUMULUS_LINKS,
        *switch_health.CUMULUS,
        *link_events.CUMULUS,
    ),
    read_only=(*CUMULUS_PASTED_LINKS, *ROCE_OF_ONE_PORT),
    at_once=3,
    typical_s=10,
)
