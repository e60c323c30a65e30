"""Values that two sources give differently. The more direct one was judged."""

from collections.abc import Iterator
from typing import Any

from sitesweep.reports.tables.hardware import driver_name
from sitesweep.reports.tables.table import Cell, Row, Table
from sitesweep.site.model import Site
from sitesweep.site.server import Driver
from sitesweep.site.value import Known

_Disagreement = tuple[str, str, Known[Any], Known[Any]]


def disagreements_table(site: Site) -> Table:
    columns = ("device", "value", "we used", "from", "but also", "from")
    return Table("Sources that disagree", columns, list(_disagreements(site)), _row)


def _disagreements(site: Site) -> Iterator[_Disagreement]:
    for device, prefix, part in _parts(site):
        for field in part.__dataclass_fields__:
            value = getattr(part, field)
            if type(value) is Known and value.others:
                for other in value.disagreeing:
                    yield device, prefix + field.replace("_", " "), value, other


def _parts(site: Site) -> Iterator[tuple[str, str, Any]]:
    yield from ((device.name, "", device) for device in site.devices)
    yield from ((s.name, f"card {card.id}: ", card) for s in site.servers for card in s.cards)
    yield from ((node.name, "", node) for cluster in site.clusters for node in cluster.nodes)


def _row(disagreement: _Disagreement) -> Row:
    device, what, used, other = disagreement
    return Cell(device), Cell(what), *_claim(used), *_claim(other)


def _claim(known: Known[Any]) -> tuple[Cell, Cell]:
    text = driver_name(known.value) if isinstance(known.value, Driver) else str(known.value)
    return Cell(text, known.evidence), Cell(known.source or known.basis.value)
