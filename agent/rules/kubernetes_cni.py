"""Whether the primary CNI uses an interface that a device plugin also selects."""

from collections.abc import Iterator
from functools import partial

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.rules.kubernetes_nodes import each_node, running_clusters
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.cni_uplink import is_uplink, names_as_uplink
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted
from sitesweep.site.selection import any_of, selects_port
from sitesweep.site.value import Known, Unread, first_unread, value_of


@rule("cni-claims-rdma-pf")
def cni_claims_rdma_pf(site: Site, catalog: Catalog) -> Iterator[Result]:
    question = "Cannot tell whether the CNI uses a selected NIC."
    for cluster, nodes in running_clusters(site):
        yield from each_node(cluster, nodes, question, partial(_shared_uplink, cluster))


def _shared_uplink(cluster: Kubernetes, hosted: Hosted) -> Result | None:
    if not (hosted.selectors or cluster.selectors_unread) or not hosted.may_have_nic:
        return None
    cni, uplink = cluster.cni, cluster.cni_uplink
    answers = _claimed(cluster, hosted)
    shared = [name for name, answer in answers.items() if answer]
    if shared and isinstance(cni, Known):
        summary = f"{cni.value} uses {listing(shared)}, which a device plugin also selects."
        return failed(cluster, summary, cni, uplink, hosted.node.evidence, *hosted.selectors)
    lack = first_unread(cni, cluster.selectors_unread, hosted.host_unread)
    if lack is None and None in answers.values():
        lack = first_unread(uplink) or Unread(
            "the settings do not name the interface",
            step="Check in the CNI's settings which interface it uses.",
        )
    if lack:
        return unknown(cluster, "cannot tell whether the CNI uses a selected NIC.", lack)
    summary = f"{value_of(cni)} uses no interface that a device plugin selects."
    return passed(cluster, summary, cni, hosted.node.evidence, *hosted.selectors)


def _claimed(cluster: Kubernetes, hosted: Hosted) -> dict[str, bool | None]:
    """For each interface that is or may be selected: whether it is surely the uplink too."""
    selectors = [known.value for known in hosted.selectors]
    if hosted.server is None:
        names = () if hosted.maybe_listed else (n for s in selectors for n in s.interfaces)
        return {name: names_as_uplink(cluster, name) for name in names}
    answers: dict[str, bool | None] = {}
    for card in hosted.server.cards:
        for port in card.ports:
            selected = any_of(selects_port(selector, card, port) for selector in selectors)
            uplink = is_uplink(cluster, hosted.node, port)
            if selected is not False and uplink is not False:
                answers[port.name] = selected and uplink
    return answers
