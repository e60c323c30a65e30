"""Read a user's file, however an editor or a spreadsheet saved it."""

from codecs import BOM_UTF8
from pathlib import Path

from charset_normalizer import from_bytes

from sitesweep.inputs.errors import InputError

LARGEST_FILE = 16 << 20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
"""With no such limit, short files are misread."""


def read_bytes(path: Path, largest: int = LARGEST_FILE) -> bytes:
    if path.is_dir():
        raise InputError(f"{path}: is a folder, where a file was expected")
    try:
        with path.open("rb") as file:
            data = file.read(largest + 1)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > largest:
        limit = f"{largest >> 20} MB" if largest >> 20 else f"{largest >> 10} kB"
        raise InputError(f"{path}: is larger than the limit of {limit}")
    return data


def read_text(path: Path, largest: int = LARGEST_FILE) -> str:
    text = decode(read_bytes(path, largest))
    if text is None:
        raise InputError(f"{path}: is not a text file")
    return text


def decode(data: bytes) -> str | None:
    """Decode a file's bytes. None if they are not text."""
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1.0)
    # The best comes first, but it scores rare characters as noise. Valid UTF-8 is no accident.
    match = min(matches, key=lambda each: each.encoding != "utf_8" or b"\0" in data, default=None)
    return None if match is None or "\0" in str(match) else str(match)


def as_utf8(output: bytes) -> bytes:
    """A device's output as it came, but turned into UTF-8 if Windows saved it as UTF-16 or -32."""
    text = decode(output) if b"\0" in output else None
    return output.removeprefix(BOM_UTF8) if text is None else text.encode()
