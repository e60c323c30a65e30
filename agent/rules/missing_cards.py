"""Cards that the host does not see, though its iDRAC or like servers have them."""

from collections import defaultdict
from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.card_families import families
from sitesweep.inputs.text import counted, listing
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.server import MissingCards, Server
from sitesweep.site.value import Known, Unread, first_unread, value_of


@rule("card-missing")
def card_missing(site: Site, catalog: Catalog) -> Iterator[Result]:
    hosts = [s for s in site.servers if s.has_host and not s.planned and s.arm_side is None]
    counts: defaultdict[str | None, list[int | None]] = defaultdict(list)
    for server in hosts:
        counts[value_of(server.model)].append(None if server.cards_unread else _count_seen(server))
    for server in hosts:
        model = value_of(server.model)
        # A server of unknown model may be one more of this model, with any number of cards.
        peers = counts[model] + [None] * len(counts[None]) if model else []
        yield from _missing(server, peers)


def _count_seen(server: Server) -> int:
    return sum(card.seen_by_host and not card.virtual for card in server.cards)


def _missing(server: Server, peers: list[int | None]) -> Iterator[Result]:
    if server.cards_unread:
        yield unknown(server, "The server's cards are not known.", server.cards_unread)
        return
    seen, listed = _count_seen(server), server.idrac_card_count
    sees = f"The host sees {counted(seen, 'NVIDIA card')}"
    proof = [card.evidence for card in server.cards]
    more = [count for count in peers if count and count > seen]
    if server.missing_cards:
        lost = listing(map(_described, server.missing_cards))
        theirs = (card.evidence for missing in server.missing_cards for card in missing.among)
        yield failed(server, f"The iDRAC lists {lost} that the host does not see.", *theirs, *proof)
    elif isinstance(listed, Known) and listed.value > seen:
        yield failed(server, f"{sees}; its iDRAC lists {listed.value}.", listed, *proof)
    elif len(more) * 2 > len(peers):
        summary = f"{sees}; most {value_of(server.model)} here have {min(more)} or more."
        yield failed(server, summary, server.model, *proof)
    elif because := first_unread(listed, server.model):
        yield unknown(server, "How many cards the server should have is not known.", because)
    elif (len(more) + peers.count(None)) * 2 > len(peers):
        because = Unread(
            "too few servers of its model were read",
            step="Add the server's iDRAC, or more servers of its model, to the inventory.",
        )
        yield unknown(server, "How many cards the server should have is not known.", because)
    elif seen and (isinstance(listed, Known) or len(peers) - peers.count(None) > 1):
        yield passed(
            server, "The host sees as many cards as its iDRAC and its peers.", listed, *proof
        )


def _described(missing: MissingCards) -> str:
    """The cards in words, with their slots where we can tell: `1 ConnectX-8 card (NIC.Slot.38)`."""
    cards = counted(missing.number, f"{families()[missing.among[0].family or ''].title} card")
    slots = listing(card.name for card in missing.among)
    return f"{cards} ({slots})" if len(missing.among) == missing.number else cards
