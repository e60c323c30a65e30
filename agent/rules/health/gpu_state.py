"""A GPU's memory, clocks, fabric and NVLinks."""

from collections.abc import Iterator

from sitesweep.catalog.entries import NvLinkBoard
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.gpu import GpuStatus, NvLinkErrors, NvLinks
from sitesweep.rules.health.gpu_results import each_gpu, naming_parts
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.counters import Count, counter
from sitesweep.site.gpus import is_guest
from sitesweep.site.server import Gpu
from sitesweep.site.value import Evidence, Known, Unread, first_unread, value_of

_UNCORRECTABLE = "the memory has had errors that ECC could not correct."
# The gravest comes first.
_MEMORY_FAULTS = {
    "remap_failed": "a faulty memory row could not be remapped.",
    "sram_threshold_exceeded": "the SRAM has had more errors than NVIDIA's limit.",
    "remap_pending": "a faulty memory row waits for a GPU reset, to be remapped.",
    "dram_errors": _UNCORRECTABLE,
    "sram_errors": _UNCORRECTABLE,
    "sram_parity_errors": _UNCORRECTABLE,
    "reset_required": "the driver asks for a GPU reset.",
}
_SLOWDOWNS = {
    "power_brake": "the server's power brake holds the clocks down.",
    "hardware_thermal": "the hardware holds the clocks down, because of heat.",
    "software_thermal": "the driver holds the clocks down, because of heat.",
    "hardware_slowdown": "the hardware holds the clocks down, because of heat or power.",
}
_NO_FABRIC = ("N/A", "Not Supported")


@rule("gpu-memory")
@naming_parts
@for_each(each_gpu(GpuStatus), needs=GpuStatus)
def memory(gpu: Gpu, status: GpuStatus) -> Result:
    if fault := _first_fault(gpu, status, _MEMORY_FAULTS):
        return fault
    if status.recovery_action not in (None, "None"):
        summary = f'the driver asks for "{status.recovery_action}".'
        return failed(gpu, summary, gpu.get(GpuStatus, "recovery_action"), kind="reset")
    return _passed_on(gpu, status, "remap_pending", "remap_failed", "dram_errors")


@rule("gpu-throttle")
@naming_parts
@for_each(each_gpu(GpuStatus), needs=GpuStatus)
def throttle(gpu: Gpu, status: GpuStatus) -> Result:
    return _first_fault(gpu, status, _SLOWDOWNS) or _passed_on(gpu, status, *_SLOWDOWNS)


@rule("gpu-fabric")
@naming_parts
@for_each(each_gpu(GpuStatus), needs=GpuStatus)
def fabric(gpu: Gpu, status: GpuStatus) -> Result | None:
    state, outcome = status.fabric_state, status.fabric_status
    if state in _NO_FABRIC:
        return None
    if state not in (None, "Completed"):
        summary = f'the NVLink fabric\'s state is "{state}"; it should be "Completed".'
        return failed(gpu, summary, gpu.get(GpuStatus, "fabric_state"))
    if outcome not in (None, "Success", "NVML_SUCCESS"):
        summary = f'the NVLink fabric\'s status is "{outcome}"; it should be "Success".'
        return failed(gpu, summary, gpu.get(GpuStatus, "fabric_status"))
    return _passed_on(gpu, status, "fabric_state", "fabric_status")


def _first_fault(gpu: Gpu, status: GpuStatus, faults: dict[str, str]) -> Result | None:
    field = next((field for field in faults if getattr(status, field)), None)
    if field is None:
        return None
    kind = "reset" if field == "reset_required" else field
    return failed(gpu, faults[field], gpu.get(GpuStatus, field), kind=kind)


def _passed_on(gpu: Gpu, status: GpuStatus, *fields: str) -> Result:
    """A pass, if each of these fields was read: `N/A` is not a zero."""
    blank = (gpu.get(GpuStatus, field) for field in fields if getattr(status, field) is None)
    if because := first_unread(*blank):
        return unknown(gpu, "", because)
    return passed(gpu, "", gpu.get(GpuStatus, fields[0]))


@rule("gpu-nvlink")
@naming_parts
@for_each(each_gpu(NvLinks, NvLinkErrors))
def nvlink(gpu: Gpu, catalog: Catalog) -> Iterator[Result]:
    links = gpu.get(NvLinks)
    if isinstance(links, Unread):
        yield unknown(gpu, "", links)
    elif not isinstance(links, Known) or value_of(gpu.get(GpuStatus, "mig")):
        return  # MIG turns NVLink off.
    elif board := catalog.nvlink_of(links.value.model):
        yield _board_links(gpu, links, board)
    elif links.value.all_inactive:
        return  # A PCIe card needs no bridge.
    yield from _link_errors(gpu, catalog)


def _board_links(gpu: Gpu, links: Known[NvLinks], board: NvLinkBoard) -> Result:
    """Judge a baseboard's GPU against the catalog, or else against the best GPU beside it."""
    beside = [each.gb_per_s or {} for each in gpu.device.facts(NvLinks)]
    count = board.links or max(sum(map(bool, each.values())) for each in beside)
    rate = board.gb_per_s or max(max(each.values(), default=0) for each in beside)
    speeds = links.value.gb_per_s or {}
    down = [link for link, speed in speeds.items() if not speed]
    slow = [link for link, speed in speeds.items() if 0 < speed < int(rate)]
    up = len(speeds) - len(down)
    if (down or links.value.all_inactive) and is_guest(gpu.device):
        return unknown(gpu, "", Unread("a virtual machine may be given only some NVLinks"))
    if links.value.all_inactive:
        return failed(gpu, "every NVLink is down.", links.field("all_inactive"))
    if down and (up < count or not up):
        summary = f"{counted(len(down), 'NVLink is', 'NVLinks are')} down ({listing(down)})."
        return failed(gpu, f"{summary} {count or 'All'} should be up.", _line_of(links, down[0]))
    if slow:
        summary = f"NVLink {slow[0]} runs at {speeds[slow[0]]:g} GB/s; it should run at {rate:g}."
        return failed(gpu, summary, _line_of(links, slow[0]))
    if up < count or (down and not board.links):
        reason = f"{links.source} shows {up} NVLinks up, and does not show that this is all"
        return unknown(gpu, "", Unread(reason, evidence=links.evidence))
    return passed(gpu, "", links)


def _line_of(links: Known[NvLinks], link: str) -> tuple[Evidence, ...]:
    return tuple(Evidence(file, links.value.line_of(link)) for file, _ in links.evidence)


def _link_errors(gpu: Gpu, catalog: Catalog) -> Iterator[Result]:
    for name in ("CRC", "replay", "recovery"):
        errors = counter(gpu, NvLinkErrors, f"{name.lower()}_total")
        if isinstance(errors, Unread):
            yield unknown(gpu, "", errors)
        elif not isinstance(errors, Known):
            continue
        elif errors.value.number and not (errors.value.seconds or errors.value.is_rise):
            yield unknown(gpu, "", Unread("NVLink errors were counted over an unknown time"))
        elif errors.value.number > _errors_allowed(name, errors.value, catalog):
            summary = f"the NVLinks have {name} errors: {errors.value}."
            yield failed(gpu, summary, errors, severity="warning")
        else:
            yield passed(gpu, "", errors)


def _errors_allowed(name: str, count: Count, catalog: Catalog) -> float:
    if name == "CRC":
        return catalog.threshold("nvlink-crc-errors-a-second") * max(count.seconds or 0, 1)
    return 0 if count.is_rise else catalog.threshold("nvlink-errors-a-day") * max(count.days, 1)
