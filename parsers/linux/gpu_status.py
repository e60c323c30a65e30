"""Read `nvidia-smi -q`, as text or as XML. Both are one tree, with different names."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.facts.gpu import GpuStatus, driver_failures
from sitesweep.parsers.facts.host import ANY_ADDRESS, pci_address
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.linux.narrowing import keep_lines
from sitesweep.parsers.text import numbered

_GPU = "gpu"
_GPU_HEADING = re.compile(f"GPU ({ANY_ADDRESS})")
_TAG = re.compile(r'<(/?)(\w+)(?: id="([^"<>]*)")?>(?:([^<>]*)</\2>)?')
_YES, _NO = ("Yes", "Active", "Enabled"), ("No", "Not Active", "Disabled")


def _flag(text: str) -> bool | None:
    return text in _YES if text in _YES + _NO else None


def _number(text: str) -> int | None:
    match = re.fullmatch("([0-9]{1,20})x?", text)
    return int(match[1]) if match else None


def _word(text: str) -> str | None:
    return None if text == "N/A" else text


def _reason(label: str, tag: str) -> list[str]:
    """The places of a reason for low clocks. Older drivers say `throttle` for `event`."""
    return [
        place
        for word in ("Event", "Throttle")
        for place in (
            f"Clocks {word} Reasons/{label}",
            f"HW Slowdown/{label}",
            f"clocks_{word.lower()}_reasons/clocks_{word.lower()}_reason_{tag}",
        )
    ]


# Each field's type, and its places as `section/key`. A key such as Pending is in many sections.
_FIELDS: dict[str, tuple[Callable[[str], object], *tuple[str, ...]]] = {
    "vbios": (_word, "gpu/VBIOS Version", "gpu/vbios_version"),
    "persistence": (_flag, "gpu/Persistence Mode", "gpu/persistence_mode"),
    "mig": (_flag, "MIG Mode/Current", "mig_mode/current_mig"),
    "virtualization": (
        _word,
        "GPU Virtualization Mode/Virtualization Mode",
        "gpu_virtualization_mode/virtualization_mode",
    ),
    "recovery_action": (_word, "gpu/GPU Recovery Action", "gpu/gpu_recovery_action"),
    "reset_required": (_flag, "GPU Reset Status/Reset Required", "gpu_reset_status/reset_required"),
    "remap_pending": (_flag, "Remapped Rows/Pending", "remapped_rows/remapped_row_pending"),
    "remap_failed": (
        _flag,
        "Remapped Rows/Remapping Failure Occurred",
        "remapped_rows/remapped_row_failure",
    ),
    "sram_threshold_exceeded": (
        _flag,
        "Aggregate/SRAM Threshold Exceeded",
        "aggregate/sram_threshold_exceeded",
    ),
    "dram_errors": (_number, "Volatile/DRAM Uncorrectable", "volatile/dram_uncorrectable"),
    "sram_errors": (
        _number,
        *("Volatile/SRAM Uncorrectable", "volatile/sram_uncorrectable"),
        *("Volatile/SRAM Uncorrectable SEC-DED", "volatile/sram_uncorrectable_secded"),
    ),
    "sram_parity_errors": (
        _number,
        "Volatile/SRAM Uncorrectable Parity",
        "volatile/sram_uncorrectable_parity",
    ),
    "fabric_state": (str, "Fabric/State", "fabric/state"),
    "fabric_status": (str, "Fabric/Status", "fabric/status"),
    "performance_state": (_word, "gpu/Performance State", "gpu/performance_state"),
    "idle": (_flag, *_reason("Idle", "gpu_idle")),
    "hardware_slowdown": (_flag, *_reason("HW Slowdown", "hw_slowdown")),
    "hardware_thermal": (_flag, *_reason("HW Thermal Slowdown", "hw_thermal_slowdown")),
    "software_thermal": (_flag, *_reason("SW Thermal Slowdown", "sw_thermal_slowdown")),
    "power_brake": (_flag, *_reason("HW Power Brake Slowdown", "hw_power_brake_slowdown")),
    "generation": (_number, "PCIe Generation/Current", "pcie_gen/current_link_gen"),
    "max_generation": (_number, "PCIe Generation/Max", "pcie_gen/max_link_gen"),
    "width": (_number, "Link Width/Current", "link_widths/current_link_width"),
    "max_width": (_number, "Link Width/Max", "link_widths/max_link_width"),
    "replays": (_number, "PCI/Replays Since Reset", "pci/replay_counter"),
}
_FIELD_AT = {place: field for field, (_, *places) in _FIELDS.items() for place in places}
_SECTIONS = {place.partition("/")[0] for place in _FIELD_AT}
_KEYS = _SECTIONS | {place.partition("/")[2] for place in _FIELD_AT}


class _Node(NamedTuple):
    line: int
    section: str
    key: str
    value: str
    """Empty for a section's start or end, but the PCI address for the start of a GPU."""

    @property
    def field(self) -> str | None:
        return _FIELD_AT.get(f"{self.section}/{self.key}") if self.value else None


def status(text: str) -> Iterator[GpuStatus | Problem]:
    gpus: list[dict[str, Any]] = []
    for node in _nodes(text):
        if node.key == _GPU and node.value:
            gpus.append({"line": node.line, "lines": {}, "pci": pci_address(node.value)})
        elif (field := node.field) and (value := _FIELDS[field][0](node.value)) is not None:
            gpus = gpus or [{"line": node.line, "lines": {}}]
            gpus[-1][field], gpus[-1]["lines"][field] = value, node.line
    yield from map(GpuStatus.model_validate, gpus)
    for number, line in driver_failures(text):
        yield Problem(line.strip()[:LONGEST_QUOTE], Trouble.DEVICE_ERROR, number)


def _judged_lines(text: str) -> set[int]:
    return {node.line for node in _nodes(text) if node.field or node.key in _SECTIONS}


keep_judged = keep_lines(_judged_lines)


def _nodes(text: str) -> Iterator[_Node]:
    is_xml = "<" in text and re.search(r"^[ \t]*<\w+[ >]|<gpu id=", text, re.M)
    return _elements(text) if is_xml else _labels(text)


def _labels(text: str) -> Iterator[_Node]:
    sections: list[tuple[int, str]] = []
    for number, line in numbered(text):
        if not (said := line.lstrip()):
            continue
        indent = len(line) - len(said)
        while sections and sections[-1][0] >= indent:
            sections.pop()
        key, _, value = said.partition(":")
        key = key.rstrip()
        if key.startswith("GPU ") and (gpu := _GPU_HEADING.fullmatch(said.rstrip())):
            key, value = _GPU, gpu[1]
        if key in _KEYS:
            yield _Node(number, sections[-1][1] if sections else "", key, value.strip())
        sections.append((indent, key))


def _elements(text: str) -> Iterator[_Node]:
    """Walk the XML tag by tag. An XML library would refuse a paste that is cut short."""
    sections: list[str] = []
    for number, line in numbered(text):
        for tag in _TAG.finditer(line):
            ends, name, address, value = tag.groups()
            if ends:
                del sections[-1:]
            yield _Node(number, "".join(sections[-1:]), name, (address or value or "").strip())
            if not ends and value is None:
                sections.append(name)
