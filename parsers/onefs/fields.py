"""`Key: value` lines, and the small values in them."""

import re
from ipaddress import ip_address

from sitesweep.parsers.templates import records


def fields(text: str) -> list[tuple[int, str, str]]:
    """Each line's number, its key in lower case, and its value."""
    return [
        (line, row["KEY"].strip().lower(), row["VALUE"].strip())
        for line, row in records("onefs/fields.textfsm", text)
    ]


def number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"[0-9]{1,6}", text) else None


def address(text: str) -> str | None:
    try:
        return str(ip_address(text.strip().partition("%")[0]))
    except ValueError:
        return None
