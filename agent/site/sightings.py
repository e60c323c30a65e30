"""What LLDP shows at the far end of each port, under names that a cabling plan can be held to."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from sitesweep.parsers.facts.network import Neighbour, short_name
from sitesweep.site.card import CardPort
from sitesweep.site.directory import DEFAULT_NAMES, Directory
from sitesweep.site.model import Site
from sitesweep.site.subject import Device, Port
from sitesweep.site.switch import PanelPort, plain_name
from sitesweep.site.value import Evidence, Known

_KIND_AND_NUMBER = re.compile(r"([a-z]*)(\d.*)")


@dataclass(frozen=True, slots=True)
class NamedEnd:
    """A port of a device, listed or not. Two spellings of one port are equal."""

    device: str
    """The Site's name for it, else its short name. Empty if it names nobody."""
    port: str
    label: str = field(compare=False)
    listed: Device | None = field(compare=False)
    part: PanelPort | CardPort | None = field(compare=False)

    def __str__(self) -> str:
        return self.label


class Sighting(NamedTuple):
    far: NamedEnd
    evidence: tuple[Evidence, ...]
    description: str = ""
    """The far port's description, which a plan may give in place of its name."""


class Sightings:
    """The cables that LLDP shows, by each of their ends."""

    def __init__(self, site: Site) -> None:
        self._directory = Directory(site)
        self._by_name = {device.name.casefold(): device for device in site.devices}
        self._ports = {device: _by_spelling(device) for device in site.devices}
        self.seen: dict[NamedEnd, list[Sighting]] = defaultdict(list)
        """What each port is cabled to. A cable stands from both ends if either end heard it."""
        for device in site.devices:
            for port in device.parts(Port)[0]:
                for heard in port.neighbours if isinstance(port, Port) else ():
                    self._add(self._end(device, device.name, port.name), heard)

    def end(self, name: str, port: str) -> NamedEnd:
        """The end that a person means by these names."""
        if device := self._by_name.get(name.casefold()):
            return self._end(device, device.name, port)
        if known := self._directory.by_word(name):
            return self._end(known.device, known.node or known.device.name, port)
        return self._end(None, name, port)

    def _add(self, near: NamedEnd, heard: Known[Neighbour]) -> None:
        said = heard.value
        port, evidence = said.remote_port or "", heard.evidence
        if known := self._directory.of_neighbour(said):
            far = self._end(known.device, known.node or known.device.name, known.port or port)
            evidence += known.evidence
        else:
            far = self._end(None, said.name or "", port)
        self.seen[near].append(Sighting(far, evidence, plain_name(said.port_description or "")))
        if far.device and far.port:
            self.seen[far].append(Sighting(near, evidence))

    def _end(self, device: Device | None, name: str, port: str) -> NamedEnd:
        if device is None:
            key = "" if short_name(name) in DEFAULT_NAMES else short_name(name)
            return NamedEnd(key, plain_name(port), f"{name} {port}".strip(), None, None)
        part = self._ports[device].get(plain_name(port))
        port = part.name if part else port
        return NamedEnd(name, plain_name(port), f"{name} {port}".strip(), device, part)


def _by_spelling(device: Device) -> dict[str, PanelPort | CardPort]:
    """A device's ports by name, and by each other spelling that only one of them has."""
    ports = [p for p in device.parts(Port)[0] if isinstance(p, PanelPort | CardPort)]
    claims = defaultdict(list)
    for port in ports:
        for spelling in _other_spellings(port):
            claims[spelling].append(port)
    others = {spelling: owners[0] for spelling, owners in claims.items() if len(owners) == 1}
    return others | {plain_name(port.name): port for port in ports}


def _other_spellings(port: PanelPort | CardPort) -> set[str]:
    """A card port's PCI address; `Eth1/1` for `Ethernet1/1`, and `1s0` for `swp1s0`."""
    if isinstance(port, CardPort):
        return {port.pci, port.pci.removeprefix("0000:")} if port.pci else set()
    match = _KIND_AND_NUMBER.fullmatch(plain_name(port.name))
    if not match or port.management:
        return set()
    kind, number = match.groups()
    # Only on Cumulus Linux is the number in a name surely the one on the front panel.
    return {number} if kind == "swp" else {kind[:2] + number, kind[:3] + number}
