"""A cluster stands once in a Site, however many of its nodes are listed."""

from collections.abc import Sequence

from sitesweep.collectors.onefs import MEMBERS, cluster_identity
from sitesweep.evidence.visit import Visit
from sitesweep.parsers.onefs.facts import Member


def one_visit_a_cluster(visits: Sequence[Visit]) -> dict[str, str]:
    """Each further node's endpoint, to the endpoint that gave most of its cluster."""
    first_of: dict[str, str] = {}
    read_through: dict[str, str] = {}
    for visit in sorted(visits, key=_how_much, reverse=True):
        name = visit.endpoint.name
        identity = cluster_identity(visit.readings)
        claims = (identity, visit.same_as, None if identity else visit.endpoint.host)
        if first := next((first_of[claim] for claim in claims if claim in first_of), None):
            read_through[name] = first
            continue
        members = visit.readings.facts(Member, *MEMBERS.commands)
        for claim in (identity, name, *(member.address for member in members)):
            if claim:
                first_of[claim] = name
    return read_through


def _how_much(visit: Visit) -> int:
    return sum(bool(reading.facts) for reading in visit.readings)
