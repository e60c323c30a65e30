"""What the visits of one sweep have in common."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from sitesweep.collectors.command import Command
from sitesweep.collectors.guard import Guard
from sitesweep.collectors.platforms import platform_named
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.access import Access
from sitesweep.sweep.approval import load_approval
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.routes import Route
from sitesweep.sweep.selection import check_include, selected


@dataclass(slots=True)
class FirmwareTools:
    """One host's, however often it is listed."""

    one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    stalled: str | None = None


class Clusters:
    """Which node is reading each cluster."""

    def __init__(self) -> None:
        self._readers: dict[str, tuple[str, asyncio.Future[bool]]] = {}

    async def claim(self, identity: str, node: str) -> str | None:
        """The node that has read this cluster; or None, and it falls to `node`."""
        while identity in self._readers:
            reader, succeeded = self._readers[identity]
            if await asyncio.shield(succeeded):
                return reader
        self._readers[identity] = node, asyncio.get_running_loop().create_future()
        return None

    def release(self, identity: str, succeeded: bool) -> None:
        self._readers[identity][1].set_result(succeeded)
        if not succeeded:
            del self._readers[identity]

    def reader(self, identity: str) -> str | None:
        return self._readers[identity][0] if identity in self._readers else None


class Shared:
    """Making one checks the options and the files that they name, and contacts nothing."""

    def __init__(self, endpoints: Sequence[Endpoint], options: SweepOptions) -> None:
        check_include(options.include)
        self.options = options
        self.endpoints = selected(endpoints, options.only, options.skip)
        self.access = Access(self.endpoints, options)
        self.clusters = Clusters()
        self.firmware_tools: dict[Route, FirmwareTools] = defaultdict(FirmwareTools)
        self.unwritable: str | None = None
        """Why nothing more can be stored, which stops every visit."""
        self._approval = load_approval(options.approved) if options.approved else None
        self._guards: dict[str, Guard] = {}

    def guard(self, platform: str) -> Guard:
        if platform not in self._guards:
            self._guards[platform] = self.guard_over(platform, platform_named(platform).commands)
        return self._guards[platform]

    def guard_over(self, section: str, commands: Sequence[Command]) -> Guard:
        """`section` is where the plan lists these commands."""
        approval = self._approval
        wanted = [c for c in commands if c.opt_in is None or c.opt_in in self.options.include]
        return Guard(wanted, partial(approval.allows, section) if approval else None)

    def stop_storing(self, error: OSError) -> str:
        self.unwritable = self.unwritable or (
            f"the bundle cannot be written ({error.strerror}): "
            "free some disk space, then run again with --resume"
        )
        return self.unwritable
