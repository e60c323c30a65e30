"""The commands that list a host's interfaces, and which of those are physical ports."""

import re
from typing import NamedTuple

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.linux_host.card_commands import ETHTOOL_I
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.linux import interfaces
from sitesweep.parsers.linux.facts import Interface, InterfaceDriver

IP_ADDR = Command(
    line="ip -d -j addr",
    why="Interfaces with their MACs, addresses and cards, to join them to switch ports.",
    parser=interfaces.ip_addresses,
    checked=Checked.REAL_OUTPUT,
    in_sbin=True,
    variants=(r"ip(?: --?(?:d|details|p|pretty|s))* --?j(?:son)?(?: --?\w+)* a\w*(?: s\w*)?",),
)
SYSFS_NET = Command(
    line="ls -l /sys/class/net",
    why="The card behind each interface, where ip is too old to say.",
    parser=interfaces.sysfs_links,
    variants=("ls -[la]+ /sys/class/net/?",),
)

# A representor shares its card's PCI address. Its switch port, or failing that its name, tells.
_OWN_SWITCH_PORT = re.compile(r"p\d+(?:s\d+)?")
_REPRESENTOR_NAME = re.compile(r"pf\d+(?:vf|sf|hpf)|\d[r_]\d+$|_rep|\.\d+$")


class Port(NamedTuple):
    pci: str
    interface: Interface
    reading: Reading


def host_interfaces(readings: Readings) -> dict[str, tuple[Reading, Interface]]:
    found: dict[str, tuple[Reading, Interface]] = {}
    for reading in readings.of(IP_ADDR, SYSFS_NET):
        for interface in reading.of(Interface):
            found.setdefault(interface.name, (reading, interface))
    return found


def pci_addresses(readings: Readings) -> dict[str, str]:
    """Each interface's PCI function, from whichever command gave it."""
    addresses = {
        reading.values.get("interface", ""): driver.pci
        for reading in readings.of(ETHTOOL_I)
        for driver in reading.of(InterfaceDriver)
        if driver.pci
    }
    listed = readings.facts(Interface, SYSFS_NET, IP_ADDR)
    return addresses | {interface.name: interface.pci for interface in listed if interface.pci}


def physical_ports(readings: Readings) -> list[Port]:
    addresses = pci_addresses(readings)
    return [
        Port(addresses[name], interface, reading)
        for name, (reading, interface) in host_interfaces(readings).items()
        if name in addresses and may_be_a_port(interface)
    ]


def may_be_a_port(interface: Interface) -> bool:
    if interface.virtual:
        return False
    if interface.switch_port:
        return _OWN_SWITCH_PORT.fullmatch(interface.switch_port) is not None
    return not _REPRESENTOR_NAME.search(interface.name)
