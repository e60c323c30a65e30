"""The allowlist, enforced: by type, and again on the line that would go on the wire."""

import re
from collections.abc import Callable, Iterable
from typing import NewType

from sitesweep.collectors.command import Command, NotAllowed, Request
from sitesweep.collectors.wire import Dress, around, wire_line

Cleared = NewType("Cleared", str)
"""A line that the guard has passed. A link starts nothing else."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class NotApproved(NotAllowed):
    """A line on the allowlist that the customer has struck out."""


class Guard:
    def __init__(
        self, commands: Iterable[Command], approved: Callable[[Command], bool] | None = None
    ) -> None:
        self._declared = frozenset(commands)
        self._approved = frozenset(filter(approved, self._declared))

    def approves(self, command: Command) -> bool:
        return command in self._approved

    def clear(self, request: Request, dress: Dress) -> Cleared:
        """The line to send. Raises NotAllowed for anything but a declared, approved Command."""
        if type(request) is not Request or request.command not in self._declared:
            raise NotAllowed("only a declared Command can be sent")
        if request.command not in self._approved:
            raise NotApproved(f"'{request.command.line}' is not in the approved plan")
        line = wire_line(request, dress)
        if not _is_line_of(request.command, dress, line):
            raise NotAllowed(f"{line[:80]!r} is not on the allowlist")
        return Cleared(line)


def _is_line_of(command: Command, dress: Dress, line: str) -> bool:
    before, after = around(command, dress)
    return (
        line.startswith(before)
        and line.endswith(after)
        and command.pattern.fullmatch(line, len(before), len(line) - len(after)) is not None
        and not _CONTROL.search(line)
    )
