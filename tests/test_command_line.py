import subprocess
import sys

import pytest
from click.testing import CliRunner

from sitesweep.cli.main import COMMANDS, main
from tests.support.cli import sitesweep


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example(name):
    result = CliRunner().invoke(main, [name, "--help"])
    assert f"sitesweep {name}" in result.output.partition("Example")[2]


def test_help_imports_nothing_heavy():
    code = (
        "import sys; from sitesweep.cli.main import main; "
        "main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "rich", "asyncssh", "jinja2", "yaml", "asyncio"}.intersection(loaded)


def test_version():
    assert sitesweep("--version").stdout.startswith("sitesweep, version ")


def test_completion():
    env = {"_SITESWEEP_COMPLETE": "bash_complete", "COMP_WORDS": "sitesweep rep", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, prog_name="sitesweep", env=env).output == "plain,report\n"


def test_a_fault_of_ours_exits_70_and_says_where_the_log_is(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("sitesweep.catalog.load.load_catalog", lambda _: 1 / 0)
    result = CliRunner().invoke(main, ["catalog"])
    [log] = tmp_path.iterdir()
    assert (result.exit_code, "Traceback" in result.output) == (70, False)
    assert str(log) in result.stderr
    assert "ZeroDivisionError" in log.read_text()


@pytest.mark.parametrize(
    ("arguments", "stdin", "status", "words"),
    [
        (("linux", "sudo ofed_info -s", "-"), "OFED-internal-26.07-0.7.7:\n", 0, "26.07-0.7.7"),
        (("linux", "ofed_info -s", "-"), "nothing of the kind\n", 3, '"facts": []'),
        (("linx", "ofed_info -s", "-"), "", 2, "did you mean 'linux'"),
        (("linux", "ofed_inf -s", "-"), "", 2, "did you mean 'ofed_info -s'"),
    ],
)
def test_parse(arguments, stdin, status, words):
    result = sitesweep("parse", *arguments, stdin=stdin)
    assert result.returncode == status
    assert words in result.stdout + result.stderr


def test_a_dash_is_standard_output_and_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command in (["catalog"], ["script", "onefs"]):
        printed = CliRunner().invoke(main, [*command, "-o", "-"]).stdout
        assert printed == CliRunner().invoke(main, command).stdout
    assert not list(tmp_path.iterdir())
