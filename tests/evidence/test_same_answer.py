"""However a site's evidence travels, it is judged the same."""

import json
import re

import pytest

from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.excerpt import write_excerpt
from sitesweep.evidence.history import FROM_UNSEALED, REPLAY
from sitesweep.evidence.seal import seal
from sitesweep.lab.scenario_list import SCENARIOS
from tests.support.bundles import report_of, run
from tests.support.lab import rehearsed
from tests.support.thorough import some

pytestmark = pytest.mark.parametrize("scenario", some(SCENARIOS))

TABLES = ("devices", "versions", "findings")
STEADY = (
    "rule",
    "outcome",
    "severity",
    "verdict",
    "component",
    "instance",
    "found",
    "expected",
    "status",
)


def tables(report):
    return {table: report[table] for table in TABLES}


def results(report, names):
    """Each result for each device: findings fold by their wording, which holds names."""
    return sorted(
        str((names.get(device, device), *(row.get(key) for key in STEADY)))
        for row in (*report["versions"], *report["findings"])
        for device in row.get("devices") or [row.get("device")]
    )


def test_the_zip(scenario):
    archive = rehearsed(scenario).with_suffix(".zip")
    again = json.loads(run("report", archive, "--as", "json").stdout)
    assert tables(again) == tables(report_of(rehearsed(scenario)))
    assert re.search(r"^report +ok", run("verify", archive).stdout, re.MULTILINE)


def test_the_redacted_copy(scenario, tmp_path):
    result = run("redact", rehearsed(scenario), "-o", tmp_path / "copy")
    assert result.exit_code == 0, result.stderr
    names = json.loads((tmp_path / "copy.key.json").read_text())["names"]
    assert names
    assert results(report_of(tmp_path / "copy"), {}) == results(
        report_of(rehearsed(scenario)), names
    )
    assert re.search(r"^report +ok", run("verify", tmp_path / "copy.zip").stdout, re.MULTILINE)


def test_two_halves_merged(scenario, tmp_path):
    whole = open_bundle(rehearsed(scenario))
    inventory, middle = whole.manifest.inventory, len(whole.manifest.inventory) // 2
    write_excerpt(whole, tmp_path / "near", inventory[:middle])
    write_excerpt(whole, tmp_path / "far", inventory[middle:])
    result = run("merge", seal(tmp_path / "near"), tmp_path / "far", "-o", tmp_path / "merged")
    notices = f"NOTICE: {REPLAY} NOTICE: {FROM_UNSEALED}"
    assert (result.exit_code, result.stderr.split()) == (0, notices.split())
    assert tables(report_of(tmp_path / "merged")) == tables(report_of(whole.path))
    assert run("diff", whole.path, tmp_path / "merged").stdout.endswith("No change.\n")
