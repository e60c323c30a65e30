"""GPUs that are missing, or that their driver cannot reach."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.parsers.facts.gpu import DRIVER_FAILURE, NO_DRIVER, GpuOnBus, GpuStatus
from sitesweep.parsers.facts.host import ANY_ADDRESS, GpuDevice, pci_address
from sitesweep.rules.cards import gpu_model
from sitesweep.rules.health.gpu_results import each_host
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.gpus import NamedGpus, gpu_title
from sitesweep.site.model import Site
from sitesweep.site.server import Gpu, Server
from sitesweep.site.value import Absent, Known, Unread, first_unread, value_of

_ACCOUNT_REFUSED = re.compile("Insufficient Permissions|access blocked")


class _Usual(NamedTuple):
    """The GPUs of a like server that has as many as each should."""

    gpus: list[Known[GpuDevice]]
    is_certain: bool


@rule("gpu-count")
def gpu_count(site: Site, catalog: Catalog) -> Iterator[Result]:
    alike: defaultdict[tuple[str | None, str | None], list[Server]] = defaultdict(list)
    out_of_band: list[Server] = []
    for server in each_host(site):
        if not server.has_host and isinstance(server.idrac_gpus, Known):
            out_of_band.append(server)
        else:
            alike[value_of(server.model), gpu_model(server, catalog)].append(server)
    yield from _by_idracs_alone(out_of_band, catalog)
    for (model, gpu), servers in alike.items():
        usual = _usual(servers, catalog) if model and gpu and servers[1:] else None
        yield from filter(None, (_count(server, usual) for server in servers))


def _listed(server: Server) -> list[Known[GpuDevice]]:
    source = server.gpus.source if isinstance(server.gpus, Known) else None
    return [known for known in server.all(GpuDevice) if known.source == source]


def _usual(servers: list[Server], catalog: Catalog) -> _Usual:
    lists = list(map(_listed, servers))
    is_board = any(catalog.nvlink_of(known.value.name) for each in lists for known in each[:1])
    count = _usual_count(list(map(len, lists)), is_board)
    return _Usual(next(each for each in lists if len(each) == count), is_board)


def _usual_count(numbers: list[int], is_board: bool) -> int:
    """How many each should have: the most, for a baseboard, which is sold full; else the usual."""
    counts = Counter(numbers)
    return max(counts) if is_board else max(counts, key=lambda n: (counts[n], n))


def _count(server: Server, usual: _Usual | None) -> Result | None:
    listed, on_bus = _listed(server), server.all(GpuOnBus)
    places = {known.value.pci for known in listed}
    is_whole = isinstance(server.gpus, Known) and None not in places
    lost = [k for k in on_bus if not k.value.answers or (is_whole and k.value.pci not in places)]
    if lost:
        gpus = list(map(NamedGpus(server).named_in, lost))
        summary = (
            f"The PCI bus lists {counted(len(on_bus), 'GPU')}, and the driver can use "
            f"{len(on_bus) - len(lost)}. Missing: {listing(map(gpu_title, gpus))}."
        )
        return failed(gpus, summary, *lost, *listed[:1])
    by_idrac, seen = value_of(server.idrac_gpus) or (), max(len(listed), len(on_bus))
    if len(by_idrac) > seen and isinstance(by_host := server.every(GpuDevice), Known):
        summary = f"The host has {counted(seen, 'GPU')}; its iDRAC lists {len(by_idrac)}."
        return failed(server, summary, by_host, *by_idrac)
    if not isinstance(server.gpus, Known):
        return None if isinstance(server.gpus, Absent) else unknown(server, "", server.gpus)
    if usual and len(listed) < len(usual.gpus):
        return _fewer(server, listed, usual)
    by_driver = any(known.value.driver for known in listed)
    if usual or by_idrac or (on_bus and by_driver):
        return passed(server, "", server.gpus, *on_bus[:1], *by_idrac[:1])
    lack = Unread("no like server was read, to compare the number of GPUs with")
    return unknown(server, "", first_unread(server.get(GpuOnBus)) or lack)


def _by_idracs_alone(servers: list[Server], catalog: Catalog) -> Iterator[Result]:
    """Compare servers whose hosts were not read, by the GPUs that their iDRACs list."""
    alike = defaultdict(list)
    for server in servers:
        gpus = value_of(server.idrac_gpus) or ()
        alike[value_of(server.model), gpus[0].value.model].append((server, gpus))
    for (model, gpu), group in alike.items():
        is_board = bool(catalog.nvlink_of(gpu or ""))
        count = _usual_count([len(gpus) for _, gpus in group], is_board)
        usual = next(gpus for _, gpus in group if len(gpus) == count)
        for server, gpus in group:
            if not (model and gpu and group[1:]):
                yield unknown(server, "", server.gpus)
            elif len(gpus) >= count:
                yield passed(server, "", *gpus)
            else:
                summary = (
                    f"The iDRAC lists {counted(len(gpus), 'GPU')}; other {model} servers here "
                    f"have {count}."
                )
                severity: Severity = "blocker" if is_board else "warning"
                yield failed(server, summary, *gpus, usual[-1], severity=severity)


def _fewer(server: Server, listed: list[Known[GpuDevice]], usual: _Usual) -> Result:
    places = {known.value.pci for known in listed}
    absent = [known for known in usual.gpus if known.value.pci not in places]
    # The addresses tell which is missing only where all the others are the same.
    told = absent if len(absent) == len(usual.gpus) - len(listed) else []
    gpus = [Gpu(name=known.value.pci, device=server) for known in told if known.value.pci]
    summary = (
        f"The host has {counted(len(listed), 'GPU')}; other {value_of(server.model)} servers "
        f"here have {len(usual.gpus)}."
    )
    summary += f" Missing: {listing(map(gpu_title, gpus))}." if gpus else ""
    severity: Severity = "blocker" if usual.is_certain else "warning"
    return failed(gpus or server, summary, *listed, *(told or usual.gpus[-1:]), severity=severity)


@rule("gpu-driver-fault")
@for_each(each_host)
def driver_fault(server: Server) -> Result | None:
    on_bus, listed = server.all(GpuOnBus), _listed(server)
    for gap in (first_unread(server.gpus), server.gap(GpuStatus)):
        if not gap or not (said := DRIVER_FAILURE.search(gap.reason)):
            continue
        # nvidia-smi also finds no driver on a host that has no GPU.
        if (on_bus or said[0] != NO_DRIVER) and not _ACCOUNT_REFUSED.search(gap.reason):
            message = gap.reason[said.start() :].rstrip(".")
            address = re.search(ANY_ADDRESS, message)
            pci = pci_address(address[0]) if address else None
            summary = f'The GPU driver does not work. nvidia-smi says: "{message}".'
            return failed(Gpu(name=pci, device=server) if pci else server, summary, gap.evidence)
    by_driver = [known for known in listed if known.value.driver]
    if working := [*by_driver[:1], *server.all(GpuStatus)[:1]]:
        return passed(server, "", *working)
    if isinstance(server.gpus, Absent):
        return None
    lack = server.doubt(GpuDevice, "nvidia-smi lists no GPU; the driver may run in a container")
    return unknown(server, "", first_unread(server.gpus) or lack)
