"""The catalog's shape. An overlay has the same shape, with every part optional."""

import datetime
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.forms import Form, listed, one_of
from sitesweep.parsers.versions import Doca, Firmware, Semver, Version

Severity = Literal["blocker", "gap", "warning", "note"]
Verdict = Literal["unsupported", "unqualified"]
Voice = Literal["Dell says", "NVIDIA states", "not confirmed"]


def gigabits(speed: object) -> object:
    """100, 100G and 100 GbE are one speed."""
    if not isinstance(speed, str):
        return speed
    match = re.fullmatch(
        r"([1-9]\d{0,3})(?:\.0+)? ?(?:g(?:b(?:e|ps|/s|it(?:/s)?)?|ige|e)?)?", speed.strip().lower()
    )
    if not match:
        raise ValueError(f"'{speed}' is not a speed like 100, 100G or 100 GbE")
    return int(match[1])


def _month(text: str) -> str:
    if not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])(-[0-3]\d)?", text):
        raise ValueError(f"'{text}' is not a month like 2026-09")
    return text[:7]


Speed = Annotated[int, BeforeValidator(gigabits, json_schema_input_type=int | str)]
Speeds = Annotated[tuple[Speed, ...], listed(",/")]
Words = Annotated[tuple[str, ...], listed()]
Month = Annotated[str, AfterValidator(_month)]


class Source(Form):
    title: str
    as_of: str | None = None
    voice: Annotated[Voice, one_of("voice", get_args(Voice))] = "not confirmed"


class Sourced(Form):
    source: str
    seen: bool = False
    """We saw it in the document. Otherwise we have it second-hand."""
    quote: str | None = None
    """The document's own sentence, which only a user can paste."""


class StackRow(Sourced):
    id: str = ""
    date: Month
    source: str = "nv-stack"
    note: str | None = None
    components: dict[str, str] = Field(default_factory=dict)
    """Component id to version, on every GPU platform."""
    by_gpu: dict[str, dict[str, str]] = Field(default_factory=dict)
    """GPU model to the components that differ by platform."""
    published_components: int | None = None
    """How many the published row has, where we know fewer."""
    perhaps_pinned: Words = ()
    """Card families that may be among those that we do not know."""

    @property
    def named(self) -> set[str]:
        return set(self.components).union(*self.by_gpu.values())

    def pins(self, component: str, gpu: str | None = None) -> list[Version]:
        """Its pin; several where it differs by GPU platform and `gpu` does not say which."""
        texts = [self.by_gpu.get(gpu or "", {}).get(component) or self.components.get(component)]
        if not texts[0] or gpu not in self.by_gpu:
            texts += [pins.get(component) for pins in self.by_gpu.values()]
        return sorted({pinned_version(component, text) for text in texts if text})

    def age_in_months(self, on: datetime.date) -> int:
        year, month = map(int, self.date.split("-"))
        return (on.year - year) * 12 + on.month - month


class BackEndSwitch(Sourced):
    vendor: str
    source: str = "dell-h16346"
    also: Words = ()
    """How devices spell it."""
    native_gbe: Speeds = ()
    supported_gbe: Annotated[Speeds, Field(min_length=1)]
    end_of_life: datetime.date | None = None
    pin: Version | None = None
    """The Cumulus Linux release that it must run as a back end."""


class BackEndCard(Sourced):
    source: str = "dell-h16346"
    gbe: Speeds
    nodes: Words


class BackEnd(Sourced):
    excluded_nodes: Words
    excluded_front_end_gbe: Speed
    excluded_back_end_gbe: Speed
    performance_nodes: Words
    maybe_performance_nodes: Words
    performance_least_gbe: Speed
    infiniband_nodes: Words
    recommended_switch: str
    recommended_gbe: Speed
    ways_out: tuple[str, ...]


class Adapter(Sourced):
    family: str
    kind: Annotated[Literal["dpu", "supernic"], one_of("kind", ("dpu", "supernic"))]
    psids: Words = ()
    aux_power: bool = False
    """It needs the 8-pin power cable."""
    watts: int | None = None
    ships_in: Annotated[Literal["nic", "dpu"], one_of("mode", ("nic", "dpu"))] | None = None
    description: str | None = None


class ServerModel(Sourced):
    gpus: Words = ()
    """The GPU models that it is sold with."""
    dpu_slots: tuple[str, ...] = ()
    design: str | None = None
    listed_adapters: tuple[str, ...] = ()
    not_confirmed: dict[str, str] = Field(default_factory=dict)
    """Adapter to what we could not confirm about it in this server."""


class NoMemory(Sourced):
    cpld: Annotated[tuple[Version, ...], listed()]
    idrac: Version
    firmware: Firmware
    servers: Words


class BlueField(Form):
    training_floor: Firmware
    training_message: str
    fatal_pcie_messages: Words
    no_memory: NoMemory
    supernic_unqualified_gpus: Words


class DocaRelease(Sourced):
    source: str = "nv-doca-policy"
    ofed_train: str
    firmware_minor: int
    cycle: int
    lts: bool = False


