"""Which nodes and NICs a device plugin selects. An answer of None says that we cannot tell."""

import re
from collections.abc import Iterable

from sitesweep.collectors.card_families import family_of_pci_id, is_virtual_function
from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.kubernetes import NVIDIA, Requirement, Selector
from sitesweep.site.card import Card, CardPort
from sitesweep.site.kubernetes import KubeNode
from sitesweep.site.value import value_of

HAS_NVIDIA_NIC = f"feature.node.kubernetes.io/pci-{NVIDIA}.present"


def applies_to(selector: Selector, node: KubeNode) -> bool:
    terms = selector.nodes
    return not terms or any(all(_meets(node, each) for each in term) for term in terms)


def _meets(node: KubeNode, requirement: Requirement) -> bool:
    key, operator, values = requirement
    value = node.name if key == "metadata.name" else node.listed.labels.get(key)
    if operator in ("Gt", "Lt"):
        pair = (value or "", *values)
        if len(pair) != 2 or not all(re.fullmatch(r"-?[0-9]{1,18}", each) for each in pair):
            return False
        return int(pair[0]) > int(pair[1]) if operator == "Gt" else int(pair[0]) < int(pair[1])
    return {
        "In": value in values,
        "NotIn": value not in values,
        "Exists": value is not None,
        "DoesNotExist": value is None,
    }.get(operator, False)


def selects_every_nic(selector: Selector) -> bool:
    narrowed = selector.device_ids or selector.interfaces or selector.pci_addresses
    return not (narrowed or selector.other_keys) and _takes_nvidia(selector)


def selects_card(selector: Selector, card: Card) -> bool | None:
    answers = [selects_port(selector, card, port) for port in card.ports]
    if card.ports_unread or not card.ports:
        answers.append(selects_port(selector, card, None))
    return any_of(answers)


def selects_port(selector: Selector, card: Card, port: CardPort | None) -> bool | None:
    """Whether a selector takes this port. `port` is None if we do not have its name."""
    answers: list[bool | None] = [_takes_nvidia(selector)]
    if selector.interfaces:
        named = _names_port(selector, port) if port else None
        answers.append(
            False if named is None and not card.ports_unread and card.seen_by_host else named
        )
    if selector.pci_addresses:
        answers.append(_at_address(selector, card, port))
    if selector.device_ids:
        answers.append(_has_id(selector, card))
    if selector.other_keys:
        answers.append(None)
    return False if False in answers else None if None in answers else True


def _names_port(selector: Selector, port: CardPort) -> bool:
    """SR-IOV's `pfNames` match a port's alternative names too."""
    names = {port.name}
    if selector.plugin == "sriov":
        names.update(value_of(port.get(Interface, "alternative_names")) or ())
    return not names.isdisjoint(selector.interfaces)


def _takes_nvidia(selector: Selector) -> bool:
    return not selector.vendors or NVIDIA in selector.vendors


def _at_address(selector: Selector, card: Card, port: CardPort | None) -> bool | None:
    if port and port.pci:
        return port.pci in selector.pci_addresses
    slots = {address.rpartition(".")[0] for address in selector.pci_addresses}
    if not card.seen_by_host:
        return None
    if card.name.rpartition(".")[0] not in slots:
        return False
    return None if port else True


def _has_id(selector: Selector, card: Card) -> bool | None:
    if card.family is None:
        return None
    if names_family(selector, card.family):
        return True
    if not any(map(is_virtual_function, selector.device_ids)):
        return False
    # Virtual functions of every family share an id, so only a named port says whose they are.
    return True if selector.interfaces or selector.pci_addresses else None


def names_family(selector: Selector, family: str) -> bool:
    return any(found and found.id == family for found in map(family_of_pci_id, selector.device_ids))


def any_of(answers: Iterable[bool | None]) -> bool | None:
    """`any`, where None is "cannot tell"."""
    found = set(answers)
    return True if True in found else None if None in found else False
