"""Which cards the card rules are about."""

from collections.abc import Iterator
from math import inf

from sitesweep.catalog.model import Catalog
from sitesweep.rules.rule import Result, unknown
from sitesweep.site.card import BLUEFIELD_3, Card
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.value import Known, Unread, value_of


def cards_unread(server: Server) -> Unread | None:
    """Why the server may have cards that we have not seen."""
    if server.has_host:
        return server.cards_unread
    return server.idrac_card_count if isinstance(server.idrac_card_count, Unread) else None


def unseen_cards(site: Site) -> Iterator[Result]:
    """An unknown for each server that may have a card that we cannot name."""
    most = _most_cards(site)
    # A quote with no adapters is asked for them once, by `stack-drift`.
    for server in (server for server in site.servers if not server.planned):
        nameless = (
            c.running for c in server.cards if not c.family and isinstance(c.running, Unread)
        )
        if because := cards_unread(server) or next(nameless, None) or _why_hidden(server, most):
            yield unknown(server, "The server's cards are not known.", because)


def _most_cards(site: Site) -> dict[str | None, float]:
    """The largest number of cards that a host of each model may have."""
    most: dict[str | None, float] = {}
    for server in (server for server in site.servers if server.has_host and not server.planned):
        model = value_of(server.model)
        most[model] = max(most.get(model, 0), inf if server.cards_unread else _card_count(server))
    return most


def _card_count(server: Server) -> int:
    return sum(not card.virtual for card in server.cards)


def _why_hidden(server: Server, most: dict[str | None, float]) -> Unread | None:
    """Why the server may have a card that only its iDRAC sees, as when one failed to train."""
    listed, model = server.idrac_card_count, value_of(server.model)
    unmatched = any(len(missing.among) > missing.number for missing in server.missing_cards)
    if unmatched or (isinstance(listed, Known) and listed.value > len(server.cards)):
        return Unread(
            "its iDRAC lists a card that we cannot match to the host's",
            step="Compare the cards in the iDRAC's hardware inventory with `lspci` on the host.",
        )
    peers = [most[model], most.get(None, 0)] if model in most and model else most.values()
    is_short = max(peers, default=0) > _card_count(server)
    return listed if isinstance(listed, Unread) and is_short else None


def each_card(site: Site) -> Iterator[Card | Result]:
    """The cards, after an unknown for each server that may have others."""
    yield from unseen_cards(site)
    yield from (card for server in site.servers for card in server.cards)


def each_bluefield_3(site: Site) -> Iterator[Card | Result]:
    return (c for c in each_card(site) if isinstance(c, Result) or c.family == BLUEFIELD_3)


def gpu_model(server: Server, catalog: Catalog) -> str | None:
    """The GPU platform, by the catalog's name if it has one. A quote's server may imply it."""
    if isinstance(server.gpus, Known):
        models = (value_of(gpu.model) for gpu in server.gpus.value)
        model = next(models, None)
        # lspci with an old table of names says only "Device".
        is_named = model and "Device" not in model
        return catalog.gpu_in(model or "") or (model if is_named else None)
    model = catalog.server_in(value_of(server.model) or "") if server.planned else None
    gpus = catalog.servers[model].gpus if model else ()
    return gpus[0] if len(gpus) == 1 else None
