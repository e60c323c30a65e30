"""What was ordered against what was found, by model and count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import named_in
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import listing
from sitesweep.reports.wording import card_model, family_title
from sitesweep.site.card import Card
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Node
from sitesweep.site.subject import Device
from sitesweep.site.value import Known, Unread, value_of

_MOST_NAMED = 4
_ANY_CARD = "network"
_Unit = Device | Node


@dataclass(frozen=True, slots=True)
class OrderLine:
    item: str
    ordered: int | None
    found: int
    note: str = ""
    doubt: str = ""
    """Why the site may have more than was found, or why the order cannot be compared."""

    @property
    def state(self) -> Literal["delivered", "short", "open", "extra"]:
        if self.ordered == 0:
            return "extra"
        if self.ordered is not None and self.found >= self.ordered:
            return "delivered"
        return "open" if self.doubt else "short"


def compare_order(order: Site, site: Site, catalog: Catalog) -> list[OrderLine]:
    """`order` is a proposal by itself. Its names are not compared: a quote has no host names."""
    unplaced = [each.endpoint.name for each in site.coverage if each.device is None]
    unlisted = [c.name for c in site.clusters if c.nodes_unread or not c.nodes]
    wanted, nodes = ([n for c in each.clusters for n in c.nodes] for each in (order, site))
    switches = [switch for switch in site.switches if switch.views]
    servers = [server for server in site.servers if not server.arm_side]
    lines = [
        *_by_model("switch", order.switches, switches, unplaced, catalog.switch_in),
        *_by_model("storage node", wanted, nodes, [*unplaced, *unlisted], lambda _: None),
        *_by_model("server", order.servers, servers, unplaced, catalog.server_in),
        *_fittings(order.servers, servers, unplaced, catalog),
    ]
    no_nodes = (cluster for cluster in order.clusters if not cluster.nodes)
    return lines + [_not_stated(f"Storage nodes of {c.name}", "nodes") for c in no_nodes]


def _not_stated(item: str, key: str, found: int = 0) -> OrderLine:
    return OrderLine(item, None, found, doubt=f"The order gives no `{key}`.")


def _is_model(unit: _Unit, model: str, name_of: Callable[[str], str | None]) -> bool:
    own = value_of(unit.model)
    if not own:
        return False
    if name_of(model) and name_of(own):
        return name_of(model) == name_of(own)
    return bool(named_in(own, [model]) or named_in(model, [own]))


def _by_model(
    noun: str,
    order: Sequence[_Unit],
    found: Sequence[_Unit],
    unplaced: list[str],
    name_of: Callable[[str], str | None],
) -> Iterator[OrderLine]:
    counts: dict[str, list[int | None]] = defaultdict(list)
    for line in order:
        if model := value_of(line.model):
            counts[name_of(model) or model].append(line.count)
        else:
            yield _not_stated(f"{noun.capitalize()} {line.name}", "model")
    left = [unit for unit in found if isinstance(unit.model, Known)]
    doubt = _unread("model", [*(u.name for u in found if not value_of(u.model)), *unplaced])
    for model, numbers in counts.items():
        like = dict.fromkeys(unit for unit in left if _is_model(unit, model, name_of))
        left = [unit for unit in left if unit not in like]
        if None in numbers:
            yield _not_stated(f"{model} {noun}", "count", len(like))
        else:
            total = sum(filter(None, numbers))
            found_as = f"Found: {_names(list(like))}" if like else ""
            yield OrderLine(f"{model} {noun}", total, len(like), found_as, doubt)
    for other, units in grouped(left, lambda unit: value_of(unit.model)).items():
        yield OrderLine(f"{other} {noun}", 0, len(units), f"Found: {_names(units)}")


def _names(units: Sequence[_Unit]) -> str:
    return listing((unit.name for unit in units), _MOST_NAMED)


def _unread(what: str, names: Sequence[str]) -> str:
    return f"The {what} of {listing(names, _MOST_NAMED)} could not be read." if names else ""


def _fittings(
    order: Sequence[Server], servers: Sequence[Server], unplaced: list[str], catalog: Catalog
) -> Iterator[OrderLine]:
    """Each line's GPUs and cards. A server stands for one line, the one that it fits best."""
    left = list(servers)
    unnamed = [*(server.name for server in servers if not value_of(server.model)), *unplaced]
    for line in sorted(order, key=lambda line: -sum(card.count or 0 for card in line.cards)):
        if not (model := value_of(line.model)) or line.count is None:
            continue
        like = [server for server in left if _is_model(server, model, catalog.server_in)]
        own = sorted(like, key=lambda server: _misfit(line, server, catalog))[: line.count]
        taken = set(own)
        left = [server for server in left if server not in taken]
        missing = unnamed if len(own) < line.count else []
        for gpu in value_of(line.gpus) or ():
            fitted = {server for server in own if _has_gpu(server, gpu.name, catalog)}
            unread = [server.name for server in own if not _gpu_models(server)[1]]
            others = [
                server for server in own if server not in fitted and server.name not in unread
            ]
            yield OrderLine(
                f"{model} server with {gpu.name} GPUs",
                line.count,
                len(fitted),
                f"Another GPU, or none, is in {_names(others)}" if others else "",
                "" if others else _unread("GPUs", [*unread, *missing]),
            )
        yield from _cards(line, own, missing)


