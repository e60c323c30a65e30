"""From a file as it was sent to the lines that a terminal showed."""

import email.policy
import re
from pathlib import Path

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import decode, read_bytes, wide_encoding

LARGEST_LOG = 64 << 20
BREAK = b"\x00end of the pasted text"
"""Stands where a quotation or an attachment ends, so that prose is not taken for output."""

_QUOTING = re.compile(rb"(?:>(?: (?=>))?)+ ?")
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")


def lines_of(path: Path) -> list[bytes]:
    """Each line keeps its ending."""
    data = read_bytes(path, LARGEST_LOG)
    if data.startswith(_NOT_TEXT):
        raise InputError(f"{path}: is not text; unpack or save it as text, or `merge` a bundle")
    lines: list[bytes] = []
    for part in _mail_parts(data, path) if path.suffix.casefold() == ".eml" else [data]:
        lines += [*_unquoted(_split(part)), BREAK]
    return lines[:-1]


def _mail_parts(data: bytes, path: Path) -> list[bytes]:
    try:
        every = list(email.message_from_bytes(data, policy=email.policy.compat32).walk())
    except RecursionError:
        raise InputError(
            f"{path}: the mail is nested too deeply; save its text as a file"
        ) from None
    wanted = ("text/plain", "text/x-log", "application/octet-stream")
    parts = (p.get_payload(decode=True) for p in every if p.get_content_type() in wanted)
    return [part for part in parts if isinstance(part, bytes)]


def _split(data: bytes) -> list[bytes]:
    data = decode(data).encode() if wide_encoding(data) else data.removeprefix(b"\xef\xbb\xbf")
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _unquoted(lines: list[bytes]) -> list[bytes]:
    """One line alone that starts with `>` is output, not a quotation."""
    marks = [_QUOTING.match(line) for line in lines]
    plain: list[bytes] = []
    depth = 0
    for index, (line, mark) in enumerate(zip(lines, marks, strict=True)):
        neighbours = marks[max(index - 1, 0) : index + 2]
        quoting = mark[0] if mark and sum(map(bool, neighbours)) > 1 else b""
        if quoting.count(b">") != depth:
            depth = quoting.count(b">")
            plain.append(BREAK)
        plain.append(line[len(quoting) :])
    return plain
