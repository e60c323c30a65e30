"""Counts, lists and dates, worded the same in every document."""

from collections.abc import Iterable

from sitesweep.rules.assessment import Acceptance

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


def counted(number: int, noun: str) -> str:
    """`1 host`, `14 hosts`, `2 switches`."""
    ending = "" if number == 1 else "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending}"


def some(names: Iterable[str], most: int = 4) -> str:
    """`a, b, c and 11 more`."""
    names = list(names)
    if len(names) <= most:
        return ", ".join(names)
    shown = max(most - 1, 1)
    return f"{', '.join(names[:shown])} and {len(names) - shown:,} more"


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def month_name(month: str) -> str:
    """`2026-09` as `September 2026`, in any locale."""
    year, number = month.split("-")
    return f"{_MONTHS[int(number) - 1]} {year}"


def accepted_by(decision: Acceptance) -> str:
    terms = [f"Accepted by {decision.by} on {decision.on.isoformat()}"]
    terms += [f"pin left: {decision.pin}"] if decision.pin else []
    terms += [f"role affected: {decision.role}"] if decision.role else []
    return " ".join(filter(None, (sentence("; ".join(terms)), decision.note)))
