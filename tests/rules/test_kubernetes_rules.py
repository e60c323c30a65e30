from dataclasses import replace

import pytest

from sitesweep.catalog.load import load_catalog
from sitesweep.parsers.kubernetes.facts import KubeletConfig, Requirement, Selector
from sitesweep.parsers.versions import Semver
from sitesweep.rules.findings import findings_of
from sitesweep.rules.rule import all_rules
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.selection import HAS_NVIDIA_NIC
from sitesweep.site.server import Card, CardPort, Mode, Server
from sitesweep.site.value import Absent, Basis, Known, Unread

CATALOG = load_catalog()
LOST, NONE = Unread("timed out"), Absent("none")
GA, LTS = "doca3.5.0-26.07-0.7.7.0-0", "doca3.2.2-25.10-2.4.1.0-4"
NODE_RULES = ("operator-dpu-mode", "cni-claims-rdma-pf", "rdma-not-allocatable", "numa-alignment")


def known(value):
    return Known(value, Basis.OBSERVED)


def release(text):
    return known(Semver(text))


def selecting(**conditions):
    fields = {"policy": "NicClusterPolicy p", "plugin": "rdma-shared", "resource": "rail"}
    return {"selectors": [known(Selector(line=1, rdma=True, **fields | conditions))]}


def topology(policy):
    return known(KubeletConfig(line=1, topology_policy=policy))


def card(slot, family, interface, address, mode=NONE, master=None):
    port = CardPort(
        name=interface,
        pci=f"0000:{slot}:00.0",
        addresses=(f"{address}/24",),
        master=master,
        up=LOST,
        speed_mbps=LOST,
        optic=LOST,
    )
    return Card(id=port.pci, family=family, mode=mode, ports=[port])


def cards(mode=Mode.NIC, master=None):
    """A rail card, and a BlueField that holds the node's own address."""
    mode = known(mode) if isinstance(mode, Mode) else mode
    rail = card("1a", "connectx-8", "rail0", "192.0.2.21", master=master)
    return {"cards": [rail, card("9b", "bluefield-3", "front0", "198.51.100.21", mode)]}


def site(node=None, host=None, listed=True, **cluster):
    """A healthy cluster with one GPU node, but for what is given."""
    gpu01 = KubeNode(
        name="gpu01",
        has_gpu=True,
        labels={HAS_NVIDIA_NIC: "true"},
        allocatable=known({"nvidia.com/gpu": 8, "rdma/rail": 63}),
        addresses=("198.51.100.21",),
        topology=topology("single-numa-node"),
    )
    healthy = Kubernetes(
        name="k8s",
        platform="kubernetes",
        version=release("1.34.2"),
        gpu_operator=release("26.7.1"),
        network_operator=release("26.7.0"),
        driver_tag=known(GA),
        nodes=[replace(gpu01, **node or {})],
        nodes_unread=None,
        selectors_unread=None,
        cni=known("Cilium"),
        cni_uplink=NONE,
        **selecting(interfaces=("rail0",)),
    )
    server = Server(name="h", platform="linux", hostname="gpu01.example.com", numa_nodes=known(2))
    servers = [replace(server, **cards() | (host or {}))] if listed else []
    return Site(kubernetes=[replace(healthy, **cluster)], servers=servers)


def findings(rule, site):
    results = ((result, None) for result in all_rules()[rule](site, CATALOG))
    return findings_of(rule, results, site, CATALOG)


def calico(method):
    return {"cni": known("Calico"), "cni_uplink": known(method) if method else NONE}


def offering(resources):
    return {"allocatable": known(resources)}


DPU, EVERY_NIC = cards(Mode.DPU), selecting(vendors=("15b3",))
UNREAD_HOST = {"hostname": None, "cards": [], "cards_unread": LOST, "numa_nodes": LOST}
ELSEWHERE = selecting(nodes=((Requirement("pool", "In", ("storage",)),),))
UNREAD_POLICIES = {"selectors": [], "selectors_unread": LOST}
DEFAULT_POLICY = {"topology": topology("none")}

