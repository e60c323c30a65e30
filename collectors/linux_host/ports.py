"""A host's ports: link, transceiver and neighbour."""

from collections.abc import Iterator

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.linux_host import listing
from sitesweep.collectors.linux_host.card_commands import ETHTOOL_I
from sitesweep.collectors.linux_host.interfaces import (
    IP_ADDR,
    SYSFS_NET,
    host_interfaces,
    may_be_a_port,
)
from sitesweep.collectors.linux_host.survey import Survey
from sitesweep.collectors.read import Read, Subject
from sitesweep.collectors.readings import Readings
from sitesweep.collectors.slots import INTERFACE
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.linux import ethtool
from sitesweep.parsers.linux.facts import Interface
from sitesweep.parsers.lldp import neighbours

ETHTOOL = Command(
    line="ethtool {interface}",
    slots={"interface": INTERFACE},
    why="Link state and speed of an NVIDIA port.",
    parser=ethtool.link,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=(r"ethtool (?P<interface>[^\s-]\S*)",),
)
ETHTOOL_M = Command(
    line="ethtool -m {interface}",
    slots={"interface": INTERFACE},
    why="The transceiver or cable in an NVIDIA port.",
    parser=ethtool.transceiver,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
    variants=(r"ethtool (?:-m|--module-info|--dump-module-eeprom) (?P<interface>\S+)",),
)
LLDPCTL = Command(
    line="lldpctl",
    why="The switch port at the far end of each cable.",
    parser=neighbours,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=(r"lldpcli(?: -f json0?)? show neigh\w*(?: details)?(?: -f json0?)?",),
)
LLDPCTL_AS_ROOT = Command(
    line="lldpctl -f json",
    why="The same, where lldpd does not answer an ordinary user.",
    parser=neighbours,
    checked=Checked.REAL_OUTPUT,
    needs_root=True,
    in_sbin=True,
    variants=("lldpctl -f json0",),
)


def _if_no_parent_devices(readings: Readings) -> Iterator[Subject]:
    if not any(interface.pci for interface in readings.facts(Interface, IP_ADDR)):
        yield {}


def _interfaces_with_no_address(readings: Readings) -> Iterator[Subject]:
    if not any(interface.pci for interface in readings.facts(Interface, IP_ADDR, SYSFS_NET)):
        for name, (_, interface) in host_interfaces(readings).items():
            if may_be_a_port(interface):
                yield {"interface": name}


def nvidia_ports(readings: Readings) -> Iterator[Subject]:
    for card in Survey.of(readings).cards:
        yield from ({"interface": port.interface.name} for port in card.ports)


def _if_lldpd_refused(readings: Readings) -> Iterator[Subject]:
    problems = [problem for reading in readings.of(LLDPCTL) for problem in reading.problems]
    if any(p.kind is Trouble.DENIED or "Permission denied" in p.reason for p in problems):
        yield {}


INTERFACES = Read(name="the interfaces", commands=(IP_ADDR,))
PARENTS = Read(
    name="each interface's card",
    commands=(SYSFS_NET,),
    after=(INTERFACES,),
    each=_if_no_parent_devices,
    optional=True,
)
PORT_ADDRESS = Read(
    name="an interface's card",
    commands=(ETHTOOL_I,),
    after=(PARENTS,),
    each=_interfaces_with_no_address,
    optional=True,
)
FOUND = (*listing.READS, PORT_ADDRESS)
"""The Reads after which the cards and their ports are known."""
LINK = Read(name="a port's link", commands=(ETHTOOL,), after=FOUND, each=nvidia_ports)
# An empty cage is an error, and so are some cables.
OPTIC = Read(
    name="a transceiver", commands=(ETHTOOL_M,), after=FOUND, each=nvidia_ports, optional=True
)
NEIGHBOURS = Read(name="the LLDP neighbours", commands=(LLDPCTL,), optional=True)
NEIGHBOURS_AS_ROOT = Read(
    name="the LLDP neighbours, as root",
    commands=(LLDPCTL_AS_ROOT,),
    after=(NEIGHBOURS,),
    each=_if_lldpd_refused,
    optional=True,
)

READS = (INTERFACES, PARENTS, PORT_ADDRESS, LINK, OPTIC, NEIGHBOURS, NEIGHBOURS_AS_ROOT)
