"""The SSH configuration files, read as `ssh -G` reads them. Nothing in them is ever run."""

import os
import re
import socket
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from getpass import getuser
from glob import iglob
from pathlib import Path

from sitesweep.collectors.transports.host_patterns import MOST_PATTERNS, HostPatterns
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import LARGEST_FILE, read_text

if sys.platform == "win32":
    SYSTEM_FOLDER = Path(os.environ.get("PROGRAMDATA", "C:/ProgramData"), "ssh")
else:
    SYSTEM_FOLDER = Path("/etc/ssh")

_DEEPEST_INCLUDE = 16
_MOST_FILES = 1_000
_MOST_LINES = 200_000

_LINE = re.compile(r'"?([^\s="]*)"?[ \t]*=?[ \t]*(.*)', re.DOTALL)
_WORD = re.compile(r"""(?>"(?>\\.|[^"\\])*+"|'(?>\\.|[^'\\])*+'|\\["'\\ ]|[^ \t"'])++|["']""")
_QUOTING = re.compile(r"""\\(["'\\ ])|"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'""")
_WITHOUT_ARGUMENT = ("all", "canonical", "final")


@dataclass(frozen=True, slots=True)
class SshSetting:
    keyword: str
    """In lower case."""
    written: str
    words: tuple[str, ...]
    """Empty if there is no value, or a quote is not closed."""
    place: str
    is_users: bool
    """False in the system's file."""
    unsure: str | None = None
    """The place of a Match that we cannot decide, on which it depends."""


@dataclass(slots=True)
class HostSettings:
    """The settings that apply to one host. As in OpenSSH, the first value wins."""

    alias: str
    user: str | None
    """From the inventory or the command line, which win over the files."""
    system_folder: Path | None
    first: dict[str, SshSetting] = field(default_factory=dict)
    identity_files: list[SshSetting] = field(default_factory=list)
    unsure: list[SshSetting] = field(default_factory=list)
    """Those that would win, if a Match that we cannot decide holds."""
    final_host: str | None = None
    """Set once the files have been read through. Some are then read again, for this name."""

    def word(self, keyword: str, default: str = "") -> str:
        setting = self.first.get(keyword)
        return setting.words[0] if setting and setting.words else default

    @property
    def host(self) -> str:
        if self.final_host:
            return self.final_host
        name = self.word("hostname", "%h")
        return re.sub("%[h%]", lambda token: self.alias if token[0] == "%h" else "%", name)

    @property
    def login(self) -> str:
        return self.user or self.word("user") or local_user()

    def take(self, setting: SshSetting) -> None:
        key = setting.keyword
        if key in self.first or (key == "hostname" and self.final_host):
            return
        # Of the two proxies the first wins, but `ProxyJump none` leaves room for a ProxyCommand.
        if key == "proxyjump" and "proxycommand" in self.first:
            return
        if key == "proxycommand" and self.word("proxyjump", "none").lower() != "none":
            return
        if setting.unsure:
            self.unsure.append(setting)
        elif key == "identityfile":
            self.identity_files.append(setting)
        else:
            self.first[key] = setting


@dataclass(slots=True)
class _Block:
    """A Host or Match line, and what stands under it."""

    place: str
    criteria: list[tuple[str, bool, HostPatterns]]
    """Each as its name, whether it is negated, and its patterns. A Host line's name is ""."""
    lines: list["SshSetting | _File"] = field(default_factory=list)


class _File:
    """One configuration file. Blocks for plain host names are indexed, to keep look-ups quick."""

    def __init__(self, blocks: list[_Block]) -> None:
        self._blocks = blocks
        self._named = defaultdict[str, list[int]](list)
        self._general: list[int] = []
        for number, block in enumerate(blocks):
            match block.criteria:
                case [("", _, patterns)] if not patterns.wildcards:
                    for name in patterns.names:
                        self._named[name].append(number)
                case _:
                    self._general.append(number)

    def apply_to(self, found: HostSettings, unsure: str | None = None) -> None:
        named = self._named.get(found.final_host or found.alias, [])
        for number in sorted(self._general + named):
            block = self._blocks[number]
            if (holds := _holds(block, found)) is False:
                continue
            doubt = unsure or (None if holds else block.place)
            for line in block.lines:
                if isinstance(line, _File):
                    line.apply_to(found, doubt)
                else:
                    found.take(replace(line, unsure=doubt) if doubt else line)


