"""A point-to-point list: a CSV file or a workbook, with one cable to a row."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, zip_longest

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.text import counted, listing
from sitesweep.inventory.cabling.plan import PlannedCable, PlannedEnd
from sitesweep.inventory.cells import is_nothing
from sitesweep.inventory.columns import heading_word
from sitesweep.inventory.delimited import delimited_rows, first_rows
from sitesweep.inventory.entry import Remarks
from sitesweep.inventory.table import (
    ERROR_VALUE,
    MOST_COLUMNS,
    MOST_ROWS,
    ROWS_ABOVE_HEADER,
    Row,
    unmerged,
)

_SIDES = {
    "a": "(?:side|end)?(?:from|source|src|local|a)(?:side|end)?",
    "z": "(?:side|end)?(?:to|destination|dest|dst|target|remote|peer|z|b)(?:side|end)?",
}
_DEVICE = "(?:device|node|host|switch|server|system)(?:name)?|name"
_PORT = "(?:port|interface|intf|iface)(?:name|id|no|number)?"
_PARTS = {"device": _DEVICE, "port": _PORT, "end": f"(?:(?:{_DEVICE})(?:and)?(?:{_PORT}))?"}
_HEADING = re.compile(
    "|".join(
        f"(?P<{side}_{part}>{where}(?:{what})|(?:{what}){where})"
        for side, where in _SIDES.items()
        for part, what in _PARTS.items()
    )
)
_BETWEEN_DEVICE_AND_PORT = re.compile(r"\s+-\s+|[\s:/]+")
_NUMBER = re.compile("[0-9]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?-[A-Z][a-z]{2}")
_UNUSED = ("spare", "unused", "reserved", "empty", "tbd")
_NO_HEADER = (
    "no header names both ends; start with one like From Device,From Port,To Device,To Port"
)

Columns = dict[str, list[int]]
"""The positions of `a_device`, `a_port` and `a_end` (both in one cell), and likewise for `z`."""


def delimited_cables(text: str, name: str, remarks: Remarks) -> Iterator[PlannedCable]:
    fitting = (s for s in ",;\t|" if _has_header(first_rows(text, s, ROWS_ABOVE_HEADER + 1)))
    separator = next(fitting, ",")
    rows = list(islice(delimited_rows(text, name, separator), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(f"{name}: is past the limit of {MOST_ROWS:,} filled rows")
    return sheet_cables({name: rows}, remarks)


def sheet_cables(sheets: Mapping[str, list[Row]], remarks: Remarks) -> Iterator[PlannedCable]:
    """The cables of every sheet that has a header."""
    others = [place for place, rows in sheets.items() if not _has_header(rows)]
    if len(others) == len(sheets):
        remarks.complain(*(f"{place}: {_NO_HEADER}" for place in others))
        return
    for place, rows in sheets.items():
        if place in others:
            remarks.notes.append(f"{place}: not read, since no header names both ends")
        else:
            yield from _cables(rows, place, remarks)


def _has_header(rows: Sequence[Row]) -> bool:
    return any(columns for _, columns in islice(_with_headers(rows), ROWS_ABOVE_HEADER + 1))


def _with_headers(rows: Sequence[Row]) -> Iterator[tuple[Row, Columns | None]]:
    """Each row, with its columns if it is a header. More headers may follow the first."""
    above: list[str] = []
    current: Columns = {}
    for row in rows:
        cells = row.cells[:MOST_COLUMNS]
        # A cable's row may hold `A` and `B` too, but its ports have numbers.
        is_cable = any(_NUMBER.search(_cell(row, each[0])) for each in current.values())
        columns = None if is_cable else _columns(cells) or _columns(list(_under(above, cells)))
        yield row, columns
        above, current = cells if columns else [], columns or current


def _under(above: list[str], cells: list[str]) -> Iterator[str]:
    """The headings of a header of two rows, in which `From` spans `Device` and `Port`."""
    span = ""
    for upper, lower in zip_longest(above, cells, fillvalue=""):
        span = upper or span
        yield lower and f"{span} {lower}"


def _columns(headings: list[str]) -> Columns | None:
    """The columns, if the headings name both ends. A bare `Port` is of the end before it."""
    columns: Columns = {}
    side = None
    for position, heading in enumerate(headings):
        if column := _column(heading) or (side and _column(f"{side} {heading}")):
            side = column[0]
            if heading:
                columns.setdefault(column, []).append(position)
    is_whole = all({f"{side}_device", f"{side}_end"} & columns.keys() for side in _SIDES)
    return columns if is_whole else None


@lru_cache(maxsize=1024)
def _column(heading: str) -> str | None:
    match = _HEADING.fullmatch(heading_word(heading))
    return match.lastgroup if match else None


def _cables(rows: Sequence[Row], place: str, remarks: Remarks) -> Iterator[PlannedCable]:
    columns, width, skipped = None, 0, []
    for row, header in _with_headers(rows):
        where = f"{place}, row {row.number}"
        if header:
            columns, width = header, len(row.cells)
            for first, second, *_ in (each for each in header.values() if each[1:]):
                raise InputError(
                    f"{where}: columns {first + 1} and {second + 1} have headings that mean "
                    "the same; rename one"
                )
        elif columns is None or row.is_comment:
            continue
        elif fault := _fault(row := unmerged(row), columns, width):
            remarks.complain(f"{where}: {fault}")
        elif all(map(any, ends := [_end(row, columns, side) for side in _SIDES])):
            yield PlannedCable(ends[0], ends[1], where)
        elif any(map(any, ends)):
            skipped.append(row.number)
    if skipped:
        which = f"{counted(len(skipped), 'row')} with only one end ({listing(skipped, 5)})"
        remarks.notes.append(f"{place}: not read: {which}")


def _fault(row: Row, columns: Columns, width: int) -> str | None:
    if any(row.cells[width:]):
        return f"more cells than the header's {width}; put quotes around a value with a separator"
    for [position] in columns.values():
        text = _cell(row, position)
        if fault := row.faults.get(position) or (ERROR_VALUE.match(text) and "an error"):
            return f"column {position + 1} holds {fault}; type its value"
        if _DATE.fullmatch(text):
            return f"column {position + 1} holds a date; format it as text, and type it again"
    return None


def _end(row: Row, columns: Columns, side: str) -> PlannedEnd:
    [device] = columns.get(f"{side}_device") or columns[f"{side}_end"]
    if port := columns.get(f"{side}_port"):
        return PlannedEnd(_cell(row, device), _cell(row, port[0]))
    name, *rest = _BETWEEN_DEVICE_AND_PORT.split(_cell(row, device), maxsplit=1)
    return PlannedEnd(name, "".join(rest))


def _cell(row: Row, position: int) -> str:
    text = "".join(row.cells[position : position + 1])
    return "" if is_nothing(text) or text.casefold() in _UNUSED else text
