"""A host's cards, each from every tool that read it."""

from dataclasses import replace
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.linux_host import card_commands, cards, gpus
from sitesweep.collectors.linux_host.survey import SeenCard, Survey
from sitesweep.collectors.read import Attempt, attempt
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.linux.facts import Adapter, PciPlace
from sitesweep.parsers.versions import Version
from sitesweep.site.server import Card
from sitesweep.site.swept.bluefield import BlueFields
from sitesweep.site.swept.card_identity import NO_ROLE, sku, sourcing
from sitesweep.site.swept.card_ports import PortBuilder
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Unread, Value, preferred

_NO_ANSWER = (Trouble.NOT_CAPTURED, Trouble.CUT_SHORT)


class CardBuilder:
    def __init__(
        self, sources: Sources, survey: Survey, catalog: Catalog, arm_side: Value[Version] | None
    ) -> None:
        self._sources, self._catalog = sources, catalog
        self._ports = PortBuilder(sources)
        self._bluefields = BlueFields(sources, survey, arm_side)
        places = sources.readings.facts(PciPlace, gpus.LSPCI_PLACES)
        self._numa_nodes = {place.pci: place.numa_node for place in places}
        self._no_mac = Unread("its base MAC was not read", sources.name)
        self._no_serial = Unread(
            "its serial number was not read", sources.name, card_commands.DEVLINK.line
        )

    def build(self, seen: SeenCard) -> Card:
        card = Card(
            id=seen.id,
            family=seen.family.id if seen.family else None,
            evidence=proof(*seen.seen_in),
            pci_id=seen.pci_id,
            psid=self._value(seen, "psid"),
            part_number=self._value(seen, "part_number"),
            serial=self._known(seen, "serial") or self._no_serial,
            base_mac=self._known(seen, "base_mac") or self._no_mac,
            running=self._value(seen, "running"),
            flashed=self._value(seen, "flashed"),
            role=NO_ROLE,
            numa_node=self._numa_nodes.get(seen.id),
            ports=[self._ports.build(port) for port in seen.ports],
            ports_unread=self._ports.unread(seen),
        )
        card.sku = sku(card, self._known(seen, "description") or card.psid, self._catalog)
        card.sourcing = sourcing(
            card.psid, self._sources.visit.endpoint.sold_by, self._sources.name
        )
        self._bluefields.complete(card, seen)
        return card

    def refused(self, seen: SeenCard) -> bool:
        """Every tool gave its answer, and none had the running firmware."""
        if any(adapter.running for _, adapter in seen.records):
            return False
        progress = self._progress(seen)
        troubles = [problem.kind for reading in progress.tried for problem in reading.problems]
        return progress.next is None and not any(kind in _NO_ANSWER for kind in troubles)

    def _value(self, seen: SeenCard, field: str) -> Value[Any]:
        return self._known(seen, field) or self._unread(seen, field)

    def _known(self, seen: SeenCard, field: str) -> Value[Any] | None:
        # A tool may list a card once for each of its functions.
        by_reading: dict[str, Value[Any]] = {}
        for reading, adapter in seen.records:
            if (value := getattr(adapter, field)) is not None and reading.line not in by_reading:
                line = adapter.line_of(field)
                by_reading[reading.line] = self._sources.known(value, reading, line)
        return preferred(by_reading.values()) if by_reading else None

    def _unread(self, seen: SeenCard, field: str) -> Unread:
        unread = self._sources.unread(self._progress(seen))
        partial = next((reading for reading, adapter in seen.records if adapter.running), None)
        if partial and field == "flashed":
            reason = f"{partial.line} gives only the running version; {unread.reason}"
            return replace(unread, reason=reason)
        return unread

    def _progress(self, seen: SeenCard) -> Attempt:
        progress = attempt(cards.FIRMWARE, cards.subject_of(seen), self._sources.readings)
        return replace(progress, tried=tuple(_about(seen, r) for r in progress.tried))


def _about(card: SeenCard, reading: Reading) -> Reading:
    """A reading of several cards, with only the problems that explain this one."""
    if reading.command.slots or not reading.of(Adapter):
        return reading
    own = [adapter for source, adapter in card.records if source is reading]
    names = tuple(f"{adapter.device}: " for adapter in own)
    problems = [problem for problem in reading.problems if problem.reason.startswith(names)]
    if not own and reading.command is card_commands.MLXFWMANAGER:
        problems = [problem for problem in reading.problems if problem.kind is Trouble.CUT_SHORT]
        problems.append(Problem(_not_listed(card), Trouble.DEVICE_ERROR))
    return replace(reading, problems=tuple(problems))


def _not_listed(card: SeenCard) -> str:
    if not card.unmapped:
        return "it does not list this card"
    listed = ", ".join(f"{a.device} ({a.running or 'unread'})" for _, a in card.unmapped)
    return f"this card may be any of {listed}; mst status -v would tell"
