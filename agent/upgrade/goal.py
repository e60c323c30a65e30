"""What a window is to change, before any order is chosen."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.versions import Version
from sitesweep.site.card import Card
from sitesweep.site.server import Server
from sitesweep.site.subject import Subject, device_of
from sitesweep.site.value import Absent, Known, Value, value_of
from sitesweep.upgrade.change import MODE, OS, PROFILE, Change, LeftOut

NOT_INSTALLED = "not installed"
_TITLES = {MODE: "BlueField mode", PROFILE: "DOCA profile", OS: "Operating system"}
_MODES = {Mode.DPU: "DPU mode", Mode.NIC: "NIC mode", Mode.SEPARATED_HOST: "separated-host mode"}


@dataclass
class Goal:
    changes: list[Change] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    may_rise: dict[str, set[str]] = field(default_factory=dict)
    """For each Kubernetes cluster, the components that may be upgraded to keep it in range."""

    def add(self, change: Change, unless: str | None = None) -> None:
        """Add a change; or, given a reason, leave it out."""
        if unless:
            what = f"{change.title} from {change.before or 'an unread version'} to {change.after}"
            self.left_out.append(LeftOut(change.device, what, unless))
        else:
            self.changes.append(change)

    def add_what_waits(self, servers: Iterable[Server], catalog: Catalog) -> None:
        """Add the firmware and modes that wait on the hosts' cards for the next power cycle."""
        by_place = {change.place: change for change in self.changes}
        for waiting in (each for server in servers for each in _waiting(server, catalog)):
            change = by_place.get(waiting.place, waiting)
            is_same = change.after == waiting.after
            other = None if is_same else waiting.after
            by_place[change.place] = replace(change, is_waiting=is_same, overwrites=other)
        self.changes = list(by_place.values())


def change_of(
    subject: Subject, component: str, before: Value[Any], after: Value[Any], catalog: Catalog
) -> Change:
    old, new = Version.parse(as_text(before)), Version.parse(as_text(after))
    if isinstance(value_of(before), Version) and isinstance(value_of(after), Version):
        old, new = value_of(before), value_of(after)
    return Change(
        device=device_of(subject).name,
        card=subject.name if isinstance(subject, Card) else None,
        component=component,
        title=_TITLES.get(component) or catalog.component_title(component),
        before=as_text(before),
        after=as_text(after) or "",
        value=after,
        is_downgrade=bool(old and new and new < old and not old.meets(new)),
    )


def as_text(value: Value[Any]) -> str | None:
    """A value as the runbook writes it. None where it was not read."""
    if isinstance(value, Known):
        return _MODES[value.value] if isinstance(value.value, Mode) else str(value.value)
    return NOT_INSTALLED if isinstance(value, Absent) and value.looked_for else None


def firmware_of(card: Card) -> str:
    """The component that is the card's firmware."""
    return f"{card.family or 'card'}-firmware"


def kept(card: Card, component: str, catalog: Catalog) -> list[Change]:
    """The change that keeps a card's firmware or mode, where another waits for a power cycle."""
    own = (now for name, now, _ in _pending(card) if name == component)
    return [change_of(card, component, now, now, catalog) for now in own]


def _waiting(server: Server, catalog: Catalog) -> Iterator[Change]:
    for card in (card for card in server.cards if not card.virtual):
        yield from (change_of(card, *pending, catalog) for pending in _pending(card))


def _pending(card: Card) -> Iterator[tuple[str, Known[Any], Known[Any]]]:
    """Each component that a power cycle would change, with its value now and its value then."""
    pairs: dict[str, tuple[Value[Any], Value[Any]]] = {
        firmware_of(card): (card.running, card.flashed),
        MODE: (card.mode, card.next_mode),
    }
    for component, (now, then) in pairs.items():
        if isinstance(now, Known) and isinstance(then, Known) and now.value != then.value:
            yield component, now, then
