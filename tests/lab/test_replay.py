"""A bundle, served again and swept again, says what it said."""

import json
import socket

import pytest

from sitesweep.collectors.capture import Capture, Origin, Outcome
from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.lab.rehearsal import rehearse
from sitesweep.lab.scenario_list import SCENARIOS
from sitesweep.lab.server import Lab
from sitesweep.lab.sources import devices_of
from sitesweep.rules.judge import SupportPolicy
from tests.support.lab import rehearsed, scenario_device, transcript
from tests.support.thorough import some


def replay(bundle, folder):
    folder.mkdir()
    return rehearse(Lab(devices_of(str(bundle))), folder, SupportPolicy.load())


def report(folder):
    return json.loads((folder / "report.json").read_text("utf-8"))


def captures(folder):
    with open_bundle(folder) as bundle:
        found = {(r.device, r.line): bundle.capture(r) for r in bundle.records}
    return {key: (c.stdout, c.stderr, c.exit_status, c.outcome) for key, c in found.items()}


def bundle_of(folder, endpoint, *recorded):
    folder.mkdir()
    writer = BundleWriter.create(folder, [endpoint], "test")
    for capture in recorded:
        writer.add(endpoint.name, endpoint.platform, capture)
    writer.contact(endpoint.name, endpoint.platform, failure=None if recorded else "no answer")
    writer.close()
    return folder


@pytest.mark.parametrize("scenario", some(SCENARIOS))
def test_a_replay_gives_the_same_captures_rows_and_findings(scenario, tmp_path):
    first, second = rehearsed(scenario), tmp_path / "again"
    replay(first.with_suffix(".zip"), second)
    assert captures(second) == captures(first)
    for key in ("devices", "versions", "findings"):
        assert report(second)[key] == report(first)[key]


def test_detected_undetected_and_misdeclared_devices_replay_alike(tmp_path):
    devices = [
        scenario_device("backend01", declared="auto"),
        scenario_device("backend02", declared="cumulus"),
        scenario_device("leaf01", declared="onefs"),
        transcript("mystery", "linux", declared="auto"),
    ]
    first, second = tmp_path / "first", tmp_path / "again"
    first.mkdir()
    rehearse(Lab(devices), first, SupportPolicy.load())
    replay(first, second)
    for key in ("devices", "versions", "findings"):
        assert report(second)[key] == report(first)[key]


@pytest.mark.parametrize("host", ["127.0.0.1", "local"])
def test_no_host_of_the_bundle_is_contacted(host, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        endpoint = Endpoint(
            name="gpu", host=host, port=port, jump=f"127.0.0.1:{port}", platform="linux"
        )
        name = Capture(line="hostname", stdout=b"as-recorded\n", exit_status=0)
        assessment = replay(bundle_of(tmp_path / "first", endpoint, name), tmp_path / "again")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert assessment.site.servers[0].hostname == "as-recorded"


def test_an_unread_device_stays_unread(tmp_path):
    endpoint = Endpoint(name="leaf", host="leaf.example.com", platform="cumulus")
    assessment = replay(bundle_of(tmp_path / "first", endpoint), tmp_path / "again")
    assert [device.status for device in assessment.devices] == ["unread"]


def test_what_the_bundle_lacks_is_unreadable_and_not_absent(tmp_path):
    endpoint = Endpoint(name="gpu01", host="gpu01.example.com", platform="linux")
    kept = [c for c in scenario_device("gpu01").captures if not c.line.startswith("dpkg")]
    assessment = replay(bundle_of(tmp_path / "first", endpoint, *kept), tmp_path / "again")
    assert [row.status for row in assessment.versions if row.component == "nccl"] == ["unreadable"]


def test_a_supplied_variant_answers_the_line_that_a_sweep_sends(tmp_path):
    endpoint = Endpoint(name="leaf", host="leaf.example.com", platform="cumulus", access="script")
    [system] = [c for c in scenario_device("leaf01").captures if c.line == "nv show system"]
    pasted = Capture(line="nv sh sys", stdout=system.stdout, origin=Origin.SUPPLIED)
    assessment = replay(bundle_of(tmp_path / "first", endpoint, pasted), tmp_path / "again")
    assert assessment.site.switches[0].version.value == "5.18.1"


def test_a_capture_that_was_cut_is_cut_again(tmp_path):
    endpoint = Endpoint(name="gpu01", host="gpu01.example.com", platform="linux")
    whole = {capture.line: capture for capture in scenario_device("gpu01").captures}
    line = "lspci -Dnn -d 15b3:"
    first_card = whole[line].stdout.splitlines(keepends=True)[0]
    whole[line] = Capture(line=line, stdout=first_card, outcome=Outcome.DROPPED, reason="dropped")
    replay(bundle_of(tmp_path / "first", endpoint, *whole.values()), tmp_path / "again")
    assert captures(tmp_path / "again")["gpu01", line] == (first_card, b"", None, Outcome.DROPPED)
