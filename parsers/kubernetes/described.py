"""What people paste in place of whole objects: `kubectl describe`, and what `grep` left of one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitesweep.parsers.fact import Fact, Problem, Trouble
from sitesweep.parsers.facts.kubernetes import UNNAMED_NODE, ClusterNode, Policy
from sitesweep.parsers.kubernetes import nodes, policies
from sitesweep.parsers.kubernetes.yaml_text import is_yaml
from sitesweep.parsers.text import numbered
from sitesweep.parsers.versions import DriverTag

_HEADING = re.compile(r"( *)([A-Z][A-Za-z ]{1,30}):(?:\s+(.*))?")
_SECTIONS = ("Name", "Labels", "Annotations", "Taints", "Unschedulable", "Conditions", "Addresses")
_ENDS_ALLOCATABLE = "System Info"
_NODE_SIGN = re.compile(r"^ *(?:Allocatable:|Roles: )", re.M)
_CUT_IN_ALLOCATABLE = re.compile(r"^( *)allocatable:\n(?>\1 .*\n)*+\s*+\Z", re.M)
_DRIVER_IN_YAML = re.compile(r"^ *ofedDriver:$", re.M)
_FIELD = re.compile(r"""([\s-]*)"?([A-Za-z][\w ]{0,40})"?:(?: +"?([^\s",]*))?.*""")
# By its parent's key, or the name on the line above, and its own key.
_PLACES = {
    ("ofeddriver", "version"): "driver_tag",
    ("state-OFED", "state"): "driver_state",
    ("status", "state"): "state",
    ("", "kind"): "kind",
}
_POLICY_NAME = "nic-cluster-policy"
"""The operator ignores a NicClusterPolicy of any other name."""


@dataclass(slots=True)
class _Description:
    """One node's sections, each as its lines with their numbers. The first is the heading's."""

    sections: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    allocatable_ends: bool = False

    def pairs(self, section: str, separator: str) -> dict[str, tuple[int, str]]:
        split = ((n, text.partition(separator)) for n, text in self.sections.get(section, ()))
        return {key: (n, value.strip()) for n, (key, found, value) in split if found}

    def every(self, section: str, key: str) -> tuple[str, ...]:
        """The values of a key that may repeat, as a dual-stack node's InternalIP does."""
        split = (text.partition(":") for _, text in self.sections.get(section, ()))
        return tuple(value.strip() for name, _, value in split if name == key)


def nodes_in_any_form(text: str) -> Iterator[Fact | Problem]:
    if not _NODE_SIGN.search(text):
        yield from _objects(text)
        return
    for count, description in enumerate(_descriptions(text), 1):
        yield from _node(description, count)


def _objects(text: str) -> Iterator[Fact | Problem]:
    """Nodes as JSON or YAML. Unlike JSON, YAML may stop in the middle of Allocatable."""
    cut = _CUT_IN_ALLOCATABLE.search(text, max(text.rfind("\n", 0, text.rfind("allocatable:")), 0))
    line = text.count("\n", 0, cut.start()) + 1 if cut else None
    for found in nodes.nodes(text):
        if line and isinstance(found, ClusterNode) and found.line_of("allocatable") == line:
            yield found.model_copy(update={"may_offer_more": True})
            yield Problem("the YAML stops in Allocatable", Trouble.CUT_SHORT, line)
        else:
            yield found


def _descriptions(text: str) -> list[_Description]:
    found: list[_Description] = []
    section, margin = "", None
    for number, line in numbered(text):
        heading = _HEADING.fullmatch(line.rstrip())
        if heading and margin is None and heading[2] in (*_SECTIONS, "Capacity", "Allocatable"):
            margin = heading[1]
        if heading and heading[1] == margin:
            if section == "Allocatable" and heading[2] == _ENDS_ALLOCATABLE:
                found[-1].allocatable_ends = True
            section = heading[2]
            if not found or section == "Name" or section in found[-1].sections:
                found.append(_Description())
            found[-1].sections[section] = [(number, heading[3] or "")]
        elif line.strip() == "--":  # grep left lines out here.
            section = ""
        elif section:
            found[-1].sections[section].append((number, line.strip()))
    return [each for each in found if each.sections.keys() & {"Name", "Allocatable"}]


