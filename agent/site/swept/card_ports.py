"""The ports of a host's cards."""

from collections import defaultdict

from sitesweep.collectors.linux_host import ports
from sitesweep.collectors.linux_host.interfaces import Port, pci_addresses
from sitesweep.collectors.linux_host.survey import SeenCard
from sitesweep.collectors.read import attempt
from sitesweep.parsers.linux.facts import LinkState
from sitesweep.parsers.network import Neighbour, Optic
from sitesweep.site.server import CardPort
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, preferred


class PortBuilder:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._unread = sources.incomplete(ports.INTERFACES)
        if not self._unread and not pci_addresses(sources.readings):
            self._unread = sources.unread(attempt(ports.PARENTS, {}, sources.readings))
        self._neighbours: dict[str, list[Known[Neighbour]]] = defaultdict(list)
        answers = sources.readings.of(ports.LLDPCTL, ports.LLDPCTL_AS_ROOT)
        for reading in [answer for answer in answers if answer.facts][:1]:
            for heard in reading.of(Neighbour):
                self._neighbours[heard.port].append(sources.known(heard, reading, heard.line))

    def unread(self, card: SeenCard) -> Unread | None:
        if self._unread or card.pci:
            return self._unread
        reason = f"the PCI address of {card.id} is not known, so neither are its ports"
        return Unread(reason, self._sources.name, "mst status -v", needs_root=True)

    def build(self, port: Port) -> CardPort:
        interface = port.interface
        own_mac = interface.permanent_mac or interface.mac
        up, speed = self._link(port)
        return CardPort(
            name=interface.name,
            pci=port.pci,
            mac=self._mac(own_mac, port),
            assumed_mac=self._mac(interface.mac, port) if interface.mac != own_mac else None,
            addresses=interface.addresses or (),
            master=interface.master,
            mtu=interface.mtu,
            up=up,
            speed_mbps=speed,
            optic=self._optic(port),
            neighbours=self._neighbours.get(interface.name, []),
        )

    def _mac(self, mac: str | None, port: Port) -> Known[str] | None:
        return self._sources.known(mac, port.reading, port.interface.line) if mac else None

    def _link(self, port: Port) -> tuple[Value[bool], Value[int]]:
        sources, interface = self._sources, port.interface
        progress = attempt(ports.LINK, {"interface": interface.name}, sources.readings)
        ups: list[Value[bool]] = []
        speed: Value[int] | None = None
        for reading in progress.tried:
            for link in reading.of(LinkState):
                if link.up is not None:
                    ups.append(sources.known(link.up, reading, link.line_of("up")))
                if link.speed_mbps:
                    speed = sources.known(link.speed_mbps, reading, link.line)
                elif link.up is False:
                    speed = Absent("the link is down", proof(reading, link.line))
        if interface.up is not None:
            ups.append(sources.known(interface.up, port.reading, interface.line))
        return preferred(ups or [sources.unread(progress)]), speed or sources.unread(progress)

    def _optic(self, port: Port) -> Value[Optic]:
        progress = attempt(ports.OPTIC, {"interface": port.interface.name}, self._sources.readings)
        for reading in progress.tried:
            for optic in reading.of(Optic):
                return self._sources.known(optic, reading, optic.line)
        return self._sources.unread(progress)
