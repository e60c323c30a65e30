"""Keeps one device busy with what `pending` asks for, so many commands at once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from sitesweep.collectors.command import Command, Request
from sitesweep.collectors.read import Read, pending
from sitesweep.collectors.readings import Readings

Ask = Callable[[Request], Awaitable[object]]


class Schedule:
    def __init__(self, readings: Readings, include: frozenset[str], at_once: int, ask: Ask) -> None:
        """Prepare to schedule a device's Reads. `ask` must add its result to `readings`."""
        self._readings, self._include, self._at_once, self._ask = readings, include, at_once, ask
        self._finished: set[Read] = set()
        self._seen: set[str] = set()
        self._queue: list[Request] = []
        self._alone: list[Request] = []
        self._urgent: set[Command] = set()
        """What firmware tools wait for. They run one at a time, so their chain is the longest."""
        self._running = 0
        self._alone_running = False
        self._stale = True
        self._news = asyncio.Event()
        self._error: Exception | None = None

    async def run(self, reads: Sequence[Read]) -> None:
        """Send all that these Reads need. After an error, only running commands may finish."""
        self._stale = True
        with_tools = (read for read in reads if any(command.alone for command in read.commands))
        self._urgent = {c for read in with_tools for before in read.after for c in before.commands}
        if self._at_once == 1 or len(reads) == 1:
            await self._work(reads)
        else:
            await asyncio.gather(*(self._work(reads) for _ in range(self._at_once)))
        if self._error:
            raise self._error

    async def _work(self, reads: Sequence[Read]) -> None:
        while not self._error:
            if request := self._next(reads):
                await self._send(request)
                if request.command in self._urgent and not self._alone:
                    self._refill(reads)
            elif self._running:
                self._news.clear()
                await self._news.wait()
            else:
                break

    def _next(self, reads: Sequence[Read]) -> Request | None:
        # `pending` is slow, so it is asked only when a worker would otherwise idle.
        if self._stale and not self._queue:
            self._refill(reads)
        if self._alone and not self._alone_running:
            return self._alone.pop(0)
        return self._queue.pop(0) if self._queue else None

    def _refill(self, reads: Sequence[Read]) -> None:
        self._stale = False
        for request in pending(reads, self._readings, self._include, self._finished):
            if request.line not in self._seen:
                self._seen.add(request.line)
                (self._alone if request.command.alone else self._queue).append(request)
        self._queue.sort(key=lambda request: request.command not in self._urgent)

    async def _send(self, request: Request) -> None:
        alone = request.command.alone
        self._running += 1
        self._alone_running |= alone
        try:
            await self._ask(request)
        except Exception as error:
            self._error = self._error or error
        self._running -= 1
        self._alone_running &= not alone
        self._stale = True
        self._news.set()
