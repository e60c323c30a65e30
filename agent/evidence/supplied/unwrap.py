"""From a file as it was sent to the lines that a terminal showed."""

import email.policy
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from sitesweep.evidence.text_limits import line_count, refuse_past_limit, split_lines
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import as_utf8, read_bytes

LARGEST_LOG = 64 << 20
BREAK = b"\x00end of the pasted text"
"""Stands where a quotation or an attachment ends, so that prose is not taken for output."""

_QUOTING = re.compile(rb"(?>>(?: (?=>))?)++ ?")
_TEXT_TYPES = (
    *("text/plain", "text/x-log", "text/yaml", "application/octet-stream"),
    *("application/json", "application/yaml", "application/x-yaml"),
)
_NOT_TEXT = (b"PK\x03\x04", b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")


def lines_of(path: Path, ignored: list[str]) -> list[bytes]:
    """The lines of a text file or a mail, with their endings. Other attachments go in `ignored`."""
    data = read_bytes(path, LARGEST_LOG)
    if data.startswith(_NOT_TEXT):
        raise InputError(f"{path}: is not text; unpack or save it as text, or `merge` a bundle")
    lines: list[bytes] = []
    count = 0
    for part in _mail_parts(data, path, ignored) if path.suffix.casefold() == ".eml" else [data]:
        of_part = split_lines(_plain_text(part), path, count)
        count += len(of_part)
        lines += _unquoted(of_part)
        lines.append(BREAK)
    del lines[-1:]
    return lines


def _mail_parts(data: bytes, path: Path, ignored: list[str]) -> list[bytes]:
    refuse_past_limit(path, max(line_count(data), data.count(b"\r")), "lines")
    try:
        every = list(email.message_from_bytes(data, policy=email.policy.compat32).walk())
    except RecursionError:
        raise InputError(
            f"{path}: the mail is nested too deeply; save its text as a file"
        ) from None
    texts = []
    for part in every:
        payload, kind = part.get_payload(decode=True), part.get_content_type()
        if not isinstance(payload, bytes):
            continue
        if kind in _TEXT_TYPES and not payload.startswith(_NOT_TEXT):
            texts.append(payload)
        elif kind != "text/html" or not texts:  # HTML after text is the same letter again.
            ignored.append(f"{path}: a part of type {kind[:60]}; save it as a file of its own")
    return texts


def _plain_text(data: bytes) -> bytes:
    """The text as UTF-8, with newlines if its lines end in a carriage return alone."""
    data = as_utf8(data)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


def _unquoted(lines: list[bytes]) -> Iterator[bytes]:
    """The lines without a mail's `>` marks. A single line that starts with `>` is output."""
    depth = 0
    for marked, group in groupby(lines, key=lambda line: line.startswith(b">")):
        run = list(group)
        for line in run:
            mark = _QUOTING.match(line) if marked and len(run) > 1 else None
            quoting = mark[0] if mark else b""
            if quoting.count(b">") != depth:
                depth = quoting.count(b">")
                yield BREAK
            yield line[len(quoting) :]
