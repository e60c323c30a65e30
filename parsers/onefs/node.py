"""Read `ifconfig`, `isi version` and `isi_hw_status`, from one node or from all."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sitesweep.parsers.fact import Fact, Parser, Problem, Trouble
from sitesweep.parsers.facts.network import mac_address
from sitesweep.parsers.facts.storage import NodeFact, NodeHardware, NodeInterface, OneFs
from sitesweep.parsers.failures import LONGEST_QUOTE, failure_in, first_line
from sitesweep.parsers.onefs import cluster
from sitesweep.parsers.onefs.cluster import address, fields
from sitesweep.parsers.templates import records
from sitesweep.parsers.text import numbered

_SPEED = re.compile(r"\b(\d{1,5})(G|(?=base))", re.ASCII | re.I)
_MODEL = re.compile(r"(?:(?:Dell|EMC|PowerScale|Isilon) ){0,3}([A-Za-z0-9]+)(?:[- ]|$)")
_PREFIXED = re.compile(r"\s*([A-Za-z0-9][\w.-]{0,80}-[0-9]{1,4}) {0,3}:(?:\s|$)(.*)")
_FAILED = re.compile(r"\s*\S{1,80}-[0-9]{1,4}:? exited with status [1-9]")


def interfaces(text: str) -> Iterator[NodeInterface]:
    """Read the Ethernet and InfiniBand interfaces from `ifconfig`."""
    blocks: list[list[tuple[int, dict[str, str]]]] = []
    for line, row in records("onefs/ifconfig.textfsm", text):
        if row["NAME"]:
            blocks.append([])
        if blocks:
            blocks[-1].append((line, row))
    return (found for found in map(_interface, blocks) if found.medium)


def _interface(block: list[tuple[int, dict[str, str]]]) -> NodeInterface:
    found: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for line, row in block:
        for field, value in _details(row):
            found[field], lines[field] = value, line
    start, heading = block[0]
    return NodeInterface(
        name=heading["NAME"],
        internal="ISIINTERNAL" in heading["FLAGS"],
        addresses=tuple(filter(None, (address(row["ADDRESS"]) for _, row in block))),
        carriers=tuple(row["CARRIER"] for _, row in block if row["CARRIER"]),
        line=start,
        lines=lines,
        **found,
    )


def _details(row: dict[str, str]) -> Iterator[tuple[str, object]]:
    if mac := mac_address(row["ETHER"]):
        yield from (("mac", mac), ("medium", "ethernet"))
    elif row["LLADDR"] or row["MEDIA"].lower().startswith("infiniband"):
        yield "medium", "infiniband"
    elif row["MEDIA"].startswith("Ethernet"):
        # What is in brackets was negotiated; what is before them was asked for.
        if speed := _SPEED.search(row["MEDIA"].rpartition("(")[2]):
            yield "speed_mbps", int(speed[1]) * (1000 if speed[2] else 1)
    elif row["STATUS"]:
        yield "up", row["STATUS"] == "active"


def hardware(text: str) -> Iterator[NodeHardware]:
    found: dict[str, Any] = {}
    lines: dict[str, int] = {}
    for line, key, value in fields(text):
        if key == "serno" and value and "serial" not in found:
            found["serial"], lines["serial"] = value, line
        elif key == "product" and "model" not in found and (model := _MODEL.match(value)):
            found |= {"model": model[1].upper(), "product": value}
            lines["model"] = line
    if found:
        yield NodeHardware(line=min(lines.values()), lines=lines, **found)


def version(text: str) -> Iterator[Fact | Problem]:
    """Read `isi version` from one node or all. In a rolling upgrade there is no one answer."""
    answers = list(on_every_node(cluster.version)(text))
    found = [answer for answer in answers if isinstance(answer, OneFs)]
    if not found:
        yield from cluster.version(text)
    elif other := next((each for each in found if each.version != found[0].version), None):
        runs = " and ".join(f"{each.node} runs {each.version}" for each in (found[0], other))
        yield Problem(f"the nodes differ: {runs}", Trouble.DEVICE_ERROR, other.line)
    else:
        # `node` would say that this is the one that we logged in to.
        yield found[0].model_copy(update={"node": None})
        yield from (answer for answer in answers if isinstance(answer, Problem))


def on_every_node(parser: Callable[[str], Iterable[NodeFact | OneFs]]) -> Parser:
    """Adapt a parser to `isi_for_array -s`, which starts each line with its node's name."""

    def parse(text: str) -> Iterator[Fact | Problem]:
        by_node: dict[str, list[tuple[int, str]]] = {}
        for number, line in numbered(text):
            if _FAILED.match(line):
                yield Problem(line.strip()[:LONGEST_QUOTE], Trouble.DEVICE_ERROR, number)
            elif match := _PREFIXED.match(line):
                by_node.setdefault(match[1], []).append((number, match[2]))
        for node, lines in by_node.items():
            yield from _one_node(parser, node, lines)

    return parse


def _one_node(
    parser: Callable[[str], Iterable[NodeFact | OneFs]], node: str, lines: list[tuple[int, str]]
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
