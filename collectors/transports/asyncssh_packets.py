"""Less work for each packet. Both lean on asyncssh's insides, and do nothing if those change."""

import asyncio
from typing import Any

from asyncssh.constants import MSG_IGNORE


def send_no_filler(connection: Any) -> None:
    """asyncssh puts an empty packet before each real one. Only CBC needs it, and it is costly."""
    send = connection.send_packet

    def send_packet(kind: int, *parts: bytes, **options: Any) -> None:
        if kind != MSG_IGNORE:
            send(kind, *parts, **options)

    connection.send_packet = send_packet


def batch_writes(connection: Any) -> None:
    """One system call for all the packets of one turn of the event loop, not one for each."""
    transport, waiting = getattr(connection, "_transport", None), list[bytes]()
    if transport is None:
        return
    call_soon = asyncio.get_running_loop().call_soon

    def flush() -> None:
        if not transport.is_closing():
            transport.write(b"".join(waiting))
        waiting.clear()

    def send(data: bytes) -> None:
        if not waiting:
            call_soon(flush)
        waiting.append(data)

    connection._send = send
