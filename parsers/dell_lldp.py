"""`show lldp neighbors`, in detail and in brief, which OS10 and OS9 print alike."""

import re
from collections.abc import Iterator

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.mac_table import Speller
from sitesweep.parsers.network import Neighbour
from sitesweep.parsers.stated import Stated
from sitesweep.parsers.tables import is_rule, table, uncut
from sitesweep.parsers.text import numbered

# A description runs over lines that have colons of their own, so labels are told by their start.
_LABEL = re.compile(
    r"Remote |Local(?:ly)? |E(?:xisting|nabled) System |MAC PHY|Information valid|Time since"
    r"|Port and Protocol|MED |Dell (?:EMC )?Organization|Unknown ?TLV|Organization"
)
_DESCRIPTION = "Remote System Desc"
_END = "end"


def detail(text: str, port_name: Speller) -> Iterator[Neighbour | NoneFound | Problem]:
    blocks = _blocks(text)
    for block in blocks:
        local = block.get("Local Port ID")
        if local and (port := port_name(local.text)):
            yield _neighbour(block, local.line, port)
        elif _END in block:
            yield Problem("a neighbour's local port was not recognised", line=block[_END].line)
    if blocks and _END not in blocks[-1]:
        yield Problem("the last neighbour has no closing rule: cut short?", Trouble.CUT_SHORT)
    if not blocks:
        yield from _none_counted(text)


def brief(text: str, port_name: Speller) -> Iterator[Neighbour | NoneFound | Problem]:
    found = table(text, "loc portid", "rem host name", "rem port id", "rem chassis id")
    if found is None:
        return
    if not found.rows:
        yield NoneFound(line=found.line, what="LLDP neighbours")
    for line, row in found.rows:
        if (port := port_name(row["loc portid"])) and row["rem chassis id"]:
            name, port_id = uncut(row["rem host name"]), uncut(row["rem port id"])
            yield neighbour(
                line, port, name=name, port_id=port_id, chassis_id=row["rem chassis id"]
            )
        else:
            yield Problem("a row was not recognised", line=line)


def _blocks(text: str) -> list[dict[str, Stated]]:
    """Each neighbour's values. A description counts once something shows where it ends."""
    blocks: list[dict[str, Stated]] = []
    description: list[Stated] = []
    for number, line in numbered(text):
        line = line.strip()
        label, _, value = line.partition(":")
        if not _LABEL.match(line) and not is_rule(line):
            if description:
                description.append(Stated(number, line))
            continue
        if description:
            whole = " ".join(part.text for part in description)
            blocks[-1][_DESCRIPTION], description = Stated(description[0].line, whole), []
        if label == "Remote Chassis ID Subtype":
            blocks.append({})
        if blocks and label == _DESCRIPTION and value.strip() != "Not Advertised":
            description = [Stated(number, value)]
        elif blocks:
            blocks[-1].setdefault(_END if is_rule(line) else label, Stated(number, value.strip()))
    return blocks


def _neighbour(block: dict[str, Stated], line: int, port: str) -> Neighbour:
    said = {label: value.text for label, value in block.items()}
    enabled = said.get("Enabled System Capabilities")
    return neighbour(
        line,
        port,
        name=said.get("Remote System Name"),
        chassis_id=said.get("Remote Chassis ID"),
        port_id=said.get("Remote Port ID"),
        port_description=said.get("Remote Port Description"),
        description=said.get(_DESCRIPTION),
        description_line=block[_DESCRIPTION].line if _DESCRIPTION in block else None,
        address=said.get("Remote Management Address (IPv4)")
        or (said.get("Remote Management Address (IPv6)") if _END in block else None),
        is_switch="Bridge" in enabled if enabled and _END in block else None,
    )


def _none_counted(text: str) -> Iterator[NoneFound]:
    """OS9 counts each interface's neighbours."""
    counts = [
        (number, match[1])
        for number, line in numbered(text)
        if (match := re.match(r"\s*Local Interface .{1,60} has (\w+) neighbor", line))
    ]
    if counts and all(count in ("0", "no") for _, count in counts):
        yield NoneFound(line=counts[0][0], what="LLDP neighbours")
