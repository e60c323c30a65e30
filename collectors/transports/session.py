"""The only way to send anything: a Request goes in, past the guard, and a Capture comes out."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from sitesweep.collectors.capture import TIMEOUT_STATUS, Capture, Outcome
from sitesweep.collectors.command import Request
from sitesweep.collectors.guard import Cleared, Guard, Wrapper
from sitesweep.collectors.platform import Shell
from sitesweep.collectors.transports.dialogues import (
    NoCommandLine,
    Question,
    refuse_configuration_mode,
)
from sitesweep.collectors.transports.faults import (
    ExecRefused,
    Fault,
    Lost,
    WrongKindOfSession,
    quoted,
)
from sitesweep.collectors.transports.output import IN_MEMORY, Output
from sitesweep.collectors.transports.shell import Conversation, OutOfStep
from sitesweep.collectors.transports.transport import Channel, Transport

Ending = tuple[Outcome, str | None]

_DROPPED: Ending = (
    Outcome.DROPPED,
    "the connection dropped in mid-output: check the link, then run again with --resume",
)
OUT_OF_STEP = (
    "what the switch printed may be the answer to an earlier command, so it was not stored: "
    "run again with --resume"
)


class Session:
    """One login to a device, over which Requests are run or typed."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._conversation: Conversation | None = None

    @property
    def alive(self) -> bool:
        return self._transport.alive

    @property
    def prompt(self) -> str | None:
        """The prompt at which a shell waits, if one does."""
        talk = self._conversation
        return talk.prompt if talk and not talk.screen.ended else None

    async def execute(
        self,
        guard: Guard,
        request: Request,
        wrapper: Wrapper,
        *,
        limit_s: float,
        largest: int,
        sudo_password: str | None = None,
    ) -> Capture:
        """Run a Request on its own channel. A Fault means that it was not sent."""
        line = guard.clear(request, wrapper)
        output, started = Output(largest), datetime.now(UTC)
        channel: Channel | None = None
        try:
            async with asyncio.timeout(limit_s):
                channel = await self._transport.start(line, output)
                if sudo_password is not None:
                    channel.write(sudo_password.encode(errors="surrogateescape") + b"\n")
                channel.write_eof()  # A tool that asks a question then fails at once.
                await output.changed()
            ending = _ending(request, output)
        except TimeoutError:
            ending = _timed_out(limit_s)
            if channel is None:
                await self.close()  # Dead, as after a laptop's sleep. The next command logs in.
        finally:
            if channel and (output.flooded or not output.ended):
                channel.stop()
            output.end()
        return _capture(request, line, output, started, ending)

    async def open_shell(self, shell: Shell, *, limit_s: float, largest: int) -> None:
        self._conversation = talk = Conversation(largest)
        try:
            async with asyncio.timeout(limit_s):
                await talk.open(self._transport, shell.prompt)
        except TimeoutError:
            talk.close()
            if not talk.opened:
                raise Lost from None  # Dead, as after a laptop's sleep.
            raise _no_prompt(talk.screen.last_words, limit_s) from None
        except BaseException:
            talk.close()
            raise
        if talk.screen.ended:
            talk.close()
            raise Lost if talk.screen.exit_status is None else ExecRefused

    async def type(
        self, guard: Guard, request: Request, *, limit_s: float, any_prompt: str | None = None
    ) -> Capture:
        """Type a Request at the open shell. The Capture is raw: echo, pager and prompt too."""
        line = guard.clear(request, Wrapper())
        talk, started = self._conversation, datetime.now(UTC)
        if talk is None or talk.screen.ended:
            raise Lost
        refuse_configuration_mode(talk.prompt)
        ending: Ending = (Outcome.RAN, None)
        screen: bytes | None = None
        try:
            async with asyncio.timeout(limit_s):
                screen = await talk.ask(line, request.command.parser, any_prompt)
            if screen is None:
                ending = _not_kept(talk.screen) if talk.screen.flooded else _DROPPED
        except TimeoutError:
            ending = _timed_out(limit_s, talk.unknown_prompt)
        except (Question, NoCommandLine) as fault:
            ending = (Outcome.TIMED_OUT, str(fault))
        except OutOfStep:
            ending, screen = (Outcome.DROPPED, OUT_OF_STEP), b""
        if ending[0] is not Outcome.RAN:
            talk.close()  # Whatever we typed next could be taken as an answer.
        talk.screen.exit_status = None
        capture = _capture(request, Cleared(line + "\n"), talk.screen, started, ending)
        return replace(
            capture, stdout=talk.own_part(capture.stdout, line) if screen is None else screen
        )

    async def close(self) -> None:
        await self._transport.close()


def _no_prompt(last_line: str, limit_s: float) -> Fault:
    shown = f", only {quoted(last_line)}" if last_line.strip() else ""
    return WrongKindOfSession(
        f"no prompt, timed out after {limit_s:g} s{shown}: log in by hand, and check `platform`"
    )


def _ending(request: Request, output: Output) -> Ending:
    if output.flooded:
        return _not_kept(output)
    if output.lost:
        return _DROPPED
    if request.command.can_stall and output.exit_status == TIMEOUT_STATUS:
        return Outcome.TIMED_OUT, (
            f"stalled, and timed out on the device after {request.command.timeout_s} s: "
            "run it by hand to see why"
        )
    return Outcome.RAN, None


def _timed_out(limit_s: float, unknown_prompt: str = "") -> Ending:
    at = f" at {quoted(unknown_prompt)}, which is not the prompt" if unknown_prompt else ""
    return Outcome.TIMED_OUT, (
        f"timed out after {limit_s:g} s{at}; it was told to stop and may still be running: "
        "check the device, or raise --command-timeout, then run again with --resume"
    )


def _not_kept(output: Output) -> Ending:
    if output.unwritable:
        return Outcome.TOO_LARGE, (
            f"this machine cannot write a temporary file for the output ({output.unwritable}): "
            "free some disk space or set TMPDIR, then run again with --resume"
        )
    return Outcome.TOO_LARGE, (
        f"output too large, over the limit of {output.largest >> 20} MB "
        f"({IN_MEMORY >> 10} kB of errors); "
        "it was told to stop and may still be running: run it by hand to see why"
    )


def _capture(
    request: Request, sent: Cleared, output: Output, started: datetime, ending: Ending
) -> Capture:
    outcome, reason = ending
    return Capture(
        line=request.line,
        stdout=output.take(),
        stderr=bytes(output.stderr),
        exit_status=output.exit_status,
        outcome=outcome,
        reason=reason,
        sent=sent,
        started=started,
        ended=datetime.now(UTC),
    )
