"""The plan, for a terminal."""

import textwrap
from collections.abc import Iterator
from itertools import zip_longest

from sitesweep.inputs.text import WIDEST, printable
from sitesweep.reports.plan.model import (
    PREFACE,
    Planned,
    Section,
    SweepPlan,
    audience,
    never_contacted,
)

_ROOT = "  ROOT  "


def plan_table(plan: SweepPlan, width: int = WIDEST) -> str:
    lines = (
        [line for sentence in PREFACE for line in _wrapped(sentence, width)]
        if plan.sections
        else []
    )
    for section in plan.sections:
        lines += _section(section, width)
    if plan.not_contacted:
        lines += ["", *_wrapped(never_contacted(plan.not_contacted), width)]
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def _section(section: Section, width: int) -> Iterator[str]:
    yield from ("", f"{section.title} ({section.platform}) ".ljust(width, "-"))
    yield from _wrapped(audience(section), width)
    yield from ("", f"{'COMMAND':{_column(width)}}{_ROOT}WHY")
    for planned in section.commands:
        yield from _row(planned, width)
    if section.not_included:
        yield from ("", "Not in this plan:")
    for planned in section.not_included:
        yield from _row(planned, width)
    if section.slots:
        yield ""
    for name, pattern in section.slots.items():
        yield f"{{{name}}} comes from the device, and must match {pattern}"


def _row(planned: Planned, width: int) -> Iterator[str]:
    """One command's row. The command is never wrapped, so that it can be found and copied."""
    command, column = planned.command, _column(width)
    why = [command.why]
    why += [f"Leaves: {command.leaves}"] if command.leaves else []
    why += [f"Opt-in: --include {command.opt_in}."] if command.opt_in else []
    right = textwrap.wrap(" ".join(why), width - column - len(_ROOT), break_on_hyphens=False)
    right[0] = f"{'yes' if command.needs_root else 'no':6}{right[0]}"
    right[1:] = [" " * 6 + text for text in right[1:]]
    left = [planned.lines[0], *(f"  or {line}" for line in planned.lines[1:])]
    if max(map(len, left)) > column:
        yield from left
        left = []
    for line, text in zip_longest(left, right, fillvalue=""):
        yield f"{line:{column}}  {text}"


def _column(width: int) -> int:
    """The width of the command's column: half of the room that it shares with its reason."""
    return (width - len(_ROOT)) // 2


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(printable(text), width, break_on_hyphens=False)
