"""A Kubernetes cluster, as far as NVIDIA's operators care."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from sitesweep.parsers.kubernetes.facts import KubeletConfig, Policy, Release, Selector
from sitesweep.parsers.versions import Semver
from sitesweep.site.device import Device
from sitesweep.site.value import NOT_STATED, Evidence, Known, Unread, Value


@dataclass(kw_only=True, slots=True, eq=False)
class KubeNode:
    name: str
    evidence: tuple[Evidence, ...] = ()
    ready: bool | None = None
    kubelet: str | None = None
    has_gpu: bool = False
    labels: Mapping[str, str] = field(default_factory=dict)
    allocatable: Value[Mapping[str, int]] = NOT_STATED
    """Its extended resources: `nvidia.com/gpu`, `rdma/…`."""
    addresses: tuple[str, ...] = ()
    """Its InternalIPs."""
    calico_addresses: tuple[str, ...] = ()
    topology: Value[KubeletConfig] = NOT_STATED
    """Its Topology Manager and CPU Manager. Asked only of GPU nodes."""


@dataclass(kw_only=True, eq=False)
class Kubernetes(Device):
    version: Value[Semver] = NOT_STATED
    """The server's, never the client's."""
    gpu_operator: Value[Semver] = NOT_STATED
    network_operator: Value[Semver] = NOT_STATED
    driver_tag: Value[str] = NOT_STATED
    """Absent where no policy has an `ofedDriver`: DOCA is then on the hosts."""
    more_driver_tags: list[Value[str]] = field(default_factory=list)
    """Those of further NicNodePolicies."""
    kubectl: Value[Semver] = NOT_STATED
    """The client's version; likewise `helm`."""
    helm: Value[Semver] = NOT_STATED
    openshift: str | None = None
    releases: list[Known[Release]] = field(default_factory=list)
    """The two operators' Helm releases, failed and pending ones too."""
    policies: list[Known[Policy]] = field(default_factory=list)
    nodes: list[KubeNode] = field(default_factory=list)
    nodes_unread: Unread | None = NOT_STATED
    """Why `nodes` may lack members; likewise `selectors_unread`."""
    selectors: list[Known[Selector]] = field(default_factory=list)
    selectors_unread: Unread | None = NOT_STATED
    cni: Value[str] = NOT_STATED
    """The primary one: `Calico`, `Cilium`, `Flannel`."""
    cni_uplink: Value[str] = NOT_STATED
    """Calico's autodetection method, or Cilium's devices. Absent where the CNI chooses."""

    def runs_on(self, hostname: str | None) -> bool:
        """Whether the host of that name is one of its nodes."""
        return self.node_named(hostname) is not None

    def node_named(self, hostname: str | None) -> KubeNode | None:
        """Either name may lack its domain. Two domains that differ are two hosts."""
        short, _, domain = (hostname or "").lower().rstrip(".").partition(".")
        namesakes = self._by_short_name.get(short, {})
        if domain in namesakes:
            return namesakes[domain]
        if domain:
            return namesakes.get("")
        return next(iter(namesakes.values())) if len(namesakes) == 1 else None

    @cached_property
    def _by_short_name(self) -> dict[str, dict[str, KubeNode]]:
        index: dict[str, dict[str, KubeNode]] = {}
        for node in self.nodes:
            for name in filter(None, (node.name, node.labels.get("kubernetes.io/hostname"))):
                short, _, domain = name.lower().partition(".")
                index.setdefault(short, {}).setdefault(domain, node)
        return index
