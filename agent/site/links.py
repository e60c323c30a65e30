"""What is on each switch port, from LLDP at either end and from MAC tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sitesweep.collectors.platform import DeviceKind
from sitesweep.collectors.platforms import described
from sitesweep.inputs.groups import grouped
from sitesweep.parsers.facts.network import Neighbour
from sitesweep.site.directory import Directory, FarEnd
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.switch import PanelPort, Switch, plain_name
from sitesweep.site.value import Evidence, Known, Unread, to_find_out, value_of

_MANAGEMENT_PORTS = ("eth0", "mgmt", "management")


def find_links(site: Site, directory: Directory) -> list[Link]:
    told = [
        link
        for switch in site.switches
        for port in switch.ports
        for link in _told_by_lldp(switch, port, directory)
    ]
    told = _with_far_ends_lldp(told, site, directory)
    links = told + _from_mac_tables(site, directory, told)
    order = {switch.name: index for index, switch in enumerate(site.switches)}
    managed = {(s.name, plain_name(p.name)) for s in site.switches for p in s.ports if p.management}
    links = [
        replace(link, kind=Peer.MANAGED)
        if link.kind is Peer.SWITCH and _is_managed(link, managed)
        else link
        for link in links
    ]
    return sorted(links, key=lambda link: order[link.switch])


def _is_managed(link: Link, managed: set[tuple[str, str]]) -> bool:
    """Whether the far end is a switch's management port, also of one that we could not read."""
    far = plain_name(link.peer_port or "")
    return (link.peer, far) in managed or far.startswith(_MANAGEMENT_PORTS)


def _link(switch: Switch, port: PanelPort, end: FarEnd, evidence: tuple[Evidence, ...]) -> Link:
    return Link(
        switch=switch.name,
        port=port.name,
        kind=Peer.MANAGEMENT if port.management else end.kind,
        peer=end.device.name,
        peer_port=end.port,
        node=end.node,
        speed_mbps=value_of(port.speed_mbps),
        evidence=(*evidence, *end.evidence),
        doubt=end.doubt,
    )


def _told_by_lldp(switch: Switch, port: PanelPort, directory: Directory) -> Iterator[Link]:
    links: dict[tuple[str | None, Peer], Link] = {}
    for heard in port.neighbours:
        end = directory.of_neighbour(heard.value)
        if not _is_a_switch(heard.value, end):
            end = _named_by_mac_table(port, end, directory)
        link = _link(switch, port, end, heard.evidence) if end else _stranger(switch, port, heard)
        link = replace(link, peer_port=link.peer_port or heard.value.remote_port)
        links.setdefault((link.peer, link.kind), link)
    # A NIC's own agent may speak beside its host's: it is no second device.
    known = [link for link in links.values() if link.kind is not Peer.STRANGER]
    yield from known or links.values()


def _is_a_switch(neighbour: Neighbour, end: FarEnd | None) -> bool:
    if end:
        return end.kind is Peer.SWITCH
    return not _is_a_host(neighbour)


def _is_a_host(neighbour: Neighbour) -> bool:
    platform, _ = described(neighbour.description)
    if platform:
        return platform.kind is not DeviceKind.SWITCH
    return neighbour.is_switch is False or (
        neighbour.is_switch is None and bool(neighbour.port_mac)
    )


def _named_by_mac_table(port: PanelPort, end: FarEnd | None, directory: Directory) -> FarEnd | None:
    """The far end, made exact from the MAC table where LLDP does not name its port."""
    if end and end.port:
        return end
    learned = _sole_owner(port, directory)
    return learned if learned and (end is None or end.device is learned.device) else end


def _stranger(switch: Switch, port: PanelPort, heard: Known[Neighbour]) -> Link:
    neighbour = heard.value
    platform, _ = described(neighbour.description)
    name = neighbour.name or neighbour.port_mac or neighbour.chassis_mac or "a nameless device"
    return Link(
        switch=switch.name,
        port=port.name,
        kind=Peer.MANAGEMENT if port.management else Peer.STRANGER,
        peer=name,
        speed_mbps=value_of(port.speed_mbps),
        evidence=heard.evidence,
        doubt=Unread(
            f"{name} is not in the inventory", step=f"Add {name} to the inventory, and sweep again."
        ),
        # A NIC with no name may be a node's or a listed host's: that names nobody.
        is_host=bool(neighbour.name)
        and _is_a_host(neighbour)
        and not (platform and platform.kind is DeviceKind.STORAGE),
        is_switch=bool(platform.kind is DeviceKind.SWITCH if platform else neighbour.is_switch),
    )


