"""Questions for the person at the keyboard, one at a time, while the sweep goes on."""

import asyncio
import getpass
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

from sitesweep.collectors.transports.threads import in_thread
from sitesweep.inputs.printable import printable


class Terminal:
    def __init__(self, interactive: bool) -> None:
        self.interactive = interactive
        self.make_room: Callable[[], AbstractContextManager[None]] = nullcontext
        """Clears whatever else is drawing on the screen."""
        self._one_at_a_time = asyncio.Lock()

    async def secret(self, question: str) -> str | None:
        return await self._ask(lambda: self.secret_now(question))

    def secret_now(self, question: str) -> str | None:
        """Blocks, so it is for the time before any connection."""
        with suppress(EOFError):
            if self.interactive:
                return getpass.getpass(printable(question)) or None
        return None

    async def agrees(self, lines: list[str], question: str) -> bool:
        def ask() -> str:
            print(*map(printable, lines), f"{question} [y/N] ", sep="\n", end="", file=sys.stderr)
            sys.stderr.flush()
            return sys.stdin.readline()

        return (await self._ask(ask) or "").strip().lower() in ("y", "yes")

    async def _ask(self, ask: Callable[[], str | None]) -> str | None:
        if not self.interactive:
            return None
        async with self._one_at_a_time:
            with self.make_room(), _echo_restored():
                return await in_thread(ask)


@contextmanager
def _echo_restored() -> Iterator[None]:
    """Ctrl-C abandons the thread that turned the echo off."""
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        before = termios.tcgetattr(sys.stdin)
        try:
            yield
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
    else:
        yield
