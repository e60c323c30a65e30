"""Names the server or switch that differs from a clear majority of those like it."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import Want
from sitesweep.parsers.facts.redfish import IdracGpu
from sitesweep.rules.assessment import MISMATCHES
from sitesweep.rules.cards import gpu_model
from sitesweep.rules.health.traits import TRAITS, Trait
from sitesweep.rules.rule import Details, Result, failed, passed, rule, unknown
from sitesweep.rules.scope import Scope
from sitesweep.rules.versions import comparisons
from sitesweep.site.card import Card, CardPort
from sitesweep.site.model import Site
from sitesweep.site.server import Gpu, Server
from sitesweep.site.subject import Device, Subject, device_of
from sitesweep.site.switch import PanelPort, Switch
from sitesweep.site.value import Known, Unread, first_unread, value_of

_FEWEST = 3
"""Of two devices that differ, neither is the odd one."""
_PLURALS = {
    Server: "servers",
    Switch: "switches",
    Gpu: "GPUs",
    Card: "cards",
    CardPort: "ports",
    PanelPort: "ports",
}
_HOLD_THE_RELEASE = (
    "Find out why it differs. Do not change the release of a switch that may carry a PowerScale "
    "back end: ask Dell storage support first."
)

Votes = list[tuple[Subject, Known[Any]]]
OffPin = Callable[[], set[tuple[Subject, str]]]


@rule("odd-one-out")
def odd_one_out(site: Site, catalog: Catalog) -> Iterator[Result]:
    @cache
    def off_pin() -> set[tuple[Subject, str]]:
        table = comparisons(site, catalog, Scope(site, catalog))
        return {(line.device, line.component) for line in table if line.status in MISMATCHES}

    for devices in (site.switches, [s for s in site.servers if s.arm_side is None]):
        swept = [device for device in devices if not device.planned]
        by_kind: dict[Hashable, list[Device]] = defaultdict(list)
        for device in swept if len(swept) >= _FEWEST else ():
            if isinstance(kind := _kind(device, catalog), Unread):
                yield unknown(device, "", kind)
            else:
                by_kind[kind].append(device)
        for like in by_kind.values():
            for trait in TRAITS:
                for subjects in _groups(trait, like):
                    yield from _compared(trait, subjects, catalog, off_pin)


def _kind(device: Server | Switch, catalog: Catalog) -> Hashable | Unread:
    """What like devices share: a server's model and GPU; a switch's model, system and roles."""
    if isinstance(device, Server) and not device.has_host and device.asks(Want(IdracGpu)):
        listed = device.idrac_gpus
        gpus = frozenset(known.value.model for known in value_of(listed) or ())
        return first_unread(device.model, listed) or (value_of(device.model), gpus)
    if isinstance(device, Server):
        kind: Hashable = value_of(device.model), gpu_model(device, catalog)
        return first_unread(device.model, device.gpus) or kind
    kind = value_of(device.model), value_of(device.product), device.roles
    return first_unread(device.model, device.product) or kind


def _groups(trait: Trait, devices: list[Device]) -> Iterator[list[Subject]]:
    groups: dict[Hashable, list[Subject]] = defaultdict(list)
    for device in devices:
        for subject, shared in trait.of(device):
            groups[shared].append(subject)
    return (group for group in groups.values() if len(set(map(device_of, group))) >= _FEWEST)


def _compared(
    trait: Trait, subjects: list[Subject], catalog: Catalog, off_pin: OffPin
) -> Iterator[Result]:
    by_value: dict[str, Votes] = defaultdict(list)
    unread: list[Unread] = []
    for subject in subjects:
        if isinstance(value := trait.value(subject), Known):
            by_value[_said(value)].append((subject, value))
        elif isinstance(value, Unread):
            unread.append(value)
            yield unknown(subject, "", value)
    groups = sorted(by_value.values(), key=len, reverse=True)
    voters = [subject for votes in groups for subject, _ in votes]
    if not _has_majority(groups, len(voters) + len(unread), catalog):
        if unread:
            because = Unread("a version or setting was read on too few like devices to compare")
            yield from (unknown(subject, "", because) for subject in voters)
        return
    usual, *others = groups
    yield from (passed(device, "", known) for device, known in _one_a_device(usual))
    peer, expected = usual[0]
    for odd in others:
        if trait.second_source and not _is_rare(len(odd), len(voters), catalog):
            continue
        among = f"{len(voters):,} like {_PLURALS[type(peer)]}"
        summary = (
            f"The {trait.title} is {_said(odd[0][1])}, "
            f"but {len(usual):,} of {among} have {_said(expected)}."
        )
        for subject, known in odd:
            if not (_is_off_pin(trait, subject, off_pin) or _is_off_pin(trait, peer, off_pin)):
                yield failed(subject, summary, known, expected, **_details(subject))


def _has_majority(groups: list[Votes], among: int, catalog: Catalog) -> bool:
    """Whether the first and largest group clearly leads. `among` also counts the unread."""
    if len({device_of(subject) for votes in groups for subject, _ in votes}) < _FEWEST:
        return False
    first, second, *_ = *map(len, groups), 0
    return first * 2 > among and first >= second * catalog.threshold("clear-majority")


def _said(known: Known[Any]) -> str:
    value = known.value
    return ("enabled" if value else "disabled") if isinstance(value, bool) else str(value)


def _one_a_device(votes: Votes) -> Iterator[tuple[Subject, Known[Any]]]:
    return iter({device_of(subject): known for subject, known in reversed(votes)}.items())


def _is_rare(count: int, among: int, catalog: Catalog) -> bool:
    share, most = catalog.threshold("rare-optic-share"), catalog.threshold("rare-optic-ports")
    return count <= min(share * among, most)


def _is_off_pin(trait: Trait, subject: Subject, off_pin: OffPin) -> bool:
    """Whether the version table already reports it."""
    if trait.component is None:
        return False
    component = trait.component.format(family=getattr(subject, "family", None))
    return (device_of(subject), component) in off_pin()


def _details(subject: Subject) -> Details:
    if isinstance(subject, Switch):
        return Details(owner="network-team", remedy=_HOLD_THE_RELEASE)
    return Details(owner="network-team") if isinstance(device_of(subject), Switch) else Details()
