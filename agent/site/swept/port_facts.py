"""Places the facts that name a host's port by its PCI function or its RDMA device."""

from collections.abc import Iterator

from sitesweep.collectors.card_families import is_virtual_function
from sitesweep.collectors.card_survey import CardSurvey
from sitesweep.collectors.host_ports import host_interfaces
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.host import MstDevice, pci_address
from sitesweep.parsers.facts.links import OpticLevel, PhysicalLink, PortCounters
from sitesweep.site.card import CardPort
from sitesweep.site.index import FactIndex, FactView, ReadFact, proof
from sitesweep.site.server import Server

_KINDS: tuple[type[Fact], ...] = (PhysicalLink, PortCounters, OpticLevel)


def place_port_facts(server: Server, index: FactIndex) -> None:
    """Give each fact to its port, and make `bare_ports` of those that have no listed interface."""
    survey = CardSurvey.of(index.readings)
    by_name = {name: port for port in server.card_ports for name in (port.name, port.pci)}
    functions = {pci for card in survey.cards for pci in card.functions}
    media = {bool(port.interface.infiniband) for card in survey.cards for port in card.ports}
    for name, (reading, fact) in _named(index, media):
        pci = pci_address(name)
        if name not in by_name and (not pci or not functions or pci in functions):
            view = FactView(index, () if pci else (name,), {"pci": pci} if pci else reading.values)
            by_name[name] = CardPort(
                name=name, device=server, views=[view], evidence=proof(reading, fact.line), pci=pci
            )
            server.bare_ports.append(by_name[name])
        if port := by_name.get(name):
            port.views[0].matched.setdefault(type(fact), []).append((reading, fact))


def _named(index: FactIndex, media: set[bool]) -> Iterator[tuple[str, ReadFact[Fact]]]:
    """Each fact with the best name of its port: an interface, a PCI function, or a tool's own."""
    links = index.readings.facts(PhysicalLink)
    known_as = {mst.device: mst.pci for mst in index.readings.facts(MstDevice)}
    known_as |= {k.port: name for k in links if k.port and (name := k.pci or k.interface)}
    passed_over = set(host_interfaces(index.readings))
    # An RDMA device that nothing places may be a second name for an interface of its medium.
    passed_over |= {k.port for k in links if k.port and bool(k.infiniband) in media}
    virtual = [k for k in links if is_virtual_function(k.pci_id)]
    if len(virtual) < len(links):  # A guest has no other ports.
        passed_over |= {k.port for k in virtual if k.port}
    for kind in _KINDS:
        for reading, fact in index.found(kind):
            said = next(iter((*fact.names(), *reading.values.values())), "")
            name = known_as.get(said, said)
            # An interface's own view finds what names it.
            if name and name not in passed_over:
                yield pci_address(name) or name, (reading, fact)
