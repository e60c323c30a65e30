"""Card families, and the ways to tell one: PCI id, firmware major or name."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from sitesweep.inputs.yaml_file import parse_yaml
from sitesweep.parsers.versions import Firmware

# A BlueField's name also holds that of the ConnectX inside it, so it is tried first.
_BLUEFIELD = re.compile(r"(bluefield)(?:[- ]?([0-9]))?")
_CONNECTX = re.compile(r"(connectx)[- ]?([0-9]{1,2})(?:[- ]?([ld]x)\b)?")


@dataclass(frozen=True, slots=True)
class Family:
    id: str
    title: str
    firmware_major: int | None
    pci_ids: tuple[str, ...]

    @property
    def is_bluefield(self) -> bool:
        return self.id.startswith("bluefield")


@cache
def _table() -> Any:
    text = files("sitesweep.collectors").joinpath("card_families.yaml").read_text("utf-8")
    return parse_yaml(text, "card_families.yaml").data


@cache
def families() -> dict[str, Family]:
    return {
        name: Family(name, row["title"], int(major) if major else None, tuple(row["pci_ids"]))
        for name, row in _table()["families"].items()
        for major in [row.get("firmware_major")]
    }


def is_virtual_function(pci_id: str | None) -> bool:
    return pci_id in _table()["virtual_function_ids"]


@lru_cache(maxsize=256)
def family_of_pci_id(pci_id: str | None) -> Family | None:
    return next((family for family in families().values() if pci_id in family.pci_ids), None)


def family_of_firmware(version: Firmware | None) -> Family | None:
    fitting = (f for f in families().values() if version and f.firmware_major == version.major)
    return next(fitting, None)


def family_named_in(text: str | None) -> Family | None:
    text = (text or "").lower()
    match = _BLUEFIELD.search(text) or _CONNECTX.search(text)
    return families().get("-".join(filter(None, match.groups()))) if match else None
