"""Read tables by position, for cells that may be blank or hold spaces."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.text import numbered

_WORD = re.compile(r"\S+")
_TITLE = re.compile(r"\S+(?: \S+)*")
_RULE = re.compile(r"-[- …]*")


@dataclass(frozen=True, slots=True)
class TextTable:
    line: int
    """Of the header."""
    rows: list[tuple[int, dict[str, str]]]
    """Each line below the header, as cells by lower-case title."""


def is_rule(line: str) -> bool:
    return "---" in line and _RULE.fullmatch(line.strip()) is not None


def column_starts(rule: str) -> list[int]:
    return [dashes.start() for dashes in _WORD.finditer(rule)]


def cells(line: str, starts: list[int]) -> list[str]:
    """Cut a line into cells. A word is never split, and may start one place before its column."""
    words: list[list[str]] = [[] for _ in starts]
    for word in _WORD.finditer(line):
        words[max(bisect_right(starts, word.start() + 1) - 1, 0)].append(word[0])
    return [" ".join(cell) for cell in words]


def table(text: str, *titles: str) -> TextTable | None:
    """Find the first table that has these lower-case titles above a dashed rule.

    The gaps in the rule give the columns; under an unbroken rule, the gaps in the header do.
    It ends at the next rule.
    """
    lines = text.expandtabs().split("\n")
    for index in range(1, len(lines)):
        if not is_rule(lines[index]):
            continue
        header = lines[index - 1].lower()
        starts = column_starts(lines[index])
        if len(starts) == 1:
            starts = [title.start() for title in _TITLE.finditer(header)]
        if 0 < len(starts) <= 64 and set(titles) <= set(found := cells(header, starts)):
            return TextTable(index, _rows(lines, index + 1, found, starts))
    return None


def _rows(
    lines: list[str], first: int, titles: list[str], starts: list[int]
) -> list[tuple[int, dict[str, str]]]:
    rows = []
    for number, line in enumerate(lines[first:], first + 1):
        if is_rule(line):
            break
        if line.strip():
            rows.append((number, dict(zip(titles, cells(line, starts), strict=True))))
    return rows


def uncut(cell: str | None) -> str | None:
    """Return a cell, or None if it is blank or the device shortened it to fit."""
    return cell if cell and not cell.endswith(("..", "…")) else None


def no_data(text: str, what: str) -> Iterator[NoneFound]:
    """Read the `No Data` that NVUE prints in place of an empty table."""
    for number, line in numbered(text):
        if line.strip() == "No Data":
            yield NoneFound(line=number, what=what)
            return
