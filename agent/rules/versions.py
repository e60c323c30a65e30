"""The version table, and the `stack-drift` rule that follows from it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from sitesweep.catalog.components import Component
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import want
from sitesweep.inventory.endpoint import Role
from sitesweep.parsers.facts.gpu import GpuModule
from sitesweep.parsers.facts.host import GpuDevice
from sitesweep.parsers.versions import Version
from sitesweep.rules.assessment import MISMATCHES
from sitesweep.rules.back_ends import back_end_switches
from sitesweep.rules.cards import cards_unread, gpu_model, unseen_cards
from sitesweep.rules.comparison import Comparison, Pin, compare
from sitesweep.rules.owners import owner_of
from sitesweep.rules.rule import DEVICES, Details, Result, failed, passed, unknown
from sitesweep.rules.scope import Scope
from sitesweep.rules.server_versions import DOCA, bfb_rows, doca_rows, firmware_note
from sitesweep.rules.switch_versions import NOS, nos_rows
from sitesweep.site.card import Card
from sitesweep.site.model import Site
from sitesweep.site.roles import open_question
from sitesweep.site.server import Server
from sitesweep.site.subject import Part, Subject, device_of
from sitesweep.site.switch import Switch
from sitesweep.site.value import (
    NOT_STATED,
    Absent,
    Known,
    Unread,
    Value,
    as_lack,
    in_scheme,
    not_given,
    value_of,
)

STACK_DRIFT = "stack-drift"
_ANY_FIRMWARE = "card-firmware"
_GPU_DRIVER = want(GpuDevice, "driver")
_AGAINST = {"older": "older than", "newer": "newer than", "differs": "not"}
_CHANGE = {"older": "Upgrade", "newer": "Downgrade", "differs": "Change"}

Rows = Callable[[Any, Pin | None, Site, Catalog], Iterable[Comparison]]


def _row_of(name: str, attribute: str) -> tuple[str, Rows]:
    return name, lambda cluster, pin, *_: [compare(cluster, name, getattr(cluster, attribute), pin)]


# The components whose version takes more than one fact. Any other is data alone.
_CONCLUDED: dict[str, Rows] = dict(
    [
        (DOCA, doca_rows),
        ("bfb", bfb_rows),
        _row_of("gpu-operator", "gpu_operator"),
        _row_of("network-operator", "network_operator"),
        _row_of("doca-ofed-driver", "driver_tag"),
    ]
)


def comparisons(site: Site, catalog: Catalog, scope: Scope) -> list[Comparison]:
    table = _VersionTable(site, catalog, scope)
    made = [
        *(row for switch in site.switches for row in table.switch_rows(switch)),
        *(row for server in site.servers for row in table.server_rows(server)),
        *(row for cluster in site.clusters for row in table.rows(cluster, "cluster")),
        *(
            row
            for cluster in site.kubernetes
            for row in table.rows(cluster, "kubernetes", None, not scope.no_fabric)
        ),
    ]
    # A quote need not state what nothing pins.
    return [line for line in made if line.pin or not (line.device.planned and line.doubt)]


class _VersionTable:
    """Makes a row of each component for each of its subjects."""

    def __init__(self, site: Site, catalog: Catalog, scope: Scope) -> None:
        self._site, self._catalog, self._row, self._scope = site, catalog, catalog.stack(), scope
        self._pins = cache(catalog.pins)
        self._components: dict[str, dict[str, Component]] = defaultdict(dict)
        for name, component in catalog.components.items():
            self._components[component.subject][name] = component

    def switch_rows(self, switch: Switch) -> list[Comparison]:
        """A switch's rows. It is on the fabric if the stack row surely pins its NOS."""
        pin = self._pin(NOS, switch, None)
        nos = list(nos_rows(switch, pin, self._site, self._catalog, self._scope.no_fabric))
        on_row = any(row.pin and row.pin.source == self._row.source for row in nos)
        on_fabric = on_row and all(row.status != "undecided" for row in nos)
        others = (name for name in self._components["switch"] if name != NOS)
        return nos + [
            row for n in others for row in self._component_rows(switch, n, None, on_fabric)
        ]

    def server_rows(self, server: Server) -> list[Comparison]:
        """Makes a server's rows. Where no row governs it, its cards' rows say why."""
        rows, outside = list(self._server_rows(server)), self._scope.outside.get(server)
        for row in rows if outside else ():
            if row.status == "unpinned" and (
                row.component == DOCA or isinstance(row.subject, Card)
            ):
                row.reason = "; ".join(
                    filter(None, (row.reason, f"no validated stack applies: {outside}"))
                )
        return rows

    def _server_rows(self, server: Server) -> Iterator[Comparison]:
        """Its rows. It is on the fabric if it is declared so, or if the row names its card."""
        gpu = gpu_model(server, self._catalog)
        is_named = Role.AI_FABRIC in server.declared_roles or any(
            f"{card.family}-firmware" in self._row.named for card in server.cards
        )
        other_gpu = gpu and self._row.by_gpu and gpu not in self._row.by_gpu
        on_fabric = is_named and not other_gpu and server not in self._scope.outside
        for card in server.cards:
            if card.family is None:
                note = firmware_note(card, None, self._catalog)
                yield compare(card, _ANY_FIRMWARE, card.running, None, card.name, note)
            yield from self.rows(card, "card", gpu, on_fabric)
        if unread := cards_unread(server):
            yield compare(server, _ANY_FIRMWARE, unread, None)
        if server.arm_side is not None:
            pin = None if server in self._scope.outside else self._pin("bfb", server, None)
            yield compare(server, "bfb", server.arm_side, pin and replace(pin, owner="nvidia"))
        else:
            yield from self.rows(server, "server", gpu, on_fabric)
            yield from () if server.planned else self.rows(server, "gpu", gpu, on_fabric)

    def rows(
        self, subject: Subject, kind: str, gpu: str | None = None, on_fabric: bool = True
    ) -> Iterator[Comparison]:
        family = subject.family if isinstance(subject, Card) else None
        for name, component in self._components[kind].items():
            if component.family in (None, family):
                yield from self._component_rows(subject, name, gpu, on_fabric)

    def _component_rows(
        self, subject: Subject, name: str, gpu: str | None, on_fabric: bool
    ) -> Iterator[Comparison]:
        component = self._catalog.components[name]
        is_held = on_fabric or not component.fabric_only
        pin = self._pin(name, subject, gpu) if is_held else None
        if name in _CONCLUDED:
            yield from _CONCLUDED[name](subject, pin, self._site, self._catalog)
            return
        if not (subject.asks(component.wanted) or (pin and not component.fabric_only)):
            return
        for about, found in _versions(subject, component):
            value = found
            if isinstance(found, Absent) and pin and not found.looked_for:
                value = as_lack(found)  # Nothing looked, so it may be off its pin.
            elif isinstance(found, Absent):
                value = replace(found, reason=component.absent or found.reason)
            if _is_listed(value, component, on_fabric):
                is_firmware = isinstance(about, Card) and component.wanted == Card.running.key
                note = None
                if isinstance(about, Card) and is_firmware:
                    note = firmware_note(
                        about, pin, self._catalog, about.device in self._scope.outside
                    )
                instance = about.name if isinstance(about, Part) else None
                yield compare(about, name, value, pin, instance, note)

    def _pin(self, component: str, subject: Subject, gpu: str | None) -> Pin | None:
        if not (versions := self._pins(component, gpu)):
            return None
        device = device_of(subject)
        has_none = isinstance(device, Server) and (
            isinstance(device.gpus, Absent) or value_of(device.gpus) == ()
        )
        return Pin(
            versions,
            self._row.source,
            owner_of(subject, self._catalog.components[component].owner),
            takes_any=bool(gpu) or has_none or versions == self._pins(component, "any other"),
            perhaps_newer=self._row.perhaps_newer.get(component),
        )


