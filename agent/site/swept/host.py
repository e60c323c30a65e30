"""A Server as its own operating system sees it."""

from dataclasses import dataclass

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.linux_host import listing, system
from sitesweep.collectors.linux_host.interfaces import host_interfaces
from sitesweep.collectors.linux_host.survey import Survey
from sitesweep.collectors.read import Read
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.idrac.facts import HardwareMac, IdracFirmware, ServerState
from sitesweep.parsers.linux.facts import Bfb, Bios, OsRelease
from sitesweep.parsers.network import Chassis, Hostname
from sitesweep.parsers.versions import Version
from sitesweep.site.device import declared
from sitesweep.site.server import Card, Server
from sitesweep.site.swept.cards import CardBuilder
from sitesweep.site.swept.gpus import add_gpus
from sitesweep.site.swept.software import add_software
from sitesweep.site.swept.sources import Sources
from sitesweep.site.value import Absent, Known, Unread, Value, preferred, value_of

_NO_IDRAC = "the inventory lists no iDRAC for it"
# Only a BlueField's Arm side has these.
_ARM_SIDE_INTERFACES = frozenset({"oob_net0", "pf0hpf"})


@dataclass(slots=True, eq=False)
class Host:
    """A Server, and what joining it to other endpoints takes."""

    server: Server
    marks: dict[Card, set[str]]
    """Each card's MACs, GUID and serial number."""
    refused: set[Card]
    """The cards whose firmware every tool was asked for, and could not give."""


def build_host(visit: Visit, catalog: Catalog) -> Host:
    sources = Sources(visit)
    server = _identified(sources)
    _add_addresses(server, sources)
    add_software(server, sources, catalog)
    add_gpus(server, sources)
    server.arm_side = _arm_side(server, sources)
    survey = Survey.of(visit.readings)
    builder = CardBuilder(sources, survey, catalog, server.arm_side)
    built = {builder.build(seen): seen for seen in survey.cards}
    server.cards = list(built)
    server.cards_unread = None if survey.listed else sources.incomplete(listing.CARD_LIST)
    marks = {card: seen.marks for card, seen in built.items()}
    return Host(server, marks, {card for card, seen in built.items() if builder.refused(seen)})


def bios_version(sources: Sources, read: Read) -> Value[Version]:
    found: list[Value[Version]] = []
    for reading, bios in sources.facts(Bios, read):
        known = sources.known(bios.version, reading, bios.line)
        if version := Version.parse(bios.version):
            found.append(sources.known(version, reading, bios.line))
        else:
            reason = f"{reading.line}: '{bios.version}' is not a version that can be compared"
            found.append(Unread(reason, sources.name, evidence=known.evidence))
    return preferred(found) if found else sources.lacking(read)


def _identified(sources: Sources) -> Server:
    readings = sources.readings
    names = [name.name for name in readings.facts(Hostname, system.HOSTNAME)]
    names += [s.hostname for s in readings.facts(ServerState, system.RACADM) if s.hostname]
    return Server(
        **declared(sources.visit.endpoint),
        platform="linux",
        endpoints=(sources.name,),
        host=sources.visit.endpoint.host,
        hostname=names[0] if names else None,
        model=sources.value(system.MODEL, Chassis, "model"),
        serial=sources.value(system.SERVICE_TAG, Chassis, "serial"),
        bios=bios_version(sources, system.BIOS),
        idrac=sources.value(system.IDRAC, IdracFirmware, "version"),
        os=sources.value(system.OS, OsRelease, "title"),
        cpld=Absent(_NO_IDRAC),
        idrac_card_count=Absent(_NO_IDRAC),
        log=Absent(_NO_IDRAC),
    )


def _add_addresses(server: Server, sources: Sources) -> None:
    interfaces = [interface for _, interface in host_interfaces(sources.readings).values()]
    masters = {interface.master for interface in interfaces}
    # A container's or tunnel's MAC may be the same on every host.
    wired = [i for i in interfaces if not i.virtual or i.name in masters]
    macs = [mac for interface in wired for mac in (interface.mac, interface.permanent_mac)]
    macs += [listed.mac for listed in sources.readings.facts(HardwareMac, system.RACADM)]
    server.macs = frozenset(filter(None, macs))
    server.addresses = {i.name: i.addresses for i in interfaces if i.addresses}


def _arm_side(server: Server, sources: Sources) -> Value[Version] | None:
    bfb: Value[Version] = sources.value(system.BFB, Bfb, "version")
    if isinstance(bfb, Known):
        return bfb
    named = "bluefield" in (value_of(server.model) or "").lower()
    if not named and _ARM_SIDE_INTERFACES.isdisjoint(host_interfaces(sources.readings)):
        return None
    if isinstance(bfb, Absent):
        reason = "its Arm side has no /etc/mlnx-release, so it was not installed from a BFB"
        return Unread(reason, sources.name, evidence=bfb.evidence)
    return bfb
