"""Read output with TextFSM templates, and keep the line of each record."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from itertools import compress, filterfalse
from threading import Lock
from typing import TypeVar

import textfsm
from pydantic import ValidationError

from sitesweep.parsers.fact import Fact, NoneFound, Problem

F = TypeVar("F", bound=Fact)
TemplateRecord = tuple[int, dict[str, str]]

# A compiled template holds the state of its run.
_ONE_RUN_AT_A_TIME = Lock()
# TextFSM would start a new line at these. The stored file does not.
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_ANY_INDENT = re.compile(r"^\^\\s\*(?![+?])")


def templated(
    template: str, fact: type[F], *, none: str = "", **convert: Callable[[str], object]
) -> Callable[[str], Iterator[F | NoneFound | Problem]]:
    """Make a whole parser from a template whose Values are the fields of `fact`, in upper case.

    Each record is one fact. For a fact that spans lines, record on every line, and mark the
    Value of its first line as `Key`: each field then keeps its own line.

    `convert` names a function for each field whose text the model cannot take as it is. A record
    that still does not fit is a Problem, named by its first Value. The Value NONE marks a line
    which, if no record is found, proves that there is none of what `none` names.
    """

    def parse(text: str) -> Iterator[F | NoneFound | Problem]:
        rows = records(template, text)
        groups = _grouped(template, [(line, row) for line, row in rows if not row.get("NONE")])
        yield from (_as_fact(fact, group, convert) for group in groups)
        if rows and all(row.get("NONE") for _, row in rows):
            yield NoneFound(what=none, line=rows[0][0])

    return parse


def records(template: str, text: str) -> list[TemplateRecord]:
    """Return each record of `template` (a path under parsers/), with the line that recorded it.

    TextFSM keeps no line numbers, so it is fed a line at a time. Nothing is recorded at the
    end of the text: a template records on the line that is the proof.
    """
    found: list[TemplateRecord] = []
    with _ONE_RUN_AT_A_TIME:
        machine = _compiled(template)[0]
        machine.Reset()
        header = machine.header
        for number, line in matching_lines(template, text):
            rows = machine.ParseText(line + "\n", eof=False)
            while len(found) < len(rows):
                found.append((number, dict(zip(header, rows[len(found)], strict=True))))
    return found


def matching_lines(template: str, text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines that any rule of `template` matches, in whichever state."""
    lines = (text if text.isascii() else _OTHER_LINE_ENDS.sub(" ", text)).split("\n")
    return compress(enumerate(lines, 1), map(_compiled(template)[1], lines))


def _grouped(template: str, rows: list[TemplateRecord]) -> list[list[TemplateRecord]]:
    """Group the records by fact. Those above the first Key form a group that will not fit."""
    keys = _compiled(template)[0].GetValuesByAttrib("Key")
    groups: list[list[TemplateRecord]] = []
    for line, row in rows:
        if not groups or not keys or any(row[key] for key in keys):
            groups.append([])
        groups[-1].append((line, row))
    return groups


def _as_fact(
    fact: type[F], group: list[TemplateRecord], convert: dict[str, Callable[[str], object]]
) -> F | Problem:
    start = group[0][0]
    texts: dict[str, str] = {}
    lines: dict[str, int] = {}
    for line, row in group:
        for name, text in row.items():
            if text.strip() and (field := name.lower()) not in texts:
                texts[field] = text.strip()
                if line != start:
                    lines[field] = line
    if unknown := texts.keys() - fact.model_fields.keys():
        raise TypeError(f"the template has a Value that {fact.__name__} lacks: {min(unknown)}")
    values = {field: convert.get(field, str)(text) for field, text in texts.items()}
    try:
        return fact.model_validate({**values, "line": start, "lines": lines or None})
    except ValidationError:
        named = next(iter(texts.values()), f"line {start}")
        return Problem(f"the row of {named[:80]} was not recognised", line=start)


@cache
def _compiled(template: str) -> tuple[textfsm.TextFSM, Callable[[str], object]]:
    """Compile a template, and one quick test for the lines that any of its rules could match."""
    source = files("sitesweep.parsers").joinpath(template).read_text(encoding="utf-8")
    machine = textfsm.TextFSM(io.StringIO(source))
    rules = [rule.regex for state in machine.states.values() for rule in state]
    # Most rules begin by skipping the indent. Doing that once for all is several times as fast.
    if indented := [_ANY_INDENT.sub("", rule) for rule in rules if _ANY_INDENT.match(rule)]:
        rules = [rf"\s*(?:{'|'.join(indented)})", *filterfalse(_ANY_INDENT.match, rules)]
    return machine, re.compile(re.sub(r"\(\?P<\w+>", "(?:", "|".join(rules))).match
