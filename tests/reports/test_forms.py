import csv
import json
import re
import shutil

import pytest

from sitesweep.inputs.errors import InputError
from sitesweep.lab.sources import scenario_transcripts
from sitesweep.reports.forms import emit
from sitesweep.reports.heading import Heading
from tests.support.assessed import Assessed, assessed
from tests.support.cli import sitesweep
from tests.support.lab import scenario_device

OVERLAY = """
rules:
  backend-isolation: {quote: A sentence that a user pasted.}
"""
DECISION = """
decisions:
  - {rule: stack-drift, devices: leaf02, component: switch-nos, version: 5.13.1, pin: 5.18.1,
     role: ai-fabric, accepted_by: the network team, date: 2026-10-01}
"""


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.json", b"{"),
        ("r.HTML", b"<!doctype html>"),
        ("r.md", b"# Site report"),
        ("r.csv", b"device,component"),
        ("r.xlsx", b"PK"),
        ("r.txt", b"Site read on"),
    ],
)
def test_the_ending_picks_the_form(case_a, tmp_path, name, start):
    assert case_a.written(tmp_path / "new" / name).read_bytes().startswith(start)


def test_as_outranks_the_ending(case_a, tmp_path):
    assert json.loads(case_a.written(tmp_path / "r.md", "json").read_text())["format"] == 1


def test_csv_into_a_folder_gives_all_four_tables(case_a, tmp_path):
    folder = case_a.written(tmp_path / "tables", "csv")
    tables = {p.stem: list(csv.DictReader(p.read_text().splitlines())) for p in folder.iterdir()}
    assert sorted(tables) == ["cards", "findings", "ports", "versions"]
    assert len(tables["versions"]) == len(case_a.assessment.versions)
    assert len(tables["cards"]) == 4 * 8
    assert tables["findings"][0]["rule"] == "backend-isolation"


@pytest.mark.parametrize("form", ["table", "json", "html", "markdown"])
def test_every_form_states_its_basis_and_a_pasted_quote(case_a, tmp_path, form):
    (overlay := tmp_path / "quotes.yaml").write_text(OVERLAY)
    written = case_a.judged_by(overlays=[overlay]).written(tmp_path / "out", form)
    text = " ".join(written.read_text(encoding="utf-8").split())
    for phrase in (
        "Spectrum-X 2.3.1 (September 2026, 1 month before",
        "we know the versions of 8 of",
        "quotes.yaml",
        "second-hand",
        "our own advice",
        "A sentence that a user pasted.",
    ):
        assert phrase in text
    assert str(tmp_path) not in text


@pytest.mark.parametrize("form", ["table", "html", "markdown"])
def test_an_accepted_finding_stays_with_its_decision(factory, tmp_path, form):
    (decisions := tmp_path / "decisions.yaml").write_text(DECISION)
    text = factory.judged_by(decisions=decisions).written(tmp_path / "out", form).read_text("utf-8")
    assert "Accepted by the network team on 2026-10-01; in place of 5.18.1" in text
    assert "1 of 12 devices is not on the validated versions" in " ".join(text.split())


def test_a_back_end_switch_never_shares_the_advice_to_upgrade(tmp_path):
    devices = [*scenario_transcripts("case-b"), scenario_device("leaf02")]
    site = assessed(devices, tmp_path / "site")
    for form in ("table", "html", "markdown"):
        text = site.written(tmp_path / form, form).read_text("utf-8")
        assert re.search(r"backend01 and backend02\W+Do not change it", text)
        assert re.search(r"Upgrade Cumulus Linux on leaf02 from", text)


@pytest.mark.parametrize("form", ["html", "markdown"])
def test_the_heading_is_filled(case_a, tmp_path, form):
    heading = {"customer": "Example Corp", "site": "Hall 2", "case": "SR 1234", "author": "Field"}
    text = case_a.written(tmp_path / "out", form, **heading).read_text(encoding="utf-8")
    assert all(value in text for value in heading.values())


@pytest.mark.parametrize(
    "name", ["", "manifest.json", "journal.jsonl", "SHA256SUMS", "report.html", "evidence/new.txt"]
)
def test_output_never_lands_on_a_bundle(case_a, name):
    with pytest.raises(InputError, match=r"bundle|input"):
        case_a.written(case_a.folder / name, "json")


def test_output_never_lands_on_the_zip_or_through_a_link(case_a, tmp_path):
    with pytest.raises(InputError, match="zip"):
        case_a.written(case_a.folder.with_suffix(".zip"), "json")
    (link := tmp_path / "link.json").symlink_to(case_a.folder / "manifest.json")
    with pytest.raises(InputError, match="part of a bundle"):
        case_a.written(link)


def test_a_new_file_in_a_sealed_bundle_gets_a_warning(case_a, tmp_path, capsys):
    copy = Assessed(shutil.copytree(case_a.folder, tmp_path / "visit"), case_a.assessment)
    assert copy.written(copy.folder / "ticket.md").exists()
    assert "lies in a sealed bundle" in capsys.readouterr().err


def test_output_never_lands_on_an_input(case_a, tmp_path):
    (overlay := tmp_path / "quotes.yaml").write_text(OVERLAY)
    result = sitesweep("report", case_a.folder, "--catalog", overlay, "-o", overlay)
    assert (result.returncode, overlay.read_text()) == (2, OVERLAY)
    assert "is an input of this command" in result.stderr


@pytest.mark.parametrize(
    ("form", "output", "complaint"),
    [
        ("xlsx", None, "needs a file"),
        (None, "r.pdf", "writes no .pdf"),
        ("upgrade", "runbook.xlsx", "HTML or Markdown"),
        ("html", ".", "is a folder"),
        ("case", "cases", "a proposal has none"),
    ],
)
def test_what_cannot_be_written_is_said(case_a, tmp_path, form, output, complaint):
    with pytest.raises(InputError, match=complaint):
        emit(case_a.assessment, form, output and tmp_path / output, None, Heading())


@pytest.mark.parametrize("form", ["note", "qualification"])
def test_a_released_document_is_still_written_under_any_name(case_a, tmp_path, capsys, form):
    emit(case_a.assessment, form, tmp_path / "document.pdf", None, Heading())
    assert (tmp_path / "document.pdf").read_text().startswith("# ")
    assert "It is written as Markdown" in capsys.readouterr().err
