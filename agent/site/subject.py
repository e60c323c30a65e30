"""A subject is what a fact is about: a device, or a card, GPU, port or node of one."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar, Generic, Self, TypeVar, overload

from sitesweep.collectors.read import Want, want
from sitesweep.inputs.groups import distinct
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.network import Chassis, Neighbour, Optic
from sitesweep.site.index import FactIndex, FactView
from sitesweep.site.value import NOT_STATED, Absent, Evidence, Known, Unread, Value, preferred

F = TypeVar("F", bound=Fact)
T = TypeVar("T")
Where = str | Sequence[str]


@dataclass(kw_only=True, eq=False, repr=False)
class Subject:
    name: str
    """Its key, which is the same from one sweep to the next."""
    views: list[FactView] = field(default_factory=list)
    """One for each endpoint that tells of it. Joining two identities joins their views."""
    planned: bool = False
    """A proposal adds it; or, of a card, changes its firmware or mode."""
    count: int | None = 1
    """How many like it one line of a proposal stands for; None where that does not say."""
    _stated: dict[object, Value[Any]] = field(default_factory=dict, init=False)
    _cache: dict[object, Value[Any]] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}>"

    @overload
    def get(self, kind: type[F], /, **where: Where) -> Value[F]: ...
    @overload
    def get(self, kind: type[Fact], field: str, /, **where: Where) -> Value[Any]: ...
    def get(self, kind: type[Fact], field: str | None = None, /, **where: Where) -> Value[Any]:
        """A fact or one of its fields from the most direct source, with the others beside it."""
        return self.value(want(kind, field, **where))

    def all(self, kind: type[F], /, **where: Where) -> list[Known[F]]:
        """Every such fact that was read. `gap` says whether there may be more."""
        wanted = want(kind, **where)
        return [
            view.index.known(fact, reading, fact.line)
            for view in self.views_listing(wanted)
            for reading, fact in view.found(wanted)
        ]

    def facts(self, kind: type[F]) -> list[F]:
        """As `all`, but without their proof, which is most of its cost."""
        wanted = want(kind)
        return [fact for view in self.views_listing(wanted) for _, fact in view.found(wanted)]

    def gap(self, kind: type[Fact], /, **where: Where) -> Unread | None:
        """Why some facts of this kind may be missing. None if the list is complete."""
        wanted = want(kind, **where)
        for view in self.views_listing(wanted):
            if gap := view.gap(wanted):
                return gap
        lack = None if self.views else self.unasked(wanted)
        return lack if isinstance(lack, Unread) else None

    def every(self, kind: type[F]) -> Value[tuple[Known[F], ...]]:
        """The whole list of a kind of fact, which may be empty."""
        for view in self.views_listing(Want(kind)):
            for progress in view.attempts(Want(kind)):
                if gap := self.gap(kind):
                    return gap
                reading = progress.tried[-1]
                return view.index.known(tuple(self.all(kind)), reading, reading.facts[0].line)
        return self.unasked(Want(kind))

    def views_listing(self, wanted: Want) -> list[FactView]:
        """The views whose facts together make up a list."""
        return self.views

    def doubt(self, kind: type[Fact], reason: str, /, **where: Where) -> Unread:
        """An unread value, where facts of a kind were read and do not say enough."""
        for view in self.views:
            for read in view.reads(want(kind, **where)):
                return Unread(reason, view.index.name, read.commands[0].line)
        return Unread(reason)

    def value(self, wanted: Want) -> Value[Any]:
        return self.remembered(wanted, lambda _: self.value_read(wanted))

    def asks(self, wanted: Want) -> bool:
        """Whether any of its endpoints has a Read for it, or a proposal states it."""
        return wanted in self._stated or any(view.reads(wanted) for view in self.views)

    def unasked(self, wanted: Want) -> Absent | Unread:
        """The value of a fact that none of its endpoints has a Read for."""
        if self.planned:
            return NOT_STATED
        return Unread("sitesweep has no command that reads it on this platform", excused=True)

    def state(self, key: object, value: Value[Any]) -> None:
        """Overrule what was read, as a proposal does. `key` is a Want, or a SiteValue's key."""
        self._stated[key] = value
        self._cache.clear()

    def copied(self) -> Self:
        """A copy on which values can be stated, while this one keeps its own."""
        other = copy(self)
        other._stated, other._cache = dict(self._stated), dict(self._cache)
        return other

    def join(self, other: "Subject") -> None:
        self.views = [*self.views, *other.views]
        self._cache.clear()

    def remembered(self, key: object, work_out: Callable[[Self], Value[T]]) -> Value[T]:
        value = self._stated.get(key) or self._cache.get(key)
        if value is None:
            value = self._cache[key] = work_out(self)
        return value

    def disagreements(self) -> Iterator[tuple[str, Known[Any]]]:
        """Its named values on which two sources differ."""
        for name in self._site_values():
            if isinstance(value := getattr(self, name), Known) and value.disagreeing:
                yield name, value

    @classmethod
    @cache
    def _site_values(cls) -> list[str]:
        members = (item for base in reversed(cls.__mro__) for item in vars(base).items())
        return distinct(name for name, each in members if isinstance(each, SiteValue))

    def value_read(self, wanted: Want) -> Value[Any]:
        """What the endpoints say of it, whatever has been stated since."""
        views = self.views
        if views[1:]:
            # An endpoint that must give it outranks one that may: the iDRAC, for its own version.
            views = sorted(views, key=lambda view: all(r.optional for r in view.reads(wanted)))
        if found := [value for view in views for value in view.values(wanted)]:
            return preferred(found)
        lacks = [view.lack(wanted, each) for view in views for each in view.attempts(wanted)]
        return preferred(lacks) if lacks else self.unasked(wanted)


