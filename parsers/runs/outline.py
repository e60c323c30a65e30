"""Find where each run of a test begins and ends in a longer text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

Line = tuple[int, str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Outline:
    """Patterns for a test's lines. Each is matched at the start of a line, after its indent."""

    opens: re.Pattern[str]
    under_way: re.Pattern[str]
    """After such a line, an opening line starts another run."""
    belongs: re.Pattern[str]
    fails: re.Pattern[str] | None = None
    """An error that only this test prints. It is a run even with no opening line."""
    leads: re.Pattern[str] | None = None
    """It belongs to the run that the next line opens."""
    closes: re.Pattern[str] | None = None


@dataclass(slots=True)
class Section:
    outline: Outline
    lines: list[Line] = field(default_factory=list)
    is_under_way: bool = False


def sections(lines: Iterable[Line | None], outlines: Sequence[Outline]) -> Iterator[Section]:
    """Each run, with only its own lines. A None in `lines` ends a run, as a prompt does."""
    current: Section | None = None
    above: Line | None = None
    for line in lines:
        text = line[1].strip() if line else ""
        outline = _opened_by(text, outlines, current)
        lead = outline and outline.leads and above and outline.leads.match(above[1].strip())
        closes = current and current.outline.closes and current.outline.closes.match(text)
        if current and (outline or closes or not line):
            if lead and current.lines[-1] is above:
                current.lines.pop()
            yield current
            current = None
        if outline:
            current = Section(outline, [above] if lead and above else [])
        if current and line and (outline or _belongs(text, current.outline)):
            current.lines.append(line)
            current.is_under_way |= bool(current.outline.under_way.match(text))
        above = line if text or not line else above
    if current:
        yield current


def _opened_by(text: str, outlines: Sequence[Outline], current: Section | None) -> Outline | None:
    for outline in outlines:
        is_open = current is not None and current.outline is outline
        if outline.opens.match(text):
            return None if current and is_open and not current.is_under_way else outline
        if not is_open and outline.fails and outline.fails.match(text):
            return outline
    return None


def _belongs(text: str, outline: Outline) -> bool:
    patterns = (outline.belongs, outline.opens, outline.fails)
    return any(pattern.match(text) for pattern in patterns if pattern)
