"""A switch's rows. It is held to its role's pin, and never told to leave one by accident."""

from collections.abc import Iterator
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.network import CUMULUS
from sitesweep.parsers.versions import Version
from sitesweep.rules.assessment import MISMATCHES
from sitesweep.rules.comparison import Comparison, Pin, compare, undecided
from sitesweep.site.fabric import SPECTRUM_SYSTEMS, has_gpus, is_spectrum
from sitesweep.site.model import Peer, Site
from sitesweep.site.roles import PINNED_ROLES, may_be_back_end, open_question
from sitesweep.site.switch import UNNAMED_NOS, Switch
from sitesweep.site.value import Known, Unread, value_of

NOS = "switch-nos"
_ROLE_UNKNOWN = Unread("its role is not known", step="Give the switch's `role` in the inventory.")
_SPLIT_FIRST = "Do not change it while it carries a PowerScale back end. Split the roles first."
_MAY_BE_BACK_END = (
    "It runs the release of a PowerScale back end: first be sure that it carries none."
)


def nos_rows(
    switch: Switch, pin: Pin | None, site: Site, catalog: Catalog, no_fabric: str | None
) -> Iterator[Comparison]:
    """Makes a switch's rows. `no_fabric` is why the site has no Spectrum-X fabric."""
    product = value_of(switch.product)
    for row in _rows(switch, pin, site, catalog, no_fabric):
        # A pin is a release of Cumulus Linux, so another system's name would misname it.
        if product == CUMULUS or (product != UNNAMED_NOS and not row.pin):
            row.title = product
        yield row


def _rows(
    switch: Switch, pin: Pin | None, site: Site, catalog: Catalog, no_fabric: str | None
) -> Iterator[Comparison]:
    if Role.BACKEND in switch.roles:
        yield _as_back_end(switch, catalog)
        if Role.AI_FABRIC in switch.roles:
            warning = "it also serves the PowerScale back end: change nothing, and split the roles"
            row = _as_fabric(switch, pin, catalog, Role.AI_FABRIC, warning)
            yield replace(row, remedy=_SPLIT_FIRST)
        return
    if Role.AI_FABRIC not in switch.roles and (why := _why_unpinned(switch, site, no_fabric)):
        yield compare(switch, NOS, switch.version, None, note=why)
        return
    if Role.AI_FABRIC in switch.roles:
        caution = (
            "it runs Dell's release for a PowerScale back end: be sure that it carries none"
            if runs_a_back_end_pin(switch, catalog) and open_question(switch, site)
            else None
        )
        row = _as_fabric(switch, pin, catalog, None, caution)
        row.caution = _MAY_BE_BACK_END if caution else None
        stays_on_row = row.status not in MISMATCHES and not switch.former_version
        is_settled = Role.AI_FABRIC in switch.declared_roles or stays_on_row
        in_doubt = not is_settled and _cannot_clear(switch, site, catalog)
    else:
        row = _as_fabric(
            switch,
            pin,
            catalog,
            None,
            "assumed to be on the GPU fabric; give its `role` if it is not",
        )
        in_doubt = site.shows_powerscale or runs_a_back_end_pin(switch, catalog)
        if row.status in MISMATCHES and _serves_others(switch, site):
            reason = "nothing on it is known to be on the GPU fabric, which alone is validated"
            row = undecided(row, reason, _ROLE_UNKNOWN)
    pins = _possible_back_end_pins(switch, catalog)
    yield _either_role(row, pins, switch, site) if in_doubt and pins else row


def _why_unpinned(switch: Switch, site: Site, no_fabric: str | None) -> str | None:
    """Why a switch with no pinned role is surely not on the GPU fabric."""
    links = site.links_by_switch[switch.name]
    # A GPU host's rails go elsewhere, and an unlisted switch is only an uplink.
    is_settled = any(link.kind is Peer.NORTH_SOUTH for link in links) or not (
        switch.ports_unread or any(link.doubt and not link.is_switch for link in links)
    )
    if switch.roles and (switch.declared_roles or is_settled or switch.roles == (Role.OOB,)):
        return f"no version is validated for the role {listing(switch.roles)}"
    if no_fabric:
        return f"no validated stack applies: {no_fabric}"
    if is_settled and _serves_others(switch, site):
        return "it is not on the GPU fabric: no GPU host's east-west card is cabled to it"
    return None


