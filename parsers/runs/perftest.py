"""The output of perftest's ib_write_bw."""

import re
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv6Address

from sitesweep.parsers.facts.runs import RdmaRow, RdmaRun
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.runs.outline import Line, Outline, sections
from sitesweep.parsers.text import numbered

_FAILURE = re.compile(
    r"Completion with error|Failed status \d|Failed to (?:complete|modify QP|exchange data)"
    r"|Unable to (?:Connect the HCA|create|read (?:from|to) socket|write to socket)"
    r"|Couldn't (?:allocate MR|create IB resources|post send)|ethernet_read_keys: "
)
_RULE = re.compile(r"-{20}")
_ROW = re.compile(r"(\d{1,15})\s+\d+\s+[\d.]+\s+(\d{1,12}\.\d{1,9})\s+\d+\.\d+(?:\s+[\d.]+){0,5}$")
OUTLINE = Outline(
    opens=re.compile(r"RDMA_Write (?:\w+ ){0,3}BW Test"),
    under_way=re.compile(rf"(?:local|remote) address|#bytes|{_FAILURE.pattern}"),
    belongs=re.compile(
        r"(?:Dual-port|Number of qps|Connection type|PCIe relax order|ibv_wr\* API|[TR]X depth"
        r"|CQ Moderation|Mtu|Link type|GID index|GID|Max inline data|rdma_cm QPs|Data ex\. method"
        r"|(?:local|remote) address)\s*:"
        rf"|#bytes|{_RULE.pattern}|{_ROW.pattern}|{_FAILURE.pattern}"
    ),
    leads=_RULE,
    # perftest's other tests print the same table.
    closes=re.compile(r"(?:RDMA_Read|Send|Atomic|RDMA_Write Latency) .{0,40}Test"),
)

_DECIMAL_GID = re.compile(r"(?<=GID: )(?:\d{2,3}:){15}\d{2,3}(?![\w:])")
_END = re.compile(r"(local|remote) address: LID (\w+)")
_UNIT = re.compile(r"BW average\[(Mi?B/sec|Gb/sec)\]")
# perftest's MB is 2^20 bytes too.
_GBIT = {"Gb/sec": 1, "MB/sec": 2**23 / 1e9, "MiB/sec": 2**23 / 1e9}


def rdma_runs(text: str) -> Iterator[RdmaRun]:
    for section in sections(numbered(text), [OUTLINE]):
        yield _run([(number, line.strip()) for number, line in section.lines])


def with_plain_gids(text: str) -> str:
    """The text with each GID written as the IP address that it holds."""
    return _DECIMAL_GID.sub(lambda gid: _gid_address(gid[0]) or gid[0], text)


def _gid_address(gid: str) -> str | None:
    """The IP address in a GID, which perftest prints as sixteen decimal bytes."""
    with suppress(ValueError):
        is_decimal = gid.count(":") == 15
        address = IPv6Address(bytes(map(int, gid.split(":"))) if is_decimal else gid)
        return str(address.ipv4_mapped or address)
    return gid if re.fullmatch(r"[\d.]{7,15}", gid) else None


def _run(lines: list[Line]) -> RdmaRun:
    text = "\n".join(line for _, line in lines)
    opening = next(line for line in lines if OUTLINE.opens.match(line[1]))
    units = list(dict.fromkeys(_UNIT.findall(text)))
    unit = units[0] if len(units) == 1 else None
    rows: dict[int, tuple[int, RdmaRow]] = {}
    for number, line in lines:
        if unit and (row := _ROW.match(line)):
            size, average = int(row[1]), float(row[2])
            read = RdmaRow(size=size, average=average, gbit=round(average * _GBIT[unit], 2))
            rows.setdefault(size, (number, read))
    at = {"rows": rows[max(rows)][0]} if rows else {}
    failure = next((line for line in lines if _FAILURE.match(line[1])), None)
    link_type = re.search(r"Link type\s*: (\w+)", text)
    queue_pairs = re.search(r"Number of qps\s*: (\d{1,9})", text)
    ends = _addresses(lines)
    return RdmaRun(
        bidirectional="Bidirectional" in opening[1],
        devices=tuple(dict.fromkeys(re.findall(r"\bDevice\s*: (\S{1,64})", text))),
        link_type=link_type[1] if link_type else None,
        queue_pairs=int(queue_pairs[1]) if queue_pairs else None,
        local=ends["local"],
        remote=ends["remote"],
        unit=unit,
        rows=tuple(row for _, row in rows.values()),
        ended=any(n > at["rows"] and _RULE.match(line) for n, line in lines if rows) or None,
        failure=failure[1][:LONGEST_QUOTE] if failure else None,
        line=opening[0],
        lines=at | ({"failure": failure[0]} if failure else {}),
    )


def _addresses(lines: list[Line]) -> dict[str, tuple[str, ...]]:
    """Each end's addresses: its LID on InfiniBand, else its GID."""
    found: dict[str, dict[str, None]] = {"local": {}, "remote": {}}
    awaited = None
    for _, line in lines:
        if end := _END.match(line):
            awaited = None if end[2].strip("0x") else end[1]
            found[end[1]] |= {} if awaited else {f"LID {end[2]}": None}
        elif awaited and line.startswith("GID: ") and (address := _gid_address(line[5:80])):
            found[awaited][address] = None
    return {end: tuple(addresses) for end, addresses in found.items()}
