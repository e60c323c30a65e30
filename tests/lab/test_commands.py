"""`sitesweep rehearse` and `sitesweep lab`, as a user runs them."""

import json
import shlex
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from sitesweep.cli.main import main
from sitesweep.evidence.transcript import write_transcript
from sitesweep.lab.scenario_list import SCENARIOS
from tests.support.cli import COMMAND, environment, sitesweep
from tests.support.lab import scenario_device


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_the_default_rehearsal_exits_0_with_gaps_and_leaves_the_users_ssh_alone(tmp_path):
    ssh = tmp_path / "home" / ".ssh"
    ssh.mkdir(parents=True)
    (ssh / "config").write_text("Host *\n  Port 1\n  ProxyJump 127.0.0.1:1\n")
    passwords = dict.fromkeys(("SITESWEEP_PASSWORD", "SITESWEEP_SUDO_PASSWORD"), "the user's own")
    result = sitesweep("rehearse", cwd=tmp_path, env={"HOME": ssh.parent} | passwords)
    [report] = tmp_path.glob("rehearsal-*/report.html")
    assert result.returncode == 0
    assert "5.13.1" in result.stdout
    assert str(report.relative_to(tmp_path)) in result.stdout
    assert [path.name for path in ssh.iterdir()] == ["config"]
    assert "sudo -S" not in report.with_name("journal.jsonl").read_text()


def test_a_folder_of_transcripts_is_judged_against_the_row_asked_for(tmp_path):
    (tmp_path / "leaf.txt").write_bytes(write_transcript(scenario_device("leaf01")))
    result = invoke("rehearse", tmp_path, "-o", tmp_path / "out", "--stack", "spectrum-x-2.1.2")
    assert result.exit_code == 0
    assert "5.16.1" in result.stdout


def test_a_rehearsal_has_its_own_passwords_for_credentials_and_sudo(tmp_path):
    host = scenario_device("gpu01", sudo="password", credential="gpu-hosts")
    (tmp_path / "gpu01.txt").write_bytes(write_transcript(host))
    assert invoke("rehearse", tmp_path, "-o", tmp_path / "out").exit_code == 0
    report = json.loads((tmp_path / "out" / "report.json").read_text("utf-8"))
    assert [device["status"] for device in report["devices"]] == ["read"]


@pytest.mark.parametrize("command", ["rehearse", "lab"])
def test_help_and_a_wrong_name_list_the_scenarios(command, tmp_path):
    wrong = invoke(command, "bluefeild-lab", "-o", tmp_path / "out")
    assert wrong.exit_code == 2
    assert "did you mean 'bluefield-lab'" in wrong.stderr
    for text in (wrong.stderr, invoke(command, "--help").stdout):
        assert all(name in text for name in SCENARIOS)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (None, "neither a bundle nor transcripts"),
        ("notes\n", "leaf.txt: not a transcript"),
        ("### sitesweep transcript 1\n### platform: os11\n", "leaf.txt: header 'platform'"),
    ],
)
def test_a_folder_that_is_no_lab(text, complaint, tmp_path):
    if text:
        (tmp_path / "leaf.txt").write_text(text)
    result = invoke("rehearse", tmp_path, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_a_folder_that_holds_something_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert invoke("rehearse", "-o", tmp_path).exit_code == 2
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_sweep_that_lab_prints_reads_case_d_and_exits_0(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "lab", "case-d", "-o", tmp_path / "my lab"],
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as lab:
        try:
            printed = next(line for line in lab.stdout if "sitesweep sweep" in line)
            setting, _, *arguments = shlex.split(printed)
            env = dict([setting.split("=")], HOME=tmp_path)
            sweep = sitesweep(*arguments, cwd=tmp_path, env=env)
        finally:
            lab.send_signal(signal.SIGINT)
        assert (lab.wait(30), lab.stderr.read()) == (0, "")
    assert sweep.returncode == 0, sweep.stdout
