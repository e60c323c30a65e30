"""Compares all facts, and keeps what the versions, cards, optics and links have not told yet."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from sitesweep.parsers.facts.network import Neighbour, Optic
from sitesweep.reports.diff.change import Change
from sitesweep.reports.diff.counters import Rise
from sitesweep.reports.diff.facts import FactComparison
from sitesweep.reports.diff.records import FactRecord, endpoints_of, label_of
from sitesweep.site.card import CardPort
from sitesweep.site.model import Site

Place = tuple[str, str]
"""A device, and one of its parts or nothing."""


def other_changes(
    old: Site, new: Site, told: Sequence[Change], unread: Collection[str]
) -> tuple[list[Change], list[Rise]]:
    """`unread` are the endpoints that only one side read."""
    switches = {switch.name for switch in new.switches}
    linked = {(link.peer, link.peer_port) for site in (old, new) for link in site.links}
    earlier, changes, rises = endpoints_of(old), [], []
    for name, now in endpoints_of(new).items():
        if name in unread or name not in earlier:
            continue

        def is_told(record: FactRecord, device: str = now.device.name) -> bool:
            if record.named.kind is Optic:
                return device in switches or isinstance(record.part, CardPort)
            is_linked = device in switches or (device, record.named.place) in linked
            return record.named.kind is Neighbour and is_linked

        comparison = FactComparison(earlier[name], now, is_told)
        changes += comparison.changes
        rises += comparison.rises
    return list(_news(changes, told, _new_hardware(new, told))), rises


def _new_hardware(site: Site, told: Iterable[Change]) -> set[Place]:
    """The servers, switches and cards that were exchanged, and the ports of those cards."""
    places = {_place(each) for each in told if each.seen and all(each.serials)}
    return places | {
        (server.name, label_of(port))
        for server in site.servers
        for card in server.cards
        if (server.name, label_of(card)) in places
        for port in card.ports
    }


def _news(
    changes: Iterable[Change], told: Iterable[Change], exchanged: Collection[Place]
) -> Iterator[Change]:
    """Each change once. Several facts may hold one value, and new hardware has new MACs."""
    values: set[tuple[Place, str | None, str | None]] = set()
    versions: dict[object, list[Change]] = defaultdict(list)
    for change in told:
        if change.kind != "finding":
            # Nor is it left unread because the fact behind it came from another command.
            values |= {(_place(change), change.before, now) for now in (change.after, None)}
        if change.kind == "version" and change.change == "changed":
            for line in change.evidence:
                versions[line,].append(change)
    seen = set()
    for change in changes:
        place = _place(change)
        key = (place, change.title, change.change, change.before, change.after)
        if key in seen or (
            change.kind == "part" and change.change == "changed" and place in exchanged
        ):
            continue
        seen.add(key)
        is_package = change.topic.startswith("Package")
        if change.before and not is_package and _is_among(change, values):
            continue
        if not any(_spells(change, version) for version in versions.get(change.evidence, ())):
            yield change


def _is_among(change: Change, values: Collection[tuple[Place, str | None, str | None]]) -> bool:
    """Whether its two values were told of its part, or of its whole device, as a GPU driver's."""
    places = (_place(change), (change.device, ""))
    return any((place, change.before, change.after) in values for place in places)


def _spells(change: Change, version: Change) -> bool:
    """Whether a value on a version's own line is that version, perhaps with a build number."""
    pairs = ((version.before, change.before), (version.after, change.after))
    return all(short and long and short in long for short, long in pairs)


def _place(change: Change) -> Place:
    return change.device, change.parts[0] if change.parts else ""
