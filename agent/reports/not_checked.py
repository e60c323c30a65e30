"""One list of all that could not be read or checked, by cause."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from sitesweep.inputs.groups import distinct
from sitesweep.parsers.fact import Trouble
from sitesweep.reports.folding import FindingGroup, without_names
from sitesweep.reports.tables import hardware
from sitesweep.reports.tables.ports import ports_table
from sitesweep.reports.unread import split_why, sudoers_line_in, without_sudoers
from sitesweep.reports.wording import sentence, some
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.site.value import Evidence, Unread

_BY_HAND = "Run the command by hand, and read its output."
_TROUBLES = {
    Trouble.SUDO_REFUSED: (
        "sudo refused commands that need root.",
        "Allow them with the sudoers lines below, then sweep again with `--resume`.",
    ),
    Trouble.NOT_INSTALLED: (
        "A tool is not installed.",
        "Install it if the customer agrees, then sweep again.",
    ),
    Trouble.UNKNOWN_COMMAND: (
        "The device does not know a command.",
        "Its software release may not have it. Check these points by hand.",
    ),
    Trouble.DENIED: (
        "The account is not allowed to run a command.",
        "Ask for that permission, then sweep again with `--resume`.",
    ),
    Trouble.DEVICE_ERROR: ("A command answered with an error.", _BY_HAND),
    Trouble.CUT_SHORT: ("A command's output is incomplete.", "Sweep again with `--resume`."),
    Trouble.UNRECOGNISED: ("sitesweep did not understand a command's output.", _BY_HAND),
    Trouble.NOT_LISTED: ("A command's output does not include the value.", None),
    Trouble.NOT_CAPTURED: (
        "A command was not captured.",
        "Run the command by hand and import its output, or sweep the device.",
    ),
}
_NOT_CONFIRMED = "The vendor documents that sitesweep knows do not cover this."
_COLUMNS_IN_WORDS = {
    "running": "running firmware",
    "flashed": "flashed firmware",
    "next mode": "mode after the next boot",
    "link": "state",
    "NOS": "operating system",
    "front end": "front-end speed",
    "back end": "back-end speed",
}
_NUMBERED_WORD = re.compile(r"\S*\d\S*")
_MOST_STEPS = 3


@dataclass(slots=True)
class Attempt:
    """A command that did not give what was wanted."""

    command: str
    answer: str
    evidence: tuple[Evidence, ...]
    sudoers: str | None
    """The line that would allow it, where sudo refused it."""
    devices: dict[str, None] = field(default_factory=dict)
    has_others: bool = False
    """It also stands for the same command on other ports or cards."""


@dataclass(slots=True, eq=False)
class Cause:
    title: str
    step: str | None = None
    number: int = 0
    """Its place in the list, from 1, by which a table's cell refers to it."""
    is_whole: bool = False
    """Nothing at all was read from its devices."""
    varies: bool = False
    """The title is the first device's. Those of the others have their own name or address."""
    devices: dict[str, None] = field(default_factory=dict)
    values: dict[str, None] = field(default_factory=dict)
    """The names of the values that were not read."""
    rules: dict[str, None] = field(default_factory=dict)
    """The rules that were not checked."""
    missed: list[str] = field(default_factory=list)
    """What it hides, in words: its checks, or else its values."""
    unknown: list[Finding] = field(default_factory=list)
    attempts: dict[Hashable, Attempt] = field(default_factory=dict)

    def add(self, device: str, lack: Unread) -> None:
        self.devices[device] = None
        if lack.command and lack.reason.startswith(lack.command):
            answer = _in_words(lack.reason, lack.command, lack.trouble)[2]
            key = _unnumbered(f"{lack.command} {answer}")
            new = Attempt(lack.command, answer, lack.evidence, sudoers_line_in(lack.reason))
            attempt = self.attempts.setdefault(key, new)
            attempt.has_others |= attempt.command != lack.command
            attempt.devices[device] = None

    @property
    def questions(self) -> list[FindingGroup]:
        """The unknown findings, with like ones together. Several rules may ask the same."""
        once = {(finding.summary, finding.devices): finding for finding in self.unknown}
        return FindingGroup(list(once.values())).cases

    @property
    def checks(self) -> list[str]:
        """Every rule that has no result because of it."""
        return distinct([*(finding.rule for finding in self.unknown), *self.rules])

    @property
    def steps(self) -> list[str]:
        """What to do. The title says that already where no command would help."""
        if self.step or not self.attempts:
            return [self.step] if self.step else []
        steps = (split_why(finding.remedy)[0] for finding in self.unknown if finding.remedy)
        return distinct(steps)[:_MOST_STEPS]


