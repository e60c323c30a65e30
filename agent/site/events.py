"""The entries of a switch's log, a kernel log and the Lifecycle Log, as Events in UTC."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sitesweep.collectors.read import Want
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.fact import Fact
from sitesweep.parsers.facts.driver_faults import driver_fault
from sitesweep.parsers.facts.events import (
    Change,
    DriverEvent,
    LinkEvent,
    kernel_event,
    stamp_of,
)
from sitesweep.parsers.facts.host import KernelMessage
from sitesweep.parsers.facts.idrac import LogRecord, NetworkFirmware
from sitesweep.site.cables import End
from sitesweep.site.card import CardPort
from sitesweep.site.index import FactIndex, proof, subject_name
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.subject import Device
from sitesweep.site.value import Evidence, value_of

Kind = Change | Literal["module-error", "card-error", "boot", "power", "server-log"]
Log = Literal["switch log", "kernel log", "Lifecycle Log", "uptime"]
Excuse = Literal["boot", "administrator"]

_POWER = ("SYS1000", "SYS1001", "SYS1003")
_NIC_CHANGES: dict[str, Kind] = {"NIC100": "down", "NIC101": "up"}
_SLOT_AND_PORT = re.compile(r"Slot (\d+),? Port (\d+)")


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Event:
    at: datetime | None
    """In UTC, corrected by its clock's offset. None where it cannot be placed."""
    margin_s: float | None
    """How far off `at` may be. None where nothing vouches for its clock."""
    why_not: str | None
    """Why it cannot be placed."""
    stamp: str | None
    """Its time as the log writes it."""
    device: Device
    end: End | None
    """None where it is about the whole device."""
    log: Log
    kind: Kind
    detail: str = ""
    """The device's own words, for a fault or an entry of the Lifecycle Log."""
    evidence: tuple[Evidence, ...]
    excuse: Excuse | None = None
    """Why a link's going down or up is no sign of a fault."""

    @property
    def is_drop(self) -> bool:
        return self.kind == "down" and not self.excuse


def events_of(site: Site, device: Device, ends: Sequence[End]) -> Iterator[Event]:
    """What one device logged about these ports of its own, and about itself."""
    return _Logs(site, device, ends).events()


class _Logs:
    def __init__(self, site: Site, device: Device, ends: Sequence[End]) -> None:
        self._site, self._device, self._ends = site, device, ends

    def events(self) -> Iterator[Event]:
        for end in self._ends:
            for view in end.views:
                for reading, fact in view.found(Want(LinkEvent)):
                    if fact.port in (end.name, getattr(end, "alias", None)):
                        where = view.index, reading, fact
                        yield self._event(*where, fact.stamp, end, "switch log", fact.change)
        for view in self._device.views:
            yield from self._boot(view.index)
            yield from self._kernel(view.index)
        for view in self._device.views_listing(Want(LogRecord)):
            yield from self._lifecycle(view.index)

    def _event(
        self,
        index: FactIndex,
        reading: Reading,
        fact: Fact,
        stamp: str | None,
        end: End | None,
        log: Log,
        kind: Kind,
        detail: str = "",
    ) -> Event:
        placed = self._site.clocks.of(self._device, index).place(stamp, reading)
        return Event(
            **placed._asdict(),
            stamp=stamp,
            device=self._device,
            end=end,
            log=log,
            kind=kind,
            detail=detail,
            evidence=proof(reading, fact.line),
        )

    def _boot(self, index: FactIndex) -> Iterator[Event]:
        clock = self._site.clocks.of(self._device, index)
        if clock.booted:
            yield Event(
                **clock.boot._asdict(),
                stamp=None,
                device=self._device,
                end=None,
                log="uptime",
                kind="boot",
                evidence=clock.evidence,
            )

    def _kernel(self, index: FactIndex) -> list[Event]:
        """The journal's events, and those of dmesg that it lacks. Its times are the better."""
        journal = list(self._driver_events(index, index.found(DriverEvent)))
        left = Counter((event.end, event.kind, event.detail) for event in journal)
        older = []
        # Both logs end at the same time, so the journal's are the newest of dmesg's.
        for event in reversed(list(self._driver_events(index, index.found(KernelMessage)))):
            left[key := (event.end, event.kind, event.detail)] -= 1
            if left[key] < 0:
                older.append(event)
        return [*reversed(older), *journal]

    def _driver_events(
        self, index: FactIndex, lines: Sequence[tuple[Reading, DriverEvent | KernelMessage]]
    ) -> Iterator[Event]:
        ports = [end for end in self._ends if isinstance(end, CardPort)]
        changes = [kernel_event(fact.text, fact.line) for _, fact in lines]
        by_interface = {change.pci for change in changes if change and change.port}
        for (reading, fact), change in zip(lines, changes, strict=True):
            where = index, reading, fact, stamp_of(fact.text)
            if change and not (change.rdma and change.pci in by_interface):
                for port in (p for p in ports if _is_about(change, p)):
                    yield self._event(*where, port, "kernel log", change.change)
            elif fault := driver_fault(fact.text):
                of_module = fault.part == "module"
                name = str if of_module else subject_name
                for port in [p for p in ports if name(p.pci or "") == name(fault.pci)][:1]:
                    kind: Kind = "module-error" if of_module else "card-error"
                    yield self._event(*where, port, "kernel log", kind, fault.words)

    def _lifecycle(self, index: FactIndex) -> Iterator[Event]:
        """Its entries about these ports and their cards, power, and faults of the whole server."""
        ports = dict(self._by_fqdd())
        slots = {fqdd.partition("-")[0]: port for fqdd, port in ports.items()}
        # Two pages of a Redfish log overlap if an entry was added between the requests.
        found = {(e.sequence or e.line, e.timestamp): (r, e) for r, e in index.found(LogRecord)}
        for reading, entry in reversed(found.values()):
            code, fqdd = entry.message_id.rpartition(".")[2], _fqdd(entry)
            is_fault = (entry.severity or "").lower() in ("warning", "critical")
            where = index, reading, entry, entry.timestamp
            words = f"{entry.message} ({code})"
            if code in _NIC_CHANGES:
                if fqdd in ports:
                    yield self._event(*where, ports[fqdd], "Lifecycle Log", _NIC_CHANGES[code])
            elif code in _POWER:
                yield self._event(*where, None, "Lifecycle Log", "power", words)
            elif is_fault:
                port = ports.get(fqdd) or slots.get(fqdd.partition("-")[0])
                if port or not fqdd.startswith(("NIC.", "InfiniBand.")):
                    yield self._event(*where, port, "Lifecycle Log", "server-log", words)

    def _by_fqdd(self) -> Iterator[tuple[str, End]]:
        """The ports by the iDRAC's names for them."""
        if isinstance(self._device, Server):
            named = {k.value.mac: k.value.fqdd for k in self._device.all(NetworkFirmware)}
            for end in self._ends:
                mac = value_of(end.mac) if isinstance(end, CardPort) and end.mac else None
                if mac and mac in named:
                    yield named[mac], end


def _is_about(change: LinkEvent, port: CardPort) -> bool:
    """A function's representors log changes too, so a line that names an interface must match."""
    return change.port == port.name if change.port else change.pci == port.pci


def _fqdd(entry: LogRecord) -> str:
    place = _SLOT_AND_PORT.search(entry.message)
    return f"NIC.Slot.{place[1]}-{place[2]}-1" if place else entry.fqdd or ""
