"""Read an inventory in any form. Its content says which; its file name may be wrong."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.files import decode, read_bytes
from sitesweep.inputs.text import printable
from sitesweep.inputs.yaml_file import parse_yaml
from sitesweep.inventory import ansible_files
from sitesweep.inventory.ansible_folders import has_folders, read_folders
from sitesweep.inventory.ansible_variables import VAULT
from sitesweep.inventory.checking import endpoints_of
from sitesweep.inventory.delimited import delimited_entries
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.inventory.entry import Entry, Remarks, TooManyComplaints
from sitesweep.inventory.own_yaml import yaml_entries

MOST_LINES = 1_100_000
"""A spreadsheet may save all its 1,048,576 rows, however few are filled."""

ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"
_YAML_START = re.compile(r"(?im)^(?:(?:devices|defaults|all):|---$|\{|- )")
_CODE_FENCE = re.compile(r"(?m)^```\w*$")
_PASSWORDS = (
    "its passwords are not used or stored. Name a credential, "
    "and set SITESWEEP_PASSWORD_<NAME> or answer the prompt"
)


def to_stderr(note: str) -> None:
    print(f"note: {printable(note)}", file=sys.stderr)


def load_inventory(path: Path, tell: Callable[[str], None] = to_stderr) -> list[Endpoint]:
    """Read an inventory. Raises InputError with every fault. `tell` is told what was ignored."""
    remarks = Remarks()
    endpoints: list[Endpoint] = []
    with suppress(TooManyComplaints):
        endpoints = endpoints_of(_entries(path, remarks), remarks)
    if remarks.saw_password:
        remarks.notes.append(f"{path}: {_PASSWORDS}")
    remarks.conclude(str(path), tell)
    if not endpoints:
        raise InputError(f"{path}: lists no devices; a line that starts with # is a comment")
    return endpoints


def _entries(path: Path, remarks: Remarks) -> Iterator[Entry]:
    data, name = read_bytes(path), str(path)
    if data.startswith(ZIP):
        from sitesweep.inventory.workbook import workbook_entries

        return workbook_entries(data, name, remarks)
    text = text_of(data, name)
    if _is_yaml(path, text):
        file = parse_yaml(text, name)
        if not ansible_files.is_ansible_yaml(file.data):
            return yaml_entries(file, remarks)
        groups = ansible_files.yaml_groups(file, remarks)
    elif path.suffix.casefold() == ".ini" or _is_ini(path, text):
        groups = ansible_files.ini_groups(text, name, remarks)
    else:
        return delimited_entries(text, name, remarks)
    read_folders(path, groups)
    return groups.entries()


def text_of(data: bytes, name: str) -> str:
    """The text of a file that is no XLSX workbook, with plain line ends."""
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise InputError(f"{name}: an old or password-protected workbook; save it as XLSX or CSV")
    if (text := decode(data)) is None:
        raise InputError(f"{name}: is neither text nor an XLSX workbook")
    text = _CODE_FENCE.sub("", text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a"))
    if text.startswith(VAULT):
        raise InputError(f"{name}: is encrypted; give the text that `ansible-vault view` prints")
    if text.count("\n") > MOST_LINES:
        raise InputError(f"{name}: is past the limit of {MOST_LINES:,} lines")
    return text


def _is_yaml(path: Path, text: str) -> bool:
    if path.suffix.casefold() in (".yaml", ".yml", ".json"):
        return True
    first = re.search(r"(?m)^[^#\s].*", text)
    nested_hosts = re.search(r"(?m)^ +(?:hosts|children):|^devices:", text)
    return bool(nested_hosts or (first and _YAML_START.match(first[0].rstrip())))


def _is_ini(path: Path, text: str) -> bool:
    if has_folders(path) and ansible_files.is_list_of_hosts(text):
        return True
    return path.suffix.casefold() not in (".csv", ".tsv") and ansible_files.is_ansible_ini(text)
