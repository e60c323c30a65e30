"""The index of facts: what each endpoint said, by kind and by subject, and why not the rest."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, TypeVar

from sitesweep.collectors.capture import Origin
from sitesweep.collectors.platform import Platform, precedence, reads_giving
from sitesweep.collectors.platforms import platform_named
from sitesweep.collectors.read import Attempt, Read, Slots, Want, attempt
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.collectors.sudoers import sudoers_line
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.fact import Fact, NoneFound, Problem, Trouble
from sitesweep.parsers.facts.host import pci_address
from sitesweep.site.value import Absent, Basis, Evidence, Known, Unread

F = TypeVar("F", bound=Fact)
T = TypeVar("T")
ReadFact = tuple[Reading, F]

EARLIER_RUN = "an earlier run of "
UNNAMED = ""
"""The name of a fact that names no subject."""
_SWEEPS_AGO = attrgetter("sweeps_ago")


class FactIndex:
    """The facts of one endpoint, the most direct source first."""

    def __init__(self, visit: Visit, platform: Platform) -> None:
        self.visit, self.name, self.readings = visit, visit.endpoint.name, visit.readings
        self.platform = platform
        self._stopped = self.platform.stopped(visit.readings)
        self._found: dict[type[Fact], list[ReadFact[Any]]] = {}
        self._sources: dict[str, str] = {}
        self._by_name: dict[type[Fact], dict[str, list[ReadFact[Any]]]] = {}
        self._earlier: dict[str, dict[tuple[object, ...], list[ReadFact[Any]]]] = {}

    def found(self, kind: type[F]) -> list[ReadFact[F]]:
        if kind not in self._found:
            rank = precedence(self.platform, kind)
            readings = sorted(self.readings.giving(kind), key=lambda each: rank[each.command])
            self._found[kind] = [(r, fact) for r in readings for fact in r.of(kind)]
        return self._found[kind]

    def rank_of(self, read_fact: ReadFact[Fact]) -> tuple[int, int]:
        reading, fact = read_fact
        return precedence(self.platform, type(fact))[reading.command], fact.line

    def by_name(self, kind: type[F]) -> dict[str, list[ReadFact[F]]]:
        if kind not in self._by_name:
            named = defaultdict(list)
            for read_fact in self.found(kind):
                reading, fact = read_fact
                names = (*fact.names(), *reading.values.values()) or (UNNAMED,)
                for name in set(map(subject_name, names)):
                    named[name].append(read_fact)
            self._by_name[kind] = dict(named)
        return self._by_name[kind]

    def earlier(self, reading: Reading, fact: F) -> list[ReadFact[F]]:
        """What the same line said of the same subject before, the latest first."""
        if not reading.earlier:
            return []
        if reading.line not in self._earlier:
            by_subject = self._earlier[reading.line] = defaultdict(list)
            for before in reading.earlier:
                for each in before.facts:
                    by_subject[type(each), *each.names()].append((before, each))
        return self._earlier[reading.line][type(fact), *fact.names()]

    def known(self, value: T, reading: Reading, line: int) -> Known[T]:
        source = self._sources.get(reading.line)
        if source is None:
            source = self._sources[reading.line] = f"{reading.line} on {self.name}"
        basis, evidence = _basis(reading), proof(reading, line)
        return Known(value, basis, evidence, source, (), reading.sweeps_ago, reading.at)

    def unread(self, progress: Attempt) -> Unread:
        """Why a Read did not give what was wanted, and which command would settle it."""
        telling = min(progress.tried, key=_how_little_it_tells, default=None)
        excused = progress.read.since is not None or progress.read.health
        if telling is None:
            return replace(self._never_asked(progress), excused=excused)
        problem = telling.problems[0] if telling.problems else None
        reason = f"{telling.line}: {problem.reason if problem else 'its output does not give it'}"
        if problem and problem.kind is Trouble.SUDO_REFUSED:
            user = self.visit.user or self.visit.endpoint.user
            rule = sudoers_line(telling.command, user, telling.values)
            reason += f". This sudoers line would help: {rule}"
        if self._stopped and progress.read is self.platform.reads[0]:
            reason = self._stopped
        return Unread(
            reason,
            self.name,
            telling.line,
            telling.command.needs_root,
            proof(telling, problem.line if problem and problem.line else 1),
            problem.kind if problem else None,
            excused,
        )

    def _never_asked(self, progress: Attempt) -> Unread:
        command = progress.next.command if progress.next else progress.read.commands[0]
        line = progress.next.line if progress.next else command.line
        reason = progress.refusal or self.visit.failure or self._stopped
        if not reason and self.visit.meant and progress.read.name not in self.visit.meant:
            reason = f"{line} was left out, as by --no-health"
        if not reason and command.opt_in:
            reason = f"{line} is sent only with --include {command.opt_in}"
        return Unread(reason or f"{line} was not captured", self.name, line, command.needs_root)


def indexes_of(visit: Visit) -> list[FactIndex]:
    """One index; or two, for an iDRAC whose Redfish replies were merged with racadm's output."""
    platform = platform_named(visit.platform)
    if not platform.redfish:
        return [FactIndex(visit, platform)]
    ways = {platform: Readings(), platform.redfish: Readings()}
    for reading in visit.readings:
        is_redfish = reading.command in platform.redfish.commands
        ways[platform.redfish if is_redfish else platform].add(reading)
    fruitful = [way for way, readings in ways.items() if any(r.facts for r in readings)]
    return [
        FactIndex(replace(visit, readings=ways[way]), way)
        for way in fruitful or [platform.over(visit.endpoint.transport)]
    ]


