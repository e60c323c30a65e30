"""Whom to call, where that depends on who sold the thing."""

from sitesweep.site.server import Card
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

_BY_SOURCING = {
    "dell": "dell-poweredge",
    "dell-partner": "dell-poweredge",
    "nvidia-channel": "nvidia",
}
_BY_SELLER = {"dell": "dell-networking", "nvidia": "nvidia"}


def card_owner(card: Card) -> str:
    return _BY_SOURCING.get(value_of(card.sourcing) or "", "card-seller")


def switch_owner(switch: Switch) -> str:
    return _BY_SELLER.get(switch.sold_by or "", "switch-seller")
