"""A host's GPUs and NUMA nodes."""

from collections.abc import Iterator

from sitesweep.collectors.linux_host import gpus
from sitesweep.collectors.read import attempt
from sitesweep.collectors.readings import Reading, Readings
from sitesweep.parsers.fact import NoneFound
from sitesweep.parsers.linux.facts import GpuAffinity, GpuDevice, NicColumn, NumaNodes, PciFunction
from sitesweep.site.server import Gpu, Server
from sitesweep.site.swept.sources import Sources, proof
from sitesweep.site.value import Absent, Value

_NEAREST_FIRST = ("PIX", "PXB", "PHB", "NODE", "SYS")


def add_gpus(server: Server, sources: Sources) -> None:
    server.gpus = _gpus(sources)
    server.numa_nodes = sources.value(gpus.NUMA, NumaNodes, "count")


def _gpus(sources: Sources) -> Value[tuple[Gpu, ...]]:
    progress = attempt(gpus.GPUS, {}, sources.readings)
    if not progress.settled:
        return sources.unread(progress)
    reading = progress.tried[-1]
    if not reading.facts:
        return Absent("nvidia-smi is not installed", proof(progress.tried[0], 1))
    if not reading.whole:
        return sources.unread(progress)
    if reading.of(NoneFound):
        return Absent("it has no NVIDIA GPU", proof(reading, reading.facts[0].line))
    return sources.known(tuple(_listed(reading, sources.readings)), reading, reading.facts[0].line)


def _listed(reading: Reading, readings: Readings) -> Iterator[Gpu]:
    rows = {row.index: row for row in readings.facts(GpuAffinity, gpus.TOPOLOGY)}
    devices = {nic.column: nic.device for nic in readings.facts(NicColumn, gpus.TOPOLOGY)}
    for gpu in reading.of(GpuDevice):
        row = rows.get(gpu.index) if gpu.index is not None else None
        nearest = tuple(devices.get(column, column) for column in _nearest(row))
        yield Gpu(gpu.name, gpu.pci, row.numa_node if row else None, nearest)
    for function in reading.of(PciFunction):
        yield Gpu(function.name or "", function.pci)


def _nearest(row: GpuAffinity | None) -> list[str]:
    paths = (row.paths if row else None) or {}
    best = next((path for path in _NEAREST_FIRST if path in paths.values()), None)
    return [column for column, path in paths.items() if path == best]
