"""A Read is a fact that we want, with the Commands that can give it. `pending` walks them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sitesweep.collectors.command import Command, NotAllowed, Request
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.fact import Fact, NoneFound

Subject = Mapping[str, str]
"""What a Read is about, as slot values: one card, one port; empty for the device itself."""


def the_device(_: Readings) -> Iterable[Subject]:
    return ({},)


def any_fact(reading: Reading, _subject: Subject, _readings: Readings) -> bool:
    return bool(reading.facts)


def gives(*kinds: type[Fact]) -> Callable[[Reading, Subject, Readings], bool]:
    """Settled by a fact of one of these kinds, or by the device's word that there is none."""
    return lambda reading, *_: any(isinstance(f, (*kinds, NoneFound)) for f in reading.facts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Read:
    name: str
    """What we want, as it reads after "could not read"."""
    commands: tuple[Command, ...]
    """In fallback order. One whose slots the subject cannot fill is passed over."""
    settled: Callable[[Reading, Subject, Readings], bool] = any_fact
    """Whether a reading ends the fallback."""
    after: tuple["Read", ...] = ()
    """Earlier Reads, whose facts `each` needs."""
    each: Callable[[Readings], Iterable[Subject]] = the_device
    """Its subjects. None means that it does not apply to this device."""
    optional: bool = False
    """A device that cannot give it still counts as fully read."""


@dataclass(frozen=True, slots=True)
class Attempt:
    """How far one Read has come for one subject."""

    read: Read
    subject: Subject
    tried: tuple[Reading, ...]
    settled: bool
    next: Request | None = None
    refusal: str | None = None
    """Why a name from the device was kept off the command line."""


def attempt(
    read: Read, subject: Subject, readings: Readings, include: frozenset[str] = frozenset()
) -> Attempt:
    tried: list[Reading] = []
    upcoming: Request | None = None
    refusal: str | None = None
    for command in read.commands:
        if not command.slots.keys() <= subject.keys():
            continue
        if reading := readings.answer(command, subject):
            tried.append(reading)
            # Supplied text may hold a later command and not the first: that settles it too.
            if read.settled(reading, subject, readings):
                return Attempt(read, subject, tuple(tried), settled=True)
        elif upcoming is None and (command.opt_in is None or command.opt_in in include):
            try:
                upcoming = command.request(**subject)
            except NotAllowed as error:
                refusal = str(error)
    return Attempt(read, subject, tuple(tried), False, upcoming, refusal)


def attempts(read: Read, readings: Readings) -> Iterator[Attempt]:
    return (attempt(read, subject, readings) for subject in read.each(readings))


def pending(
    reads: Sequence[Read],
    readings: Readings,
    include: frozenset[str] = frozenset(),
    finished: set[Read] | None = None,
) -> list[Request]:
    """Everything that can be sent now. Empty when the device has no more to give.

    A caller that loops passes one `finished` set, and no Read in it is walked again.
    """
    finished = set() if finished is None else finished
    requests: dict[str, Request] = {}
    waiting: set[Read] = set()
    for read in reads:
        if read in finished:
            continue
        if waiting.intersection(read.after):
            waiting.add(read)
            continue
        for subject in read.each(readings):
            if request := attempt(read, subject, readings, include).next:
                requests.setdefault(request.line, request)
                waiting.add(read)
        if read not in waiting:
            finished.add(read)
    return list(requests.values())
