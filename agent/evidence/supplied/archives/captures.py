"""From a member's text to the captures that a sweep would have stored."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sitesweep.collectors.capture import Capture, Origin
from sitesweep.collectors.platforms import identify
from sitesweep.evidence.supplied.archives.host_members import Row

_MOST_NAMED = 8


class Report(NamedTuple):
    """What an archive holds of one host or cluster."""

    place: str
    """Its folder or file in the archive."""
    name: str | None
    platform: str
    captures: list[Capture]


def supplied(line: str, text: bytes, member: str) -> Capture:
    shown = member.encode(errors="replace").decode()
    return Capture(line=line, stdout=text, origin=Origin.SUPPLIED, member=shown or None)


def host_captures(rows: Iterable[Row], key: str, text: bytes, member: str) -> Iterator[Capture]:
    """A capture for each row that fits `key`. An empty member shows nothing, not even absence."""
    for row in rows if text.strip() else ():
        known = identify("linux", line) if (line := row.line_for(key)) else None
        if known and (kept := row.narrow(text)) is not None:
            keep = known.command.keep
            yield supplied(known.line, keep(kept)[0] if keep else kept, member)


def joined(captures: Sequence[Capture]) -> Capture:
    """Several members as the output of one command."""
    once = {capture.stdout: capture.member or "" for capture in captures}
    return replace(captures[0], stdout=b"".join(once), member=paths_of(once.values()))


def paths_of(members: Iterable[str]) -> str:
    """Several paths as one, as a shell takes them: `nodes/{a.yaml,b.yaml}`, or `nodes/*`."""
    paths = sorted(set(members))
    if not paths[1:]:
        return paths[0]
    folder = posixpath.join(posixpath.commonpath(paths), "")
    if len(paths) > _MOST_NAMED:
        return f"{folder}*"
    return f"{folder}{{{','.join(path.removeprefix(folder) for path in paths)}}}"
