"""sudo on one device: without a password if it will, and with one at most until it is refused."""

import asyncio
import re
from collections.abc import Awaitable, Callable

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.login import Verdict
from sitesweep.sweep.passwords import Credential, HeldBack

Send = Callable[[str | None], Awaitable[Capture]]
"""Runs the command, with this sudo password or with none."""

_WANTS_PASSWORD = re.compile(
    rb"^sudo(?:-rs)?: (?:a password|interactive authentication) is required", re.MULTILINE
)
_WRONG_PASSWORD = re.compile(
    rb"Sorry, try again|incorrect password|no password was provided|Authentication failed"
)


class Elevation:
    def __init__(self, credential: Credential, whose: str) -> None:
        self._credential, self._whose = credential, whose
        self._trying = asyncio.Lock()
        self._proven: str | None = None
        self._tried = False
        self.note: str | None = None

    async def run(self, platform: str, send: Send, keep: Callable[[Capture], None]) -> Capture:
        """`keep` is given a refusal that a second try replaces."""
        if self._proven:
            return await send(self._proven)
        refusal = await send(None)
        if refusal.exit_status != 1 or not _WANTS_PASSWORD.search(refusal.stderr):
            return refusal
        async with self._trying:
            second = None if self._tried else await self._first_try(platform, send)
        if second is None and self._proven:
            second = await send(self._proven)
        if second is None:
            return refusal
        keep(refusal)
        return second

    async def _first_try(self, platform: str, send: Send) -> Capture | None:
        self._tried = True
        try:
            turn = await self._credential.turn(platform, self._whose)
        except Fault as fault:
            self.note = f"sudo was {fault}" if isinstance(fault, HeldBack) else None
            return None
        verdict = Verdict.UNUSED
        try:
            capture = await send(turn.password)
            verdict = _verdict(capture)
        finally:
            turn.settle(verdict)
        if verdict is Verdict.WORKED:
            self._proven = turn.password
        elif verdict is Verdict.REFUSED:
            self.note = "the sudo password was refused: correct it, then run again with --resume"
        return capture


def _verdict(capture: Capture) -> Verdict:
    if _WRONG_PASSWORD.search(capture.stderr):
        return Verdict.REFUSED
    if capture.exit_status is None and capture.outcome is not Outcome.RAN and not capture.stdout:
        return Verdict.UNANSWERED
    return Verdict.WORKED
