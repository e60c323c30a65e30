"""Open a bundle, folder or zip, and read what it says of each device."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Self

from sitesweep.collectors.capture import Capture, Origin, Outcome
from sitesweep.collectors.platforms import AUTO, is_unknown
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.evidence.checksums import Mismatch, mismatches
from sitesweep.evidence.history import LATER_FAILURE, sweep_starts
from sitesweep.evidence.journal import Contact, JournalEntry, Record, read_journal
from sitesweep.evidence.layout import EVIDENCE, JOURNAL, MANIFEST, SUMS
from sitesweep.evidence.manifest import Manifest, read_manifest
from sitesweep.evidence.reading import contenders, parse_all, reading_from, reading_of
from sitesweep.evidence.store import Damaged, Store, open_store, refuse_large
from sitesweep.evidence.verify import refuse_broken_signature
from sitesweep.evidence.visit import LaterFailure, Visit
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.parsers.fact import Trouble
from sitesweep.parsers.output import Parsed

LARGEST_EVIDENCE = 128 << 20
LARGEST_MANIFEST = 64 << 20

NOT_REACHED = "the sweep stopped before it reached this device; run it again with --resume"
NOT_FINISHED = "the sweep stopped before this device was finished; run it again with --resume"
CITED_ONLY = "an excerpt: only the captures that the case cites were kept"


def open_bundle(path: Path | str) -> "Bundle":
    """Open a bundle's folder or zip to read. Raises InputError if it is not one, or is unsafe."""
    store = open_store(Path(path))
    try:
        return Bundle(store)
    except InputError:
        store.close()
        raise


