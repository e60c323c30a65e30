"""What slows or breaks RDMA quietly on a node: the CNI's uplink, and NUMA."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.kubernetes import KubeletConfig
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.cni_uplink import is_uplink, names_as_uplink
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted, hosted_nodes
from sitesweep.site.selection import any_of, selects_port
from sitesweep.site.value import Known, Unread, first_unread, value_of

_SEVERAL_NUMA_NODES = "feature.node.kubernetes.io/memory-numa"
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


@rule("cni-claims-rdma-pf")
def cni_claims_rdma_pf(site: Site, catalog: Catalog) -> Iterator[Result]:
    question = "Cannot tell whether the CNI uses a selected NIC."
    for cluster, nodes in running_clusters(site):
        yield from each_node(cluster, nodes, question, partial(_shared_uplink, cluster))


def _shared_uplink(cluster: Kubernetes, hosted: Hosted) -> Result | None:
    if not (hosted.selectors or cluster.selectors_unread) or not hosted.may_have_nic:
        return None
    cni, uplink = cluster.cni, cluster.cni_uplink
    answers = _claimed(cluster, hosted)
    shared = [name for name, answer in answers.items() if answer]
    if shared and isinstance(cni, Known):
        summary = f"{cni.value} uses {listing(shared)}, which a device plugin also selects."
        return failed(cluster, summary, cni, uplink, hosted.node.evidence, *hosted.selectors)
    lack = first_unread(cni, cluster.selectors_unread, hosted.host_unread)
    if lack is None and None in answers.values():
        lack = first_unread(uplink) or Unread(
            "the settings do not name the interface",
            step="Check in the CNI's settings which interface it uses.",
        )
    if lack:
        return unknown(cluster, "cannot tell whether the CNI uses a selected NIC.", lack)
    summary = f"{value_of(cni)} uses no interface that a device plugin selects."
    return passed(cluster, summary, cni, hosted.node.evidence, *hosted.selectors)


def _claimed(cluster: Kubernetes, hosted: Hosted) -> dict[str, bool | None]:
    """For each interface that is or may be selected: whether it is surely the uplink too."""
    selectors = [known.value for known in hosted.selectors]
    if hosted.server is None:
        names = () if hosted.maybe_listed else (n for s in selectors for n in s.interfaces)
        return {name: names_as_uplink(cluster, name) for name in names}
    answers: dict[str, bool | None] = {}
    for card in hosted.server.cards:
        for port in card.ports:
            selected = any_of(selects_port(selector, card, port) for selector in selectors)
            uplink = is_uplink(cluster, hosted.node, port)
            if selected is not False and uplink is not False:
                answers[port.name] = selected and uplink
    return answers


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
