"""What the one-page design note says."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Role
from sitesweep.reports.documents.back_end_advice import ADVISED_RULES, back_end_advice
from sitesweep.rules.assessment import MISMATCHES, SERIOUS, Assessment, Finding
from sitesweep.rules.back_ends import ROLE_WORDS, back_end_switches, ethernet_nodes
from sitesweep.rules.switch_versions import NOS
from sitesweep.site.storage import Node
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of

_MOST_NAMED = 4
_MOST_OPEN = 4
_SWITCH_RULES = ("pin-conflict", "port-capacity", "nos-lifecycle")
_SPEED = "The back end runs at a speed that Dell does not support"
_REASONS = {
    "backend-isolation": "The PowerScale back end shares its switches with other traffic",
    "backend-25g-exclusion": _SPEED,
    "backend-all-performance": _SPEED,
    "backend-card": _SPEED,
    "backend-switch-speed": _SPEED,
    "backend-nos-pin": "The back-end switches are not on the release that Dell qualified",
    "pin-conflict": "The AI fabric and the back end need different switch releases",
}


@dataclass(frozen=True)
class SwitchGroup:
    switches: str
    runs: str

    @classmethod
    def of(cls, switches: list[Switch]) -> "SwitchGroup | None":
        if not switches:
            return None
        models = listing(value_of(s.model) or "model not known" for s in switches)
        return cls(f"{named(switches)} ({models})", releases(switches))


def named(switches: Iterable[Switch]) -> str:
    return listing((switch.name for switch in switches), _MOST_NAMED)


def releases(switches: Iterable[Switch]) -> str:
    return listing(map(_release, switches), _MOST_NAMED)


def note_context(assessment: Assessment) -> dict[str, Any]:
    site, catalog = assessment.site, assessment.catalog
    back_ends = back_end_switches(site)
    fabric = [switch for switch in site.switches if Role.AI_FABRIC in switch.roles]
    design = [finding for finding in assessment.findings if _is_about_design(finding)]
    failing = [finding for finding in design if finding.outcome == "fail"]
    blockers = [finding for finding in failing if finding.severity == "blocker"]
    unaccepted = [finding for finding in blockers if not finding.accepted]
    open_ = [finding for finding in design if finding.outcome == "unknown"]
    nodes = [node for cluster in site.clusters for node in ethernet_nodes(cluster)]
    rows = [row for row in assessment.versions if row.component == NOS]
    undecided = [row.device for row in rows if row.status == "undecided"]
    held = {row.device for row in rows if row.expected}
    differing = {row.device: row for row in rows if row.status in MISMATCHES and not row.accepted}
    own_fabric = [switch for switch in fabric if switch not in back_ends]
    advice = list(back_end_advice(site, unaccepted, catalog))
    short = {name for f in unaccepted if f.rule == "port-capacity" for name in f.devices}
    is_infiniband = bool(site.clusters) and not advice
    has_back_end = not is_infiniband and bool(site.shows_powerscale or undecided)
    has_open_blocker = any(finding.severity == "blocker" for finding in open_)
    off_stack = [switch for switch in own_fabric if switch.name in differing]
    advised = {switch.name for switch in off_stack}
    return {
        "named": named,
        "releases": releases,
        "has_back_end": has_back_end,
        "shows_powerscale": site.shows_powerscale,
        "is_infiniband": is_infiniband,
        "several_clusters": len(advice) > 1,
        "fabric": SwitchGroup.of(fabric),
        "back_end": SwitchGroup.of(back_ends),
        "own_fabric": own_fabric,
        "fabric_release": listing(catalog.pins(NOS), joint="or"),
        "stack_applies": any(
            switch.name in held
            and (switch.may_run_cumulus or catalog.is_spectrum(value_of(switch.model) or ""))
            for switch in fabric or site.switches
            if Role.AI_FABRIC in switch.roles or not switch.roles
        ),
        "off_stack": off_stack,
        "off_stack_in_doubt": any(differing[name].reason for name in advised),
        "undecided": listing(undecided, _MOST_NAMED),
        "pinned": {name: row for name, row in catalog.switches.items() if row.pin},
        "governs": _governs(back_ends, catalog),
        "roles": listing(ROLE_WORDS[role] for switch in back_ends for role in switch.roles),
        "cards": distinct(_card(node, catalog) for node in nodes),
        "blockers": [list(like) for _, like in groupby(blockers, _heading)],
        "unaccepted": unaccepted,
        "reasons": _reasons(unaccepted, catalog),
        "warnings": [finding for finding in failing if finding.severity != "blocker"],
        "changes": [each for each in advice if each.changes_anything][:_MOST_NAMED],
        "short": [s for s in site.switches if s.name in short and s not in back_ends],
        "other_blockers": [
            f
            for f in unaccepted
            if f.rule not in ADVISED_RULES and not advised.issuperset(f.devices)
        ],
        "is_open": has_open_blocker or bool(undecided) or (has_back_end and not back_ends),
        "unverified": list(_unverified(assessment, open_, bool(nodes))),
        "elsewhere": _fails_elsewhere(assessment),
        "ids": distinct(finding.rule for finding in failing),
    }


def _is_about_design(finding: Finding) -> bool:
    return finding.rule.startswith("backend-") or finding.rule in _SWITCH_RULES


def _fails_elsewhere(assessment: Assessment) -> bool:
    """Whether something serious is wrong that this note does not cover."""
    return any(
        row.status in MISMATCHES and row.component != NOS and not row.accepted
        for row in assessment.versions
    ) or any(
        finding.outcome == "fail" and finding.severity in SERIOUS and not finding.accepted
        for finding in assessment.findings
        if not _is_about_design(finding) and finding.rule != "stack-drift"
    )


def _reasons(blockers: list[Finding], catalog: Catalog) -> list[str]:
    """What is wrong, in a sentence each."""
    rules = dict.fromkeys(finding.rule for finding in blockers)
    if "backend-nos-pin" in rules:
        rules.pop("pin-conflict", None)
    return distinct(_REASONS.get(rule) or catalog.rules[rule].fault for rule in rules)


def _governs(back_ends: list[Switch], catalog: Catalog) -> str:
    """Whose release the back end must run: `dell`, `nobody`, or `unknown`."""
    models = [value_of(switch.model) or "" for switch in back_ends]
    if any(map(catalog.back_end_pin, models)):
        return "dell"
    return "nobody" if models and all(models) else "unknown"


def _heading(finding: Finding) -> tuple[str | None, ...]:
    return finding.topic, finding.verdict, finding.source


def _release(switch: Switch) -> str:
    version = value_of(switch.version)
    if version is None:
        return "not known"
    reported = " (as a neighbour reports it)" if switch.second_hand else ""
    return f"{value_of(switch.product) or ''} {version}{reported}".strip()


def _card(node: Node, catalog: Catalog) -> str:
    """Describe a node's back-end card. No command prints it, so model and speed must imply it."""
    model, speed = value_of(node.model), value_of(node.back_end_gbe)
    if not (model and speed):
        return f"{model or 'model not known'}; its back-end card is not known"
    cards = catalog.back_end_cards.items()
    fitting = [name for name, card in cards if model in card.nodes and speed in card.gbe]
    if not fitting:
        return f"{model} at {speed} GbE, for which Dell lists no back-end card"
    ask = " (please tell us which)" if len(fitting) > 1 else ""
    return f"{model} at {speed} GbE, which implies the {listing(fitting, joint='or')} card{ask}"


def _unverified(assessment: Assessment, open_: list[Finding], has_nodes: bool) -> Iterator[str]:
    if unread := [device.name for device in assessment.devices if device.status == "unread"]:
        yield f"We could not read {listing(unread, _MOST_NAMED)}."
    summaries = distinct(finding.summary for finding in open_)
    if len(summaries) <= _MOST_OPEN:
        yield from summaries
    else:
        rules = assessment.catalog.rules
        yield f"We could not check {listing(rules[finding.rule].checks for finding in open_)}."
    if assessment.site.shows_powerscale and not assessment.site.clusters:
        yield "The site has a PowerScale cluster, of which we have no details."
    if has_nodes:
        yield "The back-end card is inferred: no command that we know prints its model."
    if any(device.planned for device in assessment.site.devices) or assessment.turns is not None:
        yield "The figures in the proposal are taken as given."
    yield "Dell or NVIDIA may have published later documents than those below."
