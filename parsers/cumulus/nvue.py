"""Read what `nv show` prints for one object, as a table or as JSON.

The table's cells may be blank or wrap, so it is cut by position. Each value then becomes one line,
such as `version/product-release: 5.16.1`, and a template picks the values from those lines.
"""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem
from sitesweep.parsers.json_text import Json, is_json, read_json
from sitesweep.parsers.labels import ValueAtLine
from sitesweep.parsers.tables import cells, column_starts, is_rule
from sitesweep.parsers.templates import records

NvueValues = dict[str, ValueAtLine]

_KEY = re.compile(r"( *)([a-z][a-z0-9-]*)(?: {2,}(?=\S)| *$)")
_DEEPEST = 3


def nv_show_values(template: str, text: str, column: str = "operational") -> NvueValues | Problem:
    """Return the first of each of a template's Values, with its line in the output."""
    by_path = _by_path(text, column)
    return by_path if isinstance(by_path, Problem) else _picked(template, by_path)


def json_values(template: str, part: Json) -> NvueValues:
    """The same, from one object of a larger JSON."""
    return _picked(template, dict(_flattened(part, ())))


def _picked(template: str, by_path: NvueValues) -> NvueValues:
    flat = "\n".join(f"{path}: {value.text}".replace("\n", " ") for path, value in by_path.items())
    lines = [value.line for value in by_path.values()]
    return {
        name: ValueAtLine(lines[number - 1], value)
        for number, row in reversed(records(template, flat))
        for name, value in row.items()
        if value
    }


def _by_path(text: str, column: str) -> NvueValues | Problem:
    """Read one column of the table, by path. JSON has only the operational values."""
    if is_json(text):
        root = read_json(text)
        return root if isinstance(root, Problem) else dict(_flattened(root, ()))
    lines = text.expandtabs().split("\n")
    for index in range(1, len(lines)):
        if is_rule(lines[index]) and re.search("operational|applied", lines[index - 1]):
            starts = column_starts(lines[index])[:8]
            titles = cells(lines[index - 1], starts)
            if column not in titles:
                return {}
            return _column(lines, index + 1, starts, titles.index(column))
    return _without_header(lines) if column == "operational" else {}


def _flattened(part: Json, path: tuple[str, ...]) -> Iterator[tuple[str, ValueAtLine]]:
    for key, member in part.members():
        if member.text:
            yield "/".join((*path, key)), ValueAtLine(member.line, member.text)
        elif len(path) + 1 < _DEEPEST:
            yield from _flattened(member, (*path, key))


def _column(lines: list[str], first: int, starts: list[int], wanted: int) -> NvueValues:
    parts: dict[str, list[ValueAtLine]] = {}
    parents: list[tuple[int, str]] = []
    path = ""
    for number, line in enumerate(lines[first:], first + 1):
        row = cells(line, starts)
        if key := _KEY.match(line):
            indent = len(key[1])
            if " " in row[0]:  # A hand-edited row, whose value begins left of its column.
                row = [key[2], *re.split(" {2,}", line[key.end() :].strip()), *[""] * len(starts)]
            if row[0]:
                parents = [*(p for p in parents[:_DEEPEST] if p[0] < indent), (indent, key[2])]
                path = "/".join(name for _, name in parents)
        elif row[0]:
            path = ""
        # A line with no key carries on a value that wrapped.
        if path and row[wanted]:
            parts.setdefault(path, []).append(ValueAtLine(number, row[wanted]))
    return {
        path: ValueAtLine(pieces[0].line, _unwrapped([piece.text for piece in pieces]))
        for path, pieces in parts.items()
    }


def _unwrapped(pieces: list[str]) -> str:
    """Join a wrapped cell. It wraps between words, or within a word that fills the line."""
    return "".join(
        piece if " " not in piece or piece[-1] in "0123456789." else piece + " " for piece in pieces
    ).strip()


def _without_header(lines: list[str]) -> NvueValues:
    """Read a paste that lacks its header. The leftmost values are the operational ones."""
    valued = [key for line in lines if (key := _KEY.match(line)) and line[key.end() :]]
    if not valued:
        return {}
    start = min(key.end() for key in valued)
    gaps = (re.search(r"  (?=\S)", key.string[start:]) for key in valued)
    further = [start + gap.end() for gap in gaps if gap]
    return _column(lines, 0, [0, start, *([min(further)] if further else [])], 1)
