"""What an earlier sweep left that need not be asked again."""

from dataclasses import dataclass, field
from pathlib import Path

from sitesweep.collectors.capture import Capture, Outcome
from sitesweep.collectors.platforms import AUTO, bare_line, platform_named
from sitesweep.collectors.readings import Readings
from sitesweep.evidence.bundle import Bundle, open_bundle
from sitesweep.evidence.journal import Record
from sitesweep.evidence.layout import JOURNAL, MANIFEST
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint


@dataclass(slots=True)
class Earlier:
    platform: str
    readings: Readings = field(default_factory=Readings)
    signs: list[Capture] = field(default_factory=list)
    """The captures that show what platform it is."""


def bundle_to_resume(folder: Path) -> Bundle | None:
    """None for the folder of a sweep that was killed before it had written its manifest."""
    if not folder.is_dir():
        what = "is not a folder; unpack a zip first" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: cannot be resumed: {what}")
    if {file.name for file in folder.iterdir()} <= {JOURNAL, f"{MANIFEST}.part"}:
        return None
    bundle = open_bundle(folder)
    if bundle.manifest.redacted:
        raise InputError(f"{folder}: is redacted; resume the bundle that it was made from")
    return bundle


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
