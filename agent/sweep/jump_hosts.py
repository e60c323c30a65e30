"""One login to each jump host, which every device behind it shares."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable

from sitesweep.collectors.transports.asyncssh_transport import AsyncsshTransport
from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.host_keys import NewHostKey
from sitesweep.sweep.routes import Route

_MOST_LOGINS = 2
"""A lost jump host is logged in to once more. One that refused us is not."""


class JumpHosts:
    def __init__(self, log_in: Callable[[Route], Awaitable[AsyncsshTransport]]) -> None:
        self._log_in = log_in
        self._logins: dict[Route, list[asyncio.Task[AsyncsshTransport]]] = defaultdict(list)

    async def transport(self, route: Route) -> AsyncsshTransport | None:
        """The shared connection to the last hop of `route`. None for an empty route."""
        if not route:
            return None
        logins = self._logins[route]
        if not logins or _was_lost(logins[-1]):
            if len(logins) == _MOST_LOGINS:
                raise Fault(
                    f"jump host {route[-1].address}: lost twice: "
                    "check it, then run again with --resume"
                )
            logins.append(asyncio.create_task(self._open(route)))
        return await asyncio.shield(logins[-1])

    def forget_refused_keys(self) -> None:
        for logins in self._logins.values():
            if logins and logins[-1].done() and isinstance(logins[-1].exception(), NewHostKey):
                logins.pop()

    async def close(self) -> None:
        for route in sorted(self._logins, key=len, reverse=True):
            for login in self._logins[route]:
                if not login.cancel() and not login.cancelled() and not login.exception():
                    await login.result().close()

    async def _open(self, route: Route) -> AsyncsshTransport:
        try:
            transport = await self._log_in(route)
        except Fault as fault:
            if not str(fault).startswith("jump host "):
                fault.args = (f"jump host {route[-1].address}: {fault}",)
            raise
        transport.keep_alive()
        return transport


def _was_lost(login: asyncio.Task[AsyncsshTransport]) -> bool:
    return login.done() and not login.exception() and not login.result().alive
