"""What a device's LLDP system description tells of its software and model."""

import re
from dataclasses import dataclass

from sitesweep.parsers.sonic.system import model_in, release


@dataclass(frozen=True, slots=True)
class Described:
    """Each part is None where the description does not tell it."""

    product: str | None = None
    """As `Nos` names it, `OneFS`, or a Linux distribution."""
    version: str | None = None
    model: str | None = None
    platform: str | None = None
    """Our name for the platform that would read it."""


# LLDP carries 255 bytes of description. A value that runs into that limit may be cut.
_LONGEST = 255
_DOTTED = r"\d+(?:\.\d+)+"
_MODEL = r"([A-Za-z][\w-]{0,20}\d[\w-]{0,40}|VX|[vc]EOS[\w-]*)"

# The mark of a product, the product, its platform, and where its version and model stand.
_PRODUCTS = (
    ("Cumulus Linux", "Cumulus Linux", "cumulus", rf"Linux (?:version )?({_DOTTED})",
     rf"running on (?:.* )?{_MODEL}$"),
    (r"\bOS10\b", "OS10", "os10", r"OS Version: (\d[\w.()-]*[\w)])", rf"System Type: {_MODEL}"),
    ("(?:Dell|Force10).*Application Software Version", "OS9", "os9",
     r"Application Software Version: (\d[\d.]*(?:\([\w.]+\))?)", rf"Series: {_MODEL}"),
    ("Arista Networks EOS", "EOS", "eos", rf"EOS version ({_DOTTED}[A-Z]*)",
     rf"running on (?:.* )?{_MODEL}$"),
    (r"\bOneFS\b", "OneFS", "onefs", r"OneFS (?:\S+ )??v?(\d+(?:\.\d+){2,3})\b", None),
    (r"\b(?:NVOS|nvos)\b", "NVOS", None, r"\b(\d\d\.\d\d\.\d{4})\b", None),
)  # fmt: skip


def described(description: str) -> Described:
    text = " ".join(description[:1024].split())
    if len(description) in range(_LONGEST - 1, _LONGEST + 2):
        text = text.rpartition(" ")[0]
    if version := _found(r"SONiC Software Version: (\S+)", text):
        sku = _found(r"HwSku: (\S+)", text)
        return Described(*release(version), model_in(sku) if sku else None, "sonic")
    for mark, product, platform, version_at, model_at in _PRODUCTS:
        if re.search(mark, text):
            return Described(product, _found(version_at, text), _found(model_at, text), platform)
    return _linux(text)


def _linux(text: str) -> Described:
    """lldpd sends the distribution's pretty name, then `uname -srvm`."""
    match = re.match(r"(.*?) ?\bLinux (?:\S+ )??\d+\.\d+\S* #", text)
    if not match:
        return Described()
    name = re.split(r" \d| \(", match[1])[0]
    return Described(name or "Linux", _found(r" (\d+(?:\.\d+)*)\b", match[1]), None, "linux")


def _found(pattern: str | None, text: str) -> str | None:
    match = re.search(pattern, text) if pattern else None
    return match[1] if match else None
