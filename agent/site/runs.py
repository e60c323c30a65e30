"""The imported runs of tests, each tied to its hosts and to the links that bound its speed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import isclose
from typing import TypeVar

from sitesweep.collectors.readings import Reading
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.parsers.facts.network import short_name
from sitesweep.parsers.facts.runs import DcgmResult, DcgmRun, NcclRun, RdmaRun
from sitesweep.site.card import CardPort
from sitesweep.site.fabric import rails
from sitesweep.site.index import FactIndex
from sitesweep.site.server import Server
from sitesweep.site.value import Known, value_of

T = TypeVar("T")

ALL_REDUCE, WRITE_BW, DIAG = "all_reduce_perf", "ib_write_bw", "dcgmi diag"
_UNNAMED = "nccl-tests"


@dataclass(frozen=True, eq=False, kw_only=True)
class BandwidthRun:
    """A run of nccl-tests or of ib_write_bw. Every figure is in Gb/s."""

    known: Known[NcclRun] | Known[RdmaRun]
    program: str
    servers: tuple[Server, ...]
    """Those of its hosts that the site has."""
    names: tuple[str, ...]
    """All of its hosts, or its two ends, as a person would name them."""
    by_size: dict[int, float]
    on_network: bool
    """False for a run inside one host, or from a card to itself."""
    ceiling: float | None
    setup: tuple[object, ...]
    """What must be the same for two runs to be compared."""

    @property
    def size(self) -> int:
        """Its largest message, in bytes. 0 if it gave no figure."""
        return max(self.by_size, default=0)

    @property
    def figure(self) -> float:
        return self.by_size.get(self.size, 0)


@dataclass(frozen=True, eq=False)
class Diagnostic:
    """A run of dcgmi diag."""

    server: Server
    known: Known[DcgmRun]
    results: list[Known[DcgmResult]] = field(default_factory=list)


class Runs:
    """A site's imported runs, by test."""

    def __init__(self, servers: Sequence[Server]) -> None:
        self.nccl: list[BandwidthRun] = []
        self.rdma: list[BandwidthRun] = []
        self.dcgm: list[Diagnostic] = []
        self.unreadable: list[tuple[Server, Reading]] = []
        if not (readings := list(_readings(servers))):
            return
        self._by_name = _unique((short_name(s.name), s) for s in servers)
        self._by_name |= _unique((short_name(s.hostname), s) for s in servers if s.hostname)
        ports = [port for server in servers for port in (*server.card_ports, *server.bare_ports)]
        self._by_address = _unique((a.partition("/")[0], p) for p in ports for a in p.addresses)
        for server, index, reading in readings:
            if not reading.facts:
                self.unreadable.append((server, reading))
            for fact in reading.facts:
                if isinstance(fact, NcclRun):
                    known = index.known(fact, reading, fact.line)
                    self.nccl.append(self._nccl(known, reading.line, server))
                elif isinstance(fact, RdmaRun):
                    self.rdma.append(self._rdma(index.known(fact, reading, fact.line), server))
                elif isinstance(fact, DcgmRun):
                    self.dcgm.append(Diagnostic(server, index.known(fact, reading, fact.line)))
                elif isinstance(fact, DcgmResult):
                    self.dcgm[-1].results.append(index.known(fact, reading, fact.line))

    def _nccl(self, known: Known[NcclRun], line: str, holder: Server) -> BandwidthRun:
        run = known.value
        found = {host: self._by_name.get(short_name(host)) for host in run.hosts}
        if len(found) <= 1:  # It may say `localhost`, or a container's name.
            found = {holder.name: holder}
        servers = tuple(dict.fromkeys(filter(None, found.values())))
        totals = [_rails_gbit(server) if server else None for server in found.values()]
        typed = re.search(r"[a-z_]+_perf", line)
        program = run.program or (typed[0] if typed else _program_by_ratio(run))
        by_size = {
            row.size: round(8 * row.busbw[0], 2)
            for row in sorted(run.rows, key=lambda row: (row.size, row.busbw))
            if row.size
        }
        return BandwidthRun(
            known=known,
            program=program,
            servers=servers or (holder,),
            names=tuple(server.name if server else host for host, server in found.items()),
            by_size=by_size,
            on_network=len(found) > 1,
            ceiling=min(filter(None, totals)) if totals[1:] and all(totals) else None,
            setup=(program, len(found), len(run.ranks), *sorted({rank.gpu for rank in run.ranks})),
        )

    def _rdma(self, known: Known[RdmaRun], holder: Server) -> BandwidthRun:
        run = known.value
        near, far = (
            self._by_address.get(ends[0]) if len(ends) == 1 else None
            for ends in (run.local, run.remote)
        )
        own = (*holder.card_ports, *holder.bare_ports)
        near = near or next((p for p in own if _rdma_names(p) & {*run.devices}), None)
        ends = [port for port in dict.fromkeys((near, far)) if port]
        servers = [port.device for port in ends if isinstance(port.device, Server)]
        speeds = [speed for port in ends if (speed := value_of(port.speed_mbps))]
        line_rate = min(speeds) / 1000 if speeds and not run.is_loopback else None
        names = [" ".join(((near.device if near else holder).name, *run.devices))]
        if not run.is_loopback:
            names += [far.device.name] if far else run.remote[:1] * (len(run.remote) == 1)
        return BandwidthRun(
            known=known,
            program=WRITE_BW,
            servers=tuple(dict.fromkeys(servers if near else (holder, *servers))),
            names=tuple(names),
            by_size={row.size: row.gbit for row in run.rows},
            on_network=bool(run.remote) and not run.is_loopback,
            ceiling=line_rate and line_rate * (1 + run.bidirectional),
            setup=(run.bidirectional, run.is_loopback, run.queue_pairs, run.link_type, line_rate),
        )


def _readings(servers: Sequence[Server]) -> Iterator[tuple[Server, FactIndex, Reading]]:
    """Every imported run, the oldest first. A later one does not replace an earlier."""
    for server in servers:
        for view in server.views:
            for latest in (each for each in view.index.readings if each.command.is_test):
                for reading in (*reversed(latest.earlier), latest):
                    yield server, view.index, reading


def _program_by_ratio(run: NcclRun) -> str:
    """Name the program of a run that does not say, from its figures."""
    # Only in an all-reduce of n > 2 ranks is the bus bandwidth 2(n-1)/n times the algorithm's.
    ranks, row = len(run.ranks), max(run.rows, key=lambda row: row.algbw, default=None)
    if ranks <= 2 or row is None or row.algbw < 1:
        return _UNNAMED
    fits = isclose(row.busbw[0] / row.algbw, 2 * (ranks - 1) / ranks, rel_tol=0.02)
    return ALL_REDUCE if fits else _UNNAMED


def _rails_gbit(server: Server) -> float | None:
    """The summed speed of a host's GPU fabric links that are up. None unless all were read."""
    ports = [port for card in rails(server) for port in card.ports] or server.bare_ports
    speeds = [value_of(port.speed_mbps) for port in ports if value_of(port.up) is not False]
    is_whole = speeds and all(speeds) and not server.ports_unread
    return sum(filter(None, speeds)) / 1000 if is_whole else None


def _rdma_names(port: CardPort) -> set[str | None]:
    return {known.value.port for known in port.all(PhysicalLink)}


def _unique(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """The keys that only one value has."""
    found: defaultdict[str, set[T]] = defaultdict(set)
    for key, value in pairs:
        found[key].add(value)
    return {key: next(iter(values)) for key, values in found.items() if len(values) == 1}
