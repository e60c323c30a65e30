"""The conversation with gear that has no exec channel. Platforms differ only by declaration.

A prompt alone does not end an answer, since a switch draws it again after each syslog line.
"""

import asyncio
import re
from contextlib import suppress
from typing import NamedTuple

from sitesweep.collectors.guard import Cleared
from sitesweep.collectors.screen import (
    Exchange,
    before_syslog,
    exchange_in,
    prompts_like,
    waiting_at,
)
from sitesweep.collectors.transports import dialogues
from sitesweep.collectors.transports.output import Output
from sitesweep.collectors.transports.transport import Channel, Transport
from sitesweep.parsers.fact import Parser
from sitesweep.parsers.failures import failure_in
from sitesweep.parsers.output import parse_output
from sitesweep.parsers.text import clean

SETTLE_S = 1.0
"""How long to wait for more of an answer, at a prompt that may have been redrawn."""
NO_ANSWER_S = 5.0
"""The same, where the echo has come and nothing else: the answer is empty, or slow."""
_TAIL = 8192
_LONGEST_PROMPT = 1024
_PAGER = re.compile(
    rb"-{2,4} ?\(?more\)?(?:\(\d+%\))? ?-{2,4}(?: ?[(\[][ -~]{0,60}[)\]])?"
    rb"(?:\s|\x1b\[[0-9;]*[mK])*\Z",
    re.IGNORECASE,
)
_CLI_ERROR = re.compile(r"^\s*% ?[A-Z][a-z]", re.MULTILINE)


class OutOfStep(Exception):
    """What came may be the answer to an earlier line."""


class _End(NamedTuple):
    """A prompt at which the answer may have ended."""

    screen: bytes
    exchange: Exchange
    wait_s: float
    """It has, if no more comes for this long."""
    is_ours: bool
    is_certain: bool
    """Nothing more of this answer can follow."""


class ShellOutput(Output):
    """Output that wakes its reader at every arrival, and remembers its last bytes."""

    def __init__(self, largest: int) -> None:
        super().__init__(largest)
        self.tail = b""

    def add(self, data: bytes, to_stderr: bool = False) -> None:
        super().add(data)
        self.tail = (self.tail + data[-_TAIL:])[-_TAIL:]
        self._wake()

    @property
    def last_line(self) -> str:
        """The line at which the device waits."""
        return clean(waiting_at(self.tail)[1][-_LONGEST_PROMPT:])

    @property
    def last_words(self) -> str:
        return self.last_line.strip() or clean(self.tail).strip().rpartition("\n")[2]


