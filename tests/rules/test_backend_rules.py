import pytest

from tests.support.sites import checked, failing, finding, outcomes

PASS, FAIL, UNKNOWN, NOTHING = ["pass"], ["fail"], ["unknown"], []


def storage(nodes="F710 100 100", switch="model: S5232F-ON, count: 2", cluster="", more=""):
    """`nodes` is `model front back`, several joined by commas; `-` leaves one out."""
    keys = ("model", "front_end", "back_end")
    lines = [
        ", ".join(f"{k}: {v}" for k, v in zip(keys, node.split(), strict=True) if v != "-")
        for node in nodes.split(",")
    ]
    listed = ", ".join(f"{{{line}}}" for line in lines)
    return checked(
        f"clusters: [{{name: data, nodes: [{listed}], back_end_switches: be, {cluster}}}]\n"
        f"switches: [{{name: be, {switch}}}]\n{more}"
    )


@pytest.mark.parametrize(
    ("rule", "nodes", "expected"),
    [
        ("backend-25g-exclusion", "F710 100 25", FAIL),
        ("backend-25g-exclusion", "F200 100 25", FAIL),
        ("backend-25g-exclusion", "F200 25 25", PASS),
        ("backend-25g-exclusion", "F600 100 25", PASS),
        ("backend-25g-exclusion", "F710 - 100", PASS),
        ("backend-25g-exclusion", "F710 - 25", UNKNOWN),
        ("backend-25g-exclusion", "F999 100 25", UNKNOWN),
        ("backend-25g-exclusion", "F710 100 infiniband", NOTHING),
        ("backend-all-performance", "F910 100 25", FAIL),
        ("backend-all-performance", "F900 25 10", FAIL),
        ("backend-all-performance", "F910 200 200", PASS),
        ("backend-all-performance", "F900 40 40", PASS),
        ("backend-all-performance", "F710 100 100, A300 25 25", PASS),
        ("backend-all-performance", "F200 25 25", UNKNOWN),
        ("backend-all-performance", "F910 100 -", UNKNOWN),
        ("backend-card", "F910 100 25", FAIL),
        ("backend-card", "F200 25 25", PASS),
        ("backend-card", "F710 200 200", PASS),
        ("backend-card", "F910 400 400", UNKNOWN),
        ("backend-card", "F999 100 100", UNKNOWN),
        ("backend-card", "- 100 100", UNKNOWN),
        ("backend-mixed-media", "F710 100 100, F910 100 infiniband", FAIL),
        ("backend-mixed-media", "F710 100 IB", PASS),
        ("backend-mixed-media", "F710 100 100, F710 100 -", UNKNOWN),
        ("backend-isolation", "F710 100 infiniband", NOTHING),
    ],
)
def test_nodes(rule, nodes, expected):
    assert outcomes(storage(nodes), rule) == expected


