"""Read PCIe links and bridges, from sysfs or a verbose lspci."""

import re
from collections.abc import Iterator
from typing import Any

from sitesweep.parsers.fact import Fact, NoneFound
from sitesweep.parsers.facts.gpu import PciBridge, PciLink
from sitesweep.parsers.facts.host import ANY_ADDRESS, PciFunction, pci_address
from sitesweep.parsers.linux import pci
from sitesweep.parsers.linux.narrowing import keep_lines
from sitesweep.parsers.templates import matching_lines, records
from sitesweep.parsers.text import numbered

_VERBOSE = "linux/lspci_verbose.textfsm"
_FILE = re.compile(rf"\s*(/sys/\S{{1,400}}/{ANY_ADDRESS})/(\w+):(\S+)")
_FIELDS = {
    "current_link_speed": "speed",
    "current_link_width": "width",
    "max_link_speed": "max_speed",
    "max_link_width": "max_width",
}
_NVIDIA = ("0x10de", "0x15b3")
_KINDS = {"gpu": "gpu", "physical": "card"}
# A link that is down, or a virtual function's, reads as Unknown, 0 or 255.
_WIDTH, _SPEED = "[1248]|12|16|32", r"[1-9][0-9]{0,2}(?:\.[0-9])?"


def sysfs_links(text: str) -> Iterator[PciLink]:
    found: dict[str, dict[str, Any]] = {}
    for number, path, name, value in _files(text):
        if (field := _FIELDS.get(name)) and _is_value_of(field, value):
            above, own = map(pci_address, path.split("/")[-2:])
            link = found.setdefault(path, {"pci": own, "above": above, "line": number, "lines": {}})
            link[field], link["lines"][field] = value, number
    return map(PciLink.model_validate, found.values())


def _files(text: str) -> Iterator[tuple[int, str, str, str]]:
    for number, line in numbered(text):
        if match := _FILE.match(line):
            yield number, match[1], match[2], match[3]


def _is_value_of(field: str, text: str) -> bool:
    return re.fullmatch(_WIDTH if field.endswith("width") else _SPEED, text) is not None


def _on_the_way_to_nvidia(text: str) -> set[int]:
    files = list(_files(text))
    ends = (path for _, path, name, value in files if name == "vendor" and value in _NVIDIA)
    wanted = {folder for path in ends for folder in path.split("/")}
    return {n for n, path, name, _ in files if name in _FIELDS and path.split("/")[-1] in wanted}


def verbose(text: str) -> Iterator[PciLink | PciBridge]:
    """Read `lspci -vv`: the bridges, and the links of bridges, GPUs and NVIDIA's cards."""
    kinds = {function.pci: _KINDS.get(function.kind or "") for function in pci.of_nvidia(text)}
    bridge_to: dict[str, str] = {}
    for address, start, values, lines in _functions(text):
        link = {f: values[f] for f in _FIELDS.values() if _is_value_of(f, values.get(f, ""))}
        if "first_bus" in values:
            bridge_to[f"{address[:-8]}:{values['first_bus']}"] = address
            yield PciBridge(
                pci=address,
                first_bus=int(values["first_bus"], 16),
                last_bus=int(values["last_bus"], 16),
                is_express="max_speed" in values or None,
                acs=values["acs"] == "+" if "acs" in values else None,
                line=lines.get("acs", start),
            )
        if link and (kinds.get(address) or "first_bus" in values):
            place = {
                "pci": address,
                "kind": kinds.get(address),
                "above": bridge_to.get(address[:-5]),
            }
            own = {field: lines[field] for field in link}
            yield PciLink.model_validate({**place, **link, "line": start, "lines": own})


def bridges(text: str) -> Iterator[PciLink | PciBridge | NoneFound]:
    if not text.strip():
        yield NoneFound(what="PCI bridge", line=1)
    yield from verbose(text)


def cards_and_links(text: str) -> Iterator[Fact]:
    """Read lspci's cards. A listing that someone made with -vv shows more of them."""
    cards = list(pci.network_functions(text))
    yield from cards
    if "Lnk" in text and any(pci.of_nvidia(text)):
        yield from verbose(text)
    if "NUMA node: " in text or " number: " in text:
        own = {card.pci for card in cards if isinstance(card, PciFunction)}
        yield from pci.card_details(text, own)


def _functions(text: str) -> list[tuple[str, int, dict[str, str], dict[str, int]]]:
    functions: list[tuple[str, int, dict[str, str], dict[str, int]]] = []
    for line, row in records(_VERBOSE, text):
        if address := pci_address(row["PCI"]):
            functions.append((address, line, {}, {}))
        elif functions:
            said = {name.lower(): value for name, value in row.items() if value}
            functions[-1][2].update(said)
            functions[-1][3].update(dict.fromkeys(said, line))
    return functions


keep_nvidia_links = keep_lines(_on_the_way_to_nvidia)
keep_bridge_lines = keep_lines(lambda text: {line for line, _ in matching_lines(_VERBOSE, text)})