def _with_far_ends_lldp(links: list[Link], site: Site, directory: Directory) -> list[Link]:
    """Add what hosts and other switches say of a port that its own switch did not explain."""
    by_port = grouped(links, lambda link: (link.switch, plain_name(link.port)))
    ports = {(s.name, plain_name(port.name)): port for s in site.switches for port in s.ports}
    for end, heard in _heard_by_others(site, directory):
        near = directory.of_neighbour(heard.value)
        if not (near and isinstance(near.device, Switch) and heard.value.remote_port):
            continue
        key = (near.device.name, plain_name(heard.value.remote_port))
        if key in by_port and not all(link.doubt for link in by_port[key]):
            continue
        port = ports.get(key) or _unlisted_port(near.device, heard.value)
        if port:
            by_port[key] = [_link(near.device, port, end, heard.evidence)]
    return [link for same_port in by_port.values() for link in same_port]


def _heard_by_others(site: Site, directory: Directory) -> Iterator[tuple[FarEnd, Known[Neighbour]]]:
    for server in site.servers:
        for card in server.cards:
            for port in card.ports:
                for heard in port.neighbours:
                    yield directory.card_end(card, port.name, ()), heard
    for switch in site.switches:
        for own in switch.ports:
            for heard in own.neighbours:
                yield FarEnd(switch, Peer.SWITCH, own.name), heard


def _unlisted_port(switch: Switch, neighbour: Neighbour) -> PanelPort | None:
    """Make the switch port that a neighbour names. None if named by a MAC: we may have it."""
    name = neighbour.remote_port
    if not name or neighbour.port_mac:
        return None
    management = plain_name(name).startswith(_MANAGEMENT_PORTS)
    return PanelPort(name=name, device=switch, management=management)


def _from_mac_tables(site: Site, directory: Directory, told: list[Link]) -> list[Link]:
    """Links for the ports that LLDP does not explain. A MAC from an uplink makes no link."""
    explained = {(link.switch, plain_name(link.port)) for link in told}
    placed = {(link.peer, link.node, link.peer_port) for link in told}
    silent = [
        (switch, port, _sole_owner(port, directory))
        for switch in site.switches
        for port in switch.ports
        if not port.management
        and (value_of(port.up) is not False or port.learned)
        and (switch.name, plain_name(port.name)) not in explained
    ]
    claims = Counter(_place(end) for _, end in {(switch, end) for switch, _, end in silent} if end)
    links = []
    for switch, port, end in silent:
        # One port is on one switch. Where two have its MAC, at least one has it by an uplink.
        if end and _place(end) not in placed and (claims[_place(end)] == 1 or not end.port):
            links.append(_link(switch, port, end, port.learned[0].evidence))
        else:
            links.append(_unknown(switch, port))
    return links


def _place(end: FarEnd) -> tuple[str, str | None, str | None]:
    return end.device.name, end.node, end.port


def _sole_owner(port: PanelPort, directory: Directory) -> FarEnd | None:
    """The one host or node that owns every MAC on a port. Any other mix may be an uplink."""
    ends = [directory.by_mac(learned.value) for learned in port.learned]
    owners = {end and (end.device, end.node) for end in ends}
    if len(owners) != 1 or ends[0] is None or ends[0].kind is Peer.SWITCH:
        return None
    return next((end for end in ends if end and end.port), ends[0])


def _unknown(switch: Switch, port: PanelPort) -> Link:
    doubt = switch.neighbours_unread or (None if port.learned else switch.learned_unread)
    return Link(
        switch=switch.name,
        port=port.name,
        kind=Peer.UNKNOWN,
        speed_mbps=value_of(port.speed_mbps),
        evidence=port.evidence,
        doubt=doubt or to_find_out(f"what is cabled to {switch.name} {port.name}"),
    )
