"""Tables as CSV that no spreadsheet will run."""

import csv
import io
from collections.abc import Iterable

from sitesweep.reports.escaping import csv_text


def csv_of(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows((csv_text(str(value)) for value in row) for row in rows)
    return text.getvalue()


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Excel needs the byte-order mark to read UTF-8, and scripts are happier without it."""
    text = csv_of(rows)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
