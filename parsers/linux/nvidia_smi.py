"""Read the GPUs from nvidia-smi, and how near each is to the NICs."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.facts.gpu import DRIVER_FAILURE
from sitesweep.parsers.facts.host import GpuAffinity, GpuDevice, NicColumn, pci_address
from sitesweep.parsers.facts.network import whole_number
from sitesweep.parsers.failures import LONGEST_QUOTE
from sitesweep.parsers.text import numbered

_DEVICE_COLUMN = re.compile(r"GPU[0-9]{1,3}|NIC[0-9]{1,3}|mlx[45]_\w+")
_PATH = re.compile(r"X|SYS|NODE|PHB|PXB|PIX|NV\d+|SOC|C2C")
_LEGEND = re.compile(r"(NIC[0-9]{1,3}): (\S+)")


def gpus(text: str) -> Iterator[GpuDevice | NoneFound | Problem]:
    yield from _in_query(text)
    header: list[str] = []
    for number, line in numbered(text):
        cells = [cell.strip() for cell in line.split(",")]
        if DRIVER_FAILURE.search(line):
            yield Problem(line.strip()[:LONGEST_QUOTE], Trouble.DEVICE_ERROR, number)
        elif cells == ["No devices were found"]:
            yield NoneFound(what="GPU", line=number)
        elif "name" in cells:
            header = cells
        elif header and len(cells) == len(header) and line.strip():
            yield _gpu(number, dict(zip(header, cells, strict=True)))
        elif header and line.strip():
            yield Problem("a row lacks a column", Trouble.CUT_SHORT, number)


def _in_query(text: str) -> Iterator[GpuDevice]:
    """Read the GPUs of `nvidia-smi -q`, which lists them in the order of their indexes."""
    driver = lines = pci = None
    index = -1
    for number, line in numbered(text):
        label, value = map(str.strip, line.partition(" : ")[::2])
        if label == "Driver Version":
            driver, lines = value, {"driver": number}
        elif label.startswith("GPU ") and not value:
            pci, index = pci_address(label[4:]), index + 1
        elif label == "Product Name" and pci and value:
            yield GpuDevice(
                name=value, index=index, pci=pci, driver=driver, line=number, lines=lines
            )


def _gpu(line: int, row: dict[str, str]) -> GpuDevice:
    return GpuDevice(
        name=row["name"],
        index=whole_number(row.get("index")),
        pci=pci_address(row.get("pci.bus_id")),
        driver=row.get("driver_version"),
        line=line,
    )


def topology(text: str) -> Iterator[GpuAffinity | NicColumn | Problem]:
    columns: list[str] = []
    for number, line in numbered(text):
        first, *cells = line.split() or [""]
        if legend := _LEGEND.fullmatch(line.strip()):
            yield NicColumn(column=legend[1], device=legend[2], line=number)
        elif not first.startswith("GPU") or not _DEVICE_COLUMN.fullmatch(first):
            continue
        elif not columns and not any(map(_PATH.fullmatch, cells)):
            columns = [word for word in (first, *cells) if _DEVICE_COLUMN.fullmatch(word)]
        elif columns:
            yield _affinity(number, int(first[3:]), columns, cells)


def _affinity(line: int, index: int, columns: list[str], cells: list[str]) -> GpuAffinity | Problem:
    paths, affinities = cells[: len(columns)], cells[len(columns) :]
    if len(paths) < len(columns) or not all(map(_PATH.fullmatch, paths)):
        return Problem(f"the row of GPU{index} lacks a column", Trouble.CUT_SHORT, line)
    return GpuAffinity(
        index=index,
        # CPU Affinity comes first, then NUMA Affinity.
        numa_node=whole_number(affinities[1]) if len(affinities) > 1 else None,
        paths={c: path for c, path in zip(columns, paths, strict=True) if not c.startswith("GPU")},
        line=line,
    )
