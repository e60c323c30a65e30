"""A Diff as sections of folded lines, which the terminal, Markdown and HTML all show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sitesweep.inputs.groups import distinct, grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.reports.diff.change import Change
from sitesweep.reports.diff.compare import Diff
from sitesweep.reports.diff.counters import Rise
from sitesweep.reports.diff.silent import SilentUpgrade
from sitesweep.reports.diff.words import noun
from sitesweep.reports.folding import without_names
from sitesweep.reports.wording import ranges, rate, sentence

NEW_FAULTS, FIXED = "New faults", "Fixed"
_BY_KIND = {
    "device": "Devices",
    "version": "Versions",
    "card": "Parts",
    "optic": "Parts",
    "part": "Parts",
    "link": "Links",
    "setting": "Settings and states",
}
_OTHER_FINDINGS = "Faults whose check no longer applies"
_COUNTERS = "Counters that rose (not counted as changes)"
_NOT_READ, _NEWLY_READ = "Not read this time", "Read only this time"
_ORDER = (
    *(NEW_FAULTS, *distinct(_BY_KIND.values()), FIXED, _OTHER_FINDINGS),
    *(_NOT_READ, _COUNTERS, _NEWLY_READ),
)


@dataclass(frozen=True, slots=True)
class Line:
    where: str
    what: str
    before: str | None = None
    after: str | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    lines: list[Line]

    @property
    def has_values(self) -> bool:
        return any(line.before or line.after for line in self.lines)


def headline(diff: Diff) -> str:
    seen = [change for change in diff.differences if change.seen]
    if not seen:
        return "No change in what both bundles read." if diff.differences else "No change."
    devices = {change.device for change in seen if change.device}
    said = f"{counted(len(devices), 'device')} changed." if devices else "The site changed."
    for title, news in ((NEW_FAULTS, "New faults were found"), (FIXED, "Faults were fixed")):
        if rules := {change.subject for change in seen if _section(change) == title}:
            said += f" {news} in {counted(len(rules), 'check')}."
    return said


def notices(diff: Diff) -> list[str]:
    """Each notice once, with the bundles that it is about."""
    about = grouped(((n, s.name) for s in (diff.old, diff.new) for n in s.notices), lambda p: p[0])
    return [f"{listing(n for _, n in own)}: {text}" for text, own in about.items()] + diff.remarks


def called_out(upgrade: SilentUpgrade) -> str:
    title, role = "SILENT UPGRADE", "is a PowerScale back-end switch"
    if not upgrade.role_known:
        title = "POSSIBLE SILENT UPGRADE"
        role = "may be a PowerScale back-end switch (its role is unknown)"
    return (
        f"{title}: {upgrade.device} {role}, for which Dell qualified {upgrade.pin}. "
        f"It went from {upgrade.before} to {upgrade.after} with no recorded decision. "
        f"Tell: {upgrade.owner}."
    )


def sections(diff: Diff, most: int) -> list[Section]:
    """`most` limits the names in a list, and the lines about one sort of change."""
    lines = {
        title: list((_folded if changes[0].seen else _one_sided)(changes, most))
        for title, changes in grouped(diff.differences, _section).items()
    }
    lines[_COUNTERS] = list(_counter_lines(diff.rises, most))
    return [Section(title, lines[title]) for title in _ORDER if lines.get(title)]


def _section(change: Change) -> str:
    if not change.seen:
        return _NOT_READ if change.change == "not-read" else _NEWLY_READ
    if change.kind != "finding":
        return _BY_KIND[change.kind]
    return {"fail": NEW_FAULTS, "pass": FIXED}.get(change.after or "", _OTHER_FINDINGS)


def _folded(changes: Sequence[Change], most: int) -> Iterator[Line]:
    """Like changes share a line, whichever device and part they are on."""
    for sort in grouped(changes, lambda change: change.topic or change.title).values():
        alike = list(grouped(sort, _likeness).values())
        shown = alike if len(alike) <= most + 1 else alike[:most]
        yield from (_line(each, most) for each in shown)
        if rest := [change for each in alike[len(shown) :] for change in each]:
            yield Line(_devices(rest, most), _more(len(rest)))


def _one_sided(changes: Sequence[Change], most: int) -> Iterator[Line]:
    """What only one side read: a line for the devices that lack the same things."""
    alone = grouped(changes, _stands_alone)
    yield from _folded(alone.get(True, ()), most)
    by_device = grouped(alone.get(False, ()), lambda change: change.device)
    titles = {device: tuple(distinct(map(_what, own))) for device, own in by_device.items()}
    alike = list(grouped(titles, titles.__getitem__).items())
    for lacking, devices in alike[: 4 * most]:
        why = next((each.note for each in by_device[devices[0]] if each.note), None)
        why = f"(for example) {why}" if why and (lacking[1:] or devices[1:]) else why
        yield Line(_names(devices, most), listing(lacking, 2 * most), note=why)
    if rest := [device for _, devices in alike[4 * most :] for device in devices]:
        yield Line(_names(rest, most), "further values; the JSON form lists them all")


def _stands_alone(change: Change) -> bool:
    """Whether it gets its own line: a whole device, a fault, or another command's value."""
    return change.title == "device" or bool(change.note and (change.before or change.after))


