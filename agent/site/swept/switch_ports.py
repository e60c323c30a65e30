"""A switch's ports, each with its neighbours, learned MACs and optic."""

import re
from collections import defaultdict

from sitesweep.collectors.read import Read
from sitesweep.collectors.switch import SwitchReads
from sitesweep.parsers.network import BondMember, LearnedMac, Neighbour, Optic, SwitchPort
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.switch import Port
from sitesweep.site.value import Known

_MANAGEMENT = re.compile(r"eth\d|mgmt|Management")


class _Ports:
    """Ports by any of their names. A table may name one that the table of ports lacks."""

    def __init__(self) -> None:
        self.by_name: dict[str, Port] = {}
        self.aliases: dict[str, str] = {}
        self.members: dict[str, list[str]] = defaultdict(list)

    def named(self, name: str) -> Port:
        if name not in self.by_name:
            name = self.aliases.get(name, name)
        if name not in self.by_name:
            self.by_name[name] = Port(name=name, management=bool(_MANAGEMENT.match(name)))
        return self.by_name[name]


def switch_ports(sources: Sources, reads: SwitchReads) -> list[Port]:
    ports = _Ports()
    _add_ports(ports, sources, reads.ports)
    _add_neighbours(ports, sources, reads)
    _add_learned(ports, sources, reads.macs)
    if reads.optics:
        _add_optics(ports, sources, reads.optics)
    return sorted(ports.by_name.values(), key=lambda port: _natural(port.name))


def _add_ports(ports: _Ports, sources: Sources, read: Read) -> None:
    for reading, fact in sources.facts(SwitchPort, read):
        if fact.name in ports.by_name:
            continue
        ports.by_name[fact.name] = Port(
            name=fact.name,
            up=fact.up,
            management=fact.management,
            speed_mbps=fact.speed_mbps,
            mtu=fact.mtu,
            mac=fact.mac,
            flaps=fact.flaps,
            errors=fact.errors,
            evidence=proof(reading, fact.line),
        )
        if fact.alias:
            ports.aliases[fact.alias] = fact.name
        if fact.bond:
            ports.members[fact.bond].append(fact.name)
    for member in sources.readings.facts(BondMember):
        ports.members[member.bond].append(member.port)


def _add_neighbours(ports: _Ports, sources: Sources, reads: SwitchReads) -> None:
    """Two commands, or CDP and LLDP, may tell of one neighbour: the fuller account is kept."""
    heard = list(sources.facts(Neighbour, reads.neighbours, reads.ports))
    heard.sort(key=lambda pair: (pair[1].chassis_mac is None, pair[1].description is None))
    for reading, neighbour in heard:
        port = ports.named(neighbour.port)
        if not any(_same(known, neighbour) for known in port.neighbours):
            neighbour = neighbour.model_copy(update={"port": port.name})
            port.neighbours.append(sources.known(neighbour, reading, neighbour.line))


def _same(known: Known[Neighbour], other: Neighbour) -> bool:
    """Default names repeat, so a MAC that both give has the last word."""
    for field in ("port_mac", "chassis_mac", "name", "remote_port"):
        ours, theirs = getattr(known.value, field), getattr(other, field)
        if ours and theirs:
            return bool(ours == theirs)
    return False


def _add_learned(ports: _Ports, sources: Sources, read: Read) -> None:
    seen: set[tuple[str, str]] = set()
    for reading, entry in sources.facts(LearnedMac, read):
        known = sources.known(entry.mac, reading, entry.line)
        # A bond whose members are unknown stands as a port itself.
        for port in map(ports.named, ports.members.get(entry.port) or [entry.port]):
            if (port.name, entry.mac) not in seen:
                seen.add((port.name, entry.mac))
                port.learned.append(known)


def _add_optics(ports: _Ports, sources: Sources, read: Read) -> None:
    """A transceiver is listed by its cage, which swp1s0 and swp1s1 share."""
    cages: dict[str, list[Port]] = defaultdict(list)
    for port in ports.by_name.values():
        cages[re.sub(r"(?<=\d)s\d+$", "", port.name)].append(port)
    for reading, optic in sources.facts(Optic, read):
        if optic.port:
            for port in cages.get(optic.port) or [ports.named(optic.port)]:
                port.optic = sources.known(optic, reading, optic.line)


def _natural(name: str) -> list[str]:
    """swp2 before swp10."""
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
