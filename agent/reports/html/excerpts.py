"""The cited lines of one evidence file, numbered, with the lines around them."""

from collections.abc import Collection, Iterator
from html import escape

from markupsafe import Markup

from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.printable import printable

_LONGEST_CITED = 4_000
"""Some tools print a whole JSON document on one line."""
_LONGEST_CONTEXT = 200
_SKIPPED = "     ⋮"


def excerpt_html(
    bundle: Bundle, file: str, cited: Collection[int], anchor: str, context: int
) -> Markup:
    try:
        lines = bundle.read(file).removesuffix(b"\n").split(b"\n")
    except InputError:
        lines = []
    shown = {
        number
        for line in cited
        for number in range(max(line - context, 1), min(line + context, len(lines)) + 1)
    }
    return Markup("\n".join(_numbered(lines, sorted(shown.union(cited)), cited, anchor)))


def _numbered(
    lines: list[bytes], shown: list[int], cited: Collection[int], anchor: str
) -> Iterator[str]:
    last = 0
    for number in shown:
        if number > last + 1:
            yield _SKIPPED
        last = number
        if number not in cited:
            yield f"{number:6}  {_text(lines[number - 1], _LONGEST_CONTEXT)}"
            continue
        there = 1 <= number <= len(lines)
        text = _text(lines[number - 1], _LONGEST_CITED) if there else "(not in the bundle)"
        wrap = ' class="long"' if len(text) > _LONGEST_CONTEXT else ""
        yield f'<span id="{anchor}-{number}" tabindex="-1"{wrap}>{number:6}  {text}</span>'
    if last < len(lines):
        yield _SKIPPED


def _text(line: bytes, longest: int) -> str:
    text = line[:longest].decode(errors="replace").rstrip("\r").expandtabs()
    if not text.isprintable():
        text = printable(text)
    return escape(text, quote=False) + (" …" if len(line) > longest else "")
