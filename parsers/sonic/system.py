"""Read a SONiC switch's model and build."""

import re
from collections.abc import Iterator

from sitesweep.parsers.descriptions import Described
from sitesweep.parsers.facts.network import ENTERPRISE_SONIC, SONIC, Chassis, Nos
from sitesweep.parsers.labels import ValueAtLine, first_values
from sitesweep.parsers.switch import chassis

_ENTERPRISE = re.compile(r"\d[\w.]*-(?:Enterprise|Cloud|Edge|Campus|Lite|Premium)")
_MODEL = re.compile(r"(?:Mellanox|Nvidia|ACS|Dell(?:EMC)?|Force10)-([A-Z]{1,3}\d{4}[A-Z]*)\b", re.I)


def release(version: str, product: str = "") -> tuple[str, str]:
    """Return the product and its version. In bash, Enterprise SONiC adds a prefix to it."""
    bare = version.removeprefix("SONiC.").removeprefix("SONiC-OS-")
    if "Enterprise" in product or _ENTERPRISE.match(bare):
        return ENTERPRISE_SONIC, bare
    return SONIC, version


def model_in(sku: str) -> str:
    """Find the model in a SKU: `DellEMC-S5232f-C32` is an S5232F. An unknown SKU stays as it is."""
    match = _MODEL.match(sku)
    return match[1].upper() if match else sku


def lldp_description(text: str) -> Described | None:
    version, sku = (
        re.search(rf"{label}: (\S+)", text) for label in ("SONiC Software Version", "HwSku")
    )
    return Described(*release(version[1]), model_in(sku[1]) if sku else None) if version else None


def identity(text: str) -> Iterator[Nos | Chassis]:
    said = first_values("sonic/identity.textfsm", text)
    sku, named = said.get("SKU"), said.get("PRODUCT")
    # A bare "Software Version" could be any vendor's.
    if build := said.get("VERSION") or (said.get("CLI_VERSION") if sku or named else None):
        product, version = release(build.text, named.text if named else "")
        yield Nos(line=build.line, product=product, version=version)
    if sku:
        yield from chassis(
            model=ValueAtLine(sku.line, model_in(sku.text)),
            sku=sku,
            serial=said.get("TAG") or said.get("SERIAL"),
            part_number=said.get("PART"),
        )
