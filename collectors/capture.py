"""What came back from one command, or the reason that nothing did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from sitesweep.collectors.screen import exchange_in

TIMEOUT_STATUS = 124
"""The exit status of a command that `timeout` has stopped."""


class Outcome(StrEnum):
    RAN = "ran"
    """It ran to its end, whatever its exit status."""
    TIMED_OUT = "timed-out"
    TOO_LARGE = "too-large"
    DROPPED = "dropped"
    NOT_SENT = "not-sent"
    NOT_APPROVED = "not-approved"


class Origin(StrEnum):
    OBSERVED = "observed"
    """We sent the command ourselves."""
    SUPPLIED = "supplied"
    """Someone gave us the text."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Capture:
    line: str
    """The command's own line, without sudo, timeout or kubeconfig."""
    stdout: bytes = b""
    stderr: bytes = b""
    exit_status: int | None = None
    """None where there is none to be had: an interactive shell, a paste, a lost connection."""
    outcome: Outcome = Outcome.RAN
    reason: str | None = None
    """Why it did not run to its end, is partial or cannot be trusted, and what to do next."""
    sent: str | None = None
    """The whole line as it went on the wire; it ends in a newline if it was typed at a shell."""
    started: datetime | None = None
    ended: datetime | None = None
    origin: Origin = Origin.OBSERVED
    member: str | None = None
    """Its path in the support archive that it was taken from."""

    @property
    def answer(self) -> bytes:
        """`stdout` without a shell's echo, prompts and syslog lines. Lines keep their numbers."""
        if not (self.sent and self.sent.endswith("\n")):
            return self.stdout
        is_whole = self.outcome is Outcome.RAN
        exchange = exchange_in(self.stdout, self.line, at_prompt=is_whole)
        if not is_whole and (interruptions := exchange.interruptions):
            # The line above a syslog line may be half a line.
            return b"\n".join(exchange.lines[: interruptions[0]]).rstrip().rpartition(b"\n")[0]
        return exchange.answer
