"""Every platform by name, and the way from a command line to its parser."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import import_module

from sitesweep.collectors.command import Command
from sitesweep.collectors.platform import Platform

NAMES = ("cumulus", "sonic", "os10", "os9", "eos", "onefs", "idrac", "linux", "kubernetes")
AUTO = "auto"

_WRAPPERS = re.compile(
    r"(?:sudo (?:-[nSEHik]+ |-p \S+ |-- )*|timeout \d+s? |env |[A-Z_]+=\S* )*(?:/(?:[\w.-]+/)+)?"
)
_CLUSTER_CHOICE = re.compile(r" --(?:kubeconfig|context|kube-context)[ =](?:'[^']*'|\S+)")


@cache
def platform_named(name: str) -> Platform:
    if name not in NAMES:
        raise KeyError(name)
    platform: Platform = import_module(f"sitesweep.collectors.{name}").PLATFORM
    return platform


@dataclass(frozen=True, slots=True)
class Identified:
    command: Command
    values: dict[str, str]
    line: str
    """The line without sudo, timeout, the tool's folder or a kubeconfig."""


def bare_line(line: str) -> str:
    line = _CLUSTER_CHOICE.sub("", " ".join(line.split()))
    wrappers = _WRAPPERS.match(line)
    return line[wrappers.end() :] if wrappers else line


@lru_cache(maxsize=4096)
def identify(platform: str, line: str) -> Identified | None:
    """The Command that reads this line's output, whether we sent it or a person typed it."""
    declared = platform_named(platform)
    commands = (*declared.commands, *declared.read_only)
    line = bare_line(line)
    for command in commands:
        if match := command.pattern.fullmatch(line):
            return Identified(command, match.groupdict(), line)
    for command in commands:
        for variant in command.variants:
            if match := re.fullmatch(variant, line):
                return Identified(command, {k: v for k, v in match.groupdict().items() if v}, line)
    return None
