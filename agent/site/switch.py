"""A switch and its ports."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.links import OpticLevel, PortCounters
from sitesweep.parsers.facts.network import (
    CUMULUS,
    BondMember,
    Chassis,
    Hostname,
    LearnedMac,
    Neighbour,
    Nos,
    Optic,
    Roce,
    SwitchPort,
)
from sitesweep.site.index import FactIndex, FactView
from sitesweep.site.subject import Device, Part, Port, read_as
from sitesweep.site.value import Evidence, Known, Unread, value_of

UNNAMED_NOS = "another NOS"
"""Of a proposed switch that is no Spectrum."""

_MANAGEMENT = re.compile(r"eth\d|mgmt|Management")


@dataclass(kw_only=True, eq=False, repr=False)
class PanelPort(Port):
    """A front-panel or management port of a switch."""

    management: bool = False
    alias: str | None = None
    learned: list[Known[str]] = field(default_factory=list)
    """MACs that the switch has for this port, or for the bond that it is in."""

    up = read_as(bool, SwitchPort, "up")
    speed_mbps = read_as(int, SwitchPort, "speed_mbps")


@dataclass(kw_only=True, eq=False, repr=False)
class Switch(Device):
    hostname: str | None = None
    macs: frozenset[str] = frozenset()
    """Its own: the chassis's and the ports'."""
    ports: list[PanelPort] = field(default_factory=list)
    ports_unread: Unread | None = None
    """Why `ports` may lack members; likewise the next two, for the ports' lists."""
    neighbours_unread: Unread | None = None
    learned_unread: Unread | None = None
    observed_roles: dict[Role, tuple[Evidence, ...]] = field(default_factory=dict)
    """What its links prove that it serves."""
    former_version: str | None = None
    """What it runs today, where a proposal changes that."""
    second_hand: bool = False
    """We could not read its version, and have it from a neighbour."""

    product = read_as(str, Nos, "product")
    version = read_as(str, Nos, "version")
    roce = read_as(Roce, Roce)

    def parts(self, kind: type[Part]) -> tuple[Sequence[Part], Unread | None]:
        return (self.ports, self.ports_unread) if issubclass(PanelPort, kind) else ((), None)

    @property
    def may_run_cumulus(self) -> bool:
        if isinstance(self.product, Known):
            return self.product.value == CUMULUS
        return self.planned or self.platform == "cumulus"

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(r for r in Role if r in self.declared_roles or r in self.observed_roles)


def plain_name(port: str) -> str:
    """A port's name in the form in which two devices' spellings of it are compared."""
    return "".join(port.casefold().split())


def swept_switch(index: FactIndex) -> Switch:
    switch = Switch.swept(index)
    switch.hostname = value_of(switch.get(Hostname, "name"))
    macs = [box.mac for box in index.readings.facts(Chassis)]
    macs += [port.mac for port in index.readings.facts(SwitchPort)]
    switch.macs = frozenset(filter(None, macs))
    switch.ports = _Ports(switch, index).in_order()
    switch.ports_unread = switch.gap(SwitchPort)
    switch.neighbours_unread = switch.gap(Neighbour)
    switch.learned_unread = switch.gap(LearnedMac)
    return switch


class _Ports:
    """Joins the names that a switch's tables give its ports: aliases, bonds and cages."""

    def __init__(self, switch: Switch, index: FactIndex) -> None:
        self._switch, self._index = switch, index
        self._by_name: dict[str, PanelPort] = {}
        self._aliases: dict[str, str] = {}
        self._members: dict[str, list[str]] = defaultdict(list)
        for known in switch.all(SwitchPort):
            if (listed := known.value).name not in self._by_name:
                self._add(listed.name, listed.management, listed.alias).evidence = known.evidence
                if listed.bond:
                    self._members[listed.bond].append(listed.name)
        for member in index.readings.facts(BondMember):
            self._members[member.bond].append(member.port)
        self._add_neighbours()
        self._add_learned()
        named = {name for port in self._by_name.values() for name in port.views[0].names or ()}
        # Pasted counters may be all that names a port.
        for kind in (Optic,) if switch.all(SwitchPort) else (Optic, OpticLevel, PortCounters):
            for name in index.by_name(kind):
                if name and name not in named:
                    self._named(name)

    def in_order(self) -> list[PanelPort]:
        """The ports in natural order: swp2 before swp10."""
        return sorted(
            self._by_name.values(),
            key=lambda port: [
                p.zfill(9) if p.isdigit() else p for p in re.split(r"(\d+)", port.name)
            ],
        )

    def _add(self, name: str, management: bool, alias: str | None = None) -> PanelPort:
        # A transceiver is listed by its cage, which swp1s0 and swp1s1 share.
        cage = re.sub(r"(?<=\d)s\d+$", "", name)
        view = FactView(self._index, tuple(dict.fromkeys(filter(None, (name, alias, cage)))))
        port = PanelPort(
            name=name, device=self._switch, views=[view], management=management, alias=alias
        )
        self._by_name[name] = port
        if alias:
            self._aliases[alias] = name
        return port

    def _named(self, name: str) -> PanelPort:
        """The port of that name. It is added if the table of ports lacks it."""
        port = self._by_name.get(name) or self._by_name.get(self._aliases.get(name, name))
        return port or self._add(name, bool(_MANAGEMENT.match(name)))

    def _add_neighbours(self) -> None:
        """Give each port its neighbours. Of two reports of one neighbour, the fuller is kept."""
        heard = self._switch.all(Neighbour)
        heard.sort(key=lambda k: (k.value.chassis_mac is None, k.value.description is None))
        for known in heard:
            port = self._named(known.value.port)
            if not any(_same(other.value, known.value) for other in port.neighbours):
                port.neighbours.append(known)

    def _add_learned(self) -> None:
        seen: set[tuple[str, str]] = set()
        for known in self._switch.all(LearnedMac):
            entry = known.value
            # A bond whose members are unknown stands as a port itself.
            for port in map(self._named, self._members.get(entry.port) or [entry.port]):
                if (port.name, entry.mac) not in seen:
                    seen.add((port.name, entry.mac))
                    port.learned.append(known.saying(entry.mac))


def _same(one: Neighbour, other: Neighbour) -> bool:
    """Whether two reports are of one neighbour. Default names repeat, so a MAC comes first."""
    for name in ("port_mac", "chassis_mac", "name", "remote_port"):
        ours, theirs = getattr(one, name), getattr(other, name)
        if ours and theirs:
            return bool(ours == theirs)
    return False
