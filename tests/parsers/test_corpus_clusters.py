"""Public real output of OneFS, kubectl and helm, against what each file is labelled to hold."""

import json

import pytest

from sitesweep.evidence.loose import parse_loose
from tests.support.needs import corpus


def of(kind, facts):
    return [fact for fact in facts if fact["fact"] == kind]


def internal_networks(facts, expect):
    (network,) = of("InternalNetwork", facts)
    assert "-".join(*network["ranges"]) == expect["int_a_range"]
    assert (network["prefix"], network["mtu"]) == (expect["int_a_prefix"], expect["int_a_mtu"])
    assert network["medium"] == expect["int_a_fabric"].lower()
    assert [fact["what"] for fact in of("NoneFound", facts)] == ["int-b", "failover"]


def interfaces(facts, expect):
    assert [
        (f["number"], f["name"], f["nic"], f"{f['speed_mbps'] // 1000}Gbps") for f in facts
    ] == [(each["lnn"], each["name"], each["nic"], each["speed"]) for each in expect["interfaces"]]


def status(facts, expect):
    members = of("Member", facts)
    assert facts[0]["name"] == expect["cluster_name"]
    assert [member["number"] for member in members] == expect["nodes"]
    if "node_ips" in expect:
        assert [member["address"] for member in members] == expect["node_ips"]


def releases(facts, expect):
    found = of("Release", facts)
    charts = {release["chart"].replace("-", "_"): release["version"] for release in found}
    assert len(found) == expect["releases"]
    for operator in ("gpu_operator", "network_operator"):
        assert charts.get(operator) == ((expect.get(operator) or "").lstrip("v") or None)
    for state in {"pending", "failed", "deployed"} & expect.keys():
        assert [r["name"] for r in found if r["status"].startswith(state)] == expect[state]


def helm(facts, expect):
    assert [f"v{fact['version']}" for fact in facts] == [expect["helm"]]


def kubectl(facts, expect):
    (server,) = of("ServerVersion", facts)
    assert (server["reported"], server.get("openshift")) == (
        expect["server"],
        expect.get("openshift"),
    )
    if "client" in expect:
        assert f"v{of('ClientVersion', facts)[0]['version']}" == expect["client"]


def configz(facts, expect):
    (config,) = facts
    fields = ("topology_policy", "topology_scope", "cpu_manager_policy")
    assert [config[field] for field in fields] == list(expect.values())


CHECKS = {
    "onefs/isi-cluster-internal-networks-view": internal_networks,
    "onefs/isi-network-interfaces-list": interfaces,
    "onefs/isi-status": status,
    "kubernetes/helm-list": releases,
    "kubernetes/helm-list-json": releases,
    "kubernetes/helm-version": helm,
    "kubernetes/kubectl-get-nodes": None,
    "kubernetes/kubectl-version": kubectl,
    "kubernetes/kubectl-version-json": kubectl,
    "kubernetes/kubelet-configz": configz,
}


def to_read(pattern):
    labels = ((path, json.loads(path.read_bytes())) for path in sorted(corpus().glob(pattern)))
    return [(path, label) for path, label in labels if label["read_as"]]


@pytest.mark.parametrize("folder", CHECKS)
def test_each_file_gives_its_facts_or_its_error(folder):
    files = to_read(f"{folder}/*.json")
    assert files
    for path, label in files:
        output = path.with_suffix(".txt").read_bytes()
        result = parse_loose(label["platform"], label["read_as"], output)
        if label["error"]:
            assert result["facts"] == []
            assert label["expect"]["reason"] in result["problems"][0]["reason"].lower()
        else:
            assert result["problems"] == [], path
            CHECKS[folder](result["facts"], label["expect"])


def test_no_file_is_left_out():
    files = to_read("onefs/*/*.json") + to_read("kubernetes/*/*.json")
    assert {f"{label['platform']}/{path.parent.name}" for path, label in files} == set(CHECKS)


def test_a_real_node_object():
    output = corpus("kubernetes/kubectl-get-node-json/01.txt").read_bytes()
    (node,) = parse_loose("kubernetes", "kubectl get nodes -o json", output)["facts"]
    expect = json.loads(corpus("kubernetes/kubectl-get-node-json/01.json").read_bytes())["expect"]
    assert {key: node[key] for key in expect} == expect
