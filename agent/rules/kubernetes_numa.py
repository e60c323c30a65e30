"""Whether a node's kubelet puts a pod's GPUs and NICs on one NUMA node."""

from collections.abc import Iterator
from functools import partial

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.kubernetes import KubeletConfig
from sitesweep.rules.kubernetes_nodes import each_node, running_clusters
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted
from sitesweep.site.value import Known, first_unread, value_of

_SEVERAL_NUMA_NODES = "feature.node.kubernetes.io/memory-numa"


@rule("numa-alignment")
def numa_alignment(site: Site, catalog: Catalog) -> Iterator[Result]:
    question = "Cannot tell whether GPUs and NICs are aligned."
    for cluster, nodes in running_clusters(site):
        yield from each_node(cluster, nodes, question, partial(_aligned, cluster))


def _aligned(cluster: Kubernetes, hosted: Hosted) -> Result | None:
    node, question = hosted.node, "cannot tell whether GPUs and NICs are aligned."
    # Under DRA each claim asks for its own alignment, and Topology Manager has no part in it.
    if not node.listed.has_gpu or (node.dra_gpus and not node.plugin_gpus):
        return None
    config = node.topology
    if isinstance(config, Known) and not _lacking(config.value):
        policy = config.value.topology_policy
        summary = f"Topology Manager runs {policy}, with pod scope and CPU Manager static."
        return passed(cluster, summary, config)
    count = hosted.server.numa_nodes if hosted.server else hosted.no_host
    several = node.listed.labels.get(_SEVERAL_NUMA_NODES) == "true" or (value_of(count) or 0) > 1
    if not several and isinstance(count, Known):
        return passed(cluster, "there is one NUMA node, so nothing to align.", count)
    if not several or not isinstance(config, Known):
        return unknown(cluster, question, first_unread(config) or count)
    if not node.plugin_gpus and cluster.gpus_may_use_dra:
        return unknown(cluster, question, cluster.gpus_may_use_dra)
    summary = (
        f"Topology Manager's policy is {config.value.topology_policy}, with several NUMA nodes. "
        f"The kubelet lacks {listing(_lacking(config.value))}."
    )
    return failed(cluster, summary, config, count if isinstance(count, Known) else node.evidence)


def _lacking(config: KubeletConfig) -> list[str]:
    """The settings of the rule's remedy that the kubelet does not have."""
    if config.topology_policy == "restricted":
        has = {"the option prefer-closest-numa-nodes": bool(config.prefers_closest)}
    else:
        has = {"the policy single-numa-node": config.topology_policy == "single-numa-node"}
    has["pod scope"] = config.topology_scope == "pod"
    has["CPU Manager static"] = config.cpu_manager_policy == "static"
    return [setting for setting, is_set in has.items() if not is_set]
