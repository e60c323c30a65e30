"""Whether a PowerScale back end has its switches to itself."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.storage import FabricMention
from sitesweep.rules.back_ends import ROLE_WORDS, back_end_switches, unseen_back_ends
from sitesweep.rules.rule import Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.model import BACK_END, Link, Peer, Site
from sitesweep.site.roles import open_question, unlocated
from sitesweep.site.switch import Switch
from sitesweep.site.value import Unread

_MOST_NAMED = 4


@rule("backend-isolation")
def isolation(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen_back_ends(site)
    yield from _named_in_fabric_dumps(site)
    switches = {switch.name: switch for switch in site.switches}
    for switch in back_end_switches(site):
        yield _isolation(switch, site, switches)


def _isolation(switch: Switch, site: Site, switches: dict[str, Switch]) -> Result:
    links = site.links_by_switch[switch.name]
    own = [link for link in links if link.kind in BACK_END]
    foreign = [link for link in links if _is_foreign(link, site, switches)]
    clusters = sorted({link.peer or "" for link in own})
    proves_role = switch.observed_roles.get(Role.BACKEND, ())
    if foreign:
        return failed(
            switch, f"The back-end switch also carries {_in_words(foreign)}.", *foreign, proves_role
        )
    if len(clusters) > 1:
        return failed(switch, f"The switch carries the back ends of {listing(clusters)}.", *own)
    if others := [ROLE_WORDS[role] for role in switch.roles if role is not Role.BACKEND]:
        summary = f"The back-end switch is declared to serve {listing(others)} too."
        return failed(switch, summary, switch.model, proves_role)
    if switch.ports_unread:
        return unknown(
            switch, "What is attached to the back-end switch is not known.", switch.ports_unread
        )
    if unsure := [link for link in links if not _is_own(link, switches)]:
        return _unsure(switch, unsure, site)
    if not links:
        return unknown(
            switch,
            "Nothing was seen on the back-end switch.",
            Unread(
                "no link is known", step="Look at what is cabled to the switch, and turn LLDP on."
            ),
        )
    return passed(switch, "Only the cluster's back end is attached.", *links)


def _is_own(link: Link, switches: dict[str, Switch]) -> bool:
    if link.kind in (Peer.SWITCH, Peer.MANAGED) and link.peer in switches:
        return Role.BACKEND in switches[link.peer].roles
    return link.kind in BACK_END


def _is_foreign(link: Link, site: Site, switches: dict[str, Switch]) -> bool:
    if link.kind is Peer.SWITCH:
        peer = switches[link.peer or ""]
        if Role.BACKEND in peer.roles:
            near, far = _clusters_on(switches[link.switch], site), _clusters_on(peer, site)
            return bool(near and far) and near.isdisjoint(far) and _all_located(site)
        carries_hosts = any(its.kind is Peer.SERVER for its in site.links_by_switch[peer.name])
        return bool(peer.roles or carries_hosts) and _all_located(site)
    if link.kind is Peer.STRANGER:
        return link.is_host and _nodes_known(site)
    if link.kind is Peer.MANAGED:
        return not _is_own(link, switches) and (link.peer not in switches or _all_located(site))
    return link.kind in (Peer.FABRIC, Peer.NORTH_SOUTH, Peer.SERVER, Peer.FRONT_END)


def _clusters_on(switch: Switch, site: Site) -> set[str | None]:
    return {link.peer for link in site.links_by_switch[switch.name] if link.kind in BACK_END}


def _all_located(site: Site) -> bool:
    """Whether every back-end port was found. If not, a neighbouring switch may be a cluster's."""
    return not any(unlocated(cluster, site) for cluster in site.clusters)


def _nodes_known(site: Site) -> bool:
    """Whether every node's ports were read. If not, an unknown neighbour may be a node."""
    return bool(site.clusters) and not any(c.ports_unread or c.nodes_unread for c in site.clusters)


def _in_words(foreign: list[Link]) -> str:
    words = {
        Peer.FABRIC: "GPU hosts",
        Peer.NORTH_SOUTH: "GPU hosts' north-south ports",
        Peer.MANAGED: "management ports",
        Peer.SERVER: "servers",
        Peer.FRONT_END: "node front ends",
        Peer.SWITCH: "links to other switches",
        Peer.STRANGER: "unlisted hosts",
    }
    by_kind = {kind: sorted({x.peer or "" for x in foreign if x.kind is kind}) for kind in words}
    return listing(
        f"{words[kind]} ({listing(peers, _MOST_NAMED)})" for kind, peers in by_kind.items() if peers
    )


def _unsure(switch: Switch, unsure: list[Link], site: Site) -> Result:
    """An unknown that names each doubtful port, so that someone can go and look at it."""
    ports = listing(f"{link.port} ({link.peer})" if link.peer else link.port for link in unsure)
    lacks = [*(link.doubt for link in unsure), *(cluster.ports_unread for cluster in site.clusters)]
    because = next((lack for lack in lacks if lack and lack.command), None)
    summary = f"These ports of {switch.name} are up, and not known to be the cluster's: {ports}."
    because = because or open_question(switch, site) or Unread("its neighbour's role is not known")
    remedy = "Look at what is cabled to them, add it to the inventory, and sweep again."
    if because.command:
        return unknown(switch, summary, because, *unsure)
    return unknown(switch, summary, because, *unsure, remedy=remedy)


def _named_in_fabric_dumps(site: Site) -> Iterator[Result]:
    """A hint for each server that `isi_dump_fabric` names. Its format is unknown: no proof."""
    for cluster in site.clusters:
        said = {known.value.text.casefold(): known for known in cluster.all(FabricMention)}
        for server in site.servers if said else ():
            words = (
                server.name.casefold(),
                (server.hostname or "").casefold(),
                *sorted(server.macs),
            )
            if mention := next((said[word] for word in words if word in said), None):
                summary = (
                    f"isi_dump_fabric shows {mention.value.text}, which is the server "
                    f"{server.name}. Its format is not confirmed, so have a person read it."
                )
                yield not_confirmed(cluster, summary, mention)
