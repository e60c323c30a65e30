"""The faults of cards and modules that their driver wrote to the kernel's log."""

from collections import defaultdict

from sitesweep.parsers.facts.driver_faults import Part, driver_fault
from sitesweep.parsers.facts.host import KernelMessage
from sitesweep.site.server import Server
from sitesweep.site.value import Known

Logged = dict[str, dict[str, Known[KernelMessage]]]
"""By PCI function: each fault's words, with the last line that says so."""


def logged_faults(server: Server, part: Part) -> Logged:
    found: Logged = defaultdict(dict)
    for line in server.all(KernelMessage):
        if (fault := driver_fault(line.value.text)) and fault.part == part:
            found[fault.pci][fault.words] = line
    return found
