"""What the GPU and PCIe rules share: finding their GPUs, and naming them in a finding."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.parsers.fact import Fact
from sitesweep.rules.rule import Finder, Result, RuleFunction, unknown
from sitesweep.site.gpus import NamedGpus, gpu_title
from sitesweep.site.model import Site
from sitesweep.site.server import Gpu, Server
from sitesweep.site.subject import Subject
from sitesweep.site.value import Unread


def each_host(site: Site) -> Iterator[Server]:
    return (server for server in site.servers if not (server.planned or server.arm_side))


def each_gpu(*kinds: type[Fact]) -> Finder:
    """Finds the listed GPUs, and those that facts of these kinds name, as in pasted output."""

    def find(site: Site) -> Iterator[Gpu | Result]:
        for server in each_host(site):
            gpus = NamedGpus(server, *kinds).all
            if not gpus and isinstance(server.gpus, Unread):
                yield unknown(server, "", server.gpus)
            yield from gpus

    return find


def naming_parts(judge: RuleFunction) -> RuleFunction:
    """Makes one failure of a server's parts that fail alike, and puts their names before it."""

    def run(site: Site, catalog: Catalog) -> Iterator[Result]:
        alike: defaultdict[object, list[Result]] = defaultdict(list)
        for result in judge(site, catalog):
            if result.outcome == "fail":
                alike[result.devices, result.summary, *result.details.items()].append(result)
            else:
                yield result
        for results in alike.values():
            parts = tuple(part for result in results for part in result.subjects)
            names = listing(map(name_of, parts))
            yield replace(
                results[0],
                subjects=parts,
                summary=f"{names[0].upper()}{names[1:]}: {results[0].summary}",
                proof=tuple(proof for result in results for proof in result.proof),
            )

    return run


def name_of(part: Subject) -> str:
    return gpu_title(part) if isinstance(part, Gpu) else f"the card at {part.name}"
