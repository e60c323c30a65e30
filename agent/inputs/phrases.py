"""Lists and counts as a sentence has them."""

from collections.abc import Iterable


def listing(items: Iterable[object], most: int | None = None, joint: str = "and") -> str:
    """`a, b and c`, without repeats; past `most`, `a, b and 12 more`."""
    words = list(dict.fromkeys(map(str, items)))
    if most is not None and len(words) > most + 1:
        words[most:] = [f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"
