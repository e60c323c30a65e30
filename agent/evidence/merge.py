"""Make one bundle of several. Every capture is kept, with its origin; readers take the best."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import AUTO
from sitesweep.evidence.bundle import CITED_ONLY, Bundle
from sitesweep.evidence.history import LATER_FAILURE
from sitesweep.evidence.journal import MOST_ENTRIES, Contact, Record
from sitesweep.evidence.manifest import MOST_DEVICES, Manifest
from sitesweep.evidence.matching import BundleDevice, Match, match_devices
from sitesweep.evidence.reading import UNDATED, contenders, reading_of
from sitesweep.evidence.store import MOST_FILES
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inputs.errors import InputError
from sitesweep.parsers.facts.network import Uptime

_CLOCK_SLACK = timedelta(minutes=5)
_OWN_FILES = 7
"""Beside the evidence: manifest, journal, three reports, checksums and signature."""


def merge(bundles: Sequence[Bundle], folder: Path, catalog_version: str) -> list[str]:
    """Write the merged bundle, not yet sealed. Gives what the user should be warned of."""
    if len({bundle.manifest.redacted for bundle in bundles}) > 1:
        raise InputError("a redacted bundle cannot join one that is not: merge first, then redact")
    matches, warnings = match_devices(bundles)
    manifest = Manifest(
        catalog_version=catalog_version,
        inventory=tuple(match.endpoint for match in matches),
        redacted=bundles[0].manifest.redacted,
        excerpt=all(bundle.manifest.excerpt for bundle in bundles),
        replay=any(bundle.manifest.replay for bundle in bundles),
        from_unsealed=any(bundle.ever_unsealed for bundle in bundles),
        sweeps=tuple(sorted({start for bundle in bundles for start in bundle.sweeps})),
        approved_plans={
            at: plan for b in bundles for at, plan in b.manifest.approved_plans.items()
        },
    )
    for bundle in bundles:
        manifest.add_reads(bundle.manifest.reads)
    names = {
        (part.bundle, part.endpoint.name): m.endpoint.name for m in matches for part in m.parts
    }
    with BundleWriter(folder, manifest) as writer:
        for match in matches:
            stored = list(_copy(match, writer))
            contact = _contact(match, names)
            if reboot := _reboot(stored):
                warnings.append(f"{contact.device}: {reboot}")
                contact.note = _joined(reboot, contact.note)
            if stored or match.same_as or any(part.entries for part in match.parts):
                writer.append(contact)
    return warnings


def refuse_too_large(bundles: Sequence[Bundle]) -> None:
    """Raise InputError if the merged bundle would be too large to open."""
    devices = len({name for bundle in bundles for name in bundle.entries})
    records = [record for bundle in bundles for record in bundle.records]
    for what, count, limit in (
        ("devices", devices, MOST_DEVICES),
        ("journal lines", len(records) + devices, MOST_ENTRIES),
        ("files", sum(len(record.files) for record in records) + _OWN_FILES, MOST_FILES),
    ):
        if count > limit:
            raise InputError(
                f"together these bundles have {count:,} {what}, past the limit of {limit:,}; "
                "merge fewer of them"
            )


def _copy(match: Match, writer: BundleWriter) -> Iterator[tuple[Record, Capture]]:
    """Copy a device's captures. One that two of the bundles hold is copied once."""
    seen: set[Capture] = set()
    for part in match.parts:
        for record in part.records:
            if (capture := part.bundle.capture(record)) not in seen:
                seen.add(capture)
                name = match.endpoint.name
                yield writer.store(name, record.platform, capture, record.secrets), capture


def _contact(match: Match, names: dict[tuple[Bundle, str], str]) -> Contact:
    """The merged contact: that of the best visit, with a note of any later failure."""
    best = max(reversed(match.parts), key=_rank)
    contact = replace(best.contact, device=match.endpoint.name)
    if contact.platform == AUTO:
        contact.platform = match.platform
    if contact.same_as:
        contact.same_as = names.get((best.bundle, contact.same_as), contact.same_as)
    if match.same_as:
        return replace(contact, failure=None, same_as=match.same_as)
    for part in match.parts:
        contact.host_key = contact.host_key or part.contact.host_key
    failures = [failure for part in match.parts for failure in _failures(part, best)]
    if failures:
        contact.failed_at, reason = max(failures)
        other_notes = (contact.note or "").partition(LATER_FAILURE)[0].rstrip("; ")
        contact.note = _joined(other_notes, LATER_FAILURE + reason)
    return contact


def _failures(part: BundleDevice, best: BundleDevice) -> Iterator[tuple[datetime, str]]:
    """The time and reason of each visit of this part that failed after the best one was read."""
    contact = part.contact
    own = part is not best and part.endpoint.access != "script"
    if own and contact.failure and contact.failure != CITED_ONLY and part.at > best.read_at:
        yield part.at, contact.failure
    _, noted, reason = (contact.note or "").partition(LATER_FAILURE)
    if noted and contact.failed_at and contact.failed_at > best.read_at:
        yield contact.failed_at, reason


def _rank(part: BundleDevice) -> tuple[bool, bool, bool, datetime]:
    whole = part.contact.failure is None
    has_output = any(record.files for record in part.records)
    return has_output and whole and not part.contact.same_as, whole, has_output, part.read_at


def _reboot(stored: list[tuple[Record, Capture]]) -> str | None:
    boots = [
        record.at - timedelta(seconds=uptime.seconds)
        for record, capture in stored
        if record.at and (reading := reading_of(record, capture))
        for uptime in reading.of(Uptime)
        if uptime.seconds < (record.at - UNDATED).total_seconds()
    ]
    if not boots:
        return None
    boot, records = max(boots), [record for record, _ in stored if record.at and record.files]
    earliest = min(min(boots), *(record.at or boot for record in records))
    if boot - earliest <= _CLOCK_SLACK:
        return None
    stale = sum((same[0].at or boot) < boot for same in contenders(records))
    used = f"; {stale} of those in use are from before it" if stale else ""
    return f"its captures span a reboot, at about {boot:%Y-%m-%d %H:%M %Z}{used}"


def _joined(first: str, second: str | None) -> str:
    """Join two notes. A later failure must be `second`, since its reason runs to the end."""
    return first if not second else second if first in second else f"{first}; {second}"
