"""Joins a jump host's channel to a local socket, so that either library can use it."""

import asyncio
from contextlib import suppress
from typing import Any

import asyncssh


class Relay(asyncssh.SSHTCPSession[bytes], asyncio.Protocol):
    """One end of a tunnel: what it receives, it writes to the other end."""

    def __init__(self, other: "Relay | None" = None) -> None:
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
