"""A proposal's servers and their cards."""

import re

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import named_in
from sitesweep.inputs.errors import suggestion
from sitesweep.site.model import Link, Peer
from sitesweep.site.proposal.form import NONE, AdapterLine, ServerLine
from sitesweep.site.proposal.stated import Refusal, asked, restate, stated
from sitesweep.site.server import Card, Gpu, Mode, Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import NOT_STATED, Absent, Unread, Value, value_of

_SHORT_FORMS = {r"\bcx-?(\d)": r"connectx-\1", r"\bbf-?(\d)": r"bluefield-\1"}


def new_server(line: ServerLine) -> Server:
    return Server(
        name=line.name,
        platform="linux",
        planned=True,
        count=line.count,
        model=asked(None, "model"),
        gpus=asked(None, "gpu"),
        cards_unread=None
        if "adapters" in line.model_fields_set
        else Unread("the proposal gives no `adapters`"),
    )


def change_server(server: Server, line: ServerLine, catalog: Catalog) -> None:
    gpus = line.gpu and (() if line.gpu.casefold() == NONE else (Gpu(line.gpu),))
    model = line.model and (catalog.server_in(line.model) or line.model)
    restate(server, model=model, gpus=gpus, os=line.os, doca=line.doca_host)
    restate(server, doca_profile=line.doca_profile, nccl=line.nccl, dts=line.dts)
    restate(server, bios=line.bios, idrac=line.idrac, cpld=line.cpld)
    if line.doca_host:
        # The new package brings its own driver.
        server.driver = NOT_STATED
    server.plans_dse = (
        bool(re.search(r"\bdse\b", line.os or "", re.I)) if line.dse is None else line.dse
    )
    installed = list(server.cards)
    for index, adapter in enumerate(line.adapters):
        sku, family = _identified(adapter.model, catalog, index)
        cards = [
            c
            for c in installed
            if c.family == family and sku in (None, value_of(c.sku), _sole_sku(family, catalog))
        ]
        if adapter.count or not cards:
            cards = [_new_card(adapter, sku, family)]
            server.cards += cards
        for card in cards:
            _change_card(card, adapter)


def server_link(server: Server, switch: Switch, catalog: Catalog) -> Link:
    model = catalog.servers.get(value_of(server.model) or "")
    is_east_west = any(value_of(card.role) == "east-west" for card in server.cards)
    is_fabric = value_of(server.gpus) or is_east_west or (model and model.gpus)
    doubt = server.gpus if isinstance(server.gpus, Unread) and not (is_fabric or model) else None
    kind = Peer.FABRIC if is_fabric else Peer.SERVER
    return Link(switch=switch.name, port="", kind=kind, peer=server.name, doubt=doubt)


def _identified(typed: str, catalog: Catalog, index: int) -> tuple[str | None, str]:
    """The SKU, where the words name one, and the family."""
    text = typed.casefold()
    for short, long in _SHORT_FORMS.items():
        text = re.sub(short, long, text)
    if sku := catalog.adapter_in(text):
        return sku, catalog.adapters[sku].family
    families = [c.removesuffix("-firmware") for c in catalog.components if c.endswith("-firmware")]
    if family := named_in(text, sorted(families, key=len, reverse=True)):
        return None, family
    raise Refusal(
        f"unknown adapter '{typed}': {suggestion(typed, [*catalog.adapters, *families])}",
        "adapters",
        index,
        "model",
    )


def _sole_sku(family: str, catalog: Catalog) -> str | None:
    skus = [sku for sku, adapter in catalog.adapters.items() if adapter.family == family]
    return skus[0] if len(skus) == 1 else None


def _new_card(line: AdapterLine, sku: str | None, family: str) -> Card:
    mode: Value[Mode] = (
        asked(None, "mode") if family.startswith("bluefield") else Absent("it has no modes")
    )
    return Card(
        id=" ".join(filter(None, (sku or family, line.role))),
        family=family,
        planned=True,
        count=line.count,
        sku=stated(sku) if sku else Unread("the proposal names the family, not the SKU"),
        running=asked(None, "firmware"),
        mode=mode,
        next_mode=mode,
        sourcing=asked(None, "sourcing"),
        role=asked(None, "role"),
        aux_power=asked(None, "aux_power"),
    )


def _change_card(card: Card, line: AdapterLine) -> None:
    card.planned |= bool(line.firmware or line.mode)
    mode = None if isinstance(card.mode, Absent) else line.mode
    restate(card, running=line.firmware, flashed=line.firmware, mode=mode, next_mode=mode)
    restate(card, bfb=line.bfb, role=line.role, sourcing=line.sourcing, aux_power=line.aux_power)
