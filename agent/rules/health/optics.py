"""Optics that are too hot or too dim, or whose driver logged an error."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.links import DARK_DBM, OpticLevel
from sitesweep.parsers.facts.network import Optic
from sitesweep.rules.health.cable_results import (
    Fault,
    Seen,
    for_each_cable,
    is_down,
    lacking_at,
    name_in,
)
from sitesweep.rules.health.driver_log import logged_faults
from sitesweep.rules.rule import Result, failed, rule
from sitesweep.site.cables import Cable, End
from sitesweep.site.card import CardPort
from sitesweep.site.model import Site
from sitesweep.site.value import Known, value_of


@rule("optic-levels")
def optic_levels(site: Site, catalog: Catalog) -> Iterator[Result]:
    logs = {server.name: logged_faults(server, "module") for server in site.servers}

    def judge(cable: Cable) -> Iterator[Seen]:
        for end in cable.ends:
            pci = end.pci if isinstance(end, CardPort) else None
            for words, line in logs[end.device.name].pop(pci, {}).items() if pci else ():
                yield Fault(f'{name_in(cable, end)} logged a module error: "{words}".', (line,))
            levels = end.all(OpticLevel)
            for level in levels:
                yield _outside_limits(cable, end, level) or level
            if not (levels or is_down(cable) or _is_copper(cable)):
                yield lacking_at(end, end.get(OpticLevel))

    yield from for_each_cable(site, judge)
    # What is left is of ports that were not listed.
    for server in site.servers:
        for pci, faults in logs[server.name].items():
            for words, line in faults.items():
                yield failed(server, f'The port at {pci} logged a module error: "{words}".', line)


def _is_copper(cable: Cable) -> bool:
    return any(k.value.medium == "copper" for end in cable.ends for k in end.all(Optic))


def _outside_limits(cable: Cable, end: End, known: Known[OpticLevel]) -> Fault | None:
    level = known.value
    values, unit = level.values, "C"
    if level.quantity != "temperature":
        if is_down(cable):
            return None
        # A dark lane beside a lit one is not in use. Nor is a sensor that is dark on a live link.
        lit, unit = tuple(value for value in values if value > DARK_DBM), "dBm"
        is_live = value_of(end.up)
        values = lit if lit or is_live else values
    outside = [value for value in values if not level.low <= value <= level.high]
    if not outside:
        return None
    words = (
        f"{name_in(cable, end)} has a {level.quantity} of {outside[0]:g} {unit}; its module's"
        f" limits are {level.low:g} to {level.high:g} {unit}."
    )
    return Fault(words, (known,))
