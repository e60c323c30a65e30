"""Tables of what was read: the command log, the coverage, and values on which sources disagree."""

from collections.abc import Iterator, Sequence
from datetime import UTC
from typing import Any

from sitesweep.collectors.capture import Outcome
from sitesweep.evidence.journal import Record
from sitesweep.reports.tables.table import BLANK, Cell, Cells, Table, cell_or_blank
from sitesweep.rules.assessment import DeviceRow
from sitesweep.site.model import Site
from sitesweep.site.subject import Subject
from sitesweep.site.value import Evidence, Known

COVERAGE = {"read": "read", "partial": "partly read", "unread": "not read", "planned": "planned"}

_Disagreement = tuple[str, str, Known[Any], Known[Any]]


def commands_table(records: Sequence[Record]) -> Table:
    """The command log: unfinished commands first, then the rest by device, in the order sent."""
    ordered = sorted(records, key=lambda record: (record.outcome is Outcome.RAN, record.device))
    columns = ("device", "command", "result", "started (UTC)", "seconds", "origin")
    return Table("Command log", columns, ordered, _command_row)


def _command_row(record: Record) -> Cells:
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


def coverage_table(devices: Sequence[DeviceRow]) -> Table:
    """How much of each device was read. Those that were not read come first."""
    listed = [row for row in devices if row.status != "planned"]
    listed.sort(key=lambda row: ("unread", "partial", "read").index(row.status))
    return Table(
        "Inventory", ("name", "platform", "status", "part of", "note"), listed, _coverage_row
    )


def _coverage_row(row: DeviceRow) -> Cells:
    status = Cell(COVERAGE[row.status], alarming=row.status == "unread")
    return (
        Cell(row.name),
        Cell(row.platform),
        status,
        cell_or_blank(row.part_of),
        cell_or_blank(row.reason),
    )


def disagreements_table(site: Site) -> Table:
    columns = ("device", "value", "we used", "from", "but also", "from")
    return Table("Sources that disagree", columns, list(_disagreements(site)), _disagreement_row)


def _disagreements(site: Site) -> Iterator[_Disagreement]:
    for name, prefix, subject in _subjects(site):
        for field, value in subject.disagreements():
            for other in value.disagreeing:
                yield name, prefix + field.replace("_", " "), value, other


def _subjects(site: Site) -> Iterator[tuple[str, str, Subject]]:
    yield from ((device.name, "", device) for device in site.devices)
    yield from ((s.name, f"card {card.name}: ", card) for s in site.servers for card in s.cards)
    yield from ((node.name, "", node) for cluster in site.clusters for node in cluster.nodes)


def _disagreement_row(disagreement: _Disagreement) -> Cells:
    device, what, used, other = disagreement
    return Cell(device), Cell(what), *_claim(used), *_claim(other)


def _claim(known: Known[Any]) -> tuple[Cell, Cell]:
    return Cell(str(known.value), known.evidence), Cell(known.source or known.basis.value)
