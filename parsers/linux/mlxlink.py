"""Read a port's state, counters and module from mlxlink, as text or JSON."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Fact, Problem, Trouble
from sitesweep.parsers.facts.links import (
    OpticLevel,
    PhysicalLink,
    PortCounters,
    Quantity,
    decimal,
    fec_mode,
)
from sitesweep.parsers.facts.network import speed_mbps, whole_number
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.json_text import read_json
from sitesweep.parsers.labels import Block, one_block
from sitesweep.parsers.optic_levels import level

_LANE_MBPS = {"IB-EDR": 25_000, "IB-HDR": 50_000, "IB-NDR": 100_000, "IB-XDR": 200_000}
_LEVELS: dict[str, Quantity] = {
    "Temperature [C]": "temperature",
    "Rx Power Current [dBm]": "receive power",
    "Tx Power Current [dBm]": "transmit power",
}
_COUNTERS = {
    "minutes": ("Time Since Last Clear [Min]", decimal),
    "link_downs": ("Link Down Counter", whole_number),
    "uncorrected": ("Effective Physical Errors", whole_number),
    "effective_ber": ("Effective Physical BER", decimal),
    "raw_ber": ("Raw Physical BER", decimal),
}
_RANGED = re.compile(r"(\S+) \[(-?[0-9.]{1,9}?)\.\.(-?[0-9.]{1,9})\]")


def port(text: str) -> Iterator[Fact | Problem]:
    is_json = re.search(r"^[ \t]*\{", text, re.M)
    block = _from_json(text) if is_json else one_block("linux/mlxlink.textfsm", text)
    if isinstance(block, Problem):
        yield block
    elif block["State"] and "Speed" in block:  # The state is whole if a line follows it.
        yield _link(block)
        yield from _levels(block)
        counted = {field: read(block[label]) for field, (label, read) in _COUNTERS.items()}
        if any(value is not None for value in counted.values()):
            lines = block.lines(**{field: label for field, (label, _) in _COUNTERS.items()})
            yield PortCounters.model_validate(
                counted | {"line": min(lines.values()), "lines": lines}
            )


def _from_json(text: str) -> Block | Problem:
    root, block = read_json(text), Block()
    if isinstance(root, Problem):
        return root
    status = root["status"]
    if status["code"].value:
        said = (status["message"].text or "").strip()[:LONGEST_QUOTE]
        reason = f"the device reported an error: {said}"
        failure = Problem(reason, Trouble.DEVICE_ERROR, status["message"].line)
        if not root.at("result", "output", "Operational Info"):
            return failure
    for _, section in root.at("result", "output").members():
        for label, value in section.members():
            if value.text:
                block.add(value.line, {"LABEL": label, "VALUE": value.text})
    return block


def _link(block: Block) -> PhysicalLink:
    speed, lanes = block["Speed"] or "", whole_number(block.text("Width").removesuffix("x"))
    is_troubled = block["Status Opcode"] not in (None, "0")
    return PhysicalLink(
        up=block["State"] == "Active",
        speed_mbps=speed_mbps(speed) or _LANE_MBPS.get(speed, 0) * (lanes or 0) or None,
        fec=fec_mode(block["FEC"]),
        advice=block.text("Recommendation").rstrip(".") or None if is_troubled else None,
        line=block.line_of("State"),
        lines=block.lines(speed_mbps="Speed", fec="FEC", advice="Recommendation"),
    )


def _levels(block: Block) -> Iterator[OpticLevel]:
    for label, quantity in _LEVELS.items():
        if found := _RANGED.fullmatch(block.text(label)):
            lanes = [(block.line_of(label), decimal(lane)) for lane in found[1].split(",")]
            yield from level(None, quantity, lanes, decimal(found[2]), decimal(found[3]))
