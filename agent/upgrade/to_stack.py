"""The changes that bring a swept site to its validated stack."""

from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.network import CUMULUS
from sitesweep.parsers.versions import Doca, Semver
from sitesweep.rules.assessment import MISMATCHES, Assessment
from sitesweep.rules.comparison import Comparison
from sitesweep.rules.scope import Scope
from sitesweep.rules.server_versions import DOCA
from sitesweep.rules.switch_versions import NOS
from sitesweep.rules.versions import comparisons
from sitesweep.site.card import Card
from sitesweep.site.driver_source import cluster_of, image_of
from sitesweep.site.kubernetes import Kubernetes
from sitesweep.site.proposal.stated import stated
from sitesweep.site.server import Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import Absent, Known, value_of
from sitesweep.upgrade.change import (
    DRIVER_TAG,
    GPU_OPERATOR,
    KUBERNETES,
    NETWORK_OPERATOR,
    Change,
    LeftOut,
)
from sitesweep.upgrade.goal import Goal, change_of, firmware_of, kept
from sitesweep.upgrade.kubernetes import releases
from sitesweep.upgrade.objections import KUBERNETES_RULES

_DECIDED = "The customer's recorded decision keeps it as it is."
_NEWER = (
    "What runs is newer than the stack, and we propose no downgrade. Record that the customer "
    "stays on it, or plan the downgrade with `sitesweep check --on`."
)
_VIRTUAL = "The host has only a virtual function of this card. Change it on the hypervisor."
_OTHER_SYSTEM = (
    "It runs another operating system. Plan a new installation with the switch's vendor."
)
_TAG_UNREAD = (
    "The Network Operator may load this host's driver, and its driver tag is not known. Read the "
    "cluster's NicClusterPolicy, and write this runbook again."
)


def to_stack(assessment: Assessment) -> Goal:
    site, catalog, goal = assessment.site, assessment.catalog, Goal()
    accepted = {(r.device, r.component, r.instance) for r in assessment.versions if r.accepted}
    table = comparisons(site, catalog, Scope(site, catalog))
    pinned = [line for line in table if line.pin and line.pin.source == assessment.stack.source]
    from_operator: dict[Kubernetes, list[tuple[Change, str | None]]] = {}
    for line in pinned:
        if line.status not in MISMATCHES:
            _add_unchanged(line, goal, catalog)
            continue
        change = _to_its_pin(line, catalog)
        is_accepted = (line.device.name, line.component, line.instance) in accepted
        reason = _DECIDED if is_accepted else _why_not(line)
        cluster = cluster_of(line.subject, site) if isinstance(line.subject, Server) else None
        if line.component == DOCA and cluster and _loads_drivers(cluster):
            from_operator.setdefault(cluster, []).append((change, reason))
        else:
            goal.add(change, reason)
    for cluster in site.kubernetes:
        is_decided = any(
            f.accepted and f.rule in KUBERNETES_RULES and cluster.name in f.devices
            for f in assessment.findings
        )
        _add_driver_tag(cluster, from_operator.get(cluster, []), is_decided, goal, catalog)
        free = {KUBERNETES, GPU_OPERATOR}
        # Another release may not ship the driver that runs.
        free |= set() if _loads_drivers(cluster) else {NETWORK_OPERATOR}
        free -= {line.component for line in pinned if line.device is cluster}
        goal.may_rise[cluster.name] = set() if is_decided else free
    busy = {change.device for change in goal.changes}
    decided = {device for device, _, _ in accepted}
    # A power cycle alone would end a decision that names the firmware which runs.
    cycled = (s for s in site.servers if s.name in busy or s.name not in decided)
    goal.add_what_waits(cycled, catalog)
    return goal


def _to_its_pin(line: Comparison, catalog: Catalog) -> Change:
    assert line.pin
    pin = max(line.pin.versions)
    value = stated(str(pin) if line.component in (NOS, DRIVER_TAG) else pin)
    if line.component in (KUBERNETES, GPU_OPERATOR, NETWORK_OPERATOR):
        known = releases(line.component, catalog)
        value = stated(next((r for r in known if r.meets(pin)), Semver.parse(str(pin)) or pin))
    change = change_of(line.subject, line.component, line.value, value, catalog)
    before = line.named if isinstance(line.value, Known) else change.before
    return replace(change, title=line.title_in(catalog), before=before, is_downgrade=False)


