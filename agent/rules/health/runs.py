"""Rules on tests that someone else ran. With no imported run, they have nothing to say."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.runs import DcgmResult, NcclRun, RdmaRun
from sitesweep.rules.rule import Result, failed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.runs import ALL_REDUCE, DIAG, WRITE_BW, BandwidthRun, Diagnostic
from sitesweep.site.server import Server
from sitesweep.site.value import Known, Unread, value_of

_FEWEST_TO_COMPARE = 3
_MOST_NAMED = 4
_WHOLE_LOG = "Import the whole log, or run the test again."
_SLOW = (
    "Look at the link, PCIe and RoCE findings for these hosts. Run the test again while they are "
    "idle, with the same options as on the others."
)


@dataclass(frozen=True, slots=True)
class Measured:
    run: BandwidthRun
    result: Result
    usual: float | None
    """The median of the runs like it. None if it stands alone."""
    mark: float | None
    """The pass mark that an overlay sets for it."""


@rule("nccl-test")
def nccl_test(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from _decisive(each.result for each in measured(site.runs.nccl, catalog))
    yield from _unreadable(site, ALL_REDUCE)


@rule("rdma-bandwidth")
def rdma_bandwidth(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from _decisive(each.result for each in measured(site.runs.rdma, catalog))
    yield from _unreadable(site, WRITE_BW)


@rule("dcgm-diag")
def dcgm_diag(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from _decisive(result for run in site.runs.dcgm for result in diagnosed(run))
    yield from _unreadable(site, DIAG)


def _unreadable(site: Site, command: str) -> Iterator[Result]:
    for server, reading in site.runs.unreadable:
        if reading.command.line == command:
            reason = f"the output of {command} was not read: {reading.problems[0].reason}"
            yield unknown(server, "", Unread(reason, step=_WHOLE_LOG))


def _decisive(results: Iterable[Result]) -> Iterator[Result]:
    """Every pass and failure. A run that decides nothing counts only where no other does."""
    results = list(results)
    decided = {device for result in results if not result.because for device in result.devices}
    return (r for r in results if not (r.because and decided.issuperset(r.devices)))


def measured(runs: Sequence[BandwidthRun], catalog: Catalog) -> list[Measured]:
    """Judge each run by itself, against its pass mark, and against the runs like it."""
    faults = {run: _fault(run) or _doubt(run, catalog) for run in runs}
    figures = defaultdict(list)
    for run in runs:
        if not faults[run]:
            figures[run.setup, run.size].append(run.figure)
    usuals = {like: median(each) for like, each in figures.items() if each[1:]}
    judged = []
    for run in runs:
        like = run.setup, run.size
        usual, mark = usuals.get(like), _mark(run, catalog)
        is_comparable = usual and len(figures[like]) >= _FEWEST_TO_COMPARE
        result = faults[run] or _speed(run, usual if is_comparable else None, mark, catalog)
        judged.append(Measured(run, result, usual, mark))
    return judged


def run_title(run: BandwidthRun) -> str:
    """A run in words: `all_reduce_perf on gpu01 and gpu02`, `ib_write_bw from gpu01 to gpu02`."""
    if isinstance(run.known.value, RdmaRun) and run.names[1:]:
        return f"{run.program} from {run.names[0]} to {run.names[1]}"
    return f"{run.program} on {listing(run.names, _MOST_NAMED)}"


def message_size(size: int) -> str:
    """A number of bytes in words: `512 B`, `8 GiB`."""
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    return f"{size / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def _gbit(figure: float) -> str:
    return f"{figure:,.1f} Gb/s"


def _fault(run: BandwidthRun) -> Result | None:
    known, fact = run.known, run.known.value
    if isinstance(fact, NcclRun) and (fact.wrong or fact.out_of_bounds):
        sizes = listing((message_size(row.size) for row in fact.rows if row.wrong), _MOST_NAMED)
        what = f"{counted(fact.wrong, 'wrong value')} at {sizes}" if sizes else "wrong values"
        proof = known.field("wrong" if sizes else "out_of_bounds")
        return failed(run.servers, f"The run of {run_title(run)} gave {what}.", proof)
    if fact.failure:
        said = f"The run of {run_title(run)} stopped with an error: `{fact.failure}`."
        return failed(run.servers, said, known.field("failure"))
    return None


def _doubt(run: BandwidthRun, catalog: Catalog) -> Result | None:
    """Why a run with no error still proves nothing."""
    fact, is_nccl = run.known.value, isinstance(run.known.value, NcclRun)
    smallest = catalog.threshold("nccl-message-bytes" if is_nccl else "rdma-message-bytes")
    if isinstance(fact, RdmaRun) and fact.devices[1:]:
        why, step = "is mixed with another run's", "Save each run's output in its own file."
    elif fact.out_of_bounds is None if isinstance(fact, NcclRun) else not fact.ended:
        why, step = "ends before the test does", _WHOLE_LOG
    elif not run.figure or (isinstance(fact, NcclRun) and not fact.ranks):
        why, step = "lacks its hosts or its figures, or has a layout that is not known", _WHOLE_LOG
    elif isinstance(fact, NcclRun) and not fact.validated:
        why, step = "does not show that the data was checked", "Run the test again with `-c 1`."
    elif not is_nccl and run.ceiling and run.figure > run.ceiling:
        why = f"shows {_gbit(run.figure)}, which its link cannot carry"
        step = "Check that the log is from this host, and that the run crossed a cable."
    elif run.size < smallest:
        why = f"stops at {message_size(run.size)}, which is too small to fill a link"
        step = f"Run the test again with messages of {message_size(int(smallest))} or more."
    else:
        return None
    lack = Unread(f"the output of {run_title(run)} {why}", evidence=run.known.evidence, step=step)
    return unknown(run.servers, "", lack)


def _mark(run: BandwidthRun, catalog: Catalog) -> float | None:
    fact = run.known.value
    if isinstance(fact, RdmaRun):
        each_way = catalog.threshold("rdma-write-gbit") if run.on_network else 0
        return each_way * (1 + fact.bidirectional) or None
    name = "nccl-between-hosts-gbit" if run.on_network else "nccl-in-one-host-gbit"
    return catalog.threshold(name) or None if run.program == ALL_REDUCE else None


def _speed(run: BandwidthRun, usual: float | None, mark: float | None, catalog: Catalog) -> Result:
    proof = run.known.field("rows")
    reached = f"The run of {run_title(run)} reached {_gbit(run.figure)} at {message_size(run.size)}"
    if mark and run.figure < mark:
        said = f"{reached}. The pass mark is {_gbit(mark)}."
    elif usual and run.figure < usual * catalog.threshold("bandwidth-outlier-share"):
        said = f"{reached}. Runs like it reach {_gbit(usual)}."
    else:
        return passed(run.servers, "", proof)
    return failed(run.servers, said, proof, remedy=_SLOW, source="ours")


def diagnosed(run: Diagnostic) -> Iterator[Result]:
    """DCGM's own verdicts. What it skipped or left out is no pass."""
    server, fact = run.server, run.known.value
    if fact.failure:
        said = f"DCGM stopped with an error: `{fact.failure}`."
        yield failed(server, said, run.known.field("failure"), owner="platform-team")
    elif faults := [known for known in run.results if known.value.status in ("fail", "warn")]:
        by_test = grouped(faults, lambda known: known.value.test)
        yield from (_failed_test(server, like) for like in by_test.values())
    elif doubt := _dcgm_doubt(run):
        yield unknown(server, "", Unread(doubt[0], evidence=run.known.evidence, step=doubt[1]))
    else:
        yield passed(server, "", *(k for k in run.results if not k.value.is_software))


