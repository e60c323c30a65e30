"""Which network each of a PowerScale node's interfaces is on, and what follows from that."""

from ipaddress import ip_address

from sitesweep.collectors import onefs as reads
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.onefs.facts import InternalNetwork, NodeInterface
from sitesweep.site.storage import Medium, Network, NodePort
from sitesweep.site.swept.sources import Sources
from sitesweep.site.value import Known, Unread, Value

_BACK_END = ("int-a", "int-b")


class NodePorts:
    def __init__(
        self,
        sources: Sources,
        interfaces: list[tuple[Reading, NodeInterface]],
        networks: list[InternalNetwork],
        not_reached: Unread,
    ) -> None:
        self._sources, self._networks = sources, networks
        self._ranges_unread = sources.incomplete(reads.BACK_END)
        self._lacking = self._ranges_unread if interfaces else not_reached
        # A cut may have taken this node's last interfaces, or the address of the last one.
        self._cut = not_reached if _may_be_cut(interfaces) else None
        addresses = _carried_addresses([interface for _, interface in interfaces])
        self._physical = [
            (reading, interface, self._network(interface, addresses[interface.name]))
            for reading, interface in interfaces
            if not interface.carriers
        ]

    def ports(self) -> list[NodePort]:
        return [
            NodePort(
                name=port.name,
                network=network,
                mac=self._sources.known(port.mac, reading, port.line_of("mac")),
            )
            for reading, port, network in self._physical
            # The unused int-b port of a cluster that has no int-b is on no network.
            if port.mac and not (port.internal and port.up is False and network is None)
        ]

    def medium(self) -> Value[Medium]:
        for reading, port, network in self._physical:
            if network == "int-a" and port.medium:
                return self._sources.known(port.medium, reading, port.line_of("medium"))
        return self._lacking or self._unread("no interface has an address in the int-a range")

    def back_end_gbe(self) -> Value[int]:
        """Of its slower back-end link, since either may have to carry everything."""
        speeds = self._speeds(*_BACK_END)
        seen = {network for _, port, network in self._physical if port.up is not None}
        wanted = {network.name for network in self._networks if network.name in _BACK_END}
        if unread := self._lacking or (None if wanted <= seen else self._cut):
            return unread
        slowest = min(speeds, key=lambda known: known.value, default=None)
        return slowest or self._unread("no back-end interface is up with a speed")

    def front_end_gbe(self) -> list[Known[int]]:
        """The fastest, if one is. A gigabit port is taken to be for management."""
        speeds = [] if self._cut else [s for s in self._speeds("front-end") if s.value > 1]
        return sorted(speeds, key=lambda known: -known.value)[:1]

    def _speeds(self, *networks: str) -> list[Known[int]]:
        return [
            self._sources.known(port.speed_mbps // 1000, reading, port.line_of("speed_mbps"))
            for reading, port, network in self._physical
            if network in networks and port.up and port.speed_mbps
        ]

    def _network(self, interface: NodeInterface, addresses: list[str]) -> Network | None:
        within = [n.name for n in self._networks if any(_holds(n, a) for a in addresses)]
        for name in within:
            if name != "failover":
                return name
        unsure = self._ranges_unread or (not addresses and (self._cut or interface.up is None))
        return None if unsure or within or interface.internal else "front-end"

    def _unread(self, reason: str) -> Unread:
        return self._cut or Unread(reason, self._sources.name, reads.ARRAY_IFCONFIG.line)


def _may_be_cut(interfaces: list[tuple[Reading, NodeInterface]]) -> bool:
    """Nodes answer in turn, so only the last one in a cut reading can be incomplete."""
    return any(
        reading.facts[-1] is fact and any(p.kind is Trouble.CUT_SHORT for p in reading.problems)
        for reading, fact in interfaces
    )


def _carried_addresses(interfaces: list[NodeInterface]) -> dict[str, list[str]]:
    """Each interface's addresses, with those of the laggs and VLANs above it."""
    addresses = {interface.name: list(interface.addresses) for interface in interfaces}
    for _ in range(2):  # A VLAN may stand on a lagg.
        for interface in interfaces:
            for carrier in set(interface.carriers) & addresses.keys():
                addresses[carrier] = [*{*addresses[carrier], *addresses[interface.name]}]
    return addresses


def _holds(network: InternalNetwork, text: str) -> bool:
    address = ip_address(text)
    spans = ((ip_address(first), ip_address(last)) for first, last in network.ranges)
    return any(
        first.version == address.version and int(first) <= int(address) <= int(last)
        for first, last in spans
    )
