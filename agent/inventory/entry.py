"""What every form of inventory is read into, before any value is checked."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sitesweep.inputs.errors import MOST_COMPLAINTS, InputError, first_complaints

MOST_DEVICES = 10_000


class TooManyComplaints(Exception):
    """Stops the reading once there are more complaints than anyone will read."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One row, which a range may make into many devices."""

    place: str
    """The file and row, as a complaint begins."""
    cells: dict[str, str]
    """By column, without the empty ones."""
    places: dict[str, str] = field(default_factory=dict)
    """For a cell that was typed elsewhere: on a line of its own, in defaults or in a group."""
    may_hold_password: bool = False
    """Its cells may have slipped, so no complaint quotes them."""


@dataclass(slots=True)
class Remarks:
    """Complaints and notes, gathered while reading so that all are shown at once."""

    complaints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    saw_password: bool = False
    unread_scripts: dict[str, str] = field(default_factory=dict)
    """For each cell of a row that says `script` outside the list, in lower case: its place."""

    def complain(self, *complaints: str) -> None:
        self.complaints += complaints
        if len(self.complaints) > MOST_COMPLAINTS:
            raise TooManyComplaints

    def conclude(self, name: str, tell: Callable[[str], None]) -> None:
        """Pass each note to `tell`. Then raise InputError if there is any complaint."""
        for note in dict.fromkeys(self.notes):
            tell(note)
        if self.complaints:
            raise InputError(*first_complaints(self.complaints, name))