def _why_not(line: Comparison) -> str | None:
    system = value_of(line.subject.product) if isinstance(line.subject, Switch) else None
    if line.component == NOS and system not in (CUMULUS, None):
        return _OTHER_SYSTEM
    if isinstance(line.subject, Card) and line.subject.virtual:
        return _VIRTUAL
    if line.pin and line.pin.versions[1:] and not line.pin.takes_any:
        return f"The validated version is {line.pin}, by the GPU model, which is not known."
    return _NEWER if line.status == "newer" else None


def _add_unchanged(line: Comparison, goal: Goal, catalog: Catalog) -> None:
    """Say what could not be compared; and keep a power cycle from taking a card off its pin."""
    card = line.subject
    if line.status in ("unreadable", "undecided"):
        lead = (
            "We could not read it" if line.status == "unreadable" else "Its target is not certain"
        )
        reason = f"{lead}: {line.reason}."
        goal.left_out.append(LeftOut(line.device.name, line.title_in(catalog), reason))
    elif isinstance(card, Card) and line.component == firmware_of(card) and line.status == "match":
        goal.changes += kept(card, line.component, catalog)


def _loads_drivers(cluster: Kubernetes) -> bool:
    """Whether the Network Operator loads the nodes' driver, or may."""
    return not any(isinstance(v, Absent) for v in (cluster.driver_tag, cluster.network_operator))


def _add_driver_tag(
    cluster: Kubernetes,
    nodes: list[tuple[Change, str | None]],
    is_decided: bool,
    goal: Goal,
    catalog: Catalog,
) -> None:
    """Change the one tag that gives all these nodes their driver, and the operator if it must."""
    own = {c.component: c for c in goal.changes if c.device == cluster.name}
    if not nodes or DRIVER_TAG in own:
        return
    operator = own[NETWORK_OPERATOR].value if NETWORK_OPERATOR in own else cluster.network_operator
    pin, lowest = Doca(nodes[0][0].after), value_of(operator)
    later = [r for r in releases(NETWORK_OPERATOR, catalog) if lowest and r > lowest]
    choices = [lowest, *([] if NETWORK_OPERATOR in own else later)] if lowest else []
    shipping = ((r, tag) for r in choices for tag in _tags(r, catalog) if _holds(tag, pin, catalog))
    release, tag = next(shipping, (None, None))
    if not isinstance(cluster.driver_tag, Known):
        reason = _TAG_UNREAD
    elif is_decided or any(own_reason for _, own_reason in nodes):
        reason = f"One driver tag serves all nodes of {cluster.name}, and it is to stay as it is."
    elif cluster.more_driver_tags:
        reason = f"{cluster.name} has several driver policies. Plan each one's tag by hand."
    elif tag is None:
        reason = (
            f"The Network Operator loads this driver. Which driver tag gives DOCA {pin.release} on "
            f"{cluster.name} is not confirmed. Ask NVIDIA enterprise support."
        )
    elif tag == cluster.driver_tag.value:
        reason = (
            f"{cluster.name} already asks for the driver {tag}, but this node has not loaded it. "
            "Check the node's driver pod."
        )
    else:
        goal.add(change_of(cluster, DRIVER_TAG, cluster.driver_tag, stated(tag), catalog))
        if release != lowest:
            goal.add(change_of(cluster, NETWORK_OPERATOR, operator, stated(release), catalog))
        return
    for change, own_reason in nodes:
        goal.add(change, own_reason or reason)


def _tags(release: Semver, catalog: Catalog) -> tuple[str, ...]:
    shipped = catalog.shipped_drivers(release)
    return shipped.drivers if shipped else ()


def _holds(tag: str, pin: Doca, catalog: Catalog) -> bool:
    """Whether a driver tag holds the pinned DOCA release. An old tag names only its OFED train."""
    image, release = image_of(stated(tag)), catalog.doca_release_of(pin)
    if image and image.doca:
        return image.doca.release.meets(pin.release)
    return bool(image and release and image.ofed.train == release.ofed_train)
