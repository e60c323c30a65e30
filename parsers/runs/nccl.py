"""The output of nccl-tests: all_reduce_perf and its like."""

import re
from collections.abc import Iterator

from sitesweep.parsers.facts.runs import NcclRow, NcclRun, Rank
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.runs.outline import Line, Outline, sections
from sitesweep.parsers.text import numbered

PROGRAM = (
    r"(?:all_reduce|all_gather|reduce_scatter|reduce|broadcast|alltoallv?|sendrecv|scatter|gather"
    r"|hypercube)_perf"
)
_HOST = r"(?P<host>[\w.-]{1,253})"
_FAILURE = re.compile(
    rf"(?:\.\. )?{_HOST}(?: pid \d+)?: Test (?:(?:NCCL |CUDA )?failure|timeout \(\d+s\)) "
    r"\S+\.(?:cu|cc|h):\d"
)
# What mpirun, Slurm or the shell says of a process that died.
_KILLED = re.compile(
    r"(?:mpirun|mpiexec|prterun) (?:detected|noticed) that |srun: (?:error: |Job step aborted)"
    r"|slurmstepd\S*: error: \*\*\* |(?:\[\S+\] Signal: )?Segmentation fault"
)
OUTLINE = Outline(
    opens=re.compile(
        r"# +(?:nccl-tests version|Collective test starting|nThread +\d|Using devices)"
    ),
    under_way=re.compile(rf"# +Using devices|{_FAILURE.pattern}"),
    belongs=re.compile(
        r"#(?:$| +(?:Rank |out-of-place|size |\(B\)|Out of bounds|Avg bus|Collective test))"
        rf"|\d[\d.e+]*\s+\d|\S{{1,300}} (?:\[\d+\] )?(?:\S+ )?NCCL WARN |{_KILLED.pattern}"
    ),
    fails=_FAILURE,
)

_RANK = re.compile(
    rf"# +Rank +\d+ +(?:Group +\d+ +)?Pid +\d+ +on +{_HOST} +device +\d+ +\[[^]]*\] +(?P<gpu>.+)"
)
_NUMBER = r"\d{1,15}(?:\.\d{1,9})?(?:e[-+]\d\d)?"
_HALF = rf" {_NUMBER} ({_NUMBER}) ({_NUMBER}) ({_NUMBER}|N/A?)"
_ROW = re.compile(
    rf"(\d{{1,15}}) \d+ [a-z]\w*(?: [a-z]+)?(?: -?\d+)?{_HALF}{_HALF}(?: \d{{4}}-[\d: -]+)?"
)
_ROW_START = re.compile(r"\d+ \d+ [a-z]")
# With NCCL_DEBUG set, the library prints into the middle of a row.
_DEBUG = re.compile(r"[A-Za-z][\w.-]{0,253}:\d+:\d+ \[\d+\] .*|NCCL version .*")
_FIELDS = {
    "program": re.compile(rf"# Collective test starting: ({PROGRAM})"),
    "validated": re.compile(r"# nThread .* validation: (\d{1,9})"),
    "out_of_bounds": re.compile(r"# Out of bounds values ?: (\d{1,15}) "),
    "average_busbw": re.compile(rf"# Avg bus bandwidth ?: ({_NUMBER})"),
}


def nccl_runs(text: str) -> Iterator[NcclRun]:
    for section in sections(numbered(text), [OUTLINE]):
        yield _run([(number, " ".join(line.split())) for number, line in section.lines])


def program_in(command: str) -> str | None:
    """The test that a typed line starts. None unless it names exactly one."""
    named = set(re.findall(rf"\b{PROGRAM}", command))
    return named.pop() if len(named) == 1 else None


def _run(lines: list[Line]) -> NcclRun:
    said: dict[str, str] = {}
    at: dict[str, int] = {}
    for number, line in lines:
        for name, pattern in _FIELDS.items():
            if match := pattern.match(line):
                said[name], at[name] = match[1], number
    rows = list(_rows(lines))
    if rows:
        at["rows"] = max(rows, key=lambda pair: (pair[1].size, pair[1].busbw))[0]
    if wrong := [number for number, row in rows if row.wrong]:
        at["wrong"] = wrong[0]
    failures = [(n, line, match) for n, line in lines if (match := _FAILURE.match(line))]
    errors = [(n, line) for n, line, _ in failures]
    if "out_of_bounds" not in said:  # Slurm also complains while it clears up after a sound run.
        errors += [(n, line) for n, line in lines if _KILLED.match(line)]
    if errors:
        at["failure"], said["failure"] = errors[0][0], errors[0][1].lstrip(". ")[:LONGEST_QUOTE]
    ranks = filter(None, (_RANK.match(line) for _, line in lines))
    return NcclRun.model_validate(
        {
            **said,
            "validated": int(said["validated"]) > 0 if "validated" in said else None,
            "ranks": [Rank(hostname=rank["host"], gpu=rank["gpu"]) for rank in ranks],
            "rows": [row for _, row in rows],
            "failed_on": tuple(dict.fromkeys(match["host"] for *_, match in failures)),
            "line": lines[0][0],
            "lines": at,
        }
    )


def _rows(lines: list[Line]) -> Iterator[tuple[int, NcclRow]]:
    counts_wrong = any("#wrong" in line for _, line in lines)
    begun = ""
    for number, line in lines:
        if not line[:1].isdigit():
            continue
        part = _DEBUG.sub("", line[: 2 * LONGEST_QUOTE]).strip()
        begun = part if _ROW_START.match(part) else f"{begun[:LONGEST_QUOTE]} {part}"
        if row := _ROW.fullmatch(begun):
            wrong = [float(n) for n in (row[4], row[7]) if counts_wrong and n[0].isdigit()]
            yield (
                number,
                NcclRow(
                    size=int(row[1]),
                    algbw=float(row[2]),
                    busbw=(float(row[3]), float(row[6])),
                    wrong=int(sum(wrong)) if wrong else None,
                ),
            )
            begun = ""
