"""What the GPU and PCIe rules share: finding their GPUs, and naming them in a finding."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import Want
from sitesweep.inputs.text import listing
from sitesweep.parsers.fact import Fact
from sitesweep.rules.rule import Finder, Result, RuleFunction, unknown
from sitesweep.site.gpus import NamedGpus, gpu_title
from sitesweep.site.model import Site
from sitesweep.site.server import Gpu, Server
from sitesweep.site.subject import Subject
from sitesweep.site.value import Basis, Known, Unread, value_of


def each_host(site: Site) -> Iterator[Server]:
    return (server for server in site.servers if not (server.planned or server.arm_side))


def gpus_of(server: Server, *wants: Want) -> list[Gpu]:
    """The listed GPUs, and those that such facts name, as in pasted output.

    Every rule gets the same objects, so that each value of a GPU is worked out once.
    """

    def find(_: Server) -> Known[list[Gpu]]:
        gpus = NamedGpus(server)
        for wanted in wants:
            for known in server.all(wanted.kind, **dict(wanted.where)):
                gpus.named_in(known)
        return Known(gpus.all, Basis.INFERRED)

    return value_of(server.remembered((NamedGpus, wants), find)) or []


def each_gpu(*kinds: type[Fact]) -> Finder:
    """Finds the GPUs of every host, with those that only facts of these kinds name."""

    def find(site: Site) -> Iterator[Gpu | Result]:
        for server in each_host(site):
            gpus = gpus_of(server, *map(Want, kinds))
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
            names = listing(map(_name_of, parts))
            yield replace(
                results[0],
                subjects=parts,
                summary=f"{names[0].upper()}{names[1:]}: {results[0].summary}",
                proof=tuple(proof for result in results for proof in result.proof),
            )

    return run


def _name_of(part: Subject) -> str:
    return gpu_title(part) if isinstance(part, Gpu) else f"the card at {part.name}"
