"""Narrow a long output to the lines that are judged, before it is stored."""

import re
from collections.abc import Callable

from sitesweep.parsers.facts.gpu import driver_failures
from sitesweep.parsers.text import clean

_MARK = b"[sitesweep kept only the lines that it judges"
NARROWED = re.compile(re.escape(_MARK.decode()) + r": (?P<kept>\d{1,9}) of (?P<of>\d{1,9})\]")


def keep_lines(choose: Callable[[str], set[int]]) -> Callable[[bytes], tuple[bytes, int]]:
    """Make a Command's `keep`. If `choose` finds no line, the output is an error and stays."""

    def keep(output: bytes) -> tuple[bytes, int]:
        text = clean(output)
        if output.startswith(_MARK) or not (chosen := choose(text)):
            return output, 0
        # What follows the last newline shows whether the output was cut short.
        *lines, rest = output.split(b"\n")
        chosen |= {number for number, _ in driver_failures(text)}
        kept = [lines[number - 1] for number in sorted(chosen) if 0 < number <= len(lines)]
        return b"\n".join([b"%s: %d of %d]" % (_MARK, len(kept), len(lines)), *kept, rest]), 0

    return keep
