"""The sweeps that a bundle holds, and the notices that keep an old value from passing for new."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from sitesweep.evidence.journal import Record
from sitesweep.evidence.manifest import Manifest
from sitesweep.evidence.visit import Visit
from sitesweep.inputs.text import counted, listing

LATER_FAILURE = "a later visit failed: "
"""In a contact's note, before the reason."""
REPLAY = (
    "This is a replay: `sitesweep rehearse` played stored or synthetic output. No real device "
    "was read for the replayed captures, and their times are those of the replay."
)
FROM_UNSEALED = (
    "Some captures were taken over from a bundle that was not sealed, as after an interrupted "
    "sweep. The checksums cannot show whether they were changed before that."
)

_LONG_PAUSE = timedelta(hours=1)
_MOST_FAILURES_TOLD = 5


def sweep_starts(manifest: Manifest, records: Iterable[Record]) -> tuple[datetime, ...]:
    """When each sweep began. If the manifest does not say, a long pause separates two sweeps."""
    if manifest.sweeps:
        return tuple(sorted(manifest.sweeps))
    times = sorted(at for record in records if (at := record.at))
    return (*times[:1], *(at for before, at in pairwise(times) if at - before > _LONG_PAUSE))


def history_notices(manifest: Manifest, visits: Sequence[Visit]) -> Iterator[str]:
    """Notices about old, replayed or unsealed values. A bundle of one real sweep has none."""
    if manifest.replay:
        yield REPLAY
    failed = [visit for visit in visits if visit.later_failure]
    yield from map(_later_failure, failed[:_MOST_FAILURES_TOLD])
    if rest := [visit.endpoint.name for visit in failed[_MOST_FAILURES_TOLD:]]:
        yield f"A later visit also failed on {listing(rest, most=20)}. Their values may be old."
    changed: dict[str, list[str]] = {}
    for visit in visits:
        if visit.changed:
            changed.setdefault(visit.changed, []).append(visit.endpoint.name)
    for what, names in changed.items():
        yield (
            f"The {what} of {listing(names, most=8)} changed between sweeps. The earlier captures "
            "may be of another device, so they are not used."
        )
    yield from _age_notices(manifest, visits)
    if manifest.from_unsealed:
        yield FROM_UNSEALED


def origin_notices(manifest: Manifest) -> list[str]:
    """The notices "replayed" and "was unsealed", for the commands that print no report."""
    return [REPLAY] * manifest.replay + [FROM_UNSEALED] * manifest.from_unsealed


def _later_failure(visit: Visit) -> str:
    assert visit.later_failure
    name, (failed_at, reason) = visit.endpoint.name, visit.later_failure
    oldest = min(_times(visit), default=None)
    when = f" on {_in_utc(failed_at)}" if failed_at else ""
    source = _in_utc(oldest) if oldest else "text with no date"
    if oldest and failed_at and oldest < failed_at:
        source += f", {_span(failed_at - oldest)} earlier"
    return (
        f"A later visit to {name} failed{when}, so its values may be old: they are from "
        f"{source}. The reason: {reason.rstrip('.')}."
    )


def _age_notices(manifest: Manifest, visits: Sequence[Visit]) -> Iterator[str]:
    """How old the values are that the last sweep did not read."""
    if not manifest.resumed and not any(r.sweeps_ago for v in visits for r in v.readings):
        return
    times = {visit.endpoint.name: at for visit in visits if (at := _times(visit))}
    if not times:
        return
    newest = max(map(max, times.values()))
    cut = manifest.resumed or newest - _LONG_PAUSE
    old = {name: min(at) for name, at in times.items() if min(at) < cut}
    if not old:
        return
    oldest = min(old.values())
    kept = f"Values of {listing(old, most=8)} are from an earlier capture"
    if not manifest.resumed:
        last = f"{_span(newest - oldest)} before the newest"
        yield f"{kept}. The oldest is from {_in_utc(oldest)}, {last}."
        return
    if newest < cut:
        kept = "Nothing was read again: every value is from an earlier capture"
    yield (
        f"{kept}. The oldest is from {_in_utc(oldest)}, {_span(cut - oldest)} before the sweep "
        "was resumed. To read everything again, sweep into a new folder without --resume."
    )


def _times(visit: Visit) -> list[datetime]:
    return [r.at for r in visit.readings if r.at and r.facts and not r.command.is_test]


def _in_utc(when: datetime) -> str:
    try:
        return f"{when.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    except OverflowError:  # The first or last day of the calendar, from a transcript.
        return when.isoformat(timespec="minutes")


def _span(span: timedelta) -> str:
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if count := int(span.total_seconds() // seconds):
            return counted(count, unit)
    return "under a minute"
