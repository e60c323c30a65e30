"""Passwords by name: given or typed, and handed out only when the account can bear a try."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.login import LoginOutcome
from sitesweep.sweep.accounts import Accounts, Purpose
from sitesweep.sweep.terminal import Terminal

LOGIN = "SITESWEEP_PASSWORD"
SUDO = "SITESWEEP_SUDO_PASSWORD"


class NoPassword(Fault):
    pass


class HeldBack(Fault):
    pass


@dataclass(frozen=True, slots=True)
class PasswordTry:
    password: str = field(repr=False)
    settle: Callable[[LoginOutcome], None]


class _Waiting:
    """The tasks that wait to try a password, across all credentials."""

    def __init__(self) -> None:
        self.accounts = Accounts()
        self._waiters: list[tuple[Purpose, Callable[[], str | None]]] = []
        self._changed = asyncio.Event()

    @contextmanager
    def joined(self, purpose: Purpose, usable: Callable[[], str | None]) -> Iterator[None]:
        self._waiters.append((purpose, usable))
        try:
            yield
        finally:
            self._waiters.remove((purpose, usable))
            self.announce()

    def is_next(self, password: str, purpose: Purpose) -> bool:
        if not self.accounts.has_room(password, purpose):
            return False
        account, place = self.accounts.precedence(password, purpose)
        others = (
            self.accounts.precedence(p, of) for of, usable in self._waiters if (p := usable())
        )
        return not any(theirs == account and before < place for theirs, before in others)

    async def change(self) -> None:
        await self._changed.wait()

    def announce(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()


class Credential:
    """A named credential: its given password, and any that are typed when that is suspended."""

    def __init__(
        self,
        variable: str,
        title: str,
        terminal: Terminal,
        on_secret: Callable[[str], None],
        waiting: _Waiting,
    ) -> None:
        self._variable, self._title = variable, title
        self._terminal, self._on_secret = terminal, on_secret
        self._waiting, self._accounts = waiting, waiting.accounts
        self._passwords: list[str] = []
        self._queues: dict[Purpose, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._asking: asyncio.Task[None] | None = None
        self._declined: set[str | None] = set()

    @property
    def given(self) -> bool:
        return bool(self._passwords)

    @property
    def may_be_typed(self) -> bool:
        """Whether no password is given, and a person can still be asked for one."""
        return self._terminal.interactive and not self.given and None not in self._declined

    def give(self, text: str) -> None:
        if text not in self._passwords:
            self._on_secret(text)
            self._passwords.append(text)

    async def turn(self, purpose: Purpose, device: object, whose: str) -> PasswordTry:
        """Wait until the password may be tried. The caller must settle the try that it gets."""

        def usable() -> str | None:
            free = (p for p in self._passwords if not self._accounts.suspension(p, purpose, device))
            return next(free, None)

        # Only the first of each queue watches the accounts, so hundreds can wait at no cost.
        async with self._queues[purpose]:
            with self._waiting.joined(purpose, usable):
                while not ((password := usable()) and self._waiting.is_next(password, purpose)):
                    if not password and not (self.given and self._accounts.awaits_answer(purpose)):
                        self._ask_or_raise(purpose, device, whose)
                    await self._waiting.change()
                return self._issue(password, purpose, device)

    def _issue(self, password: str, purpose: Purpose, device: object) -> PasswordTry:
        record = self._accounts.begin(password, purpose, device)

        def settle(outcome: LoginOutcome) -> None:
            record(outcome)
            self._waiting.announce()

        return PasswordTry(password, settle)

    def _ask_or_raise(self, purpose: Purpose, device: object, whose: str) -> None:
        why = None
        if self.given:
            why = self._accounts.suspension(self._passwords[-1], purpose, device)
        if self._terminal.interactive and why not in self._declined:
            # A task of its own, since the device that first needed it may hang up while we ask.
            self._asking = self._asking or asyncio.create_task(self._ask(purpose, why, whose))
        elif why:
            raise HeldBack(
                f"{self._title} was held back to avoid a lock-out, since {why}: "
                f"check {self._variable}, then run again with --resume"
            )
        else:
            raise NoPassword(f"no password was given: set {self._variable}, or run at a terminal")

    async def _ask(self, purpose: Purpose, why: str | None, whose: str) -> None:
        question = f"Enter {self._title}, first for {whose} (Enter to skip): "
        if why:
            question = (
                f"{self._title[0].upper()}{self._title[1:]} is held back, since {why}. One more "
                f"failure may lock the account. Another, first for {whose} (Enter to hold back): "
            )
        try:
            text = await self._terminal.secret(question)
        except (OSError, UnicodeError):
            text = None
        if text:
            self.give(text)
            if why:
                self._accounts.insist(text, purpose)
        else:
            self._declined.add(why)
        self._asking = None
        self._waiting.announce()


class Credentials:
    def __init__(
        self, given: Mapping[str, str], environment: Mapping[str, str], terminal: Terminal
    ) -> None:
        self._given, self._environment, self._terminal = given, environment, terminal
        self._by_variable: dict[str, Credential] = {}
        self._waiting = _Waiting()
        self._secrets: list[str] = []
        self._on_secret: Callable[[str], None] = self._secrets.append

    def tell_secrets_to(self, listener: Callable[[str], None]) -> None:
        """Pass every password to `listener`, including those that are typed later."""
        for secret in self._secrets:
            listener(secret)
        self._on_secret = listener

    def login(self, name: str | None) -> Credential:
        return self._credential(LOGIN, name, "password", self._given.get(name or ""))

    def sudo(self, name: str | None) -> Credential:
        """The sudo credential. It is never the login's password, unless given for this too."""
        if SUDO in self._environment and variable_for(SUDO, name) not in self._environment:
            name = None
        return self._credential(SUDO, name, "sudo password")

    def jump(self) -> Credential:
        """The jump hosts' credential: the one named `jump`, else the unnamed one if given."""
        own, unnamed = self.login("jump"), self.login(None)
        return unnamed if unnamed.given and not own.given else own

    def _credential(
        self, prefix: str, name: str | None, what: str, given: str | None = None
    ) -> Credential:
        variable = variable_for(prefix, name)
        if variable not in self._by_variable:
            title = f"the {what} '{name}'" if name else f"the {what}"
            credential = Credential(
                variable, title, self._terminal, lambda s: self._on_secret(s), self._waiting
            )
            if text := given or self._environment.get(variable):
                credential.give(text)
            self._by_variable[variable] = credential
        return self._by_variable[variable]


def variable_for(prefix: str, name: str | None) -> str:
    return f"{prefix}_{re.sub('[^A-Z0-9]', '_', name.upper())}" if name else prefix
