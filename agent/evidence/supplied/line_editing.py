"""Replay the keys and cursor moves with which a shell drew a typed line."""

import re

_STEP = re.compile(
    r"\x1b\[(\d{0,3})([CDGKP@])"
    r"|\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()]?.)"
    r"|([ -~]+|.)",
    re.DOTALL,
)
# At the right margin a shell sends a space and a return, or repeats a letter after a return.
_WRAP = re.compile(r"(?<=[^\r]{40}) \r(?:\x1b\[K)?(?:(.)\r(?=\1))?(?=\S)")
_WIDEST = 4000


def as_entered(raw: bytes) -> list[str]:
    """What may have been typed: the line as a terminal showed it, then with wrapping undone."""
    text = raw.decode(errors="replace").rstrip("\r\n")
    return [_drawn(form) for form in dict.fromkeys((text, _WRAP.sub("", text)))]


def _drawn(text: str) -> str:
    if text.isprintable():
        return text
    line, at = "", 0
    for digits, verb, written in _STEP.findall(text):
        count = int(digits or 1)
        if written == "\r":
            at = 0
        elif written == "\b" or verb == "D":
            at = max(at - count, 0)
        elif verb in ("C", "G"):
            at = min(at + count if verb == "C" else max(count - 1, 0), _WIDEST)
        elif verb == "K":
            line = line[:at] if digits in ("", "0") else ""
        elif verb == "P":
            line = line[:at] + line[at + count :]
        elif verb == "@" and at < len(line):
            line = (line[:at] + " " * count + line[at:])[:_WIDEST]
        elif written and (written.isprintable() or written.isspace()):
            cells = written if written.isprintable() else " "
            line = line[:at].ljust(at) + cells + line[at + len(cells) :]
            at += len(cells)
    return line[:_WIDEST]
