"""What is there, whether it was swept, supplied or proposed."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import Literal

from sitesweep.inputs.text import listing
from sitesweep.inventory.cabling.plan import CablingPlan
from sitesweep.inventory.endpoint import Endpoint, Role
from sitesweep.site.cables import Cables, pair_ports
from sitesweep.site.clocks import Clocks
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.runs import Runs
from sitesweep.site.server import Server
from sitesweep.site.storage import Cluster
from sitesweep.site.subject import Device
from sitesweep.site.switch import Switch
from sitesweep.site.value import Evidence, Unread


class Peer(StrEnum):
    """What is at the far end of a switch port."""

    INT_A = "int-a"
    INT_B = "int-b"
    FRONT_END = "front-end"
    """A PowerScale node's front-end port."""
    FABRIC = "fabric"
    """A port of one of a GPU host's east-west cards."""
    NORTH_SOUTH = "north-south"
    """A port of a GPU host's other ConnectX or BlueField cards."""
    SERVER = "server"
    """Any other port of a listed server."""
    SWITCH = "switch"
    MANAGEMENT = "management"
    """This end is the switch's own management port."""
    MANAGED = "managed"
    """Another switch's management port, or an iDRAC."""
    STRANGER = "stranger"
    """It names itself over LLDP, and is not in the inventory."""
    UNKNOWN = "unknown"
    """The port is up, and nothing says what is on it."""


BACK_END = (Peer.INT_A, Peer.INT_B)


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """What is cabled to one port of a switch."""

    switch: str
    port: str
    """Empty in a proposal, which does not say."""
    kind: Peer
    peer: str | None = None
    """The name of a device of the Site, or what a stranger calls itself."""
    peer_port: str | None = None
    node: str | None = None
    """The node, where the peer is a cluster."""
    speed_mbps: int | None = None
    evidence: tuple[Evidence, ...] = ()
    doubt: Unread | None = None
    """What we lack to be sure of `kind`."""
    is_host: bool = False
    """A stranger that is certainly no switch."""
    is_switch: bool = False
    """A stranger that says that it is a switch."""

    @property
    def planned(self) -> bool:
        return not self.port


@dataclass(frozen=True, slots=True, kw_only=True)
class Discovered:
    """A neighbour that is not in the inventory. We never contact it."""

    name: str
    address: str | None
    platform: str | None
    description: str | None
    seen_from: str
    """`leaf01 swp7`."""
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Coverage:
    """How much of one endpoint was read."""

    endpoint: Endpoint
    platform: str
    status: Literal["read", "partial", "unread"]
    reason: str | None
    device: Device | None
    """What it reaches. Its name differs for an iDRAC, and for a cluster's further nodes."""
    failure: str | None = None
    """Why the visit did not start, or ended early."""
    lacking: dict[str, Unread] = field(default_factory=dict)
    """What it must give and did not, by name, unless another endpoint of the device gave it."""
    note: str | None = None

    @property
    def open_reason(self) -> str | None:
        """`reason`, without what another endpoint of the device gave."""
        return coverage_reason(self.note, self.failure, self.lacking)


def coverage_reason(
    note: str | None, failure: str | None, lacking: dict[str, Unread]
) -> str | None:
    if failure is None and lacking:
        first = next(iter(lacking.values()))
        failure = f"could not read {listing(lacking, most=4)}. {first.reason}"
    return ". ".join(filter(None, (note, failure))) or None


@dataclass(kw_only=True, eq=False)
class Site:
    switches: list[Switch] = field(default_factory=list)
    servers: list[Server] = field(default_factory=list)
    clusters: list[Cluster] = field(default_factory=list)
    kubernetes: list[Kubernetes] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    """A link between two listed switches stands once from each side."""
    discovered: list[Discovered] = field(default_factory=list)
    coverage: list[Coverage] = field(default_factory=list)
    unchanged: dict[str, list[str]] = field(default_factory=dict)
    """Why a line of a planned change does nothing, and on which devices."""
    as_of: datetime | None = None
    """The last capture. None for a proposal, and for text with no date."""
    replay: bool = False
    """The lab played its captures, so their times say nothing about the devices' clocks."""
    cabling: CablingPlan | None = None
    """How it should be cabled, where the user gave a plan."""

    @cached_property
    def links_by_switch(self) -> dict[str, list[Link]]:
        """Each switch's links, without management ports. Use it only once `links` is complete."""
        by_switch: dict[str, list[Link]] = {switch.name: [] for switch in self.switches}
        for link in self.links:
            if link.kind is not Peer.MANAGEMENT:
                by_switch[link.switch].append(link)
        return by_switch

    @cached_property
    def cables(self) -> Cables:
        """Every port, paired with its far end. Use it only once `links` is complete."""
        return pair_ports(self)

    @cached_property
    def clocks(self) -> Clocks:
        return Clocks(self.devices, self.replay)

    @cached_property
    def runs(self) -> Runs:
        return Runs(self.servers)

    @cached_property
    def back_end_links(self) -> list[Link]:
        return [link for link in self.links if link.kind in BACK_END]

    @cached_property
    def shows_powerscale(self) -> bool:
        """Whether anything shows that the site has a PowerScale cluster, listed or not."""
        roles = {role for device in self.devices for role in device.declared_roles}
        return bool(self.clusters or roles & {Role.BACKEND, Role.FRONTEND}) or any(
            stranger.platform == "onefs" for stranger in self.discovered
        )

    @property
    def devices(self) -> list[Device]:
        return [*self.switches, *self.clusters, *self.servers, *self.kubernetes]
