"""Tell apart devices that share a name or a prompt, by what they answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import identify
from sitesweep.collectors.platforms.linux.system import DMI_SYSTEM, HOSTNAME
from sitesweep.collectors.readings import parse_capture
from sitesweep.evidence.supplied.logins import DEFAULT_NAMES
from sitesweep.evidence.supplied.logs import LoggedDevice
from sitesweep.evidence.supplied.shell_line import is_known
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.host import Adapter
from sitesweep.parsers.facts.network import Chassis, Hostname
from sitesweep.parsers.text import clean

_IDENTITY = {Hostname: ("name",), Chassis: ("serial", "mac"), Adapter: ("serial", "base_mac")}
_OF_THE_MACHINE = re.compile(r"^[ \t]*(Product Name|Serial Number): (.+)\n", re.MULTILINE)
_VERSIONS = ("version", "running", "driver")

_Values = dict[object, set[str]]


def host_name(captures: Iterable[Capture]) -> str | None:
    """The host's own name, unless it is the one that every unnamed host has."""
    for capture in captures:
        for fact in parse_capture(HOSTNAME, capture).facts if capture.line == HOSTNAME.line else ():
            if isinstance(fact, Hostname) and fact.name.partition(".")[0] != "localhost":
                return fact.name
    return None


def machine(captures: Iterable[Capture]) -> _Values:
    """A host's model and serial number as its firmware has them, even if they are fillers."""
    tables = (capture.stdout for capture in captures if capture.line == DMI_SYSTEM.line)
    fields = (field for table in tables for field in _OF_THE_MACHINE.findall(clean(table)))
    return {label: {value.strip()} for label, value in fields}


def differ(one: _Values, other: _Values) -> bool:
    return any(one[key] != other[key] for key in one.keys() & other.keys())


@dataclass(slots=True)
class _Answer:
    at: int
    output: bytes
    identity: _Values = field(default_factory=dict)
    versions: _Values = field(default_factory=dict)

    def contradicts(self, earlier: "_Answer", may_have_changed: bool) -> bool:
        if self.identity.keys() & earlier.identity.keys():
            return differ(self.identity, earlier.identity)
        return not may_have_changed and differ(self.versions, earlier.versions)


def split_by_answers(session: LoggedDevice, platforms: Sequence[str]) -> list[LoggedDevice]:
    """The devices behind a prompt that names none: `$`, `OS10#` or `racadm>>`.

    A second device shows itself by another identity, or by another version with nothing typed
    that could change it. Its part starts where the commands began to repeat.
    """
    starts, answers = [0], dict[object, _Answer]()
    repeating_from, last_other = None, -1
    for at, (number, capture) in enumerate(session.captures):
        is_read = number not in session.not_read and is_known(capture.line)
        found = (identify(platform, capture.line) for platform in platforms if is_read)
        if not (known := next(filter(None, found), None)):
            last_other = at
            continue
        question = known.command, known.filters, *known.values.values()
        earlier = answers.get(question)
        if earlier and earlier.output == capture.stdout:
            answer = replace(earlier, at=at)
        else:
            answer = _answer(at, capture.stdout, parse_capture(known.command, capture).facts)
        if earlier and earlier.at >= starts[-1]:
            if repeating_from is None or repeating_from <= earlier.at:
                repeating_from = at
            if answer.contradicts(earlier, may_have_changed=last_other > earlier.at):
                starts.append(repeating_from)
        answers[question] = answer
    if not starts[1:]:
        return [session]
    parts = (session.captures[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True))
    return [replace(session, host=_own_name(p), captures=p) for p in parts]


def _own_name(captures: Iterable[tuple[int, Capture]]) -> str | None:
    """The name that `hostname` printed, unless many devices have it from the factory."""
    name = host_name(capture for _, capture in captures)
    return name if name and name.casefold() not in DEFAULT_NAMES else None


def _answer(at: int, output: bytes, facts: Iterable[Fact]) -> _Answer:
    answer = _Answer(at, output)
    for fact in facts:
        identity = _IDENTITY.get(type(fact), ())
        for name in (*identity, *_VERSIONS):
            if value := getattr(fact, name, None):
                values = answer.identity if name in identity else answer.versions
                subject = () if name in identity else (getattr(fact, "name", None),)
                key = type(fact), name, *fact.names(), *subject
                values.setdefault(key, set()).add(str(value))
    return answer
