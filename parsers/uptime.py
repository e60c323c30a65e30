"""`cat /proc/uptime`, on any Linux."""

import re
from collections.abc import Iterator

from sitesweep.parsers.network import Uptime
from sitesweep.parsers.text import numbered

_SECONDS_UP_AND_IDLE = re.compile(r"(\d{1,12}\.\d{1,2}) \d{1,15}\.\d{1,2}", re.ASCII)


def uptime(text: str) -> Iterator[Uptime]:
    for number, line in numbered(text):
        if match := _SECONDS_UP_AND_IDLE.fullmatch(line.strip()):
            yield Uptime(seconds=float(match[1]), line=number)
