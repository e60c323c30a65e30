"""A PowerScale cluster's nodes, joined by number from the commands that each name some."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from sitesweep.collectors import onefs as reads
from sitesweep.collectors.read import Read
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.onefs.facts import (
    ClusterName,
    ExternalInterface,
    InternalNetwork,
    Member,
    NodeFact,
    NodeHardware,
    NodeInterface,
    OneFs,
)
from sitesweep.site.storage import Medium, Node
from sitesweep.site.swept.node_ports import NodePorts
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, preferred

N = TypeVar("N", bound=NodeFact)

_UNPLACED = -1
"""The number of the node that we logged in to, where nothing says which it is."""


class Roster:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._members = {m.number: m for _, m in sources.facts(Member, reads.MEMBERS)}
        self._networks = list(sources.facts(InternalNetwork, reads.BACK_END))
        self._external: dict[int, list[tuple[Reading, ExternalInterface]]] = defaultdict(list)
        for reading, interface in sources.facts(ExternalInterface, reads.FRONT_END):
            self._external[interface.number].append((reading, interface))
        self._local = self._local_number()
        self._hardware = self._by_number(NodeHardware, reads.HARDWARE)
        self._interfaces = self._by_number(NodeInterface, reads.PORTS)
        self.nodes_unread = sources.incomplete(reads.MEMBERS)
        if _UNPLACED in (*self._hardware, *self._interfaces) and not self.nodes_unread:
            reason = "nothing says which node answered, so it is listed twice"
            self.nodes_unread = Unread(reason, sources.name, reads.UNAME.line)

    def nodes(self) -> list[Node]:
        cluster = self._cluster_name()
        numbers = {*self._members, *self._external, *self._hardware, *self._interfaces}
        return [self._node(f"{cluster}-{'?' if n == _UNPLACED else n}", n) for n in sorted(numbers)]

    def ports_unread(self, nodes: list[Node]) -> Unread | None:
        sources = self._sources
        if unread := sources.incomplete(reads.PORTS) or sources.incomplete(reads.BACK_END):
            return unread
        for node in nodes:
            if isinstance(node.back_end_gbe, Absent):
                continue
            if not node.ports:
                return self._not_reached(reads.PORTS, node.name)
            if any(port.network is None for port in node.ports):
                return Unread(f"a back-end port of {node.name} has no address in int-a or int-b")
        reached_all = any(r.facts for r in sources.readings.of(reads.ARRAY_IFCONFIG))
        return None if reached_all else self.nodes_unread

    def _node(self, name: str, number: int) -> Node:
        ports = NodePorts(
            self._sources,
            self._interfaces.get(number, []),
            [network for _, network in self._networks],
            self._not_reached(reads.PORTS, name),
        )
        medium = self._medium(ports)
        return Node(
            name=name,
            model=self._hardware_field(name, number, "model"),
            serial=self._hardware_field(name, number, "serial"),
            front_end_gbe=preferred([self._front_end(number), *ports.front_end_gbe()]),
            back_end_gbe=_no_ethernet(medium) or ports.back_end_gbe(),
            medium=medium,
            ports=ports.ports(),
        )

    def _hardware_field(self, name: str, number: int, field: str) -> Value[str]:
        for reading, fact in self._hardware.get(number, ()):
            if value := getattr(fact, field):
                return self._sources.known(value, reading, fact.line_of(field))
        return self._not_reached(reads.HARDWARE, name)

    def _medium(self, ports: NodePorts) -> Value[Medium]:
        """The node's own port says it best. The cluster's word holds if it names one medium."""
        own = ports.medium()
        stated = [
            self._sources.known(network.medium, reading, network.line_of("medium"))
            for reading, network in self._networks
            if network.medium
        ]
        agreed = len({known.value for known in stated}) == 1
        return preferred([own, *stated[:1]]) if agreed else own

    def _front_end(self, number: int) -> Value[int]:
        if unread := self._sources.incomplete(reads.FRONT_END):
            return unread
        links = [(r, i) for r, i in self._external.get(number, ()) if i.up and _is_front_end(i)]
        speeds = [
            self._sources.known(link.speed_mbps // 1000, reading, link.line_of("speed_mbps"))
            for reading, link in links
            if link.speed_mbps and not _is_infiniband(link)
        ]
        fastest = max(speeds, key=lambda known: known.value, default=None)
        for reading, link in links:
            if _is_infiniband(link) and (fastest is None or fastest.value <= 1):
                return Absent("its front end is InfiniBand", proof(reading, link.line))
        line = reads.NETWORK_INTERFACES.line
        return fastest or Unread(f"{line} shows no link with a speed", self._sources.name, line)

    def _not_reached(self, read: Read, name: str) -> Unread:
        """Only the command for the whole array can reach a node that we are not on."""
        command = read.commands[0]
        whole_array = Read(name=read.name, commands=(command,))
        silent = Unread(f"{command.line} gave nothing for {name}", self._sources.name, command.line)
        return self._sources.incomplete(whole_array) or silent

    def _by_number(self, kind: type[N], read: Read) -> dict[int, list[tuple[Reading, N]]]:
        """Each node's facts, from one reading: the array's, if it reached that node."""
        found: dict[int, list[tuple[Reading, N]]] = {}
        for reading, fact in self._sources.facts(kind, read):
            number = _number_in(fact.node) if fact.node else self._local
            if number == _UNPLACED and found.keys() - {_UNPLACED}:
                continue
            facts = found.setdefault(number, [])
            if not facts or facts[0][0] is reading:
                facts.append((reading, fact))
        return found

    def _local_number(self) -> int:
        readings = self._sources.readings
        owners = {member.address: number for number, member in self._members.items()}
        for number, interfaces in self._external.items():
            owners |= {address: number for _, each in interfaces for address in each.addresses}
        named = (_number_in(f.node) for f in readings.facts(OneFs, reads.UNAME) if f.node)
        local = readings.facts(NodeInterface, reads.IFCONFIG)
        by_address = (owners.get(a, _UNPLACED) for each in local for a in each.addresses)
        return _first_placed((*named, *by_address))

    def _cluster_name(self) -> str:
        readings = self._sources.readings
        nodes = [fact.node for fact in readings.facts(NodeFact) if fact.node]
        nodes += [fact.node for fact in readings.facts(OneFs) if fact.node]
        names = [fact.name for fact in readings.facts(ClusterName)]
        return (*names, *(node.rpartition("-")[0] or node for node in nodes), self._sources.name)[0]


def _number_in(node: str) -> int:
    number = node.rpartition("-")[2]
    return int(number) if number.isascii() and number.isdigit() else _UNPLACED


def _first_placed(numbers: Iterable[int]) -> int:
    return next((number for number in numbers if number != _UNPLACED), _UNPLACED)


def _no_ethernet(medium: Value[Medium]) -> Absent | None:
    if isinstance(medium, Known) and medium.value == "infiniband":
        return Absent("its back end is InfiniBand", medium.evidence)
    return None


def _is_front_end(interface: ExternalInterface) -> bool:
    """Not an aggregate, whose speed is a sum, nor the management or a back-end port."""
    return "agg" not in interface.name and not interface.name.startswith(("mgmt", "int-"))


def _is_infiniband(interface: ExternalInterface) -> bool:
    return (interface.nic or interface.name).startswith("ib")
