"""Read a host port's counters from `ethtool -S` and sysfs."""

import re
from collections.abc import Iterator

from sitesweep.parsers.facts.links import PortCounters
from sitesweep.parsers.facts.network import whole_number
from sitesweep.parsers.labels import one_block
from sitesweep.parsers.templates import templated

STATISTICS = {
    "crc_errors": "rx_crc_errors_phy",
    "discards": "rx_discards_phy",
    "pause_storms": "tx_pause_storm_error_events",
    "pcie_rx_errors": "rx_pci_signal_integrity",
    "pcie_tx_errors": "tx_pci_signal_integrity",
}
_JUDGED = "|".join(STATISTICS.values()).encode()
_JUDGED_LINE = re.compile(rb"\n(?=([ \t\r]*+(?:%s):.*\n?))" % _JUDGED)

carrier_changes = templated("linux/carrier_changes.textfsm", PortCounters)


def statistics(text: str) -> Iterator[PortCounters]:
    block = one_block("linux/port_counters.textfsm", text)
    if lines := block.lines(**STATISTICS):
        counts = {field: whole_number(block[STATISTICS[field]]) for field in lines}
        yield PortCounters.model_validate(counts | {"line": min(lines.values()), "lines": lines})


def keep_statistics(output: bytes) -> tuple[bytes, int]:
    """Keep the counters that are judged, of the thousands that a port has."""
    judged = b"".join(_JUDGED_LINE.findall(b"\n" + output))
    return judged or b"".join(output.splitlines(keepends=True)[:5]), 0
