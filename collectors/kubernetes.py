"""A Kubernetes cluster, through a machine that has kubectl and perhaps helm.

docs/kubernetes-rbac.yaml grants what these need, and no more.
"""

from collections.abc import Iterable

from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.platform import Kind, Platform
from sitesweep.collectors.read import Read, Subject, gives
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.collectors.slots import NODE_NAME
from sitesweep.parsers.fact import Parser, Trouble
from sitesweep.parsers.kubernetes import cni, nodes, operators, policies, versions
from sitesweep.parsers.kubernetes.facts import (
    OPERATORS,
    ClusterNode,
    Cni,
    Operator,
    OperatorDeployment,
    Release,
    ServerVersion,
)
from sitesweep.parsers.kubernetes.scrub import only_rows_with, without_secrets

_AUDITED = "An entry in the API server's audit log."
_CACHED = "An entry in the API server's audit log, and kubectl's cache under ~/.kube/cache."
_JSON = r"(?:-o[ =]?|--output[ =])json"
_EVERYWHERE = r"(?: -A| --all-namespaces)?"


def _get(
    what: str,
    why: str,
    parser: Parser,
    also: str | None = None,
    checked: Checked = Checked.DOCUMENTATION,
) -> Command:
    """`kubectl get … -o json`, scrubbed. `also` is a pattern for how people type the resource."""
    return Command(
        line=f"kubectl get {what} -o json",
        why=why,
        parser=parser,
        checked=checked,
        timeout_s=60,
        leaves=_CACHED,
        keep=without_secrets,
        variants=(rf"(?:kubectl|oc) get (?:{also}){_EVERYWHERE} {_JSON}",) if also else (),
    )


KUBECTL_VERSION = Command(
    line="kubectl version -o json",
    why="The API server's version.",
    parser=versions.kubectl,
    checked=Checked.REAL_OUTPUT,
    timeout_s=45,
    leaves=_AUDITED,
    variants=(
        r"(?:kubectl|oc) version(?: --short(?:=true)?| (?:-o[ =]?|--output[ =])(?:json|yaml))?",
    ),
)
HELM_VERSION = Command(
    line="helm version",
    why="Helm's own version.",
    parser=versions.helm,
    checked=Checked.REAL_OUTPUT,
    variants=("helm version(?: --short| --client| -c)+",),
)
HELM_LIST = Command(
    line="helm list -A --deployed --failed --pending --max 5000 -o json",
    why="The operators' charts. Helm must list Secrets for this; a refusal costs nothing.",
    parser=operators.releases,
    checked=Checked.REAL_OUTPUT,
    timeout_s=60,
    leaves=_AUDITED,
    variants=(
        r"helm (?:list|ls)(?: -[aA]{1,2}| --(?:all|all-namespaces|deployed|failed|pending)"
        rf"| (?:-n|--namespace|--max)[ =]\S+| {_JSON})*",
    ),
)
GPU_DEPLOYMENT = _get(
    "deployments.apps -A -l app.kubernetes.io/name=gpu-operator",
    "The GPU Operator's image tag, where Helm does not give its release.",
    operators.deployments,
)
NETWORK_DEPLOYMENT = _get(
    "deployments.apps -A -l app.kubernetes.io/name=network-operator",
    "The Network Operator's image tag, where Helm does not give its release.",
    operators.deployments,
)
ALL_DEPLOYMENTS = Command(
    line="kubectl get deployments.apps -A -o wide --show-labels",
    why="An operator that lacks its usual label. Only the operators' rows are stored.",
    parser=operators.deployment_table,
    timeout_s=60,
    leaves=_CACHED,
    keep=only_rows_with(OPERATORS),
    variants=(r"(?:kubectl|oc) get deploy(?:ments?)?(?:\.apps)? -A -o ?wide(?: --show-labels)?",),
)
GET_NODES = _get(
    "nodes", "Each node's labels and Allocatable.", nodes.nodes, "nodes?|no", Checked.REAL_OUTPUT
)
GET_NIC_CLUSTER_POLICIES = _get(
    "nicclusterpolicies.mellanox.com",
    "The DOCA-OFED driver tag, and the NICs that the device plugins select.",
    policies.nic_cluster_policies,
    r"nicclusterpolic(?:y|ies)(?:\.mellanox\.com)?(?: nic-cluster-policy)?",
)
GET_NIC_NODE_POLICIES = _get(
    "nicnodepolicies.mellanox.com",
    "The driver tag and selected NICs of each group of nodes.",
    policies.nic_node_policies,
    r"nicnodepolic(?:y|ies)(?:\.mellanox\.com)?",
)
GET_SRIOV_POLICIES = _get(
    "sriovnetworknodepolicies.sriovnetwork.openshift.io -A",
    "The NICs that the SR-IOV operator selects.",
    policies.sriov_policies,
    r"sriovnetworknodepolic(?:y|ies)(?:\.sriovnetwork\.openshift\.io)?",
)
GET_GPU_POLICIES = _get(
    "clusterpolicies.nvidia.com",
    "Whether the GPU Operator is ready.",
    policies.gpu_policies,
    r"clusterpolic(?:y|ies)\.nvidia\.com(?: cluster-policy)?",
)
CALICO_DAEMON_SET = _get(
    "daemonsets.apps -A -l k8s-app=calico-node",
    "Whether the primary CNI is Calico, and how it chooses its uplink.",
    cni.calico,
)
CILIUM_DAEMON_SET = _get(
    "daemonsets.apps -A -l k8s-app=cilium", "Whether the primary CNI is Cilium.", cni.cilium
)
ALL_DAEMON_SETS = Command(
    line="kubectl get daemonsets.apps -A -o wide",
    why="The name of any other primary CNI. Only its rows are stored.",
    parser=cni.daemon_set_table,
    timeout_s=60,
    leaves=_CACHED,
    keep=only_rows_with(cni.DAEMON_SETS),
    variants=(r"(?:kubectl|oc) get (?:ds|daemonsets?)(?:\.apps)? -A -o ?wide",),
)
CILIUM_CONFIG = _get(
    "configmaps -A --field-selector metadata.name=cilium-config",
    "The interfaces that Cilium manages.",
    cni.cilium_config,
    r"(?:cm|configmaps?) (?:-n \S+ cilium-config|cilium-config -n \S+)",
)
CONFIGZ = Command(
    line="kubectl get --raw /api/v1/nodes/{node}/proxy/configz",
    slots={"node": NODE_NAME},
    why="A GPU node's Topology Manager policy. It needs the right to nodes/proxy.",
    parser=nodes.configz,
    checked=Checked.REAL_OUTPUT,
    opt_in="configz",
    leaves=_AUDITED,
    keep=without_secrets,
    variants=(
        rf"(?:kubectl|oc) get --raw[ =]['\"]?/api/v1/nodes/(?P<node>{NODE_NAME.pattern})"
        r"/proxy/configz['\"]?(?: \| jq(?: \.)?)?",
    ),
)


