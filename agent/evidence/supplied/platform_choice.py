"""Choose the platform of a logged device, by the commands that it answered."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.detect import conclude
from sitesweep.collectors.platforms import NAMES, bare_line, identify
from sitesweep.collectors.readings import parse_capture
from sitesweep.evidence.supplied.logs import LoggedDevice
from sitesweep.evidence.supplied.shell_line import is_known
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.parsers.fact import NoneFound

_ONE_PROMPT = ("linux", "kubernetes", "idrac")
"""The platforms that one shell can read: a host, its cluster and its iDRAC."""


def platform_of(session: LoggedDevice, path: Path, given: str | None) -> str | None:
    """The device's platform. None if no command is known. Raises InputError on a tie."""
    captures = [capture for number, capture in session.captures if number not in session.not_read]
    names = _likeliest(captures, given, session.is_racadm)
    if names[1:]:
        who = f"'{session.host}'" if session.host else "the device"
        raise InputError(f"{path}: {who} could be {' or '.join(names)}; name it with --platform")
    return names[0] if names else None


def sharing_a_prompt(platform: str | None) -> list[str]:
    """The platforms whose commands may be typed at this one's prompt, itself first."""
    names = (platform, *(_ONE_PROMPT if platform in _ONE_PROMPT else ()))
    return distinct(filter(None, names))


def _likeliest(captures: Sequence[Capture], given: str | None, is_racadm: bool) -> list[str]:
    """The platforms that fit these captures best: several on a tie, none if no command is known."""
    known = [capture for capture in captures if is_known(capture.line)]
    fits = {name: _fit(name, known) for name in NAMES}
    best = max(fits.values())
    if given and fits[given][1] and (fits[given][0] or not best[0]):
        return [given]
    tied = [name for name, fit in fits.items() if fit == best and fit[1]]
    # A switch answers many of a host's commands, so what it says of itself outranks the count.
    detected = conclude([replace(c, line=bare_line(c.line)) for c in captures]).platform
    if detected and detected not in _ONE_PROMPT and fits[detected][0]:
        return [detected]
    if tied[1:] and set(tied) <= set(_ONE_PROMPT):
        return ["idrac" if is_racadm else "linux"]
    return [detected] if detected and detected in tied else tied


def _fit(platform: str, captures: Sequence[Capture]) -> tuple[int, int, int]:
    """How many captures give facts on a platform, how many it knows, how many have no problem."""
    read = known = whole = 0
    for capture in captures:
        if (found := identify(platform, capture.line)) and found.command.parser:
            parsed = parse_capture(found.command, capture)
            facts = any(not isinstance(fact, NoneFound) for fact in parsed.facts)
            read, known, whole = read + facts, known + 1, whole + (not parsed.problems)
    return read, known, whole
