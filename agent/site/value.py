"""Each value of a Site is known, absent, or unread with a reason. There is no default."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from sitesweep.parsers.fact import Fact, Trouble
from sitesweep.parsers.versions import Version

T = TypeVar("T")
V = TypeVar("V", bound=Version)
T_co = TypeVar("T_co", covariant=True)


class Evidence(NamedTuple):
    file: str
    """Relative to the bundle."""
    line: int


class Basis(StrEnum):
    OBSERVED = "observed"
    SUPPLIED = "supplied"
    NEIGHBOUR = "second-hand"
    """What a device told its neighbour over LLDP."""
    INVENTORY = "inventory"
    PROPOSAL = "proposal"
    INFERRED = "inferred"


@dataclass(frozen=True, slots=True)
class Known(Generic[T_co]):
    value: T_co
    basis: Basis
    evidence: tuple[Evidence, ...] = ()
    source: str = ""
    """Where it was read, for a person: `ethtool -i eth0 on gpu01`."""
    others: "tuple[Known[T_co], ...]" = ()
    """Its other readings: earlier ones, and those of less direct sources."""
    sweeps_ago: int = 0
    """How many of the bundle's sweeps began after it was read."""
    at: datetime | None = None

    @property
    def disagreeing(self) -> "tuple[Known[T_co], ...]":
        return tuple(other for other in self.others if _differ(self.value, other.value))

    def saying(self, value: T) -> "Known[T]":
        """A value that follows from this one, with the same proof."""
        return Known(value, self.basis, self.evidence, self.source, (), self.sweeps_ago, self.at)

    def field(self: "Known[Fact]", name: str) -> "Known[Any]":
        """One field of a fact, with the line on which it stands."""
        evidence = tuple(Evidence(file, self.value.line_of(name)) for file, _ in self.evidence)
        value = getattr(self.value, name)
        return Known(value, self.basis, evidence, self.source, (), self.sweeps_ago, self.at)


@dataclass(frozen=True, slots=True)
class Absent:
    """A value that was looked for, and is not there."""

    reason: str
    evidence: tuple[Evidence, ...] = ()
    basis: Basis | None = None
    """Who says so where no line can: a proposal, or a command that printed nothing."""
    step: str | None = None
    """What a person can do, where nothing looked for it."""

    @property
    def looked_for(self) -> bool:
        """Whether anything looked for it. Nothing does for an iDRAC that is not listed."""
        return bool(self.evidence or self.basis)


@dataclass(frozen=True, slots=True)
class Unread:
    reason: str
    device: str | None = None
    command: str | None = None
    """The line on `device` that would settle it. None where only a person can answer."""
    needs_root: bool = False
    evidence: tuple[Evidence, ...] = ()
    trouble: Trouble | None = None
    excused: bool = False
    """The first release did not read this, so a rule that lacks it is "not checked"."""
    step: str | None = None
    """What a person can do about it, as a sentence, where no command would tell."""


Value: TypeAlias = Known[T] | Absent | Unread

NOT_STATED = Unread("the proposal does not say", step="Add it to the proposal.")


def not_given(what: str) -> Unread:
    """A value that a proposal leaves out. `what` names its key, as in "`count` for leaf"."""
    return Unread(f"the proposal gives no {what}", step=f"Add {what} to the proposal.")


def to_find_out(question: str) -> Unread:
    """A value that only a person can learn, such as "what is cabled to leaf01 swp1"."""
    return Unread(f"we cannot tell {question}", step=f"Find out {question}.")


def value_of(value: Value[T]) -> T | None:
    return value.value if isinstance(value, Known) else None


def in_scheme(value: Value[Any], scheme: type[V]) -> Value[V]:
    """Parse a value as a version of that scheme. It is unread if it does not parse."""
    if not isinstance(value, Known):
        return value
    readings = (
        (known, _version(scheme.parse, str(known.value))) for known in (value, *value.others)
    )
    if versions := [known.saying(version) for known, version in readings if version]:
        return preferred(versions)
    reason = f"the version '{value.value}' is in no form that can be compared ({value.source})"
    return Unread(reason, evidence=value.evidence)


@lru_cache(maxsize=1024)
def _version(parse: Callable[[str], V | None], text: str) -> Any:
    return parse(text)


def as_lack(value: Value[Any]) -> Unread:
    """A value that is not enough for a verdict, as one that was not read."""
    if isinstance(value, Absent):
        return Unread(value.reason, step=value.step)
    return value if isinstance(value, Unread) else Unread("")


def first_unread(*values: Value[Any] | None) -> Unread | None:
    return next((value for value in values if isinstance(value, Unread)), None)


def preferred(values: Iterable[Value[T]]) -> Value[T]:
    """The first known value, with the rest beside it; else the first unread; else absent."""
    values = list(values)
    known = [value for value in values if isinstance(value, Known)]
    if not known:
        return first_unread(*values) or values[0]
    if len(known) == 1:
        return known[0]
    rest = [each for k in known[1:] for each in (k.saying(k.value), *k.others)]
    return replace(known[0], others=(*known[0].others, *rest))


def _differ(one: object, other: object) -> bool:
    if isinstance(one, Fact) and isinstance(other, Fact):
        return one.contradicts(other)
    return one != other
