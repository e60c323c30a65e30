"""How far DOCA-Host may stand from the cards' firmware, and how long it will support them."""

from collections.abc import Iterator
from typing import Any

from sitesweep.catalog.entries import DocaRelease
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.card_families import families
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.versions import Version
from sitesweep.rules.cards import unseen_cards
from sitesweep.rules.rule import Result, failed, not_confirmed, passed, rule, unknown
from sitesweep.site.card import Card
from sitesweep.site.driver_source import standalone_name
from sitesweep.site.model import Site
from sitesweep.site.server import Server
from sitesweep.site.value import NOT_STATED, Absent, Known, Unread, Value, first_unread, value_of


@rule("doca-cycle")
def doca_cycle(site: Site, catalog: Catalog) -> Iterator[Result]:
    yield from unseen_cards(site)
    for server in site.servers:
        cards = [card for card in server.cards if card.family not in catalog.doca.unplaced_families]
        if cards and server.has_host and server.doca is not NOT_STATED:
            yield from _host_against_cards(server, cards, site, catalog)


def _host_against_cards(
    server: Server, cards: list[Card], site: Site, catalog: Catalog
) -> Iterator[Result]:
    driver = value_of(server.driver)
    host: Value[Any] = server.doca if server.driver is NOT_STATED else server.driver
    if isinstance(host, Unread):
        yield unknown(server, "The host's DOCA release is not known.", host)
        return
    if isinstance(host, Absent) or (driver and driver.ofed is None):
        return
    if driver and driver.ofed:
        product = standalone_name(driver.ofed, server, site)
        found = catalog.doca_release(ofed_train=driver.ofed.train)
        if product and not found:
            return  # Like the inbox driver, it is no DOCA release.
        name = f"{product.value if product else 'driver'} {driver.ofed}"
        release = found[1] if found else None
    else:
        name, release = f"DOCA-Host {host.value}", catalog.doca_release_of(host.value)
    if release is None:
        yield not_confirmed(server, f"Which DOCA cycle {name} belongs to is not confirmed.", host)
        return
    for card in cards:
        yield _layer(card, host, name, release, "firmware", card.running, catalog)
        may_be_dpu = value_of(card.mode) is Mode.DPU or isinstance(card.mode, Unread)
        if may_be_dpu and card.bfb is not NOT_STATED:
            bfb = card.bfb if isinstance(card.bfb, Known) else first_unread(card.mode) or card.bfb
            yield _layer(card, host, name, release, "BFB", bfb, catalog)


def _layer(
    card: Card,
    host: Known[Any],
    name: str,
    release: DocaRelease,
    layer: str,
    value: Value[Version],
    catalog: Catalog,
) -> Result:
    """Judge a card's firmware or BFB against the host's DOCA, which is called `name`."""
    server = card.device
    if not isinstance(value, Known):
        return unknown(card, f"A card's {layer} is not known.", value)
    least, most = _cycles_apart(release, layer, value.value, catalog)
    pair = f"{name[0].upper()}{name[1:]} and {layer} {value.value}"
    if most == 0:
        return passed(card, "DOCA-Host is in one yearly cycle with the cards.", host, value)
    # A driver with no DOCA package is DOCA-OFED, from a container or on its own.
    level_1 = catalog.doca.level_1_profiles[0]
    profile = level_1 if isinstance(server.doca, Absent) else value_of(server.doca_profile)
    if profile is None:
        because = first_unread(server.doca_profile, server.doca) or Unread(
            "no profile package is installed"
        )
        return unknown(
            card,
            f"{pair} may be cycles apart, and the DOCA profile is not known.",
            because,
            value,
        )
    level = 1 if profile in catalog.doca.level_1_profiles else 2
    allowed = catalog.doca.level_1_cycles if level == 1 else 1
    proof = host, value, server.doca_profile
    if level == 2 and profile not in catalog.doca.level_2_profiles:
        return not_confirmed(card, f"The level of the profile {profile} is not confirmed.", *proof)
    if least >= allowed:
        return failed(
            card, f"{pair} are further apart than {profile} allows at Level {level}.", *proof
        )
    if most is None:
        return not_confirmed(
            card, f"Which DOCA cycle {layer} {value.value} belongs to is not confirmed.", *proof
        )
    return passed(card, f"DOCA-Host is within what Level {level} allows of the cards.", *proof)


def _cycles_apart(
    host: DocaRelease, layer: str, version: Version, catalog: Catalog
) -> tuple[int, int | None]:
    """The least and most release cycles between the host's DOCA and a card's version."""
    if layer == "BFB":
        release = catalog.doca_release_of(version)
    else:
        found = catalog.doca_release(firmware_minor=version.minor)
        release = found[1] if found else None
    if release:
        return abs(host.cycle - release.cycle), abs(host.cycle - release.cycle)
    # A version older than our table is at least one cycle before the table's oldest.
    name, oldest = min(catalog.doca_releases.items(), key=lambda item: Version(item[0]))
    if layer == "BFB":
        is_older = version < Version(name)
    else:
        is_older = version.minor < (oldest.firmware_minor or 0)
    return (host.cycle - oldest.cycle + 1 if is_older else 0), None


@rule("doca-horizon")
def doca_horizon(site: Site, catalog: Catalog) -> Iterator[Result]:
    policy = catalog.doca
    yield from unseen_cards(site)
    for server in site.servers:
        if old := [card for card in server.cards if card.family in policy.horizon_families]:
            kinds = listing(families()[card.family or ""].title for card in old)
            summary = f"DOCA {policy.horizon_release} is the last release for its {kinds} cards."
            yield failed(old, summary, *old)
        elif server.cards:
            yield passed(server, "No card is near the end of DOCA's support.", server.cards[0])
