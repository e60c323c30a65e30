"""Finds a leaf that has less capacity to one spine than to the others."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.subject import Subject
from sitesweep.site.switch import Switch
from sitesweep.site.units import sharing_switches
from sitesweep.site.value import Unread

_NO_HOST = (Peer.SWITCH, Peer.STRANGER, Peer.UNKNOWN, Peer.MANAGEMENT)

Uplinks = Mapping[str, list[Link]]
"""A leaf's links, by spine."""


@rule("fabric-symmetry")
def fabric_symmetry(site: Site, catalog: Catalog) -> Iterator[Result]:
    switches = {switch.name: switch for switch in site.switches}
    links = site.links_by_switch
    with_hosts = {x.switch for x in site.links if _is_to_a_host(x)}
    uplinks: dict[Switch, Uplinks] = {}
    for leaf in (each for each in site.switches if _is_leaf(each, links[each.name])):
        by_spine = defaultdict(list)
        for link in links[leaf.name]:
            if link.peer and link.peer not in with_hosts and _is_to_a_switch(link):
                by_spine[link.peer].append(link)
        if lack := leaf.ports_unread or leaf.neighbours_unread or _speed_unread(by_spine):
            yield unknown([leaf, *(switches[s] for s in by_spine if s in switches)], "", lack)
        elif by_spine:
            uplinks[leaf] = by_spine
    for plane in sharing_switches(uplinks):
        reach = Counter(spine for leaf in plane for spine in uplinks[leaf])
        spines = [spine for spine, count in reach.items() if 2 * count > len(plane)]
        if len(spines) > 1:
            leaves = {leaf: {s: uplinks[leaf].get(s, []) for s in spines} for leaf in plane}
            yield from _judge_plane(leaves, site, switches)


def _is_to_a_host(link: Link) -> bool:
    return link.is_host or link.kind not in _NO_HOST


def _is_to_a_switch(link: Link) -> bool:
    return link.kind is Peer.SWITCH or (link.kind is Peer.STRANGER and link.is_switch)


def _is_leaf(switch: Switch, links: list[Link]) -> bool:
    """Whether it is a leaf of the GPU fabric, or may be one whose links we could not read."""
    has_hosts = switch.neighbours_unread or any(map(_is_to_a_host, links))
    return Role.AI_FABRIC in switch.roles and bool(has_hosts)


def _speed_unread(uplinks: Uplinks) -> Unread | None:
    is_whole = all(link.speed_mbps for links in uplinks.values() for link in links)
    return None if is_whole else Unread("the speed of a link to a spine was not read")


def _judge_plane(
    leaves: Mapping[Switch, Uplinks], site: Site, switches: Mapping[str, Switch]
) -> Iterator[Result]:
    """Fail each uneven leaf that has an even one as large beside it, to show the design."""
    gbps = {leaf: {s: _gbps(links) for s, links in own.items()} for leaf, own in leaves.items()}
    even = {leaf: sum(own.values()) for leaf, own in gbps.items() if len(set(own.values())) == 1}
    largest = max(even.values(), default=0)
    for leaf, own in gbps.items():
        cables = [link for links in leaves[leaf].values() for link in links]
        proof = tuple(line for link in cables for line in link.evidence)
        if leaf in even:
            yield passed(leaf, "", proof)
            continue
        best = max(own, key=own.__getitem__)
        short = [spine for spine in own if own[spine] < own[best]]
        subjects: list[Subject] = [leaf, *(switches[s] for s in short if s in switches)]
        if any(link.kind is Peer.UNKNOWN for link in site.links_by_switch[leaf.name]):
            yield unknown(subjects, "", Unread("a port with no LLDP may lead to a spine"))
        elif sum(own.values()) > largest:
            lack = Unread("its links to the spines are uneven, and no like leaf shows the design")
            yield unknown(subjects, "", lack)
        else:
            less = listing((f"{_capacity(leaves[leaf][s])} to {s}" for s in short), 3)
            yield failed(
                subjects,
                f"{leaf.name} has {less}, but {_capacity(leaves[leaf][best])} to {best}.",
                proof,
            )


def _gbps(links: list[Link]) -> float:
    return sum(link.speed_mbps or 0 for link in links) / 1000


def _capacity(links: list[Link]) -> str:
    """Links in words: `800G (2 links: swp5s0 and swp5s1)`."""
    ports = listing((link.port for link in links), 4)
    return f"{_gbps(links):g}G ({counted(len(links), 'link')}: {ports})" if links else "no link"
