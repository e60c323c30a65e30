"""Whether a switch's Cumulus Linux release is still supported, and runs on its model."""

from collections.abc import Iterator

from sitesweep.catalog.model import Catalog
from sitesweep.catalog.spellings import UNDATED, named_in
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.network import CUMULUS
from sitesweep.parsers.versions import Version
from sitesweep.rules.owners import owner_of
from sitesweep.rules.rule import Details, Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.model import Site
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known, Unread, in_scheme, value_of

_RELEASE_UNREAD = "The switch's release is not known."
_ON_A_BACK_END = (
    "Change nothing on a PowerScale back-end switch. Ask the Dell account team which release it "
    "qualifies."
)


@rule("nos-lifecycle")
def nos_lifecycle(site: Site, catalog: Catalog) -> Iterator[Result]:
    # A quote has no date of its own, so it is judged as of the newest row.
    month = f"{site.as_of:%Y-%m}" if site.as_of else catalog.newest_first[0].date
    for switch in (switch for switch in site.switches if switch.may_run_cumulus):
        release = in_scheme(switch.version, Version)
        details = Details(owner=owner_of(switch, "switch-seller"))
        if Role.BACKEND in switch.roles:
            details = Details(owner="dell-etc")
        if isinstance(release, Known):
            yield from _too_early(switch, release, details, catalog)
            yield _end_of_life(switch, release, month, details, catalog)
        elif isinstance(release, Unread) and not switch.planned:
            yield unknown(switch, _RELEASE_UNREAD, release, **details)


def _too_early(
    switch: Switch, release: Known[Version], details: Details, catalog: Catalog
) -> Iterator[Result]:
    typed = value_of(switch.model) or ""
    model = named_in(catalog.switch_in(typed) or typed, catalog.earliest_cumulus)
    earliest = catalog.earliest_cumulus.get(model or "")
    # A quote's 5.13 may mean 5.13.1.
    if earliest and release.value < earliest.release and not earliest.release.meets(release.value):
        summary = f"The {model} needs {CUMULUS} {earliest.release} or later, not {release.value}."
        details = _as_failure(switch, details) | Details(source=earliest.source)
        if switch.planned or switch.former_version:
            details["severity"] = "blocker"
            details.setdefault("remedy", "Choose a release that runs on it, or another model.")
        yield failed(switch, summary, release, switch.model, **details)


def _end_of_life(
    switch: Switch, release: Known[Version], month: str, details: Details, catalog: Catalog
) -> Result:
    series = Version(f"{release.value.major}.{release.value.minor}")
    listed = {Version(name): row for name, row in catalog.cumulus_series.items()}
    row, name = listed.get(max(series, min(listed))), f"{CUMULUS} {series}"
    if row is None or row.end_of_life == UNDATED:
        summary = f"The end of life of {name} is not confirmed."
        return not_confirmed(switch, summary, release, severity="note", owner="nvidia")
    if row.end_of_life >= month and release.basis is Basis.NEIGHBOUR:
        because = Unread(
            "only a neighbour reports it", step="Add the switch to the inventory, and sweep again."
        )
        return unknown(switch, _RELEASE_UNREAD, because, release, **details)
    if row.end_of_life >= month:
        return passed(switch, f"{name} is supported until {row.end_of_life}.", release)
    when = f"{'in' if series in listed else 'by'} {row.end_of_life}"
    summary = f"{name} reached its end of life {when}."
    return failed(switch, summary, release, **_as_failure(switch, details))


def _as_failure(switch: Switch, details: Details) -> Details:
    return details | Details(remedy=_ON_A_BACK_END) if Role.BACKEND in switch.roles else details
