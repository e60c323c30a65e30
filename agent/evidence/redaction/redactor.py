"""Copy a bundle with pseudonyms, then search the copy for every original."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import all_platforms, is_unknown
from sitesweep.evidence.bundle import Bundle, open_bundle
from sitesweep.evidence.journal import Contact, JournalEntry, Record
from sitesweep.evidence.layout import EVIDENCE, SUMS
from sitesweep.evidence.reading import reading_of
from sitesweep.evidence.redaction.key import RedactionKey
from sitesweep.evidence.redaction.last_check import LastCheck, Leaks
from sitesweep.evidence.redaction.names import NameKind
from sitesweep.evidence.redaction.pseudonyms import Addresses, Pseudonyms, addresses_in
from sitesweep.evidence.visit import Visit
from sitesweep.evidence.worker import shared_map
from sitesweep.evidence.writer import BundleWriter
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.parsers.runs.perftest import with_plain_gids
from sitesweep.parsers.text import clean

_ENDPOINT_TEXT = ("name", "host", "user", "credential", "jump", "owner", "kubeconfig", "context")
_RECORD_TEXT = ("line", "sent", "reason")
_CONTACT_TEXT = ("failure", "note", "same_as", "user")
_LOCAL_FOLDER = re.compile(r"(?<![^\s'\"(])(?:[A-Za-z]:\\|~?/)[^\s'\"]*[/\\]")
_PLAIN = re.compile(r"[a-z _-]+")
_SHORTEST_UNMISTAKABLE = 4
_MOST_SHOWN = 10
_LEFT_OUT = "its captures were left out of this redacted copy"


class _Text(NamedTuple):
    text: str
    versions: Collection[str] = ()
    """The four-part versions in it, which look like addresses."""
    place: str = ""
    allowed: Collection[str] = ()
    """The names that may stand in it."""

    def size(self) -> int:
        return len(self.text)


class Redactor:
    def __init__(
        self,
        bundle: Bundle,
        visits: Iterable[Visit],
        key: RedactionKey,
        *,
        words: Iterable[str] = (),
        serials: bool = False,
        product_words: Iterable[str] = (),
    ) -> None:
        """Learn the bundle's names. `product_words`, such as a model, are never replaced."""
        self._bundle = bundle
        self._key = key
        self._pseudonyms = Pseudonyms(key, [*product_words, *_command_words()], serials=serials)
        self._versions: dict[str, Collection[str]] = {}
        """For a file of either bundle, the four-part versions that its facts state."""
        contacts = map(bundle.contact, bundle.manifest.inventory)
        self.left_out = {each.device: each for each in contacts if is_unknown(each.platform)}
        """The devices of a platform that we lack. Only its parsers could find their names."""
        for word in words:
            self._pseudonyms.names.add(word.strip(), NameKind.WORD)
        self._learn(visits)
        self.devices = self._device_names()
        """The pseudonym of each device."""

    def write(self, folder: Path) -> None:
        """Write the copy, not yet sealed. Host-key fingerprints are left out."""
        manifest = self._bundle.next_manifest()
        manifest.inventory = tuple(map(self._endpoint, manifest.inventory))
        manifest.redacted = True
        copied: dict[str, Collection[str]] = {}
        redact = partial(_redacted, self._pseudonyms)
        rewriting = shared_map(redact, self._captures(), lambda pair: len(pair[0].stdout))
        with BundleWriter(folder, manifest) as writer, closing(rewriting) as captures:
            for entry in self._entries():
                if isinstance(entry, Record):
                    device = self.devices[entry.device]
                    stored = writer.store(device, entry.platform, next(captures), entry.secrets)
                    copied |= dict.fromkeys(stored.files, self._versions_in(entry))
                else:
                    writer.append(self._contact(entry))
        self._versions = copied

    def refuse_leaks(self, folder: Path) -> None:
        """Raises InputError if an original is anywhere in the finished copy."""
        with open_bundle(folder) as copy:
            leaks = distinct(self._leaks(copy))
        if leaks:
            raise InputError(
                *(
                    f"'{original}' would remain in {place}"
                    for original, place in leaks[:_MOST_SHOWN]
                ),
                "the copy would not be safe to release, so nothing was written",
            )

    @property
    def left_alone(self) -> list[str]:
        """The devices whose names tell nothing: a factory's default, a number, a letter."""
        return [name for name, pseudonym in self.devices.items() if name == pseudonym]

    def _entries(self) -> Iterator[JournalEntry]:
        for device, entries in self._bundle.entries.items():
            if contact := self.left_out.get(device):
                yield replace(contact, failure=_LEFT_OUT, note=None)
            else:
                yield from (each for each in entries if not is_unknown(each.platform))

    def _learn(self, visits: Iterable[Visit]) -> None:
        self._learn_from_facts(visits)
        own, to_search = tee(self._original_texts())
        found = shared_map(_addresses, to_search, _Text.size)
        for text, addresses in zip(own, found, strict=True):
            self._pseudonyms.learn(text.text, addresses)
        self._pseudonyms.settle()

    def _learn_from_facts(self, visits: Iterable[Visit]) -> None:
        harvest = self._pseudonyms.harvest
        parsed = {each.file: each for visit in visits for each in visit.readings if each.file}
        for endpoint in self._bundle.manifest.inventory:
            harvest.endpoint(endpoint)
        for entry in self._entries():
            if isinstance(entry, Contact):
                harvest.account(entry.user)
                harvest.failure(f"{entry.failure or ''}\n{entry.note or ''}")
                continue
            harvest.failure(entry.reason or "")
            reading = parsed.get(entry.file or "") or reading_of(entry, self._bundle.capture(entry))
            if reading and "node" in reading.values:  # Filtered output may not repeat its name.
                harvest.host(reading.values["node"])
            versions = harvest.facts(reading.facts) if reading else ()
            self._versions |= dict.fromkeys(entry.files, versions or ())

    def _original_texts(self) -> Iterator[_Text]:
        yield from map(_Text, sorted(set(_texts(self._bundle))))
        for capture, versions in self._captures():
            yield _Text(f"{_as_text(capture.stdout)}\n{clean(capture.stderr)}", versions)

    def _captures(self) -> Iterator[tuple[Capture, Collection[str]]]:
        records = (entry for entry in self._entries() if isinstance(entry, Record))
        return ((self._bundle.capture(each), self._versions_in(each)) for each in records)

    def _device_names(self) -> dict[str, str]:
        """A different pseudonym for each device, even where two names differ only in case."""
        devices: dict[str, str] = {}
        taken: set[str] = set()
        for name in self._bundle.entries:
            pseudonym = self._pseudonyms.rewritten(name)
            while pseudonym in taken:
                pseudonym += "x"
            taken.add(pseudonym)
            devices[name] = pseudonym
        return devices

    def _endpoint(self, endpoint: Endpoint) -> Endpoint:
        fields = {field: self._sentence(getattr(endpoint, field)) for field in _ENDPOINT_TEXT}
        return endpoint.model_copy(update=fields | {"name": self.devices[endpoint.name]})

    def _contact(self, contact: Contact) -> Contact:
        return replace(
            contact,
            device=self.devices[contact.device],
            failure=self._failure(contact.failure),
            note=self._failure(contact.note),
            same_as=self.devices.get(contact.same_as or "") or self._sentence(contact.same_as),
            user=self._sentence(contact.user),
            host_key=None,
        )

    def _sentence(self, text: str | None) -> str | None:
        return text and self._pseudonyms.rewritten(text)

    def _failure(self, text: str | None) -> str | None:
        """Redact a failure's text, and drop local folders, which may name the customer."""
        return text and _LOCAL_FOLDER.sub("", self._pseudonyms.rewritten(text))

    def _versions_in(self, record: Record) -> Collection[str]:
        return self._versions[record.files[0]] if record.files else ()

    def _leaks(self, copy: Bundle) -> list[tuple[str, str]]:
        """The originals left in the copy, by the rewriting search and by an independent one."""
        versions = {version for each in self._versions.values() for version in each}
        check = LastCheck(self._key, self._pseudonyms.harvest.harmless())
        search = partial(_searched, self._pseudonyms, check)
        sure: list[tuple[str, str]] = []
        suspect: list[tuple[str, str]] = []
        texts = self._contents(copy, frozenset(versions))
        for place, remaining, leaks in shared_map(search, texts, _Text.size):
            sure += ((original, place) for original in remaining)
            suspect += ((original, place) for original in leaks.originals)
            versions |= leaks.versions
        return sure + [leak for leak in suspect if leak[0] not in versions]

    def _contents(self, copy: Bundle, all_versions: Collection[str]) -> Iterator[_Text]:
        for text in sorted(set(_texts(copy))):
            yield _Text(text, place="the manifest or the journal")
        # Our own prose and markup may share a plain word with a device. All else in a report
        # comes from the evidence, which is searched for those too.
        plain = {
            n for n in self._key.names if _PLAIN.fullmatch(n) or len(n) < _SHORTEST_UNMISTAKABLE
        }
        plain -= set(self._key.words)
        for file in sorted(copy.store.names):
            yield _Text(file, place="a file's name", allowed=plain)
            text = copy.read(file).decode(errors="replace")
            if file.startswith(f"{EVIDENCE}/"):
                yield _Text(text, self._versions[file], file)
            elif file != SUMS:
                yield _Text(text, all_versions, file, plain)


