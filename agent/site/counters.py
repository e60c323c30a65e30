"""Reads a counter: its rise between two readings, or else its total since the device started."""

from dataclasses import dataclass, replace

from sitesweep.inputs.text import counted
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.network import Uptime
from sitesweep.site.index import EARLIER_RUN
from sitesweep.site.subject import Subject, Where, device_of
from sitesweep.site.value import Known, Unread, Value, value_of

_DAY_S = 86_400
_UNITS = (("day", _DAY_S), ("hour", 3_600), ("minute", 60))


@dataclass(frozen=True, slots=True)
class Count:
    number: int
    """The rise if `is_rise`, else the total."""
    seconds: float | None
    """Between the two readings, or since the device started. None where that was not read."""
    is_rise: bool
    total: int

    @property
    def days(self) -> float:
        """`seconds` in days; 0 where that was not read."""
        return (self.seconds or 0) / _DAY_S

    @property
    def per_day(self) -> float | None:
        return self.number * _DAY_S / self.seconds if self.seconds else None

    def __str__(self) -> str:
        """`4,120 in 41 days`, or `12 more in 60 seconds`."""
        return self.of("")

    def of(self, things: str) -> str:
        """With what it counts: `12 more errors in 60 seconds`."""
        said = f"{self.number:,}{' more' if self.is_rise else ''} {things}".rstrip()
        if not self.seconds:
            return said if self.is_rise else f"{said} since it started"
        unit, length = next((u for u in _UNITS if self.seconds >= 2 * u[1]), ("second", 1))
        return f"{said} in {counted(max(1, int(self.seconds / length)), unit)}"


def counter(subject: Subject, kind: type[Fact], field: str, /, **where: Where) -> Value[Count]:
    """A fact's field as a Count. One that went down was cleared, and is unread."""
    now: Value[int] = subject.get(kind, field, **where)
    if not isinstance(now, Known):
        return now
    before = [other for other in now.others if other.source == EARLIER_RUN + now.source]
    if not before:
        uptime = device_of(subject).get(Uptime, "seconds")
        return now.saying(Count(now.value, value_of(uptime), False, now.value))
    first = before[-1]
    evidence = (*now.evidence, *first.evidence)
    if now.value < first.value:
        reason = f"{field} went down from {first.value:,} to {now.value:,}, so it was cleared"
        return Unread(f"{reason}: sweep again with --watch", evidence=evidence)
    seconds = (now.at - first.at).total_seconds() if now.at and first.at else None
    count = Count(now.value - first.value, seconds, True, now.value)
    return replace(now.saying(count), evidence=evidence)
