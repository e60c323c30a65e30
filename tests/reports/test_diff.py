import json
from itertools import product

import pytest

from sitesweep.rules.judge import SupportPolicy
from tests.support.bundles import bundle_of, devices_from, report_of, run, scenario_devices
from tests.support.synthetic.scenarios import ai_factory
from tests.support.synthetic.site import Site
from tests.support.thorough import some

UPGRADED = {"backend01": [("5.9.1", "5.18.1")]}
DECISION = (
    "decisions:\n- {rule: backend-nos-pin, devices: backend01, version: 5.18.1, pin: 5.9.1,"
    " role: powerscale-backend, accepted_by: the storage lead, date: 2026-10-01}\n"
)


@pytest.fixture(scope="module")
def factory(tmp_path_factory):
    return bundle_of(tmp_path_factory.mktemp("old") / "b", scenario_devices("ai-factory"))


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    return bundle_of(tmp_path_factory.mktemp("old") / "b", scenario_devices("case-b"))


def diff(old, new, *options):
    result = run("diff", old, new, "--as", "json", *options)
    return result.exit_code, json.loads(result.stdout)


def told(rows, kind):
    return [
        (row["device"], row["subject"], row["change"], row["before"], row["after"])
        for row in rows
        if row["kind"] == kind
    ]


def test_the_same_site_has_no_change(factory):
    result = run("diff", factory, factory.with_suffix(".zip"))
    assert (result.exit_code, result.stdout) == (0, "No change.\n")


def test_a_back_end_that_leaves_its_pin_is_a_silent_upgrade(pinned, tmp_path):
    new = bundle_of(tmp_path / "new", scenario_devices("case-b", UPGRADED))
    status, found = diff(pinned, new)
    assert status == 1
    assert [(each["device"], each["pin"]) for each in found["silent_upgrades"]] == [
        ("backend01", "5.9.1")
    ]
    assert told(found["changes"], "version") == [
        ("backend01", "switch-nos", "changed", "5.9.1", "5.18.1")
    ]
    assert ("backend01", "backend-nos-pin", "changed", "pass", "fail") in told(
        found["changes"], "finding"
    )
    assert run("diff", pinned, new).stdout.startswith("SILENT UPGRADE: backend01")
    assert diff(new, pinned)[1]["silent_upgrades"] == []


def test_a_recorded_decision_makes_it_an_ordinary_change(pinned, tmp_path):
    (decisions := tmp_path / "decisions.yaml").write_text(DECISION)
    devices = scenario_devices("case-b", UPGRADED)
    given = diff(pinned, bundle_of(tmp_path / "a", devices), "--decisions", decisions)
    policy = SupportPolicy.load(decisions=decisions)
    recorded = diff(pinned, bundle_of(tmp_path / "b", devices, policy=policy))
    for status, found in (given, recorded):
        assert (status, found["silent_upgrades"]) == (1, [])


def test_a_fabric_switch_may_change_its_version(factory, tmp_path):
    edits = {"leaf01": [("5.18.1", "5.19.0")]}
    status, found = diff(factory, bundle_of(tmp_path / "b", scenario_devices("ai-factory", edits)))
    assert (status, found["silent_upgrades"]) == (1, [])


ONE_OF_EACH = ("gpu01", "gpu01-idrac", "leaf01", "backend01", "data", "k8s")


@pytest.mark.parametrize(("name", "kept"), some(product(ONE_OF_EACH, [None, 0, 2, 5])))
def test_what_was_not_read_is_never_a_change(factory, tmp_path, name, kept):
    devices = scenario_devices("ai-factory")
    [endpoint] = [each for each in devices if each.name == name]
    if kept is None:
        del devices[endpoint]
    else:
        devices[endpoint] = devices[endpoint][:kept]
    new = bundle_of(tmp_path / "new", devices, {name: "the connection dropped"})
    status, found = diff(factory, new)
    assert found["changes"] == []
    assert status == (3 if found["not_read"] else 0)
    assert kept or name in {row["device"] for row in found["not_read"]}


def after_a_window(folder, work):
    """The synthetic factory, after `work` on its devices."""
    site = Site()
    ai_factory(site)
    work({device.name: device for device in site.devices})
    return bundle_of(folder, devices_from(site.transcripts()))


def test_a_swapped_optic(factory, tmp_path):
    edits = {"gpu02": [(": NVIDIA\n", ": OTHER\n")]}
    status, found = diff(factory, bundle_of(tmp_path / "b", scenario_devices("ai-factory", edits)))
    assert status == 1
    assert {(row[0], row[2]) for row in told(found["changes"], "optic")} == {("gpu02", "changed")}


def test_a_moved_cable_and_a_lost_card(factory, tmp_path):
    def work(devices):
        one, other = (devices[name].ports[0] for name in ("gpu01", "gpu02"))
        one.peer, other.peer = other.peer, one.peer
        one.peer.peer, other.peer.peer = one, other
        devices["gpu01"].cards[8].trained = False
        devices["gpu02"].cards[0].firmware = "40.48.1000"

    new = after_a_window(tmp_path / "new", work)
    status, found = diff(factory, new)
    moved = {
        (row[3].split()[0], row[4].split()[0]) for row in told(found["changes"], "link") if row[4]
    }
    assert status == 1
    assert moved >= {("gpu01", "gpu02"), ("gpu02", "gpu01")}
    assert [row[:3] for row in told(found["changes"], "card")] == [
        ("gpu01", "0000:e1:00.0", "removed")
    ]
    assert [(row[0], row[4]) for row in told(found["changes"], "version")] == [
        ("gpu02", "40.48.1000")
    ]
    assert told(diff(new, factory)[1]["changes"], "card")[0][2] == "added"


def test_a_host_whose_cards_were_not_read_either_time_is_compared(tmp_path):
    devices = {
        endpoint: [each for each in captures if each.line.startswith(("uname", "cat"))]
        for endpoint, captures in scenario_devices("window-before").items()
        if endpoint.name == "gpu01"
    }
    bundle = bundle_of(tmp_path / "b", devices)
    assert "card-firmware" in {row["component"] for row in report_of(bundle)["versions"]}
    status, found = diff(bundle, bundle)
    assert (status, found["changes"]) == (0, [])
