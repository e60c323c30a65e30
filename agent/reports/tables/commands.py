"""The command log: every capture of the journal."""

from collections.abc import Sequence
from datetime import UTC

from sitesweep.collectors.capture import Outcome
from sitesweep.evidence.journal import Record
from sitesweep.reports.tables.table import BLANK, Cell, Row, Table
from sitesweep.site.value import Evidence


def commands_table(records: Sequence[Record]) -> Table:
    """What did not run to its end comes first; the rest by device, in the order sent."""
    ordered = sorted(records, key=lambda record: (record.outcome is Outcome.RAN, record.device))
    columns = ("device", "command", "result", "started (UTC)", "seconds", "origin")
    return Table("Command log", columns, ordered, _row)


def _row(record: Record) -> Row:
    started, ended = record.started, record.ended
    timed = started and ended and record.origin == "observed"
    return (
        Cell(record.device),
        Cell(record.sent or record.line, tuple(Evidence(file, 1) for file in record.files)),
        _result(record),
        Cell(started.astimezone(UTC).isoformat(" ", "seconds")[:19]) if started else BLANK,
        Cell(f"{(ended - started).total_seconds():.2f}") if timed and started and ended else BLANK,
        Cell(record.origin.value),
    )


def _result(record: Record) -> Cell:
    if record.outcome is not Outcome.RAN:
        return Cell(record.outcome.value, (), None, record.reason, True)
    return Cell("ran" if record.exit_status is None else f"exit {record.exit_status}")
