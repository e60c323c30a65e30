"""The Network Operator manages a BlueField-3 in NIC mode only."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.facts.kubernetes import Selector
from sitesweep.rules.rule import Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.card import BLUEFIELD_3, Card
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted, hosted_nodes, hostname_unread
from sitesweep.site.selection import names_family, selects_card
from sitesweep.site.server import Server
from sitesweep.site.value import Absent, Known, Unread, first_unread, value_of

_QUESTION = "Cannot tell whether a Network Operator policy selects a BlueField-3 in DPU mode."
_VAGUE = Unread(
    "the selector has conditions that the host's cards do not show",
    step="Check by hand which cards the policy's selector matches.",
)


@rule("operator-dpu-mode")
def dpu_mode(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster in site.kubernetes:
        selects_nothing = not cluster.selectors and not cluster.selectors_unread
        if cluster.planned or selects_nothing or isinstance(cluster.network_operator, Absent):
            continue
        nodes = hosted_nodes(site, cluster)
        for hosted in nodes:
            if hosted.server:
                yield from _on_host(cluster, hosted, hosted.server)
        unlisted = [hosted for hosted in nodes if hosted.server is None]
        yield from _perhaps_nodes(site, cluster, unlisted)
        yield from _named_but_unlisted(cluster, unlisted)


def _on_host(cluster: Kubernetes, hosted: Hosted, server: Server) -> Iterator[Result]:
    if server.cards_unread and (hosted.selectors or cluster.selectors_unread):
        yield unknown((cluster, server), _QUESTION, server.cards_unread)
    for card in server.cards:
        if card.family != BLUEFIELD_3:
            continue
        result = _card(cluster, hosted.selectors, card)
        # With no selector or no operator in sight, there may be nothing to pass; and an
        # iDRAC alone does not show all that a host has.
        in_force = cluster.selectors and isinstance(cluster.network_operator, Known)
        if (in_force and server.has_host) or result.outcome != "pass":
            yield result


def _card(cluster: Kubernetes, selectors: list[Known[Selector]], card: Card) -> Result:
    on, fine = (cluster, card), "No BlueField-3 that a policy selects is in DPU mode."
    if value_of(card.mode) is Mode.NIC:
        return passed(on, fine, card.mode)
    answers = [(selects_card(known.value, card), known) for known in selectors]
    sure = [known for answer, known in answers if answer]
    maybe = [known for answer, known in answers if answer is None]
    if not (sure or maybe or cluster.selectors_unread):
        return passed(on, fine, card.evidence, *selectors)
    if value_of(card.mode) is Mode.SEPARATED_HOST:
        doubt = "That the Network Operator supports separated-host mode is not confirmed."
        return not_confirmed(on, doubt, card.mode, *sure, *maybe)
    if sure and isinstance(card.mode, Known) and isinstance(cluster.network_operator, Known):
        policies = listing(known.value.policy for known in sure)
        return failed(
            on, f"{policies} selects a BlueField-3 that is in DPU mode.", card.mode, *sure
        )
    lack = first_unread(
        card.mode, cluster.network_operator, cluster.selectors_unread, card.ports_unread
    )
    return unknown(on, _QUESTION, lack or _VAGUE, *sure, *maybe)


def _perhaps_nodes(site: Site, cluster: Kubernetes, unlisted: list[Hosted]) -> Iterator[Result]:
    """An unknown for each server that may be a node and may have a BlueField-3 in DPU mode."""
    spare = any(hosted.selectors or cluster.selectors_unread for hosted in unlisted)
    for server in site.servers:
        if server.planned or cluster.runs_on(server.hostname):
            continue
        cards = (card for card in server.cards if card.family == BLUEFIELD_3)
        risky = server.cards_unread or any(value_of(card.mode) is not Mode.NIC for card in cards)
        lack = cluster.nodes_unread or (hostname_unread(server) if spare else None)
        if risky and lack:
            yield unknown((cluster, server), _QUESTION, lack)


def _named_but_unlisted(cluster: Kubernetes, unlisted: list[Hosted]) -> Iterator[Result]:
    """An unknown if a policy selects BlueField-3 by its id on a node whose host is not listed."""
    for hosted in unlisted:
        naming = [known for known in hosted.selectors if names_family(known.value, BLUEFIELD_3)]
        if naming and (hosted.labelled_with_nic or hosted.node.listed.has_gpu):
            yield unknown(cluster, _QUESTION, hosted.no_host, *naming)
            return