def _node(node: _Description, count: int) -> Iterator[ClusterNode | Problem]:
    heads = {section: lines[0] for section, lines in node.sections.items()}
    line, name = heads.get("Name") or heads["Allocatable"]
    addresses, resources = node.pairs("Addresses", ":"), node.pairs("Allocatable", ":")
    if "Name" not in heads:
        name = addresses.get("Hostname", (0, ""))[1]
    counts = {key: nodes.quantity(value) for key, (_, value) in resources.items() if "/" in key}
    known = {key: number for key, number in counts.items() if number is not None}
    ready_line, ready = node.pairs("Conditions", " ").get("Ready", (line, ""))
    annotations = node.pairs("Annotations", ": ")
    taints = " ".join(text for _, text in node.sections.get("Taints", ()))
    is_whole = node.allocatable_ends and {"cpu", "pods"} <= resources.keys()
    yield ClusterNode(
        name=name or f"{UNNAMED_NODE} {count}",
        ready=ready.startswith("True") if ready else None,
        cordoned=heads.get("Unschedulable", (0, ""))[1] == "true" or None,
        tainted=":NoSchedule" in taints or ":NoExecute" in taints or None,
        kubelet=node.pairs(_ENDS_ALLOCATABLE, ":").get("Kubelet Version", (0, None))[1],
        labels={key: value for key, (_, value) in node.pairs("Labels", "=").items()},
        allocatable=known if resources and known == counts else None,
        may_offer_more=not is_whole or None,
        addresses=node.every("Addresses", "InternalIP"),
        calico_addresses=tuple(
            annotations[key][1].partition("/")[0]
            for key in nodes.CALICO_ADDRESSES
            if key in annotations
        ),
        line=line,
        lines={"allocatable": heads.get("Allocatable", (line,))[0], "ready": ready_line},
    )
    if not (is_whole and ready and known == counts and "Labels" in heads):
        yield Problem("it is only a part of the node's description", Trouble.CUT_SHORT, line)


def nic_policy_in_any_form(text: str) -> Iterator[Fact | Problem]:
    # `grep ofedDriver` also finds the copy in an annotation, which is JSON and may be old.
    is_grepped = _DRIVER_IN_YAML.search(text) and not is_yaml(text)
    found = [] if is_grepped else list(policies.nic_cluster_policies(text))
    has_tag = any(isinstance(each, Policy) and each.driver_tag for each in found)
    is_sound = found and not any(isinstance(each, Problem) for each in found)
    if has_tag or is_sound or not (excerpt := _excerpt(text)):
        yield from found
        return
    yield excerpt
    yield Problem("only the policy's driver and state were read", Trouble.CUT_SHORT, excerpt.line)


def _excerpt(text: str) -> Policy | None:
    """The driver's tag and state, from any lines of the policy's YAML, JSON or description."""
    found: dict[str, tuple[int, str]] = {}
    parents: list[tuple[int, str]] = []
    previous = ""
    for number, line in numbered(text):
        if line.strip() == "--":
            parents, previous = [], ""
        if not (match := _FIELD.fullmatch(line)):
            continue
        indent, key, value = len(match[1]), match[2].replace(" ", "").lower(), match[3] or ""
        while parents and parents[-1][0] >= indent:
            parents.pop()
        parent = parents[-1][1] if parents else ""
        place = (previous if previous == "state-OFED" else parent, key)
        name = _PLACES.get(place) or _PLACES.get(("", key))
        # `grep -E 'ofedDriver|version'` puts other parts' versions under the driver.
        if name and (name != "driver_tag" or DriverTag.parse(value)):
            found.setdefault(name, (number, value))
        parents.append((indent, key))
        previous = value if key == "name" else ""
    values = {name: value for name, (_, value) in found.items() if value}
    if values.pop("kind", "NicClusterPolicy") not in ("NicClusterPolicy", "List") or not values:
        return None
    return Policy(
        kind="NicClusterPolicy",
        name=_POLICY_NAME,
        has_driver="driver_tag" in values or None,
        lacks_status=not found.keys() & {"kind", "state", "driver_state"} or None,
        line=min(found[name][0] for name in values),
        lines={name: found[name][0] for name in values},
        state=values.get("state"),
        driver_tag=values.get("driver_tag"),
        driver_state=values.get("driver_state"),
    )
