"""A table, and a Site's value as one of its cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from sitesweep.site.value import NOT_STATED, Absent, Basis, Evidence, Known, Unread, Value

T = TypeVar("T")

_DOUBTFUL = (Basis.SUPPLIED, Basis.NEIGHBOUR, Basis.INFERRED)


class Cell(NamedTuple):
    value: str | int | float
    evidence: tuple[Evidence, ...] = ()
    why: str | None = None
    """Why there is no value."""
    note: str | None = None
    """A word to set beside it: `second-hand`, `sources disagree`."""
    alarming: bool = False
    lack: Unread | None = None


BLANK = Cell("")
Cells = Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    columns: Sequence[str]
    subjects: Sequence[Any]
    row_of: Callable[[Any], Cells]
    """Rows are made late, since a page shows only the first of a large site's."""

    def __len__(self) -> int:
        return len(self.subjects)

    def rows(self, most: int | None = None) -> Iterator[Cells]:
        return map(self.row_of, islice(self.subjects, most))


def cell_or_blank(value: str | int | float | None, evidence: tuple[Evidence, ...] = ()) -> Cell:
    """The cell of a bare text or number."""
    return BLANK if value is None else Cell(value, evidence)


def cell(value: Value[T] | None, show: Callable[[T], str | int | float] = str) -> Cell:
    """The cell of a Site's value, with its proof or the reason that there is none."""
    if value is None:
        return BLANK
    if isinstance(value, Known):
        if value.others and value.disagreeing:
            return Cell(show(value.value), value.evidence, None, "sources disagree", True)
        note = value.basis.value if value.basis in _DOUBTFUL else None
        return Cell(show(value.value), value.evidence, None, note)
    if isinstance(value, Absent):
        # With no line that says so, we did not look: that is not "none".
        return Cell("none" if value.evidence else "n/a", value.evidence, value.reason)
    if value is NOT_STATED:
        return Cell("not stated")
    return Cell("unread", value.evidence, value.reason, lack=value)
