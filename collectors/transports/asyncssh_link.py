"""The usual transport, and the one through which every jump host is reached."""

import asyncio
import socket
import warnings
from contextlib import suppress
from typing import Any

import asyncssh

from sitesweep.collectors.guard import Cleared
from sitesweep.collectors.transports.algorithms import LEGACY, MODERN, nothing_in_common
from sitesweep.collectors.transports.dial import Hop, dial, hung_up, network_fault
from sitesweep.collectors.transports.faults import (
    JUMP_HOST_LOST,
    ChannelRefused,
    ExecRefused,
    Fault,
    Lost,
    TooManyKeys,
    Transient,
    quoted,
)
from sitesweep.collectors.transports.link import COLUMNS, ROWS, TERMINAL, WINDOW, Channel
from sitesweep.collectors.transports.login import Login, Refused
from sitesweep.collectors.transports.output import Output

# Some devices have no other key exchange, and the notice is not for the person on site.
warnings.filterwarnings("ignore", "Diffie-Hellman over finite fields", module="asyncssh")

# Nothing is taken from the user's files or environment, and nothing is forwarded.
_BARE: dict[str, Any] = {
    "config": None,
    "client_keys": None,
    "agent_path": None,
    "agent_forwarding": False,
    "x509_trusted_certs": None,
    "x509_trusted_cert_paths": None,
    "gss_host": None,
    "compression_algs": ["none", "zlib@openssh.com", "zlib"],
    "preferred_auth": ["publickey", "password", "keyboard-interactive"],
    "login_timeout": 0,
    "utf8_decode_errors": "replace",
}
_KEEPALIVE_S = 10
_CLOSE_TIMEOUT_S = 2
_SIGNALS = {"HUP": 1, "INT": 2, "ABRT": 6, "KILL": 9, "SEGV": 11, "PIPE": 13, "TERM": 15}


class AsyncsshLink:
    def __init__(self, connection: asyncssh.SSHClientConnection) -> None:
        self._connection = connection

    @property
    def alive(self) -> bool:
        return not self._connection.is_closed()

    async def start(self, line: Cleared | None, output: Output) -> Channel:
        channel = _Channel(output)
        try:
            await self._connection.create_session(
                lambda: channel,
                line,
                term_type=None if line else TERMINAL,
                term_size=(COLUMNS, ROWS),
                encoding=None,
                window=WINDOW,
            )
        except (asyncssh.Error, OSError) as error:
            if not channel.opened:
                raise (ChannelRefused if self.alive else Lost) from None
            if self.alive and isinstance(error, asyncssh.ChannelOpenError):
                raise ExecRefused from None
            output.end(lost=True)
        except asyncio.CancelledError:
            channel.stop()
            raise
        return channel

    async def close(self) -> None:
        self._connection.close()
        try:
            await asyncio.wait_for(self._connection.wait_closed(), _CLOSE_TIMEOUT_S)
        except TimeoutError:
            self._connection.abort()

    def keep_alive(self) -> None:
        """Notice a silent loss, as after a laptop's sleep."""
        self._connection.set_keepalive(_KEEPALIVE_S, 3)

    async def tunnel(self, hop: Hop) -> socket.socket:
        """A socket that leads, through this jump host, to `hop`."""
        try:
            ours, theirs = socket.socketpair()
        except OSError as error:
            raise network_fault(hop, error) from None
        try:
            far = _Relay()
            await self._connection.create_connection(lambda: far, hop.host, hop.port, window=WINDOW)
            await asyncio.get_running_loop().create_connection(lambda: _Relay(far), sock=ours)
        except BaseException as error:
            ours.close()
            theirs.close()
            if isinstance(error, asyncssh.Error | OSError):
                raise self._no_tunnel(hop, error) from None
            raise
        return theirs

    def _no_tunnel(self, hop: Hop, error: Exception) -> Fault:
        if not self.alive or not isinstance(error, asyncssh.ChannelOpenError):
            return Transient(JUMP_HOST_LOST)
        if error.code == asyncssh.OPEN_ADMINISTRATIVELY_PROHIBITED:
            return Fault(
                f"the jump host does not allow forwarding to {hop.address}: "
                "ask its owner for AllowTcpForwarding, or run sitesweep on it"
            )
        return Fault(
            f"the jump host cannot reach {hop.address} ({quoted(error.reason)}): "
            "check the name and port as the jump host sees them"
        )


