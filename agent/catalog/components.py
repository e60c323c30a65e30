"""A component is a row of the version table: which fact gives it, and how its versions read."""

from collections.abc import Iterator
from functools import cache, cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from sitesweep.catalog.spellings import Words
from sitesweep.collectors.card_families import families
from sitesweep.collectors.platform import DeviceKind, Platform, reads_giving
from sitesweep.collectors.platforms import all_platforms
from sitesweep.collectors.read import Read, Want, want
from sitesweep.inputs.errors import suggestion
from sitesweep.inputs.forms import Form, one_of
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.host import Bfb
from sitesweep.parsers.versions import Doca, DriverTag, Firmware, Packaged, Semver, Series, Version

SubjectKind = Literal["switch", "server", "card", "gpu", "cluster", "kubernetes"]
Scheme = Literal["dotted", "package", "firmware", "doca", "semver", "driver-tag"]
Listed = Literal["always", "unless-absent", "on-fabric"]

_SCHEMES = dict(
    zip(get_args(Scheme), (Version, Packaged, Firmware, Doca, Semver, DriverTag), strict=True)
)
_READ_ON = {
    "switch": DeviceKind.SWITCH,
    "cluster": DeviceKind.STORAGE,
    "kubernetes": DeviceKind.KUBERNETES,
}
_FAMILY = "{family}"


class Component(Form):
    title: str
    subject: Annotated[SubjectKind, one_of("subject", get_args(SubjectKind))]
    family: str | None = None
    """Of a card: only those of this family."""
    fact: str
    field: str = "version"
    where: dict[str, Words] = Field(default_factory=dict)
    """Fields of the fact, each with the values that it may have."""
    scheme: Annotated[Scheme, one_of("scheme", get_args(Scheme))] = "dotted"
    owner: str
    fabric_only: bool = False
    """Its pin holds only for a device that is on the fabric of the stack row."""
    listed: Annotated[Listed, one_of("listed", get_args(Listed))] = "always"
    """When it has a row though no version was found."""
    absent: str | None = None
    """What to say where the device has none."""

    @cached_property
    def wanted(self) -> Want:
        return want(_facts_read(self.subject)[self.fact], self.field, **self.where)

    @property
    def version_type(self) -> type[Version]:
        return _SCHEMES[self.scheme]

    def pin(self, text: str) -> Version:
        """Parse a stack row's text as a version. Raises ValueError if it is not one."""
        return _pin(self.scheme, text)

    def faults(self) -> Iterator[tuple[str, str]]:
        """Each wrong key, with the cause. A wrong key means that nothing would be read."""
        facts = _facts_read(self.subject)
        if self.family and self.family not in families():
            yield "family", f"unknown family '{self.family}': {suggestion(self.family, families())}"
        if self.fact not in facts:
            hint = suggestion(self.fact, facts)
            yield "fact", f"no command reads a fact '{self.fact}' of a {self.subject}: {hint}"
            return
        fields = [name for name in facts[self.fact].model_fields if name not in Fact.model_fields]
        for key, name in (("field", self.field), *(("where", name) for name in self.where)):
            if name not in fields:
                yield key, f"a {self.fact} has no field '{name}': {suggestion(name, fields)}"
                return
        if not any(reads_giving(each, self.wanted) for each in _platforms(self.subject)):
            which = " ".join(value for values in self.where.values() for value in values)
            yield "where", f"no command reads the {self.field} of {which or self.fact}"


def by_family(components: dict[str, Any]) -> dict[str, Any]:
    """The shipped entries, with one for each card family in place of the `{family}` entry."""
    expanded = {}
    for name, entry in components.items():
        if _FAMILY not in name:
            expanded[name] = entry
            continue
        for family in families().values():
            own = {"family": family.id, "title": entry["title"].replace(_FAMILY, family.title)}
            expanded[name.replace(_FAMILY, family.id)] = entry | own
    return expanded


def _platforms(subject: str) -> list[Platform]:
    return [
        each for each in all_platforms() if each.kind is _READ_ON.get(subject, DeviceKind.SERVER)
    ]


@cache
def _facts_read(subject: str) -> dict[str, type[Fact]]:
    reads = (read for platform in _platforms(subject) for read in platform.reads)
    return {
        given.kind.__name__: given.kind
        for read in reads
        for given in read.wants
        if subject not in ("card", "gpu") or _can_be_of_a_part(given.kind, read)
    }


def _can_be_of_a_part(kind: type[Fact], read: Read) -> bool:
    """Whether the fact, or its command line, can name a card or GPU. A BFB is read on the card."""
    names_it = not kind.model_fields.keys().isdisjoint(kind.named_by)
    return names_it or kind is Bfb or any(command.slots for command in read.commands)


@cache
def _pin(scheme_name: str, text: str) -> Version:
    scheme = _SCHEMES[scheme_name]
    pin = scheme.parse(text) or Series.parse(text) or scheme(text)
    if text == f"{pin}000":
        pin.text = text  # A pin shows as its row spells it: 3.3.0-088000.
    return pin
