"""Sends one device its requests, stores what comes back, and knows when to stop."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Request
from sitesweep.collectors.platform import Platform
from sitesweep.collectors.readings import why_withheld
from sitesweep.collectors.transports.faults import PASSWORD_EXPIRED, Fault
from sitesweep.evidence.reading import parsed_from, reading_from
from sitesweep.evidence.visit import Visit
from sitesweep.evidence.writer import BundleWriter
from sitesweep.sweep.sender import Sender
from sitesweep.sweep.state import SweepState

_TROUBLES_IN_A_ROW = 3
_MOST_DROPS = 4
_EXPIRED = b"Password change required but no TTY available"
"""OpenSSH lets such an account in, and then runs nothing."""


class DeviceRun:
    def __init__(
        self,
        visit: Visit,
        sender: Sender,
        shared: SweepState,
        writer: BundleWriter,
        log: logging.Logger,
    ) -> None:
        self._visit, self._shared, self._writer, self._log = visit, shared, writer, log
        self._tools = shared.firmware_tools[shared.access.route(visit.endpoint)]
        self._troubles = self._drops = 0
        self._answered: dict[str, Capture] = {}
        self._stalled: dict[str, str] = {}
        """By tool, the line that stopped it."""
        self._sender = sender
        self.troubled = False
        """A command did not run to its end."""

    def remember(self, probes: Sequence[Capture]) -> None:
        """Keep the probes' answers, so that they are not asked again."""
        self._answered = {
            c.line: c for c in probes if c.outcome is Outcome.RAN and not c.exit_status
        }

    async def ask(self, platform: Platform, request: Request) -> Capture:
        """Send a request and store its reading. Raises a Fault if we must give the device up."""
        tool = request.tool
        if (capture := self._answered.pop(request.line, None)) and not request.command.needs_root:
            self._store(platform, [capture])
        elif stalled := self._stalled.get(tool):
            capture = self._withhold(platform, request, f"`{stalled}` stalled")
        elif request.command.alone:
            async with self._tools.one_at_a_time:
                capture = await self._ask_alone(platform, request)
        else:
            capture = await self._exchange(platform, request)
            if capture.outcome is Outcome.DROPPED and self._drops < _MOST_DROPS:
                capture = await self._exchange(platform, request)
        if request.command.stops_tool and capture.outcome is Outcome.TIMED_OUT:
            self._stalled[tool] = request.line
        self._give_up_if_hopeless(capture)
        return capture

    async def _ask_alone(self, platform: Platform, request: Request) -> Capture:
        if stalled := self._tools.stalled:
            why = f"`{stalled}` stalled and may still hold the card"
            return self._withhold(platform, request, why)
        capture = await self._exchange(platform, request)
        if capture.sent and capture.outcome is not Outcome.RAN:
            self._tools.stalled = request.line
        return capture

    def _withhold(self, platform: Platform, request: Request, why: str) -> Capture:
        reason = f"not sent, since {why}: check the host, then run again with --resume"
        capture = Capture(line=request.line, outcome=Outcome.NOT_SENT, reason=reason)
        self._store(platform, [capture])
        return capture

    async def _exchange(self, platform: Platform, request: Request) -> Capture:
        if self._shared.unwritable:
            raise Fault(self._shared.unwritable)
        tries: list[Capture] = []
        guard = self._shared.guard(platform)
        try:
            capture = await self._sender.send(platform, guard, request, tries.append)
        finally:
            self._store(platform, tries)
        if self._shared.workers.takes(capture):
            await self._store_large(platform, capture)
        else:
            self._store(platform, [capture])
        if capture.outcome is Outcome.DROPPED:
            # One at a time from here, so that the command at fault takes no others with it.
            self._drops += self._sender.narrow()
        if self._log.isEnabledFor(logging.DEBUG):
            self._log_capture(request, capture)
        return capture

    def _store(self, platform: Platform, captures: Sequence[Capture]) -> None:
        for capture in captures:
            with self._storing(capture):
                reading = self._writer.add(self._visit.endpoint.name, platform.name, capture)
            if reading:
                self._visit.readings.add(reading)

    async def _store_large(self, platform: Platform, capture: Capture) -> None:
        """Store a capture as `_store` does, with its slow parts in a worker."""
        name = platform.name
        capture, printed, parsed = await self._shared.workers.scrub_and_parse(name, capture)
        # Masked and stored with no wait between, since a password may be typed at any time.
        capture, own = self._writer.without_passwords(name, capture)
        with self._storing(capture):
            record = self._writer.store(self._visit.endpoint.name, name, capture, printed + own)
        if reading := reading_from(record, parsed_from(name, capture) if own else parsed):
            self._visit.readings.add(reading)

    @contextmanager
    def _storing(self, capture: Capture) -> Iterator[None]:
        if not why_withheld(capture):
            self.troubled |= capture.outcome not in (Outcome.RAN, Outcome.NOT_APPROVED)
        try:
            yield
        except OSError as error:
            raise Fault(self._shared.stop_storing(error)) from None

    def _give_up_if_hopeless(self, capture: Capture) -> None:
        if not capture.sent:
            return
        if capture.exit_status == 1 and _EXPIRED in capture.stderr:
            raise Fault(PASSWORD_EXPIRED)
        self._troubles = 0 if capture.outcome is Outcome.RAN else self._troubles + 1
        if self._troubles >= _TROUBLES_IN_A_ROW or self._drops >= _MOST_DROPS:
            fault = Fault(f"given up after several commands failed; the last: {capture.reason}")
            self._sender.give_up(fault)
            raise fault

    def _log_capture(self, request: Request, capture: Capture) -> None:
        took = capture.ended - capture.started if capture.started and capture.ended else None
        self._log.debug(
            "%s: %s, exit %s, %d+%d bytes, %.2f s",
            request.command.line,
            capture.outcome,
            capture.exit_status,
            len(capture.stdout),
            len(capture.stderr),
            took.total_seconds() if took else 0,
        )
