"""The back-end switch itself: its model, its age, its pin and its roles."""

from collections.abc import Iterator
from datetime import date

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.network import CUMULUS
from sitesweep.parsers.versions import Version
from sitesweep.rules.back_ends import MODEL_UNREAD, each_back_end
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.roles import PINNED_ROLES, may_be_back_end, open_question
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Unread, first_unread, value_of


@rule("backend-switch-model")
@for_each(each_back_end, needs=Switch.model, lacking=MODEL_UNREAD)
def switch_model(switch: Switch, model: str, catalog: Catalog) -> Result:
    if catalog.back_end_switch(model):
        return passed(switch, f"The {model} is on Dell's list.")
    return failed(switch, f"The {model} is not on Dell's list of back-end switches.")


@rule("backend-switch-eol")
@for_each(each_back_end, needs=Switch.model, lacking=MODEL_UNREAD)
def end_of_life(switch: Switch, model: str, site: Site, catalog: Catalog) -> Result | None:
    if not (listed := catalog.back_end_switch(model)):
        return None
    today = (
        site.as_of.date()
        if site.as_of
        else date.fromisoformat(f"{catalog.newest_first[0].date}-01")
    )
    ended = listed[1].end_of_life
    if ended and ended <= today:
        return failed(
            switch, f"The {model} reached its end of life on {ended}. Dell still lists it."
        )
    return passed(switch, f"The {model} has no past end-of-life date.")


@rule("backend-nos-pin")
@for_each(each_back_end)
def nos_pin(switch: Switch, catalog: Catalog) -> Result | None:
    if not isinstance(switch.model, Known):
        return unknown(switch, MODEL_UNREAD, switch.model) if switch.may_run_cumulus else None
    pin = catalog.back_end_pin(switch.model.value)
    return _on_pin(switch, switch.model.value, pin, catalog) if pin else None


def _on_pin(switch: Switch, model: str, pin: Version, catalog: Catalog) -> Result:
    product, version = switch.product, switch.version
    if not (isinstance(product, Known) and isinstance(version, Known)):
        because = first_unread(version, product) or version
        return unknown(switch, "The back-end switch's release is not known.", because)
    runs = f"The {model} back end runs {product.value} {version.value}"
    found = Version.parse(version.value)
    if product.value == CUMULUS and found and found.meets(pin):
        fabric = catalog.stack().components.get("switch-nos")
        warning = f" Do not upgrade it to the fabric's {fabric}." if fabric != str(pin) else ""
        return passed(switch, f"{runs}, as Dell qualified.{warning}", version, switch.model)
    summary = f"{runs}; Dell qualified {CUMULUS} {pin}."
    return failed(
        switch,
        summary,
        version,
        switch.model,
        version=version.value,
        pins=(str(pin),),
        component="switch-nos",
    )


@rule("pin-conflict")
@for_each(each_back_end)
def pin_conflict(switch: Switch, site: Site, catalog: Catalog) -> Result:
    if Role.AI_FABRIC in switch.roles:
        return _conflict(switch, catalog)
    if because := open_question(switch, site):
        return unknown(
            switch, "Whether the switch also serves the AI fabric is not known.", because
        )
    proof = switch.observed_roles.get(Role.BACKEND, ())
    return passed(switch, "The back-end switch serves no AI fabric.", proof, switch.model)


def _conflict(switch: Switch, catalog: Catalog) -> Result:
    fabric = catalog.stack().components.get("switch-nos", "a release")
    pin = catalog.back_end_pin(value_of(switch.model) or "")
    dells = f"for which Dell requires {pin}" if pin else "whose release Dell manages"
    summary = (
        f"One switch serves the AI fabric, for which NVIDIA validates {fabric}, "
        f"and the PowerScale back end, {dells}."
    )
    proof = [switch.observed_roles.get(role, ()) for role in PINNED_ROLES]
    pins = (fabric, str(pin)) if pin else (fabric,)
    version = value_of(switch.version) or "unread"
    return failed(switch, summary, switch.version, *proof, version=version, pins=pins)


@rule("role-mismatch")
@for_each(Switch)
def role_mismatch(switch: Switch, site: Site) -> Iterator[Result]:
    if switch.planned or not switch.declared_roles:
        return
    declared = f"Its role in the inventory is {listing(switch.declared_roles)}"
    seen = switch.observed_roles
    extra = [role for role in PINNED_ROLES if role in seen and role not in switch.declared_roles]
    missing = [role for role in PINNED_ROLES if role in switch.declared_roles and role not in seen]
    because = open_question(switch, site)
    may_have_more = may_be_back_end(switch, site) or (
        because and Role.AI_FABRIC not in switch.declared_roles
    )
    if extra:
        summary = f"{declared}, but its cabling shows {listing(extra)}."
        yield failed(switch, summary, *(seen[role] for role in extra))
    elif (missing and (because or not seen)) or may_have_more:
        because = because or Unread(
            "no listed host or node is on it",
            step="Add the hosts and nodes on this switch to the inventory, and sweep again.",
        )
        yield unknown(switch, f"{declared}; its cabling does not prove that.", because)
    elif missing:
        summary = f"{declared}, but nothing on it serves {listing(missing)}."
        yield failed(switch, summary, *seen.values())
    else:
        yield passed(
            switch, "The cabling agrees with the declared roles.", *seen.values(), switch.model
        )
