"""One Request to one device, by exec or at its shell, with sudo and the tool's path as needed."""

import os
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Protocol

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.command import Command, Request
from sitesweep.collectors.guard import Guard, Sudo, Wrapper
from sitesweep.collectors.interruptions import may_be_garbled
from sitesweep.collectors.platform import DeviceKind, Platform, Shell
from sitesweep.collectors.transports.faults import ExecRefused, Fault, WrongKindOfSession
from sitesweep.collectors.transports.session import OUT_OF_STEP, Session
from sitesweep.inventory.endpoint import LOCAL, Endpoint
from sitesweep.sweep.connection import Connection
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.ssh_config import in_home
from sitesweep.sweep.sudo import PasswordStep, SudoAccess, SudoChannel

Keep = Callable[[Capture], None]

LARGEST_OUTPUT = 16 << 20
LARGEST_KUBERNETES_OUTPUT = 96 << 20
_NOT_FOUND = 127
_GRACE_S = 5
"""For the device's own `timeout` to speak before ours."""
_NOT_APPROVED = "not approved: it is not in the approved plan, so it was not sent"
_REFUSED = "the device refused to run this command: ask its owner to allow it for the account"
_NO_EXEC = "the device refuses an exec channel: check `platform`, and the account's shell access"
_NO_SHELL = "the device refuses an interactive shell: check `platform`, and the account"
_TRIES_AT_A_SHELL = 3
_GARBLED = (
    "a syslog line fell inside the answer and may have split a value: "
    "ask the owner to turn off logging to this account's terminal, then run again with --resume"
)
_WANTS_TERMINAL = re.compile(
    rb"not a (?:tty|terminal)|\bexec\b[\w ]{0,30}\b(?:not (?:supported|allowed)|refused|disabled)",
    re.IGNORECASE,
)


class Sender(Protocol):
    async def send(self, platform: Platform, guard: Guard, request: Request, keep: Keep) -> Capture:
        """Send a request. `keep` is given the other lines sent: set-up, and a first try."""

    def narrow(self) -> bool:
        """Send one request at a time from now on. Says whether that was so already."""

    def give_up(self, fault: Fault) -> None:
        """Log in no more. The requests that are waiting raise `fault`."""


