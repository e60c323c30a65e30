import io
import re
import subprocess
from dataclasses import fields, replace

import pytest
from rich.console import Console

from sitesweep.reports.heading import Heading
from sitesweep.reports.markdown_report import report_markdown
from sitesweep.reports.terminal.assessment import assessment_text, print_assessment
from sitesweep.reports.terminal.screen import Screen
from sitesweep.rules.assessment import ChangedFinding
from tests.support.assessed import assessed
from tests.support.cli import sitesweep
from tests.support.lab import altered, rehearsed, scenario_device
from tests.support.needs import ROOT, program
from tests.support.synthetic.scenarios import large_site

SUDOERS = "fae ALL=(root) NOPASSWD: " + ", ".join(f"/opt/{n}/racadm getsysinfo" for n in range(9))


def on_a_terminal(monkeypatch, capsys, assessment, **environment):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"TTY_COMPATIBLE": "1", "TERM": "xterm", **environment}.items():
        monkeypatch.setenv(name, value)
    print_assessment(assessment)
    return capsys.readouterr().out


def explained(terminal):
    console = Console(file=io.StringIO(), force_terminal=terminal, color_system=None, width=100)
    Screen(console).sudoers(SUDOERS, indent=4)
    return console.file.getvalue()


def test_the_default_scenario_is_short_with_gaps_first():
    lines = sitesweep("report", rehearsed()).stdout.splitlines()
    assert max(map(len, lines)) <= 100 and len(lines) < 120
    table = lines.index(next(line for line in lines if line.startswith("Versions")))
    assert lines[table + 2].split() == ["older", "Cumulus", "Linux", "leaf02", "5.13.1", "5.18.1"]
    assert "Dell support" in lines[table + 3]


def test_like_devices_fold_into_one_line(tmp_path):
    dead = [
        altered(scenario_device("gpu01"), device=f"dead{n}", failure=f"192.0.2.{n}: no route")
        for n in range(1, 10)
    ]
    text = assessment_text(assessed([*large_site(14, 1), *dead], tmp_path / "site").assessment)
    [line] = [line for line in text.splitlines() if "40.50.1002  40.50.1002" in line]
    assert "14 hosts (112 cards)" in line
    assert "dead1, dead2, dead3 and 6 more: not read at all" in text
    assert text.count("no route") == 1


def test_isolation_comes_first(case_a):
    failures = (
        assessment_text(case_a.assessment)
        .partition("What is unsupported or at risk")[2]
        .splitlines()
    )
    assert failures[1].startswith("blocker")
    assert failures[1].endswith("(unsupported)  [backend-isolation]")


def test_what_a_change_turns_comes_before_the_versions():
    change = ("check", ROOT / "examples" / "upgrade.yaml", "--on", rehearsed("case-b"))
    before_versions = sitesweep(*change).stdout.partition("Versions")[0]
    broken = before_versions.partition("Broken by this change")[2].partition("\n\n")[0]
    assert "[backend-nos-pin]" in broken


def test_notices_go_to_the_error_stream(case_a, capsys):
    print_assessment(replace(case_a.assessment, notices=["It was never sealed."]))
    printed = capsys.readouterr()
    assert printed.err == "NOTICE: It was never sealed.\n" and "sealed" not in printed.out


def test_colour_is_for_a_terminal_that_wants_it(case_a, monkeypatch, capsys):
    assert "\x1b[1;31m" in on_a_terminal(monkeypatch, capsys, case_a.assessment)
    assert "\x1b" not in on_a_terminal(monkeypatch, capsys, case_a.assessment, NO_COLOR="1")


@pytest.mark.parametrize("columns", [40, 80])
def test_a_narrow_terminal_loses_nothing(case_a, monkeypatch, capsys, columns):
    text = on_a_terminal(monkeypatch, capsys, case_a.assessment, NO_COLOR="1", COLUMNS=str(columns))
    assert max(map(len, text.splitlines())) <= columns
    assert all(row.found in text for row in case_a.assessment.versions if row.found)


def test_one_wide_row_does_not_cost_80_columns_the_table(case_a, monkeypatch, capsys):
    wide = replace(case_a.assessment.versions[0], expected="5.18.1 or 5.9.1", found="1" * 20)
    assessment = replace(case_a.assessment, versions=[wide, *case_a.assessment.versions[1:]])
    text = on_a_terminal(monkeypatch, capsys, assessment, NO_COLOR="1", COLUMNS="80")
    assert re.search("status +component +devices +found +expected", text)


def test_a_console_without_unicode_gets_ascii(case_a):
    result = sitesweep("report", case_a.folder, env={"PYTHONIOENCODING": "ascii"}, new_python=True)
    assert "Versions ---" in result.stdout and "?" not in result.stdout


def test_a_sudoers_line_is_one_line_on_a_terminal():
    assert explained(terminal=True).strip() == SUDOERS


def test_in_a_file_it_fits_and_sudo_reads_it_as_the_same_line():
    def as_sudo_reads(text):
        command = [program("cvtsudoers"), "-f", "json"]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    continued = explained(terminal=False)
    assert max(map(len, continued.splitlines())) <= 100
    assert "/opt/8/racadm getsysinfo" in as_sudo_reads(continued) == as_sudo_reads(f"{SUDOERS}\n")


def test_remedies_that_name_different_switches_are_each_printed(sick):
    fault = next(f for f in sick.assessment.findings if f.rule == "rail-alignment")
    swaps = [
        replace(fault, devices=(leaf,), remedy=f"Swap the cables in {leaf} swp1 and {leaf} swp2.")
        for leaf in ("leaf01", "leaf02")
    ]
    text = assessment_text(replace(sick.assessment, findings=swaps))
    assert all(f"Do: {swap.remedy}" in text for swap in swaps)


def test_each_heading_of_a_change_stands_once(sick):
    faults = {f.rule: f for f in sick.assessment.findings if f.outcome == "fail"}
    turns = [
        ChangedFinding(before=before, **{f.name: getattr(fault, f.name) for f in fields(fault)})
        for fault, before in zip(faults.values(), ("pass", "unknown", "pass"), strict=False)
    ]
    changed = replace(sick.assessment, turns=turns)
    for text in assessment_text(changed), report_markdown(changed, Heading()):
        assert text.count("Broken by this change") == text.count("Fails after this change") == 1
