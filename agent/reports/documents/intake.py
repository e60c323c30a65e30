"""What the Kubernetes escalation intake says, for each cluster."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any, Literal

from sitesweep.catalog.entries import OperatorWindow, ShippedDrivers
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.platforms import kubernetes as commands
from sitesweep.collectors.slots import NODE_NAME
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.kubernetes import Policy
from sitesweep.parsers.versions import Semver
from sitesweep.reports.folding import severity_rank
from sitesweep.rules.assessment import Assessment, Finding, NotChecked
from sitesweep.site.card import BLUEFIELD_3
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.model import Site
from sitesweep.site.value import Absent, Basis, Known, Unread, Value, value_of

_MOST_NAMED = 6
_MOST_KUBELETS = 3
_POLICIES = {
    "NicClusterPolicy": commands.GET_NIC_CLUSTER_POLICIES,
    "NicNodePolicy": commands.GET_NIC_NODE_POLICIES,
    "SriovNetworkNodePolicy": commands.GET_SRIOV_POLICIES,
    "ClusterPolicy": commands.GET_GPU_POLICIES,
}


@dataclass(frozen=True)
class OperatorRow:
    title: str
    found: str
    window: OperatorWindow | None


@dataclass(frozen=True)
class Intake:
    cluster: Kubernetes
    version: str
    operators: list[OperatorRow]
    common_window: str | None
    driver: str
    shipped: ShippedDrivers | None
    failing: list[Finding]
    """The worst first."""
    passing: list[Finding]
    unknown: list[Finding]
    not_checked: list[NotChecked]
    wanted: list[str]
    """The commands whose output is missing. `import` reads each of them."""
    reasons: list[str]
    """Why a version is missing, where no command would give it."""
    allocatable: list[tuple[str, str]]
    """Nodes, and what they offer alike."""
    cni: str | None
    modes: list[str]
    """Of the BlueField-3 cards in its nodes."""


def intake_context(assessment: Assessment) -> dict[str, Any]:
    site = assessment.site
    if not site.kubernetes:
        raise InputError("--as intake is about a Kubernetes cluster, and there is none here")
    fabric = [switch for switch in site.switches if Role.AI_FABRIC in switch.roles]
    intakes = [_intake(cluster, assessment) for cluster in site.kubernetes]
    return {
        "intakes": intakes,
        "ids": distinct(f.rule for intake in intakes for f in intake.failing),
        "is_supplied": any(
            isinstance(cluster.version, Known) and cluster.version.basis is Basis.SUPPLIED
            for cluster in site.kubernetes
        ),
        "fabric_runs": listing(filter(None, (value_of(switch.product) for switch in fabric))),
        "converged_on": listing((s.name for s in fabric if Role.FRONTEND in s.roles), _MOST_NAMED),
    }


def _intake(cluster: Kubernetes, assessment: Assessment) -> Intake:
    catalog = assessment.catalog
    operators = [
        _operator("GPU Operator", "gpu-operator", cluster.gpu_operator, catalog),
        _operator("Network Operator", "network-operator", cluster.network_operator, catalog),
    ]
    topic, is_only = catalog.rules["k8s-window"].topic, len(assessment.site.kubernetes) == 1

    def is_about_it(result: Finding | NotChecked) -> bool:
        on_topic = catalog.rules[result.rule].topic == topic
        return on_topic and (is_only or cluster.name in result.devices)

    findings = sorted(filter(is_about_it, assessment.findings), key=severity_rank)
    versions = (cluster.version, cluster.gpu_operator, cluster.network_operator, cluster.driver_tag)
    release = value_of(cluster.network_operator)
    return Intake(
        cluster=cluster,
        version=_shown(cluster.version),
        operators=operators,
        common_window=_common_window([operator.window for operator in operators]),
        driver=_shown(cluster.driver_tag),
        shipped=catalog.shipped_drivers(release) if release else None,
        failing=[finding for finding in findings if finding.outcome == "fail"],
        passing=[finding for finding in findings if finding.outcome == "pass"],
        unknown=[finding for finding in findings if finding.outcome == "unknown"],
        not_checked=list(filter(is_about_it, assessment.not_checked)),
        wanted=_wanted(cluster),
        reasons=distinct(filter(None, map(_doubt, versions))),
        allocatable=_allocatable(cluster),
        cni=value_of(cluster.cni),
        modes=_modes(cluster, assessment.site),
    )


def _wanted(cluster: Kubernetes) -> list[str]:
    """Our own lines, never one that the customer typed: its filter may be why output is missing."""
    needs = [
        (cluster.version, commands.KUBECTL_VERSION),
        (cluster.gpu_operator, commands.ALL_DEPLOYMENTS),
        (cluster.network_operator, commands.ALL_DEPLOYMENTS),
        (cluster.driver_tag, commands.GET_NIC_CLUSTER_POLICIES),
        (cluster.cni, commands.ALL_DAEMON_SETS),
        (cluster.cni, commands.CALICO_DAEMON_SET),
    ]
    lines = [
        command.line
        for value, command in needs
        if isinstance(value, Unread) and (cluster.planned or _is_unasked(value))
    ]
    is_partial = any(node.listed.may_offer_more for node in cluster.nodes)
    if cluster.nodes_unread or is_partial or not cluster.nodes:
        lines.append(commands.GET_NODES.line)
    if cluster.planned:
        return distinct(lines)
    lines += [each.line for kind, each in _POLICIES.items() if cluster.gap(Policy, kind=kind)]
    has_no_policy = isinstance(cluster.get(Policy, kind="ClusterPolicy"), Absent)
    if has_no_policy and cluster.gap(Policy, kind="GPUCluster"):
        lines.append(commands.GET_GPU_CLUSTERS.line)
    if cluster.slices_unread:
        lines.append(commands.GET_RESOURCE_SLICES.line)
    kubelets = [n for n in cluster.nodes if n.listed.has_gpu and isinstance(n.topology, Unread)]
    # A node's name goes into a line that someone will paste into a shell.
    names = [node.name for node in kubelets if NODE_NAME.accepts(node.name)]
    lines += [commands.CONFIGZ.line.format(node=name) for name in names[:_MOST_KUBELETS]]
    return distinct(lines)


def _is_unasked(value: Unread) -> bool:
    """Whether a command's output would settle it. If we have that output, it did not."""
    return bool(value.command and (value.trouble or not value.evidence))


