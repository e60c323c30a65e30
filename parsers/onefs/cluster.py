"""`isi version`, `uname -a` and `isi status`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.onefs.facts import ClusterName, Member, OneFs
from sitesweep.parsers.onefs.fields import address
from sitesweep.parsers.templates import records
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import Version

# The build tag (B_9_5_0_005) lacks the patch level, so it is never read.
_VERSION = re.compile(
    r"\bOneFS (?:[Vv]ersion:? |(?P<node>\S{1,80}) )??v?(?P<version>\d{1,3}(?:\.\d{1,4}){2,3})"
    r"(?![\w.])",
    re.ASCII,
)


def version(text: str) -> Iterator[OneFs]:
    """The last line that names one: the message of the day may too, and is often stale."""
    found = [(n, match) for n, line in numbered(text) if (match := _VERSION.search(line))]
    for line, match in found[-1:]:
        yield OneFs(version=Version(match["version"]), node=match["node"], line=line)


def status(text: str) -> Iterator[ClusterName | Member | Problem]:
    rows = records("onefs/status.textfsm", text)
    for line, row in rows:
        if row["CLUSTER"]:
            yield ClusterName(name=row["CLUSTER"], line=line)
        elif row["NUMBER"]:
            yield Member(
                number=int(row["NUMBER"]),
                address=address(row["ADDRESS"]),
                health=row["HEALTH"].strip() or None,
                line=line,
            )
    if rows and not rows[-1][1]["END"]:
        yield Problem("the table of nodes has no end", Trouble.CUT_SHORT, rows[-1][0])
    elif rows and not any(row["NUMBER"] for _, row in rows):
        yield Problem("no node recognised in the table", line=rows[-1][0])
