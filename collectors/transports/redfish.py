"""HTTPS to one Redfish service: GET only, past the guard, to a pinned certificate."""

import asyncio
import json
import ssl
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from http.client import responses
from typing import Any

import aiohttp
import asyncssh
from aiohttp.client_proto import ResponseHandler
from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Request
from sitesweep.collectors.guard import Guard, Wrapper
from sitesweep.collectors.redfish_tree import GET
from sitesweep.collectors.transports.asyncssh_transport import AsyncsshTransport
from sitesweep.collectors.transports.dial import Hop, dial, hung_up
from sitesweep.collectors.transports.faults import Fault, quoted
from sitesweep.collectors.transports.login import Login, Refused
from sitesweep.parsers.redfish.replies import STATUS_LINE, explanation

LARGEST_REPLY = 8 << 20
"""Once indented. A real one is well under 1 MB."""
_LARGEST_ERROR = 16 << 10

Via = Callable[[], Awaitable[AsyncsshTransport | None]]
"""Gives the jump host, if there is one."""


class _TooLarge(Exception):
    pass


class RedfishSession:
    """Sends Basic authentication with each request, so it opens no session on the device."""

    def __init__(self, connector: "_PinnedConnector", hop: Hop, password: str) -> None:
        self._connector, self._address = connector, hop.address
        self._token = b64encode(f"{hop.user}:{password}".encode(errors="surrogateescape"))
        self._client = aiohttp.ClientSession(
            connector=connector,
            headers={
                "Authorization": f"Basic {self._token.decode()}",
                "Accept": "application/json",
                "Accept-Encoding": "identity",
                "User-Agent": "sitesweep",
            },
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(),
        )

    async def get(self, guard: Guard, request: Request, limit_s: float | None) -> Capture:
        """Send a Request. Any reply but a success is stored as an error, after its status."""
        line = guard.clear(request, Wrapper())
        capture = Capture(line=request.line, sent=line, started=datetime.now(UTC))
        try:
            async with asyncio.timeout(limit_s):
                capture = await self._exchange(capture, line.removeprefix(GET))
        except TimeoutError:
            reason = f"timed out after {limit_s:g} s: raise --command-timeout, and use --resume"
            capture = replace(capture, outcome=Outcome.TIMED_OUT, reason=reason)
        except _TooLarge:
            reason = f"the reply is too large, over the limit of {LARGEST_REPLY >> 20} MB"
            capture = replace(capture, outcome=Outcome.TOO_LARGE, reason=reason)
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
            reason = "the connection dropped, or the reply is not HTTP: run again with --resume"
            capture = replace(capture, outcome=Outcome.DROPPED, reason=reason)
        return replace(capture, ended=datetime.now(UTC))

    async def close(self) -> None:
        await self._client.close()

    async def _exchange(self, capture: Capture, path: str) -> Capture:
        self._connector.may_connect = True
        async with self._client.get(f"https://{self._address}{path}", allow_redirects=False) as got:
            body = bytearray()
            # A refusal counts as one, however its body ends.
            while got.status != 401 and (chunk := await got.content.readany()):
                body += chunk
                if len(body) > LARGEST_REPLY:
                    raise _TooLarge
        text = indented(bytes(body)).replace(self._token, b"[scrubbed]")
        if got.status == 200:
            return replace(capture, stdout=text, exit_status=0)
        aside = ", a redirect, which is never followed" if 300 <= got.status < 400 else ""
        status = f"HTTP {got.status} {responses.get(got.status, 'error')}{aside}\n".encode()
        return replace(capture, stderr=status + text[:_LARGEST_ERROR], exit_status=1)


def status_of(capture: Capture) -> int | None:
    """The HTTP status of a reply. None if no whole reply came."""
    if capture.exit_status == 0:
        return 200
    status = STATUS_LINE.match(capture.stderr[:100].decode(errors="replace"))
    return int(status[1]) if status else None


def indented(body: bytes) -> bytes:
    """JSON with each value on a line of its own, to be cited. Other text is left as it is."""
    text = bytearray()
    with suppress(ValueError, RecursionError):
        for part in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(json.loads(body)):
            text += part.encode(errors="replace")
            if len(text) > LARGEST_REPLY:
                raise _TooLarge
        return bytes(text + b"\n")
    return body