CASES = {
    "k8s-window": {
        "inside both": (site(), "pass"),
        "the last patch of the newest minor": (site(version=release("1.36.9")), "pass"),
        "the client is outside": (site(kubectl=release("1.29.0")), "pass"),
        "below the GPU Operator's": (site(version=release("1.32.5+rke2r1")), "fail"),
        "above the Network Operator's": (site(version=release("1.37.0")), "fail"),
        "outside an absent operator's": (site(version=release("1.32"), gpu_operator=NONE), "pass"),
        "no operator": (site(gpu_operator=NONE, network_operator=NONE, version=LOST), None),
        "server unread": (site(version=LOST, kubectl=release("1.34.0")), "unknown"),
        "one operator unread": (site(gpu_operator=LOST), "unknown"),
        "a release in no table": (site(network_operator=release("27.1.0")), "unknown"),
    },
    "ofed-driver-tag": {
        "GA": (site(), "pass"),
        "LTS": (site(driver_tag=known(LTS)), "pass"),
        "another build": (site(driver_tag=known(GA[:-1] + "1")), "fail"),
        "a node policy's": (site(more_driver_tags=[known("25.01-0.6.0.0-0")]), "fail"),
        "DOCA on the hosts": (site(driver_tag=NONE), None),
        "tag unread": (site(driver_tag=LOST), "unknown"),
        "a release with no known tags": (site(network_operator=release("25.10.0")), "unknown"),
    },
    "operator-dpu-mode": {
        "selected in NIC mode": (site(**EVERY_NIC), "pass"),
        "merely present": (site(host=DPU), "pass"),
        "another family's id": (site(host=DPU, **selecting(device_ids=("1023",))), "pass"),
        "another vendor": (site(host=DPU, **selecting(vendors=("8086",))), "pass"),
        "a policy for other nodes": (site(host=DPU, **ELSEWHERE), "pass"),
        "not selected, mode unread": (site(host=cards(LOST)), "pass"),
        "by vendor": (site(host=DPU, **EVERY_NIC), "fail"),
        "by id": (site(host=DPU, **selecting(device_ids=("a2dc",))), "fail"),
        "by name": (site(host=DPU, **selecting(interfaces=("front0",))), "fail"),
        "by address": (site(host=DPU, **selecting(pci_addresses=("0000:9b:00.0",))), "fail"),
        "not a node": (site(host=DPU | {"hostname": "db01"}, **EVERY_NIC), None),
        "no hosts listed": (site(listed=False, **EVERY_NIC), None),
        "only its iDRAC": (site(host={"has_host": False}, **EVERY_NIC), None),
        "no policy": (site(host=DPU, selectors=[]), None),
        "policies unread, all in NIC mode": (site(**UNREAD_POLICIES), None),
        "policies unread": (site(host=DPU, **UNREAD_POLICIES), "unknown"),
        "mode unread": (site(host=cards(LOST), **EVERY_NIC), "unknown"),
        "host unread": (site(host=UNREAD_HOST), "unknown"),
        "nodes unread": (site(host=DPU, nodes=[], nodes_unread=LOST), "unknown"),
        "a VF's id": (site(host=DPU, **selecting(device_ids=("101e",))), "unknown"),
        "by id, unlisted": (site(listed=False, **selecting(device_ids=("a2dc",))), "unknown"),
    },
    "cni-claims-rdma-pf": {
        "apart": (site(), "pass"),
        "the node's address": (site(**EVERY_NIC), "fail"),
        "Cilium's wildcard": (site(cni_uplink=known("front0 rail+")), "fail"),
        "Cilium's exclusion": (site(cni_uplink=known("!rail0 rail+")), "pass"),
        "Cilium's bond": (site(host=cards(master="bond0"), cni_uplink=known("bond0")), "fail"),
        "Calico's choice": (site({"calico_addresses": ("192.0.2.21",)}, **calico(None)), "fail"),
        "Calico's pattern": (site(**calico("interface=eno1,rail.*")), "fail"),
        "Calico's other pattern": (site(**calico("interface=front.*")), "pass"),
        "Calico's subnet": (site(**calico("cidr=192.0.2.0/24")), "fail"),
        "both name it, unlisted": (site(listed=False, **calico("interface=rail0")), "fail"),
        "a policy for other nodes": (site(**ELSEWHERE), None),
        "first found": (site(**calico("first-found")), "unknown"),
        "CNI unread": (site(cni=LOST, cni_uplink=LOST), "unknown"),
        "host unread": (site(host=UNREAD_HOST, **calico("interface=rail0")), "unknown"),
    },
    "rdma-not-allocatable": {
        "offered": (site(), "pass"),
        "a stale resource at 0": (site(offering({"rdma/old": 0, "example.com/rail": 8})), "pass"),
        "only GPUs": (site(offering({"nvidia.com/gpu": 8})), "fail"),
        "at 0": (site(offering({"rdma/rail": 0})), "fail"),
        "at 0, unlisted": (site(offering({"rdma/rail": 0}), listed=False), "fail"),
        "any NIC, unlisted": (site(offering({}), listed=False, **EVERY_NIC), "fail"),
        "no selected NIC": (site(offering({}), **selecting(interfaces=("rail9",))), None),
        "by name, unlisted": (site(offering({}), listed=False), "unknown"),
        "host unread": (site(offering({"rdma/rail": 0}), UNREAD_HOST), "unknown"),
        "policies unread": (site(offering({}), selectors_unread=LOST), "unknown"),
        "Allocatable unread": (site({"allocatable": LOST}), "unknown"),
    },
    "numa-alignment": {
        "single-numa-node": (site(), "pass"),
        "restricted": (site({"topology": topology("restricted")}), "pass"),
        "none": (site(DEFAULT_POLICY), "fail"),
        "none, on one socket": (site(DEFAULT_POLICY, {"numa_nodes": known(1)}), "pass"),
        "no GPU": (site(DEFAULT_POLICY | {"has_gpu": False}), None),
        "configz not read": (site({"topology": LOST}), "unknown"),
        "sockets not read": (site(DEFAULT_POLICY, listed=False), "unknown"),
    },
}