@dataclass(slots=True, eq=False)
class FactView:
    """What one endpoint says of one subject."""

    index: FactIndex
    names: tuple[str, ...] | None = None
    """Those by which facts name the subject. None for the whole device."""
    slots: Slots = field(default_factory=dict)
    """How a command line names it."""
    matched: dict[type[Fact], list[ReadFact[Any]]] = field(default_factory=dict)
    """Further facts, which took more than a name to place."""
    unlisted: str = "it does not list this one"
    """What to say of a listing that leaves the subject out."""

    def found(self, wanted: Want) -> list[ReadFact[Any]]:
        if self.names is None:
            found = self.index.found(wanted.kind)
        else:
            by_name = self.index.by_name(wanted.kind)
            groups = [by_name[name] for name in self.names if name in by_name]
            groups += filter(None, [self.matched.get(wanted.kind)])
            found = groups[0] if len(groups) == 1 else self._merged(groups)
        return [pair for pair in found if wanted.fits(pair[1])] if wanted.where else found

    def values(self, wanted: Want) -> list[Known[Any]]:
        """The wanted value from each reading that has it, the latest sweep's first."""
        values: dict[int, Known[Any]] = {}
        for latest, last_fact in self.found(wanted):
            if id(latest) in values or not (known := self._known(wanted, latest, last_fact)):
                continue
            values[id(latest)] = known
            for reading, fact in self.index.earlier(latest, last_fact):
                if wanted.fits(fact) and (known := self._known(wanted, reading, fact)):
                    before = replace(known, source=EARLIER_RUN + known.source)
                    values.setdefault(id(reading), before)
        return sorted(values.values(), key=_SWEEPS_AGO)

    def _known(self, wanted: Want, reading: Reading, fact: Fact) -> Known[Any] | None:
        value = getattr(fact, wanted.field) if wanted.field else fact
        if value is None:
            return None
        return self.index.known(value, reading, fact.line_of(wanted.field or ""))

    def reads(self, wanted: Want) -> list[Read]:
        giving = reads_giving(self.index.platform, wanted)
        return [read for read in giving if read.applies(self.index.readings)]

    def attempts(self, wanted: Want) -> list[Attempt]:
        """The progress of each Read that gives it; for a whole device, card by card."""
        readings = self.index.readings
        return [
            attempt(read, slots, readings)
            for read in self.reads(wanted)
            for slots in (list(read.each(readings)) if self.names is None else []) or [self.slots]
        ]

    def gap(self, wanted: Want) -> Unread | None:
        """Why its list of such facts may lack some."""
        for progress in self.attempts(wanted):
            if not (progress.settled and progress.tried[-1].whole):
                return self.index.unread(progress)
        return None

    def lack(self, wanted: Want, progress: Attempt) -> Absent | Unread:
        """Why there is no such fact: absent where the device shows that there is none."""
        if progress.settled:
            reading = progress.tried[-1]
            for nothing in reading.of(NoneFound):
                return Absent(f"no {nothing.what}", proof(reading, nothing.line), _basis(reading))
            is_listed = wanted.where and wanted.kind is progress.read.wants[0].kind
            if is_listed and reading.whole and not self.found(wanted):
                names = " or ".join(name for _, values in wanted.where for name in values)
                return Absent(f"no {names}", proof(reading, reading.facts[0].line))
        if self.names is not None:
            progress = self._narrowed(progress, wanted.kind)
        return self.index.unread(progress)

    def answered_in_full(self, wanted: Want) -> bool:
        """Whether every command that could give it has answered, with the fact or without."""
        no_answer = (Trouble.NOT_CAPTURED, Trouble.CUT_SHORT)
        return all(
            progress.next is None
            and not any(p.kind in no_answer for r in progress.tried for p in r.problems)
            for progress in (self._narrowed(each, wanted.kind) for each in self.attempts(wanted))
        )

    def _merged(self, groups: list[list[ReadFact[Any]]]) -> list[ReadFact[Any]]:
        once = {(id(reading), id(fact)): (reading, fact) for g in groups for reading, fact in g}
        return sorted(once.values(), key=self.index.rank_of)

    def _narrowed(self, progress: Attempt, kind: type[Fact]) -> Attempt:
        """The attempt with only those problems of a listing that explain this subject."""
        found, tried = self.found(Want(kind)), []
        for reading in progress.tried:
            if reading.command.slots or not reading.of(kind):
                tried.append(reading)
                continue
            own = [fact for source, fact in found if source is reading]
            names = {name for fact in own for name in fact.names()}.union(self.names or ())
            starts = tuple(f"{name}: " for name in names)
            problems = [
                problem
                for problem in reading.problems
                if problem.reason.startswith(starts)
                or (problem.kind is Trouble.CUT_SHORT and not own)
            ]
            is_fallback = progress.next and progress.next.command is progress.read.commands[0]
            if not (own or is_fallback):
                problems.append(Problem(self.unlisted, Trouble.NOT_LISTED))
            if own or problems:
                tried.append(replace(reading, problems=tuple(problems)))
        return replace(progress, tried=tuple(tried))


def subject_name(name: str) -> str:
    """A name as the index keeps it. Every PCI function of a card or GPU names the one slot."""
    pci = pci_address(name)
    return pci[:-2] if pci else name


def proof(reading: Reading, line: int) -> tuple[Evidence, ...]:
    return (Evidence(reading.file, line),) if reading.file else ()


def _basis(reading: Reading) -> Basis:
    return Basis.SUPPLIED if reading.origin is Origin.SUPPLIED else Basis.OBSERVED


def _how_little_it_tells(reading: Reading) -> int:
    """A sort key for failed readings: a refusal first, a missing tool later, silence last."""
    if not reading.problems:
        return 3
    kind = reading.problems[0].kind
    if kind is Trouble.SUDO_REFUSED:
        return 0
    return 2 if kind in (Trouble.NOT_INSTALLED, Trouble.UNKNOWN_COMMAND, Trouble.NOT_LISTED) else 1
