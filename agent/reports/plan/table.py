"""The plan, for a terminal."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from sitesweep.inputs.printable import printable
from sitesweep.reports.plan.model import Plan, Planned, Section
from sitesweep.reports.plan.wording import PREFACE, audience, never_contacted

_WIDTH = 100
_LINE_WIDTH = 46
_WHY_AT = _LINE_WIDTH + 8


def plan_table(plan: Plan) -> str:
    lines = [line for sentence in PREFACE for line in _wrapped(sentence)] if plan.sections else []
    for section in plan.sections:
        lines += _section(section)
    if plan.not_contacted:
        lines += ["", *_wrapped(never_contacted(plan.not_contacted))]
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def _section(section: Section) -> Iterator[str]:
    yield from ("", f"{section.title} ({section.platform}) ".ljust(_WIDTH, "-"))
    yield from _wrapped(audience(section))
    yield from ("", f"{'COMMAND':{_LINE_WIDTH}}  ROOT  WHY")
    for planned in section.commands:
        yield from _row(planned)
    if section.not_included:
        yield from ("", "Not in this plan:")
    for planned in section.not_included:
        yield from _row(planned)
    if section.slots:
        yield ""
    for name, pattern in section.slots.items():
        yield f"{{{name}}} comes from the device, and must match {pattern}"


def _row(planned: Planned) -> Iterator[str]:
    """A line is never wrapped, so that it can be searched for and copied."""
    command = planned.command
    why = [command.why]
    why += [f"Leaves: {command.leaves}"] if command.leaves else []
    why += [f"Opt-in: --include {command.opt_in}."] if command.opt_in else []
    right = textwrap.wrap(" ".join(why), _WIDTH - _WHY_AT, break_on_hyphens=False)
    right[0] = f"{'yes' if command.needs_root else 'no':6}{right[0]}"
    right[1:] = [" " * 6 + text for text in right[1:]]
    left = [planned.lines[0], *(f"  or {line}" for line in planned.lines[1:])]
    if max(map(len, left)) > _LINE_WIDTH:
        yield from left
        left = []
    for line, text in zip_longest(left, right, fillvalue=""):
        yield f"{line:{_LINE_WIDTH}}  {text}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(printable(text), _WIDTH, break_on_hyphens=False)
