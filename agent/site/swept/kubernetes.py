"""A Kubernetes cluster from its visit."""

from dataclasses import replace

from sitesweep.collectors import kubernetes as reads
from sitesweep.collectors.read import Read, attempt
from sitesweep.collectors.readings import Reading
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.kubernetes.cni import CALICO, CILIUM
from sitesweep.parsers.kubernetes.facts import (
    OPERATORS,
    CiliumDevices,
    ClientVersion,
    ClusterNode,
    Cni,
    KubeletConfig,
    Operator,
    OperatorDeployment,
    Policy,
    Release,
    Selector,
    ServerVersion,
)
from sitesweep.parsers.versions import Semver
from sitesweep.site.device import declared
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, preferred, value_of

_SELECTING = (reads.NIC_CLUSTER_POLICY, reads.NIC_NODE_POLICIES, reads.SRIOV_POLICIES)
_NOT_A_BOX = Absent("a cluster has none")


def build_kubernetes(visit: Visit) -> Kubernetes:
    sources = _sources(visit)
    driver_tag, *more_driver_tags = _driver_tags(sources)
    cni = _cni(sources)
    return Kubernetes(
        **declared(visit.endpoint),
        platform="kubernetes",
        model=_NOT_A_BOX,
        serial=_NOT_A_BOX,
        version=_server_version(sources),
        openshift=value_of(sources.value(reads.VERSION, ServerVersion, "openshift")),
        kubectl=sources.value(reads.VERSION, ClientVersion, "version"),
        helm=sources.value(reads.HELM, ClientVersion, "version"),
        gpu_operator=_operator(sources, reads.GPU_OPERATOR, "gpu-operator"),
        network_operator=_operator(sources, reads.NETWORK_OPERATOR, "network-operator"),
        driver_tag=driver_tag,
        more_driver_tags=more_driver_tags,
        releases=[
            sources.known(release, reading, release.line)
            for reading, release in sources.facts(Release, reads.RELEASES)
            if release.chart in OPERATORS
        ],
        policies=[
            sources.known(policy, reading, policy.line)
            for reading, policy in sources.facts(Policy, reads.GPU_POLICY, *_SELECTING)
        ],
        nodes=_nodes(sources),
        nodes_unread=sources.incomplete(reads.NODES),
        selectors=[
            sources.known(selector, reading, selector.line)
            for reading, selector in sources.facts(Selector, *_SELECTING)
        ],
        selectors_unread=next(filter(None, map(sources.incomplete, _SELECTING)), None),
        cni=cni,
        cni_uplink=_uplink(sources, cni),
    )


def _sources(visit: Visit) -> Sources:
    """With the server down, that is the reason for all that was never asked."""
    if not visit.failure and reads.server_is_down(visit.readings):
        visit = replace(visit, failure=_why_no_server(Sources(visit)))
    return Sources(visit)


def _server_version(sources: Sources) -> Value[Semver]:
    version: Value[Semver] = sources.value(reads.VERSION, ServerVersion, "version")
    if isinstance(version, Unread) and reads.server_is_down(sources.readings):
        return replace(version, reason=_why_no_server(sources))
    return version


def _why_no_server(sources: Sources) -> str:
    """The output shows only that there is none. The error stream, read last, says why."""
    reading = sources.readings.of(reads.KUBECTL_VERSION)[0]
    errors = [p.reason for p in reading.problems if p.kind is not Trouble.CUT_SHORT]
    return f"{reading.line}: {errors[-1] if errors else 'no server answered'}"


def _operator(sources: Sources, read: Read, operator: Operator) -> Value[Semver]:
    readings = sources.readings.of(reads.HELM_LIST, *read.commands)
    found = [
        _release(sources, reading, fact)
        for reading in readings
        for fact in reads.releases_of(operator, reading)
    ]
    if found:
        return preferred(found)
    # Neither Helm nor a label shows that there is none: OLM and GitOps installs have neither.
    for reading in sources.readings.of(reads.ALL_DEPLOYMENTS):
        if reading.facts and reading.whole:
            return Absent(f"no {operator} deployment", proof(reading, reading.facts[0].line))
    unread = sources.unread(attempt(read, {}, sources.readings))
    for _, release in sources.facts(Release, reads.RELEASES):
        if release.chart == operator:
            said = f"its Helm release ({release.version}) is {release.status}"
            return replace(unread, reason=f"{said}, and {unread.reason}")
    return unread


def _release(
    sources: Sources, reading: Reading, fact: Release | OperatorDeployment
) -> Value[Semver]:
    if fact.version:
        return sources.known(fact.version, reading, fact.line)
    image = fact.image if isinstance(fact, OperatorDeployment) else fact.chart
    return Unread(f"{image} names no release", sources.name, evidence=proof(reading, fact.line))


