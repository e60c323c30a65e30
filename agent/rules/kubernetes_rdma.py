"""Whether nodes offer RDMA to their pods, and if not, why."""

from collections.abc import Iterable, Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.kubernetes import Policy, Selector
from sitesweep.rules.kubernetes_nodes import MOST_NAMED, each_node, running_clusters
from sitesweep.rules.rule import Proof, Result, failed, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.node_hosts import Hosted
from sitesweep.site.selection import any_of, selects_card, selects_every_nic
from sitesweep.site.value import Absent, Known, Unread, first_unread, to_find_out

_QUESTION = "cannot tell whether a selected NIC is offered for RDMA."
_CONTROL_PLANE = ("node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master")


@rule("rdma-not-allocatable")
def rdma_not_allocatable(site: Site, catalog: Catalog) -> Iterator[Result]:
    for cluster, nodes in running_clusters(site):
        judge = _RdmaOffer(cluster, nodes).judge
        yield from each_node(cluster, nodes, "Cannot tell whether the nodes offer RDMA.", judge)


class _RdmaOffer:
    """Judges a node beside the others, which show whether a selector is meant for them."""

    def __init__(self, cluster: Kubernetes, nodes: list[Hosted]) -> None:
        self.cluster = cluster
        self.has_gpus = any(hosted.has_gpu for hosted in nodes)
        offering = [hosted for hosted in nodes if _usable(hosted) or hosted.node.dra_rdma]
        self.gpu_nodes_offer = any(hosted.has_gpu for hosted in offering)
        self.offering_hardware = {_hardware(hosted) for hosted in offering if hosted.server}
        self.registered = {_bare(name) for hosted in nodes for name in hosted.rdma_resources}
        applying = [(hosted, known.value) for hosted in nodes for known in hosted.rdma_selectors]
        with_node = {selector.policy for _, selector in applying}
        with_nic = {_bare(name) for hosted in offering for name in _usable(hosted)} | {
            selector.resource
            for hosted, selector in applying
            if hosted.server and _has_selected_nic(hosted, selector)
        }
        self.selectors = [known for known in cluster.selectors if known.value.rdma]
        # Only the whole list of nodes shows that a selector matches on none.
        sure = [] if cluster.nodes_unread else self.selectors
        self.without_node = [known for known in sure if known.value.policy not in with_node]
        self.without_nic = {known.value.resource for known in sure} - with_nic

    def judge(self, hosted: Hosted) -> Result | None:
        cluster, node = self.cluster, hosted.node
        if slices := node.dra_rdma:
            drivers = listing(known.value.driver for known in slices)
            return passed(cluster, f"ResourceSlices of {drivers} offer RDMA devices.", *slices)
        if usable := _usable(hosted):
            summary = f"Allocatable has {_some(usable)}."
            return self._lost_rail(hosted) or passed(cluster, summary, node.allocatable)
        if not hosted.may_have_nic or _is_set_aside(hosted):
            return None
        if lack := cluster.selectors_unread:
            return unknown(cluster, _QUESTION, node.allocatable_unread or lack)
        if hosted.rdma_selectors:
            return self._not_offered(hosted)
        meant_for_others = self.selectors and not self.without_node
        if self.gpu_nodes_offer or meant_for_others or not hosted.has_gpu:
            return None
        return self._no_policy_for(hosted)

    def _not_offered(self, hosted: Hosted) -> Result | None:
        """Judge a node that offers no RDMA although a policy applies to it."""
        selectors, allocatable = hosted.rdma_selectors, hosted.node.allocatable
        selected = any_of(_has_selected_nic(hosted, known.value) for known in selectors)
        if not selected and not self._is_meant(hosted, selected):
            return None
        lack = hosted.node.allocatable_unread
        if lack or selected is None:
            lack = (
                lack
                or hosted.host_unread
                or Unread(
                    "the selector needs checking by hand",
                    step="Check by hand which cards the policy's selector matches.",
                )
            )
            return unknown(self.cluster, _QUESTION, lack)
        if not selected:
            return self._matches_nothing(hosted, self._idle(hosted) or selectors, _cards(hosted))
        if self.cluster.slices_unread and any(self._may_use_dra(k.value) for k in selectors):
            return unknown(self.cluster, _QUESTION, self.cluster.slices_unread)
        zero = f" ({listing(hosted.rdma_resources)} at 0)" if hosted.rdma_resources else ""
        summary = f"a policy selects a NIC, and Allocatable has no RDMA resource{zero}."
        return failed(self.cluster, summary, allocatable, *selectors)

    def _is_meant(self, hosted: Hosted, selected: bool | None) -> bool:
        """Whether a node on which no NIC is surely selected was meant to have one."""
        if self.has_gpus and not hosted.has_gpu:
            return False
        if selected is None or (self._idle(hosted) and not self.gpu_nodes_offer):
            return True
        # The selectors work elsewhere. They are meant for this node too if it is built alike.
        return _hardware(hosted) in self.offering_hardware

    def _idle(self, hosted: Hosted) -> list[Known[Selector]]:
        """Its selectors that match no NIC here, and show no sign of one on any other node."""
        unused = (k for k in hosted.rdma_selectors if k.value.resource in self.without_nic)
        return [known for known in unused if _has_selected_nic(hosted, known.value) is False]

    def _may_use_dra(self, selector: Selector) -> bool:
        """Whether DRA may replace its plugin. Only the SR-IOV operator does so, on every node."""
        by_operator = selector.policy.startswith("SriovNetworkNodePolicy ")
        return by_operator and selector.resource not in self.registered

    def _lost_rail(self, hosted: Hosted) -> Result | None:
        """Fail if a selector matches nothing, and a card like the selected ones is left out."""
        idle = self._idle(hosted)
        unread = self.cluster.selectors_unread or hosted.node.allocatable_unread
        if not idle or unread or _is_set_aside(hosted):
            return None
        taken = {
            card: any_of(selects_card(known.value, card) for known in hosted.selectors)
            for card in _cards(hosted)
        }
        families = {card.family for card, is_taken in taken.items() if is_taken}
        left = [card for card in taken if taken[card] is False and card.family in families]
        return self._matches_nothing(hosted, idle, left) if left else None

    def _matches_nothing(
        self, hosted: Hosted, selectors: list[Known[Selector]], cards: list[Card]
    ) -> Result:
        each = [known.value for known in selectors]
        asked = (
            w for s in each for w in s.interfaces + s.pci_addresses + s.device_ids or s.vendors
        )
        ports = (port.name for card in cards for port in card.ports)
        summary = (
            f"no RDMA is offered as {_some(s.resource for s in each)}, because the selector in "
            f"{_some(s.policy for s in each)} matches no NIC here. It asks for {_some(asked)}; "
            f"the host has {listing(ports) or 'no NVIDIA port'}."
        )
        remedy = "Correct the selector, so that it names the NICs as the host does."
        return self._misconfigured(summary, remedy, hosted.node.allocatable, *selectors, *cards)

    def _no_policy_for(self, hosted: Hosted) -> Result | None:
        """Judge a GPU node that no RDMA policy applies to, where no GPU node offers RDMA."""
        cluster, node, operator = self.cluster, hosted.node, self.cluster.network_operator
        if isinstance(operator, Absent):
            return None  # Nothing shows that RDMA was meant to come from a device plugin.
        question = "cannot tell whether pods can use RDMA: no policy offers it."
        dra = None if node.plugin_gpus else cluster.gpus_may_use_dra
        no_nic_seen = None if hosted.labelled_with_nic else hosted.host_unread
        if lack := first_unread(node.allocatable_unread, operator, no_nic_seen, dra):
            return unknown(cluster, question, lack)
        if others := hosted.unexplained_resources:
            return unknown(cluster, question, to_find_out(f"whether {listing(others)} gives RDMA"))
        if self.without_node:
            policies = _some(known.value.policy for known in self.without_node)
            summary = (
                f"no RDMA is offered, because the node selector of {policies} matches no node."
            )
            remedy = "Correct the policy's node selector, or label the nodes."
            return self._misconfigured(summary, remedy, node.allocatable, *self.without_node)
        policy = cluster.get(Policy, kind="NicClusterPolicy")
        node_policies = cluster.all(Policy, kind="NicNodePolicy")
        if cluster.selectors or node_policies or not isinstance(policy, Absent):
            lack = to_find_out("whether pods use RDMA on the host's network, which needs no plugin")
            return unknown(cluster, question, cluster.slices_unread or lack, policy)
        summary = (
            "no RDMA is offered, because the Network Operator has no NicClusterPolicy and nothing "
            "else selects a NIC."
        )
        remedy = "Create a NicClusterPolicy with an RDMA or SR-IOV device plugin."
        return self._misconfigured(summary, remedy, node.allocatable, policy, operator)

    def _misconfigured(self, summary: str, remedy: str, *proof: Proof) -> Result:
        return failed(self.cluster, summary, *proof, remedy=remedy, owner="platform-team")


