"""The version table in a terminal."""

from sitesweep.reports.digest import Digest
from sitesweep.reports.folding import VersionGroup
from sitesweep.reports.terminal.screen import Screen
from sitesweep.reports.wording import plain, some
from sitesweep.rules.assessment import MISMATCHES

_COLUMNS = ("status", "component", "devices", "found", "expected")
_STYLES = dict.fromkeys(MISMATCHES, "bold red") | {
    "undecided": "bold yellow",
    "unreadable": "bold yellow",
    "match": "green",
}
_LONGEST_ALIGNED = (10, 26, 24, 30, 18)
_LONGEST_IN_80_COLUMNS = (10, 22, 18, 11, 11)
_NOTE_INDENT = 2
_MOST_REASONS = 6


def print_versions(screen: Screen, digest: Digest) -> None:
    if not digest.versions:
        return
    screen.heading("Versions")
    lines = [(group, _cells(digest, group)) for group in digest.versions]
    for longest in (_LONGEST_ALIGNED, _LONGEST_IN_80_COLUMNS):
        if widths := screen.columns([_COLUMNS, *(_aligned_part(c, longest) for _, c in lines)]):
            break
    if widths:
        screen.row([(column, "dim") for column in _COLUMNS], widths)
    for group, cells in lines:
        status, component, who, found, expected = cells
        style = _STYLES.get(group.first.status, "dim")
        if widths and _aligned_part(cells, longest) == list(cells):
            screen.row([(status, style), *((cell, "") for cell in cells[1:])], widths)
        else:
            result = f": {found}" if group.first.found else ""
            result += f", expected {expected}" if group.first.expected else ""
            label = status.ljust(widths[0] + 1) if widths else status
            screen.say((label, style), f" {component} on {who}{result}", hang=_NOTE_INDENT)
        _print_notes(screen, group, widths[0] + 2 if widths else _NOTE_INDENT)


def _cells(digest: Digest, group: VersionGroup) -> tuple[str, str, str, str, str]:
    row, who, names = group.first, digest.who(group), ", ".join(group.devices[:4])
    if len(group.rows) == len(group.devices) == 2 and len(names) <= _LONGEST_ALIGNED[2]:
        who = names
    return plain(row.status), row.title, who, row.found or "-", row.expected or "-"


def _aligned_part(cells: tuple[str, ...], longest: tuple[int, ...]) -> list[str]:
    """The cells that set the columns' widths. A very long one is left out, to spare the table."""
    return [c if len(c) <= most else "" for c, most in zip(cells, longest, strict=True)]


def _print_notes(screen: Screen, group: VersionGroup, indent: int) -> None:
    row = group.first
    if row.status in (*MISMATCHES, "undecided") and len(group.devices) > 1:
        names = some(group.devices, 6)
        if len(group.rows) > 2 or len(names) > _LONGEST_ALIGNED[2]:
            screen.say((names, "dim"), indent=indent)
    if row.status in (*MISMATCHES, "undecided", "match"):
        for alike in group.reasons[:_MOST_REASONS]:
            whose = "" if len(alike.rows) == len(group.rows) else f"{some(alike.devices)}: "
            screen.say((f"{whose}{alike.first.reason}", "dim"), indent=indent)
    if row.basis in ("supplied", "second-hand", "inferred") and row.status in MISMATCHES:
        screen.say((f"this value is {plain(row.basis or '')}", "dim"), indent=indent)
    if row.accepted:
        screen.say(("accepted by a recorded decision", "dim"), indent=indent)
    if row.owner:
        screen.say(("Call: ", "dim"), row.owner, indent=indent, hang=2)
