"""The errors (Xids) that the GPU driver wrote to the kernel's log."""

from collections.abc import Iterator
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.parsers.facts.gpu import GpuStatus, Xid, XidLog
from sitesweep.parsers.facts.host import GpuDevice, KernelMessage
from sitesweep.rules.health.gpu_results import each_host, naming_parts
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.gpus import NamedGpus
from sitesweep.site.server import Gpu, Server
from sitesweep.site.value import Absent, Known, Unread


@rule("gpu-xid")
@naming_parts
@for_each(each_host)
def xids(server: Server, catalog: Catalog) -> Iterator[Result]:
    logged = server.all(Xid)
    if not logged and isinstance(server.gpus, Absent):
        return
    results = list(_judge_xids(server, logged, catalog)) if logged else []
    yield from results
    if any(result.outcome == "fail" for result in results):
        return
    if gap := server.gap(XidLog):
        if not (gap.trouble or isinstance(server.get(KernelMessage), Unread)):
            gap = replace(gap, reason="the stored kernel log is empty, or only a part of the log")
        yield unknown(server, "", gap)
    elif isinstance(server.gpus, Unread) and not logged and not server.all(GpuDevice):
        yield unknown(server, "", server.gpus)
    else:
        yield passed(server, "", server.get(XidLog))


def _judge_xids(server: Server, logged: list[Known[Xid]], catalog: Catalog) -> Iterator[Result]:
    gpus = NamedGpus(server)
    latest = {(gpus.named_in(known), known.value.number): known for known in logged}
    errors = [
        result
        for (gpu, _), known in latest.items()
        if not known.value.action and (result := _judge_xid(gpu, known, catalog))
    ]
    yield from errors
    # When one GPU fails, the sound ones log its recovery action too.
    if not any(error.details.get("severity") == "blocker" for error in errors):
        for (gpu, number), known in latest.items():
            if known.value.action not in (None, "None"):
                summary = f'Xid {number}. The driver asks for "{known.value.action}".'
                yield failed(gpu, summary, known)


def _judge_xid(gpu: Gpu, known: Known[Xid], catalog: Catalog) -> Result | None:
    number = known.value.number
    kind = next((name for name, each in catalog.xids.items() if str(number) in each.numbers), None)
    if kind is None:
        reason = f"the log has Xid {number}, which is not in the catalog: look it up with NVIDIA"
        return unknown(gpu, "", Unread(reason, evidence=known.evidence))
    group = catalog.xids[kind]
    is_settled = group.unless_remap_read and isinstance(gpu.get(GpuStatus, "remap_pending"), Known)
    if group.severity is None or is_settled:
        return None
    summary = f"Xid {number}. {group.meaning}"
    return failed(gpu, summary, known, severity=group.severity, remedy=group.remedy, kind=kind)
