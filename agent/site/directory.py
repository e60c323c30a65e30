"""Who a MAC, a name or an address belongs to, among the devices of a Site."""

from collections import defaultdict
from dataclasses import dataclass

from sitesweep.parsers.facts.idrac import HardwareMac
from sitesweep.parsers.facts.network import Neighbour, short_name
from sitesweep.site.card import Card
from sitesweep.site.fabric import rails
from sitesweep.site.model import Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Cluster
from sitesweep.site.subject import Device
from sitesweep.site.value import Evidence, Known, Unread

# Devices leave the factory with these, so they name nobody.
DEFAULT_NAMES = frozenset({"cumulus", "sonic", "os10", "dell", "dellemc", "localhost", "ubuntu"})


@dataclass(frozen=True, slots=True)
class FarEnd:
    """The device and port at the other end of a cable."""

    device: Device
    kind: Peer
    port: str | None = None
    node: str | None = None
    evidence: tuple[Evidence, ...] = ()
    doubt: Unread | None = None


class Directory:
    """Finds a Site's devices by MAC, name or address."""

    def __init__(self, site: Site) -> None:
        self._rails = {server: rails(server) for server in site.servers}
        self._by_mac: dict[str, FarEnd] = {}
        self._by_word: defaultdict[str, dict[Device, FarEnd]] = defaultdict(dict)
        for switch in site.switches:
            end = FarEnd(switch, Peer.SWITCH)
            self._by_mac |= dict.fromkeys(switch.macs, end)
            self._answers_to(end, switch.name, switch.hostname, switch.host)
        for server in site.servers:
            self._add_server(server)
        for cluster in site.clusters:
            self._add_cluster(cluster)

    def by_mac(self, mac: str | None) -> FarEnd | None:
        return self._by_mac.get(mac) if mac else None

    def by_word(self, word: str | None) -> FarEnd | None:
        """The device with this name or address, if only one has it."""
        ends = self._by_word.get(short_name(word), {}) if word else {}
        return next(iter(ends.values())) if len(ends) == 1 else None

    def of_neighbour(self, neighbour: Neighbour) -> FarEnd | None:
        """The device and port that an LLDP neighbour is."""
        # The port MAC comes first: a NIC often sends no name, and its chassis MAC is another's.
        if end := self.by_mac(neighbour.port_mac):
            return end
        end = self.by_mac(neighbour.chassis_mac)
        end = end or self.by_word(neighbour.address) or self.by_word(neighbour.name)
        if end is None or end.kind is Peer.SWITCH:
            return end
        if isinstance(end.device, Cluster):
            return _node_of_unknown_network(end.device, end.node)
        assert isinstance(end.device, Server)
        for card in end.device.cards if not neighbour.port_mac else ():
            for port in card.ports:
                if port.name == neighbour.remote_port:
                    return self.card_end(card, port.name, card.evidence)
        return _other_port(end.device)

    def card_end(self, card: Card, port: str, evidence: tuple[Evidence, ...]) -> FarEnd:
        """A ConnectX or BlueField port, which is on the fabric if its card is a GPU host's rail."""
        server = card.device
        if own := self._rails[server]:
            kind = Peer.FABRIC if card in own else Peer.NORTH_SOUTH
            return FarEnd(server, kind, port, evidence=evidence)
        doubt = server.gpus if isinstance(server.gpus, Unread) else None
        return FarEnd(server, Peer.SERVER, port, evidence=evidence, doubt=doubt)

    def _add_server(self, server: Server) -> None:
        other = _other_port(server)
        self._by_mac |= dict.fromkeys(server.macs, other)
        for known in server.all(HardwareMac, device="iDRAC"):
            self._by_mac[known.value.mac] = FarEnd(
                server, Peer.MANAGED, "iDRAC", None, known.evidence
            )
        self._answers_to(other, server.name, server.hostname, server.host, server.idrac_name)
        for card in server.cards:
            if isinstance(card.base_mac, Known):
                end = self.card_end(card, card.name, card.base_mac.evidence)
                self._by_mac[card.base_mac.value] = end
            for port in card.ports:
                if port.mac:
                    end = self.card_end(card, port.name, port.mac.evidence)
                    self._by_mac[port.mac.value] = end
        # A port in a bond sends from the bond's MAC.
        for card in server.cards:
            for port in card.ports:
                if port.assumed_mac and not self._by_mac.get(port.assumed_mac.value, other).port:
                    end = self.card_end(card, port.name, port.assumed_mac.evidence)
                    self._by_mac[port.assumed_mac.value] = end

    def _add_cluster(self, cluster: Cluster) -> None:
        self._answers_to(_node_of_unknown_network(cluster, None), cluster.name)
        for node in cluster.nodes:
            vague = _node_of_unknown_network(cluster, node.name)
            self._answers_to(vague, node.name)
            for port in node.ports:
                kind, doubt = (
                    (Peer(port.network), None) if port.network else (vague.kind, vague.doubt)
                )
                end = FarEnd(cluster, kind, port.name, node.name, port.mac.evidence, doubt)
                self._by_mac[port.mac.value] = end

    def _answers_to(self, end: FarEnd, *words: str | None) -> None:
        for word in filter(None, words):
            if short_name(word) not in DEFAULT_NAMES:
                self._by_word[short_name(word)].setdefault(end.device, end)


def _other_port(server: Server) -> FarEnd:
    """A server's port that is on no known NVIDIA card. It is in doubt while ports are unread."""
    return FarEnd(server, Peer.SERVER, doubt=server.ports_unread)


def _node_of_unknown_network(cluster: Cluster, node: str | None) -> FarEnd:
    doubt = cluster.ports_unread or Unread(
        "a PowerScale node is on it, by a port that we cannot name"
    )
    return FarEnd(cluster, Peer.UNKNOWN, node=node, doubt=doubt)
