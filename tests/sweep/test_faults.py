import asyncio
import errno
import socket

import asyncssh
import pytest

from sitesweep.evidence.writer import BundleWriter
from sitesweep.lab.login import LabConnection
from sitesweep.lab.server import Lab
from sitesweep.sweep.run import collect
from tests.support.lab import transcript
from tests.support.sweeps import host, os10, sweep, sweep_lab, switch
from tests.support.thorough import share_of

FAULTS = {
    "refused": ({"fault": "refused"}, "connection refused"),
    "silent": ({"fault": "silent"}, "did not speak SSH"),
    "stalled": ({"fault": "stalled-login"}, "the login stalled"),
    "changed-key": ({"fault": "changed-key"}, "host key changed"),
    "no-channel": ({"fault": "refused-channel"}, "refuses a session channel"),
    "hang": ({"fault": "hang on nv show platform"}, "may still be running"),
    "drip": ({"fault": "drip on bridge"}, "timed out after"),
    "flood": ({"fault": "flood on bridge"}, "output too large"),
    "drop": ({"fault": "drop on nv show interface"}, "dropped in mid-output"),
    "wrong-password": ({"login": "refused", "credential": "theirs"}, "login refused"),
    "lost-bastion": ({"jump": "gate", "delay": 0.15}, "jump host"),
}


@pytest.fixture
def no_dns(monkeypatch):
    real = socket.getaddrinfo

    def resolve(name, *arguments, **options):
        if name != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return real(name, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)


async def test_every_fault_in_one_large_sweep(tmp_path, no_dns, monkeypatch):
    # On a busy machine, a flood would time out before it reached the real limit.
    monkeypatch.setattr("sitesweep.sweep.sender.LARGEST_OUTPUT", 2 << 20)
    expected = {"no-dns": "does not resolve"}
    devices = [transcript("gate", "bastion", fault="lost-bastion"), switch("no-dns")]
    for transport in ("asyncssh", "paramiko"):
        for name, (headers, reason) in FAULTS.items():
            devices.append(switch(f"{name}-{transport}", transport=transport, **headers))
            expected[f"{name}-{transport}"] = reason
    healthy = [f"healthy{number}" for number in range(share_of(200) - len(expected))]
    async with Lab([*devices, *map(switch, healthy)]) as lab:
        nameless, *others = lab.endpoints
        endpoints = [nameless.model_copy(update={"host": "nowhere.invalid"}), *others]
        swept = await sweep_lab(
            lab,
            tmp_path,
            endpoints=endpoints,
            connect_timeout=10,
            command_timeout=10,
            concurrency=32,
        )
    alone = await sweep([switch()], tmp_path / "home")
    assert {name: swept.said(name) for name in healthy if swept.said(name)} == {}
    assert all(swept.facts(name) == alone.facts("leaf") for name in healthy)
    assert {n: swept.said(n) for n, reason in expected.items() if reason not in swept.said(n)} == {}
    assert max(device.tally.connections for device in lab.devices.values()) <= 6


@pytest.mark.parametrize("fault", ["drop", "refused-channel"])
@pytest.mark.parametrize("device", [switch, os10])
async def test_a_passing_fault_is_retried(tmp_path, transport, fault, device):
    devices = [device("flaky", fault=fault, times=1, transport=transport), device("sound")]
    swept = await sweep(devices, tmp_path)
    assert swept.tally("flaky").faults == 1
    assert swept.facts("flaky") == swept.facts("sound")


async def test_one_session_at_a_time_is_enough(tmp_path, transport):
    swept = await sweep([host("narrow", sessions=1, transport=transport), host()], tmp_path)
    assert swept.facts("narrow") == swept.facts("gpu")
    assert swept.tally("narrow").logins == 1


async def test_a_hung_command_is_told_to_stop_and_costs_only_itself(tmp_path, transport):
    device = switch(fault="hang on bridge", transport=transport)
    swept = await sweep([device], tmp_path, command_timeout=1)
    assert list(swept.problems("leaf")) == ["bridge fdb show"]
    assert swept.tally("leaf").signals == ["TERM"]


