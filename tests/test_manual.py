"""The manual's commands and examples work as written."""

import re
import shlex
import shutil
import subprocess

import pytest

from sitesweep.evidence.transcript import write_transcript
from sitesweep.inventory.load import load_inventory
from tests.support.cli import sitesweep
from tests.support.lab import rehearsed, running_lab, scenario_device
from tests.support.needs import ROOT, program
from tests.support.sites import checked

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def run_page(page, scenario, folder, new_python=False):
    """The page's inventory.csv is the lab's, so that only loopback is contacted."""
    results = {}
    lines = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("sitesweep ")
    ]
    assert commands
    with running_lab(scenario) as lab:
        lab.write_inventory(folder)
        (folder / ".ssh").mkdir()
        lab.write_known_hosts(folder / ".ssh" / "known_hosts")
        for command in commands:
            env = lab.variables | {"HOME": folder, "USERPROFILE": folder}
            result = sitesweep(*command, cwd=folder, env=env, new_python=new_python)
            judges = command[0] in ("sweep", "check", "report", "import", "merge", "diff")
            assert result.returncode in ((0, 1, 3) if judges else (0,)), (command, result.stderr)
            if "-o" in command:
                assert (folder / command[command.index("-o") + 1]).exists(), command
            results[" ".join(command)] = result
    return results


def test_the_readme(tmp_path):
    (tmp_path / "shown.csv").write_text(blocks("README.md", "csv")[0])
    assert [e.platform for e in load_inventory(tmp_path / "shown.csv")] == ["cumulus", "linux"]
    run_page("README.md", "ai-factory", tmp_path, new_python=True)
    assert (tmp_path / "visit.zip").exists()
    assert list((tmp_path / "cases").glob("*.zip"))


def test_the_readmes_output_is_the_demos():
    printed = sitesweep("report", rehearsed()).stdout.splitlines()
    assert [
        line for line in blocks("README.md", "text")[0].splitlines() if line not in printed
    ] == []


def test_the_walkthrough(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "data.txt").write_bytes(
        write_transcript(scenario_device("data", "no-storage-login"))
    )
    keygen = [program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "id_ed25519"]
    subprocess.run(keygen, check=True)
    results = run_page("docs/walkthrough.md", "no-storage-login", tmp_path)
    assert list((tmp_path / "cases").rglob("*.zip"))
    runbook = (tmp_path / "runbook.html").read_text("utf-8")
    assert all(target in runbook for target in ("5.18.1", "40.50.1002", "3.5.0-082", "2.30.7"))
    changes = results["diff before after"]
    assert changes.returncode == 1
    assert blocks("docs/walkthrough.md", "text")[0] in changes.stdout
    [acceptance] = [result for line, result in results.items() if "--as acceptance" in line]
    assert acceptance.returncode == 0


def test_the_page_on_support_cases(tmp_path):
    run_page("docs/cases.md", "flapping-link", tmp_path)
    assert (tmp_path / "cases" / "nvidia.zip").exists()


def test_the_yaml_examples():
    overlay, decisions = blocks("docs/judging.md", "yaml")
    assert checked(blocks("docs/proposals.md", "yaml")[0], overlay=overlay).exit_status == 1
    pair = "".join(
        f"  - {{name: backend0{n}, model: SN5600, nos: 5.18.1, roles: powerscale-backend}}\n"
        for n in (1, 2)
    )
    findings = checked(f"switches:\n{pair}", decisions=decisions).findings
    assert [f.rule for f in findings if f.accepted] == ["backend-nos-pin"]


def test_the_api_example(monkeypatch, tmp_path, capsys):
    shutil.copy(rehearsed().with_suffix(".zip"), tmp_path / "visit.zip")
    monkeypatch.chdir(tmp_path)
    exec(blocks("docs/api.md", "python")[0])
    assert re.search(r"leaf02 switch-nos older b.*5\.13\.1", capsys.readouterr().out)


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