def _driver_tags(sources: Sources) -> list[Value[str]]:
    """The NicClusterPolicy's first. There is always one entry."""
    tags: list[Value[str]] = []
    for read in (reads.NIC_CLUSTER_POLICY, reads.NIC_NODE_POLICIES):
        policies = sources.facts(Policy, read)
        tags += [_driver_tag(sources, r, policy) for r, policy in policies if policy.has_driver]
        if not tags and (unread := sources.incomplete(read)):
            tags.append(unread)
    if tags:
        return tags
    for reading, policy in sources.facts(Policy, reads.NIC_CLUSTER_POLICY):
        reason = "the NicClusterPolicy has no ofedDriver, so DOCA is on the hosts"
        return [Absent(reason, proof(reading, policy.line))]
    return [sources.lacking(reads.NIC_CLUSTER_POLICY)]


def _driver_tag(sources: Sources, reading: Reading, policy: Policy) -> Value[str]:
    tag, name = policy.driver_tag, f"{policy.kind} {policy.name}"
    if not tag or "sha256:" in tag:
        reason = f"{name} names its driver by {'digest' if tag else 'no version'}: ask for the tag"
        return Unread(reason, sources.name, evidence=proof(reading, policy.line_of("driver_tag")))
    if policy.driver_state != "ready":
        state = policy.driver_state or "not reported"
        reason = f"{name} asks for {tag}, but state-OFED is {state}, so it may not be what runs"
        evidence = proof(reading, policy.line_of("driver_state"))
        return Unread(reason, sources.name, reading.line, evidence=evidence)
    return sources.known(tag, reading, policy.line_of("driver_tag"))


def _nodes(sources: Sources) -> list[KubeNode]:
    configs: dict[str, Value[KubeletConfig]] = {
        reading.values["node"]: sources.known(config, reading, config.line)
        for reading, config in sources.facts(KubeletConfig, reads.TOPOLOGY)
    }
    nodes = {
        fact.name: KubeNode(
            name=fact.name,
            evidence=proof(reading, fact.line),
            ready=fact.ready,
            kubelet=fact.kubelet,
            has_gpu=fact.has_gpu,
            labels=fact.labels,
            allocatable=_allocatable(sources, reading, fact),
            addresses=fact.addresses,
            calico_addresses=fact.calico_addresses,
            topology=configs.get(fact.name) or _no_topology(sources, fact),
        )
        for reading, fact in sources.facts(ClusterNode, reads.NODES)
    }
    return list(nodes.values())


def _allocatable(sources: Sources, reading: Reading, node: ClusterNode) -> Value[dict[str, int]]:
    line = node.line_of("allocatable")
    if node.allocatable is None:
        reason = "the node reports no Allocatable that we can read"
        return Unread(reason, sources.name, reading.line, evidence=proof(reading, line))
    return sources.known(node.allocatable, reading, line)


def _no_topology(sources: Sources, node: ClusterNode) -> Absent | Unread:
    if not node.has_gpu:
        return Unread("only GPU nodes are asked", sources.name)
    if sources.readings.answer(reads.CONFIGZ, {"node": node.name}):
        return sources.lacking(reads.TOPOLOGY, {"node": node.name})
    line = reads.CONFIGZ.line.replace("{node}", "NODE")
    return Unread("a kubelet's configz is read only with --include configz", sources.name, line)


def _cni(sources: Sources) -> Value[str]:
    cni: Value[str] = sources.value(reads.PRIMARY_CNI, Cni, "name")
    if isinstance(cni, Known):
        return cni
    # Some CNIs run inside the kubelet's own process, as k3s's does.
    unknown = Unread("no DaemonSet of a CNI that we know: ask which one it is", sources.name)
    return sources.incomplete(reads.PRIMARY_CNI) or unknown


def _uplink(sources: Sources, cni: Value[str]) -> Value[str]:
    if not isinstance(cni, Known):
        return cni
    if cni.value == CALICO:
        for reading in sources.readings.of(reads.CALICO_DAEMON_SET):
            for found in reading.of(Cni):
                line = found.line_of("autodetection")
                return _setting(sources, found.autodetection, reading, line)
    if cni.value == CILIUM:
        for reading, config in sources.facts(CiliumDevices, reads.CILIUM_DEVICES):
            return _setting(sources, " ".join(config.devices), reading, config.line)
        if unread := sources.incomplete(reads.CILIUM_DEVICES):
            return unread
    return Unread(f"the uplink settings of {cni.value} were not read", sources.name)


def _setting(sources: Sources, text: str | None, reading: Reading, line: int) -> Value[str]:
    if text:
        return sources.known(text, reading, line)
    return Absent("the CNI chooses its own uplink", proof(reading, line))
