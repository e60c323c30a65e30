"""What came back from one command, or the reason that nothing did."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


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
    """Why it did not run to its end, and what to do next."""
    sent: str | None = None
    """The whole line as it went on the wire."""
    started: datetime | None = None
    ended: datetime | None = None
    origin: Origin = Origin.OBSERVED
