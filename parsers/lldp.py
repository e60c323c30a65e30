"""lldpd's neighbours, on a switch or a host: `lldpctl` as text, `json` or `json0`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.descriptions import Described, described
from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.lldp_json import json_neighbours
from sitesweep.parsers.network import Neighbour
from sitesweep.parsers.tables import is_rule
from sitesweep.parsers.text import numbered

__all__ = ["Described", "described", "neighbours"]

_TITLE = re.compile("LLDP neighbors:?", re.I)
_INTERFACE = re.compile(r"Interface: +([^\s,]+), ?via:")
_FIELD = re.compile(r"(ChassisID|Sys(?:Name|Descr)|MgmtI\w+|Capability|Port(?:ID|Descr)?|TTL):(.*)")
_LABELLED = re.compile(r"[\w ]{1,20}:")
_ID_TYPE = re.compile(r"^(?:mac|ifname|ifalias|local|ip|unhandled) ")

_Block = list[tuple[int, str]]


def neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    if '"lldp"' in text and "via:" not in text:
        yield from json_neighbours(text)
        return
    lines = list(_known_lines(text))
    blocks = _blocks(lines)
    yield from map(_neighbour, blocks)
    title = next((number for number, line in lines if _TITLE.fullmatch(line)), None)
    if (blocks or title) and not any(is_rule(line) for _, line in _tail(lines, blocks, title)):
        yield Problem("the list has no closing rule: cut short?", Trouble.CUT_SHORT, lines[-1][0])
    elif title and not blocks:
        yield NoneFound(line=title, what="LLDP neighbours")


def _known_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without a field that a release adds below the description, which would lengthen it."""
    margin = depth = 0
    for number, line in numbered(text):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        if words.startswith("Interface:"):
            margin = indent
        elif words.startswith("SysDescr:"):
            depth = indent
        elif indent == depth > margin and _LABELLED.match(words) and not _FIELD.match(words):
            continue
        if words:
            yield number, words


def _blocks(lines: _Block) -> list[_Block]:
    blocks: list[_Block] = []
    for number, line in lines:
        if match := _INTERFACE.match(line):
            blocks.append([(number, match[1])])
        elif blocks:
            blocks[-1].append((number, line))
    return blocks


def _tail(lines: _Block, blocks: list[_Block], title: int | None) -> _Block:
    """Where a whole list has its closing rule."""
    return blocks[-1] if blocks else [line for line in lines[-1:] if line[0] != title]


def _neighbour(block: _Block) -> Neighbour | Problem:
    (line, port), *rest = block
    said: dict[str, list[str]] = {}
    at: dict[str, int] = {}
    label = ""
    for number, text in rest:
        if match := _FIELD.match(text):
            label = match[1]
            said.setdefault(label, []).append(match[2].strip())
            at.setdefault(label, number)
        elif label == "SysDescr":
            said[label].append(text)
    if "PortID" not in said:
        return Problem(f"the neighbour on {port} is incomplete", Trouble.CUT_SHORT, line)
    first = {label: values[0] for label, values in said.items()}
    # LLDP-MED lists capabilities too, with yes and no.
    capabilities = [c for c in said.get("Capability", ()) if c.lower().endswith(("on", "off"))]
    return neighbour(
        line,
        port,
        name=first.get("SysName"),
        chassis_id=_ID_TYPE.sub("", first.get("ChassisID", "")),
        port_id=_ID_TYPE.sub("", first["PortID"]),
        port_description=first.get("PortDescr"),
        description=" ".join(said.get("SysDescr", ())),
        description_line=at.get("SysDescr"),
        address=first.get("MgmtIP"),
        is_switch="bridge, on" in map(str.lower, capabilities) if capabilities else None,
    )
