"""The changes that a proposal makes to the software of a swept site."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.versions import Semver, Version
from sitesweep.rules.assessment import Assessment, VersionRow
from sitesweep.rules.server_versions import DOCA
from sitesweep.rules.switch_versions import NOS
from sitesweep.site.card import BLUEFIELD_3, Card
from sitesweep.site.driver_source import loaded_image
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Node
from sitesweep.site.subject import Subject
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known, Unread, Value, value_of
from sitesweep.upgrade.change import (
    BFB,
    DRIVER_TAG,
    GPU_OPERATOR,
    KUBERNETES,
    MODE,
    NETWORK_OPERATOR,
    OS,
    PROFILE,
    Change,
    LeftOut,
    current,
)
from sitesweep.upgrade.goal import Goal, as_text, change_of, firmware_of, kept

_HARDWARE = "This runbook covers software and firmware. Plan new hardware and cables separately."
_OTHER_MODEL = "Another model"
_ROLE_UNKNOWN = "Its role is not known. Give its `role` in the inventory, and sweep again."
_FROM_CONTAINER = (
    "The Network Operator loads this host's driver from a container, which a package does not "
    "replace. Change `kubernetes.driver` in the proposal."
)


def to_proposal(today: Assessment, planned: Assessment) -> Goal:
    goal, catalog = Goal(), planned.catalog
    swept = {device.name: device for device in today.site.devices}
    drivers = {row.device: row.found for row in today.versions if row.component == DOCA}
    in_doubt = {row.device for row in planned.versions if _has_no_certain_role(row)}
    goal.left_out += _hardware(today.site, planned.site, catalog)
    replaced = {each.device for each in goal.left_out if each.what == _OTHER_MODEL}
    for device in planned.site.devices:
        old = swept.get(device.name)
        if isinstance(old, Switch) and isinstance(device, Switch) and old.name not in replaced:
            for change in _switch_changes(old, device, catalog):
                goal.add(change, _ROLE_UNKNOWN if old.name in in_doubt else None)
        elif isinstance(old, Server) and isinstance(device, Server):
            is_same = as_text(device.driver) == as_text(old.driver)
            keeps_container = is_same and loaded_image(device, planned.site)
            for change in _server_changes(old, device, drivers.get(old.name), catalog):
                is_idle = change.component == DOCA and keeps_container
                goal.add(change, _FROM_CONTAINER if is_idle else None)
        elif isinstance(old, Kubernetes):
            parts = (KUBERNETES, GPU_OPERATOR, NETWORK_OPERATOR, DRIVER_TAG)
            for change in _differences(old, device, parts, catalog):
                goal.add(change, _why_not(change))
    for reason, names in planned.site.unchanged.items():
        said = f"It does nothing here: {reason}."
        goal.left_out += [LeftOut(name, "A line of the proposal", said) for name in names]
    busy = {change.device for change in goal.changes}
    goal.add_what_waits((s for s in today.site.servers if s.name in busy), catalog)
    return goal


def _has_no_certain_role(row: VersionRow) -> bool:
    """Whether a switch's row is undecided for its role, and not merely "not confirmed"."""
    is_open = row.component == NOS and row.status == "undecided"
    return is_open and not (row.reason or "").startswith("not confirmed")


def _hardware(today: Site, planned: Site, catalog: Catalog) -> Iterator[LeftOut]:
    """What the proposal adds, replaces or cables."""
    swept = {device.name: device for device in today.devices}
    cabled = {link.peer for link in planned.links if link.planned}
    for device in planned.devices:
        if (old := swept.get(device.name)) is None:
            yield LeftOut(device.name, "New device", _HARDWARE)
            continue
        models = filter(None, (value_of(old.model), value_of(device.model)))
        names = {catalog.switch_in(model) or model for model in models}
        differences = {
            _OTHER_MODEL: isinstance(device, Switch) and len(names) > 1,
            "New cards": len(device.parts(Card)[0]) > len(old.parts(Card)[0]),
            "New nodes": len(device.parts(Node)[0]) > len(old.parts(Node)[0]),
            "New cables": device.name in cabled,
        }
        yield from (LeftOut(device.name, what, _HARDWARE) for what, so in differences.items() if so)


def _differences(
    old: Subject, new: Subject, components: tuple[str, ...], catalog: Catalog
) -> Iterator[Change]:
    """The values that the proposal states, and that are not there already."""
    for component in components:
        before, after = current(old, component, catalog), current(new, component, catalog)
        if not _is_stated(after):
            continue
        now, then = value_of(before), value_of(after)
        if isinstance(then, Version) and component in catalog.components:
            now = catalog.components[component].version_type.parse(as_text(before))
            before = before.saying(now) if now and isinstance(before, Known) else before
            if now and now.meets(then):
                continue
        if as_text(before) != as_text(after):
            yield change_of(old, component, before, after, catalog)


def _is_stated(value: Value[Any]) -> bool:
    return not isinstance(value, Unread) and value.basis is Basis.PROPOSAL


def _switch_changes(old: Switch, new: Switch, catalog: Catalog) -> Iterator[Change]:
    was, becomes = value_of(old.product), value_of(new.product)
    for change in _differences(old, new, (NOS,), catalog):
        if was and becomes != was:
            before, after = f"{was} {change.before}", f"{becomes} {change.after}"
            yield replace(
                change, before=before, after=after, product=new.product, is_downgrade=False
            )
        else:
            yield replace(change, title=becomes or change.title)


def _server_changes(
    old: Server, new: Server, driver: str | None, catalog: Catalog
) -> Iterator[Change]:
    components = (OS, DOCA, PROFILE, "nccl", "dts", "idrac", "bios", "cpld")
    for change in _differences(old, new, components, catalog):
        # MLNX_OFED and the inbox driver are no DOCA package, but are what to roll back to.
        is_first_package = change.component == DOCA and value_of(old.doca) is None
        yield replace(change, before=driver or change.before) if is_first_package else change
    for card, after in zip(old.cards, new.cards, strict=False):
        firmware = (firmware_of(card),) if card.family else ()
        # A card in NIC mode runs no BFB.
        bfb = (BFB,) if value_of(after.mode) is not Mode.NIC and card.family == BLUEFIELD_3 else ()
        for component in () if card.virtual else (*firmware, *bfb, MODE):
            changes = list(_differences(card, after, (component,), catalog))
            is_kept = component != BFB and _is_stated(current(after, component, catalog))
            yield from changes or (kept(card, component, catalog) if is_kept else ())


def _why_not(change: Change) -> str | None:
    if change.component != KUBERNETES:
        return None
    if change.before is None:
        return "The version that runs was not read, so the minor releases on the way are not known."
    if Semver(change.after).minor < Semver(change.before).minor:
        return "A procedure to go back to an earlier minor release is not confirmed."
    return None
