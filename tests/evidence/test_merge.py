from dataclasses import replace
from datetime import timedelta

import pytest

from sitesweep.collectors.capture import Origin
from sitesweep.evidence.bundle import open_bundle
from sitesweep.inventory.endpoint import Endpoint
from tests.support.bundles import (
    MORNING,
    bundle_of,
    os_release,
    ran,
    report_of,
    run,
    scenario_devices,
    switch,
)

LATER = MORNING + timedelta(days=1)


def merged(tmp_path, *sites, failures=None):
    folders = [bundle_of(tmp_path / str(n), site, n and failures) for n, site in enumerate(sites)]
    result = run("merge", *folders, "-o", tmp_path / "merged")
    assert result.exit_code == 0, result.stderr
    assert run("verify", tmp_path / "merged").exit_code == 0
    return open_bundle(tmp_path / "merged"), report_of(tmp_path / "merged"), result.stderr


def found(report):
    return [(row["device"], row["found"]) for row in report["versions"] if row["found"]]


def imported(name, platform, captures):
    endpoint = Endpoint(name=name, host=name, platform=platform, access="script")
    return {endpoint: [replace(capture, origin=Origin.SUPPLIED) for capture in captures]}


def test_the_newest_capture_wins_and_each_keeps_its_origin(tmp_path):
    bundle, report, _ = merged(
        tmp_path,
        imported("leaf01", "cumulus", [os_release("5.12.0", None)]),
        {switch(): [os_release("5.18.1", LATER)]},
        {switch(): [os_release("5.9.1")]},
    )
    assert found(report) == [("leaf01", "5.18.1")]
    assert sorted(record.origin for record in bundle.records) == ["observed"] * 2 + ["supplied"]


def test_a_later_failure_does_not_undo_an_earlier_visit(tmp_path):
    sites = {switch(): [os_release("5.9.1")]}, {switch(): []}
    bundle, report, _ = merged(tmp_path, *sites, failures={"leaf01": "no route"})
    [visit] = bundle.visits()
    assert found(report) == [("leaf01", "5.9.1")]
    assert (visit.failure, visit.note) == (None, "a later visit failed: no route")


def test_what_either_inventory_says_survives(tmp_path):
    site = {switch(roles=("oob",)): []}, {switch(roles=("frontend",), owner="net team"): []}
    [endpoint] = merged(tmp_path, *site)[0].manifest.inventory
    assert (endpoint.roles, endpoint.owner) == (("oob", "frontend"), "net team")


def test_a_capture_in_both_bundles_is_kept_once(tmp_path):
    site = {switch(): [os_release("5.9.1")]}
    assert len(merged(tmp_path, site, site)[0].records) == 1


def test_two_devices_of_one_name_stay_two(tmp_path):
    def site(host, serial, version):
        table = f"               operational\n-------------  -----------\nserial-number  {serial}\n"
        return {switch(host=host): [ran("nv show platform", table), os_release(version)]}

    sites = site("192.0.2.1", "MT01", "5.9.1"), site("198.51.100.1", "MT02", "5.18.1")
    _, report, warnings = merged(tmp_path, *sites)
    assert found(report) == [("leaf01", "5.9.1"), ("leaf01-2", "5.18.1")]
    assert "another serial number" in warnings


def storage_site(*awaited):
    site = scenario_devices("no-storage-login")
    [cluster] = [endpoint for endpoint in site if endpoint.platform == "onefs"]
    captures = site.pop(cluster)
    for name, host in awaited:
        site[Endpoint(name=name, host=host, platform="onefs", access="script", owner="st")] = []
    return site, imported("data-2", "onefs", captures)


@pytest.mark.parametrize(
    "awaited",
    [
        [("data-2", "192.0.2.9")],
        [("DATA", "192.0.2.9")],
        [("nas", "data.example.com")],
        [("nas", "203.0.113.203")],
        [("data-1", "192.0.2.8"), ("data-3", "192.0.2.9")],
    ],
)
def test_a_transcript_lands_on_the_awaited_cluster(tmp_path, awaited):
    site, transcript = storage_site(*awaited)
    bundle, report, _ = merged(tmp_path, transcript, site)
    assert bundle.manifest.inventory == tuple(site)
    assert "unread" not in {device["status"] for device in report["devices"]}


def test_a_transcript_of_another_cluster_is_not_taken_for_the_awaited_one(tmp_path):
    _, report, warnings = merged(tmp_path, *storage_site(("vault", "192.0.2.9")))
    assert [d["name"] for d in report["devices"] if d["status"] == "unread"] == ["vault"]
    assert "if it is vault, import it again with --device" in warnings


@pytest.mark.parametrize(("uptime", "rebooted"), [(600, True), (900_000 + 86_400, False)])
def test_captures_that_span_a_reboot_are_warned_of(tmp_path, uptime, rebooted):
    host = Endpoint(name="gpu01", host="192.0.2.1", platform="linux")
    before = [ran("cat /proc/uptime", "900000.00 1.00\n"), os_release("24.04")]
    after = [ran("cat /proc/uptime", f"{uptime}.00 1.00\n", LATER)]
    bundle, _, warnings = merged(tmp_path, {host: before}, {host: after})
    told = "span a reboot, at about 2026-10-07 08:50 UTC; 1 of those in use are from before it"
    assert (told in warnings) is rebooted
    assert (told in (bundle.visits()[0].note or "")) is rebooted


def test_changed_evidence_gets_no_new_seal(tmp_path):
    folder = bundle_of(tmp_path / "a", {switch(): [os_release("5.9.1")]})
    next(folder.glob("evidence/*/*")).write_text("")
    for command in (["merge", folder], ["redact", folder], ["report", folder, "--as", "case"]):
        result = run(*command, "-o", tmp_path / "out")
        assert (result.exit_code, "fails its checksums" in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()
