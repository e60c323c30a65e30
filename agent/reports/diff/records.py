"""Sorts all facts of an endpoint by what they are about, so that two sweeps' can be paired."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from sitesweep.collectors.command import Command
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.fact import Fact, Nature
from sitesweep.parsers.facts.host import pci_address
from sitesweep.site.card import Card, CardPort
from sitesweep.site.index import UNNAMED, FactIndex, subject_name
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.server import Gpu, Server
from sitesweep.site.storage import Node
from sitesweep.site.subject import Device, Part, Port
from sitesweep.site.switch import PanelPort


class FactKey(NamedTuple):
    """What a fact is about. It is the same in two sweeps, whichever command gave the fact."""

    kind: type[Fact]
    place: str
    key: tuple[object, ...]


@dataclass(slots=True)
class FactRecord:
    """What one command said of one thing."""

    reading: Reading
    part: Part | None
    named: FactKey
    """With the place as the output spells it, which may be a number that shifts."""
    facts: list[Fact] = field(default_factory=list)
    """Several where a table has more than one row for it."""

    @property
    def parts(self) -> tuple[str, ...]:
        """Its place for a person, as `port swp1`."""
        if self.part:
            return (label_of(self.part),)
        place = self.named.place
        return (f"{'function' if pci_address(place) else 'port'} {place}",) if place else ()


@dataclass
class EndpointFacts:
    name: str
    device: Device
    indexes: list[FactIndex] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)

    @property
    def shown_as(self) -> str:
        """Its device's name. A BlueField's Arm side is a host of its own, and keeps its name."""
        is_own = any(view.index.name == self.name for view in self.device.views)
        return self.device.name if is_own else self.name

    @cached_property
    def readings(self) -> dict[str, Reading]:
        return {reading.line: reading for index in self.indexes for reading in index.readings}

    @cached_property
    def kinds_in(self) -> dict[str, set[type[Fact]]]:
        """The kinds of fact in each whole answer, by its command line."""
        return {line: set(map(type, r.facts)) for line, r in self.readings.items() if r.whole}

    def records(self) -> dict[FactKey, dict[Command, FactRecord]]:
        by_fact, by_name = self._parts_by()
        records: dict[FactKey, dict[Command, FactRecord]] = {}
        for reading in self.readings.values():
            for fact in (fact for fact in reading.facts if not fact.is_volatile()):
                kind = type(fact)
                key = tuple(getattr(fact, name) for name in fields_of(kind, Nature.KEY))
                place = _place(fact, reading)
                # An iDRAC's lists name a card in their key.
                name = place or (UNNAMED if naming_fields(kind) else str(key[0]) if key else None)
                part = by_fact.get(id(fact)) or (
                    None if name is None else by_name.get(subject_name(name))
                )
                named = FactKey(kind, place, key)
                about = named._replace(place=_place_in(part, place)) if part else named
                by_command = records.setdefault(about, {})
                record = by_command.setdefault(reading.command, FactRecord(reading, part, named))
                record.facts.append(fact)
        return records

    def _parts_by(self) -> tuple[dict[int, Part], dict[str, Part]]:
        by_fact: dict[int, Part] = {}
        by_name: dict[str, Part] = {}
        by_slot: dict[str, Part] = {}
        for part in self.parts:
            for view in (view for view in part.views if view.index.name == self.name):
                # Like cards share their parsed facts, so only one that names its part counts.
                matched = (fact for found in view.matched.values() for _, fact in found)
                by_fact |= {id(fact): part for fact in matched if fact.names()}
                # The ports of one cage share its name.
                names = (part.name, part.alias) if isinstance(part, PanelPort) else view.names
                by_name |= {name: part for name in names or () if name is not None}
                if isinstance(part, Card):
                    by_slot |= {name: part for name in view.slots.values() if not name.isdigit()}
        return by_fact, by_slot | by_name


def endpoints_of(site: Site) -> dict[str, EndpointFacts]:
    endpoints: dict[str, EndpointFacts] = {}
    for device in site.devices:
        parts = list(parts_of(device))
        for index in dict.fromkeys(view.index for each in (device, *parts) for view in each.views):
            endpoint = endpoints.setdefault(
                index.name, EndpointFacts(index.name, device, [], parts)
            )
            endpoint.indexes.append(index)
    return endpoints


def parts_of(device: Device) -> Iterator[Part]:
    for kind in (Card, Gpu, Node, Port):
        yield from device.parts(kind)[0]
    if isinstance(device, Server):
        yield from device.bare_ports
    if isinstance(device, Kubernetes):
        yield from device.nodes


def label_of(part: Part) -> str:
    return f"{part.noun} {part.name}"


def place_of(part: Part) -> str:
    """Where a part is. A new driver may rename a host's port, so its PCI function stands for it."""
    return f"port {part.pci}" if isinstance(part, CardPort) and part.pci else label_of(part)


@cache
def natures(kind: type[Fact]) -> Mapping[str, Nature | None]:
    """The fields that a kind of fact adds to Fact, each with its declared nature."""
    return {
        name: next((each for each in info.metadata if isinstance(each, Nature)), None)
        for name, info in kind.model_fields.items()
        if name not in Fact.model_fields
    }


@cache
def fields_of(kind: type[Fact], *wanted: Nature | None) -> tuple[str, ...]:
    """Its fields of these natures, without those that name its subject."""
    naming = naming_fields(kind)
    return tuple(n for n, nature in natures(kind).items() if nature in wanted and n not in naming)


@cache
def naming_fields(kind: type[Fact]) -> tuple[str, ...]:
    declared = natures(kind)
    return tuple(
        name
        for name in kind.named_by
        if name in declared and declared[name] not in (Nature.SERIAL, Nature.VOLATILE)
    )


def _place(fact: Fact, reading: Reading) -> str:
    """The name that a fact or its command line gives its subject; a PCI address if there is one."""
    own = (getattr(fact, name) for name in naming_fields(type(fact)))
    names = [*(str(name) for name in own if name is not None), *reading.values.values()]
    return next(filter(None, map(pci_address, names)), names[0] if names else "")


def _place_in(part: Part, named: str) -> str:
    """Where in a part a fact is: a card's functions stay apart, as do its ports in an iDRAC.

    A path below /dev/mst is one more name of the card itself.
    """
    is_further = isinstance(part, Card) and named not in ("", part.name) and "/" not in named
    return f"{place_of(part)} {named}" if is_further else place_of(part)
