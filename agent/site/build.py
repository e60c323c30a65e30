"""Visits to a Site."""

from collections import defaultdict
from collections.abc import Sequence

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.platform import Kind
from sitesweep.collectors.platforms import AUTO, platform_named
from sitesweep.evidence.visit import Visit
from sitesweep.site.device import Device
from sitesweep.site.directory import Directory
from sitesweep.site.links import find_links
from sitesweep.site.model import Site
from sitesweep.site.neighbours import learn_from_neighbours
from sitesweep.site.roles import observe_roles
from sitesweep.site.swept.cluster import build_cluster
from sitesweep.site.swept.coverage import coverage_of
from sitesweep.site.swept.kubernetes import build_kubernetes
from sitesweep.site.swept.same_cluster import one_visit_a_cluster
from sitesweep.site.swept.servers import build_servers
from sitesweep.site.swept.switch import build_switch


def build_site(visits: Sequence[Visit], catalog: Catalog) -> Site:
    by_kind: defaultdict[Kind, list[Visit]] = defaultdict(list)
    for visit in visits:
        if visit.platform != AUTO:
            by_kind[platform_named(visit.platform).kind].append(visit)
    read_through = one_visit_a_cluster(by_kind[Kind.STORAGE])
    clusters = [v for v in by_kind[Kind.STORAGE] if v.endpoint.name not in read_through]
    site = Site(
        switches=[build_switch(visit) for visit in by_kind[Kind.SWITCH]],
        servers=build_servers(by_kind[Kind.SERVER], catalog),
        clusters=[build_cluster(visit) for visit in clusters],
        kubernetes=[build_kubernetes(visit) for visit in by_kind[Kind.KUBERNETES]],
        as_of=max((r.at for visit in visits for r in visit.readings if r.at), default=None),
    )
    reached = _by_endpoint(site, read_through)
    site.coverage = [
        coverage_of(visit, reached.get(visit.endpoint.name), read_through.get(visit.endpoint.name))
        for visit in visits
    ]
    connect(site, catalog)
    return site


def connect(site: Site, catalog: Catalog) -> None:
    """Join the devices into links, and prove the switches' roles from them."""
    directory = Directory(site, catalog)
    learn_from_neighbours(site, directory)
    site.links = find_links(site, directory)
    observe_roles(site)


def _by_endpoint(site: Site, read_through: dict[str, str]) -> dict[str, Device]:
    reached = {device.name: device for device in site.devices}
    reached |= {name: server for server in site.servers for name in server.endpoints}
    return reached | {name: reached[first] for name, first in read_through.items()}
