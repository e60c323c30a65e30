"""Tells the GPU fabric from a site's other networks, and whether it is one of Spectrum switches."""

from collections import Counter
from math import inf

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.platforms import described
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.host import Interface, PciFunction, pci_address
from sitesweep.parsers.facts.network import CUMULUS, ENTERPRISE_SONIC, SONIC
from sitesweep.site.card import Card
from sitesweep.site.server import Gpu, Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

SPECTRUM_SYSTEMS = (CUMULUS, SONIC, ENTERPRISE_SONIC)
_BUSES_OF_A_SWITCH = 6


def has_gpus(server: Server) -> bool:
    """Whether it is a GPU host: by its GPUs, its declared role or its model."""
    if value_of(server.gpus) or Role.AI_FABRIC in server.declared_roles:
        return True
    return bool((model := server.catalog_entry) and model.gpus)


def rails(server: Server) -> list[Card]:
    """A GPU host's east-west cards: its most numerous kind, and of two kinds not the DPU."""
    if not has_gpus(server):
        return []
    kinds = {card: _kind(card) for card in server.cards}
    counts = Counter(kinds.values())
    rank = {kind: (count, kind[0], not kind[1]) for kind, count in counts.items()}
    best = max(rank.values(), default=None)
    return [card for card, kind in kinds.items() if rank[kind] == best]


def rail_of(gpu: Gpu) -> Card | None:
    """The rail card that shares a GPU's PCIe switch, which numbers its buses close together."""
    apart = {card: _buses_apart(gpu.name, card.name) for card in rails(gpu.device)}
    nearest = [card for card, n in apart.items() if n == min(apart.values()) <= _BUSES_OF_A_SWITCH]
    return nearest[0] if len(nearest) == 1 else None


def _buses_apart(one: str, other: str) -> float:
    if not (pci_address(one) and pci_address(other)):
        return inf
    (domain, bus, _), (other_domain, other_bus, _) = one.split(":"), other.split(":")
    return abs(int(bus, 16) - int(other_bus, 16)) if domain == other_domain else inf


def _kind(card: Card) -> tuple[bool, bool, str | None]:
    """What like cards share. A replacement may have another PSID, so the model is left out."""
    adapter = card.catalog_entry
    return is_infiniband(card), bool(adapter and adapter.kind == "dpu"), card.family


def is_infiniband(card: Card) -> bool:
    """Whether all of its ports are set to InfiniBand. Without IPoIB they have no interface."""
    functions = [each for each in card.facts(PciFunction) if each.kind == "physical"]
    if functions:
        return all(function.infiniband for function in functions)
    interfaces = [fact for port in card.ports for fact in port.facts(Interface)]
    named = {interface.name for interface in interfaces if interface.infiniband}
    return bool(named) and len(named) == len(card.ports)


def is_spectrum(switch: Switch, catalog: Catalog) -> bool | None:
    """Whether it is a Spectrum Ethernet switch. None where neither model nor system tells."""
    system = value_of(switch.product)
    if system is None and not switch.planned and switch.platform not in ("cumulus", "sonic"):
        return False
    return _is_spectrum(system, value_of(switch.model), catalog)


def _is_spectrum(system: str | None, model: str | None, catalog: Catalog) -> bool | None:
    if system == CUMULUS:
        return True
    if system and system not in SPECTRUM_SYSTEMS and not (model and catalog.is_spectrum(model)):
        return False
    return catalog.is_spectrum(model) if model else None


def rails_are_spectrum(server: Server, switches: list[Switch], catalog: Catalog) -> bool | None:
    """Whether any rail leads to a Spectrum switch: one of `switches`, or one that LLDP names."""
    heard = (k.value for card in rails(server) for port in card.ports for k in port.neighbours)
    said = (described(neighbour.description) for neighbour in heard)
    answers = {is_spectrum(switch, catalog) for switch in switches} or {
        _is_spectrum(each.product, each.model, catalog) if platform else None
        for platform, each in said
    }
    return True if True in answers else False if answers == {False} else None
