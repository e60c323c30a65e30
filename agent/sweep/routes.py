"""From an inventory line to the logins that reach it: its jump hosts, then the device."""

import getpass
import re
from pathlib import Path

from sitesweep.collectors.transports.dial import Hop
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.addresses import address
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.ssh_config import HostSettings, SshConfig, in_home

Route = tuple[Hop, ...]
_MOST_HOPS = 8


def route_to(endpoint: Endpoint, default_user: str | None, config: SshConfig) -> Route:
    settings = config.of(endpoint.host)
    device = _hop(endpoint.host, endpoint.port, endpoint.user or default_user, settings)
    try:
        return (*_jumps(endpoint.jump or settings.values.get("proxyjump"), config, 0), device)
    except ValueError as error:
        raise InputError(f"{endpoint.name}: its jump chain cannot be used: {error}") from None


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def _jumps(chain: str | None, config: SshConfig, depth: int) -> Route:
    if not chain or chain.lower() == "none":
        return ()
    if depth > _MOST_HOPS:
        raise ValueError("ProxyJump in ~/.ssh/config leads in a circle")
    hops: list[Hop] = []
    for text in chain.split(","):
        jump = address(text.strip().removeprefix("ssh://"))
        settings = config.of(jump.host)
        # Only the first has a way of its own; `Host *` often names a jump host as its own.
        if not hops and (further := settings.values.get("proxyjump")) != chain:
            hops += _jumps(further, config, depth + 1)
        hops.append(_hop(jump.host, jump.port, jump.user, settings))
    return tuple(hops)


def _hop(alias: str, port: int | None, user: str | None, settings: HostSettings) -> Hop:
    host = _expanded(settings.values.get("hostname", "%h"), {"h": alias})
    port = port or int(settings.values.get("port", 22))
    user = user or settings.values.get("user") or local_user()
    tokens = {"h": host, "n": alias, "p": str(port), "r": user}
    if settings.identity_files:
        tokens |= {"d": str(Path.home()), "u": local_user()}
    files = (in_home(_expanded(file, tokens)) for file in settings.identity_files)
    return Hop(host, port, user, tuple(files))


def _expanded(text: str, tokens: dict[str, str]) -> str:
    return re.sub("%(.)", lambda m: "%" if m[1] == "%" else tokens.get(m[1], m[0]), text)
