"""sudo for one account on one host: send what it will allow, and spare the account's counter.

pam_faillock locks at three. Some sudos count each `sudo -n` that needs a password as a failure, and
most count one wrong password twice. So a password goes before any `sudo -n` or not at all, and
after two refusals nothing is sent that sudo might refuse. docs/access.md gives the rules in words.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Command, Request
from sitesweep.collectors.guard import Sudo, Wrapper, wire_line
from sitesweep.collectors.sudoers import LIST_RULES, LIST_RULES_WITH_PASSWORD, SUDO_VERSION
from sitesweep.collectors.transports.faults import ExecRefused, Fault
from sitesweep.collectors.transports.login import LoginOutcome
from sitesweep.parsers.failures import NOT_INSTALLED, SUDO_REFUSED
from sitesweep.parsers.sudo import (
    Denial,
    Grant,
    Refusal,
    counts_each_refusal,
    grants_in,
    refusal_in,
)
from sitesweep.parsers.text import clean
from sitesweep.sweep.accounts import MOST_FAILURES, Purpose
from sitesweep.sweep.passwords import Credential, HeldBack, PasswordTry

_NO_RULE = "no rule allows it"
_WANTS_PASSWORD = "its rule asks for a password"
_NO_ANSWER = "it gave no answer to the password"


@dataclass(frozen=True, slots=True)
class SudoChannel:
    """How one visit reaches the host's sudo."""

    platform: str
    send: Callable[[Request, Sudo, str | None], Awaitable[Capture]]
    """With this password on standard input, or with none."""
    on_session: "Callable[[PasswordStep], Awaitable[Capture | None]]"
    """Gives the attempt a channel that sends at once, and repeats it if the session is lost."""
    approves: Callable[[Command], bool]
    keep: Callable[[Capture], None]
    """Stores a line that was sent on the way."""
    missing_tools: set[str]
    """Those that the account's own commands did not find."""


PasswordStep = Callable[[SudoChannel], Awaitable[Capture | None]]