def server_is_down(readings: Readings) -> bool:
    """kubectl ran and no server answered it, so every further query would wait in vain."""
    return not readings.facts(ServerVersion, KUBECTL_VERSION) and any(
        reading.facts and problem.kind is Trouble.DEVICE_ERROR
        for reading in readings.of(KUBECTL_VERSION)
        for problem in reading.problems
    )


def releases_of(operator: Operator, reading: Reading) -> list[Release | OperatorDeployment]:
    """What shows an operator's release. A failed or pending chart may not be what runs."""
    charts = [r for r in reading.of(Release) if r.chart == operator and r.status == "deployed"]
    images = [d for d in reading.of(OperatorDeployment) if d.operator == operator]
    return [*(chart for chart in charts if chart.version), *images]


def _the_cluster(readings: Readings) -> Iterable[Subject]:
    return [] if server_is_down(readings) else [{}]


def _if_cilium(readings: Readings) -> Iterable[Subject]:
    return [{}] if any(found.name == cni.CILIUM for found in readings.facts(Cni)) else []


def _gpu_nodes(readings: Readings) -> Iterable[Subject]:
    return [{"node": n.name} for n in readings.facts(ClusterNode, GET_NODES) if n.has_gpu]


def _operator(name: str, operator: Operator, labelled: Command) -> Read:
    def unless_helm_gave_it(readings: Readings) -> Iterable[Subject]:
        charted = any(releases_of(operator, reading) for reading in readings.of(HELM_LIST))
        return [] if charted else _the_cluster(readings)

    def settled(reading: Reading, *_: object) -> bool:
        listed_all = reading.command is ALL_DEPLOYMENTS and bool(reading.facts)
        return listed_all or bool(releases_of(operator, reading))

    return Read(
        name=name,
        commands=(labelled, ALL_DEPLOYMENTS),
        settled=settled,
        after=(RELEASES,),
        each=unless_helm_gave_it,
    )


def _names_the_cni(reading: Reading, *_: object) -> bool:
    return bool(reading.facts if reading.command is ALL_DAEMON_SETS else reading.of(Cni))


def _query(name: str, command: Command, optional: bool = False) -> Read:
    return Read(
        name=name, commands=(command,), after=(VERSION,), each=_the_cluster, optional=optional
    )


VERSION = Read(
    name="the Kubernetes version", commands=(KUBECTL_VERSION,), settled=gives(ServerVersion)
)
HELM = Read(name="Helm's version", commands=(HELM_VERSION,), optional=True)
RELEASES = _query("Helm's releases", HELM_LIST, optional=True)
GPU_OPERATOR = _operator("the GPU Operator's release", "gpu-operator", GPU_DEPLOYMENT)
NETWORK_OPERATOR = _operator(
    "the Network Operator's release", "network-operator", NETWORK_DEPLOYMENT
)
NODES = _query("the nodes", GET_NODES)
NIC_CLUSTER_POLICY = _query("the NicClusterPolicy", GET_NIC_CLUSTER_POLICIES)
NIC_NODE_POLICIES = _query("the NicNodePolicies", GET_NIC_NODE_POLICIES)
SRIOV_POLICIES = _query("the SR-IOV policies", GET_SRIOV_POLICIES)
GPU_POLICY = _query("the GPU Operator's ClusterPolicy", GET_GPU_POLICIES, optional=True)
PRIMARY_CNI = Read(
    name="the primary CNI",
    commands=(CALICO_DAEMON_SET, CILIUM_DAEMON_SET, ALL_DAEMON_SETS),
    settled=_names_the_cni,
    after=(VERSION,),
    each=_the_cluster,
)
CILIUM_DEVICES = Read(
    name="Cilium's devices",
    commands=(CILIUM_CONFIG,),
    after=(PRIMARY_CNI,),
    each=_if_cilium,
    optional=True,
)
TOPOLOGY = Read(
    name="the Topology Manager policy",
    commands=(CONFIGZ,),
    after=(NODES,),
    each=_gpu_nodes,
    optional=True,
)

PLATFORM = Platform(
    name="kubernetes",
    title="Kubernetes",
    kind=Kind.KUBERNETES,
    reads=(
        VERSION,
        HELM,
        RELEASES,
        GPU_OPERATOR,
        NETWORK_OPERATOR,
        NODES,
        NIC_CLUSTER_POLICY,
        NIC_NODE_POLICIES,
        SRIOV_POLICIES,
        GPU_POLICY,
        PRIMARY_CNI,
        CILIUM_DEVICES,
        TOPOLOGY,
    ),
    typical_s=5,
)
