"""Rows of cells, from a CSV file or a sheet, as entries."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sitesweep.inventory.addresses import is_ip_address
from sitesweep.inventory.cells import accepts
from sitesweep.inventory.columns import (
    ADDRESS,
    HOSTNAME,
    Header,
    column_of,
    misspelt,
    names_a_host,
    read_header,
)
from sitesweep.inventory.entry import Entry, Remarks
from sitesweep.inventory.words import squeezed

ROWS_ABOVE_HEADER = 50
MOST_COLUMNS = 500


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def is_comment(self) -> bool:
        """`#` alone heads a column of row numbers, and `#1` is a name."""
        first = self.cells[0]
        if first == "#":
            return not names_a_host(self.cells[:MOST_COLUMNS])
        return first.startswith("#") and not first[1:].isdigit()


def header_index(rows: Sequence[Row]) -> int | None:
    """A title or a summary may say `Hosts` too, so a row with a second heading wins."""
    top = [(index, row) for index, row in enumerate(rows) if not row.is_comment]
    scores = {
        index: known_columns(row)
        for index, row in top[:ROWS_ABOVE_HEADER]
        if names_a_host(row.cells[:MOST_COLUMNS])
    }
    if scores:
        return max(scores, key=lambda index: min(scores[index], 2))
    commented = rows and all(map(column_of, rows[0].cells[:MOST_COLUMNS]))
    return 0 if commented and len(rows[0].cells) > 1 and names_a_host(rows[0].cells) else None


def known_columns(row: Row) -> int:
    return len({column_of(cell) for cell in row.cells[:MOST_COLUMNS] if cell} - {None})


def no_header(rows: Sequence[Row], place: str) -> str:
    """The complaint. It quotes no cell but a near miss, since a cell may be a password."""
    rows = [row for row in rows if not row.is_comment][:ROWS_ABOVE_HEADER]
    for row in rows:
        for cell in row.cells[:MOST_COLUMNS]:
            if cell.isalpha() and misspelt(cell) in ("host", HOSTNAME):
                return f"{place}, row {row.number}: unknown column '{cell}': did you mean 'host'?"
    number = max(rows, key=known_columns).number if rows else 1
    return f"{place}, row {number}: no 'host' column; start with a header like name,host,platform"


def table_entries(rows: Sequence[Row], place: str, remarks: Remarks) -> Iterator[Entry]:
    """`rows` starts at a header. A sheet may hold more tables below, each with its own."""
    starts = [0, *(index for index, row in enumerate(rows) if index and _is_header(row))]
    for start, end in pairwise((*starts, len(rows))):
        yield from _one_table(rows[start:end], place, remarks)


def _is_header(row: Row) -> bool:
    return not row.is_comment and names_a_host(row.cells[:MOST_COLUMNS]) and known_columns(row) > 1


def _one_table(rows: Sequence[Row], place: str, remarks: Remarks) -> Iterator[Entry]:
    headings = rows[0].cells
    if len(headings) > MOST_COLUMNS:
        remarks.complaints.append(f"{place}: is past the limit of {MOST_COLUMNS} columns")
        return
    header = read_header(headings)
    _settle_host_column(header, rows)
    _settle_platform_column(header, rows)
    remarks.complaints += [f"{place}, row {rows[0].number}: {fault}" for fault in header.faults]
    remarks.saw_password |= header.has_password
    if header.ignored:
        remarks.notes.append(f"{place}: columns not used: {', '.join(header.ignored)[:200]}")
    for row in rows[1:]:
        where = f"{place}, row {row.number}"
        if row.is_comment and row.cells[0][1:2].strip() and any(row.cells[1:]):
            remarks.notes.append(f"{where}: passed over, since it starts with #")
        if row.is_comment or row.cells == headings:
            continue
        if any(row.cells[len(headings) :]):
            remarks.complaints.append(
                f"{where}: more cells than the header's {len(headings)}; "
                "put quotes around a value that holds the separator"
            )
        elif cells := _cells(header, row):
            slipped = header.has_password and len(row.cells) < len(headings)
            yield Entry(where, cells, may_hold_password=slipped)


def with_host_and_name(cells: dict[str, str]) -> dict[str, str]:
    """Of `Hostname` and `IP Address`, the first names the device and the second reaches it."""
    hostname, address = cells.pop(HOSTNAME, None), cells.pop(ADDRESS, None)
    if address:
        cells.setdefault("host", address)
    if hostname:
        cells.setdefault("name" if "host" in cells else "host", hostname)
    return cells


def _settle_host_column(header: Header, rows: Sequence[Row]) -> None:
    """`Host` beside `IP Address` is the name, unless there is a name or it holds addresses."""
    positions = header.positions
    if "host" not in positions or ADDRESS not in positions:
        return
    cells = [_cells(header, row) for row in rows[1:]]
    if positions.keys() & {"name", HOSTNAME} or any(
        is_ip_address(row.get("host", "").partition(":")[0]) for row in cells
    ):
        header.ignored.append(rows[0].cells[positions.pop(ADDRESS)])
    else:
        positions[HOSTNAME] = positions.pop("host")


def _settle_platform_column(header: Header, rows: Sequence[Row]) -> None:
    """`Type` may mean anything, so it counts only where all its values are platforms."""
    for heading in header.ignored if "platform" not in header.positions else ():
        if squeezed(heading) in ("type", "devicetype", "kind"):
            position = rows[0].cells.index(heading)
            listed = (row.cells[position : position + 1] for row in rows[1:] if not row.is_comment)
            if all(accepts("platform", cell) for cells in listed for cell in cells if cell):
                header.positions["platform"] = position
                header.ignored.remove(heading)
                return


def _cells(header: Header, row: Row) -> dict[str, str]:
    cells = {
        column: row.cells[position]
        for column, position in header.positions.items()
        if position < len(row.cells) and row.cells[position]
    }
    return with_host_and_name(cells)


def tidy(cell: str) -> str:
    """Without the invisible marks that come with a paste."""
    for mark in "\ufeff\u200b\u200e\u200f\u2060":
        cell = cell.replace(mark, "")
    return cell.replace("\xa0", " ").strip()
