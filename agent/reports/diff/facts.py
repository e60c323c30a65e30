"""Compares every fact of an endpoint in two sweeps, each as its own fields declare."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal

from sitesweep.collectors.command import Command
from sitesweep.collectors.read import attempts
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.fact import Fact, Nature, NoneFound
from sitesweep.reports.diff import words
from sitesweep.reports.diff.change import ANOTHER_COMMAND, Blank, Change, State, compared
from sitesweep.reports.diff.counters import Rise, rises
from sitesweep.reports.diff.records import (
    EndpointFacts,
    FactKey,
    FactRecord,
    fields_of,
    label_of,
    naming_fields,
    natures,
    place_of,
)
from sitesweep.site.card import Card, CardPort
from sitesweep.site.index import proof
from sitesweep.site.server import Gpu
from sitesweep.site.subject import Part, Port

Records = Mapping[Command, FactRecord]
Field = tuple[str, str | None]
"""A field's name; and one key of it, where it is a mapping."""
OneSided = Literal["not-read", "newly-read"]

_STEADY = (None, Nature.SERIAL, Nature.OR_NONE)


class FactComparison:
    """The `changes` of one endpoint, and the `rises` of its counters.

    Two values are compared only if the same command gave both. `is_told` picks the records that
    another comparison covers.
    """

    def __init__(
        self, old: EndpointFacts, new: EndpointFacts, is_told: Callable[[FactRecord], bool]
    ) -> None:
        self._old, self._new, self._device = old, new, new.shown_as
        self._shared = set(map(place_of, old.parts)) & set(map(place_of, new.parts))
        self._one_sided: dict[tuple[OneSided, Command], Reading] = {}
        self._explained: set[Command] = set()
        """Those whose whole answer shows a change, which may be why it lacks a further value."""
        self.changes: list[Change] = []
        self.rises: list[Rise] = []
        before, after = old.records(), new.records()
        self._others_name = {"not-read": _names(after), "newly-read": _names(before)}
        for was, now in _paired(before, after):
            if not any(map(is_told, (*was.values(), *now.values()))):
                self._compare(was, now)
        self.changes += self._unread()

    def _compare(self, was: Records, now: Records) -> None:
        for command in dict.fromkeys((*now, *was)):
            before, after = was.get(command), now.get(command)
            if before and after:
                if before.facts != after.facts:
                    self._compare_values(before, after, was, now)
                    self.rises += rises(before, after, self._old, self._new)
            elif before:
                self._lone(before, was, now, "not-read")
            elif after:
                self._lone(after, now, was, "newly-read")

    def _compare_values(
        self, before: FactRecord, after: FactRecord, was: Records, now: Records
    ) -> None:
        old, new = _values(before), _values(after)
        for field in dict.fromkeys((*new, *old)):
            earlier, later = _state(old, field, before), _state(new, field, after)
            if earlier == later:
                continue
            if later is Blank.NOT_READ:
                self._lone_value(before, field, was, now, "not-read")
            elif earlier is Blank.NOT_READ:
                self._lone_value(after, field, now, was, "newly-read")
            else:
                self._add(after, self._value_change(after, field, earlier, later))

    def _lone(self, record: FactRecord, own: Records, others: Records, how: OneSided) -> None:
        """A record that its command gave in only one sweep."""
        other_side = self._new if how == "not-read" else self._old
        part = record.part
        is_lone_part = part is not None and place_of(part) not in self._shared
        is_named = (record.reading.command, record.named) in self._others_name[how]
        if is_named and not isinstance(part, Gpu):
            return  # The other sweep has it too, and could not tell whose it is.
        # A tool may leave out a GPU, card or node that is still there.
        is_left_out = part and not (is_lone_part or record.named.key or isinstance(part, Port))
        kinds = other_side.kinds_in.get(record.reading.line, set())
        if not is_left_out and _shows_absence(kinds, record, others):
            if not (is_lone_part and isinstance(part, Card | CardPort)):
                self._add(record, self._record_change(record, how, is_lone_part))
        elif not is_lone_part or record.reading.line in other_side.readings:
            values = _values(record)
            for field in values:
                self._lone_value(record, field, own, others, how)
            if not (values or others or fields_of(record.named.kind, Nature.VOLATILE)):
                self._one_sided[how, record.reading.command] = record.reading

    def _lone_value(
        self, record: FactRecord, field: Field, own: Records, others: Records, how: OneSided
    ) -> None:
        """A value that its command gave in only one sweep. Another command may have given it."""
        ours, theirs = (_by_command(side, field) for side in (own, others))
        value = ours.get(record.reading.command)
        if value is None or ours.keys() & theirs.keys() or value in theirs.values():
            return
        if not theirs:
            self._one_sided[how, record.reading.command] = record.reading
        elif how == "not-read":
            note = ANOTHER_COMMAND.format(next(iter(theirs.values())))
            self.changes += self._value_change(record, field, value, Blank.NOT_READ, note)

    def _add(self, record: FactRecord, changes: Iterator[Change]) -> None:
        self.changes += changes
        answer = self._new.readings.get(record.reading.line)
        if answer and answer.whole:
            self._explained.add(record.reading.command)

    def _value_change(
        self, record: FactRecord, field: Field, was: State, now: State, note: str | None = None
    ) -> Iterator[Change]:
        (name, entry), (kind, _, key) = field, record.named
        is_serial = natures(kind)[name] is Nature.SERIAL and isinstance(now, str)
        return compared(
            "part" if is_serial else "setting",
            self._device,
            _subject(record, f"{kind.__name__}.{name}", entry),
            was,
            now,
            () if note else proof(record.reading, record.facts[0].line_of(name)),
            parts=record.parts,
            title=words.field_title(kind, name, key, entry),
            note=note,
            serials=(str(was), str(now)) if is_serial and name == "serial" else (None, None),
            topic=f"{kind.__name__}.{name}",
        )

    def _record_change(
        self, record: FactRecord, how: OneSided, is_lone_part: bool
    ) -> Iterator[Change]:
        kind, _, key = record.named
        is_part = is_lone_part and not isinstance(record.part, Port)
        if is_part and record.part:
            subject, title = record.part.name, words.noun(record.part.noun)
            state = _model(record.part)
        else:
            subject, title = _subject(record, kind.__name__), words.kind_title(kind, key)
            plain = fields_of(kind, None)
            values = _values(record).items()
            state = words.summary({n: v for (n, entry), v in values if n in plain and not entry})
        is_gone = how == "not-read"
        return compared(
            "part" if is_part else "setting",
            self._device,
            subject,
            state if is_gone else Blank.NOT_THERE,
            Blank.NOT_THERE if is_gone else state,
            () if is_gone else proof(record.reading, record.facts[0].line),
            parts=record.parts,
            title=title,
            topic=title if is_part else kind.__name__,
        )

    def _unread(self) -> Iterator[Change]:
        """One entry for each Read that gave something in only one sweep."""
        for (how, command), reading in self._one_sided.items():
            if command in self._explained:
                continue
            has, lacks = (self._old, self._new) if how == "not-read" else (self._new, self._old)
            reads = (r for index in has.indexes for r in index.platform.reads)
            read = next((read for read in reads if command in read.commands), None)
            title, reason = read.name if read else reading.line, None
            index = next((i for i in lacks.indexes if read in i.platform.reads), None)
            if read and index:
                tries = list(attempts(read, index.readings))
                if not tries:  # There is nothing to ask it of, or the list of that is unread too.
                    continue
                failed = (t for t in tries if not (t.settled and t.tried[-1].whole))
                reason = next((index.unread(each).reason for each in failed), None)
            note = reason if how == "not-read" else None
            yield Change("setting", self._device, title, how, None, None, title=title, note=note)


