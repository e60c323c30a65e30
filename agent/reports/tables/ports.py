"""Switch ports and card ports with their optics: those that fail a rule first."""

from collections.abc import Sequence

from sitesweep.parsers.facts.host import Interface
from sitesweep.parsers.facts.links import PortCounters
from sitesweep.parsers.facts.network import Neighbour, Optic, SwitchPort
from sitesweep.reports.tables.table import BLANK, Cell, Cells, Table, cell, cell_or_blank
from sitesweep.reports.wording import speed
from sitesweep.rules.assessment import Assessment
from sitesweep.site.card import CardPort
from sitesweep.site.model import Link
from sitesweep.site.subject import Port
from sitesweep.site.value import Known, Value, value_of

_COLUMNS = (
    "device",
    "port",
    "link",
    "speed",
    "MTU",
    "flaps",
    "errors",
    "neighbour",
    "optic",
    "optic serial",
)
_MARKS = {
    "link-down": ("link", "should be up"),
    "link-speed": ("speed", "too slow"),
    "link-mtu": ("MTU", "does not fit"),
    "link-flaps": ("flaps", "flapping"),
    "link-errors": ("errors", "errors"),
    "optic-levels": ("optic", "outside its limits"),
}


def ports_table(assessment: Assessment, *, idle: bool = True) -> Table:
    """The ports, those with trouble first. `idle` keeps switch ports that are down and empty."""
    site, marks = assessment.site, _marks(assessment)

    def marks_of(port: Port) -> dict[str, str]:
        return marks.get((port.device.name, port.name), {})

    ports: list[Port] = [
        port
        for switch in site.switches
        for port in switch.ports
        if idle or marks_of(port) or value_of(port.up) is not False or _is_filled(port)
    ]
    ports += [port for server in site.servers for card in server.cards for port in card.ports]
    ports.sort(key=lambda port: -len(marks_of(port)))
    links = {(link.switch, link.port): link for link in site.links if link.peer}

    def row_of(port: Port) -> Cells:
        if isinstance(port, CardPort):
            cells = _card_row(port)
        else:
            cells = _switch_row(port, links.get((port.device.name, port.name)))
        notes = map(marks_of(port).get, _COLUMNS)
        return tuple(
            each._replace(note=note, alarming=True) if note and each != BLANK else each
            for each, note in zip(cells, notes, strict=True)
        )

    return Table("Ports", _COLUMNS, ports, row_of)


def _marks(assessment: Assessment) -> dict[tuple[str, str], dict[str, str]]:
    """For each port that fails a rule, the columns to mark, each with its note."""
    marks: dict[tuple[str, str], dict[str, str]] = {}
    for finding in assessment.findings:
        if finding.outcome == "fail" and finding.rule in _MARKS:
            column, note = _MARKS[finding.rule]
            for port in finding.subjects:
                marks.setdefault((port.device, port.name), {})[column] = note
    return marks


def _is_filled(port: Port) -> bool:
    return bool(port.neighbours or port.all(Optic))


def _switch_row(port: Port, link: Link | None) -> Cells:
    row, proof = (
        value_of(port.get(SwitchPort)) or SwitchPort(name=port.name, up=None, line=0),
        port.evidence,
    )
    return (
        Cell(port.device.name),
        Cell(port.name, proof),
        BLANK if row.up is None else Cell(_state(row.up), proof),
        Cell(speed(row.speed_mbps), proof) if row.speed_mbps else BLANK,
        cell_or_blank(row.mtu, proof),
        cell_or_blank(row.flaps, proof),
        cell_or_blank(row.errors, proof),
        _far_end(link) if link else _neighbour(port.neighbours),
        *_optic(next(iter(port.all(Optic)), None)),
    )


def _card_row(port: CardPort) -> Cells:
    proof = port.mac.evidence if port.mac else ()
    return (
        Cell(port.device.name),
        Cell(port.name, proof),
        cell(port.up, _state),
        cell(port.speed_mbps, speed),
        cell_or_blank(value_of(port.get(Interface, "mtu")), proof),
        _counted(port, "carrier_changes"),
        _counted(port, "crc_errors"),
        _neighbour(port.neighbours),
        *_optic(port.optic),
    )


def _counted(port: CardPort, field: str) -> Cell:
    count = port.get(PortCounters, field)
    return cell_or_blank(value_of(count), count.evidence)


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
    return what, cell_or_blank(known.serial, what.evidence) if known else BLANK


def _joined(*words: str | None) -> str:
    return " ".join(filter(None, words))
