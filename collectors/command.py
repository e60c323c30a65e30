"""A Command is one whole line that we may send. The transports accept nothing else."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from sitesweep.collectors.slots import Slot
from sitesweep.parsers.fact import Parser


class NotAllowed(Exception):
    """A line that is not on the allowlist."""


class Checked(StrEnum):
    """What a parser was checked on. None has met real hardware."""

    REAL_OUTPUT = "public real output"
    DOCUMENTATION = "documentation only"
    FORMAT_UNKNOWN = "format not confirmed"


@dataclass(frozen=True, eq=False, kw_only=True)
class Command:
    line: str
    """With `{slot}` for each value that comes from the device."""
    why: str
    parser: Parser | None
    """None for a line that only sets up a session."""
    checked: Checked = Checked.DOCUMENTATION
    slots: Mapping[str, Slot] = field(default_factory=dict)
    needs_root: bool = False
    in_sbin: bool = False
    """The tool may lie outside an ordinary user's PATH."""
    alone: bool = False
    """A firmware tool: one at a time on a host, and none after one has stalled."""
    can_stall: bool = False
    """Sent under `timeout`, since a signal over SSH often does not arrive."""
    stops_tool: bool = False
    """After it has timed out, no further line of its tool is sent to that device."""
    timeout_s: int = 30
    none_status: int = 0
    """The exit status with which it says, by printing nothing, that there is none."""
    opt_in: str | None = None
    """The `--include` word without which it is not sent."""
    leaves: str = ""
    """What it leaves on the device, beyond the record of the login."""
    keep: Callable[[bytes], tuple[bytes, int]] | None = None
    """Narrows or scrubs the output before it is stored; gives the count of secrets removed."""
    is_test: bool = False
    """A test that someone else ran. Every run of it counts, not only the last."""
    variants: tuple[str, ...] = ()
    """Patterns of other lines that the parser reads. They are never sent."""
    narrowed: tuple[str, ...] = ()
    """Likewise, of lines that ask for only a part, and so never show that a thing is absent."""

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """A pattern for every line that this Command can become."""
        parts = re.split(r"\{(\w+)\}", self.line)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = [f"(?P<{name}>{self.slots[name].pattern})" for name in parts[1::2]]
        return re.compile("".join(parts))

    def request(self, **values: str) -> "Request":
        """Fill the slots. Raises NotAllowed for a value outside its slot's form."""
        return Request(self, tuple((name, values[name]) for name in self.slots))

    def example(self) -> "Request":
        return self.request(**{name: slot.example for name, slot in self.slots.items()})


@dataclass(frozen=True, slots=True)
class Request:
    """A Command with its slots filled and checked."""

    command: Command
    values: tuple[tuple[str, str], ...] = ()
    line: str = field(init=False, compare=False)

    def __post_init__(self) -> None:
        line = self.command.line
        for name, value in self.values:
            if not self.command.slots[name].accepts(value):
                raise NotAllowed(f"{value[:60]!r} is not a safe {name} name, so it was not sent")
            line = line.replace(f"{{{name}}}", value)
        object.__setattr__(self, "line", line)

    @property
    def tool(self) -> str:
        return self.line.partition(" ")[0]
