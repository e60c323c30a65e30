"""Links that flap, and links that damage or drop what they carry."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import Want
from sitesweep.inputs.groups import grouped
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.links import PhysicalLink, PortCounters
from sitesweep.parsers.facts.network import SwitchPort, Uptime
from sitesweep.rules.health.cable_results import (
    Fault,
    Seen,
    for_each_cable,
    if_read,
    is_down,
    lacking_at,
    name_in,
)
from sitesweep.rules.rule import Result, rule
from sitesweep.site.cables import Cable, End
from sitesweep.site.card import CardPort
from sitesweep.site.counters import Count, counter
from sitesweep.site.model import Site
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Unread, Value, first_unread, value_of


class Tally(NamedTuple):
    """A counter, and how it is judged."""

    field: str
    words: str
    limit: str = "errors-a-day"
    floor: str = "many-errors"
    may_rise: bool = False
    """A rise is held to the daily limit too. Otherwise any rise is a fault."""
    weight: int = 1
    kind: type[Fact] = PortCounters


_CHANGES = Tally("carrier_changes", "up and down events", "flaps-a-day", "many-flaps")
FLAPS = (
    _CHANGES._replace(field="flaps", kind=SwitchPort),
    _CHANGES,
    _CHANGES._replace(field="link_downs", words="link losses", weight=2),
)
ERRORS = (
    Tally("errors", "packet errors", kind=SwitchPort),
    Tally("crc_errors", "damaged packets"),
    Tally("uncorrected", "errors that FEC could not repair"),
    Tally("integrity_errors", "link integrity errors"),
    Tally("overruns", "buffer overruns"),
    Tally("symbol_errors", "symbol errors", "symbol-errors-a-day", may_rise=True),
    Tally("discards", "packets dropped for lack of buffer", "discards-a-day", may_rise=True),
)
BIT_ERROR_RATES = {"effective_ber": "after FEC", "raw_ber": "before FEC"}


@rule("link-flaps")
def link_flaps(site: Site, catalog: Catalog) -> Iterator[Result]:
    ports = grouped(site.cables.of, lambda end: end.device)

    def from_boots(cable: Cable, end: End) -> int:
        """The flaps that a host's boots explain: those of its calmest link to another switch."""
        host = cable.far(end)
        fars = map(site.cables.far, ports[host.device]) if isinstance(host, CardPort) else ()
        counts = (flaps_of(far) for far in fars if far and far.device is not end.device)
        calmest = min((c[1].value.total for c in counts if isinstance(c[1], Known)), default=0)
        return min(calmest, round(catalog.threshold("flaps-from-boots")))

    def judge(cable: Cable) -> Iterator[Seen]:
        seen: list[Seen] = []
        for end in cable.ends:
            tally, count = flaps_of(end)
            found = judged(cable, end, tally, count, catalog)
            if not isinstance(found, Known) and isinstance(count, Known):
                found = judged(cable, end, tally, count, catalog, from_boots(cable, end))
            seen.append(found)
        # Both ends count the same flaps, so one that was never read costs nothing.
        one_was_read = any(isinstance(each, Known) for each in seen)
        for each in seen:
            if not isinstance(each, Unread) or not (
                is_down(cable) or (one_was_read and each.excused)
            ):
                yield each

    return for_each_cable(site, judge)


@rule("link-errors")
def link_errors(site: Site, catalog: Catalog) -> Iterator[Result]:
    def judge(cable: Cable) -> Iterator[Seen]:
        seen = [each for end in cable.ends for each in _errors(cable, end, catalog)]
        if is_down(cable):
            return (each for each in seen if isinstance(each, Fault))
        return iter((*seen, *_fec_mismatch(cable)))

    return for_each_cable(site, judge)


def count_of(end: End, tally: Tally) -> Value[Count]:
    """A counter of a port. A total is taken over the time since its tool says it was cleared."""
    count = counter(end, tally.kind, tally.field)
    if isinstance(count, Known) and not count.value.is_rise:
        minutes = if_read(end, PortCounters, "minutes")
        if minutes and minutes.source == count.source:
            return replace(count, value=replace(count.value, seconds=minutes.value * 60))
    return count


def is_counted(end: End, tally: Tally) -> bool:
    return if_read(end, tally.kind, tally.field) is not None


def judged(
    cable: Cable, end: End, tally: Tally, count: Value[Count], catalog: Catalog, from_boots: int = 0
) -> Seen:
    """Hold a count to its limits. `from_boots` of its total are not held against the link."""
    if not isinstance(count, Known):
        return count
    counted, limit = count.value, catalog.threshold(tally.limit)
    number = counted.number * tally.weight - (0 if counted.is_rise else from_boots)
    # Over a long uptime, a bad week would vanish in the average.
    longest = catalog.threshold("counter-days")
    days = min(counted.days or longest, longest)
    is_many = number >= catalog.threshold(tally.floor)
    if (number and counted.is_rise and not tally.may_rise) or (is_many and number > limit * days):
        return Fault(f"{name_in(cable, end)} counted {counted.of(tally.words)}.", (count,))
    if is_many and not counted.seconds:
        return first_unread(end.device.get(Uptime)) or Unread("the counter's age is not known")
    return count


def flaps_of(end: End) -> tuple[Tally, Value[Count]]:
    """The first counter of flaps that the port has, and its count."""
    tally = next((each for each in FLAPS if is_counted(end, each)), None)
    return (tally, count_of(end, tally)) if tally else (_CHANGES, _lack(end, FLAPS))


def _errors(cable: Cable, end: End, catalog: Catalog) -> Iterator[Seen]:
    tallies = [each for each in ERRORS if is_counted(end, each)]
    if not tallies:
        yield _lack(end, ERRORS)
    for tally in tallies:
        yield judged(cable, end, tally, count_of(end, tally), catalog)
    if is_down(cable):
        return
    for counters in end.all(PortCounters):
        for field, words in BIT_ERROR_RATES.items():
            limit = catalog.threshold(field.replace("_", "-"))
            if (rate := getattr(counters.value, field) or 0) > limit:
                said = f"has a bit error rate of {rate:.2g} {words}; the limit is {limit:g}"
                yield Fault(f"{name_in(cable, end)} {said}.", (counters.field(field),))
    for link in end.all(PhysicalLink):
        if link.value.up and link.value.advice:
            said = f'reports: "{link.value.advice}"'
            yield Fault(f"{name_in(cable, end)} {said}.", (link.field("advice"),))


def _lack(end: End, tallies: tuple[Tally, ...]) -> Value[Count]:
    """Why none of these counters was read. Only some switches' port tables have counters."""
    reads = (read for view in end.views for read in view.reads(Want(SwitchPort)))
    in_table, other = tallies[:2]
    tally = in_table if any(read.counters for read in reads) else other
    return lacking_at(end, counter(end, tally.kind, tally.field))


def _fec_mismatch(cable: Cable) -> Iterator[Fault]:
    modes = {
        end: link.field("fec")
        for end in cable.ends
        for link in end.all(SwitchPort if isinstance(end, PanelPort) else PhysicalLink)
        if getattr(link.value, "fec", None)
    }
    if len(set(map(value_of, modes.values()))) > 1:
        each = " and ".join(f"{mode.value} on {name_in(cable, end)}" for end, mode in modes.items())
        yield Fault(f"FEC differs between the ends: {each}.", tuple(modes.values()))
