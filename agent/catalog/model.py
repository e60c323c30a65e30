"""The catalog, and the questions that rules ask of it."""

import re
from fnmatch import fnmatchcase

from sitesweep.catalog.components import Component
from sitesweep.catalog.entries import (
    AdapterModel,
    BackEnd,
    BackEndCard,
    BackEndSwitch,
    BlueField,
    CumulusSeries,
    DmaBuf,
    DocaPolicy,
    DocaRelease,
    Dse,
    EarliestCumulus,
    HostSystem,
    LifecycleLog,
    NvLinkBoard,
    OperatorWindow,
    Owner,
    Procedure,
    Rule,
    ServerModel,
    ShippedDrivers,
    Source,
    StackRow,
    Statement,
    SwitchModel,
    Threshold,
    XidGroup,
)
from sitesweep.catalog.spellings import Words, model_words, named_in
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.forms import Form
from sitesweep.parsers.facts.kubernetes import Operator
from sitesweep.parsers.versions import Semver, Version

CLOSEST, NEWEST = "closest", "newest"


class Catalog(Form):
    version: str
    sources: dict[str, Source]
    stacks: dict[str, StackRow]
    switches: dict[str, BackEndSwitch]
    switch_models: dict[str, SwitchModel]
    earliest_cumulus: dict[str, EarliestCumulus]
    cumulus_series: dict[str, CumulusSeries]
    host_systems: dict[str, HostSystem]
    dse: Dse
    back_end_cards: dict[str, BackEndCard]
    back_end: BackEnd
    components: dict[str, Component]
    """What a stack row may pin, in the order of the version table."""
    fabric_models: Words
    """How the model names of Spectrum switches begin."""
    adaptive_routing_models: Words
    """The same, for those whose adaptive routing is judged."""
    gpus: Words
    xids: dict[str, XidGroup]
    nvlink: dict[str, NvLinkBoard]
    dma_buf: DmaBuf
    later_stacks: Words
    """Architectures that NVIDIA names, and whose pins we lack."""
    adapters: dict[str, AdapterModel]
    servers: dict[str, ServerModel]
    bluefield: BlueField
    lifecycle_log: LifecycleLog
    doca: DocaPolicy
    doca_releases: dict[str, DocaRelease]
    network_operator: dict[str, OperatorWindow]
    gpu_operator: dict[str, OperatorWindow]
    operator_drivers: dict[str, ShippedDrivers]
    owners: dict[str, Owner]
    statements: dict[str, Statement]
    procedures: dict[str, Procedure]
    """By component. `card-firmware` serves every family, and `mode` is a BlueField's."""
    thresholds: dict[str, Threshold]
    rules: dict[str, Rule]
    """In report order."""
    overlays: tuple[str, ...] = ()
    """The names of the overlay files in force."""
    chosen_stack: str | None = None

    @property
    def newest_first(self) -> list[StackRow]:
        return sorted(self.stacks.values(), key=lambda row: row.month or "")[::-1]

    def stack(self, name: str | None = None) -> StackRow:
        """The row of that name; with none, the chosen one, else the newest."""
        name = self.chosen_stack if name is None else name
        if name is None or name.strip().casefold() == NEWEST:
            return self.newest_first[0]
        for row in self.stacks.values():
            if row.id.casefold() == name.strip().casefold():
                return row
        raise InputError(
            f"unknown validated stack '{name}': {suggestion(name, (*self.stacks, CLOSEST, NEWEST))}"
        )

    def on_row(self, row: StackRow) -> "Catalog":
        return self.model_copy(update={"chosen_stack": row.id})

    def pins(
        self, component: str, gpu: str | None = None, row: StackRow | None = None
    ) -> list[Version]:
        """The pins of a component in a stack row, by default the chosen one."""
        texts = (row or self.stack()).pin_texts(component, gpu)
        return sorted({self.components[component].pin(text) for text in sorted(texts)})

    def component_title(self, component: str) -> str:
        """A component's name in words. The firmware of a card of unknown family has no entry."""
        entry = self.components.get(component)
        return entry.title if entry else component.replace("-", " ").capitalize()

    def threshold(self, name: str) -> float:
        return self.thresholds[name].value

    def back_end_switch(self, model: str) -> tuple[str, BackEndSwitch] | None:
        """The entry of Dell's list, with its name, for the model that a device or a quote names."""
        rows = self.switches.items()
        return next(((name, row) for name, row in rows if named_in(model, (name, *row.also))), None)

    def switch_in(self, text: str) -> str | None:
        """The key in `switch_models` of the model that a device or a quote names."""
        models = self.switch_models.items()
        return next((name for name, row in models if named_in(text, (name, *row.also))), None)

    def back_end_pin(self, model: str) -> Version | None:
        listed = self.back_end_switch(model)
        return listed[1].pin if listed else None

    def is_spectrum(self, model: str) -> bool:
        starts = "|".join(map(re.escape, self.fabric_models))
        return any(re.match(rf"(?:{starts})\d{{4}}", word) for word in model_words(model))

    def does_adaptive_routing(self, model: str) -> bool:
        return any(word.startswith(self.adaptive_routing_models) for word in model_words(model))

    def back_end_speeds(self, node_model: str) -> set[int]:
        """A node model's back-end speeds in GbE. Empty if Dell's table lacks the model."""
        cards = self.back_end_cards.values()
        return {speed for card in cards if node_model in card.nodes for speed in card.gbe}

    def adapter_by_psid(self, psid: str) -> str | None:
        return next((sku for sku, adapter in self.adapters.items() if psid in adapter.psids), None)

    def adapter_in(self, text: str) -> str | None:
        """The SKU that a description or a typed model names."""
        return named_in(text, self.adapters)

    def server_in(self, text: str) -> str | None:
        return named_in(text, self.servers)

    def gpu_in(self, text: str) -> str | None:
        return named_in(text, self.gpus)

    def nvlink_of(self, gpu: str) -> NvLinkBoard | None:
        """The NVLinks of a GPU that sits on a baseboard. None for a PCIe card."""
        return next((board for name, board in self.nvlink.items() if fnmatchcase(gpu, name)), None)

    def doca_release(self, **wanted: object) -> tuple[Version, DocaRelease] | None:
        """Find a DOCA release by its `ofed_train` or `firmware_minor`."""
        for name, release in self.doca_releases.items():
            if all(getattr(release, key) == value for key, value in wanted.items()):
                return Version(name), release
        return None

    def doca_release_of(self, version: Version) -> DocaRelease | None:
        return self.doca_releases.get(".".join(map(str, version.numbers[:2])))

    def operator_window(self, operator: Operator, release: Semver) -> OperatorWindow | None:
        """The table entry that fits an operator's release most exactly, if there is one."""
        windows = self._windows(operator)
        own, of_series = _release_keys(release)
        return next((windows[key] for key in own + of_series if key in windows), None)

    def takes_series_window(self, operator: Operator, release: Semver) -> bool:
        """Whether it is a patch release with no window of its own."""
        is_patch = any(release.numbers[2:3])
        return is_patch and self._windows(operator).keys().isdisjoint(_release_keys(release)[0])

    def shipped_drivers(self, release: Semver) -> ShippedDrivers | None:
        """The driver tags of a Network Operator release. It never takes another release's."""
        own, of_series = _release_keys(release)
        for key in own + of_series[:1]:
            if (laid := self.network_operator.get(key)) and laid.drivers:
                return ShippedDrivers(**laid.model_dump(exclude={"oldest", "newest"}))
        return self.operator_drivers.get(own[0]) if own else None

    def _windows(self, operator: Operator) -> dict[str, OperatorWindow]:
        return self.gpu_operator if operator == "gpu-operator" else self.network_operator


def _release_keys(release: Semver) -> tuple[list[str], list[str]]:
    """The keys that name an operator's release; then its series and earlier patches."""
    if release.is_prerelease:
        return [], []
    series = f"{release.major}.{release.minor}"
    patches = [f"{series}.{patch}" for patch in range((*release.numbers, 0)[2], -1, -1)]
    return [patches[0], *(f"{patch}+" for patch in patches)], [series, *patches[1:]]
