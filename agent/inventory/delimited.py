"""CSV with any usual separator, and a plain list of hosts."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.cells import tidy
from sitesweep.inventory.entry import MOST_DEVICES, Entry, Remarks
from sitesweep.inventory.no_login import says_script
from sitesweep.inventory.table import (
    MOST_CELLS,
    MOST_ROWS,
    ROWS_ABOVE_HEADER,
    Row,
    header_index,
    known_columns,
    no_header,
    note_unread,
    table_entries,
)

_SEPARATORS = ",;\t| "
_ONE_HOST = re.compile(r"(?>\[[^\[\]]*\]|[^\s,;\[])++")
_ENOUGH_TO_FIND_THE_HEADER = 1 << 18


def delimited_entries(text: str, name: str, remarks: Remarks) -> Iterator[Entry]:
    top = text.lstrip()[:_ENOUGH_TO_FIND_THE_HEADER]
    separator = max(_SEPARATORS, key=lambda separator: _fit(top, separator))
    rows = list(islice(delimited_rows(text, name, separator), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(f"{name}: is past the limit of {MOST_DEVICES:,} devices")
    start = header_index(rows)
    if start is not None:
        if separator == " ":
            remarks.complain(*_gaps(rows[start:], text.expandtabs().split("\n"), name))
        note_unread(rows[:start], name, remarks)
        return table_entries(rows[start:], name, remarks)
    lines = [tidy(line.partition("#")[0]).strip(',;"') for line in text.split("\n")]
    hosts = {number: line for number, line in enumerate(lines, 1) if line}
    odd = [number for number, line in hosts.items() if not _ONE_HOST.fullmatch(line)]
    if odd and (len(odd) * 2 >= len(hosts) or any(known_columns(row) > 1 for row in rows[:5])):
        raise InputError(no_header(rows, name))
    remarks.complain(*(f"{name}, line {n}: a list takes one host to a line" for n in odd))
    for number, line in enumerate(text.split("\n"), 1):
        if number in hosts and says_script(line.partition("#")[2]):
            remarks.complain(
                f"{name}, line {number}: the comment says 'script', but a list has no access "
                "column; start with the header host,access"
            )
    listed = sorted(hosts.keys() - set(odd))
    return (Entry(f"{name}, line {number}", {"host": hosts[number]}) for number in listed)


def _gaps(rows: list[Row], lines: list[str], name: str) -> Iterator[str]:
    """Complain of rows that lack a cell. Between spaces, only the alignment can show that."""
    header, *body = rows
    starts = [word.start() for word in re.finditer(r"\S+", lines[header.number - 1])]
    for row in body:
        last = lines[row.number - 1].rfind(row.cells[-1])
        is_short = 1 < len(row.cells) < len(starts) and not row.is_comment
        if is_short and last != starts[len(row.cells) - 1]:
            yield f"{name}, row {row.number}: a cell is missing; write - for an empty one"


def _fit(text: str, separator: str) -> int:
    """How many of our columns this separator finds in one row."""
    rows = first_rows(text, separator, 2 * ROWS_ABOVE_HEADER)
    start = header_index(rows)
    if separator == " ":
        # Any sentence has spaces: only a row of nothing but headings counts.
        whole = start is not None and known_columns(rows[start]) == len(rows[start].cells)
        return known_columns(rows[start or 0]) - 1 if whole else 0
    best = max((known_columns(row) for row in rows if not row.is_comment), default=0)
    return best if start is None else known_columns(rows[start])


def first_rows(text: str, separator: str, count: int) -> list[Row]:
    """The first rows, to try a separator on. They end early where it makes the text invalid."""
    rows: list[Row] = []
    with suppress(InputError):
        rows.extend(islice(delimited_rows(text, "", separator), count))
    return rows


def delimited_rows(text: str, name: str, separator: str) -> Iterator[Row]:
    """The filled rows of the text, with their cells tidied."""
    lines = (line.strip(" \n") + "\n" for line in io.StringIO(text))
    # A quote in a comment must not open a cell.
    lines = (line.replace('"', "") if line.startswith("# ") else line for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number, count = 1, 0
    try:
        for cells in reader:
            if not any(cells):
                number = reader.line_num + 1
                continue
            if (count := count + len(cells)) > MOST_CELLS:
                raise InputError(f"{name}, row {number}: past the limit of {MOST_CELLS:,} cells")
            if any("\n" in cell and _swallows_rows(cell, cells, separator) for cell in cells):
                raise InputError(f"{name}, row {number}: a quote opens here and is not closed")
            tidied = [tidy(cell) for cell in cells]
            if any(cell.strip("-:=+") for cell in tidied):
                yield Row(number, tidied)
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, row {number}: not valid CSV: {error}") from None


def _swallows_rows(cell: str, cells: list[str], separator: str) -> bool:
    """Whether a cell holds whole rows, which means that its closing quote is missing."""
    later = cell.split("\n")[1:]
    runs_to_the_end = cell is cells[-1] and cell.endswith("\n")
    return runs_to_the_end or any(line.count(separator) >= max(2, len(cells) - 1) for line in later)
