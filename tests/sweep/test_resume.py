import asyncio
import json
import random
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from sitesweep.collectors.platforms import bare_line
from sitesweep.evidence.bundle import open_bundle
from sitesweep.jobs.publish import assess_written
from sitesweep.lab.device import device_from
from sitesweep.lab.server import Lab
from sitesweep.reports.json_report import report_data
from sitesweep.rules.judge import SupportPolicy
from tests.support.cli import COMMAND, environment
from tests.support.lab import scenario_device
from tests.support.sweeps import host, os10, sweep, sweep_lab, switch
from tests.support.thorough import share_of

SET_UP = {"terminal length 0"}


def rows(policy, swept):
    report = report_data(policy.assess_visits(list(swept.visits.values())))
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
async def test_killed_at_any_point_a_resumed_sweep_gives_the_same_rows(tmp_path):
    policy = SupportPolicy.load()
    devices = [switch(declared="auto"), os10(), host(), scenario_device("data")]
    async with Lab([*devices, scenario_device("gpu01-idrac", delay=0)]) as lab:
        unbroken = rows(policy, await sweep_lab(lab, tmp_path))
        total = sum(map(len, lab.received.values()))
        for point in random.Random(7).sample(range(1, total), share_of(20)):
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
            assert rows(policy, resumed) == unbroken, point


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


def judged(swept):
    """The notices, and the one switch's release."""
    report = report_data(assess_written(swept.folder, SupportPolicy.load()))
    [release] = [row["found"] for row in report["versions"] if row["component"] == "switch-nos"]
    return " ".join(report["notices"]), release


def older_switch(name, **headers):
    device = device_from(switch(name, **headers))
    for line, answer in device.answers.items():
        device.answers[line] = replace(answer, stdout=answer.stdout.replace(b"5.18.1", b"5.13.1"))
    return device


@pytest.mark.parametrize("first_release", [False, True])
@pytest.mark.parametrize(("headers", "release"), [({}, "5.13.1"), ({"fault": "refused"}, None)])
async def test_a_mended_address_never_keeps_the_wrong_devices_version(
    tmp_path, headers, release, first_release
):
    async with Lab([switch("leaf"), older_switch("right", **headers)]) as lab:
        wrong, right = lab.endpoints
        assert judged(await sweep_lab(lab, tmp_path, endpoints=[wrong])) == ("", "5.18.1")
        if first_release:
            path = tmp_path / "bundle" / "manifest.json"
            manifest = json.loads(path.read_bytes())
            del manifest["routes"], manifest["sweeps"]
            path.write_text(json.dumps(manifest))
        mended = [right.model_copy(update={"name": "leaf"})]
        notices, found = judged(await sweep_lab(lab, tmp_path, endpoints=mended, resume=True))
    assert found == release
    assert notices.startswith("The address of leaf changed between sweeps.")


async def test_an_address_that_changed_in_the_ssh_config_is_read_again(tmp_path, home):
    async with Lab([switch("leaf"), older_switch("right")]) as lab:
        listed = [lab.endpoints[0].model_copy(update={"host": "alias", "port": None})]
        for name, release in (("leaf", "5.18.1"), ("right", "5.13.1")):
            config = f"Host alias\n HostName 127.0.0.1\n Port {lab.ports[name]}\n"
            (home / ".ssh" / "config").write_text(config)
            swept = await sweep_lab(
                lab, tmp_path, endpoints=listed, resume=name == "right", use_ssh_config=True
            )
            assert judged(swept)[1] == release
    assert "The address of leaf changed" in judged(swept)[0]


async def test_another_host_key_at_the_same_address_is_read_again(tmp_path):
    async with Lab([switch("leaf"), older_switch("new")]) as lab:
        target = "leaf"

        async def relay(reader, writer):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", lab.ports[target])
            await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

        async def pipe(reader, writer):
            with closing(writer), suppress(OSError):
                while data := await reader.read(65536):
                    writer.write(data)

        async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
            port = server.sockets[0].getsockname()[1]
            listed = [lab.endpoints[0].model_copy(update={"port": port})]
            for target in ("leaf", "new"):
                swept = await sweep_lab(
                    lab,
                    tmp_path,
                    endpoints=listed,
                    resume=target == "new",
                    known_hosts=tmp_path / target,
                    accept_new_host_keys=True,
                )
    notices, release = judged(swept)
    assert release == "5.13.1"
    assert notices.startswith("The host key of leaf changed between sweeps.")


async def test_a_resume_says_when_it_read_nothing_again(tmp_path):
    async with Lab([switch()]) as lab:
        await sweep_lab(lab, tmp_path)
        notices, _ = judged(await sweep_lab(lab, tmp_path, resume=True))
    assert notices.startswith("Nothing was read again")
    assert "under a minute before the sweep was resumed" in notices


async def test_a_resume_that_fails_is_a_notice(tmp_path):
    async with Lab([switch(fault="hang on bridge", times=1)]) as lab:
        await sweep_lab(lab, tmp_path, command_timeout=1)
        resumed = await sweep_lab(lab, tmp_path, resume=True, passwords={"": "wrong"})
    assert judged(resumed)[0].startswith("A later visit to leaf failed on 20")
