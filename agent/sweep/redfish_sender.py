"""One Request to one iDRAC over Redfish, within the limits that spare a slow device."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.command import Request
from sitesweep.collectors.guard import Guard
from sitesweep.collectors.platform import Platform
from sitesweep.collectors.transports.faults import Fault
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.sender import Keep, not_approved

if TYPE_CHECKING:
    from sitesweep.collectors.transports.redfish import RedfishSession

MOST_REQUESTS = 500
MOST_BYTES = 64 << 20
_NOT_READY = b"SYS518"
_NOT_READY_PAUSES_S = (2, 5)


class RedfishSender:
    def __init__(
        self,
        log_in: Callable[[], Awaitable[tuple["RedfishSession", Capture]]],
        options: SweepOptions,
    ) -> None:
        self._log_in, self._options = log_in, options
        self._session: RedfishSession | None = None
        self._proof: Capture | None = None
        """The reply that tested the password, until it is stored."""
        self._requests = self._bytes = 0
        self.logged_in = False

    async def log_in(self) -> "RedfishSession":
        """Log in now, instead of when first needed. Raises a Fault."""
        if self._session is None:
            self._session, self._proof = await self._log_in()
            self.logged_in = True
        return self._session

    async def send(self, platform: Platform, guard: Guard, request: Request, keep: Keep) -> Capture:
        if not guard.approves(request.command):
            return not_approved(request)
        await self.log_in()
        if proof := self._proof:
            self._proof = None
            if proof.line == request.line:
                return proof
            keep(proof)
        capture = await self._get(guard, request)
        for pause in _NOT_READY_PAUSES_S:
            if _NOT_READY in capture.stderr:
                keep(capture)
                await asyncio.sleep(pause)
                capture = await self._get(guard, request)
        if capture.stderr.startswith(b"HTTP 401"):
            keep(capture)
            raise Fault(
                "the password was refused after it had worked, and was not sent again: "
                "check the account, then run again with --resume"
            )
        return capture

    def narrow(self) -> bool:
        return True

    def give_up(self, fault: Fault) -> None:
        """Do nothing: its requests go one at a time, so none is waiting."""

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _get(self, guard: Guard, request: Request) -> Capture:
        if self._requests >= MOST_REQUESTS or self._bytes >= MOST_BYTES:
            raise Fault(
                f"stopped at the limit of {MOST_REQUESTS} requests or {MOST_BYTES >> 20} MB for "
                "one iDRAC: run again with --resume, or read it over SSH"
            )
        session = await self.log_in()
        limit_s = self._options.command_timeout or request.command.timeout_s
        capture = await session.get(guard, request, limit_s)
        self._requests += 1
        self._bytes += len(capture.stdout)
        return capture
