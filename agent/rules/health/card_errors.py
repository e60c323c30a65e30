"""Network cards that report errors of their own."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import KernelMessage
from sitesweep.rules.health.cable_results import (
    Fault,
)
from sitesweep.rules.health.driver_log import logged_faults
from sitesweep.rules.health.link_counters import Tally, count_of, is_counted, judged
from sitesweep.rules.owners import owner_of
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.cables import Cable
from sitesweep.site.card import Card, CardPort
from sitesweep.site.index import subject_name
from sitesweep.site.server import Server
from sitesweep.site.value import Absent, Unread, first_unread

_PCIE_ERRORS = (
    Tally("pcie_rx_errors", "PCIe signal errors on receiving"),
    Tally("pcie_tx_errors", "PCIe signal errors on sending"),
)


@rule("card-errors")
@for_each(Server)
def card_errors(server: Server, catalog: Catalog) -> Iterator[Result]:
    cards = {subject_name(card.name): card for card in server.cards if card.seen_by_host}
    logged = logged_faults(server, "card")
    for pci, faults in logged.items():
        card = cards.get(subject_name(pci))
        summary = f"The driver of the card at {pci} logged {listing(faults)}."
        owner = owner_of(card or server, "card-seller")
        yield failed(card or server, summary, *faults.values(), owner=owner)
    for port in (*(port for card in cards.values() for port in card.ports[:1]), *server.bare_ports):
        yield from _pcie_errors(port, cards.get(subject_name(port.pci or "")), catalog)
    if cards or server.cards_unread or not server.has_host:
        log = server.get(KernelMessage)
        if because := first_unread(log, server.gap(KernelMessage)):
            yield unknown(server, "", because)
        elif log.evidence:
            yield passed(server, "", log)


def _pcie_errors(port: CardPort, card: Card | None, catalog: Catalog) -> Iterator[Result]:
    """Judge a card's PCIe errors by its first port, since its functions share one link."""
    tallies = [each for each in _PCIE_ERRORS if is_counted(port, each)]
    for tally in tallies or _PCIE_ERRORS[:1]:
        seen = judged(Cable((port,)), port, tally, count_of(port, tally), catalog)
        if isinstance(seen, Fault):
            owner = owner_of(card or port, "card-seller")
            summary = f"The card of {port.name}: {seen.words}"
            yield failed(card or port, summary, *seen.proof, severity="warning", owner=owner)
        elif isinstance(seen, Unread):
            yield unknown(port, "", seen)
        elif not isinstance(seen, Absent):
            yield passed(port, "", seen)
