"""Read a module's temperature and light, and its own warning limits, from ethtool, NVUE and EOS."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.facts.links import OpticLevel, Quantity, decimal, measured
from sitesweep.parsers.json_text import Json, from_json
from sitesweep.parsers.labels import Block, one_block
from sitesweep.parsers.text import numbered

_SENSORS = "module with sensors"
# The label of each quantity's limits, then those of its values.
_ETHTOOL: dict[Quantity, tuple[str, ...]] = {
    "temperature": ("Module temperature", "Module temperature"),
    "receive power": (
        "Laser rx power",
        "Rcvr signal avg optical power",
        "Receiver signal average optical power",
    ),
    "transmit power": ("Laser output power", "Laser output power", "Transmit avg optical power"),
}
_NVUE: dict[str, Quantity] = {
    "temperature": "temperature",
    "rx-power": "receive power",
    "tx-power": "transmit power",
}
_EOS: dict[str, Quantity] = {
    "Temperature": "temperature",
    "Rx Power": "receive power",
    "Tx Power": "transmit power",
}
_EOS_TITLE = re.compile(r"\s*(\S+(?: \S+)?) +Threshold ")


def from_ethtool(text: str) -> Iterator[OpticLevel]:
    block = one_block("linux/ethtool_levels.textfsm", text)
    for quantity, (limit, *labels) in _ETHTOOL.items():
        lanes = [(line, measured(said)) for label in labels for line, said in block.every(label)]
        low, high = (measured(block[f"{limit} {end} warning threshold"]) for end in ("low", "high"))
        yield from level(None, quantity, lanes, low, high)


@from_json
def from_nvue_json(root: Json) -> Iterator[OpticLevel | NoneFound]:
    """Read every port's module. A copper cable has no sensors."""
    for port, module in root.members():
        groups: defaultdict[str, Block] = defaultdict(Block)
        for holder in (module, *(channel for _, channel in module["channel"].members())):
            for group in _NVUE:
                _add_members(groups[group], holder[group])
        yield from _nvue_levels(port, groups)
    cables = [module["cable-type"].text or "" for _, module in root.members()]
    if root.value == {} or (cables and all("copper" in cable.lower() for cable in cables)):
        yield NoneFound(what=_SENSORS, line=root.line)


def from_nvue_text(text: str) -> Iterator[OpticLevel]:
    """Read the module of the port that the command line names."""
    groups: defaultdict[str, Block] = defaultdict(Block)
    group = ""
    for number, line in numbered(text):
        label, _, value = (part.strip() for part in line.partition(":"))
        if value:
            groups[group].add(number, {"LABEL": label, "VALUE": value})
        elif label:
            group = label
    return _nvue_levels(None, groups)


def from_eos(text: str) -> Iterator[OpticLevel]:
    """Read one table for each quantity. Its last columns are the limits: alarm, then warning."""
    quantity = None
    for number, line in numbered(text):
        words = line.split()
        if title := _EOS_TITLE.match(line):
            quantity = _EOS.get(title[1])
        elif quantity and len(words) >= 6 and re.fullmatch(r"Et[0-9/]+", words[0]):
            port, lanes = f"Ethernet{words[0][2:]}", [(number, decimal(words[1]))]
            yield from level(port, quantity, lanes, decimal(words[-1]), decimal(words[-3]))


def _add_members(block: Block, group: Json) -> None:
    for label, value in group.members():
        block.add(value.line, {"LABEL": label, "VALUE": value.text or ""})


def _nvue_levels(port: str | None, groups: defaultdict[str, Block]) -> Iterator[OpticLevel]:
    for group, quantity in _NVUE.items():
        block = groups[group]
        lanes = [(line, measured(said)) for line, said in block.every(group.split("-")[-1])]
        low, high = (measured(block[f"{end}-warning-threshold"]) for end in ("low", "high"))
        yield from level(port, quantity, lanes, low, high)


def level(
    port: str | None,
    quantity: Quantity,
    lanes: Sequence[tuple[int, float | None]],
    low: float | None,
    high: float | None,
) -> Iterator[OpticLevel]:
    """Make an OpticLevel from each lane's line and value, if the module has that sensor."""
    values = tuple(value for _, value in lanes if value is not None)
    # A module with no sensor reports zero for both limits.
    if values and low is not None and high is not None and low < high:
        line = lanes[0][0]
        yield OpticLevel(port=port, quantity=quantity, values=values, low=low, high=high, line=line)