class Conversation:
    """One interactive shell: types a line, and finds where its answer ends."""

    def __init__(self, largest: int) -> None:
        self.screen = ShellOutput(largest)
        self.prompt = ""
        self._channel: Channel | None = None
        self._greeting = ""
        self._answer_may_follow = self._refusal_may_follow = False
        """Of an earlier line, whose end was not certain."""

    @property
    def opened(self) -> bool:
        return self._channel is not None

    @property
    def unknown_prompt(self) -> str:
        """The line at which the device waits, if it ends as a prompt does and is not ours."""
        last = self.screen.last_line.strip()
        return last if last.endswith(tuple("#>$%:?]")) and not self._is_prompt(last) else ""

    async def open(self, transport: Transport, pattern: str) -> None:
        """Start a shell and wait for its prompt. The caller bounds the time."""
        self._channel = await transport.start(None, self.screen)
        while not self.screen.ended:
            # The newline ends a syslog line that the switch left open.
            for screen in (self.screen.tail, self.screen.tail + b"\n"):
                greeting, last = map(clean, waiting_at(screen))
                dialogues.refuse_other_program(last)
                if re.fullmatch(pattern, last.strip()):
                    self._greeting, self.prompt = greeting, last
                    return
            self._turn_page_or_refuse()
            await self.screen.changed()

    async def ask(
        self, line: Cleared, parser: Parser | None, pattern: str | None = None
    ) -> bytes | None:
        """Type a line, and return the screen up to its prompt. None if the shell ended first.

        The prompt is like the last one. After a set-up line, it is any that fits `pattern`.
        """
        assert self._channel is not None
        self.screen.take()
        self.screen.tail = b""
        self._channel.write(line.encode() + b"\n")
        if not (end := await self._until_end(line, parser, pattern)):
            return None
        if not end.is_ours:
            raise OutOfStep
        exchange, prompt = end.exchange, clean(end.screen.rpartition(b"\n")[2])
        if pattern:
            dialogues.refuse_menu(self._greeting, clean(exchange.answer), prompt)
        # A banner that looked like a prompt is followed by the real one, and only then by the echo.
        was_early = exchange.echo is None and not self._is_prompt(prompt)
        screen = self.own_part(end.screen, line)
        self._answer_may_follow = bool(parser) and not end.is_certain
        self._refusal_may_follow = was_early or not end.is_certain
        self.prompt = prompt
        return screen

    def own_part(self, screen: bytes, line: str) -> bytes:
        """The screen without what may be the late answer to an earlier line."""
        exchange = exchange_in(screen + b"\n" + self.prompt.encode(), line)
        if self._may_hold_earlier_answer(exchange):
            return b""
        if exchange.echo is not None and exchange.follows_other_text:
            return screen.split(b"\n", exchange.echo)[-1]
        return screen

    def close(self) -> None:
        if self._channel:
            self._channel.stop()
        self.screen.end()

    async def _until_end(
        self, line: str, parser: Parser | None, pattern: str | None
    ) -> _End | None:
        screen, clock = self.screen, asyncio.get_running_loop().time
        said, since, size, end = None, clock(), 0, None
        while not screen.ended:
            if screen.size != size:
                size, end = screen.size, None
                if self._is_prompt(screen.last_line, pattern):
                    end = self._possible_end(line, parser)
                else:
                    self._turn_page_or_refuse()
                # More syslog lines do not start the wait again: they may never stop.
                if end and said != (said := (end.exchange.answer.split(), end.exchange.echo)):
                    since = clock()
            elif end and clock() >= since + end.wait_s:
                return end
            if end and not end.wait_s:
                return end
            with suppress(TimeoutError):
                async with asyncio.timeout_at(since + end.wait_s if end else None):
                    await screen.changed()
        return None

    def _may_hold_earlier_answer(self, exchange: Exchange) -> bool:
        """Whether the screen may hold the end of an earlier line's answer."""
        # An echo may come early: a terminal shows what is typed while a command still runs.
        return self._answer_may_follow and (exchange.echo is None or exchange.prompted_twice)

    def _is_prompt(self, line: str, pattern: str | None = None) -> bool:
        known = prompts_like(self.prompt.lstrip())
        return bool(
            known.fullmatch(line.strip()) or (pattern and re.fullmatch(pattern, line.strip()))
        )

    def _possible_end(self, line: str, parser: Parser | None) -> _End | None:
        """Judge the prompt on the screen. None if the answer has yet to come."""
        before, prompt = waiting_at(self.screen.so_far())
        exchange = exchange_in(before + prompt, line)
        text, echoed = clean(exchange.answer).strip(), exchange.echo is not None
        is_only_redrawn = bool(exchange.syslog) and not (text or echoed or exchange.prompted)
        if not before or (parser and is_only_redrawn):
            return None
        has_facts = bool(parser and text and parse_output(parser, exchange.answer).facts)
        is_refusal = bool(_CLI_ERROR.search(text) or (echoed and failure_in(text[:_TAIL])))
        is_doubtful = exchange.prompted_twice or (self._refusal_may_follow and not has_facts)
        is_ours = not self._may_hold_earlier_answer(exchange) and (echoed or not is_doubtful)
        is_answer = has_facts or is_refusal or not (text or parser) or (echoed and not text)
        is_certain = is_ours and is_answer and exchange.prompted
        if is_certain and not self._answer_may_follow:
            wait_s = 0.0
        else:
            wait_s = NO_ANSWER_S if parser and not text else SETTLE_S
        return _End(before + prompt, exchange, wait_s, is_ours, is_certain)

    def _turn_page_or_refuse(self) -> None:
        assert self._channel is not None
        screen = self.screen
        if _PAGER.search(b"".join(waiting_at(screen.tail))[-_LONGEST_PROMPT:]):
            screen.tail = b"\n"
            self._channel.write(b" ")
        elif before_syslog(screen.tail.rpartition(b"\n")[2]) is None:
            dialogues.refuse_question(screen.last_line)
