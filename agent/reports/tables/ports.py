"""Switch ports and card ports with their optics: flapping or erroring links first."""

from collections.abc import Sequence

from sitesweep.parsers.network import Neighbour, Optic
from sitesweep.reports.tables.table import BLANK, Cell, Row, Table, cell, plain, speed
from sitesweep.site.model import Link, Site
from sitesweep.site.server import CardPort
from sitesweep.site.switch import Port
from sitesweep.site.value import Known, Value, value_of

MANY_FLAPS = 10
"""Ours. Booting either end of a healthy link changes its carrier a few times."""

_COLUMNS = ("device", "port", "link", "speed", "MTU", "flaps", "errors", "neighbour")
_OPTIC_COLUMNS = ("optic", "optic serial")


def ports_table(site: Site, *, idle: bool = True) -> Table:
    """`idle` keeps the switch ports that are down and empty."""
    ports: list[tuple[str, Port | CardPort]] = [
        (switch.name, port)
        for switch in site.switches
        for port in switch.ports
        if idle or not _is_idle(port)
    ]
    ports += [(s.name, port) for s in site.servers for card in s.cards for port in card.ports]
    ports.sort(key=lambda pair: _calmness(pair[1]))
    links = {(link.switch, link.port): link for link in site.links if link.peer}

    def row_of(subject: tuple[str, Port | CardPort]) -> Row:
        device, port = subject
        if isinstance(port, Port):
            return _switch_row(device, port, links.get((device, port.name)))
        return _card_row(device, port)

    return Table("Ports", (*_COLUMNS, *_OPTIC_COLUMNS), ports, row_of)


def troubled_ports(site: Site) -> list[str]:
    """`leaf01 swp3`, the worst first."""
    ports = [(s.name, port) for s in site.switches for port in s.ports if _is_troubled(port)]
    return [f"{name} {port.name}" for name, port in sorted(ports, key=lambda p: _calmness(p[1]))]


def _is_troubled(port: Port) -> bool:
    return bool(port.errors) or (port.flaps or 0) >= MANY_FLAPS


def _is_idle(port: Port) -> bool:
    return port.up is False and not (port.optic or port.neighbours or _is_troubled(port))


def _calmness(port: Port | CardPort) -> tuple[bool, int]:
    if isinstance(port, CardPort):
        return True, 0
    return not _is_troubled(port), -(port.flaps or 0) - (port.errors or 0)


def _switch_row(device: str, port: Port, link: Link | None) -> Row:
    proof = port.evidence
    flapping = (port.flaps or 0) >= MANY_FLAPS
    return (
        Cell(device),
        Cell(port.name, proof),
        BLANK if port.up is None else Cell(_state(port.up), proof),
        Cell(speed(port.speed_mbps), proof) if port.speed_mbps else BLANK,
        plain(port.mtu, proof),
        plain(port.flaps, proof)._replace(note="flapping" if flapping else None, alarming=flapping),
        Cell(port.errors, proof, None, "errors", True)
        if port.errors
        else plain(port.errors, proof),
        _far_end(link) if link else _neighbour(port.neighbours),
        *_optic(port.optic),
    )


def _card_row(device: str, port: CardPort) -> Row:
    proof = port.mac.evidence if port.mac else ()
    return (
        Cell(device),
        Cell(port.name, proof),
        cell(port.up, _state),
        cell(port.speed_mbps, speed),
        plain(port.mtu, proof),
        BLANK,
        BLANK,
        _neighbour(port.neighbours),
        *_optic(port.optic),
    )


def _state(up: bool) -> str:
    return "up" if up else "down"


def _far_end(link: Link) -> Cell:
    return Cell(_joined(link.node or link.peer, link.peer_port), link.evidence)


def _neighbour(neighbours: Sequence[Known[Neighbour]]) -> Cell:
    if not neighbours:
        return BLANK
    names = (_joined(n.value.name or n.value.chassis_mac, n.value.remote_port) for n in neighbours)
    return Cell("; ".join(names), neighbours[0].evidence)


def _optic(optic: Value[Optic] | None) -> tuple[Cell, Cell]:
    known = value_of(optic) if optic else None
    what = cell(optic, lambda each: _joined(each.vendor, each.part_number, each.form))
    return what, plain(known.serial, what.evidence) if known else BLANK


def _joined(*words: str | None) -> str:
    return " ".join(filter(None, words))
