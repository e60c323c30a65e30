"""A PowerScale cluster from its visit."""

from collections import Counter
from dataclasses import replace
from ipaddress import ip_address, ip_network

from sitesweep.collectors import onefs as reads
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.onefs.facts import ClusterName, FabricMention, InternalNetwork, OneFs
from sitesweep.site.device import declared
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.swept.nodes import Roster
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, value_of


def build_cluster(visit: Visit) -> Cluster:
    sources = Sources(visit)
    roster = Roster(sources)
    nodes = roster.nodes()
    return Cluster(
        **declared(visit.endpoint),
        platform="onefs",
        model=_models(nodes, roster.nodes_unread),
        serial=Absent("each node has its own"),
        cluster_name=value_of(sources.value(reads.MEMBERS, ClusterName, "name")),
        version=sources.value(reads.VERSION, OneFs, "version"),
        nodes=nodes,
        nodes_unread=roster.nodes_unread,
        ports_unread=roster.ports_unread(nodes),
        int_a=_subnets(sources, "int-a"),
        int_b=_subnets(sources, "int-b"),
        failover=_subnets(sources, "failover"),
        fabric_mentions=[
            sources.known(mention.text, reading, mention.line)
            for reading, mention in sources.facts(FabricMention, reads.FABRIC_A, reads.FABRIC_B)
        ],
    )


def _models(nodes: list[Node], nodes_unread: Unread | None) -> Value[str]:
    """`4 x F710, 4 x A300`, once every node's model is known."""
    known = [node.model for node in nodes if isinstance(node.model, Known)]
    if nodes_unread or len(known) < len(nodes):
        return nodes_unread or next(n.model for n in nodes if not isinstance(n.model, Known))
    counts = Counter(model.value for model in known)
    return replace(known[0], value=", ".join(f"{n} x {model}" for model, n in counts.items()))


def _subnets(sources: Sources, name: str) -> Value[tuple[str, ...]]:
    for reading, nothing in sources.facts(NoneFound, reads.BACK_END):
        if nothing.what == name:
            return Absent(f"no {name} range", proof(reading, nothing.line))
    for reading, network in sources.facts(InternalNetwork, reads.BACK_END):
        if network.name != name:
            continue
        if network.enabled is False and name != "int-a":
            return Absent(f"{name} is disabled", proof(reading, network.line_of("enabled")))
        if subnets := _covering(network):
            return sources.known(subnets, reading, network.line)
    line = reads.INTERNAL_NETWORKS.line
    unread = Unread(f"{line} gives no prefix length for {name}", sources.name, line)
    return sources.incomplete(reads.BACK_END) or unread


def _covering(network: InternalNetwork) -> tuple[str, ...]:
    ends = [end for span in network.ranges for end in span]
    if network.prefix is None or any(network.prefix > ip_address(e).max_prefixlen for e in ends):
        return ()
    subnets = (ip_network((end, network.prefix), strict=False) for end in ends)
    return tuple(dict.fromkeys(map(str, subnets)))
