"""What the support rules have against each state of the site on the way."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sitesweep.catalog.model import Catalog
from sitesweep.rules.assessment import Finding
from sitesweep.rules.findings import checked
from sitesweep.rules.rule import Result, all_rules
from sitesweep.site.model import Site
from sitesweep.site.subject import Part, device_of

DOCA_RULES = ("doca-cycle",)
KUBERNETES_RULES = ("k8s-window", "ofed-driver-tag")
_NOT_READ = "The site report says why it was not read. Read it before the window."


class Place(NamedTuple):
    rule: str
    device: str
    part: str | None


class Objection(NamedTuple):
    """A rule's failure or unknown."""

    fails: bool
    """Else it is unknown."""
    summary: str
    source: str | None
    step: str | None
    """What would settle an unknown, where a person can do it."""


Objections = dict[Place, list[Objection]]


@dataclass(frozen=True)
class Judge:
    catalog: Catalog
    accepted: frozenset[tuple[str, str, str]]
    """The rule, device and summary of each failure that a recorded decision covers."""

    @classmethod
    def of(cls, catalog: Catalog, findings: Iterable[Finding]) -> "Judge":
        accepted = (f for f in findings if f.accepted)
        return cls(catalog, frozenset((f.rule, d, f.summary) for f in accepted for d in f.devices))

    def objections(self, site: Site, rules: Iterable[str] = ()) -> Objections:
        """What fails or is unknown, by these rules or else by every support rule."""
        entries, objections = self.catalog.rules, Objections()
        for rule in rules or (name for name in entries if entries[name].area == "support"):
            function = all_rules()[rule]
            for result in checked(function(site, self.catalog), entries[rule]):
                for subject in result.subjects if result.outcome != "pass" else ():
                    is_part = isinstance(subject, Part)
                    device = device_of(subject)
                    if (rule, device.name, result.summary) in self.accepted:
                        continue
                    place = Place(rule, device.name, subject.name if is_part else None)
                    objections.setdefault(place, []).append(_objection(result))
        return objections


def _objection(result: Result) -> Objection:
    lack = result.because
    step = lack.step or (_NOT_READ if lack.command else None) if lack else None
    return Objection(result.outcome == "fail", result.summary, result.details.get("source"), step)


def failures(objections: Objections, place: Place) -> int:
    return sum(objection.fails for objection in objections.get(place, ()))
