"""Lists, dates, figures, cards, statuses and decisions, worded the same in every document."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime

from sitesweep.catalog.spellings import named_in
from sitesweep.collectors.card_families import families
from sitesweep.inputs.text import listing
from sitesweep.rules.assessment import Acceptance
from sitesweep.site.card import Card
from sitesweep.site.value import value_of

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_NUMBERED = re.compile(r"(.*[^0-9]|)([0-9]{1,9})([^0-9]*)")
_SHORTEST_RANGE = 4
_PLAIN = {
    "ai-fabric": "GPU fabric",
    "powerscale-backend": "PowerScale back end",
    "gap": "mismatch",
    "unpinned": "no target",
    "second-hand": "reported by a neighbour",
    "supplied": "from supplied output",
}


def plain(word: str) -> str:
    """A severity, status, basis or role as a person reads it. JSON and CSV keep the word itself."""
    return _PLAIN.get(word, word)


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def some(names: Iterable[str], most: int = 4) -> str:
    """List at most `most` names, as in `a, b, c and 11 more`."""
    return listing(names, max(most - 1, 1))


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def month_name(month: str | None) -> str:
    """`2026-09` as `September 2026`, in any locale."""
    if month is None:
        return "date not known"
    year, number = month.split("-")
    return f"{_MONTHS[int(number) - 1]} {year}"


def accepted_by(decision: Acceptance) -> str:
    terms = [f"Accepted by {decision.by} on {decision.on.isoformat()}"]
    terms += [f"in place of {decision.pin}"] if decision.pin else []
    terms += [f"role affected: {plain(decision.role)}"] if decision.role else []
    return " ".join(filter(None, (sentence("; ".join(terms)), decision.note)))


def speed(mbps: int) -> str:
    """A link's speed, such as `400G`."""
    return f"{mbps / 1000:g}G" if 1000 <= mbps < 10**9 else f"{mbps}M"


def rate(number: float) -> str:
    """A figure such as errors a day: whole from 10 up, else with two digits."""
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def ranges(names: Iterable[str], most: int | None = None) -> str:
    """List names, with a run such as `gpu01 to gpu64` as one item; past `most` items, count."""
    runs: list[list[str]] = []
    for name in sorted(set(names), key=_place_in_series):
        if runs and name == _successor(runs[-1][-1]):
            runs[-1].append(name)
        else:
            runs.append([name])
    spans = [
        span
        for run in runs
        for span in ([run] if len(run) >= _SHORTEST_RANGE else ([name] for name in run))
    ]
    shown = spans if most is None or len(spans) <= most + 1 else spans[:most]
    said = [f"{span[0]} to {span[-1]}" if span[1:] else span[0] for span in shown]
    more = sum(map(len, spans[len(shown) :]))
    return listing([*said, f"{more} more"] if more else said)


def _place_in_series(name: str) -> tuple[str, str, int, str]:
    """Sorts names by the text around their last number, then by its width and value."""
    match = _NUMBERED.fullmatch(name)
    return (match[1], match[3], len(match[2]), match[2]) if match else (name, "", 0, "")


def _successor(name: str) -> str | None:
    match = _NUMBERED.fullmatch(name)
    return f"{match[1]}{int(match[2]) + 1:0{len(match[2])}}{match[3]}" if match else None


def family_title(family: str | None, if_unknown: str) -> str:
    known = families().get(family or "")
    return known.title if known else family or if_unknown


def card_model(card: Card, if_unknown: str) -> str:
    """A card's family with its SKU, such as `BlueField-3 B3140H`, as far as they are known."""
    family, sku = family_title(card.family, ""), value_of(card.sku)
    if not sku or (family and named_in(sku, [family])):
        return family or if_unknown
    return f"{family} {sku}".lstrip()
