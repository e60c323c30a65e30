"""Which vendor supports a device, how a pack addresses it, and which dumps it asks for."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import Literal

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.forms import Form, validated
from sitesweep.inputs.yaml_file import parse_yaml
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.owners import owner_of
from sitesweep.site.cables import End
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.storage import Cluster
from sitesweep.site.subject import Device
from sitesweep.site.switch import Switch
from sitesweep.site.value import value_of


class Dump(Form):
    of: Literal["storage", "server", "switch", "kubernetes"]
    vendor: str | None = None
    platform: str | None = None
    name: str
    command: str | None = None
    source: str


class CaseData(Form):
    dumps: tuple[Dump, ...]
    vendors: dict[str, str]
    storage_owners: tuple[str, ...]
    also_concerns: dict[str, str]
    addressees: dict[str, str]
    switch_makers: dict[str, str]


@cache
def case_data() -> CaseData:
    text = files("sitesweep.reports.case").joinpath("cases.yaml").read_text(encoding="utf-8")
    return validated(parse_yaml(text, "cases.yaml"), CaseData)


def addressee(owner_id: str, catalog: Catalog) -> str:
    return case_data().addressees.get(owner_id) or catalog.owners[owner_id].path


def vendors_of(device: Device, end: End | None = None) -> Iterator[str]:
    """Those who sold or made a device, and the card of one of its ports."""
    if isinstance(device, Switch):
        maker = case_data().switch_makers.get(value_of(device.product) or "")
        seller = owner_of(device, "switch-seller")
        owners = [maker, seller] if maker and seller != "switch-seller" else [maker or seller]
        if Role.BACKEND in device.roles:
            yield "dell-storage"
            owners = [each for each in owners if each not in ("dell-networking", "switch-seller")]
        yield from owners
    elif isinstance(device, Cluster):
        yield "dell-storage"
    elif isinstance(device, Server):
        is_poweredge = "poweredge" in (value_of(device.model) or "").lower()
        if is_poweredge or device.idrac_name or device.sold_by == "dell":
            yield "dell-poweredge"
        if end:
            yield "nvidia"


def dumps_for(names: set[str], vendor: str | None, site: Site) -> list[tuple[Dump, list[Device]]]:
    """The dumps to ask for of the named devices: one vendor's, or with None every vendor's."""
    kinds: dict[str, Iterable[Device]] = {
        "storage": site.clusters,
        "server": site.servers,
        "switch": site.switches,
        "kubernetes": site.kubernetes,
    }
    found = []
    for dump in case_data().dumps:
        if vendor and dump.vendor not in (None, vendor):
            continue
        devices = [
            d for d in kinds[dump.of] if d.name in names and dump.platform in (None, d.platform)
        ]
        if devices:
            found.append((dump, devices))
    return found
