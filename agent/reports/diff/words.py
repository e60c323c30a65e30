"""Names facts, fields and values in plain words. What words.yaml lacks is named from the code."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files
from typing import get_args

import yaml

from sitesweep.parsers.fact import Fact
from sitesweep.reports.wording import speed

_NONE = "none"
_STATES = {"up": ("down", "up"), "enabled": ("off", "on")}


@cache
def _words() -> dict[str, dict[str, str]]:
    text = files(__package__).joinpath("words.yaml").read_text(encoding="utf-8")
    words: dict[str, dict[str, str]] = yaml.safe_load(text)
    return words


def noun(name: str) -> str:
    """A class's or a field's name as words: `GpuStatus` is `GPU status`."""
    spelt = _words()["spellings"]
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().split("_")
    return " ".join(spelt.get(word, word) for word in words)


def kind_title(kind: type[Fact], key: Iterable[object] = ()) -> str:
    title = _words()["facts"].get(kind.__name__, noun(kind.__name__))
    return " ".join(str(each) for each in (title, *key) if each not in (None, ""))


def field_title(
    kind: type[Fact], name: str, key: tuple[object, ...] = (), entry: str | None = None
) -> str:
    fields = _words()["fields"]
    own = fields.get(f"{kind.__name__}.{name}")
    if own is not None and not key:
        return f"{own} {entry or ''}".strip()
    field = fields.get(name, noun(name)) if own is None else own
    return " ".join(filter(None, (kind_title(kind, key), field, entry)))


def value_text(name: str, values: Iterable[object]) -> str:
    """The values of a field, in an order that does not depend on the output's."""
    texts = sorted({_text(name, value) for value in values}, key=lambda text: (len(text), text))
    return ", ".join(texts) or _NONE


def nothing(kind: type[Fact], name: str) -> str:
    """What a field says by being None."""
    return _text(name, False) if bool in get_args(kind.model_fields[name].annotation) else _NONE


def summary(values: Mapping[str, str]) -> str:
    """A whole fact in a few words, for one that came or went."""
    if len(values) == 1:
        return next(iter(values.values()))
    fields = _words()["fields"]
    told = (f"{fields.get(name, noun(name))} {value}" for name, value in values.items())
    return "; ".join(told) or "present"


def _text(name: str, value: object) -> str:
    if isinstance(value, bool):
        return _STATES.get(name, ("no", "yes"))[value]
    if isinstance(value, tuple):
        return " ".join(_text(name, each) for each in value)
    if name == "speed_mbps" and isinstance(value, int):
        return speed(value)
    return f"{value:g}" if isinstance(value, float) else str(value) or _NONE
