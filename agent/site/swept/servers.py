"""Servers from the visits to hosts, iDRACs and BlueFields' Arm sides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.card_survey import CardSurvey
from sitesweep.collectors.host_ports import host_interfaces
from sitesweep.parsers.facts.host import Bfb, PciFunction
from sitesweep.parsers.facts.idrac import HardwareMac, NetworkFirmware, ServerState
from sitesweep.parsers.facts.network import Hostname
from sitesweep.parsers.versions import Version
from sitesweep.site.card import Card
from sitesweep.site.index import FactIndex
from sitesweep.site.server import Server
from sitesweep.site.swept.cards import host_cards, idrac_cards, join_idrac_cards
from sitesweep.site.swept.port_facts import place_port_facts
from sitesweep.site.value import Absent, Known, Unread, Value, value_of

# Only a BlueField's Arm side has these.
_ARM_SIDE_INTERFACES = frozenset({"oob_net0", "pf0hpf"})

Hosts = dict[Server, dict[Card, set[str]]]
"""Each host's cards, with whatever tells each from any other."""


def swept_servers(indexes: Sequence[FactIndex], catalog: Catalog) -> list[Server]:
    """One Server for each machine, in the inventory's order."""
    hosts: Hosts = {}
    idracs: list[Server] = []
    for index in indexes:
        server = Server.swept(index, catalog=catalog, endpoints=(index.name,))
        names = (server.get(Hostname, "name"), server.get(ServerState, "hostname"))
        server.hostname = next(filter(None, map(value_of, names)), None)
        server.macs = _macs(index)
        if index.platform.controller:
            idracs.append(server)
            continue
        server.arm_side = _arm_side(server, index)
        hosts[server] = host_cards(server, index)
        server.cards = list(hosts[server])
        place_port_facts(server, index)
        server.cards_unread = (
            None if CardSurvey.of(index.readings).listed else server.gap(PciFunction)
        )
    _join_arm_sides(hosts)
    idracs = [_as_idrac(idrac) for idrac in _one_for_both_ways(idracs)]
    lone_idracs = _join_idracs({s: cards for s, cards in hosts.items() if not s.arm_side}, idracs)
    order = {index.name: place for place, index in enumerate(indexes)}
    return sorted([*hosts, *lone_idracs], key=lambda server: order[server.name])


def _macs(index: FactIndex) -> frozenset[str]:
    readings = index.readings
    interfaces = [interface for _, interface in host_interfaces(readings).values()]
    masters = {interface.master for interface in interfaces}
    # A container's or tunnel's MAC may be the same on every host.
    wired = [i for i in interfaces if not i.virtual or i.name in masters]
    macs = [mac for interface in wired for mac in (interface.mac, interface.permanent_mac)]
    macs += [listed.mac for listed in readings.facts(HardwareMac)]
    macs += [listed.mac for listed in readings.facts(NetworkFirmware)]
    return frozenset(filter(None, macs))


def _one_for_both_ways(idracs: list[Server]) -> list[Server]:
    """Join an iDRAC that was read by racadm to the same one read over Redfish."""
    single: dict[tuple[str, str | None], Server] = {}
    kept = []
    for idrac in idracs:
        keys = [key for key in (("endpoint", idrac.name), ("tag", _tag(idrac))) if key[1]]
        way = idrac.views[0].index.platform
        for first in filter(None, map(single.get, keys)):
            if len(first.views) == 1 and first.views[0].index.platform is not way:
                _add_endpoint(first, idrac)
                break
        else:
            single |= {key: idrac for key in keys if key not in single}
            kept.append(idrac)
    return kept


def _as_idrac(server: Server) -> Server:
    server.has_host, server.idrac_name, server.host = False, server.name, None
    server.cards, server.cards_unread = idrac_cards(server), server.gap(NetworkFirmware)
    listed = server.every(NetworkFirmware)
    if isinstance(listed, Known):
        evidence = server.cards[0].evidence if server.cards else listed.evidence
        server.idrac_card_count = replace(listed.saying(len(server.cards)), evidence=evidence)
    else:
        server.idrac_card_count = listed
    return server


