"""Finds the bad links of a site, and what they share that the sound ones do not."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from sitesweep.reports.case.far_ends import with_likely_far_ends
from sitesweep.reports.folding import failures_by_link
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.rules.health.link_counters import FLAPS, is_counted
from sitesweep.site.cables import Cable, End, cage_of
from sitesweep.site.card import Card, CardPort
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import value_of

TraitKind = Literal["cage", "card", "optic type", "host", "switch", "card firmware"]

HARDWARE_RULES = ("link-down", "link-flaps", "link-errors", "optic-levels", "link-speed")
"""The rules whose failure a bad part may cause, the most telling first."""

_FAULT = dict(zip(HARDWARE_RULES, ("drops", "drops", "drops", "light", "speed"), strict=True))
COUNTER_RULES = ("link-flaps", "link-errors")
# Our own judgement of when links that are not all bad still stand out.
_FEWEST_BAD, _LEAST_SHARE, _TIMES_THE_REST = 3, 0.25, 4


class Trait(NamedTuple):
    kind: TraitKind
    title: str


class Shared(NamedTuple):
    """A trait, with how many bad and sound links of the site have it."""

    trait: Trait
    bad: int
    sound: int


class Group(NamedTuple):
    """Bad links that likely have one cause; or one link that shares nothing with the others."""

    cables: tuple[Cable, ...]
    suspect: Shared | None


def card_of(end: End) -> Card | None:
    cards = end.device.cards if isinstance(end.device, Server) else ()
    return next((card for card in cards if end in card.ports), None)


def optic_type(end: End) -> str | None:
    optic = value_of(end.optic)
    if not (optic and optic.part_number):
        return None
    return " ".join(filter(None, (optic.vendor, optic.part_number)))


def traits_at(end: End) -> Iterator[Trait]:
    device = end.device.name
    if cage := cage_of(end):
        yield Trait("cage", f"cage {cage} of {device}")
    if card := card_of(end):
        yield Trait("card", f"the card at {card.name} in {device}")
        if firmware := value_of(card.running):
            yield Trait("card firmware", f"card firmware {firmware}")
    if name := optic_type(end):
        yield Trait("optic type", f"optics or cables of type {name}")
    if isinstance(end, PanelPort):
        yield Trait("switch", f"the switch {device}")
    elif isinstance(end, CardPort):
        yield Trait("host", f"the server {device}")
    else:
        yield Trait("host", f"the node {end.node.name}")


@dataclass(eq=False)
class LinkComparison:
    """The bad links of a site beside its sound ones."""

    site: Site
    failing: dict[Cable, list[Finding]]
    """Each link on which any rule fails, with those findings."""
    inferred: dict[Cable, str]
    """The links whose ends LLDP does not pair, each with the reason that we do."""

    @classmethod
    def of(cls, assessment: Assessment) -> "LinkComparison":
        site, inferred = with_likely_far_ends(assessment)
        return cls(site, failures_by_link(assessment.findings, site.cables), inferred)

    @cached_property
    def bad(self) -> dict[Cable, list[Finding]]:
        """The links on which a part may be at fault, the worst first."""
        found = {
            cable: sorted(own, key=lambda finding: HARDWARE_RULES.index(finding.rule))
            for cable, findings in self.failing.items()
            if (own := [finding for finding in findings if finding.rule in HARDWARE_RULES])
        }
        return dict(sorted(found.items(), key=lambda pair: HARDWARE_RULES.index(pair[1][0].rule)))

    @cached_property
    def sound(self) -> dict[Cable, None]:
        """Links that are up and not bad. Where counters show the fault, theirs must be read."""
        by_counters = any(f.rule in COUNTER_RULES for own in self.bad.values() for f in own)
        return dict.fromkeys(
            cable
            for cable in self.site.cables.all
            if cable not in self.bad
            and any(value_of(end.up) for end in cable.ends)
            and (not by_counters or any(is_counted(e, t) for e in cable.ends for t in FLAPS))
        )

    @cached_property
    def groups(self) -> list[Group]:
        """Every bad link in one group, the best explained first."""
        left, groups = dict.fromkeys(self.bad), []
        suspects = filter(self._stands_out, map(self._shared, self._bad_with))
        for suspect in sorted(suspects, key=_rank):
            cables = tuple(cable for cable in self._bad_with[suspect.trait] if cable in left)
            if len(cables) > max(1, suspect.bad / 2):
                groups.append(Group(cables, suspect))
                for cable in cables:
                    del left[cable]
        return [*groups, *(Group((cable,), None) for cable in left)]

    def shared_by(self, cables: Collection[Cable]) -> list[Shared]:
        """What all of these links have, the rarest among sound links first."""
        common = set.intersection(*(set(_traits(cable)) for cable in cables))
        return sorted(map(self._shared, common), key=lambda each: (each.sound, _rank(each)))

    def _shared(self, trait: Trait) -> Shared:
        return Shared(trait, len(self._bad_with.get(trait, ())), self._sound_with[trait])

    def _stands_out(self, shared: Shared) -> bool:
        other_bad, other_sound = len(self.bad) - shared.bad, len(self.sound) - shared.sound
        if shared.bad < 2 or not other_sound:
            return False
        share, of_the_rest = _share(shared), other_bad / (other_bad + other_sound)
        is_most = share >= max(_LEAST_SHARE, _TIMES_THE_REST * of_the_rest)
        # A slow link, a hot optic and a dead link on one server need not have one cause.
        faults = Counter(_FAULT[self.bad[cable][0].rule] for cable in self._bad_with[shared.trait])
        return not shared.sound or (max(faults.values()) >= _FEWEST_BAD and is_most)

    @cached_property
    def _bad_with(self) -> dict[Trait, list[Cable]]:
        found: dict[Trait, list[Cable]] = {}
        for cable in self.bad:
            for trait in _traits(cable):
                found.setdefault(trait, []).append(cable)
        return found

    @cached_property
    def _sound_with(self) -> Counter[Trait]:
        return Counter(trait for cable in self.sound for trait in _traits(cable))


def _traits(cable: Cable) -> dict[Trait, None]:
    return dict.fromkeys(trait for end in cable.ends for trait in traits_at(end))


def _share(shared: Shared) -> float:
    return shared.bad / (shared.bad + shared.sound or 1)


def _rank(shared: Shared) -> tuple[float, int, int, str]:
    """First the trait that explains the most links best; of equals, the smaller part."""
    kind, title = shared.trait
    return -shared.bad * _share(shared), -shared.bad, get_args(TraitKind).index(kind), title
