"""From an inventory line to the logins that reach it: its jump hosts, then the device."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.transports.dial import Hop
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.addresses import MOST_JUMPS, Address, jump_hosts
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.ssh_config import SshConfig, SshSetting, canonical
from sitesweep.sweep.ssh_settings import hop_from, jump_chain

Route = tuple[Hop, ...]

_MOST_NAMED = 20


class Routes:
    """Each device's route, and notices about how the SSH configuration affected it."""

    def __init__(
        self, endpoints: Sequence[Endpoint], default_user: str | None, config: SshConfig
    ) -> None:
        self._endpoints, self._config = endpoints, config
        self._not_followed: dict[SshSetting, None] = {}
        self._jump_hosts: dict[tuple[Address, str | None, tuple[str, ...]], Route] = {}
        self.by_device = {e.name: self._to_device(e, default_user) for e in endpoints}

    def notices(self) -> Iterator[str]:
        if self._not_followed:
            named = [f"{s.written[:60]} ({s.place})" for s in self._not_followed]
            more = f"; and {len(named) - _MOST_NAMED} more" if named[_MOST_NAMED:] else ""
            listed = "; ".join(named[:_MOST_NAMED])
            yield f"warning: these SSH settings are not followed: {listed}{more}"
        for endpoint in self._endpoints:
            *jumps, device = route = self.by_device[endpoint.name]
            reached = [(hop.host, hop.port) for hop in route]
            if reached != _as_listed(endpoint) and not any(hop.refusal for hop in route):
                via = f", through {', '.join(hop.address for hop in jumps)}" if jumps else ""
                yield f"{endpoint.name}: the SSH configuration leads to {device.address}{via}"

    def _to_device(self, endpoint: Endpoint, default_user: str | None) -> Route:
        device = Address(endpoint.user or default_user, endpoint.host, endpoint.listed_port)
        try:
            route = self._to(device, endpoint.jump, (), legacy=endpoint.transport == "legacy")
        except ValueError as error:
            raise InputError(f"{endpoint.name}: its jump chain cannot be used: {error}") from None
        return (*route[:-1], _over_https(route[-1])) if endpoint.transport == REDFISH else route

    def _to_jump_host(self, jump: Address, chain: str | None, behind: tuple[str, ...]) -> Route:
        if (asked := (jump, chain, behind)) not in self._jump_hosts:
            self._jump_hosts[asked] = self._to(*asked)
        return self._jump_hosts[asked]

    def _to(
        self, target: Address, chain: str | None, behind: tuple[str, ...], legacy: bool = False
    ) -> Route:
        """The route to `target`. `chain` overrules ProxyJump; `behind` has the chains so far."""
        settings = self._config.of(target.host, target.user)
        hop, not_followed = hop_from(settings, target.port, bool(chain), legacy)
        self._not_followed |= dict.fromkeys(not_followed)
        written = chain or settings.word("proxyjump")
        # `Host *` often names a jump host as its own.
        if not chain and not hop.refusal and behind[-1:] != (written,):
            chain = jump_chain(settings, hop.port)
        if not (jumps := jump_hosts(chain)):
            return (hop,)
        if len(behind) > MOST_JUMPS:
            raise ValueError("ProxyJump in ~/.ssh/config leads in a circle")
        # Only the first has a way of its own.
        hops = self._to_jump_host(jumps[0], None, (*behind, written))
        if len(hops) + len(jumps[1:]) > MOST_JUMPS:
            raise ValueError(f"it is longer than the limit of {MOST_JUMPS} hosts")
        return (*hops, *(self._to_jump_host(jump, "none", ())[0] for jump in jumps[1:]), hop)


def _over_https(hop: Hop) -> Hop:
    """The hop for Redfish. It has no HostKeyAlias, since that names the host's SSH key."""
    return replace(hop, protocol="HTTPS", host_key=replace(hop.host_key, alias=None))


def _as_listed(endpoint: Endpoint) -> list[tuple[str, int]]:
    places = [*jump_hosts(endpoint.jump), Address(None, endpoint.host, endpoint.listed_port)]
    return [(canonical(place.host), place.port or 22) for place in places]
