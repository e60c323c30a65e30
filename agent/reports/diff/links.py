"""Differences in what is cabled to each switch port."""

from collections.abc import Collection, Iterator

from sitesweep.reports.diff.change import Blank, Change, State, compared, lacking
from sitesweep.reports.diff.hardware import paired
from sitesweep.site.model import Link, Peer, Site
from sitesweep.site.switch import Switch


def link_changes(old: Site, new: Site, unsure: Collection[str]) -> Iterator[Change]:
    """`unsure` devices were read less on one side, so a link to one may only be named otherwise."""
    before, after = _Cabling(old), _Cabling(new)
    for switch, was, now in paired(before.links, after.links):
        for port, old_links, new_links in paired(was or {}, now or {}):
            states = before.state(switch, port), after.state(switch, port)
            links = [*(old_links or ()), *(new_links or ())]
            named = isinstance(states[0], str) and isinstance(states[1], str)
            if named and any(link.peer in unsure or switch in unsure for link in links):
                continue
            evidence = tuple(each for link in new_links or () for each in link.evidence)
            yield from compared("link", switch, port, *states, evidence)
            if named and states[0] == states[1]:
                speeds = _speed(old_links), _speed(new_links)
                yield from compared("link", switch, f"{port} speed", *speeds, evidence)


class _Cabling:
    def __init__(self, site: Site) -> None:
        self._switches: dict[str, Switch] = {switch.name: switch for switch in site.switches}
        self._up = {(s.name, port.name): port.up for s in site.switches for port in s.ports}
        self.links: dict[str, dict[str, list[Link]]] = {}
        for link in site.links:
            self.links.setdefault(link.switch, {}).setdefault(link.port, []).append(link)

    def state(self, name: str, port: str) -> State:
        links = self.links.get(name, {}).get(port, ())
        if peers := sorted({_peer(link) for link in links if link.kind is not Peer.UNKNOWN}):
            return ", ".join(peers)
        if (name, port) in self._up:
            return lacking(provably=self._up[name, port] is False)
        switch = self._switches.get(name)
        whole = switch is not None and not switch.second_hand and switch.ports_unread is None
        return lacking(provably=whole)


def _peer(link: Link) -> str:
    return " ".join(filter(None, (link.node or link.peer, link.peer_port))) or link.kind.value


def _speed(links: list[Link] | None) -> State:
    speed = next((link.speed_mbps for link in links or () if link.speed_mbps), None)
    return f"{speed / 1000:g}G" if speed else Blank.NOT_READ
