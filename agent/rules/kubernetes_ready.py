"""Whether a cluster is in service: its nodes, their GPUs, and the operators' policies."""

from collections.abc import Iterator
from functools import partial

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.kubernetes import ClusterNode, Policy
from sitesweep.rules.kubernetes_nodes import each_node, running_clusters
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted
from sitesweep.site.value import Absent, Known, Unread, first_unread, to_find_out

# The state of a policy that its operator passes over, such as a second one of its kind.
_IGNORED = ("ignore", "ignored")
_DEPLOY_LABELS = ("nvidia.com/gpu.deploy.operands", "nvidia.com/gpu.deploy.device-plugin")


@rule("k8s-ready")
def ready(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster, nodes in running_clusters(site):
        question = "Cannot tell whether the nodes are ready."
        results = [
            *_network_policies(cluster),
            *_gpu_policies(cluster, nodes),
            *each_node(cluster, nodes, question, partial(_node, cluster)),
        ]
        if faults := [result for result in results if result.outcome != "pass"]:
            yield from faults
        elif results:
            cordoned = listing(node.name for node in cluster.nodes if node.listed.cordoned)
            summary = "Every node and policy is ready."
            summary += f" Cordoned, so their GPUs are not judged: {cordoned}." if cordoned else ""
            yield passed(cluster, summary, *(each for result in results for each in result.proof))


def _network_policies(cluster: Kubernetes) -> Iterator[Result]:
    # A policy that outlived its operator keeps its last state, which means nothing.
    if not isinstance(cluster.network_operator, Absent):
        yield from _policies(cluster, "NicClusterPolicy")
        yield from _policies(cluster, "NicNodePolicy")


def _gpu_policies(cluster: Kubernetes, nodes: list[Hosted]) -> Iterator[Result]:
    operator = cluster.gpu_operator
    if isinstance(operator, Absent):
        return
    kinds = ("ClusterPolicy", "GPUCluster")
    # A cluster has one kind or the other, so only with neither in sight do both matter.
    for kind in [kind for kind in kinds if cluster.all(Policy, kind=kind)] or kinds:
        yield from _policies(cluster, kind)
    lacks = [cluster.get(Policy, kind=kind) for kind in kinds]
    idle = not any(hosted.node.plugin_gpus or hosted.node.dra_gpus for hosted in nodes)
    if idle and isinstance(operator, Known) and all(isinstance(each, Absent) for each in lacks):
        summary = "The GPU Operator has no ClusterPolicy or GPUCluster, so it deploys nothing."
        yield failed(cluster, summary, operator, *lacks, remedy="Create one of the two.")


def _policies(cluster: Kubernetes, kind: str) -> Iterator[Result]:
    question = f"Cannot tell whether each {kind} is ready."
    if unread := cluster.gap(Policy, kind=kind):
        yield unknown(cluster, question, unread)
    latest: dict[str, Known[Policy]] = {}
    for known in cluster.all(Policy, kind=kind):
        if known.value.state or not unread:
            latest.setdefault(known.value.name, known)
    policies = list(latest.values())
    for known in [k for k in policies if k.value.state not in _IGNORED] or policies:
        policy, state = known.value, known.field("state")
        name = f"{kind} {policy.name}"
        if policy.state is None:
            lack = cluster.doubt(Policy, f"{name} reports no state", kind=kind)
            yield unknown(cluster, question, lack, state)
        elif policy.state == "ready":
            yield passed(cluster, "", state)
        else:
            parts = f", in {listing(policy.waits_for)}" if policy.waits_for else ""
            summary = f"{name} is not ready: its state is {policy.state}{parts}."
            yield failed(cluster, summary, state, owner="nvidia")


def _node(cluster: Kubernetes, hosted: Hosted) -> Result:
    node = hosted.node
    state = node.get(ClusterNode, "ready")
    if not isinstance(state, Known):
        lack = node.doubt(ClusterNode, "the node reports no Ready condition")
        return unknown(cluster, "cannot tell whether the node is ready.", lack)
    if node.listed.cordoned:
        # The operators cordon a node and take its GPUs away while they change a driver.
        if state.value:
            return passed(cluster, "", state)
        return failed(cluster, "the node is cordoned and not ready.", state, severity="note")
    lacks_gpu = _lacks_gpu(cluster, hosted)
    if lacks_gpu is True:
        how = "is ready, but" if state.value else "is not ready, and"
        return failed(cluster, f"the node {how} offers no GPU.", state, node.allocatable)
    if not state.value:
        return failed(cluster, "the node is not ready.", state)
    if lacks_gpu:
        return unknown(cluster, "cannot tell whether the node offers its GPUs.", lacks_gpu)
    return passed(cluster, "", state)


def _lacks_gpu(cluster: Kubernetes, hosted: Hosted) -> bool | Unread:
    """Whether the node should offer GPUs to pods and offers none, or why we cannot tell."""
    node, labels = hosted.node, hosted.node.listed.labels
    for_machines = labels.get("nvidia.com/gpu.workload.config", "").startswith("vm-")
    switched_off = any(labels.get(key) == "false" for key in _DEPLOY_LABELS)
    managed = node.listed.has_gpu or isinstance(cluster.gpu_operator, Known)
    if for_machines or switched_off or not (hosted.has_gpu and managed):
        return False
    if node.plugin_gpus or node.dra_gpus:
        return False
    if hosted.unexplained_resources and "nvidia.com/gpu" not in (node.listed.allocatable or ()):
        return to_find_out(f"whether {listing(hosted.unexplained_resources)} is a GPU")
    return first_unread(node.allocatable_unread, cluster.gpus_may_use_dra) or True