class SshConfig:
    def __init__(self, path: Path | None = None, system_folder: Path | None = None) -> None:
        """Read the user's file at `path`, then the system's. The user's settings win."""
        self._system_folder = system_folder
        self._has_final = False
        self._file_count = self._line_count = self._size = self._patterns = 0
        system = system_folder and system_folder / "ssh_config"
        self._files = [
            self._read(file, file.parent, file is path, 0)
            for file in (path, system)
            if file and file.is_file()
        ]

    def of(self, alias: str, user: str | None = None) -> HostSettings:
        found = HostSettings(alias, user, self._system_folder)
        for file in self._files:
            file.apply_to(found)
        found.final_host = canonical(found.host)
        canonicalizes = found.word("canonicalizehostname", "no").lower() not in ("no", "false")
        if self._has_final or canonicalizes:
            for file in self._files:
                file.apply_to(found)
        return found

    def _read(self, path: Path, folder: Path, is_users: bool, depth: int) -> _File:
        if depth > _DEEPEST_INCLUDE:
            raise InputError(f"{path}: Include is nested more than {_DEEPEST_INCLUDE} deep")
        text = read_text(path)
        self._file_count += 1
        self._line_count += text.count("\n")
        self._size += len(text)
        self._check_limits(path)
        blocks = [_Block(str(path), [])]
        for setting in _settings(path, text, is_users):
            if setting.keyword in ("host", "match"):
                blocks.append(self._block(setting))
                self._check_limits(path)
            elif setting.keyword == "include" and (names := _included(setting, folder)) is not None:
                blocks[-1].lines += [self._read(n, folder, is_users, depth + 1) for n in names]
            else:
                blocks[-1].lines.append(setting)
        return _File(blocks)

    def _block(self, line: SshSetting) -> _Block:
        if line.keyword == "host" and line.words:
            criteria = [("", False, HostPatterns(line.words))]
        else:
            criteria = list(_criteria(line.words)) or [("unreadable", False, HostPatterns(()))]
        self._has_final |= any(name == "final" for name, *_ in criteria)
        self._patterns += sum(max(patterns.count, bool(name)) for name, _, patterns in criteria)
        return _Block(line.place, criteria)

    def _check_limits(self, path: Path) -> None:
        for count, most, what in (
            (self._file_count, _MOST_FILES, "files"),
            (self._line_count, _MOST_LINES, "lines"),
            (self._size / (1 << 20), LARGEST_FILE >> 20, "MB"),
            (self._patterns, MOST_PATTERNS, "patterns and Match conditions"),
        ):
            if count > most:
                raise InputError(
                    f"{path}: the SSH configuration, with what it includes, "
                    f"has more than the limit of {most:,} {what}"
                )


def local_user() -> str:
    try:
        return getuser()
    except (KeyError, OSError):
        return "unknown"


def in_home(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises for an unknown user)


def _settings(path: Path, text: str, is_users: bool) -> Iterator[SshSetting]:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#") and (parts := _LINE.fullmatch(line)):
            name, place = parts[1], f"{path}, line {number}"
            yield SshSetting(name.lower(), name, _words(parts[2]), place, is_users)


def _words(text: str) -> tuple[str, ...]:
    def unquoted(part: re.Match[str]) -> str:
        return part[1] or re.sub(r"""\\(["'\\])""", r"\1", part[2] or part[3] or "")

    words = []
    for word in _WORD.finditer(text):
        if word[0].startswith("#"):
            break
        if word[0] in ("'", '"'):
            return ()
        words.append(_QUOTING.sub(unquoted, word[0]))
    return tuple(words)


def _included(setting: SshSetting, folder: Path) -> Iterator[Path] | None:
    """An Include's files. None if it is unreadable, or has a token: ssh versions differ there."""
    if not setting.words or any(re.search(r"%|\$\{", word) for word in setting.words):
        return None
    found = (sorted(iglob(str(in_home(w)), root_dir=folder)) for w in setting.words)  # noqa: PTH207
    return (folder / name for names in found for name in names if (folder / name).is_file())


def _criteria(words: tuple[str, ...]) -> Iterator[tuple[str, bool, HostPatterns]]:
    rest = (word for word in words if word != "=")
    for word in rest:
        written, _, argument = word.partition("=")
        name = written.removeprefix("!").lower()
        if name not in _WITHOUT_ARGUMENT and not (argument := argument or next(rest, "")):
            name = "unreadable"
        if name in ("host", "originalhost"):
            argument = argument.lower()
        patterns = HostPatterns(argument.split(","))
        yield name or "unreadable", written.startswith("!"), patterns


def _holds(block: _Block, found: HostSettings) -> bool | None:
    """Whether a block applies. None if that takes running something, as for `Match exec`."""
    holds: bool | None = True
    for name, negated, patterns in block.criteria:
        if (met := _meets(name, patterns, found)) is None:
            holds = None
        elif met == negated:
            return False
    return holds


def _meets(name: str, patterns: HostPatterns, found: HostSettings) -> bool | None:
    match name:
        case "":
            return patterns.match(found.final_host or found.alias)
        case "all":
            return True
        case "canonical" | "final":
            return found.final_host is not None
        case "host":
            return patterns.match(found.host.lower())
        case "originalhost":
            return patterns.match(found.alias.lower())
        case "user":
            return patterns.match(found.login)
        case "localuser":
            return patterns.match(local_user())
        case "tagged" if not any(setting.keyword == "tag" for setting in found.unsure):
            return patterns.match(found.word("tag"))
    return None


def canonical(host: str) -> str:
    """A name in lower case, or an address in its usual form. Nothing is looked up."""
    try:
        [(*_, address), *_] = socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)
        return host if "%" in host else str(address[0])
    except (OSError, ValueError):
        return host.lower()
