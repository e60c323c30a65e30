"""Logging in: keys, passwords and host keys, shared jump hosts, and a bounded retry."""

import asyncio
import logging
import os
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.command import Request
from sitesweep.collectors.guard import Guard
from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.transports import asyncssh_login
from sitesweep.collectors.transports.asyncssh_transport import AsyncsshTransport
from sitesweep.collectors.transports.dial import Hop
from sitesweep.collectors.transports.faults import Fault, TooManyKeys, Transient
from sitesweep.collectors.transports.host_keys import HostKey, KnownHosts
from sitesweep.collectors.transports.keys import Keyring, UserKey
from sitesweep.collectors.transports.local import LocalTransport
from sitesweep.collectors.transports.login import Login
from sitesweep.collectors.transports.session import Session
from sitesweep.collectors.transports.transport import Transport
from sitesweep.inventory.endpoint import LOCAL, Endpoint
from sitesweep.sweep.accounts import Purpose
from sitesweep.sweep.jump_hosts import JumpHosts
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.passwords import Credential, Credentials
from sitesweep.sweep.routes import Route, Routes
from sitesweep.sweep.ssh_config import SYSTEM_FOLDER, SshConfig, local_user
from sitesweep.sweep.terminal import Terminal

if TYPE_CHECKING:
    from sitesweep.collectors.transports.redfish import RedfishSession

T = TypeVar("T")

log = logging.getLogger(__name__)

_DEFAULT_KEYS = ("id_ed25519", "id_ecdsa", "id_rsa")
_RETRY_PAUSES_S = (0.2, 0.6, 1.5)
_LOGINS_AT_ONCE = 8
"""To one address. OpenSSH starts to drop them at ten."""


@dataclass(frozen=True, slots=True)
class _Target:
    """Everything that one login needs."""

    route: Route
    credential: Credential
    platform: str
    log: logging.Logger
    transport: str = "asyncssh"
    with_keys: bool = True


