"""Passwords, handed out so that no account is locked.

A password goes to one device at a time until it has worked on that platform. Two refusals in a
row suspend it: everywhere if it has never worked, else on that platform.
"""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import count

from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.login import Verdict
from sitesweep.sweep.terminal import Terminal

LOGIN = "SITESWEEP_PASSWORD"
SUDO = "SITESWEEP_SUDO_PASSWORD"
_STRIKES = 2


class NoPassword(Fault):
    pass


class HeldBack(Fault):
    pass


@dataclass(slots=True)
class _Record:
    """How a password has fared. "In a row" is in the order sent, since refusals come late."""

    last_worked: int = 0
    failed: dict[int, Verdict] = field(default_factory=dict)
    in_flight: int = 0

    def note(self, ticket: int, verdict: Verdict) -> None:
        self.in_flight -= 1
        if verdict is Verdict.WORKED:
            self.last_worked = max(self.last_worked, ticket)
        elif verdict is not Verdict.UNUSED:
            self.failed[ticket] = verdict
        self.failed = {t: v for t, v in self.failed.items() if t > self.last_worked}

    @property
    def suspended_by(self) -> Verdict | None:
        verdicts = list(self.failed.values())
        return next((v for v in verdicts if verdicts.count(v) >= _STRIKES), None)

    @property
    def open(self) -> bool:
        proven = self.last_worked and not self.failed
        return bool(proven or not self.in_flight)


class _Password:
    def __init__(self, text: str) -> None:
        self.text = text
        self.anywhere = _Record()
        self.on: dict[str, _Record] = defaultdict(_Record)

    def record(self, platform: str) -> _Record:
        return self.on[platform] if self.anywhere.last_worked else self.anywhere


@dataclass(frozen=True, slots=True)
class Turn:
    password: str = field(repr=False)
    settle: Callable[[Verdict], None]


class Credential:
    """One name's password, and those that a person types when it is suspended."""

    def __init__(
        self, variable: str, title: str, terminal: Terminal, on_secret: Callable[[str], None]
    ) -> None:
        self._variable, self._title = variable, title
        self._terminal, self._on_secret = terminal, on_secret
        self._passwords: list[_Password] = []
        self._tickets = count(1)
        self._changed = asyncio.Event()
        self._asking: asyncio.Task[None] | None = None
        self._declined: set[str] = set()

    @property
    def given(self) -> bool:
        return bool(self._passwords)

    def give(self, text: str) -> None:
        # The same text again must not buy two more tries.
        if all(password.text != text for password in self._passwords):
            self._on_secret(text)
            self._passwords.append(_Password(text))

    async def turn(self, platform: str, whose: str) -> Turn:
        """Waits until the password may be tried. The caller must settle the Turn."""
        while True:
            usable = (p for p in self._passwords if not p.record(platform).suspended_by)
            if password := next(usable, None):
                if password.record(platform).open:
                    return self._issue(password, platform)
            elif not any(p.record(platform).in_flight for p in self._passwords):
                self._ask_or_raise(platform, whose)
            await self._changed.wait()

    def _issue(self, password: _Password, platform: str) -> Turn:
        ticket, records = next(self._tickets), (password.anywhere, password.on[platform])
        for record in records:
            record.in_flight += 1

        def settle(verdict: Verdict) -> None:
            for record in records:
                record.note(ticket, verdict)
            self._announce()

        return Turn(password.text, settle)

    def _announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _ask_or_raise(self, platform: str, whose: str) -> None:
        worked = any(password.anywhere.last_worked for password in self._passwords)
        scope = platform if worked else ""
        if not self._terminal.interactive or scope in self._declined:
            raise self._why_none(platform, scope)
        # A task of its own, since the device that first needed it may hang up while we ask.
        self._asking = self._asking or asyncio.create_task(self._ask(platform, scope, whose))

    async def _ask(self, platform: str, scope: str, whose: str) -> None:
        question = f"Enter {self._title}, first for {whose} (Enter to skip): "
        if self._passwords:
            question = (
                f"{self._suspension(platform, scope).capitalize()}; a third failure may lock "
                f"the account. Another, first for {whose} (Enter to hold back): "
            )
        try:
            text = await self._terminal.secret(question)
        except (OSError, UnicodeError):
            text = None
        if text:
            self.give(text)
        else:
            self._declined.add(scope)
        self._asking = None
        self._announce()

    def _why_none(self, platform: str, scope: str) -> Fault:
        if not self._passwords:
            return NoPassword(f"no password was given: set {self._variable}, or run at a terminal")
        return HeldBack(
            f"held back to avoid a lock-out, since {self._suspension(platform, scope)}: "
            f"correct {self._variable}, then run again with --resume"
        )

    def _suspension(self, platform: str, scope: str) -> str:
        refused = self._passwords[-1].record(platform).suspended_by is Verdict.REFUSED
        fate = "was refused" if refused else "got no answer"
        return f"{self._title} {fate} twice in a row{f' on {scope}' if scope else ''}"


class Credentials:
    def __init__(
        self, given: Mapping[str, str], environment: Mapping[str, str], terminal: Terminal
    ) -> None:
        self._given, self._environment, self._terminal = given, environment, terminal
        self._by_variable: dict[str, Credential] = {}
        self._secrets: list[str] = []
        self._on_secret: Callable[[str], None] = self._secrets.append

    def tell_secrets_to(self, listener: Callable[[str], None]) -> None:
        """Every password, those still to be typed included."""
        for secret in self._secrets:
            listener(secret)
        self._on_secret = listener

    def login(self, name: str | None) -> Credential:
        return self._credential(LOGIN, name, "password", self._given.get(name or ""))

    def sudo(self, name: str | None) -> Credential:
        """Never the login's password, unless the user gives it for this too."""
        if SUDO in self._environment and variable_for(SUDO, name) not in self._environment:
            name = None
        return self._credential(SUDO, name, "sudo password")

    def jump(self) -> Credential:
        """The one named `jump`; without it, the unnamed one if that is given."""
        own, unnamed = self.login("jump"), self.login(None)
        return unnamed if unnamed.given and not own.given else own

    def _credential(
        self, prefix: str, name: str | None, what: str, given: str | None = None
    ) -> Credential:
        variable = variable_for(prefix, name)
        if variable not in self._by_variable:
            title = f"the {what} '{name}'" if name else f"the {what}"
            credential = Credential(variable, title, self._terminal, lambda s: self._on_secret(s))
            if text := given or self._environment.get(variable):
                credential.give(text)
            self._by_variable[variable] = credential
        return self._by_variable[variable]


def variable_for(prefix: str, name: str | None) -> str:
    return f"{prefix}_{re.sub('[^A-Z0-9]', '_', name.upper())}" if name else prefix
