"""How much of an endpoint was read, and why not the rest."""

from sitesweep.collectors.platforms import AUTO, platform_named
from sitesweep.collectors.read import attempts
from sitesweep.evidence.visit import Visit
from sitesweep.inputs.phrases import listing
from sitesweep.site.device import Device
from sitesweep.site.model import Coverage
from sitesweep.site.swept.sources import Sources
from sitesweep.site.value import Unread


def coverage_of(visit: Visit, device: Device | None, read_through: str | None) -> Coverage:
    gave_facts = any(reading.facts for reading in visit.readings)
    lacking = {} if visit.platform == AUTO or read_through else _lacking(visit)
    # Nothing is awaited from a node whose cluster came in another's transcript.
    reason = None if read_through and visit.endpoint.access == "script" else visit.failure
    note = visit.note or (read_through and f"its cluster was read through {read_through}")
    if reason is None and lacking:
        reason = f"could not read {listing(lacking, most=4)}. {next(iter(lacking.values())).reason}"
    return Coverage(
        endpoint=visit.endpoint,
        platform=visit.platform,
        status=("partial" if gave_facts else "unread") if reason else "read",
        reason=". ".join(filter(None, (note, reason))) or None,
        device=device,
    )


def _lacking(visit: Visit) -> dict[str, Unread]:
    sources = Sources(visit)
    lacking: dict[str, Unread] = {}
    for read in platform_named(visit.platform).reads:
        if read.optional or all(command.opt_in for command in read.commands):
            continue
        for progress in attempts(read, visit.readings):
            if not progress.settled:
                lacking[read.name] = sources.unread(progress)
                break
    return lacking