class Access:
    """Logs in to devices. Making one and `load_keys` check the user's files, and contact none."""

    def __init__(self, endpoints: Sequence[Endpoint], options: SweepOptions) -> None:
        folder = Path.home() / ".ssh"
        config = (
            SshConfig(folder / "config", SYSTEM_FOLDER) if options.use_ssh_config else SshConfig()
        )
        self._options = options
        self._remote = [e for e in endpoints if e.access == "ssh" and e.host != LOCAL]
        routes = Routes(self._remote, options.user, config)
        self._routes = routes.by_device
        self.notices = list(routes.notices())
        """To be said before any connection."""
        use_defaults = options.use_ssh_config and not options.identities
        self._default_keys = [folder / name for name in _DEFAULT_KEYS if use_defaults]
        self.terminal = Terminal(options.interactive)
        self._environment = os.environ if options.environment is None else options.environment
        self.credentials = Credentials(options.passwords, self._environment, self.terminal)
        hops = (hop for route in self._routes.values() for hop in route if not hop.refusal)
        self.known_hosts = KnownHosts(hops, options.known_hosts, options.accept_new_host_keys)
        self.host_keys: dict[Route, HostKey] = {}
        self._keyring = Keyring(self._passphrase)
        self._jump_hosts = JumpHosts(self._log_in_to_jump_host)
        self._login_slots = defaultdict[object, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_LOGINS_AT_ONCE)
        )
        self._codes_declined = False

    async def load_keys(self) -> None:
        hops: list[Hop] = []
        for endpoint in self._remote:
            self.credentials.login(endpoint.credential)
            hops += self._routes[endpoint.name][: None if _takes_keys(endpoint) else -1]
        if hops and self._options.use_agent:
            await self._keyring.open_agent()
        for path in self._options.identities:
            await self._keyring.load(path, required=True)
        for hop in hops:
            for path in hop.identities or self._default_keys:
                await self._keyring.load(path, required=False)

    async def close(self) -> None:
        self._keyring.close()
        await self._jump_hosts.close()

    def route(self, endpoint: Endpoint) -> Route:
        """The logins that reach a device. Empty for this machine."""
        return self._routes.get(endpoint.name, ())

    def user(self, endpoint: Endpoint) -> str:
        return route[-1].user if (route := self.route(endpoint)) else local_user()

    async def open(self, endpoint: Endpoint, device_log: logging.Logger = log) -> Session:
        """Log in to a device. Raises a Fault."""
        if endpoint.host == LOCAL:
            return Session(LocalTransport())
        return Session(await self._log_in_by_ssh(self._target(endpoint, device_log)))

    async def open_redfish(
        self, endpoint: Endpoint, guard: Guard, proof: Request, device_log: logging.Logger
    ) -> "tuple[RedfishSession, Capture]":
        """Log in to an iDRAC by sending `proof`, and give its reply too. Raises a Fault."""
        from sitesweep.collectors.transports import redfish  # Slow to import.

        target = self._target(endpoint, device_log)
        via = partial(self._jump_hosts.transport, target.route[:-1])
        return await self._log_in(target, lambda login: redfish.connect(login, via, guard, proof))

    def accept(self, new_keys: Sequence[HostKey]) -> None:
        for key in new_keys:
            self.known_hosts.accept(key)
        self._jump_hosts.forget_refused_keys()

    def _target(self, endpoint: Endpoint, device_log: logging.Logger) -> _Target:
        *jumps, device = self._routes[endpoint.name]
        for hop in (device, *jumps):
            if hop.refusal:
                raise Fault(("" if hop is device else f"jump host {hop.address}: ") + hop.refusal)
        return _Target(
            self._routes[endpoint.name],
            self.credentials.login(endpoint.credential),
            endpoint.platform,
            device_log,
            endpoint.transport,
            with_keys=_takes_keys(endpoint),
        )

    async def _log_in_by_ssh(self, target: _Target) -> Transport:
        async def connect(login: Login) -> Transport:
            via = await self._jump_hosts.transport(target.route[:-1])
            return await _connect(login, via, target.transport)

        return await self._log_in(target, connect)

    async def _log_in(self, target: _Target, connect: Callable[[Login], Awaitable[T]]) -> T:
        jumps, hop = target.route[:-1], target.route[-1]
        keys = self._keys(hop, target.transport) if target.with_keys else []
        pauses = iter(_RETRY_PAUSES_S)
        while True:
            login = self._attempt(target, keys)
            try:
                async with self._login_slots[jumps, hop.address]:
                    return await connect(login)
            except Transient as fault:
                if (pause := next(pauses, None)) is None:
                    raise Fault(str(fault)) from None
                keys = login.keys if isinstance(fault, TooManyKeys) else keys
            finally:
                target.log.debug(
                    "login by %s, after %d jumps: %s", target.transport, len(jumps), login
                )
                if login.host_key:
                    self.host_keys[target.route] = login.host_key
            await asyncio.sleep(pause * random.uniform(0.5, 1))

    def _keys(self, hop: Hop, transport: str) -> list[UserKey]:
        named = (*self._options.identities, *hop.identities)
        defaults = () if hop.identities else self._default_keys
        return self._keyring.offer(named, defaults, transport == "legacy", hop.identities_only)

    def _attempt(self, target: _Target, keys: list[UserKey]) -> Login:
        hop = target.route[-1]
        return Login(
            hop,
            self.known_hosts,
            keys,
            take_turn=partial(
                target.credential.turn, Purpose(hop.user, target.platform), target.route, str(hop)
            ),
            ask_code=partial(self._code, hop),
            timeout_s=self._options.connect_timeout,
        )

    async def _log_in_to_jump_host(self, route: Route) -> AsyncsshTransport:
        transport = await self._log_in_by_ssh(
            _Target(route, self.credentials.jump(), "jump hosts", log)
        )
        assert isinstance(transport, AsyncsshTransport)
        return transport

    async def _code(self, hop: Hop, prompt: str) -> str | None:
        if self._codes_declined:
            return None
        code = await self.terminal.secret(f"({hop}) {' '.join(prompt[-300:].split())} ")
        self._codes_declined = code is None
        return code

    async def _passphrase(self, path: Path) -> str | None:
        given = self._environment.get("SITESWEEP_KEY_PASSPHRASE")
        return given or await self.terminal.secret(f"Passphrase for {path} (Enter to skip): ")


def _takes_keys(endpoint: Endpoint) -> bool:
    return not endpoint.credential and endpoint.transport != REDFISH


async def _connect(login: Login, via: AsyncsshTransport | None, transport: str) -> Transport:
    if transport == "paramiko":
        from sitesweep.collectors.transports import paramiko_transport  # Slow to import.

        return await paramiko_transport.connect(login, via)
    return await asyncssh_login.connect(login, via, legacy=transport == "legacy")
