"""Visit every device, so many at once; then ask once about all new host keys, and visit again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import NamedTuple

from sitesweep.collectors.platforms import AUTO, platform_named
from sitesweep.collectors.transports.host_keys import HostKey
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.descriptors import affordable
from sitesweep.sweep.progress import Progress
from sitesweep.sweep.state import SweepState

log = logging.getLogger(__name__)

_UNKNOWN_PLATFORM_S = 30


class VisitEnd(NamedTuple):
    outcome: str
    failed: bool
    new_key: HostKey | None = None


VisitOne = Callable[[Endpoint], Awaitable[VisitEnd]]


async def visit_all(shared: SweepState, endpoints: Sequence[Endpoint], visit: VisitOne) -> None:
    """Run `visit` on every device. An error of ours on one is raised once the others are done."""
    with Progress(max(1, len(endpoints)), shared.options.show_progress) as progress:
        shared.access.terminal.make_room = progress.paused
        for notice in shared.access.notices:
            progress.say(notice)
        rounds = _Rounds(shared, visit, progress)
        await rounds.run(sorted(endpoints, key=_typical_s, reverse=True))
        if unsaved := shared.access.known_hosts.unsaved:
            progress.say(f"warning: {unsaved}")
    if rounds.errors:
        raise rounds.errors[0]


class _Rounds:
    def __init__(self, shared: SweepState, visit: VisitOne, progress: Progress) -> None:
        self._shared, self._visit, self._progress = shared, visit, progress
        self._postponed: list[tuple[Endpoint, VisitEnd]] = []
        self.errors: list[Exception] = []

    async def run(self, endpoints: list[Endpoint]) -> None:
        width = self._width(endpoints)
        while endpoints:
            queue, self._postponed = iter(endpoints), []
            async with asyncio.TaskGroup() as workers:
                for _ in range(width):
                    workers.create_task(self._work(queue))
            if not (self._postponed and await self._keys_accepted()):
                break
            # Again, since a jump host's new key hides those behind it.
            endpoints = [endpoint for endpoint, _ in self._postponed]
        for endpoint, ending in self._postponed:
            self._progress.finished(endpoint.name, ending.outcome, ending.failed)

    def _width(self, endpoints: list[Endpoint]) -> int:
        wanted = min(self._shared.options.concurrency, len(endpoints))
        tunnelled = any(self._shared.access.route(endpoint)[1:] for endpoint in endpoints)
        width = affordable(wanted, each=3 if tunnelled else 2)
        if width < wanted:
            self._progress.say(f"The limit on open files allows only {width} devices at once.")
        log.info("%d devices, %d at once", len(endpoints), width)
        return width

    async def _work(self, queue: Iterator[Endpoint]) -> None:
        for endpoint in queue:
            self._progress.started(endpoint.name)
            try:
                ending = await self._visit(endpoint)
            except Exception as error:
                self.errors.append(error)
                ending = VisitEnd("failed through a fault of sitesweep's own", failed=True)
            if ending.new_key and self._shared.options.interactive:
                self._postponed.append((endpoint, ending))
                self._progress.postponed(endpoint.name)
            else:
                self._progress.finished(endpoint.name, ending.outcome, ending.failed)

    async def _keys_accepted(self) -> bool:
        access = self._shared.access
        keys: dict[str, HostKey] = {}
        devices: dict[str, str] = {}
        for endpoint, ending in self._postponed:
            if key := ending.new_key:
                own = key == access.host_keys.get(access.route(endpoint))
                keys.setdefault(key.name, key)
                devices.setdefault(key.name, endpoint.name if own else "jump host")
        lines = []
        for name in sorted(keys, key=lambda name: (devices[name], name)):
            kind = f", {keys[name].kind}" if keys[name].certificate else ""
            lines += [f"  {devices[name]} ({name}){kind}", f"    {keys[name].fingerprint}"]
        files = ", ".join(sorted({str(key.file) for key in keys.values()}))
        question = f"Trust them, and add them to {files}?"
        if not await access.terminal.agrees([f"New host keys ({len(keys)}):", *lines], question):
            return False
        access.accept(list(keys.values()))
        return True


def _typical_s(endpoint: Endpoint) -> int:
    if endpoint.platform == AUTO:
        return _UNKNOWN_PLATFORM_S
    return platform_named(endpoint.platform).typical_s
