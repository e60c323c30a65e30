"""The switches that no step may change: those that carry, or may carry, a PowerScale back end."""

from collections.abc import Iterator
from dataclasses import dataclass

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.switch_versions import runs_a_back_end_pin
from sitesweep.site.model import BACK_END, Peer, Site
from sitesweep.site.roles import may_be_back_end, open_question, unlocated
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

_LISTED = "The inventory gives that role."
_LIST_THE_CLUSTER = "Add the PowerScale cluster to the inventory, and sweep again."
_GIVE_THE_ROLE = "Find it out, give the `role` in the inventory, and sweep again."


@dataclass(frozen=True, slots=True)
class Protected:
    switch: str
    is_certain: bool
    reason: str
    step: str | None = None
    """What would show that it carries none."""


def protected_switches(site: Site, catalog: Catalog) -> dict[str, Protected]:
    found = {
        switch.name: each
        for switch in site.switches
        if (each := _carrying(switch, site) or _in_doubt(switch, site, catalog))
    }
    for covered in site.coverage:
        # Its platform was not detected, so it is no Switch.
        if covered.device is None and Role.BACKEND in covered.endpoint.roles:
            name = covered.endpoint.name
            found[name] = Protected(name, True, _LISTED)
    while spines := list(_joining(found, site)):
        found |= {each.switch: each for each in spines}
    return found


def _carrying(switch: Switch, site: Site) -> Protected | None:
    if Role.BACKEND not in switch.roles:
        return None
    clusters = (x.peer for x in site.links_by_switch[switch.name] if x.kind in BACK_END)
    if names := listing(clusters):
        reason = f"The back-end ports of the cluster {names} are cabled here."
    elif Role.BACKEND in switch.declared_roles:
        reason = _LISTED
    else:
        reason = "Back-end switches are joined here."
    step = None
    if Role.AI_FABRIC in switch.roles:
        step = "The GPU fabric is here too. Give each role its own switches before any upgrade."
    return Protected(switch.name, True, reason, step)


def _in_doubt(switch: Switch, site: Site, catalog: Catalog) -> Protected | None:
    """Why the switch may carry a back end. A declared role may be wrong, so it clears none."""
    name, question = switch.name, open_question(switch, site)
    if question is None:
        return None
    unknown = "we do not know what is on every port here"
    if may_be_back_end(switch, site):
        lost = [cluster for cluster in site.clusters if unlocated(cluster, site)]
        names = listing(cluster.name for cluster in lost)
        reason = f"We did not find all back-end ports of the cluster {names}, and {unknown}."
        step = f"Read {names} and its back-end switches, by a sweep or from supplied output."
        return Protected(name, False, reason, step)
    peers = {link.peer for link in site.links_by_switch[name]}
    if any(each.platform == "onefs" and each.name in peers for each in site.discovered):
        reason = "A PowerScale node that is not in the inventory is cabled here."
        return Protected(name, False, reason, _LIST_THE_CLUSTER)
    if site.shows_powerscale and not site.clusters:
        reason = f"The site seems to have a PowerScale cluster that was not read, and {unknown}."
        return Protected(name, False, reason, _LIST_THE_CLUSTER)
    if runs_a_back_end_pin(switch, catalog):
        reason = f"The release is the one that Dell requires for a back end, and {unknown}."
        step = question.step or "Read the ports and their neighbours in a new sweep."
        return Protected(name, False, reason, step)
    model = value_of(switch.model)
    if not switch.roles and (model is None or catalog.back_end_switch(model)):
        return Protected(name, False, f"The role is not known, and {unknown}.", _GIVE_THE_ROLE)
    return None


def _joining(found: dict[str, Protected], site: Site) -> Iterator[Protected]:
    """The spines over protected switches: back-end traffic between two leaves would cross them."""
    for switch in (switch for switch in site.switches if switch.name not in found):
        links = site.links_by_switch[switch.name]
        leaves = {x.peer for x in links if x.kind is Peer.SWITCH and x.peer in found}
        is_spine = all(x.kind is Peer.SWITCH or x.doubt for x in links)
        if is_spine and len(leaves) > bool(switch.roles):
            reason = (
                "Other switches of this list are joined here, so their traffic may pass through."
            )
            yield Protected(switch.name, False, reason)
