"""Finds the order of the changes on each host, and which hosts take their turn together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto

from sitesweep.inputs.groups import grouped
from sitesweep.rules.server_versions import DOCA
from sitesweep.site.model import Site
from sitesweep.upgrade.change import BFB, MODE, OS, PROFILE, Change, changed
from sitesweep.upgrade.objections import DOCA_RULES, Judge, Objection


class Stage(Enum):
    SYSTEM = auto()
    DRIVER = auto()
    BFB = auto()
    FIRMWARE = auto()
    OTHER = auto()
    """Last, so that a BIOS is updated only after the card firmware of Dell KB 000227031 is gone."""


# NVIDIA installs DOCA-Host before the BFB. Only the firmware may come before both.
_USUAL = (Stage.SYSTEM, Stage.DRIVER, Stage.BFB, Stage.FIRMWARE, Stage.OTHER)
_FIRMWARE_FIRST = (Stage.SYSTEM, Stage.FIRMWARE, Stage.DRIVER, Stage.BFB, Stage.OTHER)
_STAGES = {
    OS: Stage.SYSTEM,
    DOCA: Stage.DRIVER,
    PROFILE: Stage.DRIVER,
    BFB: Stage.BFB,
    MODE: Stage.FIRMWARE,
}


def host_batches(site: Site, changes: list[Change], judge: Judge) -> Iterator[list[list[Change]]]:
    """Each batch's changes, stage by stage. Of like hosts one goes first, and then the rest."""
    by_host = grouped(changes, lambda change: change.device)
    usual = _objections_by_host(site, changes, _USUAL, judge)
    failing = {host for host, objections in usual.items() if any(each.fails for each in objections)}
    other = _objections_by_host(
        site, [c for c in changes if c.device in failing], _FIRMWARE_FIRST, judge
    )
    alike: dict[tuple[Stage, ...], list[str]] = defaultdict(list)
    for host, own in by_host.items():
        # Unknowns count too: an order that cannot be judged is not the safer one.
        is_safer = host in failing and len(other[host]) < len(usual[host])
        best = _FIRMWARE_FIRST if is_safer else _USUAL
        alike[tuple(stage for stage in best if _in_stage(stage, own))].append(host)
    for order, hosts in alike.items():
        for batch in filter(None, (hosts[:1], hosts[1:])):
            own = [change for host in batch for change in by_host[host]]
            yield [_in_stage(stage, own) for stage in order]


def _in_stage(stage: Stage, changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if _stage(change) is stage]


def _stage(change: Change) -> Stage:
    return Stage.FIRMWARE if change.is_firmware else _STAGES.get(change.component, Stage.OTHER)


def _objections_by_host(
    site: Site, changes: list[Change], order: tuple[Stage, ...], judge: Judge
) -> dict[str, list[Objection]]:
    """The DOCA rule's failures and unknowns on each host, over all the states of this order."""
    met: dict[str, list[Objection]] = defaultdict(list)
    for stage in order:
        if made := _in_stage(stage, changes) if stage is not Stage.OTHER else []:
            site, hosts = changed(site, made, judge.catalog), {change.device for change in made}
            for place, objections in judge.objections(site, DOCA_RULES).items():
                met[place.device] += objections if place.device in hosts else []
    return met
