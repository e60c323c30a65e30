"""Which platform printed these captures: the one whose parsers read the most of them."""

from collections.abc import Sequence

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import NAMES, identify
from sitesweep.collectors.readings import parse_capture
from sitesweep.parsers.fact import NoneFound


def likeliest(captures: Sequence[Capture], given: str | None, is_racadm: bool) -> list[str]:
    """Several where the text cannot tell; none where no platform knows a command."""
    fits = {name: _fit(name, captures) for name in NAMES}
    best = max(fits.values())
    if given and fits[given][1] and (fits[given][0] or not best[0]):
        return [given]
    tied = [name for name, fit in fits.items() if fit == best and fit[1]]
    if "linux" in tied:
        # Every Unix box answers these; only the prompt tells an iDRAC from racadm on its host.
        return ["idrac" if is_racadm else "linux"]
    return tied


def _fit(platform: str, captures: Sequence[Capture]) -> tuple[int, int, int]:
    """How many captures it reads, how many it knows, and how many it reads without a problem."""
    read = known = whole = 0
    for capture in captures:
        if (found := identify(platform, capture.line)) and found.command.parser:
            parsed = parse_capture(found.command, capture)
            facts = any(not isinstance(fact, NoneFound) for fact in parsed.facts)
            read, known, whole = read + facts, known + 1, whole + (not parsed.problems)
    return read, known, whole
