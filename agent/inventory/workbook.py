"""An XLSX workbook: every visible sheet that has a host column."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.entry import Entry, Remarks
from sitesweep.inventory.table import Row, header_index, no_header, table_entries, tidy

LARGEST_UNPACKED = 64 << 20
MOST_CELLS = 2_000_000

_FILLED_CELL = re.compile(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]+)([0-9]+)["'][^<>/]{0,200}>""")
_DAMAGED = "is damaged, or not an XLSX workbook; save it again as XLSX or CSV"


def workbook_entries(data: bytes, name: str, remarks: Remarks) -> Iterator[Entry]:
    _refuse_oversize(data, name)
    sheets = _sheets(data, name, remarks)
    starts = {place: header_index(rows) for place, rows in sheets.items()}
    if sheets and all(start is None for start in starts.values()):
        raise InputError(*(no_header(rows, place) for place, rows in sheets.items()))
    for place, start in starts.items():
        if start is None:
            remarks.notes.append(f"{place}: not read, since it has no host column")
        else:
            yield from table_entries(sheets[place][start:], place, remarks)


def _sheets(data: bytes, name: str, remarks: Remarks) -> dict[str, list[Row]]:
    sheets = {}
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for sheet in workbook.sheets_metadata:
            place = f"{name}, sheet '{sheet.name}'"
            if sheet.visible != SheetVisibleEnum.Visible:
                remarks.notes.append(f"{place}: not read, since it is hidden")
                continue
            grid = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            rows = (Row(number, list(map(_text, cells))) for number, cells in enumerate(grid, 1))
            sheets[place] = [row for row in rows if any(row.cells)]
    except CalamineError:
        raise InputError(f"{name}: {_DAMAGED}") from None
    return {place: rows for place, rows in sheets.items() if rows}


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return tidy(str(cell)) if cell != "" else ""


def _refuse_oversize(data: bytes, name: str) -> None:
    """The reader unpacks whole parts, and fills the rectangle up to the farthest cell."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(f"{name}: {_DAMAGED}")
            if sum(part.file_size for part in parts) > LARGEST_UNPACKED:
                raise InputError(f"{name}: unpacks past the limit of {LARGEST_UNPACKED >> 20} MB")
            cells = 0
            for part in parts:
                with archive.open(part) as stream:
                    cells += _area(stream.read(LARGEST_UNPACKED))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise InputError(f"{name}: {_DAMAGED}") from None
    if cells > MOST_CELLS:
        raise InputError(
            f"{name}: spans more than the limit of {MOST_CELLS:,} cells; "
            "delete stray cells far from the list, or save the list as CSV"
        )


def _area(xml: bytes) -> int:
    rows = columns = 0
    for cell in _FILLED_CELL.finditer(xml):
        column = 0
        for letter in cell[1].upper()[:5]:
            column = column * 26 + letter - ord("@")
        rows, columns = max(rows, int(cell[2][:12])), max(columns, column)
    return rows * columns
