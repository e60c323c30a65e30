"""Which switches and nodes the back-end rules are about."""

from collections.abc import Iterator

from sitesweep.inventory.endpoint import Role
from sitesweep.rules.rule import Result, unknown
from sitesweep.site.model import Site
from sitesweep.site.roles import is_ethernet, may_be_back_end, unlocated
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

ROLE_WORDS = {
    Role.AI_FABRIC: "the AI fabric",
    Role.BACKEND: "the PowerScale back end",
    Role.FRONTEND: "a front-end network",
    Role.OOB: "out-of-band management",
}


def back_end_switches(site: Site) -> list[Switch]:
    return [switch for switch in site.switches if Role.BACKEND in switch.roles]


def ethernet_clusters(site: Site) -> list[Cluster]:
    return [cluster for cluster in site.clusters if is_ethernet(cluster)]


def ethernet_nodes(cluster: Cluster) -> list[Node]:
    return [node for node in cluster.nodes if value_of(node.medium) != "infiniband"]


def unseen(site: Site) -> Iterator[Result]:
    """A rule about back-end switches is open while a cluster's may be ones we have not seen."""
    for cluster in site.clusters:
        if because := unlocated(cluster, site):
            candidates = [switch for switch in site.switches if may_be_back_end(switch, site)]
            summary = "Which switches carry the cluster's back end is not known."
            yield unknown([cluster, *candidates], summary, because)
