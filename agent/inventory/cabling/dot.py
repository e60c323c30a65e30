"""A topology.dot, as Cumulus Linux's PTM reads it: the edges of a Graphviz graph."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.cabling.plan import PlannedCable, PlannedEnd
from sitesweep.inventory.cells import tidy

_COMMENT = r"(?:\#|//)[^\n]*+|/\*(?:.*?\*/|.*)"
_STRING = r'"(?>[^"\\]|\\.)*+"'
_START = re.compile(
    rf"(?>\s|{_COMMENT})*+(?:strict\s+)?(?:di)?graph\b\s*+(?:{_STRING}|[\w.-]*+)"
    rf"(?>\s|{_COMMENT})*+\{{",
    re.DOTALL | re.IGNORECASE,
)
_TOKEN = re.compile(
    rf"""(?P<skipped>\s+|{_COMMENT}|\[(?>{_STRING}|[^\]\["])*+\])
    |(?P<edge>--|->)
    |(?P<name>{_STRING}|(?>[\w./]|-(?![->]))++)
    |(?P<mark>[{{}}:;,=])
    |(?P<stray>.)""",
    re.DOTALL | re.VERBOSE,
)
_EXAMPLE = '"leaf01":"swp1" -- "gpu01":"eth1"'


class _Token(NamedTuple):
    kind: str
    """`name`, `edge`, or the mark itself."""
    text: str
    line: int


def is_dot(text: str) -> bool:
    return _START.match(text) is not None


def dot_cables(text: str, name: str) -> Iterator[PlannedCable]:
    """The graph's edges. Their direction, and all attributes, are ignored."""
    for line, nodes in _statements(text, name):
        ends, place = list(map(_end, nodes)), f"{name}, line {line}"
        if nodes[0][1:] and not nodes[1:]:
            raise InputError(f"{place}: a port is joined to nothing; write {_EXAMPLE}")
        yield from (PlannedCable(a, z, place) for a, z in pairwise(ends))


def _end(node: list[str]) -> PlannedEnd:
    device, _, port = ":".join(node[:2]).partition(":")
    return PlannedEnd(device, port)


def _statements(text: str, name: str) -> Iterator[tuple[int, list[list[str]]]]:
    """Each chain of nodes, with its line. A node is a name, and those that follow it after `:`."""
    nodes: list[list[str]] = []
    before, line = "{", 1
    for token in _tokens(text, name):
        pair = {before, token.kind}
        if pair & {":", "edge"} and "name" not in pair:
            raise InputError(f"{name}, line {token.line}: a name is missing; write {_EXAMPLE}")
        if before == ":":
            nodes[-1].append(token.text)
        elif before == "edge":
            nodes.append([token.text])
        elif token.kind not in (":", "edge"):
            if nodes:
                yield line, nodes
            nodes, line = [[token.text]] if token.kind == "name" else [], token.line
        before = token.kind


def _tokens(text: str, name: str) -> Iterator[_Token]:
    line, depth = 1, 0
    for match in _TOKEN.finditer(text):
        kind, word = str(match.lastgroup), match[0]
        if kind == "stray":
            cause = "is not closed" if word in '"[' else f"is not expected here; write {_EXAMPLE}"
            raise InputError(f"{name}, line {line}: '{word}' {cause}")
        if kind != "skipped":
            depth += (word == "{") - (word == "}")
            yield _Token(word if kind == "mark" else kind, tidy(word.strip('"')), line)
        line += word.count("\n")
    if depth:
        raise InputError(f"{name}: its braces do not match; is the file cut short?")
    yield _Token(";", "", line)
