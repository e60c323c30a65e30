"""A bundle of format 1, kept as it was written. Every later release must read it."""

import json
from pathlib import Path

from sitesweep.evidence.bundle import open_bundle
from tests.support.bundles import run

KEPT = Path(__file__).parent / "format-1.zip"
SIGNERS = KEPT.with_suffix(".allowed_signers")


def test_its_checksums_and_signature_hold():
    result = run("verify", KEPT, "--allowed-signers", SIGNERS)
    assert result.exit_code == 0
    assert "signed by test@example.com" in result.stdout


def test_it_gives_the_same_devices_and_versions():
    result = run("report", KEPT, "--as", "json", "--stack", "spectrum-x-2.3.1")
    report = json.loads(result.stdout)
    versions = {
        row["device"]: (row["found"], row["status"])
        for row in report["versions"]
        if row["component"] == "switch-nos"
    }
    assert versions == {
        "leaf01": ("5.13.1", "older"),
        "leaf02": (None, "unreadable"),
        "backend01": ("5.9.1", "unpinned"),
    }
    assert {d["name"] for d in report["devices"] if d["status"] == "unread"} == {"leaf02", "data"}


def test_every_field_of_its_journal_and_manifest_is_read():
    with open_bundle(KEPT) as bundle:
        refused, dropped, retried, supplied = map(bundle.capture, bundle.records)
        [visit, *_] = bundle.visits()
    assert (refused.sent, refused.exit_status) == ("sudo -n decode-syseeprom", 1)
    assert refused.stderr == b"sudo: a password is required\n"
    assert (dropped.outcome, dropped.reason) == ("dropped", "the connection was lost")
    assert retried.started.isoformat() == "2026-10-06T09:00:00+00:00"
    assert (supplied.origin, supplied.started) == ("supplied", None)
    assert visit.user == "fae"
    assert list(bundle.manifest.host_keys) == ["leaf01"]
