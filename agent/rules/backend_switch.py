"""The back-end switch itself: its model, its age, its pin and its roles."""

from collections.abc import Iterator
from datetime import date

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.phrases import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.versions import Version
from sitesweep.rules.back_ends import back_end_switches, unseen
from sitesweep.rules.rule import Result, failed, first_unread, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.roles import PINNED_ROLES, may_be_back_end, open_question
from sitesweep.site.switch import CUMULUS, Switch
from sitesweep.site.value import Known, Unread, value_of

_MODEL_UNREAD = "The back-end switch's model is not known."


@rule("backend-switch-model")
def switch_model(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen(site)
    for switch in back_end_switches(site):
        model = switch.model
        if not isinstance(model, Known):
            yield unknown(switch, _MODEL_UNREAD, model)
        elif catalog.back_end_switch(model.value):
            yield passed(switch, f"The {model.value} is on Dell's list.", model)
        else:
            yield failed(
                switch, f"The {model.value} is not on Dell's list of back-end switches.", model
            )


@rule("backend-switch-eol")
def end_of_life(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen(site)
    today = site.as_of.date() if site.as_of else date.fromisoformat(f"{catalog.stack().date}-01")
    for switch in back_end_switches(site):
        model = switch.model
        if not isinstance(model, Known):
            yield unknown(switch, _MODEL_UNREAD, model)
        elif listed := catalog.back_end_switch(model.value):
            ended = listed[1].end_of_life
            if ended and ended <= today:
                summary = (
                    f"The {model.value} reached its end of life on {ended}. Dell still lists it."
                )
                yield failed(switch, summary, model)
            else:
                yield passed(switch, f"The {model.value} has no past end-of-life date.", model)


@rule("backend-nos-pin")
def nos_pin(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen(site)
    for switch in back_end_switches(site):
        if not isinstance(switch.model, Known):
            if switch.may_run_cumulus:
                yield unknown(switch, _MODEL_UNREAD, switch.model)
        elif pin := catalog.back_end_pin(switch.model.value):
            yield _on_pin(switch, switch.model.value, pin, catalog)


def _on_pin(switch: Switch, model: str, pin: Version, catalog: Catalog) -> Result:
    product, version = switch.product, switch.version
    if not (isinstance(product, Known) and isinstance(version, Known)):
        because = first_unread(version, product) or version
        return unknown(switch, "The back-end switch's release is not known.", because)
    runs = f"The {model} back end runs {product.value} {version.value}"
    if product.value == CUMULUS and Version.parse(version.value) == pin:
        fabric = catalog.stack().components.get("switch-nos")
        warning = f" It would fail at the stack's {fabric}." if fabric != str(pin) else ""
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
def pin_conflict(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen(site)
    for switch in back_end_switches(site):
        if Role.AI_FABRIC in switch.roles:
            yield _conflict(switch, catalog)
        elif because := open_question(switch, site):
            yield unknown(
                switch, "Whether the switch also serves the AI fabric is not known.", because
            )
        else:
            proof = switch.observed_roles.get(Role.BACKEND, ())
            yield passed(switch, "The back-end switch serves no AI fabric.", proof, switch.model)


def _conflict(switch: Switch, catalog: Catalog) -> Result:
    fabric = catalog.stack().components.get("switch-nos", "a release")
    pin = catalog.back_end_pin(value_of(switch.model) or "")
    dells = f"which Dell pins to {pin}" if pin else "whose release Dell manages"
    summary = (
        f"One switch serves the AI fabric, which NVIDIA's row pins to {fabric}, "
        f"and the PowerScale back end, {dells}."
    )
    proof = [switch.observed_roles.get(role, ()) for role in PINNED_ROLES]
    pins = (fabric, str(pin)) if pin else (fabric,)
    version = value_of(switch.version) or "unread"
    return failed(switch, summary, switch.version, *proof, version=version, pins=pins)


@rule("role-mismatch")
def role_mismatch(site: Site, catalog: Catalog) -> Iterator[Result]:
    for switch in site.switches:
        if switch.declared_roles and not switch.planned:
            yield from _declared_against_observed(switch, site)


def _declared_against_observed(switch: Switch, site: Site) -> Iterator[Result]:
    declared = f"Declared {listing(switch.declared_roles)}"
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
        because = because or Unread("no listed host or node is on it; add them to the inventory")
        yield unknown(switch, f"{declared}; its cabling does not prove that.", because)
    elif missing:
        summary = f"{declared}, but nothing on it serves {listing(missing)}."
        yield failed(switch, summary, *seen.values())
    else:
        yield passed(
            switch, "The cabling agrees with the declared roles.", *seen.values(), switch.model
        )
