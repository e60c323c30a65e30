"""Ansible's groups and variables, however they were written, as entries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitesweep.inputs.errors import InputError
from sitesweep.inventory.cells import accepts
from sitesweep.inventory.columns import PASSWORD, column_of
from sitesweep.inventory.document import Defaults
from sitesweep.inventory.endpoint import LOCAL
from sitesweep.inventory.entry import MOST_DEVICES, Entry, Remarks
from sitesweep.inventory.ranges import expand

DEEPEST_GROUP = 30

Variables = dict[str, tuple[str, str]]
"""By name: the value, and the place where it was typed."""

_COLUMNS = {
    **{f"ansible_{ssh}{c}": c for ssh in ("ssh_", "") for c in ("host", "port", "user")},
    "ansible_network_os": "platform",
    **{f"sitesweep_{column}": column for column in Defaults.model_fields},
}
_JUMP = re.compile(r"""(?:ProxyJump[= ]|(?<!\S)-J ?)["']?([^\s"']+)""", re.IGNORECASE)


@dataclass(slots=True)
class Host:
    place: str
    groups: set[str] = field(default_factory=set)
    variables: Variables = field(default_factory=dict)


class Groups:
    def __init__(self, remarks: Remarks) -> None:
        self.remarks = remarks
        self.hosts: dict[str, Host] = {}
        self.variables: dict[str, Variables] = defaultdict(dict)
        self.parents: dict[str, set[str]] = defaultdict(set)
        self._listed = 0

    def add_hosts(self, pattern: str, group: str, variables: Variables, place: str) -> None:
        if with_port := re.fullmatch(r"((?:[^:\[]|\[[^\[\]]*\])+):([0-9]+)", pattern):
            pattern, variables = with_port[1], {"ansible_port": (with_port[2], place)} | variables
        try:
            names = expand(pattern)
        except ValueError as error:
            self.remarks.complaints.append(f"{place}: {error}")
            return
        self._listed += len(names)
        for name in names:
            host = self.hosts.setdefault(name, Host(place))
            host.groups.add(group)
            host.variables |= variables
        if len(self.hosts) > MOST_DEVICES or self._listed > 20 * MOST_DEVICES:
            raise InputError(f"{place}: past the limit of {MOST_DEVICES:,} devices")

    def entries(self) -> Iterator[Entry]:
        inherited: dict[frozenset[str], Variables] = {}
        for name, host in self.hosts.items():
            groups = frozenset(host.groups)
            if groups not in inherited:
                inherited[groups] = self._inherited(groups, host.place)
            yield self._entry(name, host.place, inherited[groups] | host.variables)

    def _inherited(self, groups: frozenset[str], place: str) -> Variables:
        """As Ansible ranks them: a child over its parent, then by name."""
        depths = {"all": 0}
        for group in groups:
            self._depth(group, depths, DEEPEST_GROUP, place)
        variables: Variables = {}
        for group in sorted(depths, key=lambda group: (depths[group], group)):
            variables |= self.variables[group]
        return variables

    def _depth(self, group: str, depths: dict[str, int], room: int, place: str) -> int:
        if not room:
            cause = f"holds itself, or is past the limit of {DEEPEST_GROUP} groups deep"
            raise InputError(f"{place}: the group '{group}' {cause}")
        if group not in depths:
            above = (self._depth(parent, depths, room - 1, place) for parent in self.parents[group])
            depths[group] = 1 + max(above, default=0)
        return depths[group]

    def _entry(self, name: str, place: str, variables: Variables) -> Entry:
        self.remarks.saw_password |= any(column_of(key) == PASSWORD for key in variables)
        found = {key: typed for key, typed in variables.items() if _means_our_column(key, typed[0])}
        found |= {column: variables[key] for key, column in _COLUMNS.items() if key in variables}
        for key in ("ansible_ssh_common_args", "ansible_ssh_extra_args"):
            options, where = variables.get(key, ("", ""))
            if jump := _JUMP.search(options):
                found.setdefault("jump", (jump[1], where))
            elif "proxycommand" in options.casefold() and "jump" not in found:
                self.remarks.complaints.append(
                    f"{where}: a ProxyCommand is never run; name the bastion in sitesweep_jump"
                )
        if variables.get("ansible_connection", ("",))[0] == LOCAL and "platform" not in found:
            found.setdefault("host", (LOCAL, place))
        cells = {"name": name, "host": name} | {c: text for c, (text, _) in found.items() if text}
        return Entry(place, cells, {column: where for column, (_, where) in found.items()})


def _means_our_column(key: str, text: str) -> bool:
    """A playbook has its own uses for `role`, so a bare name counts only with one of our words."""
    bare = ("platform", "role", "access", "transport", "sold_by", "owner", "credential")
    return key in bare and accepts(key, text)