def _failed_test(server: Server, like: list[Known[DcgmResult]]) -> Result:
    results = [known.value for known in like]
    gpus = sorted({gpu for result in results for gpu in result.gpus or ()})
    where = f" on GPU{'s' * (len(gpus) > 1)} {listing(gpus)}" if gpus else ""
    is_failure = any(result.status == "fail" for result in results)
    message = next((f" It says: {each.message}" for each in results if each.message), "")
    verb = "failed" if is_failure else "gave a warning"
    return failed(
        server,
        f"DCGM's {results[0].test} test {verb}{where}.{message}",
        *like,
        severity="blocker" if is_failure else "warning",
        owner="platform-team" if results[0].is_software else "dell-poweredge",
    )


def _dcgm_doubt(run: Diagnostic) -> tuple[str, str] | None:
    """Why a run with no failure is no pass, and what to do."""
    fact, results = run.known.value, [known.value for known in run.results]
    installed = len(value_of(run.server.gpus) or ())
    if not (fact.ended and results):
        return "the output of dcgmi diag is damaged, or ends before the test does", _WHOLE_LOG
    if skipped := [result.test for result in results if result.status == "skip"]:
        step = "Find out why DCGM skipped it. Run it, or name only the tests that apply with `-r`."
        return f"DCGM skipped {listing(skipped)}", step
    if all(result.is_software for result in results):
        return "DCGM checked only the software, and no GPU", "Run `dcgmi diag -r 2` or higher."
    tested = len({gpu for result in results for gpu in result.gpus or ()}) or fact.gpus
    if tested and tested < installed:
        return f"DCGM tested {tested} of {installed} GPUs", "Run `dcgmi diag` on all of them."
    return None
