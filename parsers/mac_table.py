"""The text MAC tables of OS10, OS9 and SONiC, which differ only in how they spell a port."""

import re
from collections.abc import Callable, Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.network import LearnedMac
from sitesweep.parsers.templates import records

Speller = Callable[[str], str | None]
"""The platform's one spelling of the port that a text begins with."""

_NOT_A_PORT = re.compile(r"vxlan|vtep|nve|cpu|internal", re.I)


def learned_macs(text: str, port_name: Speller) -> Iterator[LearnedMac | NoneFound | Problem]:
    rows = records("mac_table.textfsm", text)
    found = list(_entries(rows, port_name))
    yield from found
    line, header = next(((n, row["HEADER"]) for n, row in rows if row["HEADER"]), (0, ""))
    # The layout that numbers its rows ends with their count.
    if header == "No." and not any(row["TOTAL"] for _, row in rows):
        yield Problem("the table lacks its closing count: cut short?", Trouble.CUT_SHORT)
    elif header and not found:
        yield NoneFound(line=line, what="learned MAC addresses")


def _entries(
    rows: list[tuple[int, dict[str, str]]], port_name: Speller
) -> Iterator[LearnedMac | Problem]:
    for line, row in rows:
        if not row["MAC"] or _NOT_A_PORT.match(row["PORT"]):
            continue
        if port := port_name(row["PORT"]):
            yield LearnedMac(line=line, port=port, mac=row["MAC"].lower(), vlan=int(row["VLAN"]))
        else:
            yield Problem(f"the port of {row['MAC']} was not recognised", line=line)
