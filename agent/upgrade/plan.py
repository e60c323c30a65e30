"""Puts a window's changes in steps, and judges the site after each of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import product

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.rules.assessment import Assessment
from sitesweep.rules.back_ends import back_end_switches
from sitesweep.rules.server_versions import DOCA
from sitesweep.rules.switch_versions import NOS
from sitesweep.site.model import Site
from sitesweep.site.value import Absent
from sitesweep.upgrade.back_ends import Protected, protected_switches
from sitesweep.upgrade.change import DRIVER_TAG, PROFILE, Change, LeftOut, changed, nodes_of
from sitesweep.upgrade.goal import Goal
from sitesweep.upgrade.hosts import host_batches
from sitesweep.upgrade.kubernetes import route
from sitesweep.upgrade.objections import (
    DOCA_RULES,
    KUBERNETES_RULES,
    Judge,
    Objection,
    Objections,
    Place,
    failures,
)
from sitesweep.upgrade.paths import Impact, Network
from sitesweep.upgrade.to_proposal import to_proposal
from sitesweep.upgrade.to_stack import to_stack

_PROTECTED = "No step changes a switch that carries, or may carry, a PowerScale back end."
_NO_STEP = "We have no step for this kind of change. Plan it with its vendor."
_TO_BE_BACK_END = "The proposal makes it a back-end switch."


class Kind(StrEnum):
    SWITCHES = auto()
    KUBERNETES = auto()
    HOSTS = auto()


@dataclass(slots=True)
class Concern:
    """A support rule that does not pass after an action."""

    place: Place
    objection: Objection
    is_new: bool
    """The action makes it so."""
    until: int | None = None
    """The number of the step that ends it. None if none does."""

    @property
    def is_broken(self) -> bool:
        return self.is_new and self.objection.fails

    def is_over(self, later: Objections) -> bool:
        return not (failures(later, self.place) if self.objection.fails else self.place in later)


@dataclass(slots=True)
class Action:
    """Changes that are made together. The site is judged after each Action."""

    changes: list[Change]
    concerns: list[Concern] = field(default_factory=list)
    power_cycle: bool = False
    """A full power cycle ends it."""


@dataclass(slots=True)
class Step:
    """One batch of devices. A sweep and a diff follow it."""

    kind: Kind
    actions: list[Action]
    impact: Impact | None = None
    """Of switches that restart."""

    @property
    def changes(self) -> list[Change]:
        return [change for action in self.actions for change in action.changes]

    @property
    def devices(self) -> list[str]:
        return distinct(change.device for change in self.changes)

    @property
    def concerns(self) -> list[Concern]:
        return [concern for action in self.actions for concern in action.concerns]


@dataclass(frozen=True, slots=True)
class Plan:
    today: Assessment
    protected: list[Protected]
    steps: list[Step]
    left_out: list[LeftOut]
    remaining: Objections
    """What the support rules say after the last step."""


def plan_upgrade(assessment: Assessment) -> Plan:
    """Plan the way to the validated stack; or, for a proposal on a swept site, to that proposal."""
    today, catalog = assessment.before or assessment, assessment.catalog
    if not today.site.coverage:
        raise InputError("a runbook starts from a swept site: add --on BUNDLE")
    goal = to_proposal(today, assessment) if assessment.before else to_stack(today)
    protected = protected_switches(today.site, catalog)
    if assessment.before:
        for switch in back_end_switches(assessment.site):
            if not (switch.planned or switch.name in protected):
                protected[switch.name] = Protected(switch.name, True, _TO_BE_BACK_END)
    wanted, goal.changes = goal.changes, []
    for change in wanted:
        goal.add(change, _PROTECTED if change.device in protected else None)
    judge = Judge.of(catalog, [*today.findings, *assessment.findings])
    walk = _Walk(today.site, judge.objections(today.site), judge, [])
    walk.take(_switch_steps(today.site, goal))
    # The driver comes before the firmware. A container goes only once the hosts have their own.
    hosts_first = any(isinstance(change.value, Absent) for change in goal.changes)
    best = walk.through_hosts(goal, hosts_first)
    if best.breaks and not hosts_first and any(c.component == DRIVER_TAG for c in goal.changes):
        best = min(best, walk.through_hosts(goal, True), key=lambda each: each.breaks)
    best.note_when_concerns_end()
    # An overlay may pin what no kind of step covers, such as OneFS.
    placed = {change.place for step in best.steps for change in step.changes}
    for change in [each for each in goal.changes if each.place not in placed]:
        goal.add(change, _NO_STEP)
    return Plan(today, list(protected.values()), best.steps, goal.left_out, best.objections)


def _switch_steps(site: Site, goal: Goal) -> Iterator[Step]:
    by_switch: dict[str, list[Change]] = {switch.name: [] for switch in site.switches}
    for change in goal.changes:
        by_switch.get(change.device, []).append(change)
    restarting = [name for name, own in by_switch.items() if any(c.component == NOS for c in own)]
    network = Network(site)
    for batch in network.batches(restarting):
        changes = [change for name in batch for change in by_switch.pop(name)]
        yield Step(Kind.SWITCHES, [Action(changes)], network.impact(batch))
    if packages := [change for own in by_switch.values() for change in own]:
        yield Step(Kind.SWITCHES, [Action(packages)])


def _kubernetes_steps(site: Site, goal: Goal, judge: Judge) -> Iterator[Step]:
    for cluster in site.kubernetes:
        own = [change for change in goal.changes if change.device == cluster.name]
        for move in route(cluster, own, goal.may_rise.get(cluster.name, ()), judge):
            yield Step(Kind.KUBERNETES, [Action([change]) for change in move])


def _host_steps(site: Site, goal: Goal, judge: Judge) -> Iterator[Step]:
    hosts = {server.name for server in site.servers}
    for stages in host_batches(site, [c for c in goal.changes if c.device in hosts], judge):
        on_cards = [any(change.needs_power_cycle for change in stage) for stage in stages]
        # A BFB and the firmware that follows it share one power cycle.
        cycles = (
            now and not then for now, then in zip(on_cards, [*on_cards[1:], False], strict=True)
        )
        yield Step(
            Kind.HOSTS, [Action(s, power_cycle=c) for s, c in zip(stages, cycles, strict=True)]
        )


@dataclass
class _Walk:
    """The site as the steps so far leave it."""

    site: Site
    objections: Objections
    judge: Judge
    steps: list[Step]
    states: list[Objections] = field(default_factory=list)
    """The objections after each action."""

    @property
    def breaks(self) -> int:
        return sum(concern.is_broken for step in self.steps for concern in step.concerns)

    def through_hosts(self, goal: Goal, hosts_first: bool) -> "_Walk":
        """A longer walk, with the steps of Kubernetes and of the hosts."""
        walk = _Walk(self.site, self.objections, self.judge, [*self.steps], [*self.states])
        for steps_of in (_kubernetes_steps, _host_steps)[:: -1 if hosts_first else 1]:
            walk.take(steps_of(walk.site, goal, self.judge))
        return walk

    def take(self, steps: Iterator[Step]) -> None:
        for step in steps:
            for action in step.actions:
                self.site = changed(self.site, action.changes, self.judge.catalog)
                before, self.objections = self.objections, self.judge.objections(self.site)
                watched = set(_watched(step, action, self.site))
                action.concerns = list(_concerns(before, self.objections, watched))
                self.states.append(self.objections)
            self.steps.append(step)

    def note_when_concerns_end(self) -> None:
        numbered = [(n, action) for n, step in enumerate(self.steps, 1) for action in step.actions]
        for index, (_, action) in enumerate(numbered):
            for concern in action.concerns:
                later = zip(numbered[index:], self.states[index:], strict=True)
                concern.until = next((n for (n, _), at in later if concern.is_over(at)), None)


def _watched(step: Step, action: Action, site: Site) -> Iterator[tuple[str, str]]:
    """The rules that the order of this action rests on, each with its device."""
    for change in action.changes:
        if step.kind is Kind.KUBERNETES:
            yield from product(KUBERNETES_RULES, [change.device])
        if change.component == DRIVER_TAG:
            yield from product(DOCA_RULES, (node.name for node in nodes_of(change.device, site)))
        elif change.needs_power_cycle or change.component in (DOCA, PROFILE):
            yield from product(DOCA_RULES, [change.device])
        elif change.component == "bios":
            yield "bf3-no-memory", change.device


def _concerns(
    before: Objections, after: Objections, watched: set[tuple[str, str]]
) -> Iterator[Concern]:
    """What an action makes worse, and what is still open by the watched rules."""
    for place, objections in after.items():
        is_broken = failures(after, place) > failures(before, place)
        for objection in objections:
            is_new = is_broken and objection not in before.get(place, ())
            is_new = is_new if objection.fails else place not in before
            if is_new or place[:2] in watched:
                yield Concern(place, objection, is_new)
