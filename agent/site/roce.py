"""The Ethernet GPU fabrics of a site: their switches, and both ends of each of their cables."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesweep.inputs.groups import distinct
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.facts.network import NVOS
from sitesweep.site.card import Card, CardPort
from sitesweep.site.fabric import is_infiniband, rails
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.subject import Device
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Unread, value_of

_NO_FAR_END = Unread("no switch of the GPU fabric that was read shows where a rail is cabled")
_DPU_MODE = Unread("a rail's card is in DPU mode, where its Arm side holds the RoCE settings")


class Rail(NamedTuple):
    """A cable from a GPU host to its leaf."""

    card: Card
    port: CardPort
    leaf: Switch
    leaf_port: PanelPort
    link: Link

    def __str__(self) -> str:
        return f"{self.card.device.name} {self.port.name} to {self.leaf.name} {self.leaf_port.name}"


class Uplink(NamedTuple):
    """A cable between two switches, from one side."""

    port: PanelPort
    peer: Switch
    far: PanelPort | Switch
    """The peer's port, where it lists that one."""
    link: Link


@dataclass(eq=False)
class Fabric:
    """Switches that cables or hosts join. Two fabrics need not be set alike."""

    uplinks: dict[Switch, list[Uplink]] = field(default_factory=dict)
    """Every switch, with its cables to the others."""
    rails: dict[Server, list[Rail]] = field(default_factory=dict)

    @property
    def switches(self) -> list[Switch]:
        return list(self.uplinks)


class GpuNetwork:
    """A site's fabrics, and the hosts and leaves whose RoCE cannot be judged."""

    def __init__(self, site: Site) -> None:
        self.unjudged_hosts: dict[Device, Unread] = {}
        """The hosts whose RoCE cannot be judged in full, each with the reason."""
        self._switches = {switch.name: switch for switch in self._ethernet_switches(site)}
        self._ports = {(s.name, p.name): p for s in self._switches.values() for p in s.ports}
        self._cables = {(x.peer, x.peer_port): x for x in site.links if x.kind is Peer.FABRIC}
        uplinks = {s: list(self._uplinks(site, s)) for s in self._switches.values()}
        hosts = {server: list(self._rails(server)) for server in site.servers if not server.planned}
        self.fabrics = _joined(uplinks, {server: own for server, own in hosts.items() if own})
        reasons = {host.name: why for host, why in self.unjudged_hosts.items()}
        judged = {(rail.leaf.name, rail.link.port) for own in hosts.values() for rail in own}
        self.unjudged_leaves: dict[Device, Unread] = {
            switch: reasons[link.peer]
            for switch in self._switches.values()
            for link in site.links_by_switch[switch.name]
            if link.peer in reasons
            and link.kind in (Peer.FABRIC, Peer.SERVER)
            and (switch.name, link.port) not in judged
        }
        """The switches at the other end of those hosts' unjudged cables."""

    def _ethernet_switches(self, site: Site) -> Iterator[Switch]:
        for switch in site.switches:
            is_ethernet = value_of(switch.product) != NVOS
            if Role.AI_FABRIC in switch.roles and is_ethernet and not switch.planned:
                yield switch

    def _uplinks(self, site: Site, switch: Switch) -> Iterator[Uplink]:
        for link in site.links_by_switch[switch.name]:
            peer, port = (
                self._switches.get(link.peer or ""),
                self._ports.get((switch.name, link.port)),
            )
            if link.kind is Peer.SWITCH and peer and port:
                far = self._ports.get((peer.name, link.peer_port or ""), peer)
                yield Uplink(port, peer, far, link)

    def _rails(self, server: Server) -> Iterator[Rail]:
        cards = rails(server)
        if not cards and server.cards_unread and value_of(server.gpus):
            self.unjudged_hosts[server] = server.cards_unread
        for card in (card for card in cards if card.seen_by_host and not is_infiniband(card)):
            if card.ports_unread:
                self.unjudged_hosts[server] = card.ports_unread
            for port in (port for port in card.ports if value_of(port.up) is not False):
                link = self._cables.get((server.name, port.name))
                far = link and self._ports.get((link.switch, link.port))
                if value_of(card.mode) is Mode.DPU:
                    self.unjudged_hosts[server] = _DPU_MODE
                elif link and far:
                    yield Rail(card, port, self._switches[link.switch], far, link)
                else:
                    self.unjudged_hosts[server] = _NO_FAR_END


def _joined(uplinks: dict[Switch, list[Uplink]], hosts: dict[Server, list[Rail]]) -> list[Fabric]:
    """Sort switches and hosts into the fabrics that their cables make."""
    beside: dict[Switch, set[Switch]] = defaultdict(set)
    pairs = [(switch, uplink.peer) for switch, own in uplinks.items() for uplink in own]
    for one, other in pairs + [(own[0].leaf, rail.leaf) for own in hosts.values() for rail in own]:
        beside[one].add(other)
        beside[other].add(one)
    fabric_of: dict[Switch, Fabric] = {}
    for switch, own in uplinks.items():
        fabric, reached = fabric_of.get(switch) or Fabric(), [switch]
        while reached:
            if (each := reached.pop()) not in fabric_of:
                fabric_of[each] = fabric
                reached += beside[each]
        fabric.uplinks[switch] = own
    for server, cables in hosts.items():
        fabric_of[cables[0].leaf].rails[server] = cables
    return distinct(fabric_of.values())
