"""What an earlier sweep left that need not be asked again."""

from dataclasses import dataclass, field

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.platforms import AUTO, bare_line, platform_named
from sitesweep.collectors.readings import Readings
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.journal import Record
from sitesweep.inventory.endpoint import Endpoint


@dataclass(slots=True)
class Earlier:
    platform: str
    readings: Readings = field(default_factory=Readings)
    signs: list[Capture] = field(default_factory=list)
    """The captures that show what platform it is."""


def earlier_visit(bundle: Bundle | None, endpoint: Endpoint) -> Earlier:
    if bundle is None or endpoint.name not in bundle.entries:
        return Earlier(endpoint.platform)
    visit = bundle.visit(endpoint)
    if endpoint.platform not in (AUTO, visit.platform):
        return Earlier(endpoint.platform)
    records = (entry for entry in bundle.entries[endpoint.name] if isinstance(entry, Record))
    ran = [record for record in records if record.outcome is Outcome.RAN]
    successful = {bare_line(r.line) for r in ran if r.successful and r.platform == visit.platform}
    # A tool that fails on one card still gives the others, and would say the same again.
    whole = {file for record in ran for file in record.files}
    kept = (r for r in visit.readings if r.line in successful or (r.facts and r.file in whole))
    signs = [bundle.capture(record) for record in ran if _is_sign(record)]
    return Earlier(visit.platform, Readings(kept), signs)


def _is_sign(record: Record) -> bool:
    if record.platform == AUTO:
        return record.successful
    first = platform_named(record.platform).reads[0]
    return record.successful and any(record.line == command.line for command in first.commands)
