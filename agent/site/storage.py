"""A PowerScale cluster and its nodes."""

from dataclasses import dataclass, field
from typing import Literal

from sitesweep.parsers.versions import Version
from sitesweep.site.device import Device
from sitesweep.site.value import NOT_STATED, Known, Unread, Value

Medium = Literal["ethernet", "infiniband"]
Network = Literal["int-a", "int-b", "front-end"]


@dataclass(kw_only=True, slots=True, eq=False)
class NodePort:
    name: str
    network: Network | None
    """None where the back-end ranges were not read, so that we cannot tell."""
    mac: Known[str]


@dataclass(kw_only=True, eq=False)
class Node:
    name: str
    """`<cluster>-<number>`; `<cluster>-?` for the node that answered, if nothing says which."""
    model: Value[str] = NOT_STATED
    """`F710`."""
    serial: Value[str] = NOT_STATED
    front_end_gbe: Value[int] = NOT_STATED
    """Its fastest front-end link. Absent for InfiniBand; likewise `back_end_gbe`."""
    back_end_gbe: Value[int] = NOT_STATED
    medium: Value[Medium] = NOT_STATED
    """Of its back end."""
    ports: list[NodePort] = field(default_factory=list)
    planned: bool = False
    count: int | None = 1
    """How many like nodes one line of a proposal stands for."""


@dataclass(kw_only=True, eq=False)
class Cluster(Device):
    """Its `name` is that of the endpoint through which it was read."""

    cluster_name: str | None = None
    version: Value[Version] = NOT_STATED
    nodes: list[Node] = field(default_factory=list)
    nodes_unread: Unread | None = None
    """Why `nodes` may lack members."""
    ports_unread: Unread | None = None
    """Why some node's `ports` may lack members, or their networks."""
    int_a: Value[tuple[str, ...]] = NOT_STATED
    """The subnets of its ranges, as `192.0.2.0/24`; likewise the next two."""
    int_b: Value[tuple[str, ...]] = NOT_STATED
    failover: Value[tuple[str, ...]] = NOT_STATED
    fabric_mentions: list[Known[str]] = field(default_factory=list)
    """MACs, addresses and words in `isi_dump_fabric`, whose format is not confirmed."""
