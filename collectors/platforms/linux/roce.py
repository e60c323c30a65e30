"""The RoCE settings and counters of a GPU host's cards."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sitesweep.collectors.card_survey import CardSurvey, SeenCard
from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.host_ports import PhysicalPort
from sitesweep.collectors.platforms.linux.card_commands import MLXCONFIG, MSTCONFIG
from sitesweep.collectors.platforms.linux.cards import FOUND
from sitesweep.collectors.platforms.linux.cards import READS as CARD_READS
from sitesweep.collectors.platforms.linux.gpus import GPUS
from sitesweep.collectors.read import Read, Slots, want
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.collectors.slots import INTERFACE
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.facts.host import GpuDevice, Setting
from sitesweep.parsers.facts.roce import (
    CONGESTION_CONTROL,
    RETRY_COUNTERS,
    SPECTRUM_X_SETTINGS,
    SUPERNICS,
    CardQos,
    CongestionControl,
    DscpPriority,
    Marking,
    RdmaRetries,
)
from sitesweep.parsers.linux import roce

# The report is the same after a setting, so a paste of that is read too.
_QOS_OPTIONS = r"(?: --?(?!i\b|interface)[\w-]+(?:[ =]\w[\w,]*)?)*"

MLNX_QOS = Command(
    line="mlnx_qos -i {interface}",
    slots={"interface": INTERFACE},
    why="A port's trust mode, DSCP map and PFC. With no other option, it changes nothing.",
    parser=roce.mlnx_qos,
    checked=Checked.REAL_OUTPUT,
    variants=(
        rf"mlnx_qos{_QOS_OPTIONS} (?:-i ?|--interface[ =])(?P<interface>[\w.-]+){_QOS_OPTIONS}"
        r"(?: ?\| ?(?:e?grep|head) .*)?",
    ),
)
MARKING_FILES = Command(
    line="grep -rs --exclude-dir=queues --include=traffic_class --include=cnp_dscp . /sys/devices",
    why="The DSCP that each card gives RoCE packets and congestion notices. It opens only files of"
    " these two names.",
    parser=roce.markings,
    none_status=1,
    variants=(r"cat /sys/class/infiniband/\w+/tc/1/traffic_class",),
)
RETRY_FILES = Command(
    line=f"grep -rs {' '.join(f'--include={name}' for name in RETRY_COUNTERS)} . /sys/devices",
    why="How often each card had to send RDMA packets again. It opens only files of these names.",
    parser=roce.retries,
    none_status=1,
)
MLXCONFIG_ROCE = replace(
    MLXCONFIG,
    line=f"mlxconfig -d {{pci}} -e q {' '.join(SPECTRUM_X_SETTINGS)}",
    why="Whether a SuperNIC's firmware is set for adaptive routing and congestion control.",
    variants=(),
)
MSTCONFIG_ROCE = replace(
    MSTCONFIG, line=MLXCONFIG_ROCE.line.replace("mlxconfig", "mstconfig"), variants=()
)
PGREP = Command(
    line=f"pgrep -l -x {CONGESTION_CONTROL}",
    why="Whether Spectrum-X congestion control runs.",
    parser=roce.congestion_control,
    none_status=1,
)


def _in_use(readings: Readings) -> Iterator[tuple[SeenCard, PhysicalPort]]:
    """The Ethernet ports of a GPU host that are not known to be down."""
    for card in CardSurvey.of(readings).cards if readings.facts(GpuDevice) else ():
        for port in card.ports:
            if port.interface.up is not False and not port.interface.infiniband:
                yield card, port


def _ports(readings: Readings) -> list[Slots]:
    return [{"interface": port.interface.name} for _, port in _in_use(readings)]


def _supernics(readings: Readings) -> list[Slots]:
    """The cards of the host's most numerous family, if that is a SuperNIC's: the tool is slow."""
    cards = {card.pci: card.family.id for card, _ in _in_use(readings) if card.family}
    counts = Counter(cards.values())
    wanted = {family for family in SUPERNICS if counts[family] == max(counts.values(), default=0)}
    return [{"pci": pci} for pci, family in cards.items() if pci and family in wanted]


def _tool_is_there(reading: Reading, _slots: Slots, _readings: Readings) -> bool:
    """Whether the tool ran. The other one would fail in the same way, and take as long again."""
    return not any(problem.kind is Trouble.NOT_INSTALLED for problem in reading.problems)


_AFTER = (*FOUND, GPUS)

QOS = Read(
    name="a port's trust mode and PFC",
    gives=(CardQos, DscpPriority),
    commands=(MLNX_QOS,),
    after=_AFTER,
    each=_ports,
    since="0.2.0",
    health=True,
)
MARKING = Read(
    name="the cards' RoCE marking",
    gives=(Marking,),
    commands=(MARKING_FILES,),
    after=_AFTER,
    each=lambda readings: [{}] if _ports(readings) else [],
    since="0.2.0",
    health=True,
)
RETRIES = replace(
    MARKING,
    name="the cards' RDMA retries",
    gives=(RdmaRetries,),
    commands=(RETRY_FILES,),
    counters=True,
)
# It comes after the other firmware tools, so that a stall here cannot cost a version.
SETTINGS = Read(
    name="a SuperNIC's RoCE settings",
    gives=(want(Setting, name=SPECTRUM_X_SETTINGS),),
    commands=(MLXCONFIG_ROCE, MSTCONFIG_ROCE),
    settled=_tool_is_there,
    after=(*_AFTER, *CARD_READS),
    each=_supernics,
    since="0.2.0",
    health=True,
)
CONGESTION = replace(
    MARKING,
    name="the congestion control process",
    gives=(CongestionControl,),
    commands=(PGREP,),
    each=lambda readings: [{}] if _supernics(readings) else [],
)

READS = (QOS, MARKING, RETRIES, SETTINGS, CONGESTION)
