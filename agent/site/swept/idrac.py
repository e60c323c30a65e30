"""A Server as its iDRAC sees it."""

import re
from collections import defaultdict

from sitesweep.catalog.model import Catalog
from sitesweep.collectors import idrac
from sitesweep.collectors.linux_host.families import family_named_in, family_of_firmware
from sitesweep.collectors.readings import Reading
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.idrac import facts
from sitesweep.parsers.network import Chassis
from sitesweep.parsers.versions import Firmware
from sitesweep.site.device import declared
from sitesweep.site.server import Card, CardPort, LogEntry, Server
from sitesweep.site.swept.bluefield import NOT_A_BLUEFIELD
from sitesweep.site.swept.card_identity import NO_ROLE, sku, sourcing
from sitesweep.site.swept.host import bios_version
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Known, Unread, Value

_NVIDIA = re.compile("mellanox|nvidia|connectx|bluefield", re.I)

_Port = tuple[Reading, facts.NetworkFirmware]


def build_idrac(visit: Visit, catalog: Catalog) -> Server:
    sources, readings = Sources(visit), visit.readings
    no_host = Unread(f"only its iDRAC, {sources.name}, was read: list its host", sources.name)
    names = [state.hostname for state in readings.facts(facts.ServerState, idrac.SYSINFO)]
    macs = [listed.mac for listed in readings.facts(facts.HardwareMac, idrac.SYSINFO)]
    macs += [p.mac for p in readings.facts(facts.NetworkFirmware, idrac.SWINVENTORY) if p.mac]
    server = Server(
        **declared(visit.endpoint),
        platform="idrac",
        endpoints=(sources.name,),
        idrac_name=sources.name,
        has_host=False,
        hostname=next(filter(None, names), None),
        model=sources.value(idrac.IDENTITY, Chassis, "model"),
        serial=sources.value(idrac.IDENTITY, Chassis, "serial"),
        bios=bios_version(sources, idrac.BIOS),
        idrac=sources.value(idrac.VERSION, facts.IdracFirmware, "version"),
        cpld=sources.value(idrac.INVENTORY, facts.Cpld, "version"),
        os=sources.value(idrac.IDENTITY, facts.ServerState, "os"),
        macs=frozenset(macs),
        cards=[_card(ports, sources, catalog, no_host) for ports in _slots(sources)],
        cards_unread=sources.incomplete(idrac.INVENTORY),
        log=sources.incomplete(idrac.LOG) or _log(sources),
    )
    server.idrac_card_count = server.cards_unread or _count(server.cards, sources)
    server.driver = server.doca = server.doca_profile = server.driver_on_disk = no_host
    server.nccl = server.dts = server.netq = server.gpus = server.numa_nodes = no_host
    return server


def _slots(sources: Sources) -> list[list[_Port]]:
    """The NVIDIA ports, by card. One slot may have both NIC and InfiniBand ports."""
    slots: dict[str, dict[str, _Port]] = defaultdict(dict)
    for reading, port in sources.facts(facts.NetworkFirmware, idrac.INVENTORY):
        if _NVIDIA.search(port.name):
            place = port.fqdd.partition(".")[2].partition("-")[0]
            # Each embedded port has a number of its own.
            slot = "Embedded" if place.startswith("Embedded") else place
            slots[slot].setdefault(port.fqdd, (reading, port))
    return [list(ports.values()) for ports in slots.values()]


def _card(ports: list[_Port], sources: Sources, catalog: Catalog, no_host: Unread) -> Card:
    reading, first = ports[0]
    version = Firmware.parse(first.version)
    family = family_of_firmware(version) or family_named_in(first.name)
    card = Card(
        id=first.fqdd.partition("-")[0],
        family=family.id if family else None,
        evidence=proof(reading, first.line_of("name")),
        role=NO_ROLE,
        seen_by_host=False,
        ports=[_port(port, sources, no_host) for port in ports],
    )
    card.running = _running(version, ports[0], sources)
    card.psid = card.part_number = card.serial = card.base_mac = card.flashed = no_host
    lacking = NOT_A_BLUEFIELD if family and not family.is_bluefield else no_host
    card.mode = card.next_mode = card.bfb = card.aux_power = lacking
    card.sku = sku(card, sources.known(first.name, reading, first.line_of("name")), catalog)
    card.sourcing = sourcing(card.psid, sources.visit.endpoint.sold_by, sources.name)
    return card


def _running(version: Firmware | None, port: _Port, sources: Sources) -> Value[Firmware]:
    reading, listed = port
    if version:
        return sources.known(version, reading, listed.line)
    reason = f"{reading.line}: '{listed.version}' is not a firmware version"
    return Unread(reason, sources.name, reading.line, evidence=proof(reading, listed.line))


def _port(port: _Port, sources: Sources, no_host: Unread) -> CardPort:
    reading, listed = port
    mac = sources.known(listed.mac, reading, listed.line_of("mac")) if listed.mac else None
    return CardPort(name=listed.fqdd, mac=mac, up=no_host, speed_mbps=no_host, optic=no_host)


def _count(cards: list[Card], sources: Sources) -> Known[int]:
    reading = next(reading for reading in sources.readings.of(idrac.SWINVENTORY) if reading.facts)
    lines = [evidence.line for card in cards for evidence in card.evidence]
    return sources.known(len(cards), reading, lines[0] if lines else 1)


def _log(sources: Sources) -> Known[tuple[LogEntry, ...]]:
    reading = next(reading for reading in sources.readings.of(idrac.LCLOG) if reading.facts)
    entries = (
        LogEntry(
            r.message_id, r.timestamp or "", r.message, proof(reading, r.line), r.severity, r.fqdd
        )
        for r in reading.of(facts.LogRecord)
    )
    return sources.known(tuple(entries), reading, reading.facts[0].line)
