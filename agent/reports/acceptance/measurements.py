"""The imported tests, as the acceptance record shows them, and the hosts that lack one."""

from collections.abc import Iterator
from dataclasses import dataclass

from sitesweep.inputs.groups import distinct, grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.runs import NcclRun
from sitesweep.reports.acceptance.plot import Plot
from sitesweep.rules.assessment import Assessment
from sitesweep.rules.health.runs import Measured, diagnosed, measured, message_size, run_title
from sitesweep.rules.rule import Result
from sitesweep.site.fabric import has_gpus
from sitesweep.site.runs import BandwidthRun, Diagnostic
from sitesweep.site.value import Evidence

_MOST_NAMED = 4


@dataclass(frozen=True, slots=True)
class BandwidthLine:
    number: int
    judged: Measured
    test: str
    where: str
    proof: Evidence


@dataclass(frozen=True, slots=True)
class DiagnosticLine:
    run: Diagnostic
    worst: Result
    passed: list[str]
    failed: list[str]
    skipped: list[str]


class Measurements:
    def __init__(self, assessment: Assessment) -> None:
        site, catalog = assessment.site, assessment.catalog
        judged = [*measured(site.runs.nccl, catalog), *measured(site.runs.rdma, catalog)]
        self.bandwidth = [
            BandwidthLine(number, each, _test(each.run), _where(each.run), _proof(each.run))
            for number, each in enumerate(judged, 1)
        ]
        self.diagnostics = list(map(_diagnostic, site.runs.dcgm))
        self.has_marks = any(each.mark for each in judged)
        gpu_hosts = [server for server in site.servers if has_gpus(server)]
        hosts = gpu_hosts or [s for s in site.servers if s.cards and not s.arm_side]
        # A run that failed, or decides nothing, is an open item already.
        covered = {
            server
            for each in judged
            if each.run.on_network or not hosts[1:] or each.result.outcome == "fail"
            if each.result.outcome != "unknown"
            for server in each.run.servers
        }
        self.hosts = [server.name for server in hosts]
        self.without_bandwidth = [server.name for server in hosts if server not in covered]
        self.has_figure = bool(covered)
        tested = {run.server for run in site.runs.dcgm}
        self.without_diagnostic = [s.name for s in gpu_hosts if tested and s not in tested]
        known = {server.name for server in site.servers}
        named = (name for run in site.runs.nccl for name in run.names)
        self.unread_hosts = distinct(name for name in named if name not in known)

    @property
    def plots(self) -> Iterator[Plot]:
        """One for each kind of run that tried several sizes."""
        lines = (line for line in self.bandwidth if len(line.judged.run.by_size) > 1)
        for test, like in grouped(lines, lambda line: line.test).items():
            yield Plot(test, [(line.number, line.where, line.judged) for line in like])


def tests_in_short(assessment: Assessment) -> Iterator[str]:
    """A line for each run, for a bundle that holds nothing else."""
    tests = Measurements(assessment)
    for line in tests.bandwidth:
        run = line.judged.run
        figure = f"{run.figure:,.1f} Gb/s at {message_size(run.size)}"
        yield _in_short(line.judged.result, f"{run_title(run)}: {figure}.")
    for each in tests.diagnostics:
        host, passed = each.run.server.name, counted(len(each.passed), "test passes", "tests pass")
        yield _in_short(each.worst, f"{passed}.", f"dcgmi diag on {host}: ")


def _in_short(result: Result, if_it_passes: str, lead: str = "") -> str:
    if result.because:
        return f"not proven  {lead}{result.because.reason}. {result.because.step}"
    if result.outcome == "fail":
        return f"FAILS       {lead}{result.summary}"
    return f"no fault    {lead}{if_it_passes}"


def _test(run: BandwidthRun) -> str:
    fact = run.known.value
    if isinstance(fact, NcclRun):
        where = f"on {len(run.names)} hosts" if run.on_network else "inside one host"
        gpus = f", {counted(len(fact.ranks), 'GPU')} {where}" if fact.ranks else ""
        return run.program + gpus
    notes = ["both directions"] * fact.bidirectional + ["loopback"] * fact.is_loopback
    return ", ".join((run.program, *notes))


def _where(run: BandwidthRun) -> str:
    is_nccl = isinstance(run.known.value, NcclRun)
    return listing(run.names, _MOST_NAMED) if is_nccl else " to ".join(run.names)


def _proof(run: BandwidthRun) -> Evidence:
    return run.known.field("rows").evidence[0]


def _diagnostic(run: Diagnostic) -> DiagnosticLine:
    by_test = grouped((known.value for known in run.results), lambda result: result.test)
    statuses = {test: {result.status for result in like} for test, like in by_test.items()}
    failed = [test for test, said in statuses.items() if said & {"fail", "warn"}]
    return DiagnosticLine(
        run,
        next(diagnosed(run)),
        passed=[test for test, said in statuses.items() if said == {"pass"}],
        failed=failed,
        skipped=[test for test, said in statuses.items() if "skip" in said and test not in failed],
    )
