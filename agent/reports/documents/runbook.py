"""The upgrade runbook: a Plan, with like devices folded together."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sitesweep.catalog.entries import Procedure, Rule
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.network import CUMULUS
from sitesweep.reports.digest import Digest
from sitesweep.reports.folding import FindingGroup
from sitesweep.reports.wording import ranges
from sitesweep.rules.assessment import Assessment
from sitesweep.rules.owners import owner_of
from sitesweep.rules.server_versions import DOCA
from sitesweep.rules.switch_versions import NOS
from sitesweep.site.driver_source import cluster_of
from sitesweep.site.model import Peer
from sitesweep.site.value import Known
from sitesweep.upgrade.back_ends import Protected
from sitesweep.upgrade.change import KUBERNETES, MODE, OS, PROFILE, Change
from sitesweep.upgrade.goal import NOT_INSTALLED
from sitesweep.upgrade.paths import Impact
from sitesweep.upgrade.plan import Concern, Kind, Plan, Step, plan_upgrade

# Support rules that report something broken, which a window would make harder to find.
_FAULTS = ("card-missing", "bf3-aux-power", "k8s-ready", "rdma-not-allocatable")
_NETWORKS = {
    Peer.FABRIC: "the GPU fabric",
    Peer.NORTH_SOUTH: "the front-end network",
    Peer.FRONT_END: "the storage front end",
    Peer.MANAGED: "the management network",
}


@dataclass(frozen=True, slots=True)
class Line:
    """One change, on all the devices where it is the same."""

    change: Change
    where: str

    @property
    def verb(self) -> str:
        change = self.change
        is_release = re.match(r"\d|doca\d", change.before or "") and re.search(r"\d", change.after)
        if not is_release or change.component in (MODE, PROFILE, OS):
            return "Change"
        return "Downgrade" if change.is_downgrade else "Upgrade"

    @property
    def replaces(self) -> str | None:
        """The standalone driver that DOCA-Host takes the place of."""
        before = self.change.before or ""
        return before if self.change.component == DOCA and before.startswith("MLNX_") else None


def runbook_context(assessment: Assessment) -> dict[str, Any]:
    plan = plan_upgrade(assessment)
    book = Runbook(plan, assessment)
    return {"plan": plan, "book": book, "notices": plan.today.notices, "ids": ()}


class Runbook:
    """What the template asks of a Plan."""

    not_installed = NOT_INSTALLED

    def __init__(self, plan: Plan, assessment: Assessment) -> None:
        self._plan, self._site, self._catalog = plan, plan.today.site, assessment.catalog
        self._devices = {device.name: device for device in self._site.devices}
        self._servers = {server.name: server for server in self._site.servers}
        self.digest = Digest(plan.today)
        self.is_proposal = assessment.before is not None
        self.names = ranges
        self.about_stack = [] if self.is_proposal else assessment.about_stack

    @property
    def extent(self) -> str:
        """How many devices change: `2 switches and 8 hosts`."""
        nouns = {
            Kind.SWITCHES: partial(counted, noun="switch", plural="switches"),
            Kind.KUBERNETES: partial(counted, noun="Kubernetes cluster"),
            Kind.HOSTS: partial(counted, noun="host"),
        }
        by_kind = grouped(self._plan.steps, lambda step: step.kind).items()
        return listing(nouns[k](len({d for s in steps for d in s.devices})) for k, steps in by_kind)

    @property
    def risks(self) -> dict[str, list[int]]:
        """The numbers of the steps that have each kind of risk."""
        found: dict[str, list[int]] = {"lasting": [], "passing": [], "outage": [], "unproven": []}
        for number, step in enumerate(self._plan.steps, 1):
            broken = [concern for concern in step.concerns if concern.is_broken]
            impact = step.impact
            has = {
                "lasting": any(c.until is None for c in broken),
                "passing": any(c.until for c in broken),
                "outage": impact and (impact.cut_off or impact.separated),
                "unproven": (impact and impact.unseen)
                or any(not concern.objection.fails for concern in step.concerns),
            }
            for risk in filter(has.get, has):
                found[risk].append(number)
        return found

    @property
    def protected(self) -> list[tuple[str, Protected]]:
        alike = grouped(self._plan.protected, lambda each: replace(each, switch=""))
        worst_first = sorted(alike.items(), key=lambda item: not item[0].is_certain)
        return [(listing(each.switch for each in same), first) for first, same in worst_first]

    @property
    def refused(self) -> str:
        """The protected switches that the goal would change."""
        protected = {each.switch for each in self._plan.protected}
        return ranges(each.device for each in self._plan.left_out if each.device in protected)

    @property
    def has_targets(self) -> bool:
        stack = self._plan.today.stack
        return any(row.source == stack.source for row in self._plan.today.versions)

    @property
    def faults(self) -> list[FindingGroup]:
        failing = self.digest.failing
        return [g for g in failing if g.first.area == "health" or g.first.rule in _FAULTS]

    @property
    def unread(self) -> list[str]:
        return [device.name for device in self._plan.today.devices if device.status == "unread"]

    @property
    def overview(self) -> list[tuple[Line, list[int]]]:
        """Each change from its first version to its last, with the numbers of its steps."""
        numbered = ((n, c) for n, step in enumerate(self._plan.steps, 1) for c in step.changes)
        whole, numbers = [], {}
        for place, own in grouped(numbered, lambda pair: pair[1].place).items():
            whole.append(replace(own[-1][1], before=own[0][1].before))
            numbers[place] = [number for number, _ in own]
        return [
            (line, sorted({n for change in same for n in numbers[change.place]}))
            for line, same in self._folded(whole)
        ]

    def lines(self, changes: Iterable[Change]) -> list[Line]:
        return [line for line, _ in self._folded(changes)]

    def _folded(self, changes: Iterable[Change]) -> Iterator[tuple[Line, list[Change]]]:
        alike = grouped(changes, lambda c: (c.title, c.before, c.after, c.is_waiting, c.overwrites))
        for same in alike.values():
            by_device = grouped(same, lambda change: change.device)
            by_cards = grouped(by_device.values(), self._cards)
            for cards, owns in by_cards.items():
                devices = ranges(own[0].device for own in owns)
                each = " of each" if owns[1:] else ""
                line = Line(owns[0][0], f"{devices} ({cards}{each})" if cards else devices)
                yield line, [change for own in owns for change in own]

    def _cards(self, own: list[Change]) -> str:
        """Which of a host's cards these are: all of their family, or by name."""
        names = [change.card for change in own if change.card]
        if not names:
            return ""
        cards = self._servers[own[0].device].cards
        family = next(card.family for card in cards if card.name == names[0])
        if names[1:] and len(names) == sum(card.family == family for card in cards):
            return "both cards" if len(names) == 2 else f"all {len(names)} cards"
        return f"{'cards' if names[1:] else 'card'} {listing(names)}"

    def procedures(self, changes: Iterable[Change]) -> list[tuple[str, Procedure | str]]:
        """What each procedure covers, and the procedure; or whom to ask, where we know none."""
        by_procedure = grouped(changes, lambda c: self._procedure(c) or self._owner(c))
        return [(listing(c.title for c in own), each) for each, own in by_procedure.items()]

    def _owner(self, change: Change) -> str:
        component = self._catalog.components.get(change.component)
        if component is None or change.component == KUBERNETES:
            return "its vendor"
        return self._catalog.owners[owner_of(self._devices[change.device], component.owner)].path

    def _procedure(self, change: Change) -> Procedure | None:
        known, device = self._catalog.procedures, self._devices[change.device]
        if change.component == NOS and change.title != CUMULUS:
            return None
        if change.component == KUBERNETES and isinstance(device.model, Known):
            return None  # OpenShift has its own.
        name = DOCA if change.component == PROFILE else change.component
        return known.get(name) or (known.get("card-firmware") if change.is_firmware else None)

    def drains(self, step: Step) -> bool:
        """Whether some of its hosts are Kubernetes nodes."""
        return any(cluster_of(self._servers[name], self._site) for name in step.devices)

    def concerns(self, step: Step) -> list[tuple[Concern, str]]:
        """A step's concerns, each with its devices: failures first, and of those the new ones."""
        new = {(c.place, c.objection) for c in step.concerns if c.is_new}
        # An old failure that the step itself ends is no news.
        open_ones = (
            c
            for c in step.concerns
            if c.is_new or ((c.place, c.objection) not in new and not self._is_fixed_by(c, step))
        )
        alike = grouped(open_ones, lambda c: (c.place.rule, c.objection, c.is_broken, c.until))
        groups = sorted(alike.values(), key=lambda g: (not g[0].objection.fails, not g[0].is_new))
        return [(same[0], ranges(c.place.device for c in same)) for same in groups]

    def _is_fixed_by(self, concern: Concern, step: Step) -> bool:
        until = concern.until if concern.objection.fails else None
        return until is not None and self._plan.steps[until - 1] is step

    def cut_off(self, impact: Impact) -> list[tuple[str, str]]:
        by_network = grouped(impact.cut_off, lambda each: _network(each.network))
        return [(ranges(each.name for each in own), name) for name, own in by_network.items()]

    def reduced(self, impact: Impact) -> list[tuple[str, int, int, str]]:
        alike = grouped(impact.reduced, lambda a: (*impact.reduced[a], _network(a.network)))
        return [(ranges(each.name for each in own), *key) for key, own in alike.items()]

    def losing_rails(self, impact: Impact) -> str:
        losing = (*impact.cut_off, *impact.reduced)
        return ranges(each.name for each in losing if each.network is Peer.FABRIC)

    @property
    def left_out(self) -> list[tuple[str, str, str]]:
        alike = grouped(self._plan.left_out, lambda each: (each.what, each.reason))
        by_devices = grouped(
            alike.items(), lambda item: (ranges(each.device for each in item[1]), item[0][1])
        )
        return [
            (devices, "; ".join(what for (what, _), _ in own), reason)
            for (devices, reason), own in by_devices.items()
        ]

    @property
    def remaining(self) -> list[tuple[Rule, str]]:
        """The support rules that fail after the last step, each with its devices."""
        failing = (
            place
            for place, objections in self._plan.remaining.items()
            if place.rule not in _FAULTS and any(each.fails for each in objections)
        )
        return [
            (self._catalog.rules[rule], ranges(place.device for place in places))
            for rule, places in grouped(failing, lambda place: place.rule).items()
        ]


def _network(kind: Peer) -> str:
    return _NETWORKS.get(kind, "the network")
