"""`hostname` and `cat /etc/hostname`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.failures import failure_in
from sitesweep.parsers.network import Hostname
from sitesweep.parsers.text import numbered

_NAME = re.compile(r"(?!(?:logout|exit)$)[A-Za-z0-9][\w.-]{0,252}")


def hostname(text: str) -> Iterator[Hostname]:
    """The last line that is a name, since a login's noise comes first; none above an error."""
    names = [(n, line.strip()) for n, line in numbered(text) if _NAME.fullmatch(line.strip())]
    for number, name in names[-1:]:
        if not failure_in("\n".join(text.split("\n")[number:])):
            yield Hostname(line=number, name=name)