@pytest.mark.parametrize(("fault", "reason"), [("hang", "timed out"), ("drop", "dropped")])
async def test_a_device_that_fails_every_command_is_given_up(tmp_path, fault, reason):
    swept = await sweep([host(fault=fault)], tmp_path, command_timeout=0.3)
    assert "given up" in swept.failures["gpu"]
    assert reason in swept.failures["gpu"]
    assert len(swept.lab.received["gpu"]) <= 12


async def test_no_firmware_tool_follows_one_that_stalled(tmp_path):
    swept = await sweep([host(fault="hang on mlxfwmanager")], tmp_path, command_timeout=1)
    tools = [line for line in swept.lab.received["gpu"] if "flint" in line or " mlx" in line]
    assert len(tools) == 1
    assert "`mlxfwmanager --query` stalled" in swept.said("gpu")
    assert any(line.startswith("devlink") for line in swept.lab.received["gpu"])


async def test_a_full_disk_stops_the_sweep_and_resume_ends_it(tmp_path, monkeypatch):
    store, room = BundleWriter.store, iter(range(5))

    def until_full(*arguments):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return store(*arguments)

    async with Lab([switch("a"), switch("b"), switch("c")]) as lab:
        with monkeypatch.context() as patch:
            patch.setattr(BundleWriter, "store", until_full)
            options = lab.sweep_options(tmp_path)
            visits = await collect(lab.endpoints, tmp_path / "bundle", options, "test")
        assert all("No space left" in v.failure and "--resume" in v.failure for v in visits)
        assert not (await sweep_lab(lab, tmp_path, resume=True)).failures


async def test_a_fault_of_ours_on_one_device_spares_the_others(tmp_path, monkeypatch):
    add = BundleWriter.add
    monkeypatch.setattr(
        BundleWriter,
        "add",
        lambda self, name, *rest: add(self, name, *rest) if name != "a" else 1 / 0,
    )
    async with Lab([switch("a"), switch("b")]) as lab:
        with pytest.raises(ZeroDivisionError):
            await sweep_lab(lab, tmp_path, concurrency=1)
    assert "cat /proc/uptime" in lab.received["b"]


async def test_a_switch_that_allows_one_session_for_each_connection(
    tmp_path, transport, monkeypatch
):
    expected = await sweep([switch()], tmp_path / "home")
    grant, used = LabConnection.session_requested, set()

    def once(doorway):
        if doorway in used:
            raise asyncssh.ChannelOpenError(asyncssh.OPEN_RESOURCE_SHORTAGE, "one only")
        used.add(doorway)
        return grant(doorway)

    monkeypatch.setattr(LabConnection, "session_requested", once)
    swept = await sweep([switch(transport=transport)], tmp_path)
    assert swept.facts("leaf") == expected.facts("leaf")


async def test_a_lost_jump_host_is_logged_in_to_again(tmp_path, transport):
    gate = transcript("gate", "bastion", fault="lost-bastion", times=1)
    behind = switch("behind", jump="gate", delay=0.2, transport=transport)
    swept = await sweep([gate, behind, switch()], tmp_path)
    assert swept.tally("gate").logins == 2
    assert swept.facts("behind") == swept.facts("leaf")


async def test_passwords_that_get_no_answer_are_suspended_too(tmp_path, transport, monkeypatch):
    given = []

    async def never_decide(doorway, user, password):
        given.append(password)
        await asyncio.sleep(30)

    monkeypatch.setattr(LabConnection, "validate_password", never_decide)
    devices = [switch(f"s{number}", transport=transport) for number in range(4)]
    swept = await sweep(devices, tmp_path, connect_timeout=1)
    assert len(given) == 2
    assert sum("got no answer" in reason for reason in swept.failures.values()) == 2
