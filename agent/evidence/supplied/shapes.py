"""Recognise one command's bare output by trying every parser on it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from sitesweep.collectors.command import Checked, Command, NotAllowed
from sitesweep.collectors.platforms import NAMES, identify, platform_named
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.words import squeezed
from sitesweep.parsers.fact import Fact, NoneFound, Parser
from sitesweep.parsers.output import parse_output

LARGEST_BARE = 8 << 20
_CURE = "put the command on the file's first line, like `$ {}`"
_SHAPELESS = (b"word\n", b"1\n", b"1.2.3\n", b"Some words of a letter.\n")


@dataclass(frozen=True, slots=True)
class Shape:
    platform: str
    command: Command
    line: str | None
    """None where the output does not name the port or card that it is about."""
    weight: tuple[bool, int]


def recognise(output: bytes, path: Path, platform: str | None) -> tuple[str, str]:
    """The platform and the command line. Raises InputError unless one fits best."""
    shapes = _shapes(output, path, platform) if len(output) <= LARGEST_BARE else []
    if not shapes:
        raise InputError(
            f"{path}: no prompt with a known command, and no {platform or 'known'} command prints "
            f"this; if it is one command's output, {_CURE.format('isi status')}"
        )
    most = max(shape.weight for shape in shapes)
    best = [shape for shape in shapes if shape.weight == most]
    platforms = list(dict.fromkeys(shape.platform for shape in best))
    if set(platforms) == {"idrac", "linux"}:
        best = [shape for shape in best if shape.platform == "idrac"]
    elif platforms[1:]:
        raise InputError(f"{path}: could be from {' or '.join(platforms)}; name it with --platform")
    first = best[0]
    if first.line is None or any(s.command.parser is not first.command.parser for s in best):
        lines = " or ".join(f"`{shape.command.line}`" for shape in best)
        cure = _CURE.format(first.command.example().line)
        raise InputError(f"{path}: looks like {lines}, but the text does not say which; {cure}")
    return first.platform, first.line


def _shapes(output: bytes, path: Path, only: str | None) -> list[Shape]:
    facts_of = cache(lambda parser: _facts(parser, output))
    shapes = []
    for name in [only] if only else NAMES:
        platform = platform_named(name)
        for command in (*platform.commands, *platform.read_only):
            named = squeezed(path.stem).endswith(squeezed(command.line))
            if command.parser and (named or _has_a_shape(command)):
                facts = facts_of(command.parser)
                line = _line(command, facts)
                if facts and (line is None or identify(name, line)):
                    values = sum(len(fact.model_dump(exclude_defaults=True)) for fact in facts)
                    shapes.append(Shape(name, command, line, (named, values)))
    return shapes


def _facts(parser: Parser, output: bytes) -> list[Fact]:
    return [fact for fact in parse_output(parser, output).facts if not isinstance(fact, NoneFound)]


@cache
def _has_a_shape(command: Command) -> bool:
    """A parser that takes any word, or any layout, recognises nothing."""
    parser = command.parser
    if parser is None or command.checked is Checked.FORMAT_UNKNOWN:
        return False
    return not any(_facts(parser, text) for text in _SHAPELESS)


def _line(command: Command, facts: list[Fact]) -> str | None:
    values = {}
    for slot in command.slots:
        named = {value for fact in facts if isinstance(value := getattr(fact, slot, None), str)}
        if len(named) != 1:
            return None
        values[slot] = named.pop()
    try:
        return command.request(**values).line
    except NotAllowed:
        return None
