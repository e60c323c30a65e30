"""Tables as CSV that no spreadsheet will run."""

import csv
import io
from collections.abc import Iterable, Sequence

from sitesweep.reports.escaping import csv_text


def csv_of(columns: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(csv_text, row) for row in rows)
    return text.getvalue()
