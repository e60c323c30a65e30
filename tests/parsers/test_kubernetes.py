import json

import pytest

from sitesweep.collectors.platforms import kubernetes
from sitesweep.evidence.loose import parse_loose
from sitesweep.parsers.kubernetes.described import nodes_in_any_form
from sitesweep.parsers.kubernetes.nodes import quantity
from sitesweep.parsers.kubernetes.scrub import without_secrets

ENV = [
    {"name": "HTTPS_PROXY", "value": 'fae:s3cret\\"s3cret@proxy.example.com'},
    {"name": "UNLOAD_STORAGE_MODULES", "value": "true"},
    {"name": "IP_AUTODETECTION_METHOD", "value": "interface=eno1"},
    {"name": "LICENCE", "value": "s3cret"},
]
POLICY = {
    "metadata": {
        "annotations": {
            "kubectl.kubernetes.io/last-applied-configuration": json.dumps({"env": ENV}),
            "objectset.rio.cattle.io/applied": "s3cret",
        }
    },
    "spec": {"env": ENV, "tolerations": [{"key": "gpu", "operator": "Equal", "value": "present"}]},
}


@pytest.mark.parametrize("indent", [None, 4])
def test_secrets_go_and_the_rest_stays(indent):
    output = json.dumps(POLICY, indent=indent).encode()
    kept, count = without_secrets(output)
    spec = json.loads(kept)["spec"]
    assert [e["value"] for e in spec["env"]] == [
        "[scrubbed]",
        "true",
        "interface=eno1",
        "[scrubbed]",
    ]
    assert spec["tolerations"] == POLICY["spec"]["tolerations"]
    assert (count, kept.count(b"\n")) == (4, output.count(b"\n"))
    assert without_secrets(kept) == (kept, 0)


def test_no_cut_leaves_part_of_a_secret():
    output = json.dumps(POLICY, indent=4).encode()
    for length in range(len(output)):
        assert b"s3" not in without_secrets(output[:length])[0]


def test_a_secret_that_a_terminal_wrapped_and_coloured_goes_too():
    kept, _ = without_secrets(b'\x1b[34m"value"\x1b[0m: \x1b[32m"s3c\r\nret"\x1b[0m\n')
    assert kept == b'\x1b[34m"value"\x1b[0m: \x1b[32m"[scrubbed]\n"\x1b[0m\n'


def test_the_customers_own_deployments_are_not_stored():
    table = b"NAMESPACE   NAME\nshop   basket\nnvidia   gpu-operator\n"
    kept = b"NAMESPACE   NAME\n\nnvidia   gpu-operator\n"
    assert kubernetes.ALL_DEPLOYMENTS.keep(table) == (kept, 0)
    assert kubernetes.ALL_DEPLOYMENTS.keep(b"error: a\nb\n") == (b"error: a\nb\n", 0)


def test_every_object_that_is_fetched_is_scrubbed():
    commands = [c for c in kubernetes.PLATFORM.commands if c.line.startswith("kubectl get")]
    assert [c.line for c in commands if c.keep is None] == []


@pytest.mark.parametrize(
    ("text", "count"),
    [("0", 0), ("63", 63), ("32k", 32000), ("1Ki", 1024), ("1e3", 1000), ("500m", None)],
)
def test_quantity(text, count):
    assert quantity(text) == count


@pytest.mark.parametrize(
    ("image", "labels", "found"),
    [
        ("nvcr.io/nvidia/gpu-operator:v25.3.4-ubi9", "<none>", ["25.3.4"]),
        ("example.com/mirrored:v25.3.4", "app.kubernetes.io/name=gpu-operator", ["25.3.4"]),
        ("nvcr.io/nvidia/gpu-operator@sha256:00", "<none>", [None]),
        ("docker.io/rocm/gpu-operator:v1.4.0", "<none>", []),
        ("example.com/cluster-network-operator:v4.20.0", "name=network-operator", []),
    ],
)
def test_an_operator_is_known_by_its_image(image, labels, found):
    table = f"NAMESPACE NAME IMAGES LABELS\nns op {image} {labels}\n".encode()
    facts = parse_loose("kubernetes", kubernetes.ALL_DEPLOYMENTS.line, table)["facts"]
    assert [fact.get("version") for fact in facts[1:]] == found


def test_an_old_kubectl_prints_a_struct():
    line = '{} Version: version.Info{{Major:"1", Minor:"22+", GitVersion:"v1.22.{}", Go:"1"}}\n'
    text = line.format("Client", 1) + line.format("Server", "9-eks-a64ea69")
    facts = parse_loose("kubernetes", "kubectl version", text.encode())["facts"]
    assert [fact["version"] for fact in facts] == ["1.22.1", "1.22.9"]


def test_a_plugin_config_that_is_not_json_is_a_problem():
    policy = {"metadata": {"name": "p"}, "spec": {"rdmaSharedDevicePlugin": {"config": "{oops"}}}
    line = "kubectl get nicclusterpolicy nic-cluster-policy -o json"
    result = parse_loose("kubernetes", line, json.dumps(policy).encode() + b"\n")
    assert "rdmaSharedDevicePlugin is not recognised" in result["problems"][0]["reason"]


def test_a_described_node_keeps_both_addresses_of_a_dual_stack():
    addresses = "  InternalIP: 192.0.2.1\n  InternalIP: 2001:db8::1\n"
    node, *_ = nodes_in_any_form(f"Name: n1\nRoles: worker\nAddresses:\n{addresses}")
    assert node.addresses == ("192.0.2.1", "2001:db8::1")
