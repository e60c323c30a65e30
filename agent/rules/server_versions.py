"""A server's rows. It is held to the row when it has a card that the row names."""

import re
from collections.abc import Iterator
from typing import Any

from sitesweep.catalog.model import Catalog
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.versions import Doca, Ofed, Version
from sitesweep.rules.cards import cards_unread, gpu_model
from sitesweep.rules.comparison import Comparison, Pin, compare, stack_pin, undecided
from sitesweep.rules.owners import card_owner
from sitesweep.rules.switch_versions import CONTAINERS
from sitesweep.site.model import Site
from sitesweep.site.server import BLUEFIELD_3, Card, Driver, Mode, Server
from sitesweep.site.value import NOT_STATED, Absent, Known, Unread, Value, value_of

DOCA = "doca-host"
_DRIVER_TAG = re.compile(r"doca(\d+\.\d+\.\d+)-(\d\d\.\d\d)-")


def server_versions(site: Site, catalog: Catalog) -> Iterator[Comparison]:
    named = catalog.stack().named
    for server in site.servers:
        gpu = gpu_model(server, catalog)
        for card in server.cards:
            yield from _card_rows(server, card, catalog, gpu)
        if unread := cards_unread(server):
            yield compare(server, "card-firmware", unread, None)
        if server.arm_side is not None:
            yield compare(server, "bfb", server.arm_side, stack_pin(catalog, "bfb", "nvidia", gpu))
        elif server.has_host:
            is_held = Role.AI_FABRIC in server.declared_roles or any(
                f"{card.family}-firmware" in named for card in server.cards
            )
            yield from _software_rows(server, site, catalog, gpu, is_held)
        for component in ("bios", "idrac", "cpld") if server.arm_side is None else ():
            value = getattr(server, component)
            if _is_stated(value) and not isinstance(value, Absent):
                yield compare(
                    server, component, value, stack_pin(catalog, component, "dell-poweredge")
                )


def _is_stated(value: Value[Any]) -> bool:
    """A quote has no row for what is chosen at installation; its findings ask instead."""
    return value is not NOT_STATED


def _card_rows(
    server: Server, card: Card, catalog: Catalog, gpu: str | None
) -> Iterator[Comparison]:
    row = catalog.stack()
    component = f"{card.family or 'card'}-firmware"
    pin = stack_pin(catalog, component, card_owner(card), gpu)
    note = None
    unnamed = (row.published_components or 0) - len(row.named)
    if pin is None and unnamed > 0 and card.family in row.perhaps_pinned:
        note = f"it may be one of the {unnamed} components of the row that we do not know"
    flashed = value_of(card.flashed)
    if flashed and flashed != value_of(card.running):
        note = f"{flashed} is flashed, and waits for a power cycle"
    yield compare(server, component, card.running, pin, card.id, note)
    if card.family == BLUEFIELD_3 and value_of(card.mode) is not Mode.NIC:
        bfb = card.bfb
        if isinstance(card.mode, Unread) and not isinstance(bfb, Known):
            bfb = card.mode
        if not server.planned or _is_stated(card.bfb):
            yield compare(
                server, "bfb", bfb, stack_pin(catalog, "bfb", card_owner(card), gpu), card.id
            )


def _software_rows(
    server: Server, site: Site, catalog: Catalog, gpu: str | None, is_held: bool
) -> Iterator[Comparison]:
    def pin(component: str) -> Pin | None:
        return stack_pin(catalog, component, "nvidia", gpu) if is_held else None

    if _is_stated(server.doca):
        yield _doca_row(server, site, catalog, pin(DOCA))
    for component, value in (("nccl", server.nccl), ("dts", server.dts)):
        if _is_stated(value) and (is_held or isinstance(value, Known)):
            row = compare(server, component, value, pin(component))
            if isinstance(value, Absent):
                row.reason = f"{value.reason}; {CONTAINERS}"
            yield row


def _doca_row(server: Server, site: Site, catalog: Catalog, pin: Pin | None) -> Comparison:
    """The driver that is loaded decides. A package alone may only have added a repository."""
    driver, on_disk = server.driver, server.driver_on_disk
    row = compare(server, DOCA, server.doca, pin)
    if isinstance(driver, Known):
        if not (driver.value.ofed and _is_of_package(driver.value.ofed, server.doca, catalog)):
            return _driver_row(server, driver, "the loaded driver", site, catalog, pin)
        return row
    if isinstance(driver, Absent):
        doubt, state = None, driver.reason
    else:
        doubt, state = driver, f"the loaded driver is not known: {driver.reason}"
    if isinstance(server.doca, Known):
        if _is_stated(driver):
            row.reason, row.doubt = f"by its package; {state}", doubt
    elif isinstance(on_disk, Known) and (on_disk.value.ofed or not doubt):
        row = _driver_row(server, on_disk, "the driver on disk", site, catalog, pin)
        row.reason, row.doubt = f"{row.reason}; {state}", row.doubt or doubt
    elif isinstance(on_disk, Known):
        # The Network Operator loads its driver from a container, over the inbox one.
        row = compare(server, DOCA, driver, pin)
        row.reason = f"the inbox driver is on disk, but {state}"
    elif isinstance(server.doca, Absent):
        row = compare(server, DOCA, driver, pin)
        if pin and not doubt:
            row.status, row.reason = "differs", f"no DOCA package, and {state}"
    return row


def _saying(value: Any, known: Known[Any]) -> Known[Any]:
    return Known(value, known.basis, known.evidence, known.source)


def _is_of_package(ofed: Ofed, doca: Value[Doca], catalog: Catalog) -> bool:
    if not isinstance(doca, Known):
        return False
    release = catalog.doca_releases.get(f"{doca.value.major}.{doca.value.minor}")
    return release is None or release.ofed_train == ofed.train


def _driver_row(
    server: Server, driver: Known[Driver], which: str, site: Site, catalog: Catalog, pin: Pin | None
) -> Comparison:
    """A driver that no DOCA package accounts for: the inbox one, a container's, or MLNX_OFED."""
    if driver.value.ofed is None:
        note = ": ".join(filter(None, (f"{which} is the inbox mlx5", driver.value.detail)))
        return compare(server, DOCA, _saying("inbox", driver), pin, note=note)
    loaded, train = _saying(driver.value.ofed, driver), driver.value.ofed.train
    for cluster in site.kubernetes if driver is server.driver else ():
        tag = cluster.driver_tag
        match = _DRIVER_TAG.match(tag.value) if isinstance(tag, Known) else None
        if (
            isinstance(tag, Known)
            and match
            and match[2] == train
            and cluster.runs_on(server.hostname)
        ):
            found = Known(Doca(match[1]), tag.basis, tag.evidence + loaded.evidence, tag.source)
            return compare(server, DOCA, found, pin, note=f"loaded from the container {tag.value}")
    release = catalog.doca_release(ofed_train=train)
    note = which + (f", of DOCA {release[0]}" if release else "")
    if isinstance(server.doca, Known):
        note += f"; the package is {server.doca.value}"
    row = compare(server, DOCA, loaded, None, note=note)
    if pin is None:
        return row
    row.pin = pin
    pinned = catalog.doca_releases.get(f"{pin.versions[0].major}.{pin.versions[0].minor}")
    if pinned and pinned.ofed_train != train:
        row.status = "older" if Version(train) < Version(pinned.ofed_train) else "newer"
        return row
    doubt = server.doca if isinstance(server.doca, Unread) else None
    return undecided(
        row, f"{note}; only a package or the operator's driver tag gives its build", doubt
    )
