"""A sweep reads the devices whose manners trip a plain SSH client."""

import json

import pytest

from sitesweep.catalog.load import load_catalog
from sitesweep.lab.server import Lab
from sitesweep.site.build import build_site
from sitesweep.site.value import Known, Unread
from sitesweep.sweep.run import collect
from tests.support.lab import scenario_device, transcript
from tests.support.needs import ROOT

SAMPLES = ROOT / "tests" / "parsers" / "samples"


@pytest.fixture
def swept(tmp_path):
    async def sweep(device):
        (tmp_path / "bundle").mkdir()
        async with Lab([device]) as lab:
            options = lab.sweep_options(tmp_path)
            visits = await collect(lab.endpoints, tmp_path / "bundle", options, "test")
        [served] = lab.devices.values()
        return build_site(visits, load_catalog()), served.tally

    return sweep


def from_samples(platform, *names, **headers):
    answers = {}
    for name in names:
        sample = SAMPLES / platform / f"{name}.txt"
        line = json.loads(sample.with_suffix(".json").read_text("utf-8"))["command"]
        answers[line] = sample.read_text("utf-8")
    return transcript("switch", platform, answers, **headers)


@pytest.mark.parametrize("echo", ["plain", "unreliable"])
@pytest.mark.parametrize("paging", ["optional", "refused"])
async def test_a_shell_only_os10(swept, paging, echo):
    site, _ = await swept(scenario_device("backend01", paging=paging, echo=echo))
    [switch] = site.switches
    assert site.coverage[0].status == "read"
    assert (switch.version.value, switch.model.value) == ("10.5.6.4", "S5232F-ON")
    assert [port.name for port in switch.ports] == [f"ethernet1/1/{n}" for n in range(1, 33)]
    assert [len(port.learned) for port in switch.ports[:4]] == [1, 1, 1, 0]


@pytest.mark.parametrize(
    ("platform", "samples"),
    [
        ("os9", ("version", "inventory", "interfaces-status", "lldp-detail", "macs")),
        ("sonic", ("version-cli", "interface-status-cli", "lldp-table", "macs-cli")),
    ],
)
async def test_os9_and_sonic_cli(swept, platform, samples):
    site, tally = await swept(from_samples(platform, *samples, session="shell", paging="refused"))
    assert "terminal length 0" in tally.received
    assert site.coverage[0].status == "read", site.coverage[0].reason
    assert site.switches[0].ports


@pytest.mark.parametrize(
    "login", ["password", "password+keyboard-interactive", "keyboard-interactive"]
)
@pytest.mark.parametrize("transport", ["asyncssh", "paramiko"])
async def test_a_slow_idrac_in_each_login_shape(swept, login, transport):
    idrac = scenario_device("gpu01-idrac", login=login, delay=0.05, transport=transport)
    site, tally = await swept(idrac)
    assert site.coverage[0].status == "read"
    assert str(site.servers[0].cpld.value) == "1.0.6"
    assert (len(tally.passwords), tally.failed_logins, tally.most_at_once) == (1, 0, 1)


async def test_a_restricted_onefs_shell_gives_what_isi_gives(swept):
    site, _ = await swept(scenario_device("data", shell="restricted"))
    [cluster] = site.clusters
    assert site.coverage[0].status == "partial"
    assert str(cluster.version.value) == "9.10.1.2"
    assert [node.front_end_gbe.value for node in cluster.nodes] == [100, 100, 100]
    assert all(isinstance(node.back_end_gbe, Unread) for node in cluster.nodes)


@pytest.mark.parametrize("path", ["full", "no-sbin"])
async def test_a_host_without_root_gives_its_firmware_and_not_its_mode(swept, path):
    site, _ = await swept(scenario_device("gpu03", path=path))
    cards = site.servers[0].cards
    assert site.coverage[0].status == "partial"
    assert [str(card.running.value) for card in cards] == ["40.50.1002"] * 8 + ["32.50.1002"]
    assert "sudo" in cards[8].mode.reason


async def test_sudo_with_a_password(monkeypatch, tmp_path):
    device = scenario_device("gpu01", sudo="password")
    monkeypatch.setenv("SITESWEEP_SUDO_PASSWORD", "for sudo and login")
    (tmp_path / "bundle").mkdir()
    async with Lab([device], "for sudo and login") as lab:
        options = lab.sweep_options(tmp_path)
        visits = await collect(lab.endpoints, tmp_path / "bundle", options, "test")
    assert isinstance(build_site(visits, load_catalog()).servers[0].cards[8].mode, Known)
    assert not any("for sudo" in line for line in lab.received["gpu01"])
    assert lab.devices["gpu01"].tally.most_firmware_tools_at_once == 1
