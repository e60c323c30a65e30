"""EOS's text tables, which people paste. A sweep asks for JSON."""

import re
from collections.abc import Iterator

from sitesweep.parsers.announcement import neighbour
from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.network import LearnedMac, Neighbour, SwitchPort, mac_address, speed_mbps
from sitesweep.parsers.tables import table
from sitesweep.parsers.templates import records

_SHORT_NAME = re.compile(r"(Et|Ma|Po)(\d[\d/]*)")
_KINDS = {"Et": "Ethernet", "Ma": "Management", "Po": "Port-Channel"}


def status(text: str) -> Iterator[SwitchPort | Problem]:
    for line, row in records("eos/tables.textfsm", text):
        if row["STATUS"] and not row["PORT"].startswith("Po"):
            yield SwitchPort(
                line=line,
                name=_in_full(row["PORT"]),
                up=row["STATUS"] == "connected",
                management=row["PORT"].startswith("Ma"),
                speed_mbps=speed_mbps(row["SPEED"]),
                bond=_in_full(f"Po{row['BOND']}") if row["BOND"] else None,
            )
        elif row["PORT"].startswith(("Et", "Ma")):
            yield Problem(f"the row of {row['PORT']} was not recognised", line=line)


def neighbours(text: str) -> Iterator[Neighbour | NoneFound | Problem]:
    """The brief list. A neighbour with no name is shown by its chassis id."""
    found = table(text, "port", "neighbor device id", "neighbor port id", "ttl")
    if found and not found.rows:
        yield NoneFound(line=found.line, what="LLDP neighbours")
    for line, row in found.rows if found else ():
        device, far_port = row["neighbor device id"], row["neighbor port id"]
        if _SHORT_NAME.fullmatch(row["port"]) and row["ttl"]:
            name = None if mac_address(device) else device
            yield neighbour(
                line, _in_full(row["port"]), name=name, chassis_id=device, port_id=far_port
            )
        else:
            yield Problem("a row was not recognised", line=line)


def learned_macs(text: str) -> Iterator[LearnedMac | NoneFound | Problem]:
    rows = records("eos/tables.textfsm", text)
    found = [
        LearnedMac(line=line, port=_in_full(row["PORT"]), mac=mac, vlan=int(row["VLAN"]))
        for line, row in rows
        if (mac := mac_address(row["MAC"]))
    ]
    yield from found
    counted = next((line for line, row in rows if row["TOTAL"]), None)
    if found and not counted:
        yield Problem("the table lacks its closing count: cut short?", Trouble.CUT_SHORT)
    elif counted and not found:
        yield NoneFound(line=counted, what="learned MAC addresses")


def _in_full(port: str) -> str:
    """`Et3/1` as the JSON and LLDP spell it: `Ethernet3/1`."""
    return _KINDS[port[:2]] + port[2:]
