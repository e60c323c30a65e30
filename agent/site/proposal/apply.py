"""Lay a proposal on a Site: on an empty one for a quote, on a swept one for a change."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypeVar

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.forms import validated
from sitesweep.inputs.yaml_file import Place, YamlFile, read_yaml
from sitesweep.inventory.endpoint import Role
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import BACK_END, Peer, Site
from sitesweep.site.proposal import clusters, drivers, servers, switches
from sitesweep.site.proposal.form import (
    NONE,
    ClusterLine,
    KubernetesLine,
    Proposal,
    ServerLine,
    SwitchLine,
)
from sitesweep.site.proposal.stated import BadLine, asking, restate, stated_absent
from sitesweep.site.roles import is_ethernet, observe_roles
from sitesweep.site.subject import Device
from sitesweep.site.switch import Switch
from sitesweep.site.value import NOT_STATED

D = TypeVar("D", bound=Device)


@dataclass(frozen=True)
class ProposalFile:
    proposal: Proposal
    file: YamlFile

    @classmethod
    def load(cls, path: Path) -> "ProposalFile":
        file = read_yaml(path)
        proposal = validated(file, Proposal)
        if not (proposal.switches or proposal.clusters or proposal.servers or proposal.kubernetes):
            raise InputError(
                f"{path}: nothing to check: give switches, clusters, servers or kubernetes"
            )
        return cls(proposal, file)

    def laid_on(self, site: Site, catalog: Catalog) -> Site:
        """The Site after the proposal. It changes `site`'s devices, so do not use `site` again."""
        change = _Change(replace(site, unchanged={}), catalog, is_quote=not site.coverage)
        proposal = self.proposal
        steps: list[tuple[Place, Callable[[Any], None], Any]] = [
            *((("switches", n), change.switch, line) for n, line in enumerate(proposal.switches)),
            *((("clusters", n), change.cluster, line) for n, line in enumerate(proposal.clusters)),
            *((("servers", n), change.server, line) for n, line in enumerate(proposal.servers)),
        ]
        if proposal.kubernetes:
            steps.append((("kubernetes",), change.kubernetes, proposal.kubernetes))
        from_containers = drivers.container_drivers(site)
        faults = []
        for place, step, line in steps:
            try:
                step(line)
            except BadLine as refusal:
                faults.append(self.file.complaint((*place, *refusal.place), str(refusal)))
        if faults:
            raise InputError(*faults)
        drivers.settle_drivers(change.site, from_containers)
        observe_roles(change.site)
        return change.site


@dataclass
class _Change:
    """Applies a proposal's lines to a Site, one at a time."""

    site: Site
    catalog: Catalog
    is_quote: bool

    def switch(self, line: SwitchLine) -> None:
        for switch in self._meant(
            self.site.switches, line.name, line.model, lambda: switches.new_switch(line)
        ):
            self._unchanged(switch, switches.change_switch(switch, line, self.catalog))

    def cluster(self, line: ClusterLine) -> None:
        back = self._switches(line.back_end_switches, "back_end_switches")
        front = self._switches(line.front_end_switches, "front_end_switches")
        for cluster in self._meant(
            self.site.clusters, line.name, line.nodes, lambda: clusters.new_cluster(line)
        ):
            nodes = clusters.change_cluster(cluster, line)
            if not nodes:
                # With no new nodes, naming switches moves the ones that are there.
                moved = (*(BACK_END if back else ()), *((Peer.FRONT_END,) if front else ()))
                self.site.links = [
                    x for x in self.site.links if x.peer != cluster.name or x.kind not in moved
                ]
            self.site.links += clusters.cluster_links(cluster, nodes or cluster.nodes, back, front)
            for switch in (s for s in back if s.planned and not is_ethernet(cluster)):
                # The role stands for an Ethernet back end, whose rules do not apply here.
                switch.declared_roles = tuple(r for r in switch.declared_roles if r != Role.BACKEND)

    def server(self, line: ServerLine) -> None:
        attached = self._switches(line.switches, "switches")
        is_new = line.model or line.count
        for server in self._meant(
            self.site.servers, line.name, is_new, lambda: servers.new_server(line, self.catalog)
        ):
            self._unchanged(server, servers.change_server(server, line, self.catalog))
            self.site.links += [servers.server_link(server, s) for s in attached]

    def kubernetes(self, line: KubernetesLine) -> None:
        def new() -> Kubernetes:
            cluster = Kubernetes(
                name=line.name or "kubernetes",
                platform="kubernetes",
                planned=True,
                nodes_unread=NOT_STATED,
                selectors_unread=NOT_STATED,
            )
            asking(cluster, gpu_operator="gpu_operator", network_operator="network_operator")
            return asking(cluster, version="version", driver_tag="driver")

        there = self.site.kubernetes
        name = line.name or ("*" if there else "kubernetes")
        for cluster in self._meant(there, name, not there, new):
            restate(cluster, version=line.version, driver_tag=line.driver)
            restate(cluster, gpu_operator=line.gpu_operator, network_operator=line.network_operator)
            if (line.driver or "").casefold() == NONE:
                cluster.driver_tag = stated_absent("the proposal has DOCA on the hosts")

    def _unchanged(self, device: Device, reasons: list[str]) -> None:
        for reason in reasons:
            self.site.unchanged.setdefault(reason, []).append(device.name)

    def _meant(self, devices: list[D], name: str, is_new: object, new: Callable[[], D]) -> list[D]:
        """The swept devices that a name means; else a new one, if the line describes one."""
        if swept := _matching([device for device in devices if not device.planned], name):
            return swept
        if any(device.name == name for device in self.site.devices):
            raise BadLine(f"the name '{name}' is already taken", "name")
        if not (is_new or self.is_quote):
            hint = suggestion(name, (device.name for device in devices))
            raise BadLine(
                f"the bundle has no such device as '{name}': {hint} (a new one needs its model)",
                "name",
            )
        devices.append(new())
        return devices[-1:]

    def _switches(self, names: Sequence[str], key: str) -> list[Switch]:
        for name in names:
            if not _matching(self.site.switches, name):
                hint = suggestion(name, (switch.name for switch in self.site.switches))
                raise BadLine(f"unknown switch '{name}': {hint}", key)
        return [switch for name in names for switch in _matching(self.site.switches, name)]


def _matching(devices: list[D], name: str) -> list[D]:
    """The devices with exactly this name; else those that match in any case, with `*` and `?`."""
    exact = [device for device in devices if device.name == name]
    return exact or [d for d in devices if fnmatchcase(d.name.casefold(), name.casefold())]
