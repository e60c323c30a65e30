"""Read the JSON in a command's output, and keep the line of every value.

@from_json
def ports(root):
    for name, port in root["interface"].members():
        link = port["link"].read(Link)  # a Lenient model, or a Problem
        line = port["link"]["state"].line
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.failures import first_line

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)
JsonKey = str | int
_JsonPlace = tuple[int, int, int]
"""The offset of a value, the line at that offset, and the line of its key."""

# `[sudo] password:` and `[ OK ]` open no JSON.
_OPENING = re.compile(r'^[ \t]*(?=\{\s*(?:["}]|\Z)|\[\s*(?:["{]|\[\s|\](?! +\S)|\Z))', re.M)
_OBJECT = re.compile(r'^[ \t]*\{\s*(?:["}]|\Z)', re.M)
_INSIDE_A_LARGER_VALUE = re.compile(r"\s*[,\]}]")
_BETWEEN = re.compile(r"[\s,:]*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}")
_decode = json.JSONDecoder(parse_constant=lambda _: None).raw_decode


class Lenient(BaseModel):
    """A part of a device's JSON. Keys that it does not name are passed over."""

    model_config = ConfigDict(
        extra="ignore",
        frozen=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,
    )


class Json:
    """A value and its place. Asking for a part that is not there gives one whose value is None."""

    __slots__ = ("_key", "_parent", "_parts", "_place", "_places", "_text", "value")

    def __init__(
        self, value: Any, text: str, parent: "Json | None" = None, key: JsonKey = 0
    ) -> None:
        self.value = value
        self._text, self._parent, self._key = text, parent, key
        self._parts: dict[JsonKey, Json] = {}
        self._place: _JsonPlace | None = None
        self._places: dict[JsonKey, _JsonPlace] | None = None

    def __getitem__(self, key: JsonKey) -> "Json":
        if key in self._parts:
            return self._parts[key]
        value = None
        if isinstance(self.value, dict):
            value = self.value.get(key)
        elif isinstance(self.value, list) and isinstance(key, int) and 0 <= key < len(self.value):
            value = self.value[key]
        part = self._parts[key] = Json(value, self._text, self, key)
        return part

    def __bool__(self) -> bool:
        """Whether the value is there and not null. `{}`, `[]` and `false` are there."""
        return self.value is not None

    def __iter__(self) -> Iterator["Json"]:
        """An array's elements; nothing for any other value."""
        return (self[i] for i in range(len(self.value) if isinstance(self.value, list) else 0))

    def members(self) -> Iterator[tuple[str, "Json"]]:
        """An object's keys and values; nothing for any other value."""
        return ((key, self[key]) for key in (self.value if isinstance(self.value, dict) else ()))

    def at(self, *path: JsonKey) -> "Json":
        part = self
        for key in path:
            part = part[key]
        return part

    @property
    def text(self) -> str | None:
        """A string or a number as text. None for an empty string and for anything else."""
        return str(self.value) or None if type(self.value) in (str, int, float) else None

    @property
    def line(self) -> int:
        """The line of its key, or of an element's start. A missing part has its parent's."""
        return self._located()[2]

    def read(self, model: type[M]) -> M | Problem:
        """This value as a model, or a Problem at the line of the field that does not fit."""
        try:
            return model.model_validate(self.value)
        except ValidationError as error:
            first = error.errors(include_url=False, include_input=False)[0]
            name = ".".join(map(str, first["loc"]))[:80] or "the value"
            reason = f"JSON not recognised: {name}: {first['msg']}"
            return Problem(reason, line=self.at(*first["loc"]).line)

    def _located(self) -> _JsonPlace:
        if self._place is None:
            assert self._parent is not None
            self._place = self._parent._children().get(self._key) or (0, 0, self._parent.line)
        return self._place

    def _children(self) -> dict[JsonKey, _JsonPlace]:
        if self._places is None:
            offset, line, _ = self._located()
            walkable = line and isinstance(self.value, dict | list)
            self._places = dict(_walk(self._text, offset, line)) if walkable else {}
        return self._places


def is_json(text: str) -> bool:
    """Whether a line opens a JSON object, whole or not."""
    return _OBJECT.search(text) is not None


def from_json(read: Callable[[Json], Iterable[T]]) -> Callable[[str], Iterator[T | Problem]]:
    """Make a parser of text from a reader of the JSON in it."""

    @wraps(read)
    def parse(text: str) -> Iterator[T | Problem]:
        root = read_json(text)
        yield from [root] if isinstance(root, Problem) else read(root)

    return parse


def read_json(text: str) -> Json | Problem:
    """Read the longest object or array that starts a line, but never a part of a cut one."""
    # Half a surrogate pair could not be written to any report.
    text = _SURROGATE.sub(r"\\ufffd", text)
    best: tuple[int, int, Any] | None = None
    end = 0
    while opening := _OPENING.search(text, end):
        start = opening.end()
        try:
            value, end = _decode(text, start)
        except json.JSONDecodeError as error:
            return _broken(text, error)
        except RecursionError:
            return Problem("the JSON is nested too deeply", line=_line_at(text, start))
        except ValueError:
            return Problem("the JSON holds a number that is too long", line=_line_at(text, start))
        if _INSIDE_A_LARGER_VALUE.match(text, end):
            return Problem("the JSON lacks its start", Trouble.CUT_SHORT, _line_at(text, start))
        if best is None or end - start > best[0]:
            best = end - start, start, value
    if best is None:
        return Problem(f"no JSON in the output: {first_line(text)}")
    root, line = Json(best[2], text), _line_at(text, best[1])
    root._place = best[1], line, line
    return root


def _broken(text: str, error: json.JSONDecodeError) -> Problem:
    if text[error.pos :].partition("\n")[2].strip():
        return Problem(f"the JSON is cut short or damaged: {error.msg}", line=error.lineno)
    last = _line_at(text, len(text.rstrip()))
    return Problem("the JSON is cut short", Trouble.CUT_SHORT, last)


def _walk(text: str, start: int, line: int) -> Iterator[tuple[JsonKey, _JsonPlace]]:
    """Find where each child of an object or array starts."""
    counted, index = start, 0
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        key: JsonKey = index
        key_line = line = line + text.count("\n", counted, position)
        counted = position
        if text[start] == "{":
            key, position = _decode(text, position)
            position = _skip(text, position)
        yield key, (position, line + text.count("\n", counted, position), key_line)
        try:
            position = _skip(text, _decode(text, position)[1])
        except RecursionError:  # It only just fitted the stack the first time.
            return
        index += 1


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
