"""A timeline's times, events and clocks in plain words, the same in every document."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sitesweep.inputs.text import counted, listing
from sitesweep.site.cables import Cable, port_title
from sitesweep.site.clocks import SYNCHRONISED_S, DeviceClock
from sitesweep.site.events import Event, Kind
from sitesweep.site.model import Site
from sitesweep.site.timeline import Timeline

_KINDS: dict[Kind, str] = {
    "down": "Link down",
    "up": "Link up",
    "disabled": "Port shut down by an administrator",
    "enabled": "Port enabled by an administrator",
    "flap-protection": "Port shut down by the switch's flap protection",
    "unplugged": "Cable unplugged",
    "plugged": "Cable plugged in",
    "module-error": "Module error",
    "card-error": "The card's driver reported",
    "boot": "The device started",
    "power": "",
    "server-log": "",
}
_EXCUSES = {"boot": "during a restart", "administrator": "on an administrator's command"}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60))
_ROUGH_S = 60


def duration(seconds: float) -> str:
    """`3 days`, `94 seconds` or `0.04 seconds`."""
    seconds = abs(seconds)
    for unit, length in _UNITS:
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second") if seconds >= 0.95 else f"{seconds:.2g} seconds"


def is_rough(event: Event) -> bool:
    """Whether its time is good only to minutes, as one that counts from boot may be."""
    if event.margin_s is None:
        return event.stamp is None or event.stamp.startswith("[")
    return event.margin_s >= _ROUGH_S


def when(event: Event, *, exact: bool = False) -> str:
    """Its time in UTC, without the zone. `exact` adds the milliseconds, where the log has them."""
    if not event.at:
        return "cannot be placed"
    if is_rough(event):
        return f"about {event.at + timedelta(seconds=30):%Y-%m-%d %H:%M}"
    has_fraction = exact and "." in (event.stamp or "")
    return f"{event.at:%Y-%m-%d %H:%M:%S}" + (f"{event.at:.%f}"[:4] if has_fraction else "")


def where(event: Event) -> str:
    return port_title(event.end) if event.end else event.device.name


def what(event: Event) -> str:
    words = ": ".join(filter(None, (_KINDS[event.kind], event.detail)))
    return f"{words} ({_EXCUSES[event.excuse]})" if event.excuse else words


def who_dropped_first(timeline: Timeline, cable: Cable) -> str | None:
    """A sentence on which end logged the drops first. None if the link has no logged drop."""
    if not timeline.link_drops(cable):
        return None
    order = timeline.first_to_drop(cable)
    if order is None:
        return "Not known: no drop is in the logs of both ends."
    both = counted(order.first.total() + order.too_close, "drop")
    if order.margin_s is None:
        return f"Not known: both ends logged {both}, but a clock could not be checked."
    limit = f"the clocks can only tell apart events more than {duration(order.margin_s)} apart"
    if not order.first:
        return f"Not known: both ends logged {both} at nearly the same time, and {limit}."
    firsts = listing(f"{port_title(end)} in {count}" for end, count in order.first.most_common())
    rest = f" The other {order.too_close} are too close to tell." if order.too_close else ""
    return f"Of {both} that both ends logged, the first to log it was {firsts}.{rest}"


def clock_shown(clock: DeviceClock) -> str:
    if not clock.shown:
        return "not read"
    return f"{clock.shown:%Y-%m-%d %H:%M:%S} {clock.shown.tzname() or 'local time'}"


def clock_offset(clock: DeviceClock) -> str:
    if not clock.shown:
        return "not read"
    if clock.offset_s is None:
        return "not measured"
    if not clock.correction_s:
        return f"none, within {duration(abs(clock.offset_s) + clock.margin_s)}"
    way = "ahead" if clock.offset_s > 0 else "behind"
    size = f"{abs(clock.offset_s):,.0f} seconds"
    return f"{size} {way} (± {duration(clock.margin_s)}); its times are corrected"


def clock_zone(clock: DeviceClock) -> str:
    if not clock.zone:
        return "not read"
    east = f"{(clock.shown or datetime(2000, 1, 1)).astimezone(clock.zone):%z}"
    offset = f"UTC{east[:3]}:{east[3:]}" if int(east) else "UTC"
    if clock.zone_inferred:
        return f"{offset}, worked out from its clock"
    name = str(clock.zone)
    return offset if "UTC" in name else f"{name} ({offset})"


def clock_caveats(timeline: Timeline, site: Site) -> Iterator[str]:
    """What a reader must know to trust the times."""
    clocks = [clock for clock in timeline.clocks if clock.shown]
    if unmeasured := [clock for clock in clocks if clock.offset_s is None]:
        why = "this is a replay" if site.replay else "the output was supplied as text"
        yield f"Offsets could not be measured, because {why}. Times follow each device's own clock."
        if any(clock.synchronised for clock in unmeasured):
            yield f"A synchronised clock is taken to be right within {duration(SYNCHRONISED_S)}."
    if any(clock.offset_s is not None for clock in clocks):
        yield "Offsets were measured against the clock of the computer that collected the data."
        if own := site.clocks.own_offset_s:
            yield (
                f"That clock was {duration(own)} {'ahead of' if own > 0 else 'behind'} most of "
                "the devices, so the devices' time is used."
            )
    if names := [c.name for c in clocks if c.zone_inferred and c.zone and c.zone.utcoffset(None)]:
        yield (
            f"{listing(names, 4)}: the log gives no time zone. Entries from before a change to or "
            "from daylight saving time may be one hour off."
        )
    if any(is_rough(event) and event.stamp for event in timeline.events):
        yield 'Times marked "about" may be off by some minutes: the log or its clock is not exact.'
