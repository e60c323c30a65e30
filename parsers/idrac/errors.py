"""racadm's errors, which come with any exit status and not always with ERROR."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.text import numbered

_ERROR = re.compile(r"^[ \t]*(?:ERROR:|[A-Z]{3,4}\d{3,4} ?:|No more sessions are available)", re.M)


def racadm_error(text: str) -> Iterator[Problem]:
    for number, line in numbered(text if _ERROR.search(text) else ""):
        if _ERROR.match(line):
            reason = f"the iDRAC reported: {line.strip()[:200]}"
            if "No more sessions" in line:
                reason += " Its session limit is reached: close a session and try again"
            yield Problem(reason, Trouble.DEVICE_ERROR, number)
            return