async def connect(login: Login, via: AsyncsshLink | None, legacy: bool = False) -> AsyncsshLink:
    hop, expected, algorithms = login.hop, login.expected, LEGACY if legacy else MODERN
    host_keys = expected.first(list(algorithms.signatures))
    if expected.authorities:
        host_keys[:0] = [f"{name}-cert-v01@openssh.com" for name in MODERN.signatures]
    async with login.attempt(via):
        sock = await (via.tunnel(hop) if via else dial(hop))
        login.connected()
        try:
            connection = await asyncssh.connect(
                hop.host,
                hop.port,
                sock=sock,
                username=hop.user,
                client_factory=lambda: _Client(login),
                # No key is trusted here, so each one comes to the Login.
                known_hosts=([], expected.authorities, expected.revoked),
                server_host_key_algs=host_keys,
                kex_algs=algorithms.key_exchange,
                encryption_algs=algorithms.ciphers,
                mac_algs=algorithms.macs,
                **_BARE,
            )
        except (asyncssh.Error, OSError, ValueError) as error:
            raise _fault(hop, error, legacy) from None
    return AsyncsshLink(connection)


def _fault(hop: Hop, error: Exception, legacy: bool) -> Fault:
    if isinstance(error, asyncssh.PermissionDenied):
        return Refused()
    if isinstance(error, asyncssh.ConnectionLost | OSError):
        return hung_up(hop)
    said = str(error)
    if "too many auth" in said.lower():
        return TooManyKeys()
    if isinstance(error, asyncssh.KeyExchangeFailed):
        return nothing_in_common(legacy)
    if isinstance(error, asyncssh.HostKeyNotVerifiable):
        return Fault(f"host key not trusted ({quoted(said)}): ask the device's owner")
    return Transient(
        f"the SSH handshake with {hop.address} failed ({quoted(said)}): "
        "check the port, or set the device's `transport` to `paramiko`"
    )


class _Client(asyncssh.SSHClient):
    def __init__(self, login: Login) -> None:
        self._login = login

    def connection_made(self, conn: asyncssh.SSHClientConnection) -> None:
        self._connection = conn

    def validate_host_public_key(self, host: str, addr: str, port: int, key: Any) -> bool:
        return self._login.trusts(key)

    def begin_auth(self, username: str) -> None:
        if self._login.host_key is None and (key := self._connection.get_server_host_key()):
            self._login.certified(key)

    def public_key_auth_requested(self) -> Any:
        return self._login.next_key()

    async def password_auth_requested(self) -> str | None:
        return await self._login.password()

    def password_change_requested(self, prompt: str, lang: str) -> Any:
        self._login.must_change_password()
        return NotImplemented

    def kbdint_auth_requested(self) -> str | None:
        return "" if self._login.wants_dialogue() else None

    async def kbdint_challenge_received(
        self, name: str, instructions: str, lang: str, prompts: Any
    ) -> list[str] | None:
        return await self._login.answers(instructions, [prompt for prompt, _ in prompts])


class _Channel(asyncssh.SSHClientSession[bytes]):
    def __init__(self, output: Output) -> None:
        self._output = output
        self._status: int | None = None
        self.opened = False

    def connection_made(self, chan: asyncssh.SSHClientChannel[bytes]) -> None:
        self._channel = chan
        self._connection = chan.get_connection()
        self.opened = True

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._output.add(data, datatype is not None)

    def eof_received(self) -> bool:
        return True

    def exit_status_received(self, status: int) -> None:
        self._status = status

    def exit_signal_received(self, signal: str, core_dumped: bool, msg: str, lang: str) -> None:
        self._status = 128 + _SIGNALS.get(signal, 127)

    def connection_lost(self, exc: Exception | None) -> None:
        # Output that ends with its connection may be cut, unless a status came after it.
        gone = exc is not None or self._connection.is_closed()
        self._output.end(self._status, lost=gone and self._status is None)

    def write(self, data: bytes) -> None:
        with suppress(OSError):
            self._channel.write(data)

    def write_eof(self) -> None:
        with suppress(OSError):
            self._channel.write_eof()

    def stop(self) -> None:
        if self.opened:
            with suppress(OSError):
                self._channel.terminate()
            self._channel.abort()


class _Relay(asyncssh.SSHTCPSession[bytes], asyncio.Protocol):
    """One end of a tunnel: what it receives, it writes to the other end."""

    def __init__(self, other: "_Relay | None" = None) -> None:
        self._other = other
        self._early: list[bytes] = []
        self._lost = False

    def connection_made(self, chan: Any) -> None:
        self._transport = chan
        if other := self._other:
            other._other = self
            chan.write(b"".join(other._early))
            if other._lost:
                chan.close()

    def data_received(self, data: bytes, datatype: int | None = None) -> None:
        if self._other is None:
            self._early.append(data)
        elif not self._other._lost:
            with suppress(OSError):
                self._other._transport.write(data)

    def eof_received(self) -> bool:
        self._transport.close()
        return False

    def connection_lost(self, exc: Exception | None) -> None:
        self._lost = True
        if self._other:
            self._other._transport.close()

    def pause_writing(self) -> None:
        if self._other:
            self._other._transport.pause_reading()

    def resume_writing(self) -> None:
        if self._other:
            self._other._transport.resume_reading()
