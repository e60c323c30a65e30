"""BlueField-3's known faults."""

import re
from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import named_in
from sitesweep.inputs.phrases import listing
from sitesweep.rules.cards import bluefields, unseen_cards
from sitesweep.rules.owners import card_owner
from sitesweep.rules.rule import Result, failed, first_unread, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.server import Card, LogEntry, Mode, Server
from sitesweep.site.value import Known, Unread, value_of

_NVIDIA_CARD = re.compile(r"bluefield|mellanox|nvidia(?!.*\b(?:gpu|video)\b)|\bdpu\b", re.I)


@rule("bf3-pcie-training")
def pcie_training(site: Site, catalog: Catalog) -> Iterator[Result]:
    floor = catalog.bluefield.training_floor
    yield from unseen_cards(site)
    for server, card in bluefields(site):
        running = card.running
        if not isinstance(running, Known):
            yield unknown(server, "A BlueField-3's firmware is not known.", running)
        elif running.value >= floor:
            yield passed(server, f"BlueField-3 firmware is {floor} or later.", running)
        else:
            below = f"A BlueField-3 has firmware {running.value}, below {floor}"
            yield _below_floor(server, card, below, catalog.bluefield.training_message)


def _below_floor(server: Server, card: Card, below: str, message_id: str) -> Result:
    if card.planned:
        return failed(server, f"{below}.", card.running)
    entries = [
        entry
        for entry in value_of(server.log) or ()
        if entry.message_id == message_id and _names(card, entry)
    ]
    if entries:
        dates = listing((entry.timestamp for entry in entries), most=3)
        summary = f"{below}, and the Lifecycle Log has {message_id} for it on {dates}."
        return failed(server, summary, card.running, *(entry.evidence for entry in entries))
    log = (
        f"no {message_id} entry names it"
        if isinstance(server.log, Known)
        else "no Lifecycle Log was read"
    )
    state = "The host sees it" if card.seen_by_host else "Only the iDRAC was seen to list it"
    return failed(server, f"{below}. {state}; {log}.", card.running, severity="warning")


def _names(card: Card, entry: LogEntry) -> bool:
    """The message is generic, so it must name this kind of card, or this card's slot."""
    if "connectx" in entry.message.casefold() and "bluefield" not in entry.message.casefold():
        return False
    return bool(_NVIDIA_CARD.search(entry.message)) or card.id in entry.message


@rule("bf3-no-memory")
def no_memory(site: Site, catalog: Catalog) -> Iterator[Result]:
    affected = catalog.bluefield.no_memory
    yield from unseen_cards(site)
    for server, card in bluefields(site):
        conditions = (
            (card.mode, [Mode.DPU]),
            (card.running, [affected.firmware]),
            (server.idrac, [affected.idrac]),
            (server.cpld, affected.cpld),
        )
        values = [value for value, _ in conditions]
        if clear := [
            v for v, levels in conditions if isinstance(v, Known) and v.value not in levels
        ]:
            yield passed(
                server, "No BlueField-3 is in DPU mode on all three affected levels.", *clear
            )
        elif lacking := [value for value in values if not isinstance(value, Known)]:
            summary = "A BlueField-3's mode, or one of the three levels, is not known."
            yield unknown(server, summary, first_unread(*lacking) or lacking[0])
        else:
            is_named = named_in(value_of(server.model) or "", affected.servers)
            summary = (
                f"A BlueField-3 in DPU mode runs {affected.firmware}, "
                f"with iDRAC {affected.idrac} and CPLD {value_of(server.cpld)}."
            )
            aside = "" if is_named else f" Dell names the {listing(affected.servers)} only."
            yield failed(server, summary + aside, *values)


@rule("bf3-aux-power")
def aux_power(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen_cards(site)
    for server, card in bluefields(site):
        adapter = catalog.adapters.get(value_of(card.sku) or "")
        if adapter and not adapter.aux_power:
            continue
        owner = card_owner(card)
        if value_of(card.aux_power) is False:
            said = "The proposal has no" if card.planned else "By its rshim log, a DPU lacks its"
            yield failed(server, f"{said} 8-pin power cable.", card.aux_power, owner=owner)
        elif value_of(card.aux_power) or card.ports:
            if adapter:
                works = (
                    "The DPU has its power cable." if card.planned else "The DPU's host ports work."
                )
                proof = (port.up for port in card.ports)
                yield passed(server, works, card.aux_power, card.evidence, *proof, owner=owner)
        else:
            because = (
                card.ports_unread or first_unread(card.aux_power) or Unread("it shows no host port")
            )
            yield unknown(
                server,
                "Whether a DPU has its 8-pin power cable is not known.",
                because,
                owner=owner,
            )