def _doubt(value: Value[Any]) -> str | None:
    if isinstance(value, Unread) and value.evidence and not _is_unasked(value):
        return value.reason
    return None


def _operator(
    title: str,
    name: Literal["gpu-operator", "network-operator"],
    release: Value[Semver],
    catalog: Catalog,
) -> OperatorRow:
    window = catalog.operator_window(name, release.value) if isinstance(release, Known) else None
    return OperatorRow(title, _shown(release), window)


def _common_window(windows: list[OperatorWindow | None]) -> str | None:
    known = [window for window in windows if window]
    if len(known) < len(windows):
        return None
    oldest, newest = max(w.oldest for w in known), min(w.newest for w in known)
    return f"{oldest} to {newest}" if oldest <= newest else "no version"


def _allocatable(cluster: Kubernetes) -> list[tuple[str, str]]:
    alike: defaultdict[str, list[str]] = defaultdict(list)
    for node in cluster.nodes:
        offered = value_of(node.allocatable)
        counts = Counter(offered)
        for known in node.dra_gpus + node.dra_rdma:
            counts[f"{known.value.driver} (DRA)"] += known.value.gpus + known.value.rdma_devices
        text = ", ".join(f"{name}: {count}" for name, count in sorted(counts.items()))
        if node.listed.may_offer_more:
            text = f"{text or 'none'} in the part of Allocatable that was sent"
        alike[
            _shown(node.allocatable) if offered is None else text or "no GPU or RDMA resource"
        ].append(node.name)
    return [(", ".join(nodes), offer) for offer, nodes in alike.items()]


def _modes(cluster: Kubernetes, site: Site) -> list[str]:
    hosts = (s for s in site.servers if cluster.planned or cluster.runs_on(s.hostname or s.name))
    cards = (card for host in hosts for card in host.cards if card.family == BLUEFIELD_3)
    return sorted({str(mode) for card in cards if (mode := value_of(card.mode))})


def _shown(value: Value[Any]) -> str:
    if isinstance(value, Known):
        return str(value.value)
    return f"none ({value.reason})" if isinstance(value, Absent) else "not known"
