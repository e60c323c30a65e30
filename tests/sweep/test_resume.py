import asyncio
import random
import subprocess
import sys

import pytest

from sitesweep.collectors.platforms import bare_line
from sitesweep.evidence.bundle import open_bundle
from sitesweep.lab.server import Lab
from sitesweep.reports.json_report import report_data
from sitesweep.rules.judge import Standard
from tests.support.cli import COMMAND, environment
from tests.support.lab import scenario_device
from tests.support.sweeps import host, os10, sweep, sweep_lab, switch

SET_UP = {"terminal length 0"}


def rows(standard, swept):
    report = report_data(standard.assess_visits(list(swept.visits.values())))
    without_files = [row | {"evidence": len(row["evidence"])} for row in report["versions"]]
    return report["devices"], without_files


async def killed_at(point, lab, folder):
    """Sweep in another process, and kill -9 it once the lab has had this many lines."""
    for lines in lab.received.values():
        lines.clear()
    inventory, known = lab.write_inventory(folder), lab.write_known_hosts(folder / "known_hosts")
    process = subprocess.Popen(
        [*COMMAND, "sweep", inventory, "--known-hosts", known, "-o", folder / "bundle"],
        env=environment(SITESWEEP_PASSWORD=lab.password),
        stdin=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while sum(map(len, lab.received.values())) < point:
        assert process.poll() is None
        await asyncio.sleep(0.001)
    process.kill()
    process.wait()
    while any(device.tally.open_sessions for device in lab.devices.values()):
        await asyncio.sleep(0.01)
    await asyncio.sleep(0.05)
    for lines in lab.received.values():
        lines.clear()


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
async def test_killed_at_20_points_a_resumed_sweep_gives_the_same_rows(tmp_path):
    standard = Standard.load()
    devices = [switch(declared="auto"), os10(), host(), scenario_device("data")]
    async with Lab([*devices, scenario_device("gpu01-idrac", delay=0)]) as lab:
        unbroken = rows(standard, await sweep_lab(lab, tmp_path))
        total = sum(map(len, lab.received.values()))
        for point in random.Random(7).sample(range(1, total), 20):
            (folder := tmp_path / str(point)).mkdir()
            await killed_at(point, lab, folder)
            held = {
                (r.device, r.line) for r in open_bundle(folder / "bundle").records if r.successful
            }
            resumed = await sweep_lab(lab, folder, resume=True)
            again = {
                (name, bare_line(line)) for name, lines in lab.received.items() for line in lines
            }
            assert {line for _, line in held & again} <= SET_UP, point
            assert rows(standard, resumed) == unbroken, point


async def test_fix_the_password_and_run_again(tmp_path):
    async with Lab([switch("good"), switch("other", credential="theirs")]) as lab:
        first = await sweep_lab(lab, tmp_path, passwords={"": lab.password, "theirs": "wrong"})
        second = await sweep_lab(lab, tmp_path, resume=True)
    assert (list(first.failures), second.failures) == (["other"], {})
    assert second.tally("good").connections == 1
    assert second.facts("other") == second.facts("good")


async def test_only_a_failed_command_is_asked_again(tmp_path):
    async with Lab([switch(fault="hang on bridge", times=1), switch("untouched")]) as lab:
        await sweep_lab(lab, tmp_path, command_timeout=1)
        lab.received["leaf"].clear()
        resumed = await sweep_lab(lab, tmp_path, resume=True, only=["leaf"])
    assert lab.received["leaf"] == ["bridge fdb show"]
    assert resumed.facts("leaf") == resumed.facts("untouched")


async def test_a_sweep_killed_before_its_manifest_starts_afresh(tmp_path):
    (tmp_path / "bundle").mkdir()
    (tmp_path / "bundle" / "journal.jsonl").touch()
    assert (await sweep([switch()], tmp_path, resume=True)).facts("leaf")