def _what(change: Change) -> str:
    return f"the check of {change.title}" if change.kind == "finding" else change.title


def _likeness(change: Change) -> tuple[object, ...]:
    note = change.note
    if note and (change.kind == "finding" or not change.seen):
        note = " ".join(
            word for word in without_names(note, (change.device,)).split() if _is_prose(word)
        )
    values = (change.before, change.after) if change.seen else ()
    return change.title, change.change, *values, note


def _is_prose(word: str) -> bool:
    """Whether it is a plain word. Names and figures vary among sentences that say the same."""
    return word.rstrip(".,:;").isalpha()


def _line(alike: list[Change], most: int) -> Line:
    first, where = alike[0], _where(alike, most)
    if first.kind == "finding":
        said = first.note if first.after == "fail" else f'the earlier sweep found "{first.note}"'
        if any(each.note != first.note for each in alike):
            said = f"(on {first.device or 'the site'}, for example) {said}"
        return Line(where, _what(first), note=first.note and said)
    if not first.seen:
        what = "the whole device" if first.title == "device" else first.title
        was = f"it was {first.before}; " if first.title != "device" else ""
        return Line(where, what, note=first.note and f"{was}{first.note}")
    before = "not there" if first.change == "added" else first.before
    after = "not there" if first.change == "removed" else first.after or "present"
    return Line(where, first.title, before, after, first.note)


def _where(changes: Sequence[Change], most: int) -> str:
    """The devices; and their parts by name where all have the same, else by number."""
    by_device = grouped(changes, lambda change: change.device)
    parts = [tuple(distinct(p for each in own for p in each.parts)) for own in by_device.values()]
    devices = _names(by_device, most)
    if not any(parts):
        return devices
    if len(parts) == 1:
        return f"{devices} ({_parts(parts[0], most)})"
    if len(set(parts)) == 1:
        each = _number_of(parts[0]) if parts[0][2:] else _parts(parts[0], most)
        return f"{devices} ({each} on each)"
    if len(parts) <= most // 2:
        return listing(_where(own, most) for own in by_device.values())
    return f"{devices} ({_number_of(part for own in parts for part in own)} in all)"


def _number_of(parts: Iterable[str]) -> str:
    kinds = Counter(part.partition(" ")[0] for part in parts)
    return listing(counted(number, noun(kind)) for kind, number in kinds.items())


def _parts(parts: Iterable[str], most: int) -> str:
    by_kind = grouped((part.partition(" ") for part in parts), lambda each: noun(each[0]))
    return "; ".join(
        f"{kind} {own[0][2]}"
        if len(own) == 1
        else f"{counted(len(own), kind)}: {listing((each[2] for each in own), most - 1)}"
        for kind, own in by_kind.items()
    )


def _devices(changes: Iterable[Change], most: int) -> str:
    return _names((change.device for change in changes), most)


def _names(devices: Iterable[str], most: int) -> str:
    return ranges((device or "the site" for device in devices), most)


def _more(count: int) -> str:
    return f"{count:,} more of this sort; the JSON form lists them all"


def _counter_lines(rises: Sequence[Rise], most: int) -> Iterator[Line]:
    """The fastest of each counter."""
    for title, alike in grouped(rises, lambda rise: rise.title).items():
        alike.sort(key=lambda rise: (-(rise.per_hour or 0), -rise.count.number))
        for rise in alike[:most]:
            where = f"{rise.device} ({_parts(rise.parts, most)})" if rise.parts else rise.device
            yield Line(where, title, note=sentence(_rise_text(rise)))
        if rest := alike[most:]:
            yield Line(_names({rise.device for rise in rest}, most), f"{title}: {_more(len(rest))}")


def _rise_text(rise: Rise) -> str:
    count, per_hour = rise.count, rise.per_hour
    if not count.is_rise and not count.seconds:
        return f"{count.number:,} since it was cleared"
    said = str(count) if count.is_rise else f"{count}, since the device started again"
    if per_hour is None:
        return said
    figure, unit = (per_hour, "an hour") if per_hour >= 1 else (per_hour * 24, "a day")
    return f"{said}: {rate(figure)} {unit}"