def _serves_others(switch: Switch, site: Site) -> bool:
    """Whether it is seen to serve something else, at a site that is more than a lab for cards."""
    has_servers = any(link.kind is Peer.SERVER for link in site.links_by_switch[switch.name])
    return bool(switch.roles) or (has_servers and any(map(has_gpus, site.servers)))


def _cannot_clear(switch: Switch, site: Site, catalog: Catalog) -> bool:
    """Whether a switch on the fabric may also carry a back end that we cannot see."""
    unlisted_cluster = not site.clusters and runs_a_back_end_pin(switch, catalog)
    return may_be_back_end(switch, site) or (unlisted_cluster and bool(open_question(switch, site)))


def _possible_back_end_pins(switch: Switch, catalog: Catalog) -> list[Version]:
    if isinstance(switch.model, Known):
        return [pin] if (pin := catalog.back_end_pin(switch.model.value)) else []
    if not switch.may_run_cumulus:
        return []
    return sorted({row.pin for row in catalog.switches.values() if row.pin})


def runs_a_back_end_pin(switch: Switch, catalog: Catalog) -> bool:
    """Whether a switch runs a back-end pin, or did before a planned change: it may still apply."""
    pins = _possible_back_end_pins(switch, catalog)
    versions = filter(None, map(Version.parse, (value_of(switch.version), switch.former_version)))
    return any(version.meets(pin) for version in versions for pin in pins)


def _either_role(row: Comparison, pins: list[Version], switch: Switch, site: Site) -> Comparison:
    if row.pin is None or not isinstance(row.value, Known):
        return row
    reason = (
        f"role not known: NVIDIA validates {row.pin} for a fabric switch, "
        f"and Dell requires {listing(pins, joint='or')} for a PowerScale back end; "
        "change nothing until the role is known"
    )
    lack = open_question(switch, site)
    doubt = lack if lack and lack.command else _ROLE_UNKNOWN
    both = replace(row.pin, versions=[*row.pin.versions, *pins])
    return undecided(replace(row, pin=both), reason, doubt)


def _as_fabric(
    switch: Switch, pin: Pin | None, catalog: Catalog, instance: str | None, note: str | None
) -> Comparison:
    product = value_of(switch.product)
    # Dell names no switch model for Spectrum-X with its own SONiC.
    may_be_dells = (
        product in ("Enterprise SONiC", UNNAMED_NOS) and Role.AI_FABRIC in switch.declared_roles
    )
    if is_spectrum(switch, catalog) is False and not may_be_dells:
        what = value_of(switch.model) if product in (*SPECTRUM_SYSTEMS, UNNAMED_NOS) else product
        this = f"runs {what}" if what == product else f"is a {what}"
        note = f"the validated stack is for Spectrum switches; this {this}"
        return compare(switch, NOS, switch.version, None, instance, note)
    row = compare(switch, NOS, switch.version, pin, instance, note)
    if pin is None or product in (CUMULUS, None) or not isinstance(switch.version, Known):
        return row
    if product == "Enterprise SONiC" and row.status != "match":
        return undecided(
            row, "not confirmed: Dell names no Enterprise SONiC release for Spectrum-X"
        )
    if product == UNNAMED_NOS:
        return undecided(row, "the proposal does not say which NOS: put its name in `nos`")
    if product not in SPECTRUM_SYSTEMS or row.status != "match":
        row.status, row.reason = "differs", f"runs {product}, and the validated system is {CUMULUS}"
        row.remedy = f"Install {CUMULUS} {pin}, or record that the customer stays on {product}."
    return row


def _as_back_end(switch: Switch, catalog: Catalog) -> Comparison:
    instance = Role.BACKEND if set(PINNED_ROLES) <= set(switch.roles) else None
    pins = _possible_back_end_pins(switch, catalog)
    if not pins:
        note = "Dell's list requires no particular release for this back-end switch"
        return compare(switch, NOS, switch.version, None, instance, note)
    pin = Pin(pins, catalog.rules["backend-nos-pin"].source, catalog.rules["backend-nos-pin"].owner)
    row = compare(
        switch, NOS, switch.version, pin, instance, "Dell's release for a PowerScale back end"
    )
    if not isinstance(switch.version, Known):
        return row
    if isinstance(switch.model, Unread):
        return undecided(
            row, "its model, which sets the release that Dell requires, is not known", switch.model
        )
    if value_of(switch.product) != CUMULUS:
        row.status, row.reason = "differs", f"Dell qualified {CUMULUS}"
    return row