def _addresses(text: _Text) -> Addresses:
    return addresses_in(text.text, text.versions)


def _redacted(pseudonyms: Pseudonyms, original: tuple[Capture, Collection[str]]) -> Capture:
    """A capture with pseudonyms. Colour codes are removed first: one could split a name."""
    capture, versions = original
    return replace(
        capture,
        line=pseudonyms.rewritten(capture.line),
        sent=capture.sent and pseudonyms.rewritten(capture.sent),
        member=None,  # A path may name a host, a case or the customer in any way.
        reason=capture.reason and pseudonyms.rewritten(capture.reason),
        stdout=pseudonyms.rewritten(_as_text(capture.stdout), versions).encode(),
        stderr=pseudonyms.rewritten(clean(capture.stderr), versions).encode(),
    )


def _searched(
    pseudonyms: Pseudonyms, check: LastCheck, text: _Text
) -> tuple[str, list[str], Leaks]:
    """A text's place, what the rewriting search still finds in it, and what the last check does."""
    remaining = list(pseudonyms.remaining(text.text, text.versions, but=text.allowed))
    is_output = text.place.startswith(f"{EVIDENCE}/")
    return text.place, remaining, check.leaks(text.text, but=text.allowed, is_output=is_output)


def _as_text(output: bytes) -> str:
    """Output as it was seen. ib_write_bw spells an address in a way that no search would find."""
    return with_plain_gids(clean(output))


def _texts(bundle: Bundle) -> Iterator[str]:
    """The free text in the manifest and the journal, without numbers and our fixed words."""
    for endpoint in bundle.manifest.inventory:
        yield from filter(None, (getattr(endpoint, field) for field in _ENDPOINT_TEXT))
        for entry in bundle.entries[endpoint.name]:
            fields = _RECORD_TEXT if isinstance(entry, Record) else _CONTACT_TEXT
            yield from filter(None, (getattr(entry, field) for field in fields))


def _command_words() -> set[str]:
    platforms = (way for each in all_platforms() for way in (each, each.redfish) if way)
    lines = (command.line for platform in platforms for command in platform.commands)
    return {word for line in lines for word in re.findall(r"\w+", line)}
