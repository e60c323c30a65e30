"""The shipped catalog, validated, with a user's overlays laid on it."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from sitesweep.catalog.components import Component, by_family
from sitesweep.catalog.entries import Rule, Sourced, StackRow
from sitesweep.catalog.model import Catalog
from sitesweep.catalog.overlay import lay_over
from sitesweep.inputs.errors import InputError, first_complaints, suggestion
from sitesweep.inputs.forms import validated
from sitesweep.inputs.yaml_file import Place, YamlFile, parse_yaml, read_yaml
from sitesweep.parsers.versions import Version

_DATA = (
    "sources",
    "components",
    "stacks",
    "powerscale",
    "switches",
    "adapters",
    "doca",
    "kubernetes",
    "statements",
    "procedures",
    "rules",
)


def load_catalog(overlays: Sequence[Path] = ()) -> Catalog:
    if not overlays:
        return _shipped()
    data = _shipped_data()
    for path in overlays:
        overlay = read_yaml(path)
        data = overlay.data = lay_over(data, overlay)
        catalog = _checked(overlay)
    return catalog.model_copy(update={"overlays": tuple(path.name for path in overlays)})


@cache
def _shipped() -> Catalog:
    return _checked(YamlFile("the shipped catalog", _shipped_data()))


@cache
def _shipped_data() -> dict[str, Any]:
    folder = files("sitesweep.catalog").joinpath("data")
    data: dict[str, Any] = {}
    for name in _DATA:
        data |= parse_yaml(folder.joinpath(f"{name}.yaml").read_text("utf-8"), name).data
    # Each topic of health keeps its rules, thresholds and sources together.
    for file in sorted(folder.joinpath("health").iterdir(), key=lambda each: each.name):
        for section, entries in parse_yaml(file.read_text("utf-8"), file.name).data.items():
            data[section] = data.get(section, {}) | entries
    return data | {"components": by_family(data["components"])}


def _checked(file: YamlFile) -> Catalog:
    catalog = validated(file, Catalog)
    if faults := first_complaints((file.complaint(*f) for f in _faults(catalog)), file.name):
        raise InputError(*faults)
    stacks = {name: row.model_copy(update={"id": name}) for name, row in catalog.stacks.items()}
    return catalog.model_copy(update={"stacks": stacks})


def _faults(catalog: Catalog) -> Iterator[tuple[Place, str]]:
    """Names that refer to nothing, and pins that are no version."""
    for section, entries in catalog:
        for name, entry in entries.items() if isinstance(entries, dict) else ():
            if isinstance(entry, Sourced) and entry.source not in catalog.sources:
                cause = (
                    f"unknown source '{entry.source}': {suggestion(entry.source, catalog.sources)}"
                )
                yield (section, name, "source"), cause
            if isinstance(entry, Rule | Component) and entry.owner not in catalog.owners:
                cause = f"unknown owner '{entry.owner}': {suggestion(entry.owner, catalog.owners)}"
                yield (section, name, "owner"), cause
    for name, component in catalog.components.items():
        yield from ((("components", name, key), cause) for key, cause in component.faults())
    for name, release in catalog.doca_releases.items():
        for text in (name, release.ofed_train):
            if not Version.parse(text):
                yield ("doca_releases", name), f"'{text}' is not a version like 3.5"
    for name in catalog.cumulus_series:
        if not Version.parse(name):
            yield ("cumulus_series", name), f"'{name}' is not a series like 5.18"
    for name, row in catalog.stacks.items():
        yield from _bad_pins(("stacks", name), row, catalog.components)


def _bad_pins(
    place: Place, row: StackRow, known: dict[str, Component]
) -> Iterator[tuple[Place, str]]:
    if not row.named:
        yield place, "a stack row needs `components`"
    groups = {(*place, "components"): row.components}
    groups |= {(*place, "by_gpu", gpu): pins for gpu, pins in row.by_gpu.items()}
    for where, pins in groups.items():
        for component, text in pins.items():
            if component not in known:
                cause = f"unknown component '{component}': {suggestion(component, known)}"
                yield (*where, component), cause
                continue
            try:
                for each in text.split(" or "):
                    known[component].pin(each)
            except ValueError as error:
                yield (*where, component), f"{component}: {error}"
