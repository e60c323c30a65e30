"""A proposal's PowerScale clusters, and the links that they imply."""

import re
from collections.abc import Iterator

from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.storage import Medium
from sitesweep.site.model import Link, Peer
from sitesweep.site.proposal.form import INFINIBAND, NONE, ClusterLine, NodeLine
from sitesweep.site.proposal.stated import asked, asking, stated, stated_absent
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import Absent, Value, not_given, value_of


def new_cluster(line: ClusterLine) -> Cluster:
    nodes_unread = None if line.nodes else not_given("`nodes`")
    cluster = Cluster(name=line.name, platform="onefs", planned=True, nodes_unread=nodes_unread)
    return asking(cluster, int_a="int_a", int_b="int_b", failover="failover")


def change_cluster(cluster: Cluster, line: ClusterLine) -> list[Node]:
    """Apply a line to a cluster. Returns the nodes that it adds."""
    first = len(cluster.nodes) + 1
    added = [_node(cluster, n, node) for n, node in enumerate(line.nodes, first)]
    cluster.nodes += added
    for key in ("int_a", "int_b", "failover"):
        if subnet := getattr(line, key):
            setattr(
                cluster,
                key,
                stated_absent("the proposal has none") if subnet == NONE else stated((subnet,)),
            )
    if cluster.planned and (models := [name for node in added if (name := value_of(node.model))]):
        cluster.model = stated(listing(models))
    return added


def cluster_links(
    cluster: Cluster, nodes: list[Node], back: list[Switch], front: list[Switch]
) -> Iterator[Link]:
    """The nodes' links: int-a to the first half of the back-end switches, int-b to the rest."""
    half = (len(back) + 1) // 2
    on_b = [] if isinstance(cluster.int_b, Absent) else back[half:] or back
    for node in nodes:
        ends = {Peer.FRONT_END: front}
        if value_of(node.medium) != INFINIBAND:
            ends |= {Peer.INT_A: back[:half], Peer.INT_B: on_b}
        for kind, switches in ends.items():
            for switch in switches:
                yield Link(
                    switch=switch.name, port="", kind=kind, peer=cluster.name, node=node.name
                )


def _node(cluster: Cluster, number: int, line: NodeLine) -> Node:
    node = Node(name=f"{cluster.name}-new-{number}", device=cluster, planned=True, count=line.count)
    medium: Medium = "infiniband" if line.back_end == INFINIBAND else "ethernet"
    node.model = asked(line.model and _model(line.model), "model")
    node.front_end_gbe = _speed(line.front_end, "front_end")
    node.back_end_gbe = _speed(line.back_end, "back_end")
    node.medium = asked(medium if line.back_end else None, "back_end")
    return node


def _speed(speed: int | str | None, key: str) -> Value[int]:
    return stated_absent("InfiniBand") if isinstance(speed, str) else asked(speed, key)


def _model(typed: str) -> str:
    """The model in typed text: `F710` from `Dell PowerScale f710`."""
    match = re.search(r"\b([A-Z]{1,2})[ -]?(\d{2,4})\b", typed.upper())
    return match[1] + match[2] if match else typed
