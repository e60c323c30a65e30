"""Read LLDP neighbours from lldpd (text and JSON) and from Dell's OS10 and OS9."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.network import Neighbour, mac_address
from sitesweep.parsers.json_text import Json, from_json
from sitesweep.parsers.labels import Block, blocks, value_or_none
from sitesweep.parsers.switch import PortNamer
from sitesweep.parsers.tables import table, uncut

_LABELLED = re.compile(r"[\w ]{1,20}:")
_ID_TYPE = re.compile(r"^(?:mac|ifname|ifalias|local|ip|unhandled) ")


def neighbour(
    line: int,
    port: str,
    *,
    name: str | None = None,
    chassis_id: str | None = None,
    port_id: str | None = None,
    port_description: str | None = None,
    description: str | None = None,
    address: str | None = None,
    is_switch: bool | None = None,
    description_line: int | None = None,
) -> Neighbour:
    """Make a Neighbour from what was announced, whichever tool printed it."""
    port_id, port_description = value_or_none(port_id), value_or_none(port_description)
    description = value_or_none(" ".join((description or "").split()))
    if port_mac := mac_address(port_id):
        # lldpd on a host sends the MAC as the id, and the interface's name as the description.
        port_id = port_description if " " not in (port_description or "") else None
    return Neighbour(
        line=line,
        lines={"description": description_line} if description and description_line else None,
        port=port,
        name=value_or_none(name),
        chassis_mac=mac_address(chassis_id),
        remote_port=port_id,
        port_mac=port_mac,
        port_description=port_description,
        description=description,
        address=value_or_none(address),
        is_switch=is_switch,
    )


def neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    """Read `lldpctl`, as text or as JSON."""
    if '"lldp"' in text and "via:" not in text:
        yield from _lldpctl_json(text)
        return
    found, lines = blocks("lldpctl.textfsm", text), text.rstrip().split("\n")
    yield from (_from_lldpctl(block, lines) for block in found if block.heading)
    if not found or not (found[-1].heading or "TITLE" in found[-1]):
        return
    last = found[-1]
    # An empty list is whole only if its rule is the last line.
    if not any(last.heading or line == len(lines) for line, _ in last.every("RULE")):
        yield Problem("the list has no closing rule: cut short?", Trouble.CUT_SHORT, len(lines))
    elif not last.heading:
        yield NoneFound(line=last.line_of("TITLE"), what="LLDP neighbours")


def _from_lldpctl(block: Block, lines: list[str]) -> Neighbour | Problem:
    if "PortID" not in block:
        reason = f"the neighbour on {block.heading} is incomplete"
        return Problem(reason, Trouble.CUT_SHORT, block.line)
    # LLDP-MED lists capabilities too, with yes and no.
    listed = (text.lower() for _, text in block.every("Capability"))
    capabilities = [text for text in listed if text.endswith(("on", "off"))]
    return neighbour(
        block.line,
        block.heading,
        name=block.text("SysName"),
        chassis_id=_ID_TYPE.sub("", block.text("ChassisID")),
        port_id=_ID_TYPE.sub("", block.text("PortID")),
        port_description=block.text("PortDescr"),
        description=_lldpctl_description(block, lines),
        description_line=block.line_of("SysDescr"),
        address=block.text("MgmtIP"),
        is_switch="bridge, on" in capabilities if capabilities else None,
    )


def _lldpctl_description(block: Block, lines: list[str]) -> str:
    """Join the description's lines. An unknown label that lines up with SysDescr is not one."""

    def indent(line: int) -> int:
        return len(lines[line - 1]) - len(lines[line - 1].lstrip())

    margin, depth = indent(block.line), indent(block.line_of("SysDescr"))
    more = (
        text
        for line, text in block.every("MORE")
        if not (indent(line) == depth > margin and _LABELLED.match(text))
    )
    return " ".join([block.text("SysDescr"), *more])


