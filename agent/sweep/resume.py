"""What an earlier sweep left that need not be asked again."""

from dataclasses import dataclass, field

from sitesweep.collectors.capture import Outcome
from sitesweep.collectors.platforms import AUTO, bare_line
from sitesweep.collectors.readings import Readings
from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.journal import Record
from sitesweep.inventory.endpoint import Endpoint


@dataclass(slots=True)
class Earlier:
    platform: str
    readings: Readings = field(default_factory=Readings)
    note: str | None = None
    same_as: str | None = None


def earlier_visit(bundle: Bundle | None, endpoint: Endpoint) -> Earlier:
    if bundle is None or endpoint.name not in bundle.entries:
        return Earlier(endpoint.platform)
    visit = bundle.visit(endpoint)
    if endpoint.platform not in (AUTO, visit.platform):
        return Earlier(endpoint.platform)
    records = [e for e in bundle.entries[endpoint.name] if isinstance(e, Record)]
    ran = [r for r in records if r.platform == visit.platform and r.outcome is Outcome.RAN]
    successful = {bare_line(record.line) for record in ran if record.successful}
    # A tool that fails on one card still gives the others, and would say the same again.
    ran_files = {file for record in ran for file in record.files}
    kept = (r for r in visit.readings if r.line in successful or (r.facts and r.file in ran_files))
    detected = visit.note if endpoint.platform == AUTO else None
    return Earlier(visit.platform, Readings(kept), detected, visit.same_as)
