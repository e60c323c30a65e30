"""Which device a log's commands go to, as the person logs in and out and changes cluster."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sitesweep.evidence.supplied.prompts import Prompt
from sitesweep.evidence.supplied.shell_line import ShellLine

DEFAULT_NAMES = frozenset(
    ("cumulus", "sonic", "os10", "dell", "dellemc", "ftos", "localhost", "switch", "ubuntu")
)
_LOGIN_ENDED = re.compile(
    rb"Connection to (?P<host>\S+) closed|Connection closed by|Removing debug pod"
    rb"|ssh: |\S+: Permission denied \(|Host key verification failed"
)
_NEW_CLUSTER = re.compile(
    r"(?:(?:kubectl|oc) (?:config use(?:-context)?|ctx)|kubectx) (\S+).*|export KUBECONFIG=(\S+)"
    r"|oc login .*?https://([\w.-]+).*|(?:oc login|unset KUBECONFIG)\b.*"
)
_DEEPEST = 50


class Target(NamedTuple):
    """The device that answers a command."""

    key: object
    """What is the same for all of its commands."""
    name: str | None
    is_racadm: bool
    in_container: bool


@dataclass(frozen=True, slots=True)
class _Login:
    number: int
    """The line that opened it."""
    host: str | None = None
    in_container: bool = False
    opened_at: str | None = None
    """The prompt, on another device, whose return shows that the login has ended."""


@dataclass(slots=True)
class Logins:
    _open: list[_Login] = field(default_factory=lambda: [_Login(0)])
    _chosen: dict[object, str | int] = field(default_factory=dict)
    """On each device, the cluster that kubectl was last pointed at; or the line that did so."""
    _clusters: dict[object, dict[str | int | None, str | None]] = field(default_factory=dict)
    """On each device, the names of the clusters that it has asked."""
    _taken: set[tuple[object, str | None]] = field(default_factory=set)

    def start_over(self, number: int) -> None:
        self._open = [_Login(number)]

    def printed(self, line: bytes, number: int) -> None:
        """Follow a line of output, which may say that a login has ended or failed."""
        if not (ended := _LOGIN_ENDED.match(line)):
            return
        host = (ended["host"] or b"").decode(errors="replace")
        for depth, login in enumerate(self._open[1:], 1):
            if login.host == host or (not host and login.number == self._open[-1].number):
                del self._open[depth:]
                return
        if not self._open[1:] and host:  # It began before the log did, or has ended at `exit`.
            self.start_over(number)

    def target(self, prompt: Prompt, line: ShellLine, number: int) -> Target:
        """Who answers this line. A line that logs in or out moves the later ones."""
        returned = [login.opened_at == prompt.stable for login in self._open]
        if True in returned:
            del self._open[returned.index(True) :]
        login = self._open[-1]
        named = prompt.host if prompt.host and prompt.host.casefold() not in DEFAULT_NAMES else None
        # A container's prompt has its own made-up name.
        name = line.host or (login.host if login.in_container else None) or named or login.host
        key = name or (login.number, prompt.host or prompt.stable)
        in_container = login.in_container if line.in_container is None else line.in_container
        is_racadm = line.is_racadm or prompt.is_racadm
        if line.opens_shell and len(self._open) < _DEEPEST:
            self._open.append(replace(login, in_container=in_container, opened_at=None))
            if line.host or line.in_container:
                self._open[-1] = _Login(number, name, in_container, named and prompt.stable)
        elif prompt.typed in ("exit", "logout") and self._open[1:] and "(conf" not in prompt.text:
            self._open.pop()
        if chosen := _NEW_CLUSTER.fullmatch(line.command):
            self._chosen[key] = next(filter(None, chosen.groups()), number)
        elif line.command.startswith(("kubectl ", "oc ", "helm ")):
            choice = line.cluster or self._chosen.get(key)
            cluster = self._cluster(key, choice, name)
            if choice or cluster != name:
                return Target((key, "cluster", choice), cluster, False, False)
        return Target((key, is_racadm), name, is_racadm, in_container)

    def _cluster(self, key: object, choice: str | int | None, host: str | None) -> str | None:
        """A name that no other cluster at this prompt has: its own, or else the host's."""
        names = self._clusters.setdefault(key, {})
        if choice not in names:
            name = (isinstance(choice, str) and _cluster_name(choice)) or host
            is_taken = name and (key, name) in self._taken
            self._taken.add((key, name))
            names[choice] = f"{name}-cluster-{len(names) + 1}" if is_taken else name
        return names[choice]


def _cluster_name(choice: str) -> str | None:
    """A cluster's name, from its context or kubeconfig. None if that is every cluster's default."""
    words = [word for word in re.split(r"[/@]", choice.strip("'\"")) if word]
    name = re.sub(r"\.(?:ya?ml|conf|config|kubeconfig)$", "", words[-1] if words else "")
    is_default = name in ("config", "kubeconfig", "admin", "default", "kubernetes", "k3s", "rke2")
    return name if re.fullmatch(r"\w[\w.-]*", name) and not is_default else None