class DocaPolicy(Sourced):
    level_1_profiles: Words
    level_2_profiles: Words
    level_1_cycles: int
    unplaced_families: Words
    horizon_families: Words
    horizon_release: Version


class OperatorWindow(Sourced):
    """Its key is a release (`25.3.0`), a series (`25.10`), or a series from a patch (`25.3.1+`)."""

    oldest: Semver
    newest: Semver
    drivers: Words = ()
    """The DOCA-OFED tags that it ships. Empty where that is not confirmed."""


class Statement(Sourced):
    text: str


class Owner(Form):
    path: str
    """Whom to call."""
    vendor_statement: bool = False
    """False where the routing is ours."""


class Rule(Sourced):
    title: str
    """What holds when it passes."""
    topic: str
    severity: Annotated[Severity, one_of("severity", get_args(Severity))]
    verdict: Annotated[Verdict, one_of("verdict", get_args(Verdict))] | None = None
    fails_when: str
    risk: str | None = None
    """How a qualification plan warns of it."""
    remedy: str
    owner: str
    decision_names: Words = ()
    """The keys that a decision to accept it must give."""


class Catalog(Form):
    version: str
    sources: dict[str, Source]
    stacks: dict[str, StackRow]
    switches: dict[str, BackEndSwitch]
    back_end_cards: dict[str, BackEndCard]
    back_end: BackEnd
    components: Words
    """The ids that a stack row may pin."""
    fabric_models: Words
    """How the model names of Spectrum switches begin."""
    gpus: Words
    adapters: dict[str, Adapter]
    servers: dict[str, ServerModel]
    bluefield: BlueField
    doca: DocaPolicy
    doca_releases: dict[str, DocaRelease]
    network_operator: dict[str, OperatorWindow]
    gpu_operator: dict[str, OperatorWindow]
    owners: dict[str, Owner]
    statements: dict[str, Statement]
    rules: dict[str, Rule]
    """In report order."""
    overlays: tuple[str, ...] = ()
    """The names of the overlay files in force."""
    chosen_stack: str | None = None

    def stack(self, name: str | None = None) -> StackRow:
        """The row of that name; with none, the chosen one, else the newest."""
        name = self.chosen_stack if name is None else name
        if name is None:
            return max(reversed(self.stacks.values()), key=lambda row: row.date)
        for row in self.stacks.values():
            if row.id.casefold() == name.strip().casefold():
                return row
        raise InputError(f"unknown stack row '{name}': {suggestion(name, self.stacks)}")

    def back_end_switch(self, model: str) -> tuple[str, BackEndSwitch] | None:
        words = model_words(model)
        for name, row in self.switches.items():
            if any(_spelt(spelling, words) for spelling in (name, *row.also)):
                return name, row
        return None

    def back_end_pin(self, model: str) -> Version | None:
        listed = self.back_end_switch(model)
        return listed[1].pin if listed else None

    def is_spectrum(self, model: str) -> bool:
        starts = "|".join(map(re.escape, self.fabric_models))
        return any(re.match(rf"(?:{starts})\d{{4}}", word) for word in model_words(model))

    def back_end_speeds(self, node_model: str) -> set[int]:
        """Empty for a model that Dell's table does not name."""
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

    def doca_release(self, **wanted: object) -> tuple[Version, DocaRelease] | None:
        """By `ofed_train` or `firmware_minor`."""
        for name, release in self.doca_releases.items():
            if all(getattr(release, key) == value for key, value in wanted.items()):
                return Version(name), release
        return None

    def operator_window(
        self, operator: Literal["gpu-operator", "network-operator"], release: Semver
    ) -> OperatorWindow | None:
        """None for a release that the tables do not name. The most exact key wins."""
        windows = self.gpu_operator if operator == "gpu-operator" else self.network_operator
        if release.is_prerelease:
            return None
        series = f"{release.major}.{release.minor}"
        patch = (*release.numbers, 0)[2]
        keys = [f"{series}.{patch}", *(f"{series}.{p}+" for p in range(patch, -1, -1)), series]
        return next((windows[key] for key in keys if key in windows), None)


@cache
def pinned_version(component: str, text: str) -> Version:
    """A stack row's text, in its component's scheme."""
    if component in ("kubernetes", "gpu-operator", "network-operator"):
        return Semver(text)
    if component.endswith("-firmware"):
        return Firmware(text)
    pin = Doca(text) if component == "doca-host" else Version(text)
    if text == f"{pin}000":
        pin.text = text  # A pin shows as its row spells it: 3.3.0-088000.
    return pin


@lru_cache(maxsize=1024)
def model_words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Z0-9]+", text.upper()))


def named_in(text: str, names: Iterable[str]) -> str | None:
    """The name that stands in `text` as a whole word, in any case, beside its maker's or not."""
    words = model_words(text)
    return next((name for name in names if _spelt(name, words)), None)


def _spelt(name: str, words: tuple[str, ...]) -> bool:
    wanted = model_words(name)
    runs = (words[start : start + len(wanted)] for start in range(len(words)))
    return wanted in runs or "".join(wanted) in words
