"""Servers from the visits to hosts, iDRACs and BlueFields' Arm sides."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.collectors import idrac as idrac_reads
from sitesweep.evidence.visit import Visit
from sitesweep.site.server import Server
from sitesweep.site.swept.card_identity import sourcing
from sitesweep.site.swept.host import Host, build_host
from sitesweep.site.swept.idrac import build_idrac
from sitesweep.site.swept.join_cards import add_arm_side, add_idrac_cards
from sitesweep.site.value import Known, Unread, preferred


def build_servers(visits: Iterable[Visit], catalog: Catalog) -> list[Server]:
    """One Server for each machine, in the inventory's order. Other platforms are passed over."""
    visits = [visit for visit in visits if visit.platform in ("linux", "idrac")]
    hosts = [build_host(visit, catalog) for visit in visits if visit.platform == "linux"]
    idracs = [build_idrac(visit, catalog) for visit in visits if visit.platform == "idrac"]
    hosts = _join_arm_sides(hosts)
    lone_idracs = _join_idracs([host for host in hosts if not host.server.arm_side], idracs)
    for server in (host.server for host in hosts if len(host.server.endpoints) > 1):
        for card in server.cards:  # Another endpoint may have given its PSID, or sold_by.
            card.sourcing = sourcing(card.psid, server.sold_by, server.name)
    order = {visit.endpoint.name: place for place, visit in enumerate(visits)}
    servers = [*(host.server for host in hosts), *lone_idracs]
    return sorted(servers, key=lambda server: order[server.name])


def _join_arm_sides(hosts: list[Host]) -> list[Host]:
    """The hosts, without the Arm sides that found their card."""
    if not any(host.server.arm_side for host in hosts):
        return hosts
    owners = defaultdict(list)
    for host in hosts:
        for card in host.server.cards if not host.server.arm_side else ():
            for mark in host.marks[card]:
                owners[card.family, mark].append((host.server, card))
    left = []
    for arm in hosts:
        own = arm.server.cards if arm.server.arm_side else []
        found = [(card, owners[card.family, mark]) for card in own for mark in arm.marks[card]]
        # A serial number that several cards share proves nothing.
        sure = {(card, *owner[0]) for card, owner in found if len(owner) == 1}
        if len(sure) == 1:
            as_the_arm_sees_it, server, card = sure.pop()
            add_arm_side(card, as_the_arm_sees_it)
            server.endpoints += arm.server.endpoints
            server.macs |= arm.server.macs
        else:
            left.append(arm)
    return left


def _join_idracs(hosts: list[Host], idracs: list[Server]) -> list[Server]:
    """Gives the iDRACs that found no host."""
    by_tag, by_mac = defaultdict(list), defaultdict(list)
    for host in hosts:
        by_tag[_tag(host.server)].append(host)
        for mac in host.server.macs:
            by_mac[mac].append(host)
    lone = []
    for idrac in idracs:
        tag = _tag(idrac)
        own = (by_tag[tag] if tag else []) or _by_mac(idrac, by_mac)
        # A second iDRAC with the same tag keeps its own rows: it may run other versions.
        own = [host for host in own if not host.server.idrac_name]
        for host in own:
            _add_idrac(host, idrac)
        if not own:
            lone.append(idrac)
    _doubt_the_unjoined(hosts, lone)
    return lone


def _tag(server: Server) -> str | None:
    return server.serial.value.upper() if isinstance(server.serial, Known) else None


def _by_mac(idrac: Server, by_mac: dict[str, list[Host]]) -> list[Host]:
    """Without root a host has no service tag, but its iDRAC lists its ports' MACs."""
    found = {host for mac in idrac.macs if len(by_mac[mac]) == 1 for host in by_mac[mac]}
    if len(found) != 1:
        return []
    return [host for host in found if not (_tag(host.server) and _tag(idrac))]


def _add_idrac(host: Host, idrac: Server) -> None:
    server = host.server
    server.endpoints += idrac.endpoints
    server.idrac_name = idrac.name
    server.model = preferred([server.model, idrac.model])
    server.serial = preferred([server.serial, idrac.serial])
    server.bios = preferred([server.bios, idrac.bios])
    server.idrac = preferred([idrac.idrac, server.idrac])
    server.cpld, server.log, server.idrac_card_count = idrac.cpld, idrac.log, idrac.idrac_card_count
    server.hostname = server.hostname or idrac.hostname
    server.owner, server.sold_by = server.owner or idrac.owner, server.sold_by or idrac.sold_by
    server.declared_roles = server.declared_roles or idrac.declared_roles
    server.macs |= idrac.macs
    add_idrac_cards(host, idrac.cards)


def _doubt_the_unjoined(hosts: list[Host], lone: list[Server]) -> None:
    """A host cannot be said to have no iDRAC listed while one that is listed may be its own."""
    nameless = next((idrac for idrac in lone if not _tag(idrac)), None)
    for server in (host.server for host in hosts if not host.server.idrac_name):
        if nameless:
            cause = nameless.serial.reason if not isinstance(nameless.serial, Known) else ""
            reason = f"{nameless.name} may be its iDRAC, and gave no service tag: {cause}"
            doubt = Unread(reason, nameless.name, idrac_reads.SYSINFO.line)
        elif lone and isinstance(server.serial, Unread):
            reason = f"no service tag to find its iDRAC by: {server.serial.reason}"
            doubt = replace(server.serial, reason=reason)
        else:
            continue
        server.cpld = server.log = server.idrac_card_count = doubt
