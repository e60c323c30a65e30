"""Scrubs and parses large answers in other processes, so the event loop keeps to the network."""

import asyncio
from typing import NamedTuple

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.transports.faults import Fault
from sitesweep.evidence.reading import parsed_from
from sitesweep.evidence.worker import Worker, WorkerStopped
from sitesweep.evidence.writer import without_printed_secrets
from sitesweep.parsers.output import Parsed

LARGE = 1 << 10
"""A smaller answer is parsed in less time than it takes to hand over."""
HUGE = 1 << 20
MANY_DEVICES = 32
"""With fewer, starting a process takes longer than all that is merely large."""


class Scrubbed(NamedTuple):
    capture: Capture
    """Without the secrets that devices print. It may still hold one of our passwords."""
    secrets: int
    parsed: Parsed | None


def scrubbed_and_parsed(platform: str, capture: Capture) -> Scrubbed:
    capture, secrets = without_printed_secrets(platform, capture)
    return Scrubbed(capture, secrets, parsed_from(platform, capture))


class Workers:
    """One worker for large answers and one for huge ones, so that a huge one delays no other."""

    def __init__(self, devices: int) -> None:
        self._least = LARGE if devices >= MANY_DEVICES else HUGE
        self._for_large, self._for_huge = Worker(scrubbed_and_parsed), Worker(scrubbed_and_parsed)

    def takes(self, capture: Capture) -> bool:
        return len(capture.stdout) >= self._least

    async def scrub_and_parse(self, platform: str, capture: Capture) -> Scrubbed:
        worker = self._for_huge if len(capture.stdout) >= HUGE else self._for_large
        try:
            return await asyncio.wrap_future(worker.submit(platform, capture))
        except WorkerStopped:
            raise Fault(
                "a large answer could not be read, because sitesweep's second process stopped: "
                "free some memory on this machine, then run again with --resume"
            ) from None

    def close(self) -> None:
        self._for_large.close()
        self._for_huge.close()
