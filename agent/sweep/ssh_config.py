"""The five settings that we take from ~/.ssh/config. Nothing in it is ever run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import read_text

_WANTED = ("hostname", "user", "port", "identityfile", "proxyjump")
_LINE = re.compile(r"\s*(\w+)(?:\s*=\s*|\s+)(.*)")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")
_DEEPEST_INCLUDE = 8


@dataclass(frozen=True, slots=True)
class _Setting:
    conditions: tuple[tuple[str, ...], ...]
    """The Host or Match line over it, and over each Include that led to it."""
    keyword: str
    value: str


@dataclass(slots=True)
class HostSettings:
    values: dict[str, str] = field(default_factory=dict)
    identity_files: list[str] = field(default_factory=list)


class SshConfig:
    def __init__(self, path: Path | None) -> None:
        self._settings = list(_read(path, path.parent, ())) if path and path.is_file() else []

    def of(self, alias: str) -> HostSettings:
        """As OpenSSH, the first value wins."""
        found = HostSettings()
        for setting in self._settings:
            host = found.values.get("hostname", alias).replace("%h", alias)
            if all(_holds(condition, alias, host) for condition in setting.conditions):
                if setting.keyword == "identityfile":
                    found.identity_files.append(setting.value)
                else:
                    found.values.setdefault(setting.keyword, setting.value)
        return found


def _read(path: Path, folder: Path, outer: tuple[tuple[str, ...], ...]) -> Iterator[_Setting]:
    if len(outer) > _DEEPEST_INCLUDE:
        raise InputError(f"{path}: Include is nested more than {_DEEPEST_INCLUDE} deep")
    block: tuple[str, ...] = ("host", "*")
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (match := _LINE.match(line)) or not (words := _words(match[2])):
            continue
        keyword = match[1].lower()
        if keyword in ("host", "match"):
            block = (keyword, *(word.lower() for word in words))
        elif keyword == "include":
            for included in _files(words, folder):
                yield from _read(included, folder, (*outer, block))
        elif keyword == "port" and not _is_port(words[0]):
            raise InputError(f"{path}, line {number}: the port is not a number from 1 to 65535")
        elif keyword in _WANTED:
            yield _Setting((*outer, block), keyword, words[0])


def _is_port(word: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,5}", word)) and 0 < int(word) < 1 << 16


def _words(text: str) -> list[str]:
    words = []
    for double, single, bare in _WORD.findall(text):
        if bare.startswith("#"):
            break
        words.append(double or single or bare)
    return words


def _files(patterns: list[str], folder: Path) -> Iterator[Path]:
    for pattern in patterns:
        found = glob(str(folder / in_home(pattern)))  # noqa: PTH207 (the pattern may be absolute)
        yield from filter(Path.is_file, map(Path, sorted(found)))


def in_home(path: str) -> Path:
    return Path.home() / path[2:] if path[:2] in ("~/", "~\\") else Path(path)


def _holds(condition: tuple[str, ...], alias: str, host: str) -> bool:
    """A Match that needs more than the name, as `exec` does, never holds."""
    match condition:
        case ("host", *patterns):
            return _named(alias, patterns)
        case ("match", "all"):
            return True
        case ("match", "host", names):
            return _named(host, names.split(","))
        case ("match", "originalhost", names):
            return _named(alias, names.split(","))
    return False


def _named(name: str, patterns: list[str]) -> bool:
    fitting = [p for p in patterns if fnmatchcase(name.lower(), p.removeprefix("!"))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)
