"""What a SONiC switch is, and which build it runs."""

import re
from collections.abc import Iterator

from sitesweep.parsers.network import Chassis, Nos
from sitesweep.parsers.stated import Stated, chassis, stated

_ENTERPRISE = re.compile(r"\d[\w.]*-(?:Enterprise|Cloud|Edge|Campus|Lite|Premium)")
_MODEL = re.compile(r"(?:Mellanox|Nvidia|ACS|Dell(?:EMC)?|Force10)-([A-Z]{1,3}\d{4}[A-Z]*)\b", re.I)


def release(version: str, product: str = "") -> tuple[str, str]:
    """The product and its version. Enterprise SONiC's has a prefix in bash, none in sonic-cli."""
    bare = version.removeprefix("SONiC.").removeprefix("SONiC-OS-")
    if "Enterprise" in product or _ENTERPRISE.match(bare):
        return "Enterprise SONiC", bare
    return "SONiC", version


def model_in(sku: str) -> str:
    """`DellEMC-S5232f-C32` is an S5232F. Other makers' SKUs stay as they are."""
    match = _MODEL.match(sku)
    return match[1].upper() if match else sku


def identity(text: str) -> Iterator[Nos | Chassis]:
    said = stated("sonic/identity.textfsm", text)
    sku, named = said.get("SKU"), said.get("PRODUCT")
    # A bare "Software Version" could be any vendor's.
    if build := said.get("VERSION") or (said.get("CLI_VERSION") if sku or named else None):
        product, version = release(build.text, named.text if named else "")
        yield Nos(line=build.line, product=product, version=version)
    if sku:
        yield from chassis(
            model=Stated(sku.line, model_in(sku.text)),
            sku=sku,
            serial=said.get("TAG") or said.get("SERIAL"),
            part_number=said.get("PART"),
        )