@pytest.mark.parametrize(
    ("rule", "switch", "speed", "expected"),
    [
        ("backend-switch-speed", "model: SN5600", 100, FAIL),
        ("backend-switch-speed", "model: Z9664F-ON", 40, FAIL),
        ("backend-switch-speed", "model: SN5600", 200, PASS),
        ("backend-switch-speed", "model: Z9664F-ON", 200, UNKNOWN),
        ("backend-switch-speed", "count: 2", 100, UNKNOWN),
        ("backend-switch-model", "model: SN5610", 200, FAIL),
        ("backend-switch-model", "model: nvidia msn5600", 200, PASS),
        ("backend-switch-model", "model: Dell Z9100-ON", 100, PASS),
        ("backend-switch-model", "count: 2", 100, UNKNOWN),
        ("backend-switch-eol", "model: Z9100-ON", 100, FAIL),
        ("backend-switch-eol", "model: Arista DCS-7308", 100, FAIL),
        ("backend-switch-eol", "model: Arista 7308X3", 100, PASS),
        ("backend-switch-eol", "count: 2", 100, UNKNOWN),
        ("backend-nos-pin", "model: SN5600, nos: 5.18.1", 200, FAIL),
        ("backend-nos-pin", "model: SN5600, nos: 5.9.2", 200, FAIL),
        ("backend-nos-pin", "model: SN5600, nos: Cumulus Linux 5.9.1", 200, PASS),
        ("backend-nos-pin", "model: SN5600", 200, UNKNOWN),
        ("backend-nos-pin", "model: S5232F-ON, nos: 10.5.6.4", 100, NOTHING),
        ("pin-conflict", "model: SN5600, roles: ai-fabric", 200, FAIL),
        ("pin-conflict", "model: SN5600", 200, PASS),
        ("backend-isolation", "model: SN5600, roles: [ai-fabric]", 200, FAIL),
        ("backend-isolation", "model: S5232F-ON, roles: oob", 100, FAIL),
        ("backend-isolation", "model: S5232F-ON", 100, PASS),
        ("backend-redundancy", "count: 1", 100, FAIL),
        ("backend-redundancy", "count: 2", 100, PASS),
        ("backend-redundancy", "model: S5232F-ON", 100, UNKNOWN),
    ],
)
def test_switches(rule, switch, speed, expected):
    assert outcomes(storage(f"F710 100 {speed}", switch), rule) == expected


@pytest.mark.parametrize(
    ("networks", "expected"),
    [
        ("int_a: 192.0.2.0/26, int_b: 192.0.2.64/26, failover: 192.0.2.128/26", PASS),
        ("int_a: 192.0.2.0/24, int_b: 192.0.2.64/26", FAIL),
        ("int_a: '2001:db8::/64'", FAIL),
        ("int_a: 192.0.2.0/26", UNKNOWN),
    ],
)
def test_subnets(networks, expected):
    assert outcomes(storage(cluster=networks), "backend-subnets") == expected


def test_no_int_b_is_a_warning():
    assert failing(storage(cluster="int_b: none"), "warning") == ["backend-redundancy"]


@pytest.mark.parametrize("rule", ["backend-isolation", "pin-conflict", "backend-nos-pin"])
def test_a_cluster_with_no_named_switches_is_a_question(rule):
    assessment = checked("clusters: [{name: data, nodes: [{model: F710, back_end: 100}]}]")
    assert outcomes(assessment, rule) == UNKNOWN
    assert "back_end_switches" in finding(assessment, rule).remedy
    assert assessment.exit_status == 3


@pytest.mark.parametrize(
    ("nodes", "switch"),
    [
        ("F200 25 25", "model: S5232F-ON, count: 2"),
        ("F910 200 200", "model: SN5600, count: 2, nos: 5.9.1"),
        ("F710 100 100", "model: Z9100-ON, count: 2"),
        ("F910 400 400", "model: SN5600, count: 2, nos: 5.9.1"),
    ],
)
def test_near_misses_raise_no_blocker(nodes, switch):
    assert failing(storage(nodes, switch)) == []


def test_what_dell_has_not_listed_is_not_confirmed_and_has_no_verdict():
    doubt = finding(storage("F910 400 400"), "backend-card")
    assert (doubt.voice, doubt.verdict) == ("not confirmed", None)
    assert doubt.remedy == "Ask Dell storage account team."


def test_an_end_of_life_switch_is_not_called_unsupported():
    old = finding(storage(switch="model: Z9100-ON"), "backend-switch-eol")
    assert (old.severity, old.verdict) == ("warning", None)


def test_a_management_server_breaks_isolation_and_no_pin():
    assessment = storage(more="servers: [{name: m, model: R670, switches: be, adapters: []}]")
    assert failing(assessment) == ["backend-isolation"]


def test_an_infiniband_back_ends_switch_meets_no_ethernet_rule():
    assessment = storage("F710 100 infiniband", "model: QM8790, roles: powerscale-backend")
    assert [each.rule for each in assessment.findings] == ["backend-mixed-media"]


def test_a_blank_model_is_a_question_and_no_blocker():
    assert outcomes(storage(switch="model: ' '"), "backend-switch-model") == UNKNOWN
