"""One switch's readings as a Switch."""

import re
from importlib import import_module

from sitesweep.collectors.platforms import AUTO
from sitesweep.collectors.read import Read
from sitesweep.collectors.switch import SwitchReads
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.network import Chassis, Hostname, Nos, Package, Roce
from sitesweep.parsers.versions import Version
from sitesweep.site.device import declared
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.swept.switch_ports import switch_ports
from sitesweep.site.switch import Switch
from sitesweep.site.value import Absent, Unread, Value, preferred

_NETQ = "netq-agent"


def build_switch(visit: Visit) -> Switch:
    """For a visit to any switch platform, or one whose platform never became known."""
    if visit.platform == AUTO:
        return _unknown(visit)
    sources = Sources(visit)
    reads: SwitchReads = import_module(f"sitesweep.collectors.{visit.platform}").READS
    ports = switch_ports(sources, reads)
    own_macs = [box.mac for box in visit.readings.facts(Chassis)] + [port.mac for port in ports]
    return Switch(
        **declared(visit.endpoint),
        platform=visit.platform,
        host=visit.endpoint.host,
        hostname=next((fact.name for fact in visit.readings.facts(Hostname)), None),
        product=sources.value(reads.version, Nos, "product"),
        version=sources.value(reads.version, Nos, "version"),
        model=sources.value(reads.model, Chassis, "model"),
        serial=sources.value(reads.serial, Chassis, "serial"),
        macs=frozenset(filter(None, own_macs)),
        netq=_netq(sources, reads.netq) if reads.netq and _applies(reads.netq, visit) else None,
        roce=_roce(sources, reads.roce) if reads.roce and _applies(reads.roce, visit) else None,
        ports=ports,
        ports_unread=sources.incomplete(reads.ports),
        neighbours_unread=sources.incomplete(reads.neighbours),
        learned_unread=sources.incomplete(reads.macs) if _applies(reads.macs, visit) else None,
    )


def _unknown(visit: Visit) -> Switch:
    unread = Unread(visit.failure or "its platform is not known", visit.endpoint.name)
    return Switch(
        **declared(visit.endpoint),
        platform=visit.platform,
        host=visit.endpoint.host,
        product=unread,
        version=unread,
        model=unread,
        serial=unread,
        ports_unread=unread,
        neighbours_unread=unread,
        learned_unread=unread,
    )


def _applies(read: Read, visit: Visit) -> bool:
    return bool(list(read.each(visit.readings)))


def _roce(sources: Sources, read: Read) -> Value[Roce]:
    found = [sources.known(roce, reading, roce.line) for reading, roce in sources.facts(Roce, read)]
    return preferred(found[:1]) if found else sources.lacking(read)


def _netq(sources: Sources, read: Read) -> Value[Version]:
    found: list[Value[Version]] = []
    for reading, package in sources.facts(Package, read):
        if package.name != _NETQ:
            continue
        # The package 5.1.0-cld12u51~1770000000 is NetQ 5.1.0.
        if version := Version.parse(re.split(r"[-~+]", package.version)[0]):
            found.append(sources.known(version, reading, package.line))
        else:
            reason = f"{reading.line}: '{package.version}' was not recognised as a version"
            evidence = proof(reading, package.line)
            found.append(Unread(reason, sources.name, reading.line, evidence=evidence))
    if found:
        return preferred(found)
    lacking = sources.lacking(read)
    if isinstance(lacking, Absent):
        return Absent(f"no {_NETQ} package is installed", lacking.evidence)
    return lacking
