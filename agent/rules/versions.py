"""The version table, and the `stack-drift` rule that follows from it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sitesweep.catalog.model import Catalog
from sitesweep.inventory.endpoint import Role
from sitesweep.rules.assessment import GAPS
from sitesweep.rules.back_ends import back_end_switches
from sitesweep.rules.cards import unseen_cards
from sitesweep.rules.comparison import Comparison, compare, stack_pin
from sitesweep.rules.owners import switch_owner
from sitesweep.rules.rule import Details, Result, failed, passed, unknown
from sitesweep.rules.server_versions import server_versions
from sitesweep.rules.switch_versions import switch_versions
from sitesweep.site.model import Site
from sitesweep.site.roles import open_question
from sitesweep.site.value import NOT_STATED, Unread

STACK_DRIFT = "stack-drift"
_AGAINST = {"older": "older than", "newer": "newer than", "differs": "not"}


def comparisons(site: Site, catalog: Catalog) -> list[Comparison]:
    made = [*switch_versions(site, catalog), *server_versions(site, catalog)]
    for cluster in site.clusters:
        if cluster.version is not NOT_STATED:
            made.append(
                compare(
                    cluster, "onefs", cluster.version, stack_pin(catalog, "onefs", "dell-storage")
                )
            )
    for k8s in site.kubernetes:
        for component, value in (
            ("kubernetes", k8s.version),
            ("gpu-operator", k8s.gpu_operator),
            ("network-operator", k8s.network_operator),
            ("doca-ofed-driver", k8s.driver_tag),
        ):
            made.append(compare(k8s, component, value, stack_pin(catalog, component, "nvidia")))
    # A quote need not state what nothing pins.
    return [line for line in made if line.pin or not (line.device.planned and line.doubt)]


def stack_drift(table: Iterable[Comparison], site: Site, catalog: Catalog) -> Iterator[Result]:
    row = catalog.stack()
    for line in table:
        if line.pin and line.pin.source == row.source:
            yield from _drift(line, row.id, row.source)
    yield from (replace(result, details={"source": row.source}) for result in unseen_cards(site))
    for switch in back_end_switches(site):
        may_be_fabric = switch.may_run_cumulus and Role.AI_FABRIC not in switch.roles
        if may_be_fabric and (because := open_question(switch, site)):
            summary = "Whether the row also governs this back-end switch is not known."
            yield unknown(switch, summary, because, source=row.source, owner=switch_owner(switch))
    for server in site.servers:
        if server.planned and server.cards_unread:
            summary = "The quote names no adapters, so no rule about cards was judged."
            yield unknown(server, summary, server.cards_unread, source=row.source)
        if server.planned and server.cards and server.doca is NOT_STATED:
            summary = "The quote names no DOCA-Host release."
            yield unknown(
                server, summary, Unread("the proposal gives no `doca_host`"), severity="note"
            )


def _drift(line: Comparison, row: str, source: str) -> Iterator[Result]:
    assert line.pin
    details = Details(source=source, owner=line.pin.owner)
    if line.status in GAPS:
        found = line.found
        summary = f"{line.component} is {found}, {_AGAINST[line.status]} the {line.pin} of {row}."
        details |= Details(
            version=found, pins=tuple(map(str, line.pin.versions)), component=line.component
        )
        if line.instance == "ai-fabric":
            details["remedy"] = (
                "Do not change it while it carries a PowerScale back end. Split the roles first."
            )
        yield failed(line.device, summary, line.value, **details)
    elif line.doubt:
        summary = f"Whether {line.component} is on the row is not known."
        if line.status == "undecided":
            summary = f"{line.component}: {line.reason}."
        yield unknown(line.device, summary, line.doubt, line.value, **details)
    elif line.status == "match":
        yield passed(line.device, f"What {row} pins is at its version.", line.value, source=source)
