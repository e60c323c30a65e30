"""Links that are down, told from ports that are not used. A dead link has no LLDP to show it."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property
from itertools import islice

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.parsers.facts.network import Optic, SwitchPort
from sitesweep.rules.health.cable_results import Fault, Seen, for_each_cable, if_read
from sitesweep.rules.health.like_ports import LikePorts
from sitesweep.rules.rule import Result, rule
from sitesweep.site.cables import Cable, End, StoragePort, port_title
from sitesweep.site.card import CardPort
from sitesweep.site.model import Site
from sitesweep.site.storage import BACK_END_NETWORKS
from sitesweep.site.subject import Device
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Unread, value_of

_WEAK, _ENOUGH = 1, 2
"""How much a sign shows that a port is meant to be up."""
_MOST_ASKED = 8
_MAY_BE_UNUSED = Unread("a port is down, and too little shows whether it is meant to be up")


@rule("link-down")
def link_down(site: Site, catalog: Catalog) -> Iterator[Result]:
    return for_each_cable(site, DownPorts(site).judge)


class DownPorts:
    """Weighs the signs that a port which is down is meant to be up."""

    def __init__(self, site: Site) -> None:
        self._cables, self._like = site.cables, LikePorts(site)
        self._states = Counter((self._like.place(end), value_of(end.up)) for end in site.cables.of)
        self._ports = grouped(site.cables.of, lambda end: end.device)

    def judge(self, cable: Cable) -> Iterator[Seen]:
        yield from (end.up for end in cable.ends)
        if end := next((end for end in cable.ends if value_of(end.up) is False), None):
            if isinstance(end, PanelPort):
                yield from self._switch_port(end, cable)
            else:
                yield from self._host_port(end, cable)

    def _host_port(self, port: CardPort | StoragePort, cable: Cable) -> Iterator[Seen]:
        signs = dict(self._signs(port, cable))
        if sum(signs.values()) >= _ENOUGH:
            advice = if_read(port, PhysicalLink, "advice")
            words = f"It is down, but {listing(signs)}."
            words += f' The card says: "{advice.value}".' if advice else ""
            words += "" if cable.has_two_names else self._far_end_in_words(port)
            yield Fault(words, (port.up, advice) if advice else (port.up,))
        elif self._states[self._like.place(port), False] == 1 and (
            signs or not _was_examined(port)
        ):
            yield _MAY_BE_UNUSED

    def _signs(self, port: CardPort | StoragePort, cable: Cable) -> Iterator[tuple[str, int]]:
        place = self._like.place(port)
        up, others_down = self._states[place, True], self._states[place, False] - 1
        if up > others_down:
            like = counted(up, "like node" if isinstance(port, StoragePort) else "like host")
            yield f"the same port is up on {like}", min(up, _ENOUGH)
        if isinstance(port, StoragePort):
            if port.interface.value.addresses and port.network in BACK_END_NETWORKS:
                yield f"it is the node's {port.network} port", _ENOUGH
            elif port.interface.value.addresses:
                yield "it has an address", _WEAK
            return
        rails = self._like.rails.get(port)
        if rails and not _is_up(rails.card_of(port)):
            good = sum(map(_is_up, rails.cards))
            if rails.are_short(good):
                yield f"{good} of the host's {len(rails.cards)} rails are up", _ENOUGH
        if value_of(port.get(PhysicalLink, "awaits_manager")):
            yield "it has a signal and waits for a subnet manager", _ENOUGH
        # The kernel gives every interface a link-local address.
        if any(not address.startswith("fe80:") for address in port.addresses):
            yield "it has an address", _WEAK
        elif port.master:
            yield f"it is in {port.master}", _WEAK
        if isinstance(port.optic, Known) or cable.link:
            yield "a cable or module is plugged in", _WEAK

    def _far_end_in_words(self, port: End) -> str:
        if not (far := self.likely_far_end(port)):
            return ""
        likely = f"on {far.name}" if isinstance(far, Device) else port_title(far)
        return f" Its far end is likely {likely}."

    def likely_far_end(self, port: End) -> End | Device | None:
        """Where the same port leads on the hosts that share this one's other switches."""
        votes: Counter[Device] = Counter()
        for own in self._ports[port.device]:
            if (far := self._cables.far(own)) and _machine(own) is _machine(port):
                sharing = self._sharing[self._like.place(own), far.device]
                for other in islice(sharing, _MOST_ASKED):
                    if twin := self._far_switch.get((_machine(other), self._like.place(port))):
                        votes[twin] += 1
        if not votes or (best := votes.most_common(1)[0])[1] * 2 <= votes.total():
            return None
        was_up = [
            end
            for end in self._ports[best[0]]
            if value_of(end.up) is False
            and end.all(Optic)
            and (value_of(end.get(SwitchPort, "flaps")) or 0) > 1
        ]
        return was_up[0] if len(was_up) == 1 else best[0]

    @cached_property
    def _far_switch(self) -> dict[tuple[object, Hashable], Device]:
        fars = ((end, self._cables.far(end)) for end in self._cables.of)
        return {(_machine(end), self._like.place(end)): far.device for end, far in fars if far}

    @cached_property
    def _sharing(self) -> dict[Hashable, list[End]]:
        def key(end: End) -> Hashable:
            far = self._cables.far(end)
            return self._like.place(end), far and far.device

        return grouped(self._cables.of, key)

    def _switch_port(self, port: PanelPort, cable: Cable) -> Iterator[Seen]:
        if value_of(port.get(SwitchPort, "disabled")):
            return
        if cable.has_two_names:
            yield Fault(f"{port_title(port)} is down.", (port.up,))
        elif port in self._dead_uplinks:
            yield from self._dead_uplink(port)

    def _dead_uplink(self, port: PanelPort) -> Iterator[Seen]:
        far, count = self._dead_uplinks[port]
        own, theirs = self._dead_toward[port.device, far], self._dead_toward[far, port.device]
        modules = port.all(Optic)[:1]
        if len(own) == len(theirs) == 1:
            if port.device.name < far.name:
                words = (
                    f"It is down, and so is {port_title(theirs[0])}, which is likely its far end."
                )
                yield Fault(words, (port.up, theirs[0].up), (theirs[0],))
        elif modules and count > 1:
            words = (
                f"It is down, but a module is plugged in and the same port is up on {count} like"
                f" switches. Its far end is likely on {far.name}."
            )
            yield Fault(words, (port.up, *modules))
        elif modules or count > 1:
            yield _MAY_BE_UNUSED

    @cached_property
    def _dead_uplinks(self) -> dict[End, tuple[Device, int]]:
        """Down ports that lead to one switch on most like switches: that switch, and how many."""
        found = {}
        for ports in self._like.by_place.values():
            uplinks = {end.device: port for port in ports if (end := self._switch_on(port))}
            votes = Counter(far.device for far in map(self._switch_on, ports) if far)
            for far, count in votes.most_common(1):
                down = (port for port in ports if value_of(port.up) is False)
                for port in down if count * 2 >= len(ports) else ():
                    # A leaf and a spine may be of one model, but have no neighbour in common.
                    shared = self._switches_on(port.device) & self._switches_on(uplinks[far].device)
                    if shared and port.device is not far:
                        found[port] = far, count
        return found

    def _switch_on(self, port: End) -> PanelPort | None:
        far = self._cables.far(port)
        return far if isinstance(port, PanelPort) and isinstance(far, PanelPort) else None

    def _switches_on(self, switch: Device) -> set[Device]:
        return {far.device for far in map(self._switch_on, self._ports[switch]) if far}

    @cached_property
    def _dead_toward(self) -> dict[Hashable, list[End]]:
        dead = self._dead_uplinks
        enabled = (port for port in dead if not value_of(port.get(SwitchPort, "disabled")))
        return grouped(enabled, lambda port: (port.device, dead[port][0]))


def _is_up(ports: list[CardPort]) -> bool:
    return any(value_of(port.up) for port in ports)


def _machine(end: End) -> object:
    """The storage node, host or switch that has the port."""
    return end.node if isinstance(end, StoragePort) else end.device


def _was_examined(port: CardPort | StoragePort) -> bool:
    """Whether its addresses were read, so that having none is a sign that it is unused."""
    return isinstance(port, StoragePort) or isinstance(port.get(Interface, "mtu"), Known)
