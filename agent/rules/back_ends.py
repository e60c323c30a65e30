"""Which switches and nodes the back-end rules are about."""

from collections.abc import Iterator

from sitesweep.inventory.endpoint import Role
from sitesweep.rules.rule import Result, unknown
from sitesweep.site.model import Site
from sitesweep.site.roles import back_end_links, is_ethernet, may_be_back_end, unlocated
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

MODEL_UNREAD = "The back-end switch's model is not known."
ROLE_WORDS = {
    Role.AI_FABRIC: "the AI fabric",
    Role.BACKEND: "the PowerScale back end",
    Role.FRONTEND: "a front-end network",
    Role.OOB: "out-of-band management",
}


def back_end_switches(site: Site) -> list[Switch]:
    return [switch for switch in site.switches if Role.BACKEND in switch.roles]


def switches_of(cluster: Cluster, site: Site) -> list[Switch]:
    """The switches that carry the cluster's back end."""
    names = {link.switch for link in back_end_links(cluster, site)}
    return [switch for switch in site.switches if switch.name in names]


def each_back_end(site: Site) -> Iterator[Switch | Result]:
    """The back-end switches, after an unknown for each cluster that may have others."""
    yield from unseen_back_ends(site)
    yield from back_end_switches(site)


def ethernet_clusters(site: Site) -> list[Cluster]:
    return [cluster for cluster in site.clusters if is_ethernet(cluster)]


def ethernet_nodes(cluster: Cluster) -> list[Node]:
    return [node for node in cluster.nodes if value_of(node.medium) != "infiniband"]


def each_ethernet_node(site: Site) -> Iterator[Node | Result]:
    for cluster in ethernet_clusters(site):
        if cluster.nodes_unread:
            yield unknown(cluster, "The cluster's nodes are not known.", cluster.nodes_unread)
        yield from ethernet_nodes(cluster)


def unseen_back_ends(site: Site) -> Iterator[Result]:
    """An unknown for each cluster whose back end may be on switches that we have not seen."""
    for cluster in site.clusters:
        if because := unlocated(cluster, site):
            candidates = [switch for switch in site.switches if may_be_back_end(switch, site)]
            summary = "Which switches carry the cluster's back end is not known."
            yield unknown([cluster, *candidates], summary, because)