class SshSender:
    def __init__(
        self,
        endpoint: Endpoint,
        user: str,
        connection: Connection,
        sudo_access: SudoAccess,
        options: SweepOptions,
    ) -> None:
        self.connection, self._sudo, self._options = connection, sudo_access, options
        self._wrapper = Wrapper(
            sudo=Sudo.NOT_NEEDED if _is_root(endpoint, user) else Sudo.NO_PASSWORD,
            kubeconfig=_kubeconfig(endpoint),
            context=endpoint.context,
        )
        self._in_sbin: set[str] = set()
        self._missing: set[str] = set()
        self._set_up = self._exec_is_mute = self._no_shell = False
        self.prefer_shell = False

    def narrow(self) -> bool:
        was, self.connection.narrow = self.connection.narrow, True
        return was

    def give_up(self, fault: Fault) -> None:
        self.connection.give_up(fault)

    async def send(self, platform: Platform, guard: Guard, request: Request, keep: Keep) -> Capture:
        if not guard.approves(request.command):
            return not_approved(request)
        shell = None if self._no_shell else platform.shell
        if not shell or not (shell.only or self.prefer_shell):
            if capture := await self._try_exec(platform, guard, request, keep):
                return capture
            self.prefer_shell = True
        if not shell:
            raise WrongKindOfSession(_NO_EXEC)
        self.connection.narrow = True
        try:
            return await self.connection.use(partial(self._at_shell, shell, guard, request, keep))
        except WrongKindOfSession:
            if not self._exec_is_mute:
                raise
        # With no shell to be had, exec's silence was only this command's answer.
        self._no_shell, self.prefer_shell = True, False
        return await self.send(platform, guard, request, keep)

    async def _try_exec(
        self, platform: Platform, guard: Guard, request: Request, keep: Keep
    ) -> Capture | None:
        """Send a request by exec. None if the device refuses exec, or answers it with nothing."""
        proven = self.connection.served
        try:
            capture = await self._by_exec(platform, guard, request, keep)
        except ExecRefused:
            refusal = Capture(line=request.line, outcome=Outcome.NOT_SENT, reason=_REFUSED)
            return refusal if proven else None
        if platform.shell and not proven and _says_nothing(capture):
            keep(capture)
            self._exec_is_mute = capture.outcome is Outcome.RAN
            return None
        return capture

    async def _by_exec(
        self, platform: Platform, guard: Guard, request: Request, keep: Keep
    ) -> Capture:
        command, wrapper = request.command, self._wrapper
        run = partial(self._execute, platform, guard, request)
        if command.needs_root and wrapper.sudo is not Sudo.NOT_NEEDED:
            return await self._sudo.run(self._sudo_channel(platform, guard, keep), request)
        if not command.in_sbin:
            return await run(wrapper)
        tool = request.tool
        if tool in self._in_sbin:
            return await run(replace(wrapper, from_sbin=True))
        first = await run(wrapper)
        if first.exit_status != _NOT_FOUND:
            return first
        keep(first)
        second = await run(replace(wrapper, from_sbin=True))
        (self._missing if second.exit_status == _NOT_FOUND else self._in_sbin).add(tool)
        return second

    def _sudo_channel(
        self, platform: Platform, guard: Guard, keep: Keep, session: Session | None = None
    ) -> SudoChannel:
        async def send(request: Request, sudo: Sudo, password: str | None) -> Capture:
            wrapper = replace(self._wrapper, sudo=sudo)
            return await self._execute(platform, guard, request, wrapper, password, session)

        async def on_session(attempt: PasswordStep) -> Capture | None:
            return await self.connection.use(
                lambda session: attempt(self._sudo_channel(platform, guard, keep, session))
            )

        return SudoChannel(platform.name, send, on_session, guard.approves, keep, self._missing)

    async def _execute(
        self,
        platform: Platform,
        guard: Guard,
        request: Request,
        wrapper: Wrapper,
        sudo_password: str | None = None,
        session: Session | None = None,
    ) -> Capture:
        largest = (
            LARGEST_KUBERNETES_OUTPUT if platform.kind is DeviceKind.KUBERNETES else LARGEST_OUTPUT
        )
        limit_s = self._limit_s(request.command)

        def execute(session: Session) -> Awaitable[Capture]:
            return session.execute(
                guard,
                request,
                wrapper,
                limit_s=limit_s,
                largest=largest,
                sudo_password=sudo_password,
            )

        return await (execute(session) if session else self.connection.use(execute))

    async def _at_shell(
        self,
        shell: Shell,
        guard: Guard,
        request: Request,
        keep: Keep,
        session: Session,
    ) -> Capture:
        """Type a request, and again while syslog lines leave its answer in doubt."""
        tries: list[Capture] = []
        while True:
            await self._prepare_shell(shell, guard, keep, session)
            capture = await self._type(guard, request, session)
            if may_be_garbled(request.command.parser, capture, tries):
                capture = replace(capture, reason=_GARBLED)
            tries.append(capture)
            if capture.reason not in (_GARBLED, OUT_OF_STEP) or len(tries) == _TRIES_AT_A_SHELL:
                return capture
            keep(capture)

    async def _prepare_shell(
        self, shell: Shell, guard: Guard, keep: Keep, session: Session
    ) -> None:
        if session.prompt is None:
            await self._open_shell(shell, session)
        if not self._set_up:
            for command in shell.setup:
                keep(done := await self._type(guard, command.request(), session, shell.prompt))
                if done.outcome in (Outcome.TIMED_OUT, Outcome.TOO_LARGE):
                    raise Fault(f"`{done.line}`: {done.reason}")
            self._set_up = True

    async def _open_shell(self, shell: Shell, session: Session) -> None:
        self._set_up = False
        limit_s = self._options.connect_timeout
        try:
            await session.open_shell(shell, limit_s=limit_s, largest=LARGEST_OUTPUT)
        except ExecRefused:
            raise WrongKindOfSession(_NO_SHELL) from None

    async def _type(
        self, guard: Guard, request: Request, session: Session, any_prompt: str | None = None
    ) -> Capture:
        if not guard.approves(request.command):
            return not_approved(request)
        limit_s = self._limit_s(request.command)
        return await session.type(guard, request, limit_s=limit_s, any_prompt=any_prompt)

    def _limit_s(self, command: Command) -> float:
        own = command.timeout_s + (_GRACE_S if command.can_stall else 0)
        return self._options.command_timeout or own


def not_approved(request: Request) -> Capture:
    return Capture(line=request.line, outcome=Outcome.NOT_APPROVED, reason=_NOT_APPROVED)


def _says_nothing(capture: Capture) -> bool:
    if capture.outcome not in (Outcome.RAN, Outcome.TIMED_OUT):
        return False
    said = capture.stdout[:200] + capture.stderr[:200]
    return not said.strip() or bool(_WANTS_TERMINAL.search(said))


def _kubeconfig(endpoint: Endpoint) -> str | None:
    """The kubeconfig's path without `~`, which is not expanded in quotes. SSH starts at home."""
    if not (path := endpoint.kubeconfig):
        return None
    return str(in_home(path)) if endpoint.host == LOCAL else path.removeprefix("~/")


def _is_root(endpoint: Endpoint, user: str) -> bool:
    if endpoint.host != LOCAL:
        return user == "root"
    # Windows has no root, and its `sudo` is another program.
    return not hasattr(os, "geteuid") or os.geteuid() == 0
