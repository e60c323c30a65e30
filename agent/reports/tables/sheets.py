"""The four tables of the workbook and of CSV, unfolded: one row a result."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sitesweep.catalog.citation import cite
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import distinct
from sitesweep.reports.folding import STATUS_ORDER, outcome_rank
from sitesweep.reports.tables.hardware import cards_table
from sitesweep.reports.tables.ports import ports_table
from sitesweep.reports.tables.table import Cell, Cells, Table, cell_or_blank
from sitesweep.reports.wording import accepted_by
from sitesweep.rules.assessment import Assessment, Finding, VersionRow
from sitesweep.site.value import Evidence

Line = list[str | int | float]

_MOST_PLACES = 20


def sheets(assessment: Assessment) -> list[Table]:
    site = assessment.site
    return [
        _versions(assessment),
        _findings(assessment),
        cards_table(site),
        ports_table(assessment),
    ]


def lines(table: Table) -> Iterator[Line]:
    """The header, then each row, with its proof in a last column."""
    yield [*table.columns, "evidence"]
    for row in table.rows():
        yield [*map(_flat, row), _places(place for cell in row for place in cell.evidence)]


def _versions(assessment: Assessment) -> Table:
    stack = assessment.stack

    def row_of(row: VersionRow) -> Cells:
        return (
            Cell(row.device, row.evidence),
            *map(cell_or_blank, (row.component, row.instance, row.found, row.expected, row.status)),
            *map(cell_or_blank, (row.reason, row.owner, row.source, row.basis)),
            Cell("yes" if row.accepted else ""),
            Cell(stack.id),
        )

    columns = ("device", "component", "instance", "found", "expected", "status", "reason")
    rows = sorted(assessment.versions, key=lambda row: STATUS_ORDER.index(row.status))
    more = ("owner", "source", "basis", "accepted", "stack")
    return Table("Versions", (*columns, *more), rows, row_of)


def _findings(assessment: Assessment) -> Table:
    columns = ("rule", "outcome", "severity", "verdict", "topic", "devices", "summary", "remedy")
    more = ("owner", "voice", "source", "quote", "accepted")
    rows = sorted(assessment.findings, key=outcome_rank)
    return Table("Findings", (*columns, *more), rows, lambda f: _finding(f, assessment.catalog))


def _finding(finding: Finding, catalog: Catalog) -> Cells:
    citation = cite(catalog, catalog.rules[finding.rule], finding.source)
    return (
        Cell(finding.rule, finding.evidence),
        *map(cell_or_blank, (finding.outcome, finding.severity, finding.verdict, finding.topic)),
        Cell(", ".join(finding.devices)),
        *map(cell_or_blank, (finding.summary, finding.remedy, finding.owner, finding.voice)),
        Cell(f"{citation.id}: {citation}"),
        Cell(f'"{citation.quote}"' if citation.quote else ""),
        Cell(accepted_by(finding.accepted) if finding.accepted else ""),
    )


def _flat(cell: Cell) -> str | int | float:
    return f"{cell.value}: {cell.why}" if cell.why and cell.value == "unread" else cell.value


def _places(evidence: Iterable[Evidence]) -> str:
    places = distinct(evidence)
    shown = " ".join(f"{file}:{line}" for file, line in islice(places, _MOST_PLACES))
    more = len(places) - _MOST_PLACES
    return f"{shown} and {more:,} more in report.json" if more > 0 else shown
