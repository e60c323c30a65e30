"""Which platform a device is, from the answers to a few allowlisted reads. No I/O.

For `platform: auto`, start with no captures. For a declared platform, start with the captures of
its first Read: where those look right there is nothing to probe.

    while request := next_probe(captures, declared, at_shell=exec_is_refused):
        captures.append(send(PROBING, request))
    found = conclude(captures, declared)

`PROBING` is the Platform to send them as: its `commands` are the allowlist of `auto`, and its
`shell` suits any gear that refuses exec. A capture counts by its line, whoever's Command sent it,
and one that was not approved or did not run counts as asked.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Command, Request
from sitesweep.collectors.platform import DeviceKind, Platform, Shell
from sitesweep.collectors.platforms import (
    AUTO,
    all_platforms,
    cumulus,
    idrac,
    onefs,
    os10,
    platform_named,
)
from sitesweep.collectors.platforms.linux.system import OS_RELEASE
from sitesweep.collectors.read import Read
from sitesweep.collectors.readings import parse_capture
from sitesweep.collectors.switch import NO_PAGING, PROMPT
from sitesweep.parsers.facts.host import OsRelease
from sitesweep.parsers.facts.network import NVOS, Nos
from sitesweep.parsers.failures import first_line
from sitesweep.parsers.text import clean

PROBES = {command: each for each in all_platforms() for command in each.probes}
"""Each with the platform that declares it. Its answer may show another."""

PROBING = Platform(
    name=AUTO,
    title="Detection",
    kind=DeviceKind.SWITCH,
    reads=(Read(name="the platform", gives=(Nos,), commands=tuple(PROBES)),),
    posix=False,
    shell=Shell(prompt=PROMPT, setup=(NO_PAGING,), only=False),
    at_once=1,
)

_NVOS_TITLE = "NVOS (read as `cumulus`)"
# How each kind of login refuses a line that it does not know.
_UNIX = re.compile(r"command not found|: not found|No such file or directory")
_SWITCH_CLI = re.compile(r"^\s*% ?[A-Z]", re.M)
_RACADM = re.compile(r"COMMAND NOT RECOGNIZED|Invalid (?:sub)?command specified|racadm(?: help|>)")
_RESTRICTED = re.compile(r"forbidden|restricted", re.I)


@dataclass(frozen=True, slots=True)
class Conclusion:
    platform: str | None
    """What to read it as. None where `auto` found nothing, or the declared platform is wrong."""
    sentence: str | None = None
    """For the user: a note, or with no platform the failure. None where all is as declared."""


class _Sign(NamedTuple):
    platform: str
    title: str
    line: str


def next_probe(
    captures: Sequence[Capture], declared: str = AUTO, at_shell: bool = False
) -> Request | None:
    """What to send next. None when `conclude` has all that it can get."""
    if _sign(captures) or (declared != AUTO and _answers_as(declared, captures)):
        return None
    asked = {capture.line for capture in captures}
    wanted = _worth_asking(captures, at_shell)
    return next((command.request() for command in wanted if command.line not in asked), None)


def conclude(captures: Sequence[Capture], declared: str = AUTO) -> Conclusion:
    """Decide the platform. A declared one is kept unless the answers show another."""
    sign = _sign(captures) or _plain_linux(captures)
    if sign and sign.platform == "os10" and sign.line == OS_RELEASE.line:
        advice = "use an account that lands in the switch's CLI, and `platform: os10`"
        return Conclusion(None, f"this looks like the Linux shell of an OS10 switch: {advice}")
    if declared == AUTO:
        if sign is None:
            return _not_detected(captures)
        return Conclusion(sign.platform, f"detected {sign.title} from `{sign.line}`")
    if sign is None or sign.platform == declared or _may_run_on(sign, declared, captures):
        return Conclusion(declared)
    return Conclusion(
        None,
        f"this looks like {sign.title}, not the declared `{declared}`, going by "
        f"`{sign.line}`: set `platform: {sign.platform}` in the inventory and run again",
    )


def _may_run_on(sign: _Sign, declared: str, captures: Sequence[Capture]) -> bool:
    """Whether the declared platform may still be right, though the answers suggest another."""
    # Several platforms are Linux too: only a missing tool shows that one is not there.
    platform = platform_named(declared)
    may_be_linux = (platform.posix and declared != "kubernetes") or platform.controller
    if may_be_linux and sign.platform == "linux":
        first = platform.reads[0].commands[0].line
        return not any(_UNIX.search(_text(c)) for c in captures if c.line == first)
    if declared in ("linux", "kubernetes") and sign.platform == "idrac":
        # A PowerEdge host has racadm too. Only an iDRAC refuses other lines in racadm's words.
        return not any(_RACADM.search(_text(capture)) for capture in captures)
    return declared == "kubernetes" and sign.platform == "linux"


def _worth_asking(captures: Sequence[Capture], at_shell: bool) -> tuple[Command, ...]:
    """The probes that a device could know, going by how it refused one. The likeliest first."""
    show_version, said = os10.SHOW_VERSION, "\n".join(map(_text, captures))
    if _plain_linux(captures):
        return show_version, *_probes(lambda each: each.posix and each.kind is DeviceKind.SWITCH)
    if _UNIX.search(said) or _release(captures):
        likeliest = OS_RELEASE, onefs.ISI_VERSION, show_version
        return *likeliest, *_probes(lambda each: each.posix)
    if _RACADM.search(said):
        return _probes(lambda each: each.controller)
    if _RESTRICTED.search(said):  # Such a shell may log us out after a few refusals.
        return onefs.ISI_VERSION, show_version
    if _SWITCH_CLI.search(said):
        return show_version, *_probes(lambda each: not (each.posix or each.controller))
    first = (show_version, OS_RELEASE) if at_shell else (OS_RELEASE, show_version)
    if any(capture.outcome is Outcome.TIMED_OUT for capture in captures):
        return first[:1]
    return *first, onefs.ISI_VERSION, onefs.UNAME, idrac.SYSINFO, *PROBES


def _probes(fits: Callable[[Platform], bool]) -> tuple[Command, ...]:
    return tuple(command for command, platform in PROBES.items() if fits(platform))


def _answers_as(declared: str, captures: Sequence[Capture]) -> bool:
    commands = platform_named(declared).reads[0].commands
    if declared == "kubernetes":  # kubectl may fail for many reasons on the right host.
        said = "\n".join(map(_text, captures))
        return not (_SWITCH_CLI.search(said) or _RACADM.search(said))
    return any(_facts(command, captures) for command in commands)


def _sign(captures: Sequence[Capture]) -> _Sign | None:
    return next(_signs(captures), None)


def _signs(captures: Sequence[Capture]) -> Iterator[_Sign]:
    declared = [(each, command) for each in all_platforms() for command in each.signs]
    for each, command in declared:
        for fact in _facts(command, captures):
            if isinstance(fact, Nos):
                title = _NVOS_TITLE if fact.product == NVOS else fact.product
                yield _Sign(each.name, title, command.line)
    if any(c.line == cumulus.SYSTEM.line and "NVOS CLI" in _text(c) for c in captures):
        yield _Sign("cumulus", _NVOS_TITLE, cumulus.SYSTEM.line)  # It is still starting.
    # A message of the day may name OneFS, so a release file comes first.
    if release := _release(captures):
        words = f"{release.id} {release.title}".lower()
        for platform in ("os10", "sonic"):
            if platform in words:
                yield _Sign(platform, platform_named(platform).title, OS_RELEASE.line)
        # SONiC and NVOS call themselves Debian; OneFS may call itself FreeBSD.
        if not re.search("debian|nvos|bsd|onefs", words):
            yield _Sign("linux", "a Linux host", OS_RELEASE.line)
    # A host may have its controller's tool too.
    unix = release or any(_UNIX.search(_text(capture)) for capture in captures)
    for each, command in sorted(declared, key=lambda pair: pair[0].controller):
        is_ruled_out = each.kind is DeviceKind.SWITCH or (each.controller and unix)
        if not is_ruled_out and _facts(command, captures):
            yield _Sign(each.name, each.called or each.title, command.line)


def _plain_linux(captures: Sequence[Capture]) -> _Sign | None:
    """The sign of a Linux system. It is a host, unless a switch's own command answers too."""
    release = _release(captures)
    if release and not re.search("bsd|onefs", f"{release.id} {release.title}".lower()):
        return _Sign("linux", "a Linux host", OS_RELEASE.line)
    for capture in captures:
        if capture.line == onefs.UNAME.line and re.search(r"^Linux \S+ \d", _text(capture), re.M):
            return _Sign("linux", "a Linux host", capture.line)
    return None


def _not_detected(captures: Sequence[Capture]) -> Conclusion:
    answers = [(c.line, first_line(_text(c))) for c in captures if c.line != NO_PAGING.line]
    heard = [f"`{line}` gave: {text}" for line, text in answers if text]
    why = heard[-1] if heard else next((c.reason for c in captures if c.reason), "no answer")
    sentence = f"could not tell the platform ({why}): set `platform` in the inventory"
    return Conclusion(None, sentence)


def _release(captures: Sequence[Capture]) -> OsRelease | None:
    return next((f for f in _facts(OS_RELEASE, captures) if isinstance(f, OsRelease)), None)


def _facts(command: Command, captures: Sequence[Capture]) -> list[object]:
    answers = (capture for capture in captures if capture.line == command.line)
    return [fact for capture in answers for fact in parse_capture(command, capture).facts]


def _text(capture: Capture) -> str:
    if capture.line == NO_PAGING.line:
        return ""
    return clean(capture.answer[:4096] + b"\n" + capture.stderr[:4096])
