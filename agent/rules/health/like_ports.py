"""Finds what a port should be like: the same port of like devices, and its host's other rails."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

from sitesweep.inputs.groups import grouped
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.site.cables import End, StoragePort
from sitesweep.site.card import CardPort
from sitesweep.site.fabric import rails
from sitesweep.site.index import subject_name
from sitesweep.site.model import Peer, Site
from sitesweep.site.server import Server
from sitesweep.site.switch import PanelPort
from sitesweep.site.value import Known, Value, value_of

_FEWEST_RAILS = 4
"""Fewer like cards are a host's ordinary uplinks."""


@dataclass(frozen=True, eq=False)
class Rails:
    """A GPU host's east-west cards, each as its ports."""

    cards: list[list[CardPort]]
    gpus: int | None

    def card_of(self, port: End) -> list[CardPort]:
        return next((card for card in self.cards if port in card), [])

    def are_short(self, good: int) -> bool:
        """Whether that many good rails are three in four, and yet too few for the GPUs."""
        # GPUs come in pairs, so an odd count means that one is lost.
        is_too_few = not self.gpus or good < self.gpus + self.gpus % 2
        return good * 4 >= len(self.cards) * 3 and is_too_few


@dataclass(frozen=True)
class Usual:
    """The value that at least half of a group has. Of two halves, the higher."""

    example: Known[int]
    count: int

    @classmethod
    def of(cls, values: Iterable[Value[int]]) -> "Usual | None":
        known = [value for value in values if isinstance(value, Known)]
        counts = Counter(each.value for each in known)
        best = max(known, key=lambda each: (counts[each.value], each.value), default=None)
        if best is None or len(known) < 2 or counts[best.value] * 2 < len(known):
            return None
        return cls(best, counts[best.value])


class LikePorts:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._cards = {port: c for s in site.servers for c in s.cards for port in c.ports}
        self._leaves = {
            link.switch for link in site.links if link.kind in (Peer.FABRIC, Peer.NORTH_SOUTH)
        }

    def place(self, end: End) -> Hashable:
        """What is equal for the same port of like hosts, nodes or switches."""
        if isinstance(end, StoragePort):
            return end.device, value_of(end.node.model), end.interface.value.name
        model = value_of(end.device.model)
        if isinstance(end, PanelPort):
            return model or end.device, end.device.name in self._leaves, end.name
        card = self._cards.get(end)
        kind = card.family if card else value_of(end.get(PhysicalLink, "pci_id"))
        return model, end.pci or end.name, kind

    @cached_property
    def by_place(self) -> dict[Hashable, list[End]]:
        return grouped(self._site.cables.of, self.place)

    @cached_property
    def rails(self) -> dict[End, Rails]:
        """For each port of a rail, all the rails of its host."""
        found = map(_rails_of, self._site.servers)
        return {
            port: own
            for own in found
            if len(own.cards) >= _FEWEST_RAILS
            for card in own.cards
            for port in card
        }


def _rails_of(server: Server) -> Rails:
    gpus = len(value_of(server.gpus) or ()) or None
    if server.cards:
        bare = [(subject_name(port.name), port) for port in server.bare_ports]
        cards = [
            [*card.ports, *(port for slot, port in bare if slot == subject_name(card.name))]
            for card in rails(server)
        ]
        return Rails(cards, gpus)
    # Pasted `ibstat` lists no cards. Its most numerous kind of device stands for the rails.
    kinds = defaultdict(list)
    for port in server.bare_ports:
        if (link := value_of(port.get(PhysicalLink))) and link.pci_id:
            kinds[link.pci_id, link.infiniband].append([port])
    return Rails(max(kinds.values(), key=len, default=[]), gpus)
