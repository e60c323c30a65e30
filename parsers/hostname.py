"""`cat /etc/hostname`, on a switch that runs Linux."""

import re
from collections.abc import Iterator

from sitesweep.parsers.network import Hostname
from sitesweep.parsers.text import numbered


def hostname(text: str) -> Iterator[Hostname]:
    """The last line, since a login's noise comes first."""
    lines = [(number, line.strip()) for number, line in numbered(text) if line.strip()]
    for number, name in lines[-1:]:
        if re.fullmatch(r"[A-Za-z0-9][\w.-]{0,252}", name):
            yield Hostname(line=number, name=name)
