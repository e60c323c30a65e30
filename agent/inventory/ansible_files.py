"""Ansible's INI and YAML inventories."""

import re
import shlex
from typing import Any

from sitesweep.inputs.errors import suggestion
from sitesweep.inputs.yaml_file import Place, YamlFile
from sitesweep.inventory.addresses import is_ip_address
from sitesweep.inventory.ansible import ALL, UNGROUPED, Groups
from sitesweep.inventory.ansible_variables import ACCESS, Variables, assign
from sitesweep.inventory.cells import tidy
from sitesweep.inventory.columns import names_a_host
from sitesweep.inventory.entry import Remarks
from sitesweep.inventory.no_login import sets_script

_SECTION = re.compile(r"\[([^:\]\s]+)(?::(\w+))?\]\s*(?:[#;].*)?")
_HOST_WITH_VARIABLE = re.compile(r"[^\s,;#]+[ \t]+(?:ansible|sitesweep)_\w+=")
_HOST_LINE = re.compile(r"(?>\[[^\[\]]*\]|[^\s,;|#\[])++(?:\s+\w+=.*|\s*#.*)?")
_UP_TO_A_COMMENT = re.compile(r"""^(?>"[^"]*"|'[^']*'|\S|\s(?![#;]))++""")
_QUOTED = re.compile(r"""(["'])(.*)\1""")
_PARTS = ("hosts", "vars", "children")
_LONGEST_LINE = 10_000


def is_ansible_ini(text: str) -> bool:
    lines = map(tidy, filter(None, text.split("\n")))
    return any(_section(line) or _HOST_WITH_VARIABLE.match(line) for line in lines)


def is_list_of_hosts(text: str) -> bool:
    """Whether Ansible would read it as INI with no sections."""
    lines = [line for line in map(tidy, text.split("\n")) if line and line[0] not in "#;"]
    return not names_a_host(lines[:1]) and all(map(_HOST_LINE.fullmatch, lines))


def is_ansible_yaml(data: Any) -> bool:
    if not isinstance(data, dict) or any(key.casefold() == "devices" for key in data):
        return isinstance(data, dict) and _is_group(data.get("devices"))
    return any(map(_is_group, data.values()))


def ini_groups(text: str, name: str, remarks: Remarks) -> Groups:
    groups, group, part = Groups(remarks), UNGROUPED, "hosts"
    mentioned: dict[str, str] = {}
    for number, line in enumerate(map(tidy, text.split("\n")), 1):
        if not line or line[0] in "#;":
            continue
        place = f"{name}, line {number}"
        if section := _section(line):
            group, part = section[1], section[2] or "hosts"
            mentioned.setdefault(group, place)
            if part not in _PARTS:
                hint = suggestion(part, _PARTS[1:])
                remarks.complain(f"{place}: unknown section ':{part[:60]}': {hint}")
            if part != "vars":
                groups.declared.add(group)
        elif part == "children":
            child = re.split(r"[\s#]", line, maxsplit=1)[0]
            mentioned.setdefault(child, place)
            groups.parents[child].add(group)
        else:
            try:
                _ini_line(groups, group, part, line, place)
            except ValueError as error:
                remarks.complain(f"{place}: {error}")
    for group, place in mentioned.items():
        if group not in groups.declared:
            _no_such_group(groups, group, place)
    return groups


def yaml_groups(file: YamlFile, remarks: Remarks) -> Groups:
    groups = Groups(remarks)
    for name, data in file.data.items():
        _yaml_group(groups, file, (name,), data)
    # In YAML a misspelt group is a new one, and Ansible says nothing.
    for group in sorted({*groups.variables, *groups.parents} - groups.declared):
        for holder in (group, *sorted(groups.parents[group] - {ALL})):
            for key in groups.variables[holder].keys() & ACCESS:
                _no_such_group(groups, group, groups.variables[holder][key][1])
    return groups


