"""Holds the cables that LLDP shows to the plan that the user gave."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.sightings import NamedEnd, Sighting, Sightings
from sitesweep.site.subject import Subject
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Unread

CABLING_PLAN = "cabling-plan"

_NO_LLDP = "no LLDP shows what is on"
_OTHER_NAMES = "the plan and LLDP may have different names for the far end of"


@rule(CABLING_PLAN)
def cabling_plan(site: Site, catalog: Catalog) -> Iterator[Result]:
    if site.cabling:
        yield from _PlanCheck(site).results()


def out_of_sight(site: Site) -> Iterator[str]:
    """A notice of the planned cables that have no listed device, which no finding can name."""
    if site.cabling:
        cables = _PlanCheck(site).cables
        if lost := [f"{a} to {z}" for a, z in cables if not (a.listed or z.listed)]:
            yield (
                f"Not checked: {len(lost)} of the cabling plan's {counted(len(cables), 'cable')}, "
                f"with neither end in the inventory ({listing(lost, 2)})."
            )


class _PlanCheck:
    def __init__(self, site: Site) -> None:
        found = Sightings(site)
        planned = site.cabling.cables if site.cabling else ()
        self.cables = [(found.end(*cable.a), found.end(*cable.z)) for cable in planned]
        self._seen = found.seen
        self._plan = {near: far for a, z in self.cables for near, far in ((a, z), (z, a))}
        self._planned_devices = {end.device for end in self._plan} - {""}
        self._seen_devices = {end.device for end in self._seen} - {""}

    def results(self) -> Iterator[Result]:
        open_cables: dict[str, list[tuple[NamedEnd, NamedEnd]]] = defaultdict(list)
        swapped: set[NamedEnd] = set()
        for a, z in self.cables:
            if a in swapped or not (a.listed or z.listed):
                continue
            if proof := self._joining(a, z) or self._joining(z, a):
                yield passed(_subjects(a, z), "The cables are as planned.", proof.evidence)
            elif wrong := self._elsewhere(a, z) or self._elsewhere(z, a):
                yield self._miscabled(*wrong, swapped)
            elif down := self._down(a, z):
                yield down
            else:
                is_heard = self._seen.get(a) or self._seen.get(z)
                open_cables[_OTHER_NAMES if is_heard else _NO_LLDP].append((a, z))
        for cause, cables in open_cables.items():
            where = listing((a if a.part or not z.listed else z for a, z in cables), 3)
            ends = (end for cable in cables for end in cable)
            yield unknown(_subjects(*ends), "", Unread(f"{cause} {where}"))
        in_doubt = {end.device for cable in open_cables[_OTHER_NAMES] for end in cable}
        yield from self._unplanned(self._planned_devices - in_doubt)

    def _joining(self, near: NamedEnd, far: NamedEnd) -> Sighting | None:
        """The sighting that shows `far` on `near`."""
        for seen in self._seen.get(near, ()):
            names = (seen.far.port, None if far.part else seen.description)
            if far.device and seen.far.device == far.device and far.port in names:
                return seen
        return None

    def _elsewhere(self, near: NamedEnd, far: NamedEnd) -> tuple[NamedEnd, Sighting] | None:
        """What is on `near`, if all that it hears is surely something else than `far`."""
        heard = [seen for seen in self._seen.get(near, ()) if seen.far.device]
        is_sure = heard and all(self._differ(seen.far, far) for seen in heard)
        return (near, heard[0]) if is_sure else None

    def _differ(self, seen: NamedEnd, planned: NamedEnd) -> bool:
        """Whether they are two ports, and not two names for one."""
        if seen.device != planned.device:
            return seen.device in self._planned_devices or planned.device in self._seen_devices
        is_named_alike = re.sub(r"\d+", "0", seen.port) == re.sub(r"\d+", "0", planned.port)
        return seen in self._plan or bool(seen.part and planned.part) or is_named_alike

    def _miscabled(self, near: NamedEnd, seen: Sighting, swapped: set[NamedEnd]) -> Result:
        """The failure of one cable, or of two that are swapped: those are added to `swapped`."""
        found, planned = seen.far, self._plan[near]
        other = self._plan.get(found)
        if other and (crossed := self._joining(other, planned) or self._joining(planned, other)):
            swapped.update((found, other))
            pair = (planned, found) if planned.device == found.device else (near, other)
            return failed(
                _subjects(near, found, other, planned),
                f"Two cables are swapped: {near} goes to {found}, and {other} goes to {planned}. "
                "The plan has them the other way round.",
                seen.evidence,
                crossed.evidence,
                remedy=f"Swap the cables in {pair[0]} and {pair[1]}.",
            )
        return failed(
            _subjects(near, found),
            f"{near} goes to {found}. The plan says {planned}.",
            seen.evidence,
            remedy=f"Move the cable from {found} to {planned}, or correct the plan.",
        )

    def _down(self, a: NamedEnd, z: NamedEnd) -> Result | None:
        for end in (a, z):
            if end.part and isinstance(up := end.part.up, Known) and not up.value:
                return failed(
                    _subjects(a, z),
                    f"The planned cable from {a} to {z} has no link: {end} is down.",
                    up,
                    # The plan may be ahead of the build where a device is not listed.
                    severity="blocker" if a.listed and z.listed else "warning",
                    remedy="Fit or reseat the cable, and enable both ports; or correct the plan.",
                )
        return None

    def _unplanned(self, devices: set[str]) -> Iterator[Result]:
        """Cables that the plan lacks between two of `devices`. It need not list management."""
        told = {*self._plan, *(s.far for end in self._plan for s in self._seen.get(end, ()))}
        for near, heard in self._seen.items():
            far = heard[0].far
            is_management = any(
                isinstance(end.part, PanelPort) and end.part.management for end in (near, far)
            )
            is_new = near.part and far.part and told.isdisjoint((near, far))
            if is_new and {near.device, far.device} <= devices and not is_management:
                told |= {near, far}
                yield failed(
                    _subjects(near, far),
                    f"The cable from {near} to {far} is not in the plan.",
                    heard[0].evidence,
                    remedy="Add the cable to the plan, or remove it.",
                )


def _subjects(*ends: NamedEnd) -> list[Subject]:
    return [subject for end in ends if (subject := end.part or end.listed)]
