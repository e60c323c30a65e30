"""One cell's text as the value of its column."""

import re
from collections.abc import Callable
from typing import Any

from sitesweep.inventory import addresses, words

LONGEST_CELL = 1000
_NOTHING = frozenset({"-", "--", "\u2013", "\u2014", "n/a"})


def _credential(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 _.-]{0,63}", text):
        raise ValueError(
            "credential must be a name of letters, digits, - and _, never the password itself"
        )
    return text


def _argument(what: str) -> Callable[[str], str]:
    def checked(text: str) -> str:
        if not re.fullmatch(r"[\w/.~][\w /\\.:@+~-]*", text):
            raise ValueError(
                f"{what} '{text[:60]}' may hold only letters, digits, spaces and / \\ . : @ + ~ _ -"
                ", and may not start with a dash"
            )
        return text

    return checked


_READERS: dict[str, Callable[[str], Any]] = {
    "port": addresses.port,
    "user": addresses.user,
    "platform": words.platform,
    "role": words.roles,
    "credential": _credential,
    "jump": addresses.jump,
    "transport": words.transport,
    "sold_by": words.seller,
    "access": words.access,
    "kubeconfig": _argument("kubeconfig"),
    "context": _argument("context"),
}


def value_of(column: str, text: str) -> Any:
    """Parse a cell. None if it says "nothing". Raises ValueError with the cause."""
    if len(text) > LONGEST_CELL:
        raise ValueError(f"{column} is longer than the limit of {LONGEST_CELL:,} characters")
    if column != "name" and is_nothing(text):
        return None
    return _READERS.get(column, str)(text)


def is_nothing(text: str) -> bool:
    return text.casefold() in _NOTHING


def accepts(column: str, text: str) -> bool:
    try:
        value_of(column, text)
    except ValueError:
        return False
    return True


def tidy(cell: str) -> str:
    """The cell without outer spaces, or the invisible marks that come with a paste."""
    if cell.isascii():
        return cell.strip()
    for mark in "\ufeff\u200b\u200e\u200f\u2060":
        cell = cell.replace(mark, "")
    return cell.replace("\xa0", " ").strip()
