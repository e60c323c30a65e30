"""A must-gather, the Network Operator's sosreport or a cluster dump, as one cluster."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.command import Command
from sitesweep.evidence.supplied.archives.captures import Report, paths_of, supplied
from sitesweep.evidence.supplied.archives.cluster_members import (
    DUMPED_NODES,
    GPU_OPERATOR,
    IN_A_NAMESPACE,
    OBJECTS,
    SELECTIONS,
    TEXTS,
)
from sitesweep.evidence.supplied.archives.limits import Meter, Refused, Stream
from sitesweep.evidence.supplied.archives.sections import sections
from sitesweep.parsers.facts.kubernetes import OPERATORS
from sitesweep.parsers.json_text import Json, read_json
from sitesweep.parsers.kubernetes.cni import DAEMON_SETS
from sitesweep.parsers.kubernetes.objects import name_of, refusal
from sitesweep.parsers.kubernetes.yaml_text import read_yaml
from sitesweep.parsers.text import clean

_SIGNS = "|".join((*OBJECTS, *map(re.escape, TEXTS)))
MEMBER = re.compile(rf"(?:^|/)({_SIGNS}|{IN_A_NAMESPACE})\Z")
DUMP_SIGN = re.compile(rb'\{\r?\n {4}"kind": "NodeList",')

_DUMP_MARK = re.compile(
    rb'\n(?:\{\r?\n {4}"kind": "\w+List",|\}\r?$)|==== (?:START|END) logs', re.M
)
_DUMP_LIST = re.compile(rb'\n?\{\s+"kind": "(Node|DaemonSet|Deployment)List"')
_CORE_LIST = re.compile(rb'[\s{-]*(?:"?kind"?: "?NodeList"?,?\s+)?"?apiVersion"?: "?v1\b')
_WORKLOADS = (*OPERATORS, *DAEMON_SETS)
_IMAGE_FOLDER = re.compile(r"[^/]*sha256-[0-9a-f]{64}/\Z")


@dataclass(slots=True)
class ClusterArchive:
    root: str
    _members: list[tuple[str, str, bytes]] = field(default_factory=list)
    """Each with its path below its own root, and in the archive."""

    def add(self, path: str, name: str, text: bytes) -> int:
        """Take a member, and say how many bytes of it were kept."""
        if _is_foreign(path, text):
            return 0
        self._members.append((path, name, text))
        return len(text)

    def gpu_operator_folders(self) -> list[str]:
        return [n.removesuffix(p) for p, n, _ in self._members if re.fullmatch(GPU_OPERATOR, p)]

    def reports(self) -> Iterator[Report]:
        if any(re.fullmatch(_SIGNS, path) for path, _, _ in self._members):
            texts = [supplied(TEXTS[p], text, n) for p, n, text in self._members if p in TEXTS]
            captures = [*self._selected(), *(text for text in texts if text.stdout.strip())]
            yield Report(self.root.rstrip("/"), None, "kubernetes", captures)

    def _selected(self) -> Iterator[Capture]:
        """The objects that a sweep's commands select, as those commands print them."""
        chosen: dict[Command, dict[tuple[object, ...], tuple[str, object]]] = defaultdict(dict)
        for path, name, text in self._members:
            for kind, item in _objects(text, name) if path not in TEXTS else ():
                for selection in SELECTIONS:
                    if selection.kind == kind and selection.fits(item):
                        item["metadata"].value.pop("managedFields", None)
                        if isinstance(status := item["status"].value, dict):
                            status.pop("images", None)  # They name the customer's workloads.
                        key = item["metadata"]["namespace"].text, name_of(item)
                        chosen[selection.command][key] = name, item.value
        for command, items in chosen.items():
            names, values = zip(*(items[key] for key in sorted(items, key=str)), strict=True)
            listed = json.dumps({"apiVersion": "v1", "items": values, "kind": "List"}, indent=4)
            yield supplied(command.line, f"{listed}\n".encode(), paths_of(names))


def _is_foreign(path: str, text: bytes) -> bool:
    """Whether a member with a common name holds nothing that a selection could take."""
    if re.fullmatch(DUMPED_NODES, path):
        return not _CORE_LIST.match(text)
    is_workloads = re.search(r"(?:daemonsets|deployments)\.\w+\Z", path)
    return bool(is_workloads) and not any(name.encode() in text for name in _WORKLOADS)


def cluster_root(folder: str) -> str:
    """The folder of the whole cluster. A must-gather has one below it for each image."""
    return _IMAGE_FOLDER.sub("", folder)


def _objects(data: bytes, name: str) -> Iterator[tuple[str | None, Json]]:
    """Each object with its kind. kubectl may have printed an error, or nothing."""
    text = clean(data)
    if not text.strip() or refusal(text[:300].partition("\n")[0]):
        return
    if text.lstrip().startswith("{"):
        root = read_json(text)
        roots, problem = ([root], None) if isinstance(root, Json) else ([], root)
    else:
        roots, problem = read_yaml(text)
    # YAML that is cut short is still sound. A list's kind comes after its items.
    if problem or not all(root["kind"].text for root in roots):
        raise Refused(f"{name} is cut short or damaged; ask for it again")
    for root in roots:
        kind = (root["kind"].text or "").removesuffix("List")
        for item in root["items"] if "items" in root.value else [root]:
            if name_of(item):
                yield item["kind"].text or kind, item


def read_dump(stream: Stream, member: str, meter: Meter) -> Iterator[Report]:
    """Read `kubectl cluster-info dump` as it prints to a terminal: lists, between pods' logs."""
    cluster, in_log, in_list = ClusterArchive(member), False, False
    for section in sections(stream, _DUMP_MARK, _DUMP_LIST.match, meter):
        if section.startswith(b"===="):
            in_log = section.startswith(b"==== START")
        elif not in_log:
            in_list = not section.startswith(b"\n}")
            if listed := _DUMP_LIST.match(section):
                is_nodes = listed[1] == b"Node"
                path = "nodes.json" if is_nodes else "namespace/deployments.json"
                meter.keep(cluster.add(path, member, section + b"\n}\n"))
    if in_log or in_list:
        raise Refused(f"{member} is cut short: it ends inside a list or a log")
    return cluster.reports()
