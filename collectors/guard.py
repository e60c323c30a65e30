"""Makes the line that goes on the wire from a Request, and checks it against the allowlist."""

import re
import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NewType

from sitesweep.collectors.command import Command, NotAllowed, Request

SBIN = "/usr/sbin/"

Cleared = NewType("Cleared", str)
"""A line that the guard has passed. A transport starts nothing else."""

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Sudo(Enum):
    NOT_NEEDED = auto()
    NO_PASSWORD = auto()
    PASSWORD_ON_STDIN = auto()
    ONLY_CHECK = auto()
    """Ask whether the line is allowed, and do not run it."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Wrapper:
    """What a login adds around a Command's line."""

    sudo: Sudo = Sudo.NO_PASSWORD
    from_sbin: bool = False
    """Name the tool by its path: a non-login shell did not find it."""
    kubeconfig: str | None = None
    context: str | None = None


_SUDO = {
    Sudo.NOT_NEEDED: "",
    Sudo.NO_PASSWORD: "sudo -n ",
    Sudo.PASSWORD_ON_STDIN: "sudo -S -p '' ",
    Sudo.ONLY_CHECK: "sudo -n -l ",
}
_CONTEXT_FLAG = {"kubectl": "--context", "helm": "--kube-context"}


def around(command: Command, wrapper: Wrapper) -> tuple[str, str]:
    """The text before and after a Command's line."""
    sudo = _SUDO[wrapper.sudo] if command.needs_root else ""
    limit = f"timeout {command.timeout_s} " if command.can_stall else ""
    folder = SBIN if wrapper.from_sbin and command.in_sbin and not sudo else ""
    after = ""
    if context_flag := _CONTEXT_FLAG.get(command.line.partition(" ")[0]):
        if wrapper.kubeconfig:
            after += f" --kubeconfig={shlex.quote(wrapper.kubeconfig)}"
        if wrapper.context:
            after += f" {context_flag}={shlex.quote(wrapper.context)}"
    return sudo + limit + folder, after


def wire_line(request: Request, wrapper: Wrapper) -> str:
    before, after = around(request.command, wrapper)
    return before + request.line + after


class NotApproved(NotAllowed):
    """A line on the allowlist that the customer has struck out."""


class Guard:
    """Passes only the Commands that are declared and approved."""

    def __init__(
        self, commands: Iterable[Command], approved: Callable[[Command], bool] | None = None
    ) -> None:
        self._declared = frozenset(commands)
        self._approved = frozenset(filter(approved, self._declared))

    def approves(self, command: Command) -> bool:
        return command in self._approved

    def clear(self, request: Request, wrapper: Wrapper) -> Cleared:
        """The line to send. Raises NotAllowed for anything but a declared, approved Command."""
        if type(request) is not Request or request.command not in self._declared:
            raise NotAllowed("only a declared Command can be sent")
        if request.command not in self._approved:
            raise NotApproved(f"'{request.command.line}' is not in the approved plan")
        line = wire_line(request, wrapper)
        if not _is_line_of(request.command, wrapper, line):
            raise NotAllowed(f"{line[:80]!r} is not on the allowlist")
        return Cleared(line)


def _is_line_of(command: Command, wrapper: Wrapper, line: str) -> bool:
    before, after = around(command, wrapper)
    return (
        line.startswith(before)
        and line.endswith(after)
        and command.pattern.fullmatch(line, len(before), len(line) - len(after)) is not None
        and not _CONTROL.search(line)
    )
