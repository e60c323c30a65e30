"""Find the transcripts of `sitesweep script` in a file, a mail or a terminal's log."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sitesweep.collectors.capture import TIMEOUT_STATUS, Capture, Outcome
from sitesweep.collectors.platforms import AUTO, NAMES
from sitesweep.evidence.supplied.logs import LoggedDevice
from sitesweep.evidence.supplied.unwrap import BREAK
from sitesweep.evidence.transcript import OPENING, Transcript, read_transcripts
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.parsers.text import clean


def transcripts_in(lines: list[bytes], path: Path) -> Iterator[tuple[LoggedDevice, str | None]]:
    """The transcripts in these lines, even if indented in a mail or printed in a terminal log."""
    plain: list[bytes] = []
    indent: bytes | None = None
    for line in lines:
        if OPENING in line and (seen := clean(line).encode()).lstrip().startswith(OPENING):
            indent, line = seen[: seen.index(OPENING)], seen
        if line is not BREAK:
            plain.append(line.removeprefix(indent or b""))
    for transcript in read_transcripts(b"".join(plain), str(path)) if indent is not None else ():
        stated = transcript.headers.get("platform", AUTO)
        if stated not in (*NAMES, AUTO):
            raise InputError(f"{path}: unknown platform '{stated}': {suggestion(stated, NAMES)}")
        captures = [(0, capture) for capture in _with_outcomes(transcript)]
        session = LoggedDevice(transcript.headers.get("device") or None, captures=captures)
        yield session, None if stated == AUTO else stated


def around_transcripts(lines: list[bytes]) -> list[bytes]:
    """The lines, with those of the transcripts left empty."""
    marks = [index for index, line in enumerate(lines) if line.lstrip().startswith(b"### ")]
    start = next(index for index, line in enumerate(lines) if OPENING in line)
    end = marks[-1] + 1 if marks and b"### exit" in lines[marks[-1]] else len(lines)
    return [b"" if start <= i < end and line is not BREAK else line for i, line in enumerate(lines)]


def _with_outcomes(transcript: Transcript) -> Iterator[Capture]:
    for capture in transcript.captures:
        if capture.exit_status == TIMEOUT_STATUS:
            yield replace(capture, outcome=Outcome.TIMED_OUT, reason="it reached its time limit")
        elif capture.exit_status is None:
            reason = "the transcript has no end for this command; ask for the whole file"
            yield replace(capture, outcome=Outcome.DROPPED, reason=reason)
        else:
            yield capture
