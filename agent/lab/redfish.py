"""A lab device's Redfish service, over TLS. It only replays."""

import asyncio
import socket
import ssl
from base64 import b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncssh
from aiohttp import web
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization

from sitesweep.collectors.transports.redfish import status_of
from sitesweep.lab.behaviour import LabFault, LoginMethod
from sitesweep.lab.device import LabDevice

_FLOOD = b" " * (1 << 20)


@asynccontextmanager
async def serving(
    device: LabDevice, port: socket.socket, password: str
) -> AsyncIterator[asyncssh.SSHKey]:
    """Serve the device on a bound port. Gives the key of its certificate."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    with TemporaryDirectory(prefix="sitesweep-lab-") as folder:
        key = write_certificate(pem := Path(folder, "lab.pem"))
        context.load_cert_chain(pem)
    server = web.Server(partial(_reply, device, password), handler_cancellation=True)
    runner = web.ServerRunner(server, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.SockSite(runner, port, ssl_context=context).start()
        yield key
    finally:
        await runner.cleanup()


def write_certificate(path: Path, algorithm: str = "ecdsa-sha2-nistp256") -> asyncssh.SSHKey:
    """Write a new key and its self-signed certificate to one file. Gives the key."""
    key = asyncssh.generate_private_key(algorithm)
    pem, now = key.export_private_key("pkcs8-pem"), datetime.now(UTC)
    private = serialization.load_pem_private_key(pem, None)
    name = x509.Name.from_rfc4514_string("CN=sitesweep lab")
    builder = x509.CertificateBuilder(name, name, private.public_key(), 1, now, now + timedelta(30))  # type: ignore[arg-type]
    certificate = builder.sign(private, hashes.SHA256())  # type: ignore[arg-type]
    path.write_bytes(pem + certificate.public_bytes(serialization.Encoding.PEM))
    return key


async def _reply(device: LabDevice, password: str, request: web.BaseRequest) -> web.StreamResponse:
    line, tally = f"{request.method} {request.raw_path}", device.tally
    tally.received.append(line)
    token = b64encode(f"{device.endpoint.user}:{password}".encode()).decode()
    if given := request.headers.get("Authorization"):
        tally.passwords.append("Basic")
    if given != f"Basic {token}" or device.behaviour.login is LoginMethod.REFUSED:
        tally.failed_logins += bool(given)
        return _error(401, "Unable to complete the operation: the credentials are not valid.")
    await asyncio.sleep(device.behaviour.delay(line))
    if device.strikes(LabFault.HANG, line) or device.strikes(LabFault.STALLED_LOGIN):
        await asyncio.Future()
    if device.strikes(LabFault.DROP, line) and request.transport:
        request.transport.abort()
    if device.strikes(LabFault.FLOOD, line):
        await (flood := web.StreamResponse()).prepare(request)
        while request.transport:
            await flood.write(_FLOOD)
            await asyncio.sleep(0)  # A write to a lost connection neither waits nor fails.
        return flood
    capture = device.next_answer(line)
    if capture is None or (status := status_of(capture)) is None:
        return _error(404, "The resource was not found.")
    body = capture.stdout or capture.stderr.partition(b"\n")[2]
    return web.Response(status=status, body=body, content_type="application/json")


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": {"message": message}}, status=status)
