"""A host's interfaces, and the card behind each."""

from collections.abc import Iterator

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.host_ports import host_interfaces, may_be_a_port
from sitesweep.collectors.platforms.linux.card_commands import ETHTOOL_I
from sitesweep.collectors.read import Read, Slots, want
from sitesweep.collectors.readings import Readings
from sitesweep.parsers.facts.host import Interface, InterfaceDriver
from sitesweep.parsers.linux import interfaces

IP_ADDR = Command(
    line="ip -d -j addr",
    why="Interfaces with their MACs, addresses and cards, to join them to switch ports.",
    parser=interfaces.ip_addresses,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=(
        r"ip(?: --?(?:d|details|p|pretty|s))* --?j(?:son)?(?: --?\w+)* a\w*(?: s\w*)?",
        "ip -d address",
    ),
)
SYSFS_NET = Command(
    line="ls -l /sys/class/net",
    why="The card behind each interface, where ip is too old to say.",
    parser=interfaces.sysfs_links,
    variants=("ls -[la]+ /sys/class/net/?",),
)


def _if_no_parent_devices(readings: Readings) -> Iterator[Slots]:
    if not any(interface.pci for interface in readings.facts(Interface, IP_ADDR)):
        yield {}


def _interfaces_with_no_address(readings: Readings) -> Iterator[Slots]:
    if not any(interface.pci for interface in readings.facts(Interface)):
        for name, (_, interface) in host_interfaces(readings).items():
            if may_be_a_port(interface):
                yield {"interface": name}


INTERFACES = Read(name="the interfaces", gives=(Interface,), commands=(IP_ADDR,))
PARENTS = Read(
    name="each interface's card",
    gives=(want(Interface, "pci"),),
    commands=(SYSFS_NET,),
    after=(INTERFACES,),
    each=_if_no_parent_devices,
    optional=True,
)
PORT_ADDRESS = Read(
    name="an interface's card",
    gives=(want(InterfaceDriver, "pci"),),
    commands=(ETHTOOL_I,),
    after=(PARENTS,),
    each=_interfaces_with_no_address,
    optional=True,
)

READS = (INTERFACES, PARENTS, PORT_ADDRESS)
