"""What only a BlueField has: a mode, a BFB and a power cable."""

from collections import defaultdict

from sitesweep.collectors.linux_host import card_commands, cards
from sitesweep.collectors.linux_host.survey import SeenCard, Survey
from sitesweep.collectors.read import attempt
from sitesweep.collectors.readings import Reading
from sitesweep.parsers.linux.facts import OperatingMode, Rshim
from sitesweep.parsers.linux.pci import pci_address
from sitesweep.parsers.versions import Version
from sitesweep.site.server import Card, Mode
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Known, Unread, Value, preferred

NOT_A_BLUEFIELD = Absent("it is not a BlueField")
_FAMILY_UNKNOWN = Unread("its family is not one that we know")


class BlueFields:
    def __init__(self, sources: Sources, survey: Survey, arm_side: Value[Version] | None) -> None:
        self._sources, self._arm_side = sources, arm_side
        self._modes: dict[SeenCard | None, list[tuple[Reading, OperatingMode]]] = defaultdict(list)
        bluefields = [card for card in survey.cards if card.family and card.family.is_bluefield]
        # An rshim on USB names no PCI address, and nor does a /dev/mst name.
        only = bluefields[0] if len(bluefields) == 1 and survey.listed else None
        for reading, mode in sources.facts(OperatingMode, cards.MODE):
            device = reading.values.get("pci")
            card = survey.card_at(device) or (None if pci_address(device) else only)
            self._modes[card].append((reading, mode))
        self._rshims = {
            survey.card_at(rshim.pci) if rshim.pci else only: (reading, rshim)
            for reading, rshim in sources.facts(Rshim, cards.RSHIM)
        }

    def complete(self, card: Card, seen: SeenCard) -> None:
        if not seen.family or not seen.family.is_bluefield:
            lacking = NOT_A_BLUEFIELD if seen.family else _FAMILY_UNKNOWN
            card.mode = card.next_mode = card.bfb = card.aux_power = lacking
            return
        card.mode = self._mode(seen, "current")
        card.next_mode = self._mode(seen, "next_boot")
        card.aux_power = self._aux_power(seen)
        card.bfb = self._arm_side or self._bfb(card.mode)

    def _mode(self, seen: SeenCard, when: str) -> Value[Mode]:
        sources = self._sources
        found = [
            sources.known(Mode(getattr(mode, when)), reading, mode.line)
            for reading, mode in self._modes.get(seen, ())
            if getattr(mode, when)
        ]
        if when == "current" and seen in self._rshims:
            reading, rshim = self._rshims[seen]
            if rshim.mode:
                found.append(sources.known(Mode(rshim.mode), reading, rshim.line_of("mode")))
        if found:
            return preferred(found)
        if not seen.pci:
            reason = f"the PCI address of {seen.id} is not known, so its mode was not asked for"
            return Unread(reason, sources.name, card_commands.MST_STATUS.line, needs_root=True)
        return sources.unread(attempt(cards.MODE, {"pci": seen.pci}, sources.readings))

    def _aux_power(self, seen: SeenCard) -> Value[bool]:
        sources = self._sources
        if seen not in self._rshims:
            return sources.unread(attempt(cards.RSHIM, {"number": "0"}, sources.readings))
        reading, rshim = self._rshims[seen]
        if rshim.aux_power is False:
            return sources.known(False, reading, rshim.line_of("aux_power"))
        reason = f"{reading.line} shows no complaint of power, which proves nothing: see the cable"
        return Unread(reason, sources.name, evidence=proof(reading, rshim.line))

    def _bfb(self, mode: Value[Mode]) -> Value[Version]:
        if isinstance(mode, Known) and mode.value is Mode.NIC:
            return Absent("it is in NIC mode, where the BFB does not run", mode.evidence)
        reason = "the BFB is on the card's Arm side: list that in the inventory, as platform linux"
        if isinstance(mode, Known):
            return Unread(reason, self._sources.name, evidence=mode.evidence)
        return Unread(f"its mode is unread. In DPU mode, {reason}", self._sources.name)
