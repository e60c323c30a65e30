"""BlueField-3's known faults."""

import re

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import named_in
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.versions import Firmware
from sitesweep.rules.cards import each_bluefield_3
from sitesweep.rules.owners import owner_of
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.value import Known, Unread, first_unread, value_of

_NVIDIA_CARD = re.compile(r"bluefield|mellanox|nvidia(?!.*\b(?:gpu|video)\b)|\bdpu\b", re.I)


@rule("bf3-pcie-training")
@for_each(each_bluefield_3, needs=Card.running, lacking="A BlueField-3's firmware is not known.")
def pcie_training(card: Card, running: Firmware, catalog: Catalog) -> Result:
    floor, message_id = catalog.bluefield.training_floor, catalog.bluefield.training_message
    if running >= floor:
        return passed(card, f"BlueField-3 firmware is {floor} or later.")
    below, log = f"A BlueField-3 has firmware {running}, below {floor}", card.device.log
    if card.planned:
        return failed(card, f"{below}.")
    logged = (entry for entry in value_of(log) or () if entry.value.message_id == message_id)
    if entries := [entry for entry in logged if _is_about(card, entry.value.message)]:
        dates = listing((entry.value.timestamp for entry in entries), most=3)
        summary = f"{below}, and the Lifecycle Log has {message_id} for it on {dates}."
        return failed(card, summary, *entries)
    was_read = isinstance(log, Known)
    entry = f"no {message_id} entry names it" if was_read else "no Lifecycle Log was read"
    state = "The host sees it" if card.seen_by_host else "Only the iDRAC was seen to list it"
    return failed(card, f"{below}. {state}; {entry}.", severity="warning")


def _is_about(card: Card, message: str) -> bool:
    """Whether a generic log message names this kind of card, or this card's slot."""
    if "connectx" in message.casefold() and "bluefield" not in message.casefold():
        return False
    return bool(_NVIDIA_CARD.search(message)) or card.name in message


@rule("bf3-no-memory")
@for_each(each_bluefield_3)
def no_memory(card: Card, catalog: Catalog) -> Result:
    affected, server = catalog.bluefield.no_memory, card.device
    conditions = (
        (card.mode, [Mode.DPU]),
        (card.running, [affected.firmware]),
        (server.idrac, [affected.idrac]),
        (server.cpld, affected.cpld),
    )
    values = [value for value, _ in conditions]
    if clear := [v for v, levels in conditions if isinstance(v, Known) and v.value not in levels]:
        return passed(card, "No BlueField-3 is in DPU mode on all three affected versions.", *clear)
    if lacking := [value for value in values if not isinstance(value, Known)]:
        summary = "A BlueField-3's mode, or one of the three versions, is not known."
        return unknown(card, summary, first_unread(*lacking) or lacking[0])
    summary = (
        f"A BlueField-3 in DPU mode runs {affected.firmware}, "
        f"with iDRAC {affected.idrac} and CPLD {value_of(server.cpld)}."
    )
    is_named = named_in(value_of(server.model) or "", affected.servers)
    aside = "" if is_named else f" Dell names the {listing(affected.servers)} only."
    return failed(card, summary + aside, *values)


@rule("bf3-aux-power")
@for_each(each_bluefield_3)
def aux_power(card: Card, catalog: Catalog) -> Result | None:
    adapter, power = catalog.adapters.get(value_of(card.sku) or ""), card.aux_power
    if card.virtual or (adapter and not adapter.aux_power):
        return None
    owner = owner_of(card, "card-seller")
    if value_of(power) is False:
        said = "The proposal has no" if card.planned else "By its rshim log, a DPU lacks its"
        return failed(card, f"{said} 8-pin power cable.", power, owner=owner)
    if not (value_of(power) or card.ports):
        because = (
            card.ports_unread
            or first_unread(power)
            or Unread(
                "it shows no host port", step="Look whether the card's 8-pin power cable is fitted."
            )
        )
        summary = "Whether a DPU has its 8-pin power cable is not known."
        return unknown(card, summary, because, owner=owner)
    works = "The DPU has its power cable." if card.planned else "The DPU's host ports work."
    proof = (power, card.evidence, *(port.up for port in card.ports))
    return passed(card, works, *proof, owner=owner) if adapter else None