class SudoAccess:
    def __init__(self, credential: Credential, user: str, route: object, name: str) -> None:
        self._credential, self._user, self._route = credential, user, route
        self._whose = f"{user} on {name}"
        self._one_at_a_time = asyncio.Lock()
        self._asked_for_rules = self._can_check = self._matches_patterns = False
        self._grants: list[Grant] | None = None
        """None where sudo's rules are not known."""
        self._passed: dict[object, str | None] = {}
        """What sudo has let through, by `_kind`, and with which password."""
        self._refused: dict[object, str] = {}
        self._stopped: str | None = None
        """Why nothing more is sent that sudo has not already let through."""
        self._failures = self._refusals = 0
        self._any_ran = False
        self.note: str | None = None

    async def run(self, channel: SudoChannel, request: Request) -> Capture:
        """Send a line as root: alone if sudo might refuse it, and not at all if it surely would."""
        if self._kind(request) not in self._passed:
            async with self._one_at_a_time:
                if not self._asked_for_rules:
                    await self._learn_rules(channel)
                    self._asked_for_rules = True
                if self._kind(request) not in self._passed:
                    return await self._try(channel, request)
        return await self._send(channel, request, self._passed[self._kind(request)])

    async def _learn_rules(self, channel: SudoChannel) -> None:
        """Ask sudo for its rules, so that nothing need be learned from a refusal."""
        may_list = channel.approves(LIST_RULES)
        counts = True
        if self._credential.may_be_typed and may_list and channel.approves(SUDO_VERSION):
            counts = counts_each_refusal(clean((await self._ask(channel, SUDO_VERSION)).stdout))
        if not may_list:
            return
        # Where a refusal costs nothing, a person is asked for the password only after one.
        ask_later = self._credential.may_be_typed and not counts
        listing = None if ask_later else await self._list_with_password(channel)
        if listing is None:
            listing = await self._ask(channel, LIST_RULES)
            self._can_check = not listing.exit_status
            refusal = self._refusal(listing)
            if ask_later and refusal and refusal.denial is Denial.PASSWORD:
                listing = await self._list_with_password(channel) or listing
        else:
            self._can_check = _is_free(listing)
        if refusal := self._refusal(listing):
            self._count(refusal)
            # sudo lists without a password if any rule needs none.
            if refusal.denial is Denial.PASSWORD:
                self._stopped = refusal.said
        elif listing.outcome is not Outcome.RAN and listing.sent:
            self._failures += 1
        elif listing.exit_status == 0:
            self._grants = grants_in(clean(listing.stdout))
            self._matches_patterns = b"secure_path=" in listing.stdout  # sudo-rs lists no Defaults.

    async def _list_with_password(self, channel: SudoChannel) -> Capture | None:
        request = LIST_RULES_WITH_PASSWORD.request()
        if not channel.approves(request.command):
            return None
        return await self._with_password(
            channel, request, lambda ready, password: self._ask(ready, request.command, password)
        )

    async def _ask(
        self, channel: SudoChannel, command: Command, password: str | None = None
    ) -> Capture:
        try:
            capture = await channel.send(command.request(), Sudo.NOT_NEEDED, password)
        except ExecRefused:  # As by TACACS rules that were written for an earlier plan.
            return Capture(line=command.line, outcome=Outcome.NOT_SENT)
        channel.keep(capture)
        return capture

    async def _try(self, channel: SudoChannel, request: Request) -> Capture:
        kind, grant = self._kind(request), self._grant(request)
        if self._grants is not None and (grant is None or grant.command.startswith("!")):
            return _withheld(request, _NO_RULE)
        if why := self._refused.get(kind) or self._refused.get(request.tool):
            return _withheld(request, why)
        wants_password = grant is None or grant.needs_password
        check = None
        if grant and grant.command != "ALL" and not (wants_password and self._stopped):
            check = await self._check(channel, request)
        if check and check.exit_status:
            if f"sudo: {request.tool}:" in clean(check.stderr):
                return check  # It is not installed.
            self._refused[kind] = _NO_RULE
            return _withheld(request, _NO_RULE)
        if self._stopped and not (check and self._is_certain(request, check)):
            return _withheld(request, self._stopped)
        if grant is None and self._refusals and request.tool in channel.missing_tools:
            return Capture(
                line=request.line,
                outcome=Outcome.NOT_SENT,
                reason=f"{NOT_INSTALLED}: {request.tool} was not found, so sudo was not asked",
            )
        if wants_password and (
            capture := await self._with_password(
                channel, request, lambda ready, password: self._send(ready, request, password)
            )
        ):
            return capture
        # A rule may ask for a password and sudo not: it holds a ticket, or has `!authenticate`.
        if grant and wants_password and self._failures:
            return _withheld(request, _WANTS_PASSWORD)
        return await self._send(channel, request, None)

    async def _check(self, channel: SudoChannel, request: Request) -> Capture | None:
        """Ask sudo whether it allows a line that a rule seems to allow. None with no answer.

        A rule for a tool that is missing or lies elsewhere never matches; nor, under sudo-rs, does
        a pattern.
        """
        if not self._can_check:
            return None
        try:
            check = await channel.send(request, Sudo.ONLY_CHECK, None)
        except ExecRefused:
            self._can_check = False
            return None
        channel.keep(replace(check, line=check.sent or check.line))
        if refusal := self._refusal(check):
            self._count(refusal)
        self._can_check = not refusal and check.exit_status in (0, 1)
        return check if self._can_check else None

    def _is_certain(self, request: Request, check: Capture) -> bool:
        """Whether a rule without a password names exactly the path that sudo's check gave."""
        path = clean(check.stdout).strip().partition(" ")[0]
        return any(g.names(path) and not g.needs_password for g in self._covering(request))

    async def _send(self, channel: SudoChannel, request: Request, password: str | None) -> Capture:
        kind, grant = self._kind(request), self._grant(request)
        how = Sudo.NO_PASSWORD if password is None else Sudo.PASSWORD_ON_STDIN
        capture = await channel.send(request, how, password)
        if refusal := self._refusal(capture):
            self._passed.pop(kind, None)
            self._refused[kind if grant else request.tool] = refusal.said
            self._count(refusal, with_password=password is not None)
        elif _was_answered(capture):
            self._any_ran = True
            if grant and (password is None or capture.exit_status == 0):
                self._passed[kind] = password
        elif password is not None and kind not in self._passed:
            self._stopped = _NO_ANSWER
        return capture

    def _count(self, refusal: Refusal, with_password: bool = False) -> None:
        self._refusals += 1
        if refusal.denial is Denial.PASSWORD:
            self._failures += MOST_FAILURES if with_password else 1
        grants_nothing = self._refusals >= MOST_FAILURES and not (self._any_ran or self._grants)
        if refusal.denial is Denial.EVERYTHING or self._failures >= MOST_FAILURES or grants_nothing:
            self._stopped = refusal.said

    async def _with_password(
        self,
        channel: SudoChannel,
        request: Request,
        send: Callable[[SudoChannel, str], Awaitable[Capture]],
    ) -> Capture | None:
        """Run `send` with the sudo password. None if no password may be tried.

        The session comes first: a login waits for the account's other tries, this one too.
        """

        async def attempt(ready: SudoChannel) -> Capture | None:
            turn = await self._turn(ready, request)
            return await self._settling(turn, send(ready, turn.password)) if turn else None

        has_one = self._credential.given or self._credential.may_be_typed
        return await channel.on_session(attempt) if has_one and not self._failures else None

    async def _turn(self, channel: SudoChannel, request: Request) -> PasswordTry | None:
        purpose = Purpose(self._user, channel.platform, request.command.line)
        try:
            return await self._credential.turn(purpose, self._route, self._whose)
        except Fault as fault:
            self.note = self.note or (str(fault) if isinstance(fault, HeldBack) else None)
            return None

    async def _settling(self, turn: PasswordTry, sending: Awaitable[Capture]) -> Capture:
        outcome = LoginOutcome.UNUSED
        try:
            capture = await sending
            refusal = self._refusal(capture)
            if refusal and refusal.denial is Denial.PASSWORD:
                outcome = LoginOutcome.REFUSED
                self.note = (
                    "the sudo password was refused: correct it, then run again with --resume"
                )
            elif capture.exit_status == 0:
                # sudo lists its rules without a look at the password, if one of them needs none.
                unread = capture.line == LIST_RULES_WITH_PASSWORD.line and _is_free(capture)
                outcome = LoginOutcome.UNUSED if unread else LoginOutcome.WORKED
            elif capture.sent and not _was_answered(capture):
                outcome, self._stopped = LoginOutcome.UNANSWERED, _NO_ANSWER
        finally:
            turn.settle(outcome)
        return capture

    def _refusal(self, capture: Capture) -> Refusal | None:
        if not capture.exit_status or capture.stdout.strip():
            return None
        return refusal_in(clean(capture.stderr), self._user)

    def _grant(self, request: Request) -> Grant | None:
        """The sudoers rule that will decide this request."""
        covering = self._covering(request)
        if not self._matches_patterns:
            covering = [grant for grant in covering if not grant.has_pattern] or covering
        return covering[-1] if covering else None

    def _covering(self, request: Request) -> list[Grant]:
        line = wire_line(request, Wrapper(sudo=Sudo.NOT_NEEDED))
        return [grant for grant in self._grants or () if grant.covers(line)]

    def _kind(self, request: Request) -> object:
        """A key that is equal for the lines that sudo will treat alike."""
        grant = self._grant(request)
        if grant is None or grant.is_vague:
            return request
        return grant if grant.command == "ALL" else (grant, request.command)


def _is_free(listing: Capture) -> bool:
    return b"NOPASSWD" in listing.stdout or b"!authenticate" in listing.stdout


def _was_answered(capture: Capture) -> bool:
    return capture.exit_status is not None or capture.outcome is Outcome.RAN or bool(capture.stdout)


def _withheld(request: Request, why: str) -> Capture:
    reason = f"{SUDO_REFUSED}: {why[:200]}; this line was not sent"
    return Capture(line=request.line, outcome=Outcome.NOT_SENT, reason=reason)
