"""Ansible's INI and YAML inventories."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from sitesweep.inputs.errors import suggestion
from sitesweep.inputs.yaml_file import Place, YamlFile
from sitesweep.inventory.addresses import is_ip_address
from sitesweep.inventory.ansible import Groups, Variables
from sitesweep.inventory.entry import Entry, Remarks
from sitesweep.inventory.table import tidy

_SECTION = re.compile(r"\[([\w.-]+)(?::(\w+))?\]\s*(?:[#;].*)?")
_HOST_WITH_VARIABLE = re.compile(r"[^\s,;#]+[ \t]+(?:ansible|sitesweep)_\w+=")
_UP_TO_A_COMMENT = re.compile(r"""^(?:"[^"]*"|'[^']*'|\S|\s(?![#;]))++""")
_PARTS = ("hosts", "vars", "children")
_LONGEST_LINE = 10_000


def is_ansible_ini(text: str) -> bool:
    lines = map(tidy, text.split("\n"))
    return any(_section(line) or _HOST_WITH_VARIABLE.match(line) for line in lines)


def is_ansible_yaml(data: Any) -> bool:
    if not isinstance(data, dict) or any(key.casefold() == "devices" for key in data):
        return isinstance(data, dict) and _is_group(data.get("devices"))
    return any(map(_is_group, data.values()))


def ini_entries(text: str, name: str, remarks: Remarks) -> Iterator[Entry]:
    groups, group, part = Groups(remarks), "ungrouped", "hosts"
    for number, line in enumerate(map(tidy, text.split("\n")), 1):
        place = f"{name}, line {number}"
        if section := _section(line):
            group, part = section[1], section[2] or "hosts"
            if part not in _PARTS:
                hint = suggestion(part, _PARTS[1:])
                remarks.complaints.append(f"{place}: unknown section ':{part}': {hint}")
        elif line and line[0] not in "#;":
            try:
                _ini_line(groups, group, part, line, place)
            except ValueError as error:
                remarks.complaints.append(f"{place}: {error}")
    return groups.entries()


def yaml_entries(file: YamlFile, remarks: Remarks) -> Iterator[Entry]:
    groups = Groups(remarks)
    for name, data in file.data.items():
        _yaml_group(groups, file, (name,), data)
    return groups.entries()


def _section(line: str) -> re.Match[str] | None:
    section = _SECTION.fullmatch(line)
    return None if section and is_ip_address(section[1]) else section


def _is_group(data: Any) -> bool:
    return isinstance(data, dict) and not data.keys().isdisjoint(_PARTS)


def _ini_line(groups: Groups, group: str, part: str, line: str, place: str) -> None:
    """A complaint never quotes the line, which may hold a password."""
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"longer than the limit of {_LONGEST_LINE:,} characters")
    if part == "children":
        groups.parents[line.split()[0]].add(group)
    elif part == "vars":
        groups.variables[group] |= _assigned(_UP_TO_A_COMMENT.findall(line)[:1], place)
    elif part == "hosts":
        pattern, *assignments = shlex.split(line, comments=True)
        groups.add_hosts(pattern, group, _assigned(assignments, place), place)


def _assigned(assignments: list[str], place: str) -> Variables:
    if not all("=" in assignment for assignment in assignments):
        raise ValueError("expected variable=value")
    pairs = (assignment.split("=", 1) for assignment in assignments)
    return {key.strip().casefold(): (value.strip().strip("\"'"), place) for key, value in pairs}


def _yaml_group(groups: Groups, file: YamlFile, place: Place, data: Any) -> None:
    name = str(place[-1])
    for part, members in _mapping(groups, file, place, data).items():
        within = (*place, part)
        if part == "vars":
            groups.variables[name] |= _variables(groups, file, within, members)
        elif part == "children":
            for child, inner in _mapping(groups, file, within, members).items():
                groups.parents[child].add(name)
                _yaml_group(groups, file, (*within, child), inner)
        elif part == "hosts":
            for host, inner in _mapping(groups, file, within, members).items():
                variables = _variables(groups, file, (*within, host), inner)
                groups.add_hosts(host, name, variables, _where(file, (*within, host)))
        else:
            cause = f"unknown key '{part[:60]}' in a group: {suggestion(part, _PARTS)}"
            groups.remarks.complaints.append(file.complaint(within, cause))


def _variables(groups: Groups, file: YamlFile, place: Place, data: Any) -> Variables:
    return {
        key.casefold(): (
            "+".join(map(str, value)) if isinstance(value, list) else tidy(str(value or "")),
            _where(file, (*place, key)),
        )
        for key, value in _mapping(groups, file, place, data).items()
    }


def _mapping(groups: Groups, file: YamlFile, place: Place, data: Any) -> dict[str, Any]:
    if place[-1] in ("hosts", "children") and isinstance(data, str | list):
        names = [data] if isinstance(data, str) else data
        if all(isinstance(name, str) for name in names):
            return dict.fromkeys(names)
    if data is not None and not isinstance(data, dict):
        cause = f"'{place[-1]}' must hold keys and values"
        groups.remarks.complaints.append(file.complaint(place, cause))
    return data if isinstance(data, dict) else {}


def _where(file: YamlFile, place: Place) -> str:
    return f"{file.name}, line {file.line(place)}"
