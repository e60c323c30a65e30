"""Turn bytes from a device into the text that a person saw, line for line."""

import re
from collections.abc import Iterator

_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B]|[0-9=>@-Z\\^_c])"
)
_ERASE_LINE = re.compile(r"\x1b\[2K|\r\x1b\[0?K")
_PAGER = re.compile(r" ?-{2,4} ?\(?[Mm]ore\)?(?:\(\d+%\))? ?-{2,4} ?")
_WIPE = re.compile(r"\r +\r")
_CONTROL = re.compile(r"[\x00-\x07\x0b\x0c\x0e-\x1f\x7f\ufeff]")
_NEEDS_CLEANING = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufeff\xa0]")
_PLAIN_ASCII = b"\t\n" + bytes(range(0x20, 0x7F))


def clean(raw: bytes) -> str:
    """Drop colour, pager prompts and erased characters. No line is added or lost."""
    text = raw.decode("utf-8", "replace")
    # Deleting the plain bytes first is ten times as fast as searching them.
    unusual = raw.translate(None, _PLAIN_ASCII).decode() if raw.isascii() else text
    if not _NEEDS_CLEANING.search(unusual) and "--More" not in text:
        return text
    return "\n".join(map(_as_seen, text.split("\n")))


def numbered(text: str) -> Iterator[tuple[int, str]]:
    """Lines with their numbers. Only a newline ends one, as in the stored file."""
    return enumerate(text.split("\n"), 1)


def _as_seen(line: str) -> str:
    line = _ESCAPE.sub("", _ERASE_LINE.sub("\r", line.rstrip("\r")))
    line = _WIPE.sub("\r", _CONTROL.sub("", line)).replace("\xa0", " ")
    line = line.rstrip("\r").rpartition("\r")[2]
    if "\b" in line:
        line = _apply_backspaces(line)
    return _PAGER.sub("", line) if "ore" in line else line


def _apply_backspaces(line: str) -> str:
    kept: list[str] = []
    for character in line:
        if character != "\b":
            kept.append(character)
        elif kept:
            kept.pop()
    return "".join(kept)
