"""The speed of a PowerScale back end, against its nodes and its switches."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.rules.back_ends import (
    MODEL_UNREAD,
    each_back_end,
    each_ethernet_node,
    ethernet_clusters,
    ethernet_nodes,
    switches_of,
)
from sitesweep.rules.rule import Result, failed, for_each, not_confirmed, passed, rule, unknown
from sitesweep.site.model import BACK_END, Site
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Unread, Value, first_unread, value_of

_SPEED_UNREAD = "The nodes' model or back-end speed is not known."


@rule("backend-25g-exclusion")
@for_each(each_ethernet_node)
def exclusion(node: Node, catalog: Catalog) -> Result:
    facts = catalog.back_end
    fast, slow = facts.excluded_front_end_gbe, facts.excluded_back_end_gbe
    pair = f"a {fast} GbE front end with a {slow} GbE back end"
    model, front, back = values = node.model, node.front_end_gbe, node.back_end_gbe
    name = value_of(model)
    if (
        (not isinstance(back, Unread) and value_of(back) != slow)
        or (not isinstance(front, Unread) and value_of(front) != fast)
        or (name and catalog.back_end_speeds(name) and name not in facts.excluded_nodes)
    ):
        return passed(node, f"No excluded node has {pair}.", *values)
    if unread := first_unread(*values):
        return unknown(node, "The nodes' model or speeds are not known.", unread)
    if name in facts.excluded_nodes:
        return failed(node, f"The {name} has {pair}, which Dell excludes.", *values)
    return not_confirmed(node, _unnamed(name), *values)


@rule("backend-all-performance")
@for_each(ethernet_clusters)
def all_performance(cluster: Cluster, catalog: Catalog) -> Result:
    nodes = ethernet_nodes(cluster)
    facts = catalog.back_end
    speeds, models = [n.back_end_gbe for n in nodes], [n.model for n in nodes]
    slow = [s for s in speeds if isinstance(s, Known) and s.value < facts.performance_least_gbe]
    names = {model.value for model in models if isinstance(model, Known)}
    fast_kinds = {*facts.performance_nodes, *facts.maybe_performance_nodes}
    if others := sorted(name for name in names - fast_kinds if catalog.back_end_speeds(name)):
        return passed(
            cluster, f"The cluster is not all performance: it has {listing(others)}.", *models
        )
    if not slow and not (unread := first_unread(cluster.nodes_unread, *speeds)):
        return passed(
            cluster, f"The back end runs at {facts.performance_least_gbe} GbE or more.", *speeds
        )
    if unread := first_unread(cluster.nodes_unread, *models, *(() if slow else speeds)):
        return unknown(cluster, _SPEED_UNREAD, unread)
    kinds = listing(sorted(names))
    summary = f"A cluster of {kinds} nodes alone has a {slow[0].value} GbE back end"
    if doubtful := sorted(names - set(facts.performance_nodes)):
        doubt = f"whether Dell counts the {listing(doubtful)} as performance nodes is not confirmed"
        return not_confirmed(cluster, f"{summary}; {doubt}.", *models, *slow)
    return failed(cluster, f"{summary}.", *models, *slow)


@rule("backend-card")
@for_each(each_ethernet_node, needs=(Node.model, Node.back_end_gbe), lacking=_SPEED_UNREAD)
def card(node: Node, model: str, speed: int, catalog: Catalog) -> Result:
    offered = catalog.back_end_speeds(model)
    wanted, listed = f"back-end card for {speed} GbE", f"Dell lists {listing(sorted(offered))} GbE"
    if not offered:
        return not_confirmed(node, _unnamed(model))
    if speed in offered:
        return passed(node, f"The {model} has a {wanted}.")
    if speed > max(offered):
        return not_confirmed(node, f"That the {model} has a {wanted} is not confirmed: {listed}.")
    return failed(node, f"The {model} has no {wanted}: {listed}.")


@rule("backend-switch-speed")
@for_each(each_back_end, needs=Switch.model, lacking=MODEL_UNREAD)
def switch_speed(switch: Switch, model: str, site: Site, catalog: Catalog) -> Iterator[Result]:
    if listed := catalog.back_end_switch(model):
        for speed in _speeds_on(switch, site):
            yield _speed_on_switch(switch, listed[0], listed[1].supported_gbe, speed)


def _speed_on_switch(
    switch: Switch, model: str, supported: tuple[int, ...], speed: Value[int]
) -> Result:
    if not isinstance(speed, Known):
        return unknown(switch, "The speed of the nodes on this switch is not known.", speed)
    runs = f"The back end runs at {speed.value} GbE"
    listed = f"Dell supports the {model} at {listing(supported)} GbE"
    if speed.value in supported:
        return passed(switch, f"{runs}; {listed}.", switch.model, speed)
    if speed.value > max(supported):
        return not_confirmed(
            switch, f"{runs}, which is not confirmed: {listed}.", switch.model, speed
        )
    return failed(switch, f"{runs}, but {listed} only.", switch.model, speed)


def _speeds_on(switch: Switch, site: Site) -> list[Value[int]]:
    links = site.links_by_switch[switch.name]
    attached = {(link.peer, link.node) for link in links if link.kind in BACK_END}
    if not attached and not switch.observed_roles:
        return [
            switch.ports_unread
            or Unread(
                "no listed cluster was seen on it",
                step="Add the PowerScale cluster to the inventory, and sweep again.",
            )
        ]
    return [n.back_end_gbe for c in site.clusters for n in c.nodes if (c.name, n.name) in attached]


def _unnamed(model: str | None) -> str:
    return f"Dell's tables do not name the {model}, so this is not confirmed."


@rule("backend-breakout")
@for_each(ethernet_clusters)
def breakout(cluster: Cluster, site: Site, catalog: Catalog) -> Result | None:
    """Judge a cluster with new nodes. Installed nodes already have their cables."""
    nodes = ethernet_nodes(cluster)
    if not any(node.planned for node in nodes) or (cluster.planned and not nodes[1:]):
        return None
    speeds = [node.back_end_gbe for node in nodes]
    fastest = max(value_of(speed) or 0 for speed in speeds)
    native = _native_speeds(cluster, site, catalog)
    slow = {
        f"{value_of(node.model) or 'new'} nodes at {speed} GbE": None
        for node in nodes
        if node.planned
        and (speed := value_of(node.back_end_gbe)) in catalog.back_end.breakout_gbe
        and speed not in native
        and fastest not in catalog.back_end.breakout_gbe
    }
    if slow:
        reach = f"to reach the {fastest} GbE back end"
        summary = f"The {listing(slow)} need 4x25 or 8x10 breakout cables {reach}."
        return failed(cluster, summary, *speeds)
    if unread := first_unread(cluster.nodes_unread, *speeds):
        return unknown(cluster, _SPEED_UNREAD, unread)
    return passed(cluster, "", *speeds)


def _native_speeds(cluster: Cluster, site: Site, catalog: Catalog) -> set[int]:
    """The speeds that its back-end switches have without a breakout cable."""
    models = (value_of(switch.model) or "" for switch in switches_of(cluster, site))
    rows = filter(None, map(catalog.back_end_switch, models))
    return {speed for _, row in rows for speed in row.native_gbe}