def _gpu_models(server: Server) -> tuple[list[str], bool]:
    """The models of its GPUs, and whether they were read."""
    if not server.has_host and isinstance(listed := server.idrac_gpus, Known):
        return [known.value.model or "" for known in listed.value], True
    models = [value_of(gpu.model) or "" for gpu in value_of(server.gpus) or ()]
    return models, not isinstance(server.gpus, Unread)


def _has_gpu(server: Server, ordered: str, catalog: Catalog) -> bool:
    name = catalog.gpu_in(ordered) or ordered
    models = _gpu_models(server)[0]
    return bool(models) and all(named_in(model, [name]) for model in models)


def _misfit(line: Server, server: Server, catalog: Catalog) -> tuple[bool, int]:
    gpus = value_of(line.gpus) or ()
    lacking = Counter(_ordered_cards(line)) - _cards_for(line, server)
    return not all(_has_gpu(server, gpu.name, catalog) for gpu in gpus), lacking.total()


def _ordered_cards(line: Server) -> dict[str, int]:
    """How many cards of each model one server should have. A line may name only a family."""
    counts = Counter[str]()
    for card in line.cards:
        counts[card_model(card, _ANY_CARD)] += card.count or 0
    return counts


def _cards_for(line: Server, server: Server) -> Counter[str]:
    """A server's cards, each counted under its SKU if that was ordered, else under its family."""
    ordered, found = _ordered_cards(line), Counter[str]()
    for card in server.cards:
        sku = card_model(card, _ANY_CARD)
        found[
            sku if found[sku] < ordered.get(sku, 0) else family_title(card.family, _ANY_CARD)
        ] += 1
    return found


def _cards(line: Server, servers: Sequence[Server], missing: list[str]) -> Iterator[OrderLine]:
    found = {server: _cards_for(line, server) for server in servers}
    for model, each in _ordered_cards(line).items():
        item = f"{model} card in the {value_of(line.model)}"
        lines = [card for card in line.cards if card_model(card, _ANY_CARD) == model]
        if any(card.count is None for card in lines):
            yield _not_stated(item, "count", sum(cards[model] for cards in found.values()))
            continue
        short = [server for server in servers if found[server][model] < each]
        unread = [server.name for server in short if _may_have_more(server, lines[0])]
        sure = [f"{s.name} has {found[s][model]}" for s in short if s.name not in unread]
        yield OrderLine(
            item,
            each * (line.count or 0),
            sum(min(each, cards[model]) for cards in found.values()),
            f"{each} in each server" + (f"; {listing(sure, _MOST_NAMED)}" if sure else ""),
            "" if sure else _unread("cards", [*unread, *missing]),
        )


def _may_have_more(server: Server, ordered: Card) -> bool:
    """Whether its list of cards is not whole, or the ordered SKU may be one that was not read."""
    like = (card for card in server.cards if card.family in (ordered.family, None))
    is_sku = isinstance(ordered.sku, Known)
    unsure = any(not card.family or (is_sku and isinstance(card.sku, Unread)) for card in like)
    return bool(server.cards_unread) or unsure
