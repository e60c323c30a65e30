"""Nodes, the devices that they offer through DRA, and a kubelet's running configuration."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem
from sitesweep.parsers.facts.kubernetes import NVIDIA, ClusterNode, KubeletConfig, ResourceSlice
from sitesweep.parsers.json_text import Json, read_json
from sitesweep.parsers.kubernetes.objects import each_object, labels_of, name_of, refusal

_QUANTITY = re.compile(r"([0-9]{1,18})(?:([kMGTPE])|([KMGTPE])i|[eE]([0-9]))?")
CALICO_ADDRESSES = ("projectcalico.org/IPv4Address", "projectcalico.org/IPv6Address")


@each_object("Node")
def nodes(item: Json) -> Iterator[ClusterNode | Problem]:
    status, annotations = item["status"], item["metadata"]["annotations"]
    counts = {
        name: quantity(part.text) for name, part in status["allocatable"].members() if "/" in name
    }
    known = {name: count for name, count in counts.items() if count is not None}
    for name in sorted(counts.keys() - known.keys()):
        yield Problem(f"the count of {name} is not recognised", line=status["allocatable"].line)
    ready = [c["status"] for c in status["conditions"] if c["type"].text == "Ready"]
    effects = {taint["effect"].text for taint in item["spec"]["taints"]}
    internal = [a["address"].text for a in status["addresses"] if a["type"].text == "InternalIP"]
    calico = [annotations[key].text for key in CALICO_ADDRESSES]
    yield ClusterNode(
        name=name_of(item),
        ready=ready[0].text == "True" if ready else None,
        cordoned=item["spec"]["unschedulable"].value is True or None,
        tainted=bool(effects & {"NoSchedule", "NoExecute"}) or None,
        kubelet=status["nodeInfo"]["kubeletVersion"].text,
        labels=labels_of(item["metadata"]["labels"]),
        allocatable=known if status["allocatable"] and known == counts else None,
        addresses=tuple(filter(None, internal)),
        calico_addresses=tuple(address.partition("/")[0] for address in calico if address),
        line=item["metadata"]["name"].line,
        lines={
            "allocatable": status["allocatable"].line,
            "ready": (ready[0] if ready else status).line,
        },
    )


@each_object("ResourceSlice", custom=True)
def resource_slices(item: Json) -> Iterator[ResourceSlice | Problem]:
    spec = item["spec"]
    if not (driver := spec["driver"].text):
        yield Problem("a ResourceSlice names no driver", line=spec.line)
        return
    devices = list(spec["devices"])
    yield ResourceSlice(
        node=spec["nodeName"].text,
        driver=driver,
        gpus=len(devices) if driver == "gpu.nvidia.com" else 0,
        rdma_devices=sum(map(_does_rdma, devices)),
        line=spec["driver"].line,
    )


def _does_rdma(device: Json) -> bool:
    """Whether it is an RDMA device. DRANET says `rdma`; SR-IOV `rdmaCapable`, or only a vendor."""
    # API version v1beta1 keeps the attributes under `basic`.
    listed = (device["basic"] or device)["attributes"]
    attributes = {name.rpartition("/")[2]: part for name, part in listed.members()}
    if said := attributes.get("rdma") or attributes.get("rdmaCapable"):
        return said["bool"].value is True
    return "vendor" in attributes and attributes["vendor"]["string"].text == NVIDIA


def quantity(text: str | None) -> int | None:
    """Parse a count as Kubernetes writes it: `32k` is 32000."""
    match = _QUANTITY.fullmatch(text or "")
    if not match:
        return None
    digits, decimal, binary, exponent = match.groups()
    base = 1024 if binary else 1000
    power = " KMGTPE".index((decimal or binary or " ").upper())
    return int(int(digits) * base**power * 10 ** int(exponent or 0))


def configz(text: str) -> Iterator[KubeletConfig | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield refusal(text) or root
        return
    config = root["kubeletconfig"]
    policy = config["topologyManagerPolicy"]
    if not policy.text:
        yield Problem("no topologyManagerPolicy in the kubelet's configuration", line=config.line)
        return
    closest = config["topologyManagerPolicyOptions"]["prefer-closest-numa-nodes"].text
    yield KubeletConfig(
        topology_policy=policy.text,
        topology_scope=config["topologyManagerScope"].text,
        cpu_manager_policy=config["cpuManagerPolicy"].text,
        prefers_closest=closest.lower() in ("true", "t", "1") if closest else None,
        line=policy.line,
    )
