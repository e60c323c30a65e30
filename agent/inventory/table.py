"""Rows of cells, from a CSV file or a sheet, as entries."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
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
from sitesweep.inventory.entry import MOST_DEVICES, Entry, Remarks
from sitesweep.inventory.no_login import is_about_access, may_forbid, says_script, sets_script
from sitesweep.inventory.ranges import has_range
from sitesweep.inventory.words import squeezed

ROWS_ABOVE_HEADER = 50
MOST_COLUMNS = 500
MOST_ROWS = 5 * MOST_DEVICES
MOST_CELLS = 2_000_000

ERROR_VALUE = re.compile(r"#(?:N/A|NV|[A-Z/0]{3,12}[!?])")
_ONLY_DESCRIBE = ("name", "platform", "role", "owner", "sold_by")
"""The columns that have no say in which machine is logged in to, or how."""


class Merged(NamedTuple):
    """The first cell of a merged range."""

    position: int
    text: str
    fault: str | None


class Row(NamedTuple):
    number: int
    cells: list[str]
    merged: Mapping[int, Merged] = MappingProxyType({})
    """By position: the cell that this one is merged into."""
    faults: Mapping[int, str] = MappingProxyType({})
    """By position: what a cell holds instead of a value, such as an error."""

    @property
    def is_comment(self) -> bool:
        """Whether the row is a comment. A `#` heading, the name `#1` and `#N/A` are not."""
        first = self.cells[0]
        if first == "#":
            return not names_a_host(self.cells[:MOST_COLUMNS])
        return first.startswith("#") and not (first[1:].isdigit() or ERROR_VALUE.match(first))


def header_index(rows: Sequence[Row]) -> int | None:
    """Find the header row. A title may say `Hosts` too, so a row with two headings wins."""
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
    """The complaint for a missing header. It quotes only a near miss: a cell may be a password."""
    rows = [row for row in rows if not row.is_comment][:ROWS_ABOVE_HEADER]
    for row in rows:
        for cell in row.cells[:MOST_COLUMNS]:
            if cell.isalpha() and misspelt(cell) in ("host", HOSTNAME):
                return f"{place}, row {row.number}: unknown column '{cell}': did you mean 'host'?"
    number = max(rows, key=known_columns).number if rows else 1
    return f"{place}, row {number}: no 'host' column; start with a header like name,host,platform"


def table_entries(rows: Sequence[Row], place: str, remarks: Remarks) -> Iterator[Entry]:
    """The entries of each table in `rows`, which start at a header. More headers may follow."""
    starts = [0, *(index for index, row in enumerate(rows) if index and _is_header(row))]
    for start, end in pairwise((*starts, len(rows))):
        yield from _one_table(rows[start:end], place, remarks)


def note_unread(rows: Iterable[Row], place: str, remarks: Remarks) -> None:
    """Remember where rows outside any table say `script`, in case they mean a listed device."""
    for row in rows:
        cells = [cell for cell in (*row.cells, *(m.text for m in row.merged.values())) if cell]
        if row.is_comment or not any(says_script(cell) or sets_script(cell) for cell in cells):
            continue
        where = f"{place}, row {row.number}"
        remarks.unread_scripts |= dict.fromkeys(map(str.casefold, cells), where)
        if sets_script(" ".join(cells)) or any(map(has_range, cells)):
            remarks.complain(
                f"{where}: says 'script', but is not read as part of the list; "
                "write script in the access column of each device, and remove it here"
            )


def _is_header(row: Row) -> bool:
    return not row.is_comment and names_a_host(row.cells[:MOST_COLUMNS]) and known_columns(row) > 1


def _one_table(rows: Sequence[Row], place: str, remarks: Remarks) -> Iterator[Entry]:
    headings = rows[0].cells
    if len(headings) > MOST_COLUMNS:
        remarks.complain(f"{place}: is past the limit of {MOST_COLUMNS} columns")
        return
    header = read_header(headings)
    _settle_host_column(header, rows)
    _settle_platform_column(header, rows)
    remarks.complain(*(f"{place}, row {rows[0].number}: {fault}" for fault in header.faults))
    remarks.saw_password |= header.has_password
    if header.ignored:
        remarks.notes.append(f"{place}: columns not used: {', '.join(header.ignored)[:200]}")
    about_access = {p for p, heading in enumerate(headings) if heading and is_about_access(heading)}
    about_access |= rows[0].faults.keys()
    for row in rows[1:]:
        where = f"{place}, row {row.number}"
        if row.is_comment and row.cells[0][1:2].strip() and any(row.cells[1:]):
            remarks.notes.append(f"{where}: passed over, since it starts with #")
        if row.is_comment or row.cells == headings:
            continue
        if any(row.cells[len(headings) :]):
            remarks.complain(
                f"{where}: more cells than the header's {len(headings)}; "
                "put quotes around a value that holds the separator"
            )
            continue
        # A row with nothing of its own only continues the one above.
        is_device = bool(_cells(header, row)) or _lacks_its_host(header, row)
        row = unmerged(row) if is_device else row
        cells = _cells(header, row)
        if not header.faults:
            doubts = _doubts(header, headings, about_access, row)
            remarks.complain(*(f"{where}: {doubt}" for doubt in doubts))
        if is_device and _has_its_values(header, row, where, remarks):
            slipped = header.has_password and len(row.cells) < len(headings)
            yield Entry(where, cells, may_hold_password=slipped)


def _lacks_its_host(header: Header, row: Row) -> bool:
    return any(header.positions.get(column) in row.faults for column in ("host", ADDRESS, HOSTNAME))


def unmerged(row: Row) -> Row:
    """The row, with the value filled in for each cell that is merged down its column."""
    if not row.merged:
        return row
    cells, faults = list(row.cells), dict(row.faults)
    for position, first in row.merged.items():
        if first.position == position and first.fault:
            faults[position] = first.fault
        elif first.position == position and not says_script(cells[position]):
            cells[position] = first.text or cells[position]
    return row._replace(cells=cells, faults=faults)


def _has_its_values(header: Header, row: Row, where: str, remarks: Remarks) -> bool:
    """Whether no needed cell holds an error or an uncomputed formula. Complains of each one."""
    is_whole = True
    for column, position in header.positions.items():
        if (fault := row.faults.get(position)) and column in _ONLY_DESCRIBE:
            remarks.notes.append(f"{where}: the {column} is taken as empty: it holds {fault}")
        elif fault:
            remarks.complain(f"{where}: the {column} cell holds {fault}; type its value")
            is_whole = False
    return is_whole


def _doubts(header: Header, headings: list[str], about_access: set[int], row: Row) -> Iterator[str]:
    """Complaints about cells that may forbid a login, in a row whose access cell does not."""
    access = header.positions.get("access", -1)
    if says_script("".join(row.cells[access : access + 1])):
        return
    first = row.merged.get(access)
    if first and first.position != access and (first.text or first.fault) and _cells(header, row):
        yield "the access cell is merged with another column; unmerge it, and fill it in"
        return
    # An account may be called script. Beside an access column, the cell has more likely slipped.
    named = ("name",) if access >= 0 else ("name", "user", "credential")
    free = {access, *(header.positions.get(column) for column in named)}
    for position, text in enumerate(row.cells[: len(headings)]):
        if position in free:
            continue
        is_unknown = position in about_access and (
            position in row.faults or ERROR_VALUE.match(text) or may_forbid(text)
        )
        if is_unknown or (text and (says_script(text) or sets_script(text))):
            heading = f"'{headings[position][:60]}'" if headings[position] else position + 1
            yield (
                f"column {heading} may forbid a login, but is not read as the access; "
                "write script in a column headed 'access', or change this cell"
            )


def with_host_and_name(cells: dict[str, str]) -> dict[str, str]:
    """Fill `name` and `host` from the `Hostname` and `IP Address` columns."""
    hostname, address = cells.pop(HOSTNAME, None), cells.pop(ADDRESS, None)
    if address:
        cells.setdefault("host", address)
    if hostname:
        cells.setdefault("name" if "host" in cells else "host", hostname)
    return cells


def _settle_host_column(header: Header, rows: Sequence[Row]) -> None:
    """Take `Host` beside `IP Address` as the name, unless there is one or it holds addresses."""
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
    """Take a `Type` column as the platform, but only if all its values are platforms."""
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
