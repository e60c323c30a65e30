import asyncio

import pytest

from sitesweep.collectors.transports.login import Verdict
from sitesweep.lab.server import Lab
from sitesweep.sweep.passwords import Credentials, HeldBack
from sitesweep.sweep.terminal import Terminal
from tests.support.sshd import new_key
from tests.support.sweeps import host, os10, sweep, sweep_lab, switch


async def test_one_wrong_password_for_50_devices_fails_twice(tmp_path, transport):
    kinds = (switch, host, os10)
    devices = [kinds[n % 3](f"d{n}", transport=transport) for n in range(50)]
    swept = await sweep(devices, tmp_path, passwords={"": "wrong"})
    assert swept.lab.failed_logins.total() == 2
    reasons = list(swept.failures.values())
    assert sum("login refused" in reason for reason in reasons) == 2
    assert sum("held back" in reason for reason in reasons) == 48


async def test_a_password_that_has_worked_is_suspended_on_one_platform(tmp_path):
    devices = [os10("good"), *(switch(f"s{n}", login="refused") for n in range(6))]
    async with Lab([*devices, host("after")]) as lab:
        # Slowest platforms start first, so it has worked before the switches refuse it.
        swept = await sweep_lab(lab, tmp_path, concurrency=2)
    assert swept.lab.failed_logins.total() == 2
    assert set(swept.failures) == {f"s{n}" for n in range(6)}
    assert "twice in a row on cumulus" in swept.failures["s5"]


async def test_a_terminal_is_asked_for_another(tmp_path, person):
    async with Lab([switch(f"s{n}") for n in range(6)]) as lab:
        person.secrets = ["wrong", "wrong", lab.password]
        swept = await sweep_lab(lab, tmp_path, passwords={}, interactive=True)
    assert lab.failed_logins.total() == len(swept.failures) == 2
    assert "may lock" in person.asked[1]
    assert all(len(device.tally.passwords) == 1 for device in lab.devices.values())


@pytest.mark.parametrize(
    ("login", "prompts", "reason"),
    [
        ("password", ["Password:"], None),
        ("keyboard-interactive", ["Password:"], None),
        ("password+keyboard-interactive", ["Password:"], None),
        ("refused", ["Password:"], "login refused"),
        ("expired", ["Password:"], "has expired"),
        ("passcode", [], "Duo passcode"),
        ("one-time-code", ["Password:"], "Verification code"),
    ],
)
async def test_the_password_goes_once_to_a_login_prompt(
    tmp_path, transport, login, prompts, reason
):
    swept = await sweep([switch(login=login, transport=transport)], tmp_path)
    assert swept.tally("leaf").passwords == prompts
    assert swept.tally("leaf").connections == 1
    assert reason in swept.failures["leaf"] if reason else not swept.failures


async def test_a_wrong_password_is_not_repeated_in_a_dialogue(tmp_path, transport):
    device = switch(login="keyboard-interactive", transport=transport)
    swept = await sweep([device], tmp_path, passwords={"": "wrong"})
    assert swept.tally("leaf").passwords == ["Password:"]


async def test_a_named_credential_offers_no_keys(tmp_path, transport, monkeypatch):
    named = switch("named", credential="net-ops", transport=transport)
    async with Lab([named, switch("plain", transport=transport)]) as lab:
        monkeypatch.setenv("SITESWEEP_PASSWORD_NET_OPS", lab.password)
        keys = [new_key(tmp_path / "id")]
        swept = await sweep_lab(lab, tmp_path, passwords={}, identities=keys)
    assert (swept.tally("named").keys_offered, swept.tally("plain").keys_offered) == (0, 1)
    assert list(swept.failures) == ["plain"]
    assert "set SITESWEEP_PASSWORD," in swept.failures["plain"]


async def test_sudo_never_gets_the_login_password_unasked(tmp_path):
    swept = await sweep([host(sudo="password")], tmp_path)
    assert swept.tally("gpu").passwords == ["Password:"]
    assert "sudo refused" in swept.problems("gpu")["mlxfwmanager --query"]


async def test_a_sudo_password_goes_on_standard_input(tmp_path, monkeypatch):
    async with Lab([host(sudo="password"), host("plain")]) as lab:
        monkeypatch.setenv("SITESWEEP_SUDO_PASSWORD", lab.password)
        swept = await sweep_lab(lab, tmp_path)
    assert swept.facts("gpu") == swept.facts("plain")
    assert swept.tally("plain").passwords == ["Password:"]
    assert not any(lab.password in line for line in lab.received["gpu"])


async def test_a_wrong_sudo_password_fails_twice(tmp_path, monkeypatch):
    monkeypatch.setenv("SITESWEEP_SUDO_PASSWORD", "not-this-one")
    swept = await sweep([host(f"h{n}", sudo="password") for n in range(5)], tmp_path)
    assert sorted(swept.tally(name).failed_sudos for name in swept.visits) == [0, 0, 0, 1, 1]
    assert sum("held back" in visit.note for visit in swept.visits.values()) == 3


async def test_a_password_goes_to_one_device_at_a_time_until_it_has_worked_there():
    credential = Credentials({"": "secret"}, {}, Terminal(interactive=False)).login(None)

    async def waiting(*platforms):
        tasks = [asyncio.create_task(credential.turn(platform, "")) for platform in platforms]
        await asyncio.sleep(0.01)
        return tasks

    first, same, same_too, other, other_too = tasks = await waiting("a", "a", "a", "b", "b")
    assert [task.done() for task in tasks] == [True, False, False, False, False]
    first.result().settle(Verdict.WORKED)
    await waiting()
    assert [task.done() for task in tasks] == [True, True, True, True, False]
    other.result().settle(Verdict.WORKED)
    (await other_too).settle(Verdict.WORKED)
    for refused in (same, same_too):
        refused.result().settle(Verdict.REFUSED)
    with pytest.raises(HeldBack):
        await credential.turn("a", "")
    assert (await credential.turn("b", "")).password == "secret"
