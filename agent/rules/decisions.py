"""A customer's recorded decisions. One can leave a pin; it can never waive what is unsupported."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import Words
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.forms import Form, one_of, validated
from sitesweep.inputs.text import listing
from sitesweep.inputs.yaml_file import Place, YamlFile, read_yaml
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.versions import Doca, Firmware, Version
from sitesweep.rules.assessment import Acceptance
from sitesweep.rules.rule import Result


class Decision(Form):
    rule: str
    devices: Annotated[Words, Field(min_length=1)]
    version: str | None = None
    """What runs. The decision lapses when that changes."""
    component: str | None = None
    pin: str | None = None
    """The pin that is left."""
    role: Annotated[Role, one_of("role", Role)] | None = None
    accepted_by: Annotated[str, Field(min_length=1)]
    date: datetime.date
    note: str | None = None

    def is_about(self, rule: str, result: Result) -> bool:
        return (
            rule == self.rule
            and result.outcome == "fail"
            and all(device.name in self.devices for device in result.devices)
            and self.component in (None, result.details.get("component"))
        )

    def holds_for(self, result: Result) -> bool:
        version, pins = result.details.get("version"), result.details.get("pins")
        # A finding may put the product's name first, as in `MLNX_OFED 5.8-3.0.7`.
        typed = (self.version or "").removeprefix("MLNX_OFED ").removeprefix("MLNX_EN ")
        return (version is None or _same(typed, version)) and (
            not pins or any(_same(self.pin, pin) for pin in pins)
        )


class DecisionsFile(Form):
    decisions: tuple[Decision, ...] = ()


@dataclass(frozen=True)
class Decisions:
    entries: tuple[Decision, ...] = ()
    file: YamlFile = field(default_factory=lambda: YamlFile(""))

    @classmethod
    def load(cls, path: Path, catalog: Catalog) -> "Decisions":
        file = read_yaml(path)
        if isinstance(file.data, list):
            lines = {("decisions", *place): line for place, line in file.lines.items()}
            file = replace(file, data={"decisions": file.data}, lines=lines)
        entries = validated(file, DecisionsFile).decisions
        faults = [
            file.complaint(("decisions", index, *place), cause)
            for index, decision in enumerate(entries)
            for place, cause in _faults(decision, catalog)
        ]
        if faults:
            raise InputError(*faults)
        return cls(entries, file)

    def require_devices(self, names: Iterable[str]) -> None:
        known = dict.fromkeys(names)
        faults = [
            self.file.complaint(
                ("decisions", index, "devices"),
                f"unknown device '{name}': {suggestion(name, known)}",
            )
            for index, decision in enumerate(self.entries)
            for name in decision.devices
            if name not in known
        ]
        if faults:
            raise InputError(*faults)

    def acceptance(self, rule: str, result: Result) -> Acceptance | None:
        for made in self.entries:
            if made.is_about(rule, result) and made.holds_for(result):
                return Acceptance(
                    by=made.accepted_by, on=made.date, pin=made.pin, role=made.role, note=made.note
                )
        return None

    def lapsed(self, rule: str, results: list[Result]) -> Iterator[str]:
        for made in self.entries:
            about = [result for result in results if made.is_about(rule, result)]
            held = {result.devices for result in about if made.holds_for(result)}
            if left := [result for result in about if result.devices not in held]:
                where = listing((d.name for result in left for d in result.devices), most=3)
                yield (
                    f"The decision of {made.date} on {rule} has lapsed for {where}: it names "
                    f"{made.version}{f' against {made.pin}' if made.pin else ''}. {left[0].summary}"
                )


def _faults(decision: Decision, catalog: Catalog) -> Iterator[tuple[Place, str]]:
    entry = catalog.rules.get(decision.rule)
    if entry is None:
        hint = suggestion(decision.rule, catalog.rules)
        yield ("rule",), f"unknown rule '{decision.rule}': {hint}"
    elif entry.verdict != "unqualified":
        what = f"is {entry.verdict}" if entry.verdict else "has no such verdict"
        yield ("rule",), f"only an unqualified finding can be accepted, and {decision.rule} {what}"
    else:
        needed = listing(entry.decision_names)
        for key in entry.decision_names:
            if getattr(decision, key) is None:
                yield (), f"'{key}' is missing: a decision on this rule gives {needed}"
    if decision.component and decision.component not in catalog.components:
        hint = suggestion(decision.component, catalog.components)
        yield ("component",), f"unknown component '{decision.component}': {hint}"


def _same(typed: str | None, found: str) -> bool:
    """Whether two texts are the same version, however each is spelt."""
    versions = ((scheme.parse(typed), scheme.parse(found)) for scheme in (Version, Firmware, Doca))
    return typed == found or next((a == b for a, b in versions if a and b), False)
