"""A proposal's servers and their cards."""

import re

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import named_in
from sitesweep.collectors.card_families import families
from sitesweep.inputs.errors import suggestion
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.host import Mode
from sitesweep.site.card import Card
from sitesweep.site.model import Link, Peer
from sitesweep.site.proposal.form import NONE, ZERO_TRUST, AdapterLine, ServerLine
from sitesweep.site.proposal.stated import BadLine, asked, asking, restate, stated
from sitesweep.site.roles import PINNED_ROLES
from sitesweep.site.server import Gpu, Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import (
    NOT_STATED,
    Absent,
    Known,
    Unread,
    first_unread,
    not_given,
    value_of,
)

_SHORT_FORMS = {r"\bcx-?(\d)": r"connectx-\1", r"\bbf-?(\d)": r"bluefield-\1"}


def new_server(line: ServerLine, catalog: Catalog) -> Server:
    server = Server(
        name=line.name, platform="linux", catalog=catalog, planned=True, count=line.count
    )
    needs_no_card = (line.gpu or "").casefold() == NONE and not _plans_dse(line)
    if "adapters" not in line.model_fields_set and not needs_no_card:
        server.cards_unread = not_given("`adapters`")
    return asking(server, model="model", gpus="gpu")


def change_server(server: Server, line: ServerLine, catalog: Catalog) -> list[str]:
    """Apply a line to a server. Returns why any parts of it change nothing."""
    gpus = line.gpu and (() if line.gpu.casefold() == NONE else (_new_gpu(server, line.gpu),))
    model = line.model and (catalog.server_in(line.model) or line.model)
    restate(server, model=model, gpus=gpus, os=line.os)
    restate(server, doca=line.doca_host, doca_profile=line.doca_profile)
    for component in ("nccl", "dts", "bios", "idrac", "cpld"):
        if version := getattr(line, component):
            server.state(catalog.components[component].wanted, stated(version))
    if line.doca_host:
        # The new package brings its own driver.
        server.driver = NOT_STATED
    server.plans_dse = _plans_dse(line)
    installed, idle = list(server.cards), []
    for index, adapter in enumerate(line.adapters):
        sku, family = _identified(adapter.model, catalog, index)
        cards = [
            c
            for c in installed
            if c.family == family and sku in (None, value_of(c.sku), _sole_sku(family, catalog))
        ]
        if not (cards or server.planned) and _only_updates(adapter):
            idle.append(f"no {sku or family} was seen there. To add one, give its `count`")
        elif adapter.count or not cards:
            cards = [_new_card(server, adapter, sku, family)]
            server.cards += cards
        for card in cards:
            _change_card(card, adapter)
    return idle


def _plans_dse(line: ServerLine) -> bool:
    return bool(re.search(r"\bdse\b", line.os or "", re.I)) if line.dse is None else line.dse


def _only_updates(line: AdapterLine) -> bool:
    """Whether it sets the software of installed cards, and says nothing of a new one."""
    return line.model_fields_set - {"firmware", "bfb", "mode"} == {"model"} != line.model_fields_set


def server_link(server: Server, switch: Switch) -> Link:
    model = server.catalog_entry
    is_east_west = any(value_of(card.role) == "east-west" for card in server.cards)
    is_fabric = value_of(server.gpus) or is_east_west or (model and model.gpus)
    # A swept server whose GPUs were not read may have some, whatever its model.
    doubt = None if is_fabric or (model and server.planned) else first_unread(server.gpus)
    kind = Peer.FABRIC if is_fabric else Peer.SERVER
    roles = {value_of(card.role) for card in server.cards}
    is_other_network = switch.roles and set(switch.roles).isdisjoint(PINNED_ROLES)
    if is_fabric and (roles == {"north-south"} or (is_other_network and switch.declared_roles)):
        kind = Peer.MANAGED if switch.declared_roles == (Role.OOB,) else Peer.NORTH_SOUTH
    return Link(switch=switch.name, port="", kind=kind, peer=server.name, doubt=doubt)


def _identified(typed: str, catalog: Catalog, index: int) -> tuple[str | None, str]:
    """The SKU, where the words name one, and the family."""
    text = typed.casefold()
    for short, long in _SHORT_FORMS.items():
        text = re.sub(short, long, text)
    if sku := catalog.adapter_in(text):
        return sku, catalog.adapters[sku].family
    if family := named_in(text, sorted(families(), key=len, reverse=True)):
        return None, family
    raise BadLine(
        f"unknown adapter '{typed}': {suggestion(typed, [*catalog.adapters, *families()])}",
        "adapters",
        index,
        "model",
    )


def _sole_sku(family: str, catalog: Catalog) -> str | None:
    skus = [sku for sku, adapter in catalog.adapters.items() if adapter.family == family]
    return skus[0] if len(skus) == 1 else None


def _new_gpu(server: Server, model: str) -> Gpu:
    gpu = Gpu(name=model, device=server, planned=True)
    gpu.model = stated(model)
    return gpu


def _new_card(server: Server, line: AdapterLine, sku: str | None, family: str) -> Card:
    name = " ".join(filter(None, (sku or family, line.role)))
    card = Card(name=name, device=server, family=family, planned=True, count=line.count)
    card.sku = stated(sku) if sku else Unread("the proposal names the family, not the SKU")
    has_modes = family.startswith("bluefield")
    card.mode = card.next_mode = asked(None, "mode") if has_modes else Absent("it has no modes")
    return asking(card, running="firmware", sourcing="sourcing", role="role", aux_power="aux_power")


def _change_card(card: Card, line: AdapterLine) -> None:
    mode, was = None, _state(card)
    if line.mode and not isinstance(card.mode, Absent):
        card.zero_trust = line.mode == ZERO_TRUST
        mode = Mode.DPU if card.zero_trust else Mode(line.mode)
    restate(card, running=line.firmware, flashed=line.firmware, mode=mode, next_mode=mode)
    restate(card, bfb=line.bfb, role=line.role, sourcing=line.sourcing, aux_power=line.aux_power)
    slots = tuple(re.sub(r"(?i)^slots?\s*(?=\d)", "", slot) for slot in line.slot)
    card.planned_slots = slots or card.planned_slots
    card.planned_gbe = line.speed or card.planned_gbe
    if _state(card) != was:
        card.planned = True
        # The power cycle that this takes also starts whatever was waiting for one.
        if isinstance(card.flashed, Known):
            card.running = card.flashed
        if isinstance(card.next_mode, Known):
            card.mode = card.next_mode


def _state(card: Card) -> tuple[object, ...]:
    """What only a power cycle can change."""
    return value_of(card.running), value_of(card.mode), card.zero_trust
