"""Cards whose new firmware or mode waits for a power cycle."""

import re

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.facts.idrac import LogRecord
from sitesweep.rules.cards import each_card
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.value import Known, first_unread, value_of

_FATAL_PCIE = re.compile(r"fatal.*\b(?:pcie?|bus|slot)\b|\b(?:pcie?|bus)\b.*fatal", re.I)
_NVIDIA = re.compile(r"bluefield|connectx|mellanox|nvidia|\bdpu\b", re.I)


@rule("power-cycle-pending")
@for_each(each_card)
def power_cycle_pending(card: Card, catalog: Catalog) -> Result | None:
    if card.planned or card.virtual:
        return None
    fatal = [e for e in value_of(card.device.log) or () if _is_fatal_pcie_error(e.value, catalog)]
    dates = listing((entry.value.timestamp for entry in fatal), most=5)
    aside = f" The Lifecycle Log has a fatal PCIe error on {dates}." if fatal else ""
    pairs = {"firmware": (card.running, card.flashed), "mode": (card.mode, card.next_mode)}
    values = [value for pair in pairs.values() for value in pair]
    waiting = [
        f"{what} {_shown(then.value)} (it runs {_shown(now.value)})"
        for what, (now, then) in pairs.items()
        if isinstance(now, Known) and isinstance(then, Known) and now.value != then.value
    ]
    if waiting:
        return failed(card, f"A card waits for {listing(waiting)}.{aside}", *values, *fatal)
    if because := first_unread(*values):
        summary = f"Whether a power cycle is pending is not known.{aside}"
        return unknown(card, summary, because, *fatal)
    return passed(card, f"No card waits for a power cycle.{aside}", card.flashed, *fatal)


def _shown(value: object) -> str:
    return str(value).upper() if value in (Mode.NIC, Mode.DPU) else str(value)


def _is_fatal_pcie_error(entry: LogRecord, catalog: Catalog) -> bool:
    is_listed = entry.message_id in catalog.bluefield.fatal_pcie_messages
    return bool(_FATAL_PCIE.search(entry.message) or (is_listed and _NVIDIA.search(entry.message)))
