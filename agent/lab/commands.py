"""Play one command: sudo, the delay, any fault, and the recorded answer."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Protocol

from sitesweep.collectors.capture import TIMEOUT_STATUS, Capture, Outcome
from sitesweep.collectors.platforms import bare_line
from sitesweep.lab.answers import answer
from sitesweep.lab.behaviour import LabFault
from sitesweep.lab.device import LabDevice
from sitesweep.lab.sudo import sudo_answer

_FLOOD = b"the same line, again and again and again, for as long as you read\n" * 500


class LabChannel(Protocol):
    async def key(self) -> bytes: ...
    async def write(self, data: bytes) -> None: ...
    def finish(self, exit_status: int, errors: bytes = b"") -> None: ...
    def drop(self) -> None: ...


async def run_command(channel: LabChannel, device: LabDevice, wire: str, password: str) -> None:
    from_sudo = await sudo_answer(device, wire, password, lambda: _read_line(channel))
    capture = from_sudo or answer(device, wire)
    try:
        async with asyncio.timeout(_limit(wire) if device.behaviour.fault else None):
            async with running(channel, device, bare_line(wire), capture.stdout):
                await channel.write(capture.stdout)
                await end_as_recorded(channel, capture)
    except TimeoutError:
        channel.finish(TIMEOUT_STATUS)
    else:
        channel.finish(capture.exit_status or 0, capture.stderr)


async def end_as_recorded(channel: LabChannel, capture: Capture) -> None:
    """End as the recorded command did, so that a cut capture cannot pass for a whole one."""
    if capture.outcome is Outcome.TOO_LARGE:
        await _flood(channel)
    elif capture.outcome is Outcome.DROPPED:
        await _drop(channel)
    elif capture.outcome is Outcome.TIMED_OUT and capture.exit_status != TIMEOUT_STATUS:
        await asyncio.Future()


@asynccontextmanager
async def running(
    channel: LabChannel, device: LabDevice, line: str, output: bytes
) -> AsyncIterator[None]:
    """Counts the command as running, and plays its delay and fault before the answer."""
    device.tally.start(line)
    try:
        if delay := device.behaviour.delay(line):
            await asyncio.sleep(delay)
        if device.behaviour.fault:
            await _misbehave(channel, device, line, output)
        yield
    finally:
        device.tally.running.remove(line)


async def _misbehave(channel: LabChannel, device: LabDevice, line: str, output: bytes) -> None:
    """Play the device's fault for this line, if it has one. It then never returns."""
    if device.strikes(LabFault.DRIP, line):
        while True:
            await channel.write(b".")
            await asyncio.sleep(0.1)
    if device.strikes(LabFault.FLOOD, line):
        await _flood(channel)
    if device.strikes(LabFault.DROP, line):
        await channel.write(output[: len(output) // 2])
        await _drop(channel)
    if device.strikes(LabFault.HANG, line):
        await asyncio.Future()


async def _flood(channel: LabChannel) -> None:
    while True:
        await channel.write(_FLOOD)
        await asyncio.sleep(0)


async def _drop(channel: LabChannel) -> None:
    await asyncio.sleep(0.05)  # What was written should arrive before the reset.
    channel.drop()
    await asyncio.Future()


def _limit(wire: str) -> int | None:
    limit = re.search(r"\btimeout (\d{1,5}) ", wire)
    return int(limit[1]) if limit else None


async def _read_line(channel: LabChannel) -> bytes:
    typed = b""
    with suppress(EOFError):
        while not typed.endswith(b"\n"):
            typed += await channel.key()
    return typed