def _versions(subject: Subject, component: Component) -> list[tuple[Subject, Value[Any]]]:
    """The subject's version. A server's GPUs have one row where they agree, else one each."""
    subjects: Iterable[Subject] = [subject]
    if component.subject == "gpu" and isinstance(subject, Server):
        if isinstance(subject.gpus, Unread) and component.wanted == _GPU_DRIVER:
            # Where nvidia-smi says nothing, the kernel may still tell which driver is loaded.
            loaded = subject.get(GpuModule, "version")
            if isinstance(loaded, Known):
                return [(subject, in_scheme(loaded, component.version_type))]
        if not isinstance(subject.gpus, Known):
            return [(subject, subject.gpus)]
        subjects = subject.gpus.value
    wanted, scheme = component.wanted, component.version_type
    # Each stack row asks again.
    found = [
        (each, each.remembered((wanted, scheme), lambda s: in_scheme(s.value(wanted), scheme)))
        for each in subjects
    ]
    return [(subject, found[0][1])] if len({value_of(v) for _, v in found}) == 1 else found


def _is_listed(value: Value[Any], component: Component, on_fabric: bool) -> bool:
    """Whether a value gets a row. What a quote does not state gets none; its findings ask."""
    if isinstance(value, Known) or value is NOT_STATED:
        return value is not NOT_STATED
    if component.listed == "unless-absent":
        return not isinstance(value, Absent)
    return on_fabric or component.listed == "always"


