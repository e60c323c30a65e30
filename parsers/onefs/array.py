"""`isi_for_array -s` puts `<cluster>-<number>: ` before each line of each node's output."""

import re
from collections.abc import Callable, Iterable, Iterator

from sitesweep.parsers.fact import Fact, Parser, Problem, Trouble
from sitesweep.parsers.failures import failure_in, first_line
from sitesweep.parsers.onefs.facts import NodeFact
from sitesweep.parsers.text import numbered

_PREFIXED = re.compile(r"\s*([A-Za-z0-9][\w.-]{0,80}-[0-9]{1,4}) {0,3}:(?:\s|$)(.*)")
_FAILED = re.compile(r"\s*\S{1,80}-[0-9]{1,4}:? exited with status [1-9]")


def on_every_node(parser: Callable[[str], Iterable[NodeFact]]) -> Parser:
    def parse(text: str) -> Iterator[Fact | Problem]:
        by_node: dict[str, list[tuple[int, str]]] = {}
        for number, line in numbered(text):
            if _FAILED.match(line):
                yield Problem(line.strip()[:200], Trouble.DEVICE_ERROR, number)
            elif match := _PREFIXED.match(line):
                by_node.setdefault(match[1], []).append((number, match[2]))
        for node, lines in by_node.items():
            yield from _one_node(parser, node, lines)

    return parse


def _one_node(
    parser: Callable[[str], Iterable[NodeFact]], node: str, lines: list[tuple[int, str]]
) -> Iterator[Fact | Problem]:
    text = "".join(f"{line}\n" for _, line in lines)
    facts = list(parser(text))
    for fact in facts:
        places = {field: lines[line - 1][0] for field, line in (fact.lines or {}).items()}
        moved = {"node": node, "line": lines[fact.line - 1][0], "lines": places or None}
        yield fact.model_copy(update=moved)
    if not facts:
        failure = failure_in(text) or Problem(first_line(text) or "no output")
        yield Problem(f"{node}: {failure.reason}", failure.kind, lines[0][0])
