"""A file whose absence is an answer."""

from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.text import numbered


def no_such_file(text: str, path: str, what: str) -> Iterator[NoneFound]:
    for number, line in numbered(text):
        if f"{path}: No such file or directory" in line.replace("'", ""):
            yield NoneFound(what=what, line=number)
            return
