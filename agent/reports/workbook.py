"""The XLSX form. Text is written as text, so `5.10` stays `5.10` and `=cmd()` never runs."""

import io
from collections.abc import Iterable
from typing import Any

import xlsxwriter

from sitesweep.inputs.text import printable
from sitesweep.reports.digest import Digest
from sitesweep.reports.heading import Heading
from sitesweep.reports.provenance import basis, read_on
from sitesweep.reports.tables.sheets import Line, lines, sheets
from sitesweep.reports.wording import some
from sitesweep.rules.assessment import MISMATCHES, Assessment

_WIDEST_COLUMN = 60
_LONGEST_CELL = 32_767
_EXACT_IN_EXCEL = 10**15
_FILLS = dict.fromkeys((*MISMATCHES, "fail"), "#FBE3E1") | dict.fromkeys(
    ("unreadable", "undecided", "unknown"), "#FDF1D6"
)


def workbook(assessment: Assessment, heading: Heading) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": "Site report", "author": printable(heading.author or "")})
        for table in sheets(assessment):
            _add_sheet(book, table.title, lines(table))
        _add_sheet(book, "About", _about(assessment, heading))
    return file.getvalue()


def _about(assessment: Assessment, heading: Heading) -> list[Line]:
    digest = Digest(assessment)
    said = [
        ("item", "text"),
        *heading.labelled,
        *(("Notice", notice) for notice in assessment.notices),
        ("Read on", read_on(assessment) or "a proposal; no device was read"),
        ("Result", digest.headline),
        ("Coverage", digest.coverage),
        *(
            (change, group.first.title)
            for change, groups in digest.turns.items()
            for group in groups
        ),
        *(
            ("Not read", f"{d.name}: {d.reason}")
            for d in assessment.devices
            if d.status == "unread"
        ),
        *(
            ("Not checked", f"{digest.checks([n.rule])} on {some(n.devices)}: {n.reason}")
            for n in assessment.not_checked
        ),
        *(("Sources", sentence) for sentence in basis(assessment)),
    ]
    if assessment.stack.quote:
        said.append(("The validated stack's document", f'"{assessment.stack.quote}"'))
    return [list(pair) for pair in said]


def _add_sheet(book: Any, title: str, content: Iterable[Line]) -> None:
    header, *rows = content
    sheet = book.add_worksheet(title)
    bold = book.add_format({"bold": True, "bg_color": "#1F2A37", "font_color": "white"})
    # The text format keeps a version as it is when someone edits the cell, too.
    text = book.add_format({"num_format": "@"})
    filled = {w: book.add_format({"num_format": "@", "bg_color": c}) for w, c in _FILLS.items()}
    for column, name in enumerate(header):
        sheet.write_string(0, column, name, bold)
        longest = max((len(str(row[column])) for row in rows), default=0)
        sheet.set_column(column, column, min(max(longest + 2, len(str(name)) + 4), _WIDEST_COLUMN))
    for number, row in enumerate(rows, 1):
        for column, value in enumerate(row):
            if not isinstance(value, str) and abs(value) < _EXACT_IN_EXCEL:
                sheet.write_number(number, column, value)
            elif value:
                sheet.write_string(number, column, _text(str(value)), filled.get(str(value), text))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows), len(header) - 1)
    sheet.set_landscape()
    sheet.repeat_rows(0)


def _text(value: str) -> str:
    text = printable(value)
    # xlsxwriter copies a string of this shape into the file as XML.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 6]} (cut)"
