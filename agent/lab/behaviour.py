"""How a lab device behaves, as its transcript's headers say. docs/rehearsal.md lists them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from sitesweep.collectors.platforms import NAMES, platform_named
from sitesweep.inputs.errors import InputError, suggestion

Word = TypeVar("Word", bound=str)

SUDO_VERSIONS = ("1.9.13", "1.9.9", "1.9.9-german", "rs-0.2.8", "rs-0.2.13")


class LoginMethod(StrEnum):
    PASSWORD = "password"
    INTERACTIVE = "keyboard-interactive"
    TWO_STEPS = "password+keyboard-interactive"
    """A password, then a keyboard-interactive step that asks nothing."""
    EXPIRED = "expired"
    PASSCODE = "passcode"
    ONE_TIME_CODE = "one-time-code"
    REFUSED = "refused"


class LabFault(StrEnum):
    REFUSED = "refused"
    SILENT = "silent"
    STALLED_LOGIN = "stalled-login"
    CHANGED_KEY = "changed-key"
    REFUSED_CHANNEL = "refused-channel"
    HANG = "hang"
    DRIP = "drip"
    FLOOD = "flood"
    DROP = "drop"
    LOST_BASTION = "lost-bastion"


class Syslog(StrEnum):
    """When a shell prints a syslog line."""

    BEFORE_ECHO = "before-echo"
    IN_ECHO = "in-echo"
    AFTER_ECHO = "after-echo"
    IN_ANSWER = "in-answer"
    IN_LINE = "in-line"
    BEFORE_PROMPT = "before-prompt"
    AFTER_PROMPT = "after-prompt"


@dataclass(frozen=True, slots=True, kw_only=True)
class Behaviour:
    login: LoginMethod = LoginMethod.PASSWORD
    shell_only: bool = False
    paging_refused: bool = False
    unreliable_echo: bool = False
    asks_consent: bool = False
    shows_menu: bool = False
    syslog: frozenset[Syslog] = frozenset()
    prompt: str | None = None
    """With `{clock}` and `{count}` where it changes."""
    unprivileged: tuple[str, ...] = ()
    """How the lines start that a switch refuses for want of privilege."""
    restricted: bool = False
    sbin_on_path: bool = True
    sudo: str = "allowed"
    sudo_version: str = SUDO_VERSIONS[0]
    sudo_allows: tuple[str, ...] = ()
    """How the lines start that have a rule without a password."""
    sessions: int | None = None
    delays: tuple[tuple[str, float], ...] = ()
    """Seconds by how a line starts, the longest start first."""
    fault: LabFault | None = None
    fault_on: str = ""
    """How the lines start that meet the fault."""
    fault_times: int | None = None
    """How often the fault strikes. None is always."""

    def delay(self, line: str) -> float:
        return next((seconds for start, seconds in self.delays if line.startswith(start)), 0)


def behaviour_from(headers: Mapping[str, str]) -> Behaviour:
    def choice(key: str, *words: Word) -> Word:
        return header_word(key, headers.get(key, words[0]), words)

    platform = headers.get("platform", "")
    shell = platform_named(platform).shell if platform in NAMES else None
    sessions = ("shell", "exec") if shell and shell.only else ("exec", "shell")
    banner = choice("banner", "none", "question", "menu")
    fault, _, fault_on = headers.get("fault", "").partition(" on ")
    return Behaviour(
        login=choice("login", *LoginMethod),
        shell_only=choice("session", *sessions) == "shell",
        paging_refused=choice("paging", "optional", "refused") == "refused",
        unreliable_echo=choice("echo", "plain", "unreliable") == "unreliable",
        asks_consent=banner == "question",
        shows_menu=banner == "menu",
        syslog=frozenset(
            header_word("syslog", w, tuple(Syslog)) for w in _listed(headers, "syslog")
        ),
        prompt=headers.get("prompt", "").strip('"') or None,
        unprivileged=_listed(headers, "unprivileged"),
        restricted=choice("shell", "full", "restricted") == "restricted",
        sbin_on_path=choice("path", "full", "no-sbin") == "full",
        sudo=choice("sudo", "allowed", "refused", "password"),
        sudo_version=choice("sudo-version", *SUDO_VERSIONS),
        sudo_allows=_listed(headers, "sudo-allows"),
        sessions=_count(headers, "sessions") or (4 if platform == "idrac" else None),
        delays=_delays(headers.get("delay", "")),
        fault=header_word("fault", fault, tuple(LabFault)) if fault else None,
        fault_on=fault_on,
        fault_times=_count(headers, "times"),
    )


def header_word(key: str, value: str, words: tuple[Word, ...]) -> Word:
    if value not in words:
        raise InputError(f"header '{key}': '{value}' is not known; {suggestion(value, words)}")
    return words[words.index(value)]


def _listed(headers: Mapping[str, str], key: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, headers.get(key, "").split(","))))


def _count(headers: Mapping[str, str], key: str) -> int | None:
    if key not in headers:
        return None
    if not (headers[key].isdecimal() and len(headers[key]) < 9):
        raise InputError(f"header '{key}': '{headers[key]}' is not a whole number")
    return int(headers[key])


def _delays(text: str) -> tuple[tuple[str, float], ...]:
    """Parse a `delay` header, such as `0.2, 5 on mlxfwmanager`."""
    delays = []
    for part in filter(None, map(str.strip, text.split(","))):
        seconds, _, start = part.partition(" on ")
        if not re.fullmatch(r"[0-9]{0,6}\.?[0-9]{1,20}", seconds):
            raise InputError(f"header 'delay': '{seconds}' is not a number of seconds")
        delays.append((start, float(seconds)))
    return tuple(sorted(delays, key=lambda delay: -len(delay[0])))
