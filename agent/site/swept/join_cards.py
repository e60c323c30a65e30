"""What a card's Arm side and its server's iDRAC add to the host's view of it."""

from dataclasses import replace

from sitesweep.site.server import Card
from sitesweep.site.swept.host import Host
from sitesweep.site.value import Absent, Known, Unread, preferred

_SEEN_FROM_BOTH_SIDES = ("psid", "part_number", "serial", "running", "flashed", "mode", "next_mode")


def add_arm_side(card: Card, arm: Card) -> None:
    for field in (*_SEEN_FROM_BOTH_SIDES, "sku"):
        setattr(card, field, preferred([getattr(card, field), getattr(arm, field)]))
    if not isinstance(card.bfb, Absent):
        card.bfb = arm.bfb


def add_idrac_cards(host: Host, listed: list[Card]) -> None:
    server = host.server
    pairs = _pairs_by_mac(host, listed)
    unseen: list[Card] = []
    sure_of_its_cards = not server.cards_unread and all(card.family for card in server.cards)
    for family in {card.family for card in listed if card.family and sure_of_its_cards}:
        ours = [c for c in server.cards if c.family == family and c not in pairs.values()]
        theirs = [c for c in listed if c.family == family and c not in pairs]
        if not ours:
            unseen += theirs
        elif len(ours) == len(theirs) == 1 and not (_macs(ours[0]) and _macs(theirs[0])):
            pairs[theirs[0]] = ours[0]
    for their, card in pairs.items():
        _add_firmware(card, their, stands_in=card in host.refused)
    server.cards += [_unseen(card, server.name) for card in listed if card in unseen]


def _unseen(card: Card, host: str) -> Card:
    """A card that failed to train is not in lspci, and no tool on the host can reach it."""
    out_of_reach = Unread("the host does not see this card; only its iDRAC lists it", host)
    for field in (*_SEEN_FROM_BOTH_SIDES, "sku", "bfb", "aux_power"):
        if field != "running" and isinstance(getattr(card, field), Unread):
            setattr(card, field, out_of_reach)
    for port in card.ports:
        port.up = port.speed_mbps = port.optic = out_of_reach
    return card


def _pairs_by_mac(host: Host, listed: list[Card]) -> dict[Card, Card]:
    """Each of the iDRAC's cards that has a MAC of just one of the host's."""
    pairs = {}
    for their in listed:
        macs = _macs(their)
        owners = [card for card, marks in host.marks.items() if not marks.isdisjoint(macs)]
        if len(owners) == 1 and owners[0].family == their.family:
            pairs[their] = owners[0]
    return pairs


def _macs(card: Card) -> set[str]:
    return {port.mac.value for port in card.ports if port.mac}


def _add_firmware(card: Card, their: Card, stands_in: bool) -> None:
    """An iDRAC's inventory can lag, so it stands in only for tools that cannot answer."""
    if isinstance(card.running, Known) or stands_in:
        card.running = preferred([card.running, their.running])
    elif isinstance(card.running, Unread) and isinstance(their.running, Known):
        reason = f"{card.running.reason}. Its iDRAC last saw {their.running.value}"
        card.running = replace(card.running, reason=reason)
