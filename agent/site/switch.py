"""A switch and its ports."""

from dataclasses import dataclass, field

from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.network import Neighbour, Optic, Roce
from sitesweep.parsers.versions import Version
from sitesweep.site.device import Device
from sitesweep.site.value import NOT_STATED, Evidence, Known, Unread, Value

CUMULUS = "Cumulus Linux"
UNNAMED_NOS = "another NOS"
"""Of a proposed switch that is no Spectrum."""


@dataclass(kw_only=True, slots=True, eq=False)
class Port:
    name: str
    up: bool | None = None
    management: bool = False
    speed_mbps: int | None = None
    mtu: int | None = None
    mac: str | None = None
    flaps: int | None = None
    errors: int | None = None
    evidence: tuple[Evidence, ...] = ()
    optic: Known[Optic] | None = None
    neighbours: list[Known[Neighbour]] = field(default_factory=list)
    learned: list[Known[str]] = field(default_factory=list)
    """MACs that the switch has for this port, or for the bond that it is in."""


@dataclass(kw_only=True, eq=False)
class Switch(Device):
    product: Value[str] = NOT_STATED
    """As `parsers.network.Nos` names it."""
    version: Value[str] = NOT_STATED
    former_version: str | None = None
    """What it runs today, where a proposal changes that."""
    hostname: str | None = None
    host: str | None = None
    """Its address in the inventory."""
    macs: frozenset[str] = frozenset()
    """Its own: the chassis's and the ports'."""
    netq: Value[Version] | None = None
    """None where the platform has no such thing; likewise `roce`."""
    roce: Value[Roce] | None = None
    ports: list[Port] = field(default_factory=list)
    ports_unread: Unread | None = None
    """Why `ports` may lack members; likewise the next two, for the ports' lists."""
    neighbours_unread: Unread | None = None
    learned_unread: Unread | None = None
    observed_roles: dict[Role, tuple[Evidence, ...]] = field(default_factory=dict)
    """What its links prove that it serves."""
    second_hand: bool = False
    """We could not read its version, and have it from a neighbour."""

    @property
    def may_run_cumulus(self) -> bool:
        if isinstance(self.product, Known):
            return self.product.value == CUMULUS
        return self.planned or self.platform == "cumulus"

    @property
    def roles(self) -> tuple[Role, ...]:
        return tuple(r for r in Role if r in self.declared_roles or r in self.observed_roles)
