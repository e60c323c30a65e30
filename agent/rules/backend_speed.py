"""The speed of a PowerScale back end, against its nodes and its switches."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.phrases import listing
from sitesweep.rules.back_ends import back_end_switches, ethernet_clusters, ethernet_nodes, unseen
from sitesweep.rules.rule import Result, failed, first_unread, not_confirmed, passed, rule, unknown
from sitesweep.site.model import BACK_END, Site
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Unread, Value, value_of

_SPEED_UNREAD = "The nodes' model or back-end speed is not known."


@rule("backend-25g-exclusion")
def exclusion(site: Site, catalog: Catalog) -> Iterator[Result]:
    facts = catalog.back_end
    fast, slow = facts.excluded_front_end_gbe, facts.excluded_back_end_gbe
    pair = f"a {fast} GbE front end with a {slow} GbE back end"
    for cluster in ethernet_clusters(site):
        yield from _whole(cluster)
        for node in ethernet_nodes(cluster):
            model, front, back = values = node.model, node.front_end_gbe, node.back_end_gbe
            name = value_of(model)
            cleared = (
                (not isinstance(back, Unread) and value_of(back) != slow)
                or (not isinstance(front, Unread) and value_of(front) != fast)
                or (name and catalog.back_end_speeds(name) and name not in facts.excluded_nodes)
            )
            if cleared:
                yield passed(cluster, f"No excluded node has {pair}.", *values)
            elif unread := first_unread(*values):
                yield unknown(cluster, "The nodes' model or speeds are not known.", unread)
            elif name in facts.excluded_nodes:
                yield failed(cluster, f"The {name} has {pair}, which Dell excludes.", *values)
            else:
                yield not_confirmed(cluster, _unnamed(name), *values)


@rule("backend-all-performance")
def all_performance(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster in ethernet_clusters(site):
        yield _all_performance(cluster, ethernet_nodes(cluster), catalog)


def _all_performance(cluster: Cluster, nodes: list[Node], catalog: Catalog) -> Result:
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
def card(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster in ethernet_clusters(site):
        yield from _whole(cluster)
        for node in ethernet_nodes(cluster):
            model, speed = node.model, node.back_end_gbe
            if not (isinstance(model, Known) and isinstance(speed, Known)):
                yield unknown(cluster, _SPEED_UNREAD, first_unread(model, speed) or speed)
                continue
            offered = catalog.back_end_speeds(model.value)
            wanted = f"back-end card for {speed.value} GbE"
            listed = f"Dell lists {listing(sorted(offered))} GbE"
            if not offered:
                yield not_confirmed(cluster, _unnamed(model.value), model, speed)
            elif speed.value in offered:
                yield passed(cluster, f"The {model.value} has a {wanted}.", model, speed)
            elif speed.value > max(offered):
                summary = f"That the {model.value} has a {wanted} is not confirmed: {listed}."
                yield not_confirmed(cluster, summary, model, speed)
            else:
                yield failed(cluster, f"The {model.value} has no {wanted}: {listed}.", model, speed)


@rule("backend-switch-speed")
def switch_speed(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen(site)
    for switch in back_end_switches(site):
        if not isinstance(switch.model, Known):
            yield unknown(switch, "The back-end switch's model is not known.", switch.model)
        elif listed := catalog.back_end_switch(switch.model.value):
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
        return [switch.ports_unread or Unread("no listed cluster was seen on it")]
    return [n.back_end_gbe for c in site.clusters for n in c.nodes if (c.name, n.name) in attached]


def _whole(cluster: Cluster) -> Iterator[Result]:
    if cluster.nodes_unread:
        yield unknown(cluster, "The cluster's nodes are not known.", cluster.nodes_unread)


def _unnamed(model: str | None) -> str:
    return f"Dell's tables do not name the {model}, so this is not confirmed."
