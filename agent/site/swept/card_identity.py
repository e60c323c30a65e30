"""A card's SKU and who sold it, from what was read of it."""

from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.site.server import Card
from sitesweep.site.value import Absent, Basis, Known, Unread, Value

NO_ROLE = Unread("no device says whether a card serves east-west or north-south traffic")

_DELL_PSID = "DEL"


def sku(card: Card, description: Value[str], catalog: Catalog) -> Value[str]:
    if card.family and all(a.family != card.family for a in catalog.adapters.values()):
        return Absent("the catalog names no model of its family")
    clues = ((card.psid, catalog.adapter_by_psid), (description, catalog.adapter_in))
    for clue, look_up in clues:
        if isinstance(clue, Known) and (name := look_up(clue.value)):
            return replace(clue, value=name, others=())
    if isinstance(card.psid, Known):
        reason = f"the catalog has no model with the PSID {card.psid.value}"
        return Unread(reason, evidence=card.psid.evidence)
    return card.psid


def sourcing(psid: Value[str], sold_by: str | None, device: str) -> Value[str]:
    """A Dell PSID proves that Dell sold it. Any other proves nothing."""
    if isinstance(psid, Known) and psid.value.startswith(_DELL_PSID):
        return replace(psid, value="dell", others=())
    if sold_by == "dell":
        return Known("dell", Basis.INVENTORY, source="sold_by in the inventory")
    if sold_by and isinstance(psid, Known):
        return Known("nvidia-channel", Basis.INVENTORY, source="sold_by in the inventory")
    if sold_by:
        return psid  # An unread PSID may be Dell's, and would overrule the inventory.
    return Unread("nothing shows who sold it: ask, and set sold_by in the inventory", device)