def stack_drift(
    table: Iterable[Comparison], scope: Scope, site: Site, catalog: Catalog
) -> Iterator[Result]:
    row = catalog.stack()
    for line in table:
        if line.pin and line.pin.source == row.source:
            yield from _drift(line, catalog)
    if scope.no_fabric:
        return
    yield from (replace(result, details={"source": row.source}) for result in unseen_cards(site))
    for switch in back_end_switches(site):
        may_be_fabric = switch.may_run_cumulus and Role.AI_FABRIC not in switch.roles
        if may_be_fabric and (because := open_question(switch, site)):
            summary = "Whether this back-end switch also serves the GPU fabric is not known."
            yield unknown(
                switch, summary, because, source=row.source, owner=owner_of(switch, "switch-seller")
            )
    for server in site.servers:
        if server.planned and server.cards_unread:
            summary = "The quote names no adapters, so its cards were not checked."
            yield unknown(server, summary, server.cards_unread, source=row.source)
        if server.planned and server.cards and server.doca is NOT_STATED and not server.plans_dse:
            summary = "The quote names no DOCA-Host release."
            yield unknown(server, summary, not_given("`doca_host`"), severity="note")


def _drift(line: Comparison, catalog: Catalog) -> Iterator[Result]:
    assert line.pin
    stack, title = catalog.stack(), line.title_in(catalog)
    details = Details(source=stack.source, owner=line.pin.owner)
    if line.status in MISMATCHES:
        validated = f"the validated {line.pin} ({stack.title})"
        summary = f"{title} is {line.named}, {_AGAINST[line.status]} {validated}."
        details |= Details(
            version=line.found,
            pins=tuple(map(str, line.pin.versions)),
            component=line.component,
            remedy=" ".join(filter(None, (line.caution, line.remedy or _remedy(line, title)))),
        )
        yield failed(line.subject, summary, line.value, **details)
    elif line.doubt:
        summary = f"{title} could not be compared with the validated version."
        if line.status == "undecided":
            summary = f"{title}: {line.reason}."
        yield unknown(line.subject, summary, line.doubt, line.value, **details)
    elif line.status == "match":
        summary = f"All checked versions match {stack.title}."
        yield passed(line.device, summary, line.value, source=stack.source)


def _remedy(line: Comparison, title: str) -> str:
    card = line.subject
    if isinstance(card, Card) and line.component.endswith("-firmware") and line.pin:
        flashed = value_of(card.flashed)
        if flashed and any(flashed.meets(pin) for pin in line.pin.versions):
            return f"Power-cycle {DEVICES}: {title} {flashed} is flashed, and does not run yet."
    if line.status == "differs" and not Version.parse(line.found):
        change = f"Install {title} {line.pin} on {DEVICES}"
        return f"{change}, or record that the customer does without it."
    change = f"{_CHANGE[line.status]} {title} on {DEVICES} from {line.found} to {line.pin}"
    return f"{change}, or record that the customer stays on {line.found}."
