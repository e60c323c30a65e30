"""What the qualification plan says, for each kind of card in each kind of server."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sitesweep.catalog.entries import AdapterModel, ServerModel
from sitesweep.inputs.errors import InputError
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.host import Mode
from sitesweep.reports.documents.matrix import Matrix, cycle_of_stack, matrix_for
from sitesweep.reports.documents.note import SwitchGroup
from sitesweep.reports.wording import family_title
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.rules.cards import gpu_model
from sitesweep.site.card import BLUEFIELD_3, Card
from sitesweep.site.proposal.form import ZERO_TRUST
from sitesweep.site.server import Server
from sitesweep.site.value import Evidence, Known, Value, value_of

_CARD_RULES = ("bf3-pcie-training", "doca-cycle", "adapter-platform")
"""One rule of each topic that concerns a card."""
_SOURCINGS = {
    "dell": "Dell catalogue",
    "dell-partner": "Dell Partner",
    "nvidia-channel": "NVIDIA channel",
}
_MODE_NAMES = {
    "nic": "NIC mode",
    "dpu": "DPU mode",
    ZERO_TRUST: "zero-trust mode",
    "separated-host": "separated-host mode",
}
_ALL_MODES = ["nic", "dpu", ZERO_TRUST]


@dataclass(frozen=True)
class Pairing:
    card: str
    server: str
    family: str
    adapter: AdapterModel | None
    chassis: ServerModel | None
    unconfirmed: str | None
    """What we could not confirm about this card in this server."""
    known: dict[str, str | None]
    """What the evidence or the proposal gives for each axis; None is a question."""
    modes: list[str]
    """Those to test: the ones in use; else the one that it ships in; else all three."""
    matrix: Matrix
    findings: list[Finding]
    os_doubts: list[Finding]
    unlisted_slots: list[str]
    """Those that the proposal names, and the server's manual does not give a DPU."""
    plans_dse: bool

    @property
    def is_bluefield(self) -> bool:
        return self.family == BLUEFIELD_3

    @property
    def mode_names(self) -> list[str]:
        return [_MODE_NAMES[mode] for mode in self.modes]

    @property
    def needs_bfb(self) -> bool:
        return any(mode != Mode.NIC for mode in self.modes)

    @property
    def may_need_power_cable(self) -> bool:
        return self.adapter.aux_power if self.adapter else self.is_bluefield


def qualification_context(assessment: Assessment) -> dict[str, Any]:
    catalog = assessment.catalog
    fitted = [(server, card) for server in assessment.site.servers for card in server.cards]
    fitted = (
        [pair for pair in fitted if pair[1].planned and assessment.turns is not None]
        or [pair for pair in fitted if pair[1].family == BLUEFIELD_3]
        or fitted
    )
    if not fitted:
        raise InputError("--as qualification is about a card in a server, and there is none here")
    alike: dict[tuple[str, str], list[tuple[Server, Card]]] = {}
    for server, card in fitted:
        model = value_of(server.model) or "server of unknown model"
        name = value_of(card.sku) or family_title(card.family, "card of unknown model")
        alike.setdefault((name, catalog.server_in(model) or model), []).append((server, card))
    pairings = [_pairing(*key, pairs, assessment) for key, pairs in alike.items()]
    site, hosts = assessment.site, {server.name for server, _ in fitted}
    cabled = {link.switch for link in site.links if link.peer in hosts}
    switches = [s for s in site.switches if s.name in cabled and s.roles != (Role.OOB,)]
    horizon = catalog.doca.horizon_families
    return {
        "pairings": pairings,
        "mode_names": _MODE_NAMES,
        "cycle": cycle_of_stack(catalog),
        "horizon_cards": listing(family_title(family, "") for family in horizon),
        "horizon_hosts": [
            s.name for s in site.servers if any(c.family in horizon for c in s.cards)
        ],
        "switch_release": listing(catalog.pins("switch-nos"), joint="or"),
        "switches": SwitchGroup.of(switches),
        "back_end_switches": [s.name for s in switches if Role.BACKEND in s.roles],
        "ids": distinct(f.rule for pairing in pairings for f in pairing.findings),
    }


