import csv
import subprocess
from dataclasses import replace

import openpyxl
import pytest

from sitesweep.reports.tables.sheets import lines, sheets
from tests.support.needs import program

TRICKY = ("5.10", "=cmd()", "007", "1e3", "2026-09", "https://example.com/", "<r><t>x</t></r> ")


@pytest.fixture(scope="module")
def tricky(factory):
    rows = factory.assessment.versions
    versions = [*rows, *(replace(rows[0], found=text) for text in TRICKY)]
    return replace(factory, assessment=replace(factory.assessment, versions=versions))


@pytest.fixture(scope="module")
def path(tricky, tmp_path_factory):
    return tricky.written(tmp_path_factory.mktemp("workbook") / "site.xlsx")


def test_each_sheet_has_a_frozen_header_and_a_filter(path):
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Versions", "Findings", "Cards", "Ports", "About"]
    for sheet in book:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)


def test_versions_are_text_and_the_flapping_link_comes_first(path):
    book = openpyxl.load_workbook(path)
    found = {cell.value: cell.data_type for cell in book["Versions"]["D"]}
    assert {found[text] for text in TRICKY} == {"s"}
    first = dict(zip(*book["Ports"].iter_rows(max_row=2, values_only=True), strict=True))
    assert (first["flaps"], first["errors"]) == (214, 18_407)


def test_libreoffice_reads_the_same_values(tricky, path, tmp_path):
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = ("--headless", "--convert-to", every_sheet, "--outdir", tmp_path, path)
    subprocess.run([program("soffice"), profile, *convert], check=True, capture_output=True)
    for table in sheets(tricky.assessment):
        text = (tmp_path / f"site-{table.title}.csv").read_text(encoding="utf-8")
        assert list(csv.reader(text.splitlines())) == [list(map(str, row)) for row in lines(table)]