class Bundle:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.path = store.path
        self.sealed = SUMS in store.names
        self._digests: dict[str, bytes] = {}
        self.manifest = read_manifest(store.read(MANIFEST, LARGEST_MANIFEST), str(self.path))
        self.entries: dict[str, list[JournalEntry]] = {e.name: [] for e in self.manifest.inventory}
        """Each device's lines of the journal, in order, but for those that were set aside."""
        self._changed: dict[str, str] = {}
        self._kept: dict[str, int] = {}
        self.records: list[Record] = []
        for entry in read_journal(self.read(JOURNAL), str(self.path)):
            self._refuse_stray(entry)
            if isinstance(entry, Contact) and entry.changed:
                self._set_aside(entry.device, entry.changed)
                continue
            self.entries[entry.device].append(entry)
            if isinstance(entry, Record):
                self.records.append(entry)
        files = [file for record in self.records for file in record.files]
        if len(set(files)) < len(files):
            # Else a small zip could have one large file parsed a million times.
            raise Damaged(f"{self.path}: {JOURNAL} is damaged: it names one file twice")
        for file in filter(store.names.__contains__, files):
            refuse_large(self.path, file, store.size(file), LARGEST_EVIDENCE)

    @cached_property
    def sweeps(self) -> tuple[datetime, ...]:
        """When each of its sweeps began, oldest first."""
        return sweep_starts(self.manifest, self.records)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    def read(self, file: str) -> bytes:
        """The bytes of one file. Raises InputError if it is missing or damaged."""
        is_evidence = file.startswith(EVIDENCE)
        data = self.store.read(file, LARGEST_EVIDENCE) if is_evidence else self.store.read(file)
        if self.sealed:
            self._digests[file] = sha256(data).digest()
        return data

    def capture(self, record: Record) -> Capture:
        """Load a record's capture. If its file is gone, the capture gives that as its reason."""
        outcome, reason = record.outcome, record.reason
        try:
            stdout = self.read(record.file) if record.file else b""
            stderr = self.read(record.stderr_file) if record.stderr_file else b""
        except Damaged:
            stdout = stderr = b""
            outcome, reason = Outcome.DROPPED, "its evidence file is missing or damaged"
        return Capture(
            line=record.line,
            stdout=stdout,
            stderr=stderr,
            exit_status=record.exit_status,
            outcome=outcome,
            reason=reason,
            sent=record.sent,
            member=record.member,
            started=record.started,
            ended=record.ended,
            origin=record.origin,
        )

    def integrity(self) -> list[Mismatch]:
        """The files that fail their checksums; none where unsealed. Quicker after `visits`."""
        return mismatches(self.store, self._digests) if self.sealed else []

    def refuse_altered(self) -> None:
        """Raise InputError if the bundle was changed, since a new seal would hide that."""
        counts = (EVIDENCE, JOURNAL, MANIFEST)
        found = self.integrity()
        if altered := [str(m) for m in found if m.kind != "added" or m.file.startswith(counts)]:
            raise InputError(
                f"{self.path}: fails its checksums, and a new seal would hide that "
                f"({', '.join(altered[:3])}); `sitesweep verify` lists every file"
            )
        refuse_broken_signature(self.store)

    @property
    def ever_unsealed(self) -> bool:
        """Whether its captures were ever without a seal, here or in an earlier bundle."""
        return self.manifest.from_unsealed or (not self.sealed and bool(self.records))

    def next_manifest(self, catalog_version: str | None = None) -> Manifest:
        """The manifest for a new bundle made from this one. Its counts start again at zero."""
        own = self.manifest
        return Manifest(
            catalog_version=catalog_version or own.catalog_version,
            created=own.created,
            inventory=own.inventory,
            redacted=own.redacted,
            excerpt=own.excerpt,
            replay=own.replay,
            from_unsealed=self.ever_unsealed,
            sweeps=self.sweeps,
            approved_plans=own.approved_plans,
            reads=own.reads,
            resumed=own.resumed,
        )

    def records_of(self, device: str) -> list[Record]:
        return [entry for entry in self.entries[device] if isinstance(entry, Record)]

    def visits(self, endpoints: Sequence[Endpoint] | None = None) -> list[Visit]:
        """Parse the captures of these devices, or of all."""
        endpoints = self.manifest.inventory if endpoints is None else endpoints
        contacts = list(map(self.contact, endpoints))
        lines = list(map(self._contenders, contacts))
        best = (records[0] for own in lines for records in own)
        with closing(parse_all((each.platform, self.capture(each)) for each in best)) as parsed:
            readings = [[self._best_reading(each, next(parsed)) for each in own] for own in lines]
        return list(map(self._visit, endpoints, contacts, readings))

    def visit(self, endpoint: Endpoint) -> Visit:
        return self.visits([endpoint])[0]

    def _visit(self, endpoint: Endpoint, contact: Contact, read: list[Reading | None]) -> Visit:
        readings = Readings(filter(None, read))
        return Visit(
            endpoint=endpoint,
            platform=contact.platform,
            readings=readings,
            failure=unknown_platform(contact) or contact.failure,
            note=contact.note,
            same_as=contact.same_as,
            user=contact.user,
            meant=self.manifest.reads.get(contact.platform, ()),
            later_failure=self._later_failure(contact, readings),
            changed=self._changed.get(endpoint.name),
        )

    def contact(self, endpoint: Endpoint) -> Contact:
        """How the last visit to a device ended, with what earlier ones learnt."""
        contact = Contact(device=endpoint.name, platform=endpoint.platform)
        entries = self.entries[endpoint.name]
        for entry in entries:
            if isinstance(entry, Contact):
                contact = replace(
                    entry,
                    platform=contact.platform if entry.platform == AUTO else entry.platform,
                    user=entry.user or contact.user,
                    host_key=entry.host_key or contact.host_key,
                )
            elif contact.platform == AUTO:
                contact.platform = entry.platform
        if not entries:
            contact.failure = awaited(endpoint) if endpoint.access == "script" else NOT_REACHED
        elif isinstance(last := entries[-1], Record):
            contact.platform = contact.platform if last.platform == AUTO else last.platform
            contact.failure = NOT_FINISHED if last.origin is Origin.OBSERVED else None
        return contact

    def _contenders(self, contact: Contact) -> list[list[Record]]:
        records = self.records_of(contact.device)
        return contenders(record for record in records if record.platform == contact.platform)

    def _best_reading(self, records: list[Record], parsed: Parsed | None) -> Reading | None:
        """The best reading of one line. A paste has no exit status, so its facts decide.

        `parsed` is of the first record. The others are parsed only if they are needed.
        """
        best, first = None, reading_from(records[0], parsed, self._age(records[0]))
        for number, reading in enumerate(chain([first], map(self._reading, records[1:])), 1):
            if reading is None:
                return None
            if reading.facts:
                later = self._contradiction(reading, records)
                return later or self._with_earlier(reading, records[number:])
            best = best or reading
        return best

    def _with_earlier(self, reading: Reading, records: list[Record]) -> Reading:
        """The reading, with the earlier ones of the same sweep. Older sweeps are outdated."""
        same_sweep = (r for r in records if r.successful and self._age(r) == reading.sweeps_ago)
        if reading.command.is_test:
            same_sweep = (record for record in records)
        earlier = tuple(filter(None, map(self._reading, same_sweep)))
        return replace(reading, earlier=earlier) if earlier else reading

    def _contradiction(self, reading: Reading, records: list[Record]) -> Reading | None:
        """A later sweep's failed answer that still counts: the package or tool has gone."""
        for record in records if reading.sweeps_ago else ():
            failed = record.outcome is Outcome.RAN and not record.successful
            if failed and self._sweeps_ago(record.at) < reading.sweeps_ago:
                later = self._reading(record)
                gone = later and any(p.kind is Trouble.NOT_INSTALLED for p in later.problems)
                if later and (later.facts or (gone and record.origin is Origin.OBSERVED)):
                    return later
        return None

    def _reading(self, record: Record) -> Reading | None:
        return reading_of(record, self.capture(record), self._age(record))

    def _age(self, record: Record) -> int:
        """How many sweeps began after it. Supplied text with no date is older than them all."""
        is_placed = record.at or record.origin is Origin.SUPPLIED
        return self._sweeps_ago(record.at) if is_placed else 0

    def _sweeps_ago(self, at: datetime | None) -> int:
        return len(self.sweeps) - (bisect_right(self.sweeps, at, 1) if at and self.sweeps else 0)

    def _later_failure(self, contact: Contact, readings: Readings) -> LaterFailure | None:
        """A failed visit after the readings: from the last contact, or from a merge's note."""
        if contact.failure and contact.at and contact.failure != CITED_ONLY:
            failed = self._sweeps_ago(contact.at)
            if any(reading.facts and reading.sweeps_ago > failed for reading in readings):
                return LaterFailure(contact.at, contact.failure)
        _, noted, reason = (contact.note or "").partition(LATER_FAILURE)
        return LaterFailure(contact.failed_at, reason) if noted else None

    def _set_aside(self, device: str, changed: str) -> None:
        """Stop using a device's swept captures. Supplied text stays: it was matched by name."""
        entries, kept = self.entries[device], self._kept.get(device, 0)
        records = (entry for entry in entries[kept:] if isinstance(entry, Record))
        entries[kept:] = [record for record in records if record.origin is Origin.SUPPLIED]
        self._changed[device], self._kept[device] = changed, len(entries)

    def _refuse_stray(self, entry: JournalEntry) -> None:
        if entry.device not in self.entries:
            cause = f"names the device '{entry.device[:80]}', which {MANIFEST} does not list"
            raise Damaged(f"{self.path}: {JOURNAL} is damaged: it {cause}")


def unknown_platform(contact: Contact) -> str | None:
    """Why this release cannot read a device. It is never stored: a later release may read it."""
    if not is_unknown(contact.platform):
        return None
    return f"this release of sitesweep has no platform '{contact.platform[:80]}'; use a later one"


def awaited(endpoint: Endpoint) -> str:
    """The reason shown for a device that we must not log in to, until its transcript comes."""
    platform = "PLATFORM" if endpoint.platform == AUTO else endpoint.platform
    return (
        f"awaiting a transcript from {endpoint.owner or 'its owner'}: "
        f"send them `sitesweep script {platform}`, then import and merge what comes back"
    )