class Causes:
    """The causes: devices that were not read first, then those that leave a result open."""

    def __init__(self, assessment: Assessment) -> None:
        self._causes: dict[Hashable, Cause] = {}
        self._titles: dict[Hashable, str] = {}
        self._of_whole_device: dict[str, Cause] = {}
        self._names = {row.name for row in assessment.devices}
        self._explained: set[tuple[str | None, str | None]] = set()
        for row in assessment.devices:
            if row.status == "unread":
                self._add_whole_device(row.name, row.reason or "")
        for finding in assessment.findings:
            if finding.outcome == "unknown":
                self._add_unknown(finding)
        for each in assessment.not_checked:
            for cause in self._add(each.lacks or (Unread(each.reason),), each.devices):
                cause.rules[each.rule] = None
        for name, device, lack in _unread_values(assessment):
            self._add_value(name, device, lack)
        for covered in assessment.site.coverage:
            device = covered.endpoint.name
            if covered.status == "partial" and covered.failure:
                self._add((Unread(covered.failure, device),), (device,))
            for name, lack in covered.lacking.items():
                if (device, lack.command) not in self._explained:
                    self._add_value(name, device, lack)
        self.all = sorted(
            self._causes.values(), key=lambda c: (not c.is_whole, not c.unknown, -len(c.checks))
        )
        for number, cause in enumerate(self.all, 1):
            checks = [assessment.catalog.rules[rule].checks for rule in cause.checks]
            whole = [f"everything on {some(cause.devices, 3)}"] if cause.is_whole else []
            cause.number, cause.missed = number, whole or checks or list(cause.values)

    def of(self, lack: Unread, device: str) -> Cause:
        """The cause under which an unread value of that device is listed."""
        device = lack.device or device
        if cause := self._of_whole_device.get(device):
            return cause
        title, step, _ = _in_words(lack.reason, lack.command, lack.trouble)
        return self._cause(without_names(title, (device,)), title, step or lack.step)

    def _cause(self, key: Hashable, title: str, step: str | None = None) -> Cause:
        if key not in self._causes:
            self._causes[key], self._titles[key] = Cause(self._as_sentence(title), step), title
        self._causes[key].varies |= title != self._titles[key]
        return self._causes[key]

    def _as_sentence(self, text: str) -> str:
        first = text.partition(" ")[0]
        is_name = first in self._names or first in ("sudo", "sitesweep")
        is_word = first.isalpha() and first.islower() and not is_name
        return sentence(text[0].upper() + text[1:] if is_word else text)

    def _add_whole_device(self, name: str, reason: str) -> None:
        cause = self._of_whole_device[name] = self._cause(without_names(reason, (name,)), reason)
        cause.is_whole, cause.devices[name] = True, None

    def _add_unknown(self, finding: Finding) -> None:
        if finding.lacks:
            cause = self._add(finding.lacks, finding.devices)[0]
        else:
            cause = self._cause((_NOT_CONFIRMED, finding.remedy), _NOT_CONFIRMED, finding.remedy)
            cause.devices |= dict.fromkeys(finding.devices)
        cause.unknown.append(finding)

    def _add_value(self, name: str, device: str, lack: Unread) -> None:
        [cause] = self._add((lack,), (device,))
        if not cause.is_whole:
            cause.values[name] = None
        self._explained.add((lack.device, lack.command))

    def _add(self, lacks: tuple[Unread, ...], devices: tuple[str, ...]) -> list[Cause]:
        """File each lack under its cause. `devices` stand in where a lack names none."""
        causes: dict[Cause, None] = {}
        first = devices[0] if devices else ""
        for lack in lacks:
            causes[cause := self.of(lack, first)] = None
            if lack.device and not cause.is_whole:
                cause.add(lack.device, lack)
        nameless = next((lack for lack in lacks if not lack.device), None)
        if nameless and not (cause := self.of(nameless, first)).is_whole:
            cause.devices |= dict.fromkeys(devices)
        return list(causes)


@lru_cache(maxsize=4096)
def _in_words(
    reason: str, command: str | None, trouble: Trouble | None
) -> tuple[str, str | None, str]:
    """A reason as its cause, what to do about that, and what the command answered."""
    if not (command and reason.startswith(command)):
        return reason, None, ""
    rest = without_sudoers(reason).removeprefix(command)
    if not rest.startswith(": "):
        title = sentence(f"A command{rest}")
        return title, dict(_TROUBLES.values()).get(title), ""
    title, step = _TROUBLES[trouble or Trouble.NOT_LISTED]
    # The device's own words follow our name for the trouble.
    lead, _, said = rest.removeprefix(": ").partition(": ")
    return title, step, said or lead


@lru_cache(maxsize=4096)
def _unnumbered(text: str) -> str:
    """A command and its answer, without the port or address that they are about."""
    return _NUMBERED_WORD.sub("", text)


def _unread_values(assessment: Assessment) -> Iterator[tuple[str, str, Unread]]:
    """The name, device and lack of every version and table cell that was not read."""
    for row in assessment.versions:
        if row.status == "unreadable":
            yield from ((row.title, row.device, lack) for lack in row.lacks)
    site = assessment.site
    for noun, table in (
        ("switch", hardware.switches_table(site)),
        ("node", hardware.nodes_table(site)),
        ("server", hardware.servers_table(site)),
        ("card", hardware.cards_table(site)),
        ("port", ports_table(assessment, idle=False)),
    ):
        for cells in table.rows():
            for column, cell in zip(table.columns, cells, strict=True):
                if cell.lack:
                    name = f"{noun} {_COLUMNS_IN_WORDS.get(column, column)}"
                    yield name, str(cells[0].value), cell.lack
