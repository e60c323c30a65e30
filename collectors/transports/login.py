"""One attempt to log in: what we answer and what we never do, whichever library asks."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from enum import Enum, auto
from typing import Protocol

import asyncssh

from sitesweep.collectors.transports.dial import Hop
from sitesweep.collectors.transports.faults import (
    JUMP_HOST_LOST,
    PASSWORD_EXPIRED,
    Fault,
    TooManyKeys,
    Transient,
    quoted,
)
from sitesweep.collectors.transports.host_keys import HostKey, KnownHosts
from sitesweep.collectors.transports.keys import UserKey
from sitesweep.collectors.transports.transport import Transport

_ACCOUNT = re.compile(r"\S+@\S+|\S+'s\b|\bfor \S+")
_CHANGE = re.compile(r"\b(?:new|old|current|retype|re-?enter|again|confirm|expired?|change)\b")
_CODE = re.compile(r"passcode|\b(?:code|token|t?otp|one.time|pin|duo|yubikey|oath|factor)\b")
_MOST_CHALLENGES = 8


class LoginOutcome(Enum):
    """Decides which host key to trust, and which keys, password and codes to give."""

    WORKED = auto()
    REFUSED = auto()
    UNANSWERED = auto()
    """It was sent, and the device may have counted a failure."""
    CUT_OFF = auto()
    """It was sent, and the jump host was lost."""
    UNUSED = auto()


class PasswordPermit(Protocol):
    """Permission to try a password on one device."""

    @property
    def password(self) -> str: ...

    def settle(self, verdict: LoginOutcome) -> None: ...


class Refused(Fault):
    """The server has no method left that we will try. A Login knows why."""


class Login:
    def __init__(
        self,
        hop: Hop,
        known_hosts: KnownHosts,
        keys: Sequence[UserKey],
        take_turn: Callable[[], Awaitable[PasswordPermit]],
        ask_code: Callable[[str], Awaitable[str | None]],
        timeout_s: float,
    ) -> None:
        self.hop = hop
        self.expected = known_hosts.expected(hop)
        self.keys = list(keys)
        """Those not yet offered."""
        self.host_key: HostKey | None = None
        self._connected = False
        self._known_hosts = known_hosts
        self._take_turn = take_turn
        self._ask_code = ask_code
        self._timeout_s = timeout_s
        self._deadline: asyncio.Timeout | None = None
        self._turn: PasswordPermit | None = None
        self._fault: Fault | None = None
        self._verdict = LoginOutcome.REFUSED
        self._offered = self._challenges = 0
        self._dialogues: set[bool] = set()
        self._code_sent = False

    def __str__(self) -> str:
        """How far the login came, with nothing that names the site."""
        return (
            f"connected={self._connected} handshake={self.host_key is not None} "
            f"keys={self._offered} password={self._turn is not None} dialogue={self._challenges}"
        )

    @asynccontextmanager
    async def attempt(self, via: Transport | None) -> AsyncIterator[None]:
        """Limit a login's time, explain its failure, and report whether the password worked."""
        verdict = LoginOutcome.UNANSWERED
        try:
            async with asyncio.timeout(self._timeout_s) as self._deadline:
                yield
            verdict = LoginOutcome.WORKED
        except TimeoutError:
            verdict = self._verdict if self._fault else verdict
            raise self._fault or self._stalled() from None
        except Fault as fault:
            if via and not via.alive and not self._fault:
                verdict = LoginOutcome.CUT_OFF
                raise (Fault if self._turn else Transient)(JUMP_HOST_LOST) from None
            verdict = self._verdict
            raise self._fault or self._explained(fault) from None
        finally:
            self._deadline = None
            if self._turn:
                self._turn.settle(verdict)

    def connected(self) -> None:
        self._connected = True
        self._restart_clock()

    def trusts(
        self, key: asyncssh.SSHKey, certified: bool = False, certificate: str | None = None
    ) -> bool:
        """Whether to trust a host key. `certified` says that a known authority signed it.

        `certificate` is the fingerprint of the TLS certificate that holds the key, if one does.
        """
        self._restart_clock()
        self.host_key = self.expected.shown(key, certificate)
        try:
            if certified:
                self.expected.check_usable(key)
            else:
                self._known_hosts.check(self.expected, key, certificate)
        except Fault as fault:
            self._fault = fault
        return self._fault is None

    def next_key(self) -> UserKey | None:
        if self._fault or not self.keys:
            return None
        self._offered += 1
        return self.keys.pop(0)

    async def password(self) -> str | None:
        """The password to send. None after the first time, or if it may not be tried."""
        if self._turn or self._fault or self.host_key is None:
            return None
        try:
            with self._clock_stopped():
                turn = await self._take_turn()
        except Fault as fault:
            keys = "no key was accepted, and " if self._offered else ""
            self._fault = Fault(f"no login as {self.hop.user}: {keys}{fault}")
            return None
        if self._deadline is None:
            turn.settle(LoginOutcome.UNUSED)
            return None
        self._turn = turn
        return turn.password

    def wants_dialogue(self) -> bool:
        """Whether to try keyboard-interactive: once before the password, once after (iDRAC)."""
        after_password = self._turn is not None
        if self._fault or after_password in self._dialogues:
            return False
        self._dialogues.add(after_password)
        return True

    async def answers(self, instructions: str, prompts: Sequence[str]) -> list[str] | None:
        """The answers to keyboard-interactive prompts. None gives up the dialogue."""
        self._challenges += 1
        if self._fault or self._challenges > _MOST_CHALLENGES:
            return None
        answers = dict.fromkeys(range(len(prompts)), "")
        # The password goes last, so that it is not spent on a dialogue that we cannot finish.
        for index in sorted(answers, key=lambda index: _asks_password(prompts[index])):
            if (answer := await self._answer(instructions, prompts[index])) is None:
                return None
            answers[index] = answer
        return list(answers.values())

    def must_change_password(self) -> None:
        self._verdict = LoginOutcome.UNUSED
        self._fault = Fault(PASSWORD_EXPIRED)

    def got_no_verdict(self) -> None:
        """Note that the password was sent, and was neither accepted nor refused."""
        self._verdict = LoginOutcome.UNANSWERED

    async def _answer(self, instructions: str, prompt: str) -> str | None:
        words = _words(prompt)
        if _asks_password(prompt) and "expired" not in instructions.lower():
            self._dialogues.add(True)
            return await self.password()
        if "password" in words and not _CODE.search(words):
            self.must_change_password()
            return None
        if _CODE.search(words) and not self._code_sent:
            with self._clock_stopped():
                code = await self._ask_code(prompt)
            if code:
                self._code_sent = True
                return code
        if not self._code_sent:
            self._verdict = LoginOutcome.UNANSWERED
            cure = "run at a terminal" if _CODE.search(words) else "log in once by hand"
            self._fault = Fault(f"the login asks {quoted(prompt)}, which was not answered: {cure}")
        return None

    @contextmanager
    def _clock_stopped(self) -> Iterator[None]:
        """Pause the timeout. Waiting for our turn, or for a person, is not the device's delay."""
        self._reschedule(None)
        try:
            yield
        finally:
            self._restart_clock()

    def _restart_clock(self) -> None:
        """Start the timeout again for the next step, since hundreds of logins share our CPU."""
        self._reschedule(asyncio.get_running_loop().time() + self._timeout_s)

    def _reschedule(self, when: float | None) -> None:
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(when)

    def _stalled(self) -> Fault:
        where, limit = self.hop.address, f"{self._timeout_s:g} s"
        if not self._connected:
            return Fault(
                f"no answer from {where}, timed out after {limit}: check the address, "
                "the route and any firewall"
            )
        if self.host_key is None:
            return Fault(
                f"{where} is open but did not speak {self.hop.protocol}, timed out after {limit}: "
                "check the port, or raise --connect-timeout"
            )
        return Fault(
            f"the login stalled, timed out after {limit}: check the device's TACACS, RADIUS "
            "or LDAP server, or raise --connect-timeout"
        )

    def _explained(self, fault: Fault) -> Fault:
        user = self.hop.user
        if not isinstance(fault, Refused | Transient):
            return fault
        if self._turn or self._code_sent:
            secret = "password or one-time code" if self._code_sent else "password"
            how = "" if isinstance(fault, Refused) else " (the device hung up)"
            return Fault(
                f"login refused{how}: wrong {secret} for {user}? It was tried once; "
                "correct it, then run again with --resume"
            )
        if isinstance(fault, Refused) or (isinstance(fault, TooManyKeys) and not self._offered):
            keys = "no key was accepted" if self._offered else "no key was offered"
            return Fault(
                f"login refused for {user}: {keys}, and the device did not ask for a password: "
                "check the user, and pass --identity with no `credential` named"
            )
        return fault


def _words(prompt: str) -> str:
    return _ACCOUNT.sub("", prompt[-200:].lower())


def _asks_password(prompt: str) -> bool:
    words = _words(prompt)
    return "password" in words and not _CHANGE.search(words) and not _CODE.search(words)
