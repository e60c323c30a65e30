"""Recognise one command's bare output by trying every parser on it."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.command import Checked, Command
from sitesweep.collectors.detect import conclude
from sitesweep.collectors.platforms import NAMES, identify, platform_named
from sitesweep.collectors.platforms.cumulus import HARDWARE, NETQ_PACKAGE, OLD_HARDWARE
from sitesweep.collectors.platforms.idrac import LCLOG
from sitesweep.collectors.platforms.kubernetes import GET_NIC_CLUSTER_POLICIES
from sitesweep.collectors.platforms.linux.gpus import NVIDIA_SMI
from sitesweep.collectors.platforms.linux.software import DPKG, MODINFO, RPM, SOME_PACKAGES
from sitesweep.collectors.platforms.linux.system import DMESG, SOME_MESSAGES
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.inventory.words import squeezed
from sitesweep.parsers.fact import Fact, NoneFound, Parser
from sitesweep.parsers.facts.kubernetes import ClusterNode
from sitesweep.parsers.output import parse_output

_SAMPLE_LINES = 600
_SAMPLE_BYTES = 100_000
_SAMPLE_ITEMS = 8
_CURE = "put the command on the file's first line, like `$ {}`"
_SHAPELESS = (b"word\n", b"1\n", b"1.2.3\n", b"Some words of a letter.\n")
# These parsers find something in much other text.
_TELLTALES = {
    GET_NIC_CLUSTER_POLICIES: rb"NicClusterPolicy",
    MODINFO: rb"^ {0,20}(?:filename|srcversion|vermagic):|^version: {5}",
    SOME_PACKAGES: rb"^ {0,20}[ih]i +\S|\.(?:x86_64|aarch64|noarch)\r?$",
    NETQ_PACKAGE: rb"^ {0,20}[ih]i +netq-agent",
    NVIDIA_SMI: rb"\bname, ",
    **dict.fromkeys((HARDWARE, OLD_HARDWARE), rb"operational|\"(?:model|system-type)\""),
    # Bare lines of a log may be any part of it.
    SOME_MESSAGES: rb"^ {0,20}\[[^\]\n]{1,40}\] | kernel: |NVRM: Xid",
}
_LIST = re.compile(rb'"items":|^ {0,20}items:', re.MULTILINE)
_OTHER_FORMS = {
    rb"^ {0,20}kind: ": r"kubectl get \1 -o yaml",
    rb"^ {0,20}(?:Name|Allocatable):": r"kubectl describe \1",
}
# What these do not list counts as absent, and other queries print the same shape.
_PROVE_ABSENCE = (DPKG, RPM, LCLOG, DMESG)


@dataclass(frozen=True, slots=True)
class Fingerprint:
    platform: str
    command: Command
    line: str | None
    """None where the output does not name the port or card that it is about."""
    weight: tuple[bool, int]


def recognise(output: bytes, path: Path, platform: str | None) -> tuple[str, str]:
    """The platform and command that printed this output. Raises InputError unless one fits best."""
    fingerprints = list(_fingerprints(_sample(output), path, platform))
    if not fingerprints:
        raise InputError(
            f"{path}: no prompt with a known command, and no {platform or 'known'} command prints "
            f"this; if it is one command's output, {_CURE.format('isi status')}"
        )
    most = max(fingerprint.weight for fingerprint in fingerprints)
    best = [fingerprint for fingerprint in fingerprints if fingerprint.weight == most]
    platforms = distinct(fingerprint.platform for fingerprint in best)
    if set(platforms) == {"idrac", "linux"}:
        best = [fingerprint for fingerprint in best if fingerprint.platform == "idrac"]
    elif platforms[1:]:
        raise InputError(f"{path}: could be from {' or '.join(platforms)}; name it with --platform")
    first = best[0]
    if first.line is None or any(each.command.parser is not first.command.parser for each in best):
        lines = " or ".join(f"`{fingerprint.command.line}`" for fingerprint in best)
        cure = _CURE.format(first.command.example().line)
        raise InputError(
            f"{path}: looks like {lines}, but the output does not show the whole command; {cure}"
        )
    return first.platform, _in_its_form(first.line, output)


def _in_its_form(line: str, output: bytes) -> str:
    """The line that prints Kubernetes objects as this text has them: YAML, or a description."""
    for sign, form in _OTHER_FORMS.items():
        other = re.sub(r"^kubectl get (.*) -o json$", form, line)
        if re.search(sign, output, re.MULTILINE) and identify("kubernetes", other):
            return other
    return line


def _sample(output: bytes) -> bytes:
    """A short sample of the output, since every parser is tried on it. JSON stays well formed."""
    if len(output) > _SAMPLE_BYTES or output.count(b"\n") > _SAMPLE_LINES:
        with suppress(ValueError, RecursionError):
            return json.dumps(_thinned(json.loads(output))).encode()[: 10 * _SAMPLE_BYTES] + b"\n"
    lines = output.lstrip(b"\r\n")[:_SAMPLE_BYTES].split(b"\n")
    return b"\n".join(lines[:_SAMPLE_LINES]) + b"\n"


def _thinned(value: object) -> object:
    if isinstance(value, dict):
        return {key: _thinned(item) for key, item in islice(value.items(), 8 * _SAMPLE_ITEMS)}
    return list(map(_thinned, value[:_SAMPLE_ITEMS])) if isinstance(value, list) else value


def _fingerprints(output: bytes, path: Path, only: str | None) -> Iterator[Fingerprint]:
    facts_of = cache(lambda parser: _facts(parser, output))
    for name in [only] if only else NAMES:
        platform = platform_named(name)
        for command in (*platform.commands, *platform.read_only):
            named = squeezed(path.stem).endswith(squeezed(command.line))
            if not command.parser or not (named or _may_be(command, output)):
                continue
            if (facts := facts_of(command.parser)) and not _shows_another(name, command, output):
                values = sum(len(fact.model_dump(exclude_defaults=True)) for fact in facts)
                yield Fingerprint(
                    name, command, _line(name, command, facts, output), (named, values)
                )


def _facts(parser: Parser, output: bytes) -> list[Fact]:
    return [fact for fact in parse_output(parser, output).facts if not isinstance(fact, NoneFound)]


def _shows_another(platform: str, command: Command, output: bytes) -> bool:
    """Whether the output shows another platform, as a switch's /etc/os-release does."""
    return conclude([Capture(line=command.line, stdout=output)]).platform not in (None, platform)


