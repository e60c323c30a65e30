"""Whether a host's operating system suits its cards: DOCA's host systems, and vSphere for DSE."""

import re
from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import listing
from sitesweep.rules.rule import Details, Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.value import NOT_STATED, Basis, Known, Unread, not_given

_VSPHERE = re.compile(r"esx|vsphere|vmware|\bvcf\b|\bdse\b", re.I)
_LEVEL = re.compile(
    r"(?<![\d.])(?P<major>\d{1,2})(?!\d)(?:\.(?P<minor>\d))?(?:\.(?P<patch>\d))?"
    r"(?:[ ,_-]*u(?:pdate)? ?(?P<update>\d)(?: ?(?P<letter>[a-z])\b)?)?",
    re.I,
)
_RELEASE = re.compile(r"\d+(?:\.\d+)*")


@rule("host-os")
def host_os(site: Site, catalog: Catalog) -> Iterator[Result]:
    for server in site.servers:
        if server.plans_dse:
            yield _for_dse(server, catalog)
        elif server.has_host and server.arm_side is None and server.os is not NOT_STATED:
            yield from _for_doca(server, catalog)


def _for_dse(server: Server, catalog: Catalog) -> Result:
    system, earliest = server.os, catalog.dse.earliest_vsphere
    needs = f"VMware DSE needs vSphere {earliest} or later"
    # DSE takes a reinstall, so what a swept host runs today does not count.
    if not isinstance(system, Known) or system.basis is not Basis.PROPOSAL:
        return unknown(server, f"{needs}.", not_given("`os`"), severity="note")
    oldest, newest = _levels(system.value)
    least = _levels(earliest)[0]
    if not _VSPHERE.search(system.value) or newest < least:
        return failed(server, f"{needs}, and the proposal has {system.value}.", system)
    if oldest < least:
        because = Unread(
            "the release is not given in full",
            step=f"Give the whole release in `os`, like ESXi {earliest}.",
        )
        return unknown(
            server, f"{needs}; {system.value} may be older.", because, severity="warning"
        )
    return passed(server, f"{needs}, as the proposal has.", system)


def _levels(text: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The oldest and the newest vSphere level that the words can mean. 8.0.3 is any 8.0 U3."""
    parts: list[int] = []
    if match := _LEVEL.search(text):
        parts = [int(match["major"]), int(match["minor"] or 0)]
        if match["update"]:
            parts += [int(match["update"]), ord((match["letter"] or " ").lower())]
        elif match["patch"]:
            parts.append(int(match["patch"]))
    return tuple(parts), (*parts, 999)


def _for_doca(server: Server, catalog: Catalog) -> Iterator[Result]:
    system, has_doca = server.os, isinstance(server.doca, Known)
    if not (server.cards or has_doca):
        return
    source = next(iter(catalog.host_systems.values())).source
    details = Details(severity="warning", source=source, owner="nvidia")
    if not isinstance(system, Known):
        yield unknown(server, "The host's operating system is not known.", system, **details)
    elif _is_listed(system.value, catalog):
        yield passed(server, "The host's system is one of DOCA's host systems.", system, **details)
    elif has_doca or not _VSPHERE.search(system.value):
        known = "; ".join(f"{n} {listing(s.releases)}" for n, s in catalog.host_systems.items())
        summary = f"{system.value} is not among the DOCA host systems that we know ({known})."
        yield not_confirmed(server, summary, system, **details)


def _is_listed(text: str, catalog: Catalog) -> bool:
    """Whether it is one of DOCA's host systems, however spelt: `ubuntu2404` is Ubuntu 24.04."""
    number = match[0] if (match := _RELEASE.search(text)) else ""
    return any(
        f"{number}.".startswith(f"{release}.") or number == release.replace(".", "")
        for name, system in catalog.host_systems.items()
        if any(spelling.casefold() in text.casefold() for spelling in (name, *system.also))
        for release in system.releases
    )
