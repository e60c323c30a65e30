"""Supplied text past a limit is refused before any of it is parsed."""

import pytest

from sitesweep.collectors.platforms import NAMES, identify, platform_named
from sitesweep.evidence.layout import unused
from sitesweep.evidence.supplied.shell_line import is_known
from sitesweep.evidence.text_limits import MOST
from sitesweep.inputs.files import LARGEST_FILE
from tests.support.bundles import run
from tests.support.cli import sitesweep

LOG = "fae@gpu{0}:~$ hostname\ngpu{0}\n"
TRANSCRIPT = (
    "### sitesweep transcript 1\n### device: gpu{0}\n### platform: linux\n"
    "### command hostname\ngpu{0}\n### exit 0\n"
)
UNCERTAIN = "gpu0# hostname\ngpu0\ngpu0# ls {}\n"


@pytest.mark.parametrize(
    ("command", "form", "what", "limit"),
    [
        ("import", LOG, "lines", 6),
        ("import", LOG, "commands", 3),
        ("import", LOG, "devices", 3),
        ("import", UNCERTAIN, "commands", 6),
        *((command, TRANSCRIPT, "lines", 18) for command in ("import", "rehearse")),
        *((command, TRANSCRIPT, "commands", 3) for command in ("import", "rehearse")),
        *((command, TRANSCRIPT, "devices", 3) for command in ("import", "rehearse")),
    ],
)
def test_text_is_read_at_a_limit_and_refused_past_it(
    tmp_path, monkeypatch, command, form, what, limit
):
    sent = tmp_path / "sent.txt"
    sent.write_text("".join(map(form.format, range(3))))
    monkeypatch.setitem(MOST, what, limit)
    assert run(command, sent, "-o", tmp_path / "at").exit_code != 2
    monkeypatch.setitem(MOST, what, limit - 1)
    monkeypatch.setattr("sitesweep.evidence.supplied.gather.platform_of", None)
    result = run(command, sent, "-o", tmp_path / "past")
    assert result.exit_code == 2
    assert f"sent.txt: goes past the limit of {limit - 1} {what}" in result.stderr
    assert not list(tmp_path.glob("past*"))


@pytest.mark.parametrize("what", ["commands", "devices"])
@pytest.mark.parametrize("command", ["import", "rehearse"])
def test_commands_and_devices_count_over_all_files(tmp_path, monkeypatch, command, what):
    files = [tmp_path / f"{number}.txt" for number in range(3)]
    for file in files:
        file.write_text(TRANSCRIPT.format(file.stem))
    monkeypatch.setitem(MOST, what, 2)
    result = run(command, *(files if command == "import" else [tmp_path]), "-o", tmp_path / "out")
    assert (result.exit_code, f"limit of 2 {what}" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("part", "count", "limit"),
    [("x", LARGEST_FILE + 1, "16 MB"), ("\n", MOST["lines"] + 1, "2,000,000 lines")],
)
def test_parse_refuses_long_input_and_never_reads_only_its_start(part, count, limit):
    result = sitesweep("parse", "linux", "hostname", "-", stdin=part * count)
    assert (result.returncode, f"limit of {limit}" in result.stderr) == (2, True)


def test_a_repeated_file_name_is_numbered_without_trying_the_earlier_numbers():
    tried = []

    class Taken(dict):
        def __contains__(self, name):
            tried.append(name)
            return super().__contains__(name)

    taken = Taken({"ls.3.txt": 1})
    names = [unused("ls", taken, ".txt") for _ in range(100)]
    assert (names[:4], len(set(names))) == (["ls", "ls.2", "ls.4", "ls.5"], 100)
    assert len(tried) < 300


def test_the_quick_test_for_a_known_command_agrees_with_identify():
    commands = [c for p in map(platform_named, NAMES) for c in (*p.commands, *p.read_only)]
    for line in (command.example().line for command in commands):
        for typed in (line, f"sudo {line}", f"{line} | grep x", line[:-1], f"x{line}"):
            assert is_known(typed) == any(identify(name, typed) for name in NAMES), typed
