"""A proposal's switches."""

import re

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.network import CUMULUS, ENTERPRISE_SONIC, SONIC
from sitesweep.parsers.versions import Version
from sitesweep.site.proposal.form import SwitchLine
from sitesweep.site.proposal.stated import BadLine, asking, restate
from sitesweep.site.switch import UNNAMED_NOS, Switch
from sitesweep.site.value import value_of

_PRODUCTS = {
    "cumulus": CUMULUS,
    "enterprise sonic": ENTERPRISE_SONIC,
    "dell sonic": ENTERPRISE_SONIC,
    "sonic": SONIC,
    "os10": "OS10",
    "os9": "OS9",
    "eos": "EOS",
}


def new_switch(line: SwitchLine) -> Switch:
    switch = Switch(name=line.name, platform="switch", planned=True, count=line.count)
    return asking(switch, model="model", product="nos", version="nos")


def change_switch(switch: Switch, line: SwitchLine, catalog: Catalog) -> list[str]:
    """Apply a line to a switch. Returns why any parts of it change nothing."""
    restate(switch, model=line.model)
    switch.declared_roles = tuple(dict.fromkeys((*switch.declared_roles, *line.roles)))
    switch.sold_by = line.sold_by or switch.sold_by
    model = value_of(switch.model)
    product, version = _nos(line.nos) if line.nos else (None, None)
    if version and not (product or line.model) and _is_of_another_nos(version, switch):
        return [f"{version} is no release of {value_of(switch.product)}"]
    if product is None and (line.model or value_of(switch.product) is None):
        product = CUMULUS if model is None or catalog.is_spectrum(model) else UNNAMED_NOS
    if product == CUMULUS and switch.planned:
        switch.platform = "cumulus"
    if version and (product or value_of(switch.product)) == CUMULUS and not Version.parse(version):
        raise BadLine(f"nos: '{line.nos}' is not a version like {Version.example}", "nos")
    if version and not switch.planned and version != value_of(switch.version):
        switch.former_version = value_of(switch.version) or "an unread release"
    restate(switch, product=product if version or model else None, version=version)
    return []


def _is_of_another_nos(version: str, switch: Switch) -> bool:
    """Whether the version cannot be this switch's. A pattern may match more than was meant."""
    # The first number of these systems' releases is fixed.
    major = (value_of(switch.version) or version).partition(".")[0]
    return value_of(switch.product) in ("OS10", "OS9", "EOS") and version.partition(".")[0] != major


def _nos(text: str) -> tuple[str | None, str]:
    """The product, if named, and the version in `5.18.1` or `Cumulus Linux 5.18.1`."""
    product = next((name for word, name in _PRODUCTS.items() if word in text.casefold()), None)
    version = text.rpartition(" ")[2].removeprefix("v")
    if not re.match(r"\d", version):
        raise BadLine(f"nos: '{text}' is not a version like {Version.example}", "nos")
    # The community numbers its releases by date, as 202411.
    is_enterprise = product == SONIC and version.startswith("4.")
    return ENTERPRISE_SONIC if is_enterprise else product, version
