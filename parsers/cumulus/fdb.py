"""`bridge fdb show`: the MACs on ports and bonds, without the switch's own or tunnelled ones."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.network import LearnedMac
from sitesweep.parsers.text import numbered

# Not TextFSM: a leaf holds tens of thousands of entries, and the order of their flags varies.
_ENTRY = re.compile(r"\s*((?:[0-9a-f]{2}:){5}[0-9a-f]{2}) dev (\S+)(.*)")
_BRIDGED = re.compile(r" master (\S+)((?: [a-z_]+)*) *$")
_VLAN = re.compile(r" vlan (\d{1,4}) ")
_TUNNEL = re.compile(r"vni|vxlan|vx-")


def learned_macs(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    entries = [(n, m[1], m[2], m[3]) for n, line in numbered(text) if (m := _ENTRY.match(line))]
    tunnels = {port for _, _, port, flags in entries if " dst " in flags or " nhid " in flags}
    found = False
    for line, mac, port, flags in entries:
        if port in tunnels or _TUNNEL.match(port) or {"self", "permanent"} & set(flags.split()):
            continue
        bridged = _BRIDGED.search(flags[:200].rstrip())
        # A line cut within "permanent" must not pass for a learned one.
        if not bridged or any("permanent".startswith(flag) for flag in bridged[2].split()):
            found = True
            yield Problem(f"the entry of {mac} was not recognised", line=line)
        elif port != bridged[1]:
            found, vlan = True, _VLAN.search(flags)
            vlan_id = int(vlan[1]) if vlan else None
            yield LearnedMac(line=line, port=port, mac=mac, vlan=vlan_id, bridge=bridged[1])
    if entries and not found:
        yield NoneFound(line=entries[0][0], what="learned MAC addresses")
