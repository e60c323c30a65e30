"""One device, from finding out what it is to the journal line that ends the visit."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from sitesweep.collectors.capture import Capture, Origin
from sitesweep.collectors.command import Request
from sitesweep.collectors.detect import PROBING, Conclusion, conclude, next_probe
from sitesweep.collectors.platform import REDFISH, DeviceKind, Platform
from sitesweep.collectors.platforms import AUTO
from sitesweep.collectors.readings import Readings
from sitesweep.collectors.transports.faults import Fault, WrongKindOfSession
from sitesweep.collectors.transports.host_keys import HostKey, NewHostKey
from sitesweep.collectors.transports.session import Session
from sitesweep.evidence.visit import Visit
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.connection import Connection
from sitesweep.sweep.device_run import DeviceRun
from sitesweep.sweep.log import device_log, origin_of
from sitesweep.sweep.redfish_sender import RedfishSender
from sitesweep.sweep.resume import Earlier, OtherHostKey
from sitesweep.sweep.schedule import Ask, Schedule
from sitesweep.sweep.sender import Sender, SshSender
from sitesweep.sweep.state import SweepState

if TYPE_CHECKING:
    from sitesweep.collectors.transports.redfish import RedfishSession

_READS_TO_KNOW_A_CLUSTER = 3


class Visitor:
    def __init__(
        self,
        endpoint: Endpoint,
        earlier: Earlier,
        shared: SweepState,
        writer: BundleWriter,
        number: int,
    ) -> None:
        self.visit = Visit(endpoint=endpoint, platform=earlier.platform, readings=earlier.readings)
        self.new_key: HostKey | None = None
        self.cluster: str | None = None
        self.other_host_key = False
        """It is not the device that the earlier sweep read, so this visit was broken off."""
        user = shared.access.user(endpoint)
        self._shared, self._writer, self._log = shared, writer, device_log(number)
        self._signs, self._earlier_key = earlier.signs, earlier.host_key
        self._is_resumed = bool(earlier.readings)
        self._sudo = shared.sudo_access(endpoint)
        connection = Connection(self._log_in, self._log)
        self._ssh = SshSender(endpoint, user, connection, self._sudo, shared.options)
        self._connection: Connection | RedfishSender = connection
        sender: Sender = self._ssh
        if endpoint.transport == REDFISH:
            sender = self._connection = RedfishSender(self._log_in_to_redfish, shared.options)
        self.device_run = DeviceRun(self.visit, sender, shared, writer, self._log)

    async def run(self) -> None:
        try:
            await self._read()
        except Fault as fault:
            self.visit.failure = str(fault)
            self.new_key = fault.host_key if isinstance(fault, NewHostKey) else None
            self._log.info("%s failed: %s", self.visit.platform, origin_of(fault))
        finally:
            self._signs.clear()
            self.device_run.remember(())
            await self._connection.close()
        if self._sudo.note:
            self._add_note(self._sudo.note)
        self._record_end()

    def defer_to(self, node: str) -> None:
        """Record that this node failed, and that `node` has read its cluster instead."""
        self._add_note(f"{node} took over, after: {self.visit.failure}")
        self.visit.same_as, self.visit.failure = node, None
        self._record_end()

    async def _log_in(self) -> Session:
        session = await self._shared.access.open(self.visit.endpoint, self._log)
        await self._refuse_other_device(session)
        return session

    async def _log_in_to_redfish(self) -> "tuple[RedfishSession, Capture]":
        session, proof = await self._shared.open_redfish(self.visit.endpoint, self._log)
        await self._refuse_other_device(session)
        return session, proof

    async def _refuse_other_device(self, session: "Session | RedfishSession") -> None:
        access = self._shared.access
        shown = access.host_keys.get(access.route(self.visit.endpoint))
        if self._earlier_key and shown and str(shown) != self._earlier_key:
            self.other_host_key = True
            await session.close()
            raise OtherHostKey

    def _host_key_in_doubt(self) -> bool:
        """Whether the known-hosts file would let in another key than the earlier sweep saw."""
        access = self._shared.access
        if not self._earlier_key or not (route := access.route(self.visit.endpoint)):
            return False
        hop = route[-1]
        return bool(hop.refusal) or not access.known_hosts.expected(hop).pins(self._earlier_key)

    async def _read(self) -> None:
        if self._host_key_in_doubt():
            await self._connection.log_in()
        if self.visit.endpoint.platform == AUTO:
            await self._detect()
        platform = self._shared.platform(self.visit.platform, self.visit.endpoint.transport)
        if self.visit.endpoint.platform != AUTO and self.visit.endpoint.transport != REDFISH:
            await self._confirm(platform)
        schedule = self._schedule(platform, partial(self.device_run.ask, platform))
        if platform.kind is DeviceKind.STORAGE:
            await self._read_cluster_once(platform, schedule)
        else:
            await schedule.run(platform.reads)
        if seconds := self._shared.options.watch:
            await self._watch(platform, seconds)

    async def _watch(self, platform: Platform, seconds: float) -> None:
        """Send each line that gave counters again, after a wait."""
        commands = dict.fromkeys(
            c for read in platform.reads if read.counters for c in read.commands
        )
        given = (reading for reading in self.visit.readings.of(*commands) if reading.facts)
        requests = [r.command.request(**r.values) for r in given if r.origin is Origin.OBSERVED]
        # A rise counts only within one sweep, so a resumed one needs a first reading of its own.
        for pause in (0, seconds) if self._is_resumed else (seconds,):
            await asyncio.sleep(pause if requests else 0)
            for request in requests:
                await self.device_run.ask(platform, request)

    async def _detect(self) -> None:
        await self._probe(AUTO)
        self._take(conclude(self._signs))
        self.device_run.remember(self._signs)

    async def _confirm(self, platform: Platform) -> None:
        """Check the platform by its first Read alone, so a wrong one costs few commands."""

        async def ask(request: Request) -> None:
            self._signs.append(await self.device_run.ask(platform, request))

        sender, unusable = self._ssh, None
        try:
            await self._schedule(platform, ask).run(platform.reads[:1])
            sender.prefer_shell |= bool(platform.shell and platform.shell.only)
        except WrongKindOfSession as fault:
            unusable = fault
        with suppress(WrongKindOfSession):
            await self._probe(platform.name)
        self._take(conclude(self._signs, platform.name))
        if unusable:
            raise unusable

    async def _probe(self, declared: str) -> None:
        while request := next_probe(self._signs, declared, self._ssh.prefer_shell):
            self._signs.append(await self.device_run.ask(PROBING, request))

    def _take(self, found: Conclusion) -> None:
        if found.platform is None:
            raise Fault(found.sentence)
        if found.platform != self.visit.platform:
            self.visit.readings = Readings()
        self.visit.platform, self.visit.note = found.platform, found.sentence

    async def _read_cluster_once(self, platform: Platform, schedule: Schedule) -> None:
        for count in range(1, _READS_TO_KNOW_A_CLUSTER + 1):
            await schedule.run(platform.reads[:count])
            if identity := platform.identity(self.visit.readings):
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

    def _schedule(self, platform: Platform, ask: Ask) -> Schedule:
        return Schedule(self.visit.readings, self._shared.options.include, platform.at_once, ask)

    def _add_note(self, note: str) -> None:
        self.visit.note = f"{self.visit.note}; {note}" if self.visit.note else note

    def _record_end(self) -> None:
        visit, access, host_key = self.visit, self._shared.access, None
        if self._connection.logged_in:
            visit.user = access.user(visit.endpoint)
            host_key = access.host_keys.get(access.route(visit.endpoint))
        try:
            self._writer.contact(
                visit.endpoint.name,
                visit.platform,
                failure=visit.failure,
                note=visit.note,
                same_as=visit.same_as,
                user=visit.user,
                host_key=str(host_key) if host_key else None,
            )
        except OSError as error:
            visit.failure = self._shared.stop_storing(error)
