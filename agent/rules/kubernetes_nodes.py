"""What the rules on Kubernetes nodes share: finding the nodes, and naming them in a finding."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from sitesweep.inputs.text import listing
from sitesweep.rules.rule import Result, unknown
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted, hosted_nodes

MOST_NAMED = 5


def running_clusters(site: Site) -> Iterator[tuple[Kubernetes, list[Hosted]]]:
    """Each cluster with its nodes. One that is only proposed has none to judge."""
    return ((each, hosted_nodes(site, each)) for each in site.kubernetes if not each.planned)


def each_node(
    cluster: Kubernetes,
    nodes: list[Hosted],
    question: str,
    judge: Callable[[Hosted], Result | None],
) -> Iterator[Result]:
    """Judge each node. Nodes with the same result share one, which names them."""
    if cluster.nodes_unread:
        yield unknown(cluster, question, cluster.nodes_unread)
    alike: dict[tuple[str, str], list[tuple[KubeNode, Result]]] = defaultdict(list)
    for hosted in nodes:
        if result := judge(hosted):
            reason = result.because.reason if result.because else ""
            alike[result.summary, reason].append((hosted.node, result))
    for group in alike.values():
        names, first = listing((node.name for node, _ in group), MOST_NAMED), group[0][1]
        proof = tuple(each for _, result in group for each in result.proof)
        subjects = tuple(node for node, _ in group)
        yield replace(first, subjects=subjects, summary=f"On {names}: {first.summary}", proof=proof)
