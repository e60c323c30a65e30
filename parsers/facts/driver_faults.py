"""Recognises the faults that the mlx5 driver writes to the kernel's log."""

import re
from typing import Literal, NamedTuple

from sitesweep.parsers.facts.host import ANY_ADDRESS, pci_address

Part = Literal["module", "card"]

_SOURCE = re.compile(rf"mlx5_core ({ANY_ADDRESS})")
_MODULE_ERROR = re.compile(r"Port module event\[error\]: module \d+, Cable error, (.{1,80})")
# "Insufficient power on the PCIe slot" is left out: sound cards log it too.
_CARD_ERRORS = {
    "High temperature": "that the card is too hot",
    "health compromised|Fatal error \\d+ detected|Health issue observed": "a failed health check",
    r"timeout\. Will cause a leak": "a firmware command that timed out",
}


class DriverFault(NamedTuple):
    pci: str
    part: Part
    words: str


def driver_fault(message: str) -> DriverFault | None:
    source = _SOURCE.search(message)
    if not (source and (pci := pci_address(source[1]))):
        return None
    if error := _MODULE_ERROR.search(message):
        return DriverFault(pci, "module", error[1])
    found = (words for pattern, words in _CARD_ERRORS.items() if re.search(pattern, message))
    return DriverFault(pci, "card", words) if (words := next(found, None)) else None
