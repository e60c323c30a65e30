"""How much of each inventory line was read."""

from collections.abc import Sequence

from sitesweep.reports.tables.table import Cell, Row, Table, plain
from sitesweep.rules.assessment import DeviceRow

COVERAGE = {"read": "read", "partial": "partly read", "unread": "not read", "planned": "planned"}


def coverage_table(devices: Sequence[DeviceRow]) -> Table:
    """Those that were not read come first."""
    listed = [row for row in devices if row.status != "planned"]
    listed.sort(key=lambda row: ("unread", "partial", "read").index(row.status))
    return Table("Inventory", ("name", "platform", "status", "part of", "note"), listed, _row)


def _row(row: DeviceRow) -> Row:
    status = Cell(COVERAGE[row.status], alarming=row.status == "unread")
    return Cell(row.name), Cell(row.platform), status, plain(row.part_of), plain(row.reason)