def _some(names: Iterable[str]) -> str:
    return listing(names, MOST_NAMED)


def _bare(resource: str) -> str:
    return resource.partition("/")[2]


def _usable(hosted: Hosted) -> list[str]:
    return [name for name, count in hosted.rdma_resources.items() if count]


def _cards(hosted: Hosted) -> list[Card]:
    return hosted.server.cards if hosted.server else []


def _hardware(hosted: Hosted) -> tuple[str, ...]:
    return tuple(sorted(card.family or "" for card in _cards(hosted)))


def _is_set_aside(hosted: Hosted) -> bool:
    """Whether it is out for maintenance, or is kept from workloads and has no GPU."""
    listed = hosted.node.listed
    reserved = listed.tainted or any(label in listed.labels for label in _CONTROL_PLANE)
    return bool(listed.cordoned or (reserved and not hosted.has_gpu))


def _has_selected_nic(hosted: Hosted, selector: Selector) -> bool | None:
    if hosted.labelled_with_nic and selects_every_nic(selector):
        return True
    if hosted.server is None:
        # The plugin may register a resource at 0 on any node. On a GPU node that is a fault.
        registered = selector.resource in map(_bare, hosted.rdma_resources)
        return True if registered and hosted.has_gpu and not hosted.maybe_listed else None
    answers = [selects_card(selector, card) for card in hosted.server.cards]
    return any_of([*answers, None] if hosted.host_unread else answers)
