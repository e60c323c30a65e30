"""The output of `dcgmi diag`, as a table or as JSON, from DCGM 3 or 4."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sitesweep.parsers.fact import Fact, Problem
from sitesweep.parsers.facts.runs import DcgmResult, DcgmRun, DcgmStatus
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.json_text import Json, read_json
from sitesweep.parsers.runs.outline import Line, Outline, sections
from sitesweep.parsers.text import numbered

_BORDER = re.compile(r"\+-+\+-+\+$")
_HEADER = re.compile(r"\| Diagnostic +\| Result\b")
_ABORTED = re.compile(r"Error: (?:Unable to complete diagnostic|Diagnostic (?:could not|failed))")
TABLE = Outline(
    opens=re.compile(rf"{_HEADER.pattern}|{_ABORTED.pattern}"),
    under_way=re.compile(""),
    belongs=re.compile(r"[|+].*[|+]$"),
    leads=_BORDER,
)
JSON = Outline(
    opens=re.compile(r'\{?\s*"DCGM (?:GPU )?Diagnostic"\s*:'),
    under_way=re.compile(""),
    belongs=re.compile(r'[\[\]{}"]|-?\d+,?$'),
    leads=re.compile(r"\{$"),
)

_STATUSES: dict[str, DcgmStatus] = {
    "pass": "pass",
    "fail": "fail",
    "warn": "warn",
    **dict.fromkeys(("skip", "skipped", "not run"), "skip"),
}
_CATEGORY = re.compile(r"[|+]-+ +(\w+)")
_RESULT = re.compile(
    r"(?:GPU ?(?P<gpu>\d{1,4}): |\w+ ?\d+: )?(?P<status>Pass|Fail|Warn|Skip|Not Run)"
    r"(?: - (?:All|GPUs?: (?P<gpus>[\d, ]+)))?",
    re.IGNORECASE,
)
_METADATA = {"DCGM Version": "version", "Driver Version Detected": "driver"}
_SOFTWARE = "Deployment"
_LONGEST_MESSAGE = 400


@dataclass(slots=True)
class _Row:
    number: int
    category: str
    name: str
    cells: list[str] = field(default_factory=list)
    """DCGM breaks a long value anywhere, even inside a number."""
    is_whole: bool = False

    @property
    def value(self) -> str:
        return " ".join("".join(self.cells).split())


def dcgm_runs(text: str) -> Iterator[Fact | Problem]:
    for section in sections(numbered(text), [TABLE, JSON]):
        yield from (_table if section.outline is TABLE else _json)(section.lines)


def _table(lines: list[Line]) -> Iterator[Fact]:
    opening = next(line for line in lines if TABLE.opens.match(line[1].strip()))
    if _ABORTED.match(said := opening[1].strip()):
        yield DcgmRun(failure=said[:LONGEST_QUOTE], line=opening[0])
        return
    rows = _rows([(number, line.strip()) for number, line in lines if number > opening[0]])
    metadata = {row.name: row.value for row in rows if row.category == "Metadata" and row.is_whole}
    ids = metadata.get("GPU Device IDs Detected")
    yield DcgmRun.model_validate(
        {
            **{name: metadata.get(label) for label, name in _METADATA.items()},
            "gpus": len(ids.split(",")) if ids else None,
            "ended": any(n > opening[0] and _BORDER.match(s.strip()) for n, s in lines) or None,
            "line": opening[0],
        }
    )
    yield from _results([row for row in rows if row.category != "Metadata"])


def _rows(lines: list[Line]) -> list[_Row]:
    rows: list[_Row] = []
    category = ""
    for number, line in lines:
        cells = line[1:-1].split("|", 1)
        name, cell = cells[0].strip(), cells[-1].removeprefix(" ").removesuffix("  ")
        is_row = line[0] == "|" and len(cells) == 2 and not _CATEGORY.match(line)
        if is_row and rows and not name and not _RESULT.fullmatch(cell.strip()):
            rows[-1].cells.append(cell)
            continue
        if rows:
            rows[-1].is_whole = True
        if is_row:
            rows.append(_Row(number, category, name, [cell]))
        elif heading := _CATEGORY.match(line):
            category = heading[1]
        elif _BORDER.match(line):
            break
    return rows


def _results(rows: list[_Row]) -> Iterator[DcgmResult]:
    results: list[DcgmResult] = []
    test, unexplained = "", list[int]()
    for row in rows:
        if row.name.startswith(("Warning", "Error")) and row.is_whole and unexplained:
            at = unexplained.pop()
            results[at] = results[at].model_copy(update={"message": row.value[:_LONGEST_MESSAGE]})
        elif not row.name.startswith(("Warning", "Error", "Info")):
            match = _RESULT.fullmatch(row.value)
            test = row.name or test
            gpus = re.findall(r"\d{1,4}", match["gpu"] or match["gpus"] or "") if match else []
            # A result that we cannot read is no pass.
            status = _STATUSES[match["status"].lower()] if match else "skip"
            if row.name or status in ("fail", "warn"):
                unexplained = [len(results)] * (status in ("fail", "warn"))
            results.append(
                DcgmResult(
                    test=test,
                    status=status,
                    gpus=tuple(map(int, gpus)) or None,
                    is_software=row.category == _SOFTWARE or None,
                    line=row.number,
                )
            )
    yield from results


def _json(lines: list[Line]) -> Iterator[Fact | Problem]:
    first, kept = lines[0][0], dict(lines)
    root = read_json("\n".join(kept.get(n, "") for n in range(first, lines[-1][0] + 1)))
    above = first - 1
    if isinstance(root, Problem):
        yield DcgmRun(line=first)
        yield replace(root, line=root.line and root.line + above)
        return
    body = root["DCGM Diagnostic"] or root["DCGM GPU Diagnostic"]
    places = (root["metadata"], root, body)
    error = body["runtime_error"] or root["runtime_error"]
    groups = [group for group in root["entity_groups"] if group["entity_group"].text == "GPU"]
    gpus = [gpu for group in groups for gpu in group["entities"]] or [
        gpu for place in places for gpu in place["GPU Device IDs"]
    ]
    yield DcgmRun(
        version=next(filter(None, (place["version"].text for place in places)), None),
        driver=next(filter(None, (p["Driver Version Detected"].text for p in places)), None),
        gpus=len(gpus) or None,
        ended=True,
        failure=" ".join(error.text.split())[:LONGEST_QUOTE] if error.text else None,
        line=first,
        lines={"failure": error.line + above} if error else None,
    )
    for category in body["test_categories"]:
        for test in category["tests"]:
            for result in filter(None, (test["test_summary"], *test["results"])):
                yield _json_result(result, test, category["category"].text == _SOFTWARE, above)


def _json_result(result: Json, test: Json, is_software: bool, above: int) -> DcgmResult:
    is_gpu = result["entity_group"].text in (None, "GPU")
    named = result["entity_id"].text or result["gpu_id"].text or result["gpu_ids"].text
    warnings = result["warnings"]
    texts = [warnings.text, *(each["warning"].text or each.text for each in warnings)]
    ids = [each["error_id"].value for each in warnings]
    return DcgmResult(
        test=test["name"].text or "unnamed test",
        status=_STATUSES.get((result["status"].text or "").lower(), "skip"),
        gpus=tuple(map(int, re.findall(r"\d{1,4}", named))) if named and is_gpu else None,
        is_software=is_software or None,
        message=" ".join(" ".join(filter(None, texts)).split())[:_LONGEST_MESSAGE] or None,
        error_ids=tuple(each for each in ids if type(each) is int) or None,
        line=result["status"].line + above,
    )
