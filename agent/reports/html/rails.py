"""The grid of GPU hosts by rail, in which a bad host is a row and a bad leaf is a column."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from sitesweep.catalog.entries import Severity
from sitesweep.inputs.groups import distinct, grouped
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.site.card import Card, CardPort
from sitesweep.site.fabric import has_gpus, rails
from sitesweep.site.index import subject_name
from sitesweep.site.server import Server
from sitesweep.site.value import value_of

MOST_UNFOLDED = 32
_STATES = (*get_args(Severity), "accepted", "unknown", "absent", "pass")
_OF_LEAF = {"roce-switch": "leaf RoCE", "adaptive-routing": "routing"}
"""The rules that can fail for a whole leaf, and so for every rail on it."""
_WORDS = _OF_LEAF | {
    "link-down": "down",
    "link-speed": "slow",
    "link-flaps": "flaps",
    "link-errors": "errors",
    "link-mtu": "MTU",
    "optic-levels": "optic",
    "card-errors": "card errors",
    "rail-alignment": "wrong leaf",
    "cabling-plan": "not as planned",
    "roce-end-to-end": "RoCE",
    "roce-loss": "RoCE loss",
    "pcie-link": "PCIe",
    "pcie-acs": "ACS",
    "odd-one-out": "differs",
    "server-log": "iDRAC log",
    "server-health": "hardware",
    "clock-sync": "clock",
}


@dataclass(frozen=True, slots=True)
class Square:
    state: str
    """A severity; or accepted, unknown, absent or pass."""
    words: str
    leaf: str = ""
    port: str = ""
    finding: Finding | None = None
    """The worst of those that fail there."""


@dataclass(frozen=True, slots=True)
class Row:
    hosts: list[str]
    squares: list[Square]
    """The host's own, then one for each rail."""


@dataclass(frozen=True, slots=True)
class Grid:
    rails: int
    rows: list[Row]
    is_folded: bool
    """Hosts that look alike share a row, and the worst come first."""

    @property
    def states(self) -> set[str]:
        return {square.state for row in self.rows for square in row.squares}


def grid_of(assessment: Assessment) -> Grid | None:
    """None where no GPU host that was read has two rails."""
    hosts = [s for s in assessment.site.servers if has_gpus(s) and not s.planned]
    places = dict(_rail_places(hosts))
    width = max(map(len, places.values()), default=0)
    if width < 2:
        return None
    squares = _Squares(assessment)
    rows = [Row([host.name], squares.of_host(host, places[host], width)) for host in hosts]
    if len(rows) <= MOST_UNFOLDED:
        return Grid(width, rows, is_folded=False)
    folded = map(_folded, grouped(rows, _looks).values())
    return Grid(width, sorted(folded, key=_worst), is_folded=True)


def _rail_places(hosts: list[Server]) -> Iterator[tuple[Server, list[Card | None]]]:
    """Each host's rails in PCI order. One that lost a card keeps the columns of its model."""
    for like in grouped(hosts, lambda host: value_of(host.model)).values():
        cards = {host: {c.name: c for c in rails(host) if c.seen_by_host} for host in like}
        layouts = Counter(tuple(sorted(own)) for own in cards.values() if own)
        usual = max(layouts, key=lambda names: (layouts[names], len(names)), default=())
        for host, own in cards.items():
            names = usual if own.keys() <= set(usual) else sorted(own)
            yield host, [own.get(name) for name in names]


class _Squares:
    def __init__(self, assessment: Assessment) -> None:
        self._catalog, self._cables = assessment.catalog, assessment.site.cables
        self._unread = {row.name for row in assessment.devices if row.status == "unread"}
        self._failing: dict[str, dict[str | None, list[Finding]]] = defaultdict(dict)
        """By device, then by part. None stands for the whole device."""
        for finding in assessment.findings:
            if finding.outcome == "fail" and finding.area == "health":
                parts = grouped(finding.subjects, lambda part: part.device)
                for device in finding.devices:
                    names: list[str | None] = [part.name for part in parts.get(device, ())]
                    for name in names or [None]:
                        self._failing[device].setdefault(name, []).append(finding)

    def of_host(self, host: Server, cards: Sequence[Card | None], width: int) -> list[Square]:
        is_unread = host.name in self._unread or not host.has_host
        lost = Square("absent", "no card")
        if is_unread or host.cards_unread:
            lost = Square("unknown", "not read")
        own = dict(self._failing.get(host.name, {}))
        squares = [self._of_rail(card, own) if card else lost for card in cards]
        squares += [lost] * (width - len(cards))
        rest = self._failed([finding for findings in own.values() for finding in findings])
        return [rest or (lost if is_unread else Square("absent", "none found")), *squares]

    def _of_rail(self, card: Card, own: dict[str | None, list[Finding]]) -> Square:
        """A rail's square. Its findings are taken out of `own`."""
        slot = subject_name(card.name)
        ports = [*card.ports, *(p for p in card.device.bare_ports if subject_name(p.name) == slot)]
        leaves = distinct(filter(None, map(self._leaf_of, ports)))
        findings = [f for part in (card, *ports) for f in own.pop(part.name, ())]
        of_leaves = (f for leaf in leaves for f in self._failing.get(leaf, {}).get(None, ()))
        findings += [finding for finding in of_leaves if finding.rule in _OF_LEAF]
        square = self._failed(findings) or _by_state(ports)
        return replace(square, leaf=", ".join(leaves), port=", ".join(p.name for p in ports))

    def _leaf_of(self, port: CardPort) -> str | None:
        cable = self._cables.of.get(port)
        if cable and cable.link:
            return cable.link.switch
        return next((heard.value.name for heard in port.neighbours), None)

    def _failed(self, findings: list[Finding]) -> Square | None:
        if not findings:
            return None
        findings.sort(key=lambda finding: _STATES.index(_state(finding)))
        words = ", ".join(distinct(map(self._word, findings)))
        return Square(_state(findings[0]), words, finding=findings[0])

    def _word(self, finding: Finding) -> str:
        if finding.rule.startswith("gpu-"):
            return "GPU"
        return _WORDS.get(finding.rule) or self._catalog.rules[finding.rule].checks


def _state(finding: Finding) -> str:
    return "accepted" if finding.accepted else finding.severity


def _by_state(ports: list[CardPort]) -> Square:
    states = [value_of(port.up) for port in ports]
    if not states or None in states:
        return Square("unknown", "not read")
    if not any(states):
        return Square("absent", "no link")
    return Square("pass", "up" if all(states) else f"{states.count(True)} of {len(states)} up")


def _looks(row: Row) -> tuple[tuple[str, str, str], ...]:
    return tuple((s.state, s.words, s.leaf if s.finding else "") for s in row.squares)


def _folded(rows: list[Row]) -> Row:
    squares = [
        like[0] if len({square.leaf for square in like}) == 1 else replace(like[0], leaf="")
        for like in zip(*(row.squares for row in rows), strict=True)
    ]
    return Row([host for row in rows for host in row.hosts], squares)


def _worst(row: Row) -> list[int]:
    return sorted(_STATES.index(square.state) for square in row.squares)
