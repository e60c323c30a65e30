"""Our own YAML form: a `devices:` list, with `defaults:`."""

from collections.abc import Iterator
from typing import Any

from sitesweep.inputs.errors import suggestion
from sitesweep.inputs.yaml_file import Place, YamlFile
from sitesweep.inventory.cells import is_nothing, tidy
from sitesweep.inventory.columns import ADDRESS, HOSTNAME, PASSWORD, column_of
from sitesweep.inventory.document import COLUMNS, InventoryFile
from sitesweep.inventory.entry import Entry, Remarks
from sitesweep.inventory.no_login import says_script
from sitesweep.inventory.table import with_host_and_name
from sitesweep.inventory.words import squeezed

_JOINED_BY = {"role": "+", "jump": ","}


def yaml_entries(file: YamlFile, remarks: Remarks) -> Iterator[Entry]:
    sections = _sections(file, remarks)
    place, data = sections.get("defaults", ((), None))
    defaults = _entry(file, place, data or {}, remarks)
    for column in defaults.cells.keys() & {"name", "host"}:
        remarks.complain(f"{defaults.place}: '{column}' cannot have a default")
    for place, data in _devices(file, *sections.get("devices", ((), None)), remarks):
        own = _entry(file, place, {"host": data} if isinstance(data, str) else data, remarks)
        if is_nothing(own.cells.get("access", "")):
            del own.cells["access"]  # `n/a` must not lift a default of `script`.
        if isinstance(data, str | dict):
            yield Entry(own.place, defaults.cells | own.cells, defaults.places | own.places)


def _sections(file: YamlFile, remarks: Remarks) -> dict[str, tuple[Place, Any]]:
    if not isinstance(file.data, dict):
        return {"devices": ((), file.data)}
    sections: dict[str, tuple[Place, Any]] = {}
    for key, value in file.data.items():
        if squeezed(key) in sections:
            remarks.complain(file.complaint((key,), f"'{key}' is given twice"))
        elif squeezed(key) in InventoryFile.model_fields:
            sections[squeezed(key)] = (key,), value
        elif not key.startswith(("x-", ".", "$")):  # These hold anchors, or name a schema.
            cause = f"unknown key '{key[:60]}': {suggestion(key, InventoryFile.model_fields)}"
            remarks.complain(file.complaint((key,), cause))
    return sections


def _devices(file: YamlFile, place: Place, data: Any, remarks: Remarks) -> list[tuple[Place, Any]]:
    if isinstance(data, list):
        return [((*place, index), item) for index, item in enumerate(data) if item]
    if data is not None:
        cause = "devices must be a list, each item starting with '- host:'"
        remarks.complain(file.complaint(place, cause))
    return []


def _entry(file: YamlFile, place: Place, data: Any, remarks: Remarks) -> Entry:
    entry = Entry(f"{file.name}, line {file.line(place)}", {})
    if not isinstance(data, dict):
        remarks.complain(f"{entry.place}: expected keys and values, like 'host: leaf01'")
        return entry
    for key, value in data.items():
        where, column = f"{file.name}, line {file.line((*place, key))}", column_of(key)
        if column in _JOINED_BY and isinstance(value, list):
            value = _JOINED_BY[column].join(map(str, value))
        if column in (PASSWORD, "owner") and isinstance(value, str) and says_script(value):
            remarks.complain(f"{where}: '{key[:60]}' says 'script'; did you mean 'access'?")
        elif column == PASSWORD:
            remarks.saw_password = True
        elif column is None:
            hint = suggestion(key, COLUMNS)
            remarks.complain(f"{where}: unknown key '{key[:60]}': {hint}")
        elif column in entry.cells:
            remarks.complain(f"{where}: '{key}' is given twice")
        elif isinstance(value, list | dict):
            remarks.complain(f"{where}: {key} takes one value; put it in quotes")
        elif value and tidy(value):
            entry.cells[column] = tidy(value)
            entry.places["host" if column in (ADDRESS, HOSTNAME) else column] = where
    with_host_and_name(entry.cells)
    return entry
