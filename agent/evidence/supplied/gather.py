"""Files that people sent, as devices with their captures."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from sitesweep.collectors.capture import Capture, Origin
from sitesweep.collectors.platforms import Identified, identify
from sitesweep.collectors.platforms.linux.runs import DCGM_DIAG
from sitesweep.evidence.supplied.archives.reading import is_archive, read_archive
from sitesweep.evidence.supplied.fingerprints import recognise
from sitesweep.evidence.supplied.logs import LoggedDevice, sessions_in
from sitesweep.evidence.supplied.namesakes import differ, machine, split_by_answers
from sitesweep.evidence.supplied.outdated import outdated
from sitesweep.evidence.supplied.platform_choice import platform_of, sharing_a_prompt
from sitesweep.evidence.supplied.runs import place_runs, take_runs
from sitesweep.evidence.supplied.shell_line import is_known
from sitesweep.evidence.supplied.transcripts import around_transcripts, transcripts_in
from sitesweep.evidence.supplied.typed import shown, stored
from sitesweep.evidence.supplied.unwrap import BREAK, lines_of
from sitesweep.evidence.text_limits import refuse_past_limit
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.text import counted

_MOST_IN_A_REFUSAL = 10


@dataclass(slots=True)
class Supplied:
    path: Path
    name: str | None
    platform: str
    captures: list[Capture]
    is_from_archive: bool = False
    is_tests: bool = False


@dataclass(slots=True)
class Gathered:
    devices: list[Supplied] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """About captures that are used, but may be out of date or of another device."""
    commands: int = 0
    """In all the files so far, read or ignored."""


def gather(paths: Iterable[Path], platform: str | None) -> Gathered:
    """Read the files into devices. Raises InputError, naming each file that gives nothing."""
    gathered, complaints = Gathered(), list[str]()
    for path in dict.fromkeys(paths):
        try:
            if is_archive(path):
                _read_archive(path, gathered)
            else:
                _read_text(path, platform, gathered)
        except InputError as error:
            complaints += error.complaints
    if complaints:
        raise InputError(*complaints)
    _rename_namesakes(gathered)
    return gathered


def _rename_namesakes(gathered: Gathered) -> None:
    """Number the hosts that have another's name, and not its model or serial number."""
    by_name: dict[str, list[Supplied]] = defaultdict(list)
    for device in gathered.devices:
        if device.name and device.platform == "linux":
            by_name[device.name].append(device)
    for name, devices in by_name.items():
        free = (new for n in count(2) if (new := f"{name}-{n}") not in by_name)
        machines = {name: machine(devices[0].captures)} if devices[1:] else {}
        for device in devices[1:]:
            own = machine(device.captures)
            same = (known for known, other in machines.items() if not differ(own, other))
            device.name = next(same, None) or next(free)
            if device.name not in machines:
                gathered.doubts.append(
                    f"{device.path}: another host is also called {name}, but its model or "
                    f"serial number differs. This one is listed as {device.name}"
                )
            machines.setdefault(device.name, {}).update(own)


def _read_archive(path: Path, gathered: Gathered) -> None:
    reports = read_archive(path, gathered.ignored)
    for place, name, platform, captures in reports:
        source = path / place if reports[1:] and place else path
        gathered.devices.append(Supplied(source, name, platform, captures, True))
        gathered.commands += len(captures)
    refuse_past_limit(path, gathered.commands, "commands")
    refuse_past_limit(path, len(gathered.devices), "devices")


def _read_text(path: Path, platform: str | None, gathered: Gathered) -> None:
    before, listed = len(gathered.devices), len(gathered.ignored)
    lines = lines_of(path, gathered.ignored)
    sources = list(transcripts_in(lines, path))
    runs, log = take_runs(around_transcripts(lines) if sources else lines)
    sessions = sessions_in(log, str(path), gathered.ignored)
    sources += [(session, None) for session in sessions]
    gathered.commands += len(runs)
    refuse_past_limit(path, gathered.commands, "commands")
    for (host, _), captures in place_runs(runs, sessions).items():
        _add_tests(Supplied(path, host, "linux", captures, is_tests=True), gathered)
    refuse_past_limit(path, len(gathered.devices), "devices")
    gathered.commands += sum(len(session.captures) for session, _ in sources) or 1
    refuse_past_limit(path, gathered.commands, "commands")
    refuse_past_limit(path, before + (len(sources) or 1), "devices")
    for session, stated in sources:
        platforms = sharing_a_prompt(stated or platform_of(session, path, platform))
        is_named = session.host or not any(number for number, _ in session.captures)
        first, *others = [session] if is_named else split_by_answers(session, platforms)
        refuse_past_limit(path, len(gathered.devices) + len(others), "devices")
        gathered.doubts += (
            f"{path}, line {other.captures[0][0]}: the prompt names no device, and the answers "
            "change from here on, so they are read as another device's. If it is the same one, "
            "name it with --device"
            for other in others
        )
        for part in (first, *others):
            _keep_readable(part, platforms, path, gathered)
    if runs and not sources and (rest := sum(bool(s.strip()) for s in log if s is not BREAK)):
        gathered.ignored.append(f"{path}: {counted(rest, 'line')} with no result of a test")
    if not (sources or runs):
        output = b"".join(line for line in lines if line is not BREAK)
        name, line = recognise(output, path, platform)
        capture = Capture(line=line, stdout=output, origin=Origin.SUPPLIED)
        gathered.devices.append(Supplied(path, None, name, [capture]))
    if len(gathered.devices) == before:
        raise InputError(
            f"{path}: holds no command that sitesweep reads; "
            "`sitesweep script PLATFORM` lists them",
            *gathered.ignored[listed:][:_MOST_IN_A_REFUSAL],
        )


def _add_tests(tests: Supplied, gathered: Gathered) -> None:
    gathered.devices.append(tests)
    diagnostics = sum(capture.line == DCGM_DIAG.line for capture in tests.captures)
    if diagnostics > 1 and not tests.name:
        gathered.doubts.append(
            f"{tests.path}: has {diagnostics} runs of dcgmi diag and names no host, so all are "
            "read as one host's. If they are not, save each host's in a file named after it"
        )


def _keep_readable(
    session: LoggedDevice, platforms: list[str], path: Path, gathered: Gathered
) -> None:
    """Keep the captures that a parser reads. List the others, and drop their output."""
    left, reasons = session.captures, session.not_read
    for name in platforms:
        old, restarts = outdated(name, [(n, c) for n, c in left if n not in reasons])
        reasons |= old
        if restarts:
            gathered.doubts.append(
                f"{path}, line {restarts[0]}: the device was restarted, so what "
                f"{counted(len(restarts), 'earlier command')} showed may be out of date"
            )
        unknown = [(n, c) for n, c in left if n in reasons or not _identified(name, c)]
        if len(unknown) < len(left) and (captures := list(_readable(name, session))):
            gathered.devices.append(Supplied(path, session.host, name, captures))
        left = unknown
    for number, capture in left:
        place = f"{path}, line {number}" if number else str(path)
        why = f" ({reasons[number]})" if number in reasons else ""
        gathered.ignored.append(f"{place}: {shown(capture.line)}{why}")


def _identified(platform: str, capture: Capture) -> Identified | None:
    """Identify a capture's command, after a quick test that rules out most typed lines."""
    return identify(platform, capture.line) if is_known(capture.line) else None


def _readable(platform: str, session: LoggedDevice) -> Iterator[Capture]:
    for number, capture in session.captures:
        known = None if number in session.not_read else _identified(platform, capture)
        if known and known.command.parser:
            yield replace(capture, line=stored(platform, known))
