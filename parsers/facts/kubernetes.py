"""What a Kubernetes cluster says of itself."""

from typing import Literal, NamedTuple

from sitesweep.parsers.fact import Fact, Key, OrNone, Volatile, VolatileFact
from sitesweep.parsers.versions import Semver

Operator = Literal["gpu-operator", "network-operator"]
OPERATORS: tuple[Operator, ...] = ("gpu-operator", "network-operator")
CALICO, CILIUM = "Calico", "Cilium"
UNNAMED_NODE = "unnamed node"
"""With a number, the name of a node whose own was filtered out."""
NVIDIA = "15b3"
"""The PCI vendor id of its network cards."""
_GPU = ("nvidia.com/gpu", "nvidia.com/mig-")


class ServerVersion(Fact):
    version: Semver
    reported: str
    """With its distribution's suffix."""
    openshift: str | None = None


class OpenShiftVersion(Fact):
    version: str


class ClientVersion(VolatileFact):
    tool: Literal["kubectl", "helm"]
    version: Semver


class Release(Fact):
    """A Helm release. `version` is its chart's."""

    name: Key[str]
    namespace: Key[str | None] = None
    status: str
    chart: str
    version: Semver | None = None
    app_version: str | None = None

    @property
    def in_force(self) -> bool:
        """Whether its version is what runs. That of a failed or pending chart may not be."""
        return self.status == "deployed" and self.version is not None and not self.is_placeholder

    @property
    def is_placeholder(self) -> bool:
        """Whether an operator's chart has a version that is no release's, as one from git has.

        Releases are numbered by year. The 1.x before them repeat their number as the app version.
        """
        if self.version is None or self.version.major in range(22, 90):
            return False
        return self.version <= Semver("1.0.0") or Semver.parse(self.app_version) != self.version


class OperatorDeployment(Fact):
    operator: Key[Operator]
    name: Key[str]
    image: str
    version: Semver | None = None
    """None for an image that is pinned by digest, with no label that names its release."""


class Listing(VolatileFact):
    """The heading of a list of everything of a kind: what does not follow it is not there."""

    of: str


class ClusterNode(Fact):
    named_by = ("name",)
    volatile_entries = ("timestamp",)

    name: str
    ready: bool | None = None
    cordoned: OrNone[bool | None] = None
    tainted: OrNone[bool | None] = None
    """It has a taint that keeps pods away unless they tolerate it."""
    kubelet: str | None = None
    labels: dict[str, str]
    allocatable: dict[str, int] | None = None
    """Extended resources only: those with a prefix."""
    may_offer_more: Volatile[bool | None] = None
    """The text does not show where Allocatable ends."""
    addresses: tuple[str, ...] = ()
    """Its InternalIPs."""
    calico_addresses: tuple[str, ...] = ()
    """The addresses that Calico chose on it."""

    @property
    def labelled_with_gpu(self) -> bool:
        return self.labels.get("nvidia.com/gpu.present") == "true"

    @property
    def has_gpu(self) -> bool:
        offered = any(name.startswith(_GPU) for name in self.allocatable or ())
        return offered or self.labelled_with_gpu


class ResourceSlice(Fact):
    """Devices that one driver offers through Dynamic Resource Allocation (DRA)."""

    node: str | None = None
    driver: Key[str]
    gpus: int
    rdma_devices: int


class Policy(Fact):
    """A NicClusterPolicy, NicNodePolicy, SriovNetworkNodePolicy, ClusterPolicy or GPUCluster."""

    kind: Key[str]
    name: Key[str]
    state: str | None = None
    waits_for: OrNone[tuple[str, ...] | None] = None
    """Its parts that are not ready, such as `state-OFED`."""
    has_gpu_plugin: bool | None = None
    """A ClusterPolicy runs the GPU device plugin."""
    has_driver: bool | None = None
    """It has an `ofedDriver`. None for the kinds that cannot."""
    driver_tag: str | None = None
    driver_state: str | None = None
    lacks_status: Volatile[bool | None] = None
    """It is from a few pasted lines, which leave out the status."""


class Requirement(NamedTuple):
    key: str
    operator: str
    values: tuple[str, ...]


class Selector(Fact):
    """The NICs that a device plugin offers as one resource. An empty list matches all."""

    policy: Key[str]
    """`NicClusterPolicy nic-cluster-policy`."""
    plugin: Key[Literal["rdma-shared", "sriov"]]
    resource: Key[str]
    """Without its prefix, which is the site's choice."""
    rdma: bool
    nodes: tuple[tuple[Requirement, ...], ...] = ()
    """A node must meet every requirement of any one term."""
    vendors: tuple[str, ...] = ()
    device_ids: tuple[str, ...] = ()
    interfaces: tuple[str, ...] = ()
    pci_addresses: tuple[str, ...] = ()
    other_keys: tuple[str, ...] = ()
    """Further conditions, which we cannot test on a host."""


class Cni(Fact):
    name: str
    autodetection: str | None = None
    """Calico's IP_AUTODETECTION_METHOD. Empty where its DaemonSet sets none."""


class CiliumDevices(Fact):
    devices: tuple[str, ...]
    """Names, with `+` for any ending. Empty where Cilium chooses for itself."""


class KubeletConfig(Fact):
    topology_policy: str
    topology_scope: str | None = None
    cpu_manager_policy: str | None = None
    prefers_closest: bool | None = None
    """Topology Manager's option `prefer-closest-numa-nodes`."""