@pytest.mark.parametrize(("rule", "case"), [(rule, case) for rule in CASES for case in CASES[rule]])
def test_outcome(rule, case):
    given, outcome = CASES[rule][case]
    assert {finding.outcome for finding in findings(rule, given)} == {outcome} - {None}


def test_a_window_failure_names_the_range_and_its_own_document():
    (finding,) = findings("k8s-window", site(version=release("1.32.5")))
    assert finding.summary.endswith("outside the range of GPU Operator 26.7.1: 1.33 to 1.37.")
    assert finding.source == "nv-gpuop"


def test_a_release_in_no_table_is_not_confirmed():
    (finding,) = findings("k8s-window", site(gpu_operator=release("25.3.0-rc.2")))
    assert finding.voice == "not confirmed"


def test_nodes_that_fare_alike_share_a_finding():
    given = site(offering({}), listed=False, **EVERY_NIC)
    nodes = given.kubernetes[0].nodes
    nodes += [replace(nodes[0], name=f"gpu{number:02}") for number in range(2, 65)]
    (finding,) = findings("rdma-not-allocatable", given)
    assert finding.summary.startswith("On gpu01, gpu02, gpu03, gpu04, gpu05 and 59 more: ")


@pytest.mark.parametrize("rule", NODE_RULES)
def test_a_proposal_has_no_nodes_to_judge(rule):
    planned = Kubernetes(name="k8s", platform="kubernetes", planned=True)
    assert findings(rule, replace(site(host=DPU), kubernetes=[planned])) == []