def _arm_side(server: Server, index: FactIndex) -> Value[Version] | None:
    """Its BFB, if this host is the Arm side of a BlueField."""
    bfb: Value[Version] = server.get(Bfb, "version")
    if isinstance(bfb, Known):
        return bfb
    named = "bluefield" in (value_of(server.model) or "").lower()
    if not named and _ARM_SIDE_INTERFACES.isdisjoint(host_interfaces(index.readings)):
        return None
    if isinstance(bfb, Absent):
        reason = "its Arm side has no /etc/mlnx-release, so it was not installed from a BFB"
        return Unread(reason, server.name, evidence=bfb.evidence)
    return bfb


def _join_arm_sides(hosts: Hosts) -> None:
    """Join each Arm side to its card, and take it out of `hosts`."""
    arms = [server for server in hosts if server.arm_side]
    owners = defaultdict(list)
    for server, cards in hosts.items() if arms else ():
        for card, ids in cards.items() if not server.arm_side else ():
            for each in ids:
                owners[card.family, each].append(card)
    for arm in arms:
        found = [(own, owners[own.family, each]) for own, ids in hosts[arm].items() for each in ids]
        # A serial number that several cards share proves nothing.
        sure = {(own, cards[0]) for own, cards in found if len(cards) == 1}
        if len(sure) == 1:
            as_the_arm_sees_it, card = sure.pop()
            if not isinstance(card.bfb, Absent):
                card.bfb = as_the_arm_sees_it.bfb
            card.join(as_the_arm_sees_it)
            card.device.endpoints += arm.endpoints
            card.device.macs |= arm.macs
            del hosts[arm]


def _join_idracs(hosts: Hosts, idracs: list[Server]) -> list[Server]:
    """Join each iDRAC to its host. Returns the iDRACs that have no host."""
    by_tag, by_mac = defaultdict(list), defaultdict(list)
    for host in hosts:
        by_tag[_tag(host)].append(host)
        for mac in host.macs:
            by_mac[mac].append(host)
    lone = []
    for idrac in idracs:
        tag = _tag(idrac)
        own = (by_tag[tag] if tag else []) or _by_mac(idrac, by_mac)
        # A second iDRAC with the same tag keeps its own rows: it may run other versions.
        own = [host for host in own if not host.idrac_name]
        for host in own:
            _add_idrac(host, idrac)
            join_idrac_cards(host, hosts[host], idrac.cards)
        if not own:
            lone.append(idrac)
    for host in hosts if lone else ():
        host.idrac_doubt = None if host.idrac_name else _idrac_doubt(host, lone)
    return lone


def _tag(server: Server) -> str | None:
    return server.serial.value.upper() if isinstance(server.serial, Known) else None


def _by_mac(idrac: Server, by_mac: dict[str, list[Server]]) -> list[Server]:
    """The host that has the iDRAC's ports. Without root, a host gives no service tag."""
    found = {host for mac in idrac.macs if len(by_mac[mac]) == 1 for host in by_mac[mac]}
    return [host for host in found if len(found) == 1 and not (_tag(host) and _tag(idrac))]


def _add_idrac(host: Server, idrac: Server) -> None:
    _add_endpoint(host, idrac)
    host.idrac_name, host.idrac_card_count = idrac.name, idrac.idrac_card_count


def _add_endpoint(server: Server, idrac: Server) -> None:
    server.join(idrac)
    server.endpoints = tuple(dict.fromkeys(server.endpoints + idrac.endpoints))
    server.hostname = server.hostname or idrac.hostname
    server.owner, server.sold_by = server.owner or idrac.owner, server.sold_by or idrac.sold_by
    server.declared_roles = server.declared_roles or idrac.declared_roles
    server.macs |= idrac.macs


def _idrac_doubt(host: Server, lone: list[Server]) -> Unread | None:
    """Why one of the iDRACs that joined no host may be this host's."""
    for idrac in lone:
        if isinstance(tag := idrac.serial, Unread):
            reason = f"{idrac.name} may be its iDRAC, and gave no service tag: {tag.reason}"
            return Unread(reason, idrac.name, tag.command)
    if isinstance(tag := host.serial, Unread):
        return replace(tag, reason=f"no service tag to find its iDRAC by: {tag.reason}")
    return None