def _paired(
    old: Mapping[FactKey, Records], new: Mapping[FactKey, Records]
) -> Iterator[tuple[Records, Records]]:
    """Pair by subject; and by name where the two sweeps could not place a fact alike."""
    left = {_first(was).named: was for about, was in old.items() if about not in new}
    taken = set()
    for about, now in new.items():
        was = old.get(about)
        if was is None:
            was = left.get(_first(now).named)
            if was and _are_two_parts(_first(was).part, _first(now).part):
                was = None
            taken.add(id(was))
        yield was or {}, now
    yield from (
        (was, {}) for about, was in old.items() if about not in new and id(was) not in taken
    )


def _names(records: Mapping[FactKey, Records]) -> set[tuple[Command, FactKey]]:
    return {(command, each.named) for own in records.values() for command, each in own.items()}


def _first(records: Records) -> FactRecord:
    return next(iter(records.values()))


def _are_two_parts(one: Part | None, other: Part | None) -> bool:
    """Whether one name stands for two parts, as a GPU's number does once another is lost."""
    if isinstance(one, CardPort) and isinstance(other, CardPort):
        return bool(one.pci and other.pci) and one.name != other.name
    return bool(one and other) and not isinstance(one, Card | Port)


def _shows_absence(kinds: set[type[Fact]], record: FactRecord, others: Records) -> bool:
    """Whether a whole answer with facts of these kinds proves that the thing was not there."""
    kind, place, key = record.named
    if fields_of(kind, Nature.COUNTED) and not fields_of(kind, *_STEADY):
        return False
    if naming_fields(kind) and not place:  # It is of whichever node or card answered.
        return False
    # An answer with no such table at all may come from a release that prints none.
    has_table = kind in kinds or (bool(kinds and key) and not fields_of(kind, *_STEADY))
    is_listed = has_table and (bool(key) or bool(place and not record.reading.values))
    if others:
        # The PCI bus still lists a GPU that its driver has lost.
        return is_listed and isinstance(record.part, Gpu)
    return is_listed or NoneFound in kinds


def _values(record: FactRecord) -> dict[Field, str]:
    """Its steady values as text. Of an answer that was cut, only those that no cut can alter."""
    kind, is_whole = record.named.kind, record.reading.whole
    values: dict[Field, list[object]] = {}
    for name in fields_of(kind, *_STEADY):
        default = kind.model_fields[name].default
        for value in (getattr(fact, name) for fact in record.facts):
            if value is None or (not is_whole and (value == default or isinstance(value, tuple))):
                continue
            entries = value.items() if isinstance(value, dict) else [(None, value)]
            for entry, each in entries:
                if not (entry and str(entry).endswith(kind.volatile_entries)):
                    held = values.setdefault((name, entry), [])
                    held += each if isinstance(each, tuple) else [each]
    return {field: words.value_text(field[0], held) for field, held in values.items()}


def _by_command(records: Records, field: Field) -> dict[Command, str]:
    return {c: text for c, record in records.items() if (text := _values(record).get(field))}


def _state(values: Mapping[Field, str], field: Field, record: FactRecord) -> State:
    if field in values:
        return values[field]
    name, entry = field
    says_none = natures(record.named.kind)[name] is Nature.OR_NONE or (
        entry is not None and any(getattr(fact, name) is not None for fact in record.facts)
    )
    if says_none and record.reading.whole:
        return words.nothing(record.named.kind, name)
    return Blank.NOT_READ


def _subject(record: FactRecord, what: str, entry: str | None = None) -> str:
    place = record.part.name if record.part else record.named.place
    return " ".join(str(each) for each in (place, what, *record.named.key, entry) if each)


def _model(part: Part) -> str:
    model = getattr(part, "model", None)
    return str(getattr(model, "value", label_of(part)))
