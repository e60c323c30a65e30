"""Read a switch's BGP neighbours: any platform's summary, FRR's JSON, and NVUE's table."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem
from sitesweep.parsers.facts.devices import BgpSession
from sitesweep.parsers.facts.network import whole_number
from sitesweep.parsers.json_text import Json, from_json, is_json
from sitesweep.parsers.tables import no_data, table
from sitesweep.parsers.templates import records

ESTABLISHED = "established"
_NEIGHBOURS = "BGP neighbours"
_SHUT_DOWN = re.compile("admin|shut", re.I)

Found = Iterator[BgpSession | NoneFound | Problem]


def summary(text: str) -> Found:
    """Read `show ip bgp summary`. A session that is up shows a count in place of its state."""
    if is_json(text):
        yield from _frr_json(text)
        return
    rows = records("bgp_summary.textfsm", text)
    for line, row in rows:
        if row["PEER"] and (row["STATE"] or row["PREFIXES"]):
            yield _session(line, row)
        elif not row["NONE"]:
            yield Problem("the row of a BGP neighbour was not recognised", line=line)
    if rows and all(row["NONE"] for _, row in rows):
        yield NoneFound(what=_NEIGHBOURS, line=rows[0][0])


def _session(line: int, row: dict[str, str]) -> BgpSession:
    state = row["STATE"].lower()
    is_up = state in ("", "estab", ESTABLISHED, "(policy)")
    # FRR shows (Policy) where it refuses every prefix. The count after it is of those sent.
    prefixes = 0 if state == "(policy)" else whole_number(row["PREFIXES"])
    return BgpSession(
        peer=_peer(row["PEER"]),
        name=row["PEER"].rpartition("(")[0].lstrip("*") or None,
        port_description=row["BEFORE"] or row["AFTER"].strip() or None,
        state=ESTABLISHED if is_up else state,
        shut_down=bool(_SHUT_DOWN.search(state + row["NOTE"])) or None,
        messages=int(row["MESSAGES"]),
        prefixes=prefixes if is_up else None,
        vrf=row["VRF"] or None,
        line=line,
    )


def _peer(text: str) -> str:
    """The interface or address of `leaf01(swp1)`. A star marks a dynamic neighbour."""
    return text.rpartition("(")[2].strip("*)")


@from_json
def _frr_json(root: Json) -> Found:
    if root.value == {}:
        yield NoneFound(what=_NEIGHBOURS, line=root.line)
    for family in _families(root):
        for name, peer in family["peers"].members():
            if not (state := peer["state"].text):
                yield Problem(f"the BGP neighbour {name[:80]} has no state", line=peer.line)
                continue
            yield BgpSession(
                peer=name,
                name=peer["hostname"].text,
                port_description=peer["desc"].text,
                state=state.partition(" ")[0].lower(),
                shut_down=bool(_SHUT_DOWN.search(state)) or None,
                messages=whole_number(peer["msgRcvd"].text),
                prefixes=whole_number(peer["pfxRcd"].text),
                vrf=family["vrfName"].text,
                line=peer["state"].line,
            )


def _families(root: Json) -> Iterator[Json]:
    """The address families: the root itself, its members, or with `vrf all` theirs."""
    yield root
    for _, member in root.members():
        yield member
        yield from (inner for _, inner in member.members())


def nvue_neighbours(text: str) -> Found:
    """Read NVUE's table. A row with no neighbour is a further address family of the one above."""
    found = table(text, "neighbor", "state")
    if found is None:
        yield from no_data(text, _NEIGHBOURS)
        return
    above: dict[str, str] = {}
    for line, row in found.rows:
        above = row if row["neighbor"] else above
        if not above.get("state", "").isalpha():
            yield Problem("the row of a BGP neighbour was not recognised", line=line)
            continue
        yield BgpSession(
            peer=above["neighbor"],
            state=above["state"].lower(),
            messages=whole_number(above.get("msgrcvd")),
            prefixes=whole_number(row.get("pfxrcvd")),
            line=line,
        )
