"""Which cards the card rules are about."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.rules.rule import Result, unknown
from sitesweep.site.model import Site
from sitesweep.site.server import BLUEFIELD_3, Card, Server
from sitesweep.site.value import Known, Unread, value_of


def cards_unread(server: Server) -> Unread | None:
    """Why the server may have cards that we have not seen."""
    if server.has_host:
        return server.cards_unread
    return server.idrac_card_count if isinstance(server.idrac_card_count, Unread) else None


def unseen_cards(site: Site) -> Iterator[Result]:
    """A rule about cards is open on a server that may have one that we cannot name."""
    for server in site.servers:
        nameless = (
            c.running for c in server.cards if not c.family and isinstance(c.running, Unread)
        )
        if because := cards_unread(server) or next(nameless, None):
            yield unknown(server, "The server's cards are not known.", because)


def bluefields(site: Site) -> Iterator[tuple[Server, Card]]:
    for server in site.servers:
        yield from ((server, card) for card in server.cards if card.family == BLUEFIELD_3)


def gpu_model(server: Server, catalog: Catalog) -> str | None:
    """The GPU platform as the catalog names it. A quote's server model may imply it."""
    if isinstance(server.gpus, Known):
        return catalog.gpu_in(server.gpus.value[0].name) if server.gpus.value else None
    model = catalog.server_in(value_of(server.model) or "") if server.planned else None
    gpus = catalog.servers[model].gpus if model else ()
    return gpus[0] if len(gpus) == 1 else None
