"""Speeds, months and model names, as people and devices write them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from sitesweep.inputs.forms import listed

UNDATED = "unknown"


def gigabits(speed: object) -> object:
    """Parse a speed such as 100, 100G or 100 GbE as a number of gigabits."""
    if not isinstance(speed, str):
        return speed
    match = re.fullmatch(
        r"([1-9]\d{0,3})(?:\.0+)? ?(?:g(?:b(?:e|ps|/s|it(?:/s)?)?|ige|e)?)?", speed.strip().lower()
    )
    if not match:
        raise ValueError(f"'{speed}' is not a speed like 100, 100G or 100 GbE")
    return int(match[1])


def _month(text: str) -> str:
    if text != UNDATED and not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])(-[0-3]\d)?", text):
        raise ValueError(f"'{text}' is not a month like 2026-09")
    return text[:7]


Speed = Annotated[int, BeforeValidator(gigabits, json_schema_input_type=int | str)]
Speeds = Annotated[tuple[Speed, ...], listed(",/")]
Words = Annotated[tuple[str, ...], listed()]
Month = Annotated[str, AfterValidator(_month)]


@lru_cache(maxsize=1024)
def model_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Z0-9]+", text.upper()))


def named_in(text: str, names: Iterable[str]) -> str | None:
    """The name that `text` has as a whole word, in any case, with or without its maker's name."""
    return _named_in(text, tuple(names))


@lru_cache(maxsize=1024)
def _named_in(text: str, names: tuple[str, ...]) -> str | None:
    words = model_words(text)
    return next((name for name in names if _is_among(name, words)), None)


def _is_among(name: str, words: tuple[str, ...]) -> bool:
    wanted = model_words(name)
    runs = (words[start : start + len(wanted)] for start in range(len(words)))
    return wanted in runs or "".join(wanted) in words
