"""How fast counters rose between two sweeps. A rise is no change; the health rules judge it."""

from collections.abc import Iterator
from dataclasses import dataclass

from sitesweep.parsers.fact import Nature
from sitesweep.parsers.facts.network import Uptime
from sitesweep.reports.diff import words
from sitesweep.reports.diff.records import EndpointFacts, FactRecord, fields_of
from sitesweep.site.counters import Count
from sitesweep.site.index import proof
from sitesweep.site.value import Evidence


@dataclass(frozen=True, slots=True)
class Rise:
    device: str
    parts: tuple[str, ...]
    title: str
    before: int
    count: Count
    """The rise; or the total, where the counter started again from zero."""
    evidence: tuple[Evidence, ...]

    @property
    def per_hour(self) -> float | None:
        return None if self.count.per_day is None else self.count.per_day / 24


def rises(
    before: FactRecord, after: FactRecord, old: EndpointFacts, new: EndpointFacts
) -> Iterator[Rise]:
    kind = after.named.kind
    for name in fields_of(kind, Nature.COUNTED):
        was, now = _total(before, name), _total(after, name)
        if was is None or not now or now == was:
            continue
        start, end = before.reading.at, after.reading.at
        seconds = (end - start).total_seconds() if start and end and end > start else None
        earlier, uptime = _uptime(old), _uptime(new)
        if uptime is not None and earlier is not None and uptime < max(earlier, seconds or 0):
            count = Count(now, uptime, False, now)
        elif now < was:  # It was cleared, and nothing says when.
            count = Count(now, None, False, now)
        else:
            count = Count(now - was, seconds, True, now)
        evidence = proof(after.reading, after.facts[0].line_of(name))
        title = words.field_title(kind, name, after.named.key)
        yield Rise(new.shown_as, after.parts, title, was, count, evidence)


def _total(record: FactRecord, name: str) -> int | None:
    values = [value for fact in record.facts if (value := getattr(fact, name)) is not None]
    return sum(sum(v.values()) if isinstance(v, dict) else v for v in values) if values else None


def _uptime(endpoint: EndpointFacts) -> float | None:
    found = (fact for index in endpoint.indexes for fact in index.readings.facts(Uptime))
    return next((fact.seconds for fact in found), None)