def _may_be(command: Command, output: bytes) -> bool:
    if command in _TELLTALES:
        return re.search(_TELLTALES[command], output, re.MULTILINE) is not None
    return command not in _PROVE_ABSENCE and _has_a_fingerprint(command)


@cache
def _has_a_fingerprint(command: Command) -> bool:
    """Whether a command can be recognised by its output: its parser must not accept any text."""
    parser = command.parser
    if parser is None or command.checked is Checked.FORMAT_UNKNOWN:
        return False
    return not any(_facts(parser, text) for text in _SHAPELESS)


def _line(platform: str, command: Command, facts: list[Fact], output: bytes) -> str | None:
    """The command line, with its slots filled from the facts. None if they do not fill them."""
    # A card needs no address, since its firmware tells its family. A port needs its name.
    line = command.line
    for slot in command.slots:
        named = {getattr(fact, slot, None) or getattr(fact, "device", None) for fact in facts}
        values = [value for value in named if isinstance(value, str)]
        if slot == "pci" and not values:
            values = ["unnamed"]
        if len(values) != 1:
            return None
        line = line.replace(f"{{{slot}}}", values[0])
    nodes = [fact.name for fact in facts if isinstance(fact, ClusterNode)]
    if nodes and not _LIST.search(output):  # Such text does not say that these are all.
        by_name = line.replace(" -o ", f" {' '.join(nodes)} -o ")
        line = by_name if identify(platform, by_name) else line
    return line if identify(platform, line) else None
