"""Installed packages, from `dpkg -l`, `dpkg-query` or `rpm -qa`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.network import Package
from sitesweep.parsers.text import numbered

_NAME = re.compile(r"([a-z0-9][a-z0-9+.-]+)(?::\w+)?")
_STATUS = re.compile(r"[uirph]([ncHUFWti])R?")
_VERSION = re.compile(r"(?:\d{1,4}:)?(\d[\w.+~^:-]*)", re.ASCII)
_RPM_NAME = re.compile(r"[\w.+-]+", re.ASCII)
_RPM_ARCHITECTURES = {"x86_64", "aarch64", "noarch", "i686", "ppc64le"}
_NO_MATCH = re.compile(r"dpkg-query: no packages found matching \S|package \S+ is not installed$")
# The second letter of dpkg's status: installed, or installed and waiting on a trigger.
_INSTALLED = "iWt"
_GONE = "nc"


def installed(text: str) -> Iterator[Package | NoneFound | Problem]:
    """A query that matches nothing is NoneFound. rpm says so by printing nothing."""
    none_at = None if text.strip() else 1
    listed = False
    for number, line in numbered(text):
        words = line.split()
        if found := _dpkg_row(number, words) or _bare_row(number, words):
            listed = True
            yield found
        elif _is_gone(words) or _NO_MATCH.match(line.strip()):
            none_at = none_at or number
    if none_at and not listed:
        yield NoneFound(what="such package", line=none_at)


def _dpkg_row(number: int, words: list[str]) -> Package | Problem | None:
    status = _STATUS.fullmatch(words[0]) if len(words) > 2 else None
    if not status or status[1] in _GONE:
        return None
    package = _package(number, words[1], words[2])
    if package and status[1] not in _INSTALLED:
        reason = f"{package.name} is half installed (dpkg status {words[0]})"
        return Problem(reason, Trouble.DEVICE_ERROR, number)
    return package


def _is_gone(words: list[str]) -> bool:
    status = _STATUS.fullmatch(words[0]) if len(words) > 2 else None
    if not status or status[1] not in _GONE:
        return False
    return words[2] == "<none>" or _package(1, words[1], words[2]) is not None


def _bare_row(number: int, words: list[str]) -> Package | None:
    """rpm's name-version-release.arch, or the two columns of `dpkg-query -W`."""
    if len(words) == 2:
        return _package(number, *words) if "." in words[1] else None
    if len(words) != 1:
        return None
    stem, _, architecture = words[0].rpartition(".")
    name, *version = stem.rsplit("-", 2)
    if architecture not in _RPM_ARCHITECTURES or len(version) != 2:
        return None
    number_part = _VERSION.fullmatch("-".join(version))
    if not number_part or not _RPM_NAME.fullmatch(name):
        return None
    return Package(name=name, version=number_part[1], line=number)


def _package(number: int, name: str, version: str) -> Package | None:
    named, numbered_as = _NAME.fullmatch(name), _VERSION.fullmatch(version)
    if not named or not numbered_as:
        return None
    return Package(name=named[1], version=numbered_as[1], line=number)
