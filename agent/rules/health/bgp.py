"""BGP sessions that are down, or that bring no routes from another switch."""

from collections.abc import Iterator

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import grouped
from sitesweep.parsers.bgp import ESTABLISHED
from sitesweep.parsers.facts.devices import BgpSession
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Peer, Site
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import first_unread, value_of


@rule("bgp-sessions")
def bgp_sessions(site: Site, catalog: Catalog) -> Iterator[Result]:
    ports = {(switch.name, port.name): port for switch in site.switches for port in switch.ports}
    far_ends = {
        (link.switch, link.port): ports.get((link.peer or "", link.peer_port or ""))
        for link in site.links
        if link.kind is Peer.SWITCH
    }
    for switch in site.switches:
        if because := first_unread(switch.every(BgpSession)):
            yield unknown(switch, "", because)
        by_peer = grouped(switch.all(BgpSession), lambda known: (known.value.vrf, known.value.peer))
        for (_, peer), families in by_peer.items():
            session, port = families[0].value, ports.get((switch.name, peer))
            if session.shut_down or _is_spare(session, port):
                continue
            far = far_ends.get((switch.name, peer))
            ends = [end for end in (port, far) if end]
            if session.state != ESTABLISHED:
                # Both ends of a cable word it alike, so that they make one finding.
                state = "" if far else f": its state is {session.state}"
                summary = f"The BGP session {_named(session, ends)} is down{state}."
                is_needed = session.messages or far
                severity: Severity = "blocker" if is_needed else "warning"
                yield failed(ends or switch, summary, *families, severity=severity)
            elif far and all(known.value.prefixes == 0 for known in families):
                summary = (
                    f"The BGP session {_named(session, ends)} is up, "
                    f"but {far.device.name} gives no routes over it."
                )
                yield failed(ends, summary, *families, severity="warning")
            else:
                yield passed(switch, "", families[0])


def _is_spare(session: BgpSession, port: PanelPort | None) -> bool:
    """Whether it waits on an unused port: one that is down, and where no neighbour ever spoke."""
    return port is not None and value_of(port.up) is False and not session.messages


def _named(session: BgpSession, ends: list[PanelPort]) -> str:
    if len(ends) == 2:
        return "between " + " and ".join(sorted(f"{end.device.name} {end.name}" for end in ends))
    vrf = f" in VRF {session.vrf}" if session.vrf not in (None, "default") else ""
    return f"{'on' if ends else 'with'} {session.peer}{vrf}"
