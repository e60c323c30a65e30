"""Find the commands in a terminal's log by their prompts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sitesweep.evidence.supplied.line_editing import as_entered
from sitesweep.evidence.supplied.shell_line import asks_anything, shell_line
from sitesweep.parsers.text import clean

LONGEST_LINE = 2000
# The arrows of zsh's themes, starship and powerline.
_ARROWS = "\u00bb\u03bb\u203a\u2192\u25b6\u276f\u2794\u279c\u27a4\ue0b0"
_PROMPT_MARK = re.compile("|".join(map(re.escape, f"$#%>{_ARROWS}")).encode())
_HOST = r"(?P<host>[A-Za-z0-9][\w.-]{0,80}?)"
_CLOCK = r"(?:\d{4}-\d\d-\d\d[ T])?(?<!\d)\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?"
_USER_AT_HOST = rf"[\w.\\@-]{{1,64}}[@\u327f]{_HOST}(?![\w.-])"
_UNIX = re.compile(
    rf"(?:\([^()]{{1,40}}\) ?)?\[?{_USER_AT_HOST}(?:[: ][^$#%>]{{0,200}})?\]? ?[$#%>]"
)
_RACADM = re.compile(r"racadm ?>>|/admin1[\w/]{0,80}->")
_CLI = re.compile(
    rf"(?=[A-Za-z]){_HOST}(?:[. ]{_CLOCK})?"
    r"(?:(?:\([\w./: -]{1,60}\)){1,3}|:[~/]\S{0,80}? ?)?[#>%$]"
)
_OH_MY_ZSH = re.compile(r"\u279c +\S+(?: git:\(\S+\))?(?: \u2717)?(?= )")
_ANY = re.compile(rf"[^$#%>]{{0,80}}?(?:[$#%>]{{1,3}}|[{_ARROWS}]+(?= [^{_ARROWS}]*$))")
_HOST_IN_PROMPT = (
    re.compile(rf"(?<![\w.-]){_USER_AT_HOST}"),
    re.compile(rf"^\W*(?!PS )(?=[A-Za-z]){_HOST}(?::[~/]| [~/]| [^\s\]]+\]|\])"),
)
_CHANGING = re.compile(rf"{_CLOCK}|(?<![\w.-])\d+(?![\w.-])|[~/][^\s\]$#%>]*|^\(\S+\) ")
_TIME_STAMP = re.compile(rf"\[[\d :./TZ-]{{8,30}}\] ?|{_CLOCK}(?:\.\d+)? ")
_SHELLS = re.compile(r"(?:ba|z|k)?sh(?:-[\d.]+)?")
_LEAD_IN = re.compile(r"(.{0,60}?(?:[^\w\s,.:]|::)) +(?=[a-z])")
_TIME = r"\d\d?:\d\d(?::\d\d)?"
_LEFT_OF_A_PROMPT = re.compile(rf"\s*(?:{_TIME_STAMP.pattern})?(?:\([^()]{{1,40}}\) ?)?")
_UPPER_LINE = re.compile(
    rf"[\u250c\u256d]\u2500.*|~(?:/\S*)?(?: on .*)?|\W{{0,3}}{_USER_AT_HOST}(?: \w+)?[ :][~/].*"
)
_ZSH_LINE_END = re.compile(rb"(?:\x1b\[1m)?\x1b\[7m[%#]")


@dataclass(frozen=True, slots=True)
class Prompt:
    text: str
    typed: str
    host: str | None = None
    is_racadm: bool = False
    certain: bool = True
    """False for what could be a line of output, unless this prompt is seen with a known command."""

    @property
    def stable(self) -> str:
        """Its text without what changes at one device: the clock, a counter and the folder."""
        return _stable(self.text)


@lru_cache(maxsize=1024)
def _stable(text: str) -> str:
    return "\u279c" if _OH_MY_ZSH.match(f"{text} ") else _CHANGING.sub("", text)


def prompt_in(raw: bytes) -> Prompt | None:
    return _prompt_shown(raw) if len(raw) <= LONGEST_LINE and _PROMPT_MARK.search(raw) else None


@lru_cache(maxsize=1024)
def _prompt_shown(raw: bytes) -> Prompt | None:
    # `clean` finds a prompt after a pager's mark, or one that later drawing covered.
    found = filter(None, map(_prompt, dict.fromkeys((*as_entered(raw), clean(raw).rstrip("\n")))))
    return next(found, None)


def command_alone(raw: bytes) -> Prompt | None:
    """A known command as people caption a paste, or after a prompt that has none of the marks."""
    line = " ".join(clean(raw[:LONGEST_LINE]).split())
    for caption in dict.fromkeys((line.strip("`*=#-:\"' "), line.strip("`*: "))):
        if asks_anything(caption) and not shell_line(caption).not_read:
            return Prompt("", caption)
    if (lead := _LEAD_IN.match(line)) and asks_anything(line[lead.end() :]):
        return Prompt(lead[1], line[lead.end() :], _host_in(lead[1]))
    return None


def with_line_above(prompt: Prompt, raw: bytes) -> Prompt | None:
    """The whole prompt, if it has two lines and this is the first: the host and the folder."""
    if any(map(str.isalnum, prompt.text)):
        return None
    above = clean(raw[:400]).strip()
    return replace(prompt, host=_host_in(above)) if _UPPER_LINE.fullmatch(above) else None


def _host_in(prompt: str) -> str | None:
    """The host that an unusual prompt names."""
    matches = (pattern.search(re.sub(_CLOCK, "", prompt)) for pattern in _HOST_IN_PROMPT)
    return next((match["host"] for match in matches if match), None)


def after_output(raw: bytes, last: Prompt) -> Iterator[bytes]:
    """A line, or its two parts where output with no final newline is followed by the prompt."""
    mark = (last.host or last.text[-1:]).encode()
    if mark in raw and len(last.text) > len("~ $") and _PROMPT_MARK.search(raw):
        if (end := _ZSH_LINE_END.search(raw)) and clean(raw[: end.start()]).strip():
            yield from (raw[: end.start()] + b"\n", raw[end.end() :])
            return
        line = clean(raw)
        again = _prompt_again(last.text).search(line, max(len(line) - LONGEST_LINE, 0))
        before = line[: again.start()] if again else ""
        if before.strip() and not _LEFT_OF_A_PROMPT.fullmatch(before):
            yield from (f"{before}\n".encode(), line[len(before) :].encode())
            return
    yield raw


@lru_cache(maxsize=1024)
def _prompt_again(text: str) -> re.Pattern[str]:
    return re.compile(_TIME.join(map(re.escape, re.split(_TIME, text))))


def _prompt(line: str) -> Prompt | None:
    line = line.strip()
    if stamp := _TIME_STAMP.match(line):
        line = line[stamp.end() :]
    if match := _RACADM.match(line):
        typed = _typed(line, match)
        typed = f"racadm {typed.removeprefix('racadm ')}" if typed else ""
        return Prompt(match[0], typed, is_racadm=True)
    if (match := _UNIX.match(line)) and ("<" not in match[0]):
        return Prompt(match[0], _typed(line, match), match["host"])
    if match := _CLI.match(line):
        typed, host = _typed(line, match), match["host"]
        certain = asks_anything(typed) or typed.startswith(("show ", "isi "))
        return Prompt(match[0], typed, None if _SHELLS.fullmatch(host) else host, certain=certain)
    if match := _OH_MY_ZSH.match(line + " "):
        return Prompt(match[0], _typed(line, match))
    if match := _ANY.match(line + " "):
        typed, host = _typed(line, match), _host_in(match[0])
        return Prompt(match[0], typed, host, certain=asks_anything(typed))
    return None


def _typed(line: str, prompt: re.Match[str]) -> str:
    return " ".join(line[prompt.end() :].split())