def _pairing(
    name: str, model: str, pairs: list[tuple[Server, Card]], assessment: Assessment
) -> Pairing:
    catalog = assessment.catalog
    servers, cards = [server for server, _ in pairs], [card for _, card in pairs]
    adapter, chassis = catalog.adapters.get(name), catalog.servers.get(model)
    family = cards[0].family or ""
    known = {
        field: _all_known(getattr(card, field) for card in cards)
        for field in ("role", "running", "bfb")
    } | {
        field: _all_known(getattr(server, field) for server in servers)
        for field in ("doca", "doca_profile", "os", "bios", "idrac", "cpld")
    }
    slots = distinct(slot for card in cards for slot in card.planned_slots)
    listed_slots = chassis.dpu_slot_numbers if chassis and family == BLUEFIELD_3 else ()
    known |= {
        "sourcing": _all_known(_sourcing(card) for card in cards),
        "mode": _all_known(_mode_name(card) for card in cards),
        "slot": listing(slots) or None,
        "power": _all_known(_power_cable(card) for card in cards),
    }
    hosts = {server.name for server in servers}
    return Pairing(
        card=name,
        server=model,
        family=family,
        adapter=adapter,
        chassis=chassis,
        unconfirmed=chassis.not_confirmed.get(name) if chassis else None,
        known=known,
        modes=_modes(cards, adapter) if family.startswith("bluefield") else [],
        matrix=matrix_for(family, gpu_model(servers[0], catalog), known["doca_profile"], catalog),
        findings=_findings(servers, cards, assessment),
        os_doubts=[
            finding
            for finding in assessment.findings
            if (finding.rule, finding.outcome) == ("host-os", "unknown")
            and not hosts.isdisjoint(finding.devices)
        ],
        unlisted_slots=[s for s in slots if listed_slots and s.isdigit() and s not in listed_slots],
        plans_dse=any(server.plans_dse for server in servers),
    )


def _findings(servers: list[Server], cards: list[Card], assessment: Assessment) -> list[Finding]:
    """The card failures of these servers, except those that are proven on their other cards."""
    hosts, own = {server.name for server in servers}, _proof(cards)
    others = _proof(card for server in dict.fromkeys(servers) for card in server.cards) - own
    topics = {assessment.catalog.rules[rule].topic for rule in _CARD_RULES}
    missing = [card for server in servers for card in server.cards if not card.seen_by_host]
    is_another_missing = bool(missing) and set(missing).isdisjoint(cards)
    return [
        finding
        for finding in assessment.findings
        if finding.outcome == "fail"
        and finding.topic in topics
        and not (finding.rule == "card-missing" and is_another_missing)
        and not hosts.isdisjoint(finding.devices)
        and (others.isdisjoint(finding.evidence) or not own.isdisjoint(finding.evidence))
    ]


def _proof(cards: Iterable[Card]) -> set[Evidence]:
    values = (v for card in cards for v in (card.running, card.mode, card.sku, card.aux_power))
    return {line for value in values if isinstance(value, Known) for line in value.evidence}


def _all_known(values: Iterable[Value[Any]]) -> str | None:
    values = list(values)
    found = [value.value for value in values if isinstance(value, Known)]
    if not found:
        return None
    return listing(found, most=4) + (
        "" if len(found) == len(values) else " (not known for every card or server)"
    )


def _mode(card: Card) -> str | None:
    return ZERO_TRUST if card.zero_trust else value_of(card.mode)


def _mode_name(card: Card) -> Value[Any]:
    mode = card.mode
    return mode.saying(_MODE_NAMES[_mode(card) or ""]) if isinstance(mode, Known) else mode


def _sourcing(card: Card) -> Value[Any]:
    sold = card.sourcing
    return sold.saying(_SOURCINGS[sold.value]) if isinstance(sold, Known) else sold


def _power_cable(card: Card) -> Value[Any]:
    power = card.aux_power
    if not isinstance(power, Known):
        return power
    return power.saying("with the 8-pin cable" if power.value else "no 8-pin cable")


def _modes(cards: list[Card], adapter: AdapterModel | None) -> list[str]:
    in_use = [mode for mode in _MODE_NAMES if any(_mode(card) == mode for card in cards)]
    return in_use or ([adapter.ships_in] if adapter and adapter.ships_in else _ALL_MODES)
