"""`lldpctl -f json`, whose shape changes with the number of things, and `json0`, all lists."""

from collections.abc import Iterator

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.json_text import Json, read_json
from sitesweep.parsers.network import Neighbour


def json_neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    root = read_json(text)
    if isinstance(root, Problem):
        yield root
        return
    lldp = _first(root["lldp"])
    if isinstance(lldp.value, dict) and not lldp["interface"].value:
        yield NoneFound(line=lldp.line, what="LLDP neighbours")
    for entry in _each(lldp["interface"]):
        named = entry["name"].text
        for port, heard in [(named, entry)] if named else entry.members():
            if heard["chassis"] or heard["port"]:
                yield _neighbour(port, heard)
            else:
                yield Problem(f"the neighbour on {port[:40]} was not recognised", line=heard.line)


def _neighbour(port: str, heard: Json) -> Neighbour:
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
