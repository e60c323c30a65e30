"""A sweep: from endpoints to an unsealed bundle, and what was parsed on the way."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.platforms import AUTO, NAMES
from sitesweep.evidence.bundle import Bundle, awaited, open_bundle
from sitesweep.evidence.visit import Visit
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.resume import bundle_to_resume, earlier_visit, moved
from sitesweep.sweep.rounds import VisitEnd, visit_all
from sitesweep.sweep.state import SweepState
from sitesweep.sweep.visit import Visitor


@dataclass(frozen=True, slots=True)
class Replay:
    """A sweep of the lab, which its manifest must tell apart from one of real devices."""

    from_unsealed: bool


async def collect(
    endpoints: Sequence[Endpoint],
    folder: Path,
    options: SweepOptions,
    catalog_version: str,
    resume: bool = False,
    replay: Replay | None = None,
) -> list[Visit]:
    """Sweep into `folder`. InputError comes only before connecting; a Visit has its faults."""
    async with prepared(endpoints, options) as shared:
        return await collect_into(folder, shared, catalog_version, resume, replay)


@asynccontextmanager
async def prepared(
    endpoints: Sequence[Endpoint], options: SweepOptions
) -> AsyncIterator[SweepState]:
    """Check all input, and load the keys. Nothing is contacted or written."""
    shared = SweepState(endpoints, options)
    try:
        await shared.access.load_keys()
        yield shared
    finally:
        shared.workers.close()
        await shared.access.close()


async def collect_into(
    folder: Path,
    shared: SweepState,
    catalog_version: str,
    resume: bool = False,
    replay: Replay | None = None,
) -> list[Visit]:
    earlier = bundle_to_resume(folder) if resume else None
    if earlier:
        writer = BundleWriter.reopen(folder, (), catalog_version)
    else:
        writer = BundleWriter.create(folder, shared.endpoints, catalog_version)
    sweep = _Sweep(shared, writer, earlier)
    try:
        sweep.begin(replay)
        await sweep.run()
    finally:
        try:
            writer.close()
        except OSError as error:
            shared.stop_storing(error)
    return sweep.visits()


class _Sweep:
    def __init__(self, shared: SweepState, writer: BundleWriter, earlier: Bundle | None) -> None:
        self._shared, self._writer, self._earlier = shared, writer, earlier
        self._numbers: dict[str, int] = {}
        self._set_aside: set[str] = set()
        self._visitors: dict[str, Visitor] = {}
        shared.access.credentials.tell_secrets_to(writer.never_store)

    def begin(self, replay: Replay | None) -> None:
        """Enter this sweep in the manifest."""
        manifest, endpoints, now = self._writer.manifest, self._shared.endpoints, datetime.now(UTC)
        routes = {
            endpoint.name: ",".join(hop.address.lower() for hop in route)
            for endpoint in endpoints
            if (route := self._shared.access.route(endpoint))
        }
        if self._earlier:
            # Before the manifest has the new addresses, so that no crash can hide the change.
            self._set_aside = moved(self._earlier, endpoints, routes)
            for name in sorted(self._set_aside):
                self._writer.set_aside(name, "address")
            manifest.resumed = now
        manifest.sweeps += (now,)
        if approval := self._shared.approval:
            manifest.approved_plans |= {now: approval.sha256}
        declared = {endpoint.platform for endpoint in endpoints}
        platforms = map(self._shared.platform, NAMES if AUTO in declared else sorted(declared))
        manifest.add_reads({each.name: [read.name for read in each.reads] for each in platforms})
        for name, transport in {(e.platform, e.transport) for e in endpoints}:
            if transport == REDFISH:
                reads = self._shared.platform(name, transport).reads
                manifest.add_reads({name: [read.name for read in reads]})
        manifest.routes |= routes
        if replay:
            manifest.replay, manifest.from_unsealed = True, replay.from_unsealed
        self._writer.list_endpoints(endpoints)
        self._numbers = {e.name: number for number, e in enumerate(manifest.inventory, 1)}

    async def run(self) -> None:
        endpoints = [endpoint for endpoint in self._shared.endpoints if endpoint.access == "ssh"]
        if earlier := self._earlier:
            # The node that read a cluster before must be the first to claim it again.
            endpoints.sort(
                key=lambda e: e.name in earlier.entries and bool(earlier.contact(e).same_as)
            )
        await visit_all(self._shared, endpoints, self._visit)
        self._defer_to_the_node_that_took_over()

    def visits(self) -> list[Visit]:
        """The visits as `report` will see them: of two answers to a line, the best is used."""
        inventory = self._writer.manifest.inventory
        repeated = {name for name, visitor in self._visitors.items() if visitor.device_run.troubled}
        repeated |= self._visitors.keys() if self._shared.options.watch else set()
        visits = {e.name: self._own_visit(e) for e in inventory}
        if self._earlier or (repeated and not self._shared.unwritable):
            with open_bundle(self._writer.folder) as bundle:
                again = [e for e in inventory if self._earlier or e.name in repeated]
                visits |= {visit.endpoint.name: visit for visit in bundle.visits(again)}
        return list(visits.values())

    def _own_visit(self, endpoint: Endpoint) -> Visit:
        if visitor := self._visitors.get(endpoint.name):
            visit = visitor.visit
        else:
            visit = Visit(endpoint=endpoint, platform=endpoint.platform, failure=awaited(endpoint))
        visit.meant = self._writer.manifest.reads.get(visit.platform, ())
        return visit

    async def _visit(self, endpoint: Endpoint) -> VisitEnd:
        name = endpoint.name
        earlier = earlier_visit(None if name in self._set_aside else self._earlier, endpoint)
        visitor = Visitor(endpoint, earlier, self._shared, self._writer, self._numbers[name])
        self._visitors[name] = visitor
        await visitor.run()
        if visitor.other_host_key:
            try:
                self._writer.set_aside(name, "host key")
            except OSError as error:
                return VisitEnd(self._shared.stop_storing(error), failed=True)
            self._set_aside.add(name)
            return await self._visit(endpoint)
        return VisitEnd(_outcome(visitor), bool(visitor.visit.failure), visitor.new_key)

    def _defer_to_the_node_that_took_over(self) -> None:
        for visitor in self._visitors.values():
            reader = visitor.cluster and self._shared.clusters.reader(visitor.cluster)
            if reader and visitor.visit.failure:
                visitor.defer_to(reader)


def _outcome(visitor: Visitor) -> str:
    visit = visitor.visit
    if visit.failure:
        return visit.failure
    if visit.same_as:
        return f"its cluster was read through {visit.same_as}"
    done = "done, but not every command finished" if visitor.device_run.troubled else "done"
    return f"{done}; {visit.note}" if visit.note else done
