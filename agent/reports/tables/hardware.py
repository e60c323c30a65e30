"""What each box is: switches, storage nodes, servers and their cards."""

from collections import Counter
from collections.abc import Iterable

from sitesweep.collectors.read import Want
from sitesweep.parsers.facts.network import Roce
from sitesweep.reports.tables.table import BLANK, Cell, Cells, Table, cell, cell_or_blank
from sitesweep.site.card import Card
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Cluster, Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import Known, Value, value_of


def switches_table(site: Site) -> Table:
    columns = ("switch", "model", "serial", "NOS", "version", "declared role", "observed role")
    return Table("Switches", (*columns, "RoCE"), site.switches, _switch_row)


def nodes_table(site: Site) -> Table:
    columns = ("cluster", "node", "model", "serial", "OneFS", "front end", "back end", "medium")
    nodes = [(cluster, node) for cluster in site.clusters for node in cluster.nodes]
    return Table("Storage nodes", columns, nodes, lambda pair: _node_row(*pair))


def servers_table(site: Site) -> Table:
    columns = ("server", "model", "service tag", "BIOS", "iDRAC", "CPLD", "OS", "GPUs", "driver")
    return Table("Servers", columns, site.servers, _server_row)


def cards_table(site: Site) -> Table:
    """The cards. Those that wait for a power cycle, or that the host does not see, come first."""
    columns = ("server", "card", "family", "SKU", "PSID", "part number", "running", "flashed")
    cards = [(server, card) for server in site.servers for card in server.cards]
    cards.sort(key=lambda pair: not _is_odd(pair[1]))
    return Table("Cards", (*columns, "mode", "next mode"), cards, lambda pair: _card_row(*pair))


def discovered_table(site: Site) -> Table:
    return Table(
        "Neighbours that are not in the inventory",
        ("name", "address", "platform", "seen from", "description"),
        site.discovered,
        lambda found: (
            Cell(found.name, found.evidence),
            *map(
                cell_or_blank, (found.address, found.platform, found.seen_from, found.description)
            ),
        ),
    )


def _switch_row(switch: Switch) -> Cells:
    proof = tuple(each for evidence in switch.observed_roles.values() for each in evidence[:1])
    return (
        Cell(switch.name, note="not in the inventory" if switch.second_hand else None),
        *map(cell, (switch.model, switch.serial, switch.product, switch.version)),
        Cell(" + ".join(switch.declared_roles)),
        Cell(" + ".join(switch.observed_roles), proof),
        cell(switch.roce, _roce) if switch.asks(Want(Roce)) else BLANK,
    )


def _node_row(cluster: Cluster, node: Node) -> Cells:
    return (
        Cell(cluster.cluster_name or cluster.name),
        Cell(node.name),
        *map(cell, (node.model, node.serial, cluster.version)),
        cell(node.front_end_gbe, "{} GbE".format),
        cell(node.back_end_gbe, "{} GbE".format),
        cell(node.medium),
    )


def _server_row(server: Server) -> Cells:
    beside = f"with {server.idrac_name}" if server.idrac_name else None
    return (
        Cell(server.name, note=beside if server.has_host else "iDRAC only"),
        *map(
            cell, (server.model, server.serial, server.bios, server.idrac, server.cpld, server.os)
        ),
        gpu_cell(server),
        cell(server.driver),
    )


def _card_row(server: Server, card: Card) -> Cells:
    unseen = None if card.seen_by_host or not server.has_host else "not seen by the host"
    return (
        Cell(server.name),
        Cell(card.name, card.evidence, None, unseen, bool(unseen)),
        Cell(card.family) if card.family else BLANK,
        *map(cell, (card.sku, card.psid, card.part_number, card.running)),
        _next(card.running, card.flashed),
        cell(card.mode),
        _next(card.mode, card.next_mode),
    )


def _next(now: Value[object], then: Value[object]) -> Cell:
    if _pending(now, then):
        return cell(then)._replace(note="pending", alarming=True)
    return cell(then)


def _pending(now: Value[object], then: Value[object]) -> bool:
    return isinstance(now, Known) and isinstance(then, Known) and now.value != then.value


def _is_odd(card: Card) -> bool:
    pending = _pending(card.running, card.flashed) or _pending(card.mode, card.next_mode)
    return pending or not card.seen_by_host


def _roce(roce: Roce) -> str:
    return (roce.mode or "on") if roce.enabled else "off"


def gpu_cell(server: Server) -> Cell:
    if not server.has_host and isinstance(server.idrac_gpus, Known):
        return cell(server.idrac_gpus, lambda gpus: _tally(gpu.value.model for gpu in gpus))
    return cell(server.gpus, lambda gpus: _tally(value_of(gpu.model) for gpu in gpus))


def _tally(models: Iterable[str | None]) -> str:
    tally = Counter(model or "unnamed GPU" for model in models)
    return ", ".join(f"{number} x {name}" for name, number in tally.items()) or "none"