def assign_yaml(
    variables: Variables, file: YamlFile, place: Place, data: Any, remarks: Remarks
) -> None:
    for key, value in _mapping(file, place, data, remarks).items():
        text = "+".join(map(str, value)) if isinstance(value, list) else tidy(str(value or ""))
        assign(variables, key, text, _where(file, (*place, key)), remarks)


def _no_such_group(groups: Groups, group: str, place: str) -> None:
    hint = suggestion(group, groups.declared)
    groups.remarks.complain(f"{place}: the group '{group[:60]}' has no list of hosts: {hint}")


def _section(line: str) -> re.Match[str] | None:
    section = _SECTION.fullmatch(line)
    return None if section and is_ip_address(section[1]) else section


def _is_group(data: Any) -> bool:
    return isinstance(data, dict) and not data.keys().isdisjoint(_PARTS)


def _ini_line(groups: Groups, group: str, part: str, line: str, place: str) -> None:
    """Read one line of an INI inventory. Errors never quote it: it may hold a password."""
    if len(line) > _LONGEST_LINE:
        raise ValueError(f"longer than the limit of {_LONGEST_LINE:,} characters")
    if part == "vars":
        assignment = _UP_TO_A_COMMENT.findall(line)[0]
        _assign_ini(groups.variables[group], assignment, place, groups.remarks)
    elif part == "hosts":
        pattern, *assignments = shlex.split(line, comments=True)
        variables: Variables = {}
        for assignment in assignments:
            _assign_ini(variables, assignment, place, groups.remarks)
        if sets_script(_UP_TO_A_COMMENT.findall(line)[0]) and not sets_script(
            " ".join(assignments)
        ):
            raise ValueError("a # ends the line before its access; put that value in quotes")
        groups.add_hosts(pattern, group, variables, place)


def _assign_ini(variables: Variables, assignment: str, place: str, remarks: Remarks) -> None:
    """Read one `variable=value`. As in Ansible, the value may be a Python literal."""
    key, equals, text = map(str.strip, assignment.partition("="))
    if not equals:
        raise ValueError("expected variable=value")
    if quoted := _QUOTED.fullmatch(text):
        text = re.sub(r"""\\([\\"'])""", r"\1", quoted[2])
    elif text == "None" and key.casefold() not in (*ACCESS, "sitesweep_jump"):
        text = ""
    assign(variables, key, text, place, remarks)


def _yaml_group(groups: Groups, file: YamlFile, place: Place, data: Any) -> None:
    name, remarks = str(place[-1]), groups.remarks
    for part, members in _mapping(file, place, data, remarks).items():
        within = (*place, part)
        if part == "vars":
            assign_yaml(groups.variables[name], file, within, members, remarks)
        elif part == "children":
            groups.declared.add(name)
            for child, inner in _mapping(file, within, members, remarks).items():
                groups.parents[child].add(name)
                _yaml_group(groups, file, (*within, child), inner)
        elif part == "hosts":
            groups.declared.add(name)
            for host, inner in _mapping(file, within, members, remarks).items():
                variables: Variables = {}
                assign_yaml(variables, file, (*within, host), inner, remarks)
                groups.add_hosts(host, name, variables, _where(file, (*within, host)))
        else:
            cause = f"unknown key '{part[:60]}' in a group: {suggestion(part, _PARTS)}"
            remarks.complain(file.complaint(within, cause))


def _mapping(file: YamlFile, place: Place, data: Any, remarks: Remarks) -> dict[str, Any]:
    if place[-1:] in (("hosts",), ("children",)) and isinstance(data, str | list):
        names = [data] if isinstance(data, str) else data
        if all(isinstance(name, str) for name in names):
            return dict.fromkeys(names)
    if data is not None and not isinstance(data, dict):
        what = f"'{place[-1]}'" if place else "the file"
        remarks.complain(file.complaint(place, f"{what} must hold keys and values"))
    return data if isinstance(data, dict) else {}


def _where(file: YamlFile, place: Place) -> str:
    return f"{file.name}, line {file.line(place)}"
