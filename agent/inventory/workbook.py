"""An XLSX workbook: every visible sheet that has a host column."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.cells import tidy
from sitesweep.inventory.entry import Entry, Remarks
from sitesweep.inventory.table import (
    MOST_CELLS,
    MOST_ROWS,
    Merged,
    Row,
    header_index,
    no_header,
    note_unread,
    table_entries,
)
from sitesweep.inventory.workbook_parts import Faults, cells_without_values, refuse_oversize

_DAMAGE = (
    CalamineError,
    ParseError,
    zipfile.BadZipFile,
    zlib.error,
    RuntimeError,
    EOFError,
    KeyError,
    ValueError,
    OSError,
)


def workbook_entries(data: bytes, name: str, remarks: Remarks) -> Iterator[Entry]:
    sheets = visible_sheets(data, name, remarks)
    starts = {place: header_index(rows) for place, rows in sheets.items()}
    if sheets and all(start is None for start in starts.values()):
        remarks.complain(*(no_header(rows, place) for place, rows in sheets.items()))
        return
    for place, start in starts.items():
        note_unread(sheets[place][:start], place, remarks)
        if start is None:
            remarks.notes.append(f"{place}: not read, since it has no host column")
        else:
            yield from table_entries(sheets[place][start:], place, remarks)


def visible_sheets(data: bytes, name: str, remarks: Remarks) -> dict[str, list[Row]]:
    """The filled rows of each visible sheet."""
    sheets = {}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            refuse_oversize(archive, name)
            faults = cells_without_values(archive)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            place = f"{name}, sheet '{sheet.name}'"
            rows = _rows(workbook.get_sheet_by_name(sheet.name), faults[sheet.name], place)
            if sheet.visible != SheetVisibleEnum.Visible:
                remarks.notes.append(f"{place}: not read, since it is hidden")
                note_unread(rows, place, remarks)
            elif rows:
                sheets[place] = rows
    except _DAMAGE:
        cause = "is damaged, or not an XLSX workbook; save it again as XLSX or CSV"
        raise InputError(f"{name}: {cause}") from None
    return sheets


def _rows(sheet: CalamineSheet, faults: Faults, place: str) -> list[Row]:
    grid = sheet.to_python(skip_empty_area=False)
    # The reader's grid ends at the last value, and a cell beyond it may hold a fault.
    width = max(len(grid[0]) if grid else 1, *(max(row) + 1 for row in faults.values()), 1)
    rows: dict[int, Row] = {}
    for index, cells in enumerate(grid):
        if index in faults or any(cell != "" for cell in cells):
            texts = [*map(_text, cells), *[""] * (width - len(cells))]
            rows[index] = Row(index + 1, texts, faults=faults.get(index, {}))
        if len(rows) > MOST_ROWS:
            raise InputError(f"{place}: is past the limit of {MOST_ROWS:,} filled rows")
    rows |= {i: Row(i + 1, [""] * width, faults=faults[i]) for i in faults if i >= len(grid)}
    merged: dict[int, dict[int, Merged]] = defaultdict(dict)
    area = 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if top not in rows or left >= width:
            continue
        first = Merged(left, rows[top].cells[left], rows[top].faults.get(left))
        down, across = range(top, min(bottom + 1, len(grid))), range(left, min(right + 1, width))
        if (area := area + len(down) * len(across)) > MOST_CELLS:
            raise InputError(f"{place}: is past the limit of {MOST_CELLS:,} merged cells")
        for index, position in product(down, across):
            if (index, position) != (top, left):
                merged[index][position] = first
    return [
        row._replace(merged=merged[index]) if index in merged else row
        for index, row in rows.items()
        if any(row.cells) or row.faults
    ]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return tidy(str(cell)) if cell != "" else ""
