"""From a stored capture to its facts, and which of several captures of a line counts."""

from collections.abc import Generator, Iterable
from datetime import UTC, datetime

from sitesweep.collectors.capture import Capture, Origin, Outcome
from sitesweep.collectors.filters import as_partial
from sitesweep.collectors.platforms import NAMES, Identified, identify
from sitesweep.collectors.readings import Reading, parse_capture
from sitesweep.evidence.journal import Record
from sitesweep.evidence.worker import shared_map
from sitesweep.parsers.output import Parsed

UNDATED = datetime.min.replace(tzinfo=UTC)


def identified(platform: str, line: str) -> Identified | None:
    return identify(platform, line) if platform in NAMES else None


def is_test(platform: str, line: str) -> bool:
    """Whether the line is a test that someone else ran, such as `dcgmi diag`."""
    known = identified(platform, line)
    return known is not None and known.command.is_test


def parsed_from(platform: str, capture: Capture) -> Parsed | None:
    """Parse a capture. None for a line that no parser of its platform reads."""
    known = identified(platform, capture.line)
    if known is None or known.command.parser is None:
        return None
    parsed = known.as_asked(parse_capture(known.command, capture), capture.answer)
    if capture.reason and capture.outcome is Outcome.RAN and capture.origin is Origin.SUPPLIED:
        return as_partial(parsed, capture.reason)
    return parsed


def parse_all(captures: Iterable[tuple[str, Capture]]) -> Generator[Parsed | None, None, None]:
    """Parse each capture, given with its platform; on two cores if there are many."""
    return shared_map(_parsed_pair, captures, lambda pair: len(pair[1].stdout))


def _parsed_pair(pair: tuple[str, Capture]) -> Parsed | None:
    return parsed_from(*pair)


def reading_of(record: Record, capture: Capture, sweeps_ago: int = 0) -> Reading | None:
    return reading_from(record, parsed_from(record.platform, capture), sweeps_ago)


def reading_from(record: Record, parsed: Parsed | None, sweeps_ago: int = 0) -> Reading | None:
    known = identified(record.platform, record.line)
    if known is None or parsed is None:
        return None
    return Reading(
        line=known.line,
        command=known.command,
        values=known.values,
        facts=parsed.facts,
        problems=parsed.problems,
        file=record.stderr_file if parsed.from_stderr else record.file,
        origin=record.origin,
        at=record.at,
        started=record.started,
        sweeps_ago=sweeps_ago,
    )


def contenders(records: Iterable[Record]) -> list[list[Record]]:
    """One device's captures of each line, best first: the newest successful one, if any.

    Of two ways to type one command, the one that was run later comes first.
    """
    by_question: dict[object, list[tuple[str, Record]]] = {}
    for record in records:
        known = identified(record.platform, record.line)
        question = (known.command, *known.values.values()) if known else record.line
        by_question.setdefault(question, []).append((known.line if known else record.line, record))
    by_line: dict[str, list[Record]] = {}
    for asked in by_question.values():
        for line, record in sorted(asked, key=lambda pair: _rank(pair[1]))[::-1]:
            by_line.setdefault(line, []).append(record)
    return list(by_line.values())


def _rank(record: Record) -> tuple[bool, bool, datetime]:
    return record.successful, record.outcome is Outcome.RAN, record.at or UNDATED
