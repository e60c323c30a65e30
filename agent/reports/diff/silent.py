"""The silent upgrade: a back-end switch that left its pin with no recorded decision."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sitesweep.catalog.model import Catalog
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.assessment import Assessment
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

PIN_RULE = "backend-nos-pin"


@dataclass(frozen=True, slots=True)
class SilentUpgrade:
    device: str
    pin: str
    before: str
    after: str
    role_known: bool
    """False for a switch that was on the pin, and that nothing shows to be a back end or not."""
    owner: str


def silent_upgrades(
    old: Assessment, new: Assessment, decided: Collection[str]
) -> Iterator[SilentUpgrade]:
    catalog, earlier = new.catalog, {switch.name: switch for switch in old.site.switches}
    for switch in new.site.switches:
        was = earlier.get(switch.name)
        if was is None or switch.name in decided or not (pin := _pin(catalog, was, switch)):
            continue
        before, after = value_of(was.version), value_of(switch.version)
        roles = {*was.roles, *switch.roles}
        held = Role.BACKEND in roles or (not roles and before == pin)
        if held and before and after and after not in (before, pin):
            owner = catalog.owners[catalog.rules[PIN_RULE].owner].path
            yield SilentUpgrade(switch.name, pin, before, after, bool(roles), owner)


def _pin(catalog: Catalog, *switches: Switch) -> str | None:
    models = filter(None, (value_of(switch.model) for switch in switches))
    rows = filter(None, map(catalog.back_end_switch, models))
    return next((str(row.pin) for _, row in rows if row.pin), None)
