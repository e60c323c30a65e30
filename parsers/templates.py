"""TextFSM records that know their line."""

import io
import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from threading import Lock

import textfsm

Record = tuple[int, dict[str, str]]

# A compiled template holds the state of its run.
_ONE_RUN_AT_A_TIME = Lock()


def records(template: str, text: str) -> list[Record]:
    """Each record of `template` (a path under parsers/), with the line that recorded it.

    TextFSM keeps no line numbers, so it is fed a line at a time. Nothing is recorded at the
    end of the text: a template records on the line that is the proof.
    """
    found: list[Record] = []
    with _ONE_RUN_AT_A_TIME:
        machine, may_match = _compiled(template)
        machine.Reset()
        header = machine.header
        for number, line in enumerate(text.split("\n"), 1):
            if not may_match(line):
                continue
            rows = machine.ParseText(line + "\n", eof=False)
            while len(found) < len(rows):
                found.append((number, dict(zip(header, rows[len(found)], strict=True))))
    return found


@cache
def _compiled(template: str) -> tuple[textfsm.TextFSM, Callable[[str], object]]:
    """The machine, and one quick test for the lines that any of its rules could match."""
    source = files("sitesweep.parsers").joinpath(template).read_text(encoding="utf-8")
    machine = textfsm.TextFSM(io.StringIO(source))
    rules = "|".join(rule.regex for state in machine.states.values() for rule in state)
    return machine, re.compile(re.sub(r"\(\?P<\w+>", "(?:", rules)).match
