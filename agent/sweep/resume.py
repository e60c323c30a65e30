"""What an earlier sweep left that need not be asked again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from sitesweep.collectors.capture import Capture, Origin, Outcome
from sitesweep.collectors.platforms import AUTO, NAMES, bare_line, is_unknown, platform_named
from sitesweep.collectors.readings import Readings
from sitesweep.collectors.transports.faults import Fault
from sitesweep.evidence.bundle import Bundle, open_bundle
from sitesweep.evidence.journal import Record
from sitesweep.evidence.layout import JOURNAL, MANIFEST
from sitesweep.evidence.store import LOCK
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint


@dataclass(slots=True)
class Earlier:
    platform: str
    readings: Readings = field(default_factory=Readings)
    signs: list[Capture] = field(default_factory=list)
    """The captures that show what platform it is."""
    host_key: str | None = None
    """The key of the device that gave the captures."""


class OtherHostKey(Fault):
    """The device at this address is not the one that an earlier sweep read."""

    def __init__(self) -> None:
        super().__init__("its host key is not that of the earlier sweep: run again with --resume")


def bundle_to_resume(folder: Path) -> Bundle | None:
    """Open the bundle to resume. None if its sweep was killed before it wrote a manifest."""
    if not folder.is_dir():
        what = "is not a folder; unpack a zip first" if folder.exists() else "no such folder"
        raise InputError(f"{folder}: cannot be resumed: {what}")
    if {file.name for file in folder.iterdir()} <= {LOCK, JOURNAL, f"{MANIFEST}.part"}:
        return None
    bundle = open_bundle(folder)
    if bundle.manifest.redacted:
        raise InputError(f"{folder}: is redacted; resume the bundle that it was made from")
    return bundle


def earlier_visit(bundle: Bundle | None, endpoint: Endpoint) -> Earlier:
    if bundle is None or endpoint.name not in bundle.entries:
        return Earlier(endpoint.platform)
    visit, host_key = bundle.visit(endpoint), bundle.contact(endpoint).host_key
    # A device whose last visit failed, after a whole one, may have changed in any way.
    failed_since = visit.later_failure and not visit.failure
    if (
        failed_since
        or is_unknown(visit.platform)
        or endpoint.platform not in (AUTO, visit.platform)
    ):
        return Earlier(endpoint.platform, host_key=host_key)
    ran = [record for record in bundle.records_of(endpoint.name) if record.outcome is Outcome.RAN]
    successful = {bare_line(r.line) for r in ran if r.successful and r.platform == visit.platform}
    # A tool that fails on one card still gives the others, and would say the same again.
    whole = {file for record in ran for file in record.files}
    kept = (r for r in visit.readings if r.line in successful or (r.facts and r.file in whole))
    signs = [bundle.capture(record) for record in ran if _is_sign(record)]
    return Earlier(visit.platform, Readings(kept), signs, host_key)


def moved(bundle: Bundle, endpoints: Iterable[Endpoint], routes: Mapping[str, str]) -> set[str]:
    """The swept devices that the inventory or ~/.ssh/config has given another address since."""
    before, names = {e.name: e for e in bundle.manifest.inventory}, set()
    for endpoint in endpoints:
        name = endpoint.name
        records = bundle.records_of(name) if name in before else []
        if not any(record.origin is Origin.OBSERVED for record in records):
            continue
        if name in routes and name in bundle.manifest.routes:
            elsewhere = routes[name] != bundle.manifest.routes[name]
        else:
            elsewhere = _address(endpoint) != _address(before[name])
        if elsewhere or _cluster(endpoint) != _cluster(before[name]):
            names.add(name)
    return names


def _address(endpoint: Endpoint) -> tuple[str, int, str | None]:
    return endpoint.host.lower(), endpoint.port or 22, endpoint.jump


def _cluster(endpoint: Endpoint) -> tuple[str | None, str | None]:
    return endpoint.kubeconfig, endpoint.context


def _is_sign(record: Record) -> bool:
    if record.platform not in NAMES:
        return record.successful
    first = platform_named(record.platform).reads[0]
    return record.successful and any(record.line == command.line for command in first.commands)
