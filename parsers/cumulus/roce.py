"""Read a Cumulus switch's RoCE settings and discards, and its adaptive routing."""

import re
from collections.abc import Iterator
from typing import Any

from sitesweep.parsers.cumulus import system
from sitesweep.parsers.cumulus.nvue import NvueValues, json_values, nv_show_values
from sitesweep.parsers.fact import Fact, Problem
from sitesweep.parsers.facts.roce import (
    AdaptiveRouting,
    DscpPriority,
    PortAdaptiveRouting,
    PortProfile,
    RoceDiscards,
    RoceException,
    RoceProfile,
)
from sitesweep.parsers.json_text import is_json, read_json
from sitesweep.parsers.templates import records

_SETTINGS = "cumulus/roce_settings.textfsm"
_PORT_HEADING = re.compile(r"^[ \t]*Interface: *(\S+)[ \t]*$", re.M)
_ON = ("on", "enabled", "TRUE")


def switch_profile(text: str) -> Iterator[Fact | Problem]:
    """Read `nv show qos roce`: the mode, the settings, the DSCP map and the exceptions."""
    yield from system.roce(text)
    if fields := _profile(_in_force(_SETTINGS, text)):
        yield RoceProfile(**fields)
    for line, row in records("cumulus/roce_tables.textfsm", text):
        if row["EXCEPTION"]:
            yield RoceException(line=line, text=row["EXCEPTION"].strip())
        else:
            dscps = _numbers(row["DSCPS"])
            yield DscpPriority(line=line, priority=int(row["PRIORITY"]), dscps=dscps)


def port_profiles(text: str) -> Iterator[PortProfile]:
    for port, values in _by_port(text, "status"):
        if fields := _profile(values):
            yield PortProfile(port=port, **fields)


def port_discards(text: str) -> Iterator[RoceDiscards]:
    for port, values in _by_port(text, "counters"):
        if fields := _fields(values, received=int, sent=int):
            yield RoceDiscards(port=port, **fields)


def adaptive_routing(kind: type[AdaptiveRouting], text: str) -> Iterator[AdaptiveRouting]:
    if state := _in_force("cumulus/adaptive_routing.textfsm", text).get("STATE"):
        yield kind(line=state.line, enabled=state.text in _ON)


def adaptive_routing_file(text: str) -> Iterator[AdaptiveRouting]:
    for line, row in records("cumulus/adaptive_routing_conf.textfsm", text):
        if row["PORT"]:
            yield PortAdaptiveRouting(line=line, port=row["PORT"], enabled=row["STATE"] in _ON)
        else:
            yield AdaptiveRouting(line=line, enabled=row["STATE"] in _ON)


def _in_force(template: str, text: str) -> NvueValues:
    """The operational values; and the applied ones, where the switch leaves those blank."""
    columns = (nv_show_values(template, text, column) for column in ("applied", "operational"))
    return {k: v for each in columns if not isinstance(each, Problem) for k, v in each.items()}


def _by_port(text: str, part: str) -> Iterator[tuple[str | None, NvueValues]]:
    """Each port's values. The port is None where only the command line names it."""
    if is_json(text):
        if isinstance(root := read_json(text), Problem):
            return
        yield None, json_values(_SETTINGS, root)
        for port, member in root.members():
            yield port, json_values(_SETTINGS, member.at("qos", "roce", part) or member)
        return
    first, *rest = _PORT_HEADING.split(text)
    above = 0
    for name, block in ((None, first), *zip(rest[::2], rest[1::2], strict=True)):
        values = _in_force(_SETTINGS, block)
        yield name, {key: value._replace(line=value.line + above) for key, value in values.items()}
        above += block.count("\n")


def _profile(values: NvueValues) -> dict[str, Any]:
    if off := values.get("PAUSE_OFF"):
        values = values | {"PFC": off}
    return _fields(values, trust=_words, pfc=_numbers, ecn=_numbers)


def _fields(values: NvueValues, **convert: Any) -> dict[str, Any]:
    """A fact's fields and their lines. Empty if it has none of them."""
    found = {name: values[name.upper()] for name in convert if name.upper() in values}
    lines = {name: value.line for name, value in found.items()}
    fields = {name: convert[name](value.text) for name, value in found.items()}
    return fields and fields | {"line": min(lines.values()), "lines": lines}


def _words(text: str) -> tuple[str, ...]:
    return tuple(sorted(re.findall(r"\w+", text)))


def _numbers(text: str) -> tuple[int, ...]:
    return tuple(sorted(map(int, re.findall("[0-9]{1,2}", text))))
