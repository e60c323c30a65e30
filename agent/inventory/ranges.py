"""`gpu[01-32]`, `gpu[1-4,9]`, and Ansible's `gpu[01:32]`, `gpu[1:9:2]` and `rack-[a:d]`."""

import re
from itertools import product
from math import prod

from sitesweep.inventory.entry import MOST_DEVICES

_SPAN = r"(?:[0-9]+(?:[-:][0-9]+(?::[0-9]+)?)?|[a-z][-:][a-z]|[A-Z][-:][A-Z])"
_RANGE = re.compile(rf"\[({_SPAN}(?:, ?{_SPAN})*)\]")
_TOO_MANY = f"a range is past the limit of {MOST_DEVICES:,} devices"


def expand(text: str) -> list[str]:
    parts = _RANGE.split(text)
    choices = [_members(part) if index % 2 else [part] for index, part in enumerate(parts)]
    if prod(map(len, choices)) > MOST_DEVICES:
        raise ValueError(_TOO_MANY)
    return ["".join(choice) for choice in product(*choices)]


def _members(spans: str) -> list[str]:
    members: list[str] = []
    for span in spans.split(","):
        members += _span(span.strip())
        if len(members) > MOST_DEVICES:
            raise ValueError(_TOO_MANY)
    return members


def _span(span: str) -> list[str]:
    first, *rest = re.split("[-:]", span)
    last, step = (rest[0] if rest else first), (int(rest[1]) if rest[1:] else 1)
    start, end = (int(first), int(last)) if first.isdigit() else (ord(first), ord(last))
    if start > end or not step:
        raise ValueError(f"the range [{span[:60]}] does not count upwards")
    if (end - start) // step >= MOST_DEVICES:
        raise ValueError(_TOO_MANY)
    numbers = range(start, end + 1, step)
    return [str(n).zfill(len(first)) if first.isdigit() else chr(n) for n in numbers]
