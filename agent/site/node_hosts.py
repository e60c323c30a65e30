"""A Kubernetes cluster's nodes, each beside the listed server that it runs on."""

from dataclasses import dataclass

from sitesweep.parsers.facts.kubernetes import Selector
from sitesweep.site.kubernetes import KubeNode, Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.selection import HAS_NVIDIA_NIC, applies_to
from sitesweep.site.server import Server
from sitesweep.site.value import Known, Unread, value_of


@dataclass(frozen=True, slots=True)
class Hosted:
    """A Kubernetes node with its server, if the inventory lists that."""

    node: KubeNode
    server: Server | None
    selectors: list[Known[Selector]]
    """Those whose policies apply to this node."""
    maybe_listed: Unread | None
    """It joins no server, but a listed host did not give its name and may be this one."""

    @property
    def labelled_with_nic(self) -> bool:
        return self.node.listed.labels.get(HAS_NVIDIA_NIC) == "true"

    @property
    def has_gpu(self) -> bool:
        """Whether the cluster or the host shows a GPU. A resource at 0 may be stale."""
        node = self.node
        on_host = self.server and value_of(self.server.gpus)
        return bool(node.listed.labelled_with_gpu or node.plugin_gpus or node.dra_gpus or on_host)

    @property
    def may_have_nic(self) -> bool:
        """Whether it has an NVIDIA NIC, or nothing rules one out."""
        if self.labelled_with_nic or self.rdma_resources:
            return True
        if self.server:
            return bool(self.server.cards or self.server.cards_unread)
        return self.node.listed.has_gpu or self.maybe_listed is not None

    @property
    def rdma_selectors(self) -> list[Known[Selector]]:
        return [known for known in self.selectors if known.value.rdma]

    @property
    def rdma_resources(self) -> dict[str, int]:
        """Its RDMA resources under Allocatable, under any prefix: that is the site's choice."""
        wanted = {known.value.resource for known in self.rdma_selectors}
        return {
            name: count
            for name, count in (value_of(self.node.allocatable) or {}).items()
            if name.partition("/")[2] in wanted or name.startswith("rdma/")
        }

    @property
    def unexplained_resources(self) -> list[str]:
        """What may be a GPU or NIC under the site's own name, from a plugin that no policy runs."""
        known = {known.value.resource for known in self.selectors}
        gpus = self.node.plugin_gpus
        return [
            name
            for name, count in (value_of(self.node.allocatable) or {}).items()
            if count and name not in gpus and name.partition("/")[2] not in known
            if name.startswith(("nvidia.com/", "mellanox.com/"))
        ]

    @property
    def no_host(self) -> Unread:
        return self.maybe_listed or Unread(
            "the nodes' hosts are not in the inventory",
            step="Add the nodes' hosts to the inventory, and sweep again.",
        )

    @property
    def host_unread(self) -> Unread | None:
        """Why we may not know all of its NICs and their names."""
        if self.server is None or not self.server.has_host:
            return self.no_host
        return self.server.ports_unread


def hostname_unread(server: Server) -> Unread | None:
    """Why a host's name is not known, so that it could be any node."""
    if server.hostname or not server.has_host or server.planned:
        return None
    return server.cards_unread or Unread(
        f"the host name of {server.name} was not read", server.name
    )


def hosted_nodes(site: Site, cluster: Kubernetes) -> list[Hosted]:
    # A host comes last, so that it wins over an iDRAC that gives the same name.
    in_order = sorted(site.servers, key=lambda server: server.has_host)
    servers = {cluster.node_named(server.hostname): server for server in in_order}
    unnamed = next(filter(None, map(hostname_unread, site.servers)), None)
    return [
        Hosted(
            node,
            servers.get(node),
            [known for known in cluster.selectors if applies_to(known.value, node)],
            None if node in servers else unnamed,
        )
        for node in cluster.nodes
    ]
