"""One device, from its first command to the journal line that ends the visit."""

import logging
from collections.abc import Sequence
from functools import partial

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Request
from sitesweep.collectors.platform import Kind, Platform
from sitesweep.collectors.platforms import AUTO, platform_named
from sitesweep.collectors.readings import Reading
from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.host_keys import HostKey, NewHostKey
from sitesweep.evidence.visit import Visit
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.connection import Connection
from sitesweep.sweep.log import device_log
from sitesweep.sweep.resume import Earlier
from sitesweep.sweep.schedule import Schedule
from sitesweep.sweep.sender import Sender
from sitesweep.sweep.shared import Shared
from sitesweep.sweep.sudo import Elevation

_TROUBLES_IN_A_ROW = 3
_MOST_DROPS = 4
_READS_TO_KNOW_A_CLUSTER = 3


class Visitor:
    def __init__(
        self,
        endpoint: Endpoint,
        earlier: Earlier,
        shared: Shared,
        writer: BundleWriter,
        number: int,
    ) -> None:
        access, user = shared.access, shared.access.user(endpoint)
        self._shared, self._writer = shared, writer
        self._log = device_log(number)
        self._connection = Connection(partial(access.open, endpoint), self._log)
        self._elevation = Elevation(
            access.credentials.sudo(endpoint.credential), f"{user} on {endpoint.name}"
        )
        self._sender = Sender(endpoint, user, self._connection, self._elevation, shared.options)
        self._tools = shared.firmware_tools[access.route(endpoint)]
        self._troubles = self._drops = 0
        self.visit = Visit(
            endpoint=endpoint,
            platform=earlier.platform,
            readings=earlier.readings,
            note=earlier.note,
        )
        self.new_key: HostKey | None = None
        self.cluster: str | None = None
        self.troubled = False
        """A command did not run to its end."""

    async def run(self) -> None:
        try:
            await self._read()
        except Fault as fault:
            self.visit.failure = str(fault)
            self.new_key = fault.host_key if isinstance(fault, NewHostKey) else None
        finally:
            await self._connection.close()
        self._log.info("%s: ended, %s", self.visit.platform, self.visit.failure and "failed")
        self.record_end()

    def record_end(self) -> None:
        visit, access = self.visit, self._shared.access
        if self._connection.logged_in:
            visit.user = access.user(visit.endpoint)
        if (sudo_note := self._elevation.note) and sudo_note not in (visit.note or ""):
            visit.note = f"{visit.note}; {sudo_note}" if visit.note else sudo_note
        host_key = access.host_keys.get(access.route(visit.endpoint))
        try:
            self._writer.contact(
                visit.endpoint.name,
                visit.platform,
                failure=visit.failure,
                note=visit.note,
                same_as=visit.same_as,
                user=visit.user,
                host_key=str(host_key) if host_key and self._connection.logged_in else None,
            )
        except OSError as error:
            visit.failure = self._shared.stop_storing(error)

    async def _read(self) -> None:
        if self.visit.platform == AUTO:
            raise Fault("the platform is not known: set `platform` in the inventory")
        platform = platform_named(self.visit.platform)
        schedule = Schedule(
            self.visit.readings,
            self._shared.options.include,
            platform.at_once,
            partial(self._ask, platform),
        )
        await schedule.run(platform.reads[:1])
        if platform.kind is Kind.STORAGE:
            await self._read_cluster_once(platform, schedule)
        else:
            await schedule.run(platform.reads)

    async def _read_cluster_once(self, platform: Platform, schedule: Schedule) -> None:
        from sitesweep.collectors.onefs import cluster_identity

        for count in range(1, _READS_TO_KNOW_A_CLUSTER + 1):
            await schedule.run(platform.reads[:count])
            if identity := cluster_identity(self.visit.readings):
                break
        else:
            await schedule.run(platform.reads)
            return
        self.cluster, clusters = identity, self._shared.clusters
        self.visit.same_as = await clusters.claim(identity, self.visit.endpoint.name)
        if self.visit.same_as is None:
            succeeded = False
            try:
                await schedule.run(platform.reads)
                succeeded = True
            finally:
                clusters.release(identity, succeeded)

    async def _ask(self, platform: Platform, request: Request) -> None:
        if request.command.alone:
            async with self._tools.one_at_a_time:
                capture = await self._ask_alone(platform, request)
        else:
            capture = await self._exchange(platform, request)
            if capture.outcome is Outcome.DROPPED and self._drops < _MOST_DROPS:
                capture = await self._exchange(platform, request)
        self._give_up_if_hopeless(capture)

    async def _ask_alone(self, platform: Platform, request: Request) -> Capture:
        if stalled := self._tools.stalled:
            reason = (
                f"not sent, since '{stalled}' stalled and may still hold the card: "
                "check the host, then run again with --resume"
            )
            capture = Capture(line=request.line, outcome=Outcome.NOT_SENT, reason=reason)
            self._store(platform.name, [capture])
            return capture
        capture = await self._exchange(platform, request)
        if capture.sent and capture.outcome is not Outcome.RAN:
            self._tools.stalled = request.line
        return capture

    async def _exchange(self, platform: Platform, request: Request) -> Capture:
        if self._shared.unwritable:
            raise Fault(self._shared.unwritable)
        captures: list[Capture] = []
        guard = self._shared.guard(platform.name)
        try:
            captures.append(await self._sender.send(platform, guard, request, captures.append))
        finally:
            self._store(platform.name, captures)
        capture = captures[-1]
        if capture.outcome is Outcome.DROPPED:
            # One at a time from here, so that the command at fault takes no others with it.
            self._drops += self._connection.narrow
            self._connection.narrow = True
        if self._log.isEnabledFor(logging.DEBUG):
            self._log_capture(request, capture)
        return capture

    def _store(self, platform: str, captures: Sequence[Capture]) -> None:
        reading: Reading | None = None
        for capture in captures:
            self.troubled |= capture.outcome not in (Outcome.RAN, Outcome.NOT_APPROVED)
            try:
                reading = self._writer.add(self.visit.endpoint.name, platform, capture)
            except OSError as error:
                raise Fault(self._shared.stop_storing(error)) from None
            if reading:
                self.visit.readings.add(reading)

    def _give_up_if_hopeless(self, capture: Capture) -> None:
        if not capture.sent:
            return
        self._troubles = 0 if capture.outcome is Outcome.RAN else self._troubles + 1
        if self._troubles >= _TROUBLES_IN_A_ROW or self._drops >= _MOST_DROPS:
            raise Fault(f"given up after several commands failed; the last: {capture.reason}")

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
