import json

import pytest

from sitesweep.collectors.detect import PROBING
from sitesweep.collectors.platforms import platform_named
from sitesweep.evidence.bundle import open_bundle
from sitesweep.lab.server import Lab
from tests.support.lab import scenario_device, transcript
from tests.support.sweeps import host, os10, sweep, sweep_lab, switch

ONE_OF_EACH = {
    "leaf01": "cumulus",
    "backend01": "os10",
    "gpu01": "linux",
    "gpu01-idrac": "idrac",
    "data": "onefs",
}


async def test_each_platforms_limits_are_kept_and_used(tmp_path):
    devices = [host(delay=0.03), scenario_device("gpu01-idrac")]
    swept = await sweep(devices, tmp_path)
    assert swept.tally("gpu").most_at_once == platform_named("linux").at_once
    assert swept.tally("gpu").most_firmware_tools_at_once == 1
    assert swept.tally("gpu01-idrac").most_at_once == swept.tally("gpu01-idrac").connections == 1


async def test_firmware_tools_do_not_wait_behind_other_commands(tmp_path):
    swept = await sweep([host(delay="0.05, 1 on mlxfwmanager")], tmp_path)
    lines = swept.lab.received["gpu"]
    first = next(number for number, line in enumerate(lines) if "mlxlink" in line)
    assert sum("ethtool" in line for line in lines[first:]) > 8


async def test_a_host_listed_twice_runs_one_firmware_tool_at_a_time(tmp_path):
    async with Lab([host(delay="0.1 on mlx")]) as lab:
        twice = [*lab.endpoints, lab.endpoints[0].model_copy(update={"name": "again"})]
        swept = await sweep_lab(lab, tmp_path, endpoints=twice)
    assert swept.tally("gpu").most_firmware_tools_at_once == 1


async def test_the_slowest_platform_starts_first(tmp_path):
    swept = await sweep([switch(), scenario_device("gpu01-idrac")], tmp_path, concurrency=1)
    assert open_bundle(swept.folder).records[0].device == "gpu01-idrac"


async def test_a_tool_that_is_not_on_the_path_is_tried_in_sbin(tmp_path):
    swept = await sweep([host("bare", path="no-sbin"), host()], tmp_path)
    assert swept.facts("bare") == swept.facts("gpu")
    assert "/usr/sbin/ethtool enp25s0f0np0" in swept.lab.received["bare"]


async def test_root_needs_no_sudo(tmp_path):
    swept = await sweep([host(user="root")], tmp_path)
    assert "racadm getsysinfo" in swept.lab.received["gpu"]
    assert not any("sudo" in line for line in swept.lab.received["gpu"])


@pytest.mark.parametrize(("name", "platform"), ONE_OF_EACH.items())
async def test_auto_reads_what_a_declared_platform_does(tmp_path, transport, name, platform):
    unknown = scenario_device(name, device="unknown", declared="auto", transport=transport)
    swept = await sweep([unknown], tmp_path)
    declared = await sweep([scenario_device(name)], tmp_path / "home")
    assert swept.visits["unknown"].platform == platform
    assert "detected" in swept.visits["unknown"].note
    assert swept.facts("unknown") == declared.facts(name)


@pytest.mark.parametrize("declared", ["os10", "linux"])
@pytest.mark.parametrize("name", ["leaf01", "gpu01-idrac", "data"])
async def test_a_wrong_platform_costs_a_few_commands(tmp_path, name, declared):
    async with Lab([scenario_device(name, declared=declared)]) as lab:
        swept = await sweep_lab(lab, tmp_path)
        assert f"set `platform: {ONE_OF_EACH[name]}`" in swept.failures[name]
        assert len(lab.received[name]) <= 5
        assert (await sweep_lab(lab, tmp_path, resume=True)).failures == swept.failures
        mended = [lab.endpoints[0].model_copy(update={"platform": ONE_OF_EACH[name]})]
        assert not (await sweep_lab(lab, tmp_path, endpoints=mended, resume=True)).failures


async def test_a_cluster_is_read_once(tmp_path):
    async with Lab([scenario_device("data", device=f"node{n}") for n in range(4)]) as lab:
        swept = await sweep_lab(lab, tmp_path)
        [reader] = [
            name for name, lines in lab.received.items() if "isi_dump_fabric int-a" in lines
        ]
        assert [v.same_as for n, v in swept.visits.items() if n != reader] == [reader] * 3
        before = sum(map(len, lab.received.values()))
        await sweep_lab(lab, tmp_path, resume=True)
        assert sum(map(len, lab.received.values())) == before


async def test_another_node_takes_over(tmp_path):
    failing = scenario_device("data", device="first", fault="hang on isi_")
    second = scenario_device("data", device="second", delay="0.2 on isi status")
    swept = await sweep([failing, second], tmp_path, command_timeout=0.8)
    assert (swept.visits["first"].same_as, swept.visits["second"].same_as) == ("second", None)
    assert "second took over" in swept.visits["first"].note
    assert not swept.problems("second").keys() & {"isi_for_array -s ifconfig"}


async def test_a_script_device_is_never_contacted(tmp_path):
    swept = await sweep([scenario_device("data", access="script")], tmp_path)
    assert swept.tally("data").connections == 0
    assert "awaiting a transcript from storage team" in swept.failures["data"]


async def test_what_is_left_out_is_not_listed(tmp_path):
    devices = [switch("a"), switch("b"), host(), os10()]
    swept = await sweep(devices, tmp_path, only=["platform:cumulus", "GPU"], skip=["b"])
    assert list(swept.visits) == ["a", "gpu"]
    assert swept.tally("b").connections == swept.tally("backend").connections == 0


async def test_nothing_outside_the_approved_plan_is_sent(tmp_path):
    struck = {"terminal length 0", "show inventory", "cat /etc/os-release"}
    sections = [
        {
            "platform": platform.name,
            "commands": [{"command": c.line} for c in platform.commands if c.line not in struck],
        }
        for platform in (platform_named("os10"), PROBING)
    ]
    (plan := tmp_path / "plan.json").write_text(json.dumps({"platforms": sections}))
    swept = await sweep([os10(declared="auto"), switch()], tmp_path, approved=plan)
    assert not struck.intersection(swept.lab.received["backend"])
    assert swept.problems("backend")["show inventory"].startswith("not approved")
    assert swept.facts("backend")["show mac address-table"]
    assert not swept.facts("leaf")["nv show system"]


async def test_64_devices_behind_two_jump_hosts_cost_one_login_each(tmp_path, person):
    gates = [transcript("outer", "bastion", login="one-time-code")]
    gates.append(transcript("inner", "bastion", jump="outer"))
    transports = ["paramiko", *["asyncssh"] * 7]
    devices = [switch(f"s{n}", jump="inner", transport=transports[n % 8]) for n in range(64)]
    async with Lab([*gates, *devices]) as lab:
        person.secrets = [lab.code]
        swept = await sweep_lab(lab, tmp_path, interactive=True)
    assert not swept.failures
    assert swept.tally("outer").connections == swept.tally("inner").connections == 1
    assert len(person.asked) == 1