@from_json
def _lldpctl_json(root: Json) -> Iterator[Neighbour | NoneFound | Problem]:
    """Read `-f json`, where a list of one is not a list, and `-f json0`, where all are lists."""
    lldp = _first(root["lldp"])
    if isinstance(lldp.value, dict) and not lldp["interface"].value:
        yield NoneFound(line=lldp.line, what="LLDP neighbours")
    for entry in _each(lldp["interface"]):
        named = entry["name"].text
        for port, heard in [(named, entry)] if named else entry.members():
            if heard["chassis"] or heard["port"]:
                yield _json_neighbour(port, heard)
            else:
                yield Problem(f"the neighbour on {port[:40]} was not recognised", line=heard.line)


def _json_neighbour(port: str, heard: Json) -> Neighbour:
    chassis, far_port = _first(heard["chassis"]), _first(heard["port"])
    name = _text(chassis["name"])
    if not _text(chassis["id"]):
        # The system name is the key, when there is one.
        name, chassis = next(chassis.members(), (name, chassis))
    enabled = {c["type"].text: c["enabled"].value for c in _each(chassis["capability"])}
    return neighbour(
        heard.line,
        port,
        name=name,
        chassis_id=_text(chassis["id"]),
        port_id=_text(far_port["id"]),
        port_description=_text(far_port["descr"]),
        description=_text(chassis["descr"]),
        description_line=chassis["descr"].line,
        address=_text(chassis["mgmt-ip"]),
        is_switch=enabled.get("Bridge") in (True, "on") if enabled else None,
    )


def _each(part: Json) -> list[Json]:
    return list(part) if isinstance(part.value, list) else [part] if part else []


def _first(part: Json) -> Json:
    return part[0] if isinstance(part.value, list) else part


def _text(part: Json) -> str | None:
    return _first(part).text or _first(part)["value"].text


def dell_detail(text: str, port_name: PortNamer) -> Iterator[Neighbour | NoneFound | Problem]:
    """Read `show lldp neighbors detail`, which OS10 and OS9 print alike."""
    found = blocks("dell_lldp_detail.textfsm", text)
    for block in (block for block in found if block.heading):
        if port := port_name(block.text("Local Port ID")):
            yield _from_dell(block, port)
        elif "RULE" in block:
            yield Problem("a neighbour's local port was not recognised", line=block.line_of("RULE"))
    if not found:
        return
    last = found[-1]
    if last.heading and "RULE" not in last:
        yield Problem("the last neighbour has no closing rule: cut short?", Trouble.CUT_SHORT)
    # OS9 counts each interface's neighbours.
    counts = {count for _, count in last.every("COUNT")}
    if not last.heading and counts and counts <= {"0", "no"}:
        yield NoneFound(line=last.line_of("COUNT"), what="LLDP neighbours")


def dell_brief(text: str, port_name: PortNamer) -> Iterator[Neighbour | NoneFound | Problem]:
    """Read `show lldp neighbors` by position, since its cells may be blank or hold spaces."""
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


def _from_dell(block: Block, port: str) -> Neighbour:
    """Make one Neighbour. A value that a cut could have changed is used only if its end is seen."""
    description = [block.text("Remote System Desc"), *(text for _, text in block.every("MORE"))]
    enabled, whole = block.text("Enabled System Capabilities"), "RULE" in block
    return neighbour(
        block.line_of("Local Port ID"),
        port,
        name=block.text("Remote System Name"),
        chassis_id=block.text("Remote Chassis ID"),
        port_id=block.text("Remote Port ID"),
        port_description=block.text("Remote Port Description"),
        description=" ".join(description) if "AFTER_DESCRIPTION" in block else None,
        description_line=block.line_of("Remote System Desc"),
        address=block.text("Remote Management Address (IPv4)")
        or (block.text("Remote Management Address (IPv6)") if whole else None),
        is_switch="Bridge" in enabled if enabled and whole else None,
    )
