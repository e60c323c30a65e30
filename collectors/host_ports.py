"""A host's interfaces, the PCI function behind each, and which of them are a card's own ports."""

import re
from typing import NamedTuple

from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.facts.host import (
    Interface,
    InterfaceDriver,
)

# A representor shares its card's PCI address. Its switch port, or failing that its name, tells.
_OWN_SWITCH_PORT = re.compile(r"p\d+(?:s\d+)?")
_REPRESENTOR_NAME = re.compile(r"pf\d+(?:vf|sf|hpf)|\d[r_]\d+$|_rep|\.\d+$")


class PhysicalPort(NamedTuple):
    pci: str
    interface: Interface
    reading: Reading

    @property
    def is_surely_physical(self) -> bool:
        """Whether that is certain with no PCI listing: a first function, or named as a port."""
        named = self.interface.switch_port or re.search(r"(?:f[0-7]|np[0-7])$", self.interface.name)
        return self.pci.endswith(".0") or bool(named)


def host_interfaces(readings: Readings) -> dict[str, tuple[Reading, Interface]]:
    """Each interface by name, from the listing that says most of it."""
    found: dict[str, tuple[Reading, Interface]] = {}
    for reading in readings.giving(Interface):
        for interface in reading.of(Interface):
            if interface.name not in found or interface.mtu is not None:
                found[interface.name] = reading, interface
    return found


def pci_addresses(readings: Readings) -> dict[str, str]:
    """Each interface's PCI function, from whichever command gave it."""
    addresses = {
        reading.values.get("interface", ""): driver.pci
        for reading in readings.giving(InterfaceDriver)
        for driver in reading.of(InterfaceDriver)
        if driver.pci
    }
    return addresses | {each.name: each.pci for each in readings.facts(Interface) if each.pci}


def may_be_a_port(interface: Interface) -> bool:
    if interface.virtual:
        return False
    if interface.switch_port:
        return _OWN_SWITCH_PORT.fullmatch(interface.switch_port) is not None
    return not _REPRESENTOR_NAME.search(interface.name)


def physical_ports(readings: Readings) -> list[PhysicalPort]:
    addresses = pci_addresses(readings)
    return [
        PhysicalPort(addresses[name], interface, reading)
        for name, (reading, interface) in host_interfaces(readings).items()
        if name in addresses and may_be_a_port(interface)
    ]
