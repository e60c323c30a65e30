"""What every parser yields: facts that know their line, and problems."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from typing import Annotated, ClassVar, Self, TypeVar

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")

_NO_FIELDS: set[str] = set()


class Nature(Enum):
    """How `diff` treats a field. With none of these, any other value is a change."""

    KEY = auto()
    SERIAL = auto()
    COUNTED = auto()
    VOLATILE = auto()
    OR_NONE = auto()


Key = Annotated[T, Nature.KEY]
"""Tells the fact from others of its kind about the same subject, as a package's name does."""
Serial = Annotated[T, Nature.SERIAL]
"""Belongs to one piece of hardware, as a serial number or a MAC does."""
Counted = Annotated[T, Nature.COUNTED]
"""A counter of errors or events. Its rise is shown as a rate, and is no change."""
Volatile = Annotated[T, Nature.VOLATILE]
"""Varies on a site that nobody touches: a clock, a measurement, a power state."""
OrNone = Annotated[T, Nature.OR_NONE]
"""None says that there is none. In any other field it says that the output did not tell."""


class Fact(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    named_by: ClassVar[tuple[str, ...]] = ("pci", "port", "interface", "node", "mac")
    """The fields that name its card, GPU, port or node. The slots of its command line do too."""
    volatile_entries: ClassVar[tuple[str, ...]] = ()
    """The endings of those keys of its mappings that are `Volatile`."""

    line: int
    """The line that proves it, from 1, in the stored file."""
    lines: dict[str, int] | None = None
    """The lines of fields that stand elsewhere."""

    def model_post_init(self, _: object) -> None:
        # Nothing asks which fields were given, and a set of its own is a third of a fact's memory.
        object.__setattr__(self, "__pydantic_fields_set__", _NO_FIELDS)

    def line_of(self, field: str) -> int:
        return self.lines.get(field, self.line) if self.lines else self.line

    def names(self) -> list[str]:
        fields = vars(self)
        return [str(name) for field in self.named_by if (name := fields.get(field)) is not None]

    def is_volatile(self) -> bool:
        """Whether the whole fact comes and goes on a site that nobody touches."""
        return False

    def contradicts(self, other: Self) -> bool:
        """Whether the two differ in a field that both give."""
        theirs = vars(other)
        return any(
            field not in ("line", "lines") and None not in (ours, theirs[field])
            for field, ours in vars(self).items()
            if ours != theirs[field]
        )


class VolatileFact(Fact):
    """A log's entry, a measurement, or a note of how we read. It is no state of the site."""

    def is_volatile(self) -> bool:
        return True


class NoneFound(VolatileFact):
    """The command worked and says that there is none: absent, which is not unreadable."""

    what: str


class Trouble(StrEnum):
    UNRECOGNISED = "unrecognised"
    CUT_SHORT = "cut-short"
    NOT_INSTALLED = "not-installed"
    UNKNOWN_COMMAND = "unknown-command"
    SUDO_REFUSED = "sudo-refused"
    DENIED = "denied"
    DEVICE_ERROR = "device-error"
    NOT_CAPTURED = "not-captured"
    NOT_LISTED = "not-listed"


@dataclass(frozen=True, slots=True)
class Problem:
    reason: str
    kind: Trouble = Trouble.UNRECOGNISED
    line: int | None = None


Parser = Callable[[str], Iterable[Fact | Problem]]
"""Takes cleaned text, whose lines are those of the stored file."""
