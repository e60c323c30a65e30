"""How wide text is laid out."""

import shutil
import sys

WIDEST = 100
_NARROWEST = 40


def output_width() -> int:
    """That of a narrow terminal. A file or a pipe always gets the same layout."""
    columns = shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else WIDEST
    return max(_NARROWEST, min(columns, WIDEST))
