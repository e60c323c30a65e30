"""Read RDMA ports from sysfs, `ibstat`, `ibv_devinfo` and `rdma link`."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.facts.links import PhysicalLink, PortCounters
from sitesweep.parsers.facts.network import speed_mbps, whole_number
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.labels import Block, blocks
from sitesweep.parsers.templates import records, templated
from sitesweep.parsers.text import numbered

COUNTER_FILES = {
    "link_downs": "link_downed",
    "crc_errors": "port_rcv_errors",
    "symbol_errors": "symbol_error",
    "integrity_errors": "local_link_integrity_errors",
    "overruns": "excessive_buffer_overrun_errors",
}
_STATE = re.compile("ACTIVE|DOWN|INIT|ARMED")

rdma_links = templated("linux/rdma_link.textfsm", PhysicalLink, up=lambda word: "ACTIVE" in word)


def devices(text: str) -> Iterator[PhysicalLink | Problem]:
    """Read `ibstat` or `ibv_devinfo`. mlx5 makes a device of each port."""
    for block in blocks("linux/ibstat.textfsm", text):
        if block.heading:
            yield from _link(block, None)
    for number, line in numbered(text):
        if "ibpanic:" in line:
            reason = f"it stopped early: {line.strip()[:LONGEST_QUOTE]}"
            yield Problem(reason, Trouble.DEVICE_ERROR, number)


def sysfs_files(text: str) -> Iterator[PhysicalLink | PortCounters]:
    found: dict[tuple[str, str], Block] = {}
    for line, row in records("linux/rdma_files.textfsm", text):
        found.setdefault((row["HEADING"], row["PCI"]), Block(line, row["HEADING"])).add(line, row)
    for (name, pci), block in found.items():
        yield from _link(block, pci or None)
        if lines := block.lines(**COUNTER_FILES):
            counts = {field: whole_number(block[COUNTER_FILES[field]]) for field in lines}
            where = {"port": name, "pci": pci or None, "line": min(lines.values()), "lines": lines}
            yield PortCounters.model_validate(counts | where)


def _link(block: Block, pci: str | None) -> Iterator[PhysicalLink]:
    def first_word(*labels: str) -> str:
        return next(filter(None, map(block.text, labels)), "").partition(" ")[0]

    state = _STATE.search((block["State"] or block["state"] or "").upper())
    if not state:
        return
    layer = first_word("Link layer", "link_layer")
    part = whole_number(first_word("CA type", "hca_type", "vendor_part_id").removeprefix("MT"))
    up = state[0] == "ACTIVE"
    yield PhysicalLink(
        port=block.heading,
        pci=pci,
        pci_id=f"{part:04x}" if part else None,
        infiniband={"InfiniBand": True, "Ethernet": False}.get(layer),
        up=up,
        awaits_manager=state[0] == "INIT" or None,
        # A port that is down reports 10 or 40 Gb/s, and an MTU of 1024.
        speed_mbps=speed_mbps(first_word("Rate", "rate") + "G") if up else None,
        rdma_mtu=whole_number(first_word("active_mtu")) if up else None,
        most_rdma_mtu=whole_number(first_word("max_mtu")),
        line=block.line_of("State", "state"),
        lines={"speed_mbps": block.line_of("Rate", "rate"), **block.lines(rdma_mtu="active_mtu")},
    )