async def connect(
    login: Login, via: Via, guard: Guard, proof: Request
) -> tuple[RedfishSession, Capture]:
    """Check the certificate, then test the password with one request. Gives its reply too."""
    async with login.attempt(await via()):
        tls, key, fingerprint = await _handshake(login.hop, via, asyncio.Protocol, login.connected)
        tls.abort()
        # It may be long until the password's turn comes, so the request has its own connection.
        if not login.trusts(key, certificate=fingerprint):
            raise Refused
        if (password := await login.password()) is None:
            raise Refused
        session = RedfishSession(_PinnedConnector(login.hop, via, key), login.hop, password)
        try:
            capture = await session.get(guard, proof, None)
            if (status := status_of(capture)) != 200:
                raise Refused if status == 401 else _no_verdict(login, capture)
        except BaseException:
            await session.close()
            raise
        return session, capture


def _no_verdict(login: Login, capture: Capture) -> Fault:
    login.got_no_verdict()
    said = capture.stderr.decode(errors="replace")
    what = quoted(said.partition("\n")[0] + explanation(said)) if said else "no whole reply"
    cures = {
        400: "list the iDRAC by its address, since it refuses a name that it does not know",
        403: "check that the account has the Login privilege, and that its password is current",
        503: "the iDRAC is starting or busy, so wait a few minutes and run again with --resume",
    }
    cure = cures.get(status_of(capture) or 0, "check that this is an iDRAC, with Redfish enabled")
    return Fault(f"`{capture.line}` gave {what}: {cure}. The password was tried once")


class _PinnedConnector(aiohttp.BaseConnector):
    """Connects to one service, whatever the URL, and only if it still shows the trusted key.

    aiohttp's public settings will not do: a `socket_factory` cannot give a jump host's socket,
    which is already connected, and a `Fingerprint` pins the certificate where we pin its key.
    Its reference names `_create_connection` as the method that a subclass provides.
    """

    def __init__(self, hop: Hop, via: Via, key: asyncssh.SSHKey) -> None:
        super().__init__(limit=1)
        self._hop, self._via, self._key = hop, via, key
        self.may_connect = False
        """Once for each request. aiohttp would send it again after a hang-up, password and all."""

    async def _create_connection(self, req: Any, traces: Any, timeout: Any) -> ResponseHandler:
        if not self.may_connect:
            raise aiohttp.ClientConnectionError
        self.may_connect = False
        protocol = ResponseHandler(asyncio.get_running_loop())
        tls, key, _ = await _handshake(self._hop, self._via, lambda: protocol)
        if key != self._key:
            tls.abort()
            raise Fault(
                "its certificate changed during the sweep, so the password was not sent to it: "
                "ask the device's owner"
            )
        return protocol


async def _handshake(
    hop: Hop,
    via: Via,
    protocol: Callable[[], asyncio.Protocol],
    connected: Callable[[], None] = lambda: None,
) -> tuple[asyncio.Transport, asyncssh.SSHKey, str]:
    """Open TLS. Gives the certificate's key, in SSH's form, and the certificate's fingerprint."""
    jump_host = await via()
    sock = await (jump_host.tunnel(hop) if jump_host else dial(hop))
    connected()
    try:
        tls, _ = await asyncio.get_running_loop().create_connection(
            protocol, sock=sock, ssl=_context(), server_hostname=hop.host
        )
    except ssl.SSLError as error:
        raise Fault(
            f"{hop.address} did not agree on TLS 1.2 or later ({error.reason}): "
            "check the port, or read the iDRAC over SSH"
        ) from None
    except OSError:
        raise hung_up(hop) from None
    try:
        shown = x509.load_der_x509_certificate(tls.get_extra_info("ssl_object").getpeercert(True))
        public = shown.public_key().public_bytes(
            serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
        )
        key = asyncssh.import_public_key(public)
    except (ValueError, UnsupportedAlgorithm, x509.InvalidVersion):
        tls.abort()
        raise Fault("its certificate cannot be read, so no password was sent: use SSH") from None
    return tls, key, shown.fingerprint(hashes.SHA256()).hex(":").upper()


@cache
def _context() -> ssl.SSLContext:
    """TLS that asks no authority. None vouches for an iDRAC, so the pinned key is the check."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    return context