class SiteValue(Generic[T]):
    """An attribute that is worked out from its subject's facts. Setting it overrules them."""

    def __init__(self, work_out: Callable[[Any], Value[T]], key: Want | None = None) -> None:
        self._work_out, self.key = work_out, key or self

    @overload
    def __get__(self, subject: None, owner: type) -> Self: ...
    @overload
    def __get__(self, subject: Subject, owner: type) -> Value[T]: ...
    def __get__(self, subject: Subject | None, owner: type) -> "Self | Value[T]":
        return self if subject is None else self.of(subject)

    def __set__(self, subject: Subject, value: Value[T]) -> None:
        subject.state(self.key, value)

    def of(self, subject: Subject) -> Value[T]:
        return subject.remembered(self.key, self._work_out)


def read_as(_: type[T], kind: type[Fact], field: str | None = None) -> SiteValue[T]:
    """A short name for `get(kind, field)`, with its type."""
    wanted = Want(kind, field)
    return SiteValue(lambda subject: subject.value_read(wanted), wanted)


def concluded(method: Callable[[Any], Value[T]]) -> SiteValue[T]:
    """Make a SiteValue of a method that uses several facts. It is unread if nothing was read."""
    return SiteValue(lambda s: method(s) if s.views else s.unasked(Want(Fact)))


@dataclass(kw_only=True, eq=False, repr=False)
class Device(Subject):
    platform: str
    host: str | None = None
    """Its address in the inventory."""
    declared_roles: tuple[Role, ...] = ()
    owner: str | None = None
    sold_by: str | None = None

    model = read_as(str, Chassis, "model")
    serial = read_as(str, Chassis, "serial")

    @classmethod
    def swept(cls, index: FactIndex, **fields: Any) -> Self:
        """The device behind an endpoint, with what the inventory says of it."""
        endpoint = index.visit.endpoint
        return cls(
            name=endpoint.name,
            views=[FactView(index)],
            platform=index.platform.name,
            host=endpoint.host,
            declared_roles=endpoint.roles,
            owner=endpoint.owner,
            sold_by=endpoint.sold_by,
            **fields,
        )

    def parts(self, kind: "type[Part]") -> "tuple[Sequence[Part], Unread | None]":
        """Its parts of one kind, and why it may have more."""
        return (), None


@dataclass(kw_only=True, eq=False, repr=False)
class Part(Subject):
    noun: ClassVar[str]
    device: Device
    evidence: tuple[Evidence, ...] = ()
    """That it is there."""

    def unasked(self, wanted: Want) -> Absent | Unread:
        return NOT_STATED if self.planned and not self.views else self.device.unasked(wanted)


@dataclass(kw_only=True, eq=False, repr=False)
class Port(Part):
    """A switch's port or a card's."""

    noun = "port"
    neighbours: list[Known[Neighbour]] = field(default_factory=list)

    optic = read_as(Optic, Optic)


def device_of(subject: Subject) -> Subject:
    """The device that a part is in, or the device itself."""
    return subject.device if isinstance(subject, Part) else subject
