"""The plan of an inventory: for each platform, every line that its devices may receive."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sitesweep.collectors.command import Command
from sitesweep.collectors.detect import PROBING
from sitesweep.collectors.guard import Sudo, Wrapper, around
from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.platforms import AUTO, NAMES, platform_named
from sitesweep.inputs.text import listing
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.approval import Approval

_MOST_NAMED = 6

PREFACE = (
    "These are all the lines that a sweep may send. Each only reads. A fallback is sent only when "
    "the command before it gives no answer, so a device receives fewer.",
    "Every login leaves the usual login and accounting records. Anything more is stated beside "
    "its command.",
    "A line with `sudo -n` needs root. Where sudo asks for a password, the line is sent with "
    "`sudo -S -p ''` and the password on standard input. For root it is sent without sudo.",
    "A line that starts with `/usr/sbin/` is sent only after the plain one was not found.",
)


@dataclass(frozen=True, slots=True)
class Planned:
    command: Command
    lines: tuple[str, ...]
    """As it usually goes on the wire, then after a "not found", and for each kubeconfig."""
    other_sudo: tuple[str, ...]
    """The same with a sudo password, for root, and as a question to sudo."""


@dataclass(frozen=True, slots=True)
class Section:
    platform: str
    title: str
    devices: tuple[Endpoint, ...]
    maybe: tuple[Endpoint, ...]
    """Those that may turn out to be of this platform."""
    commands: tuple[Planned, ...]
    not_included: tuple[Planned, ...]
    """Opt-in commands that were not asked for."""
    over_redfish: bool = False

    @property
    def slots(self) -> dict[str, str]:
        commands = (planned.command for planned in (*self.commands, *self.not_included))
        return {name: slot.pattern for c in commands for name, slot in c.slots.items()}


@dataclass(frozen=True, slots=True)
class SweepPlan:
    sections: tuple[Section, ...]
    contacted: tuple[Endpoint, ...]
    not_contacted: tuple[Endpoint, ...]
    approval: Approval | None = None

    def within(self, approval: Approval) -> "SweepPlan":
        """The plan cut down to the commands that the approval allows."""
        sections = (
            replace(
                s, commands=tuple(p for p in s.commands if approval.allows(s.platform, p.command))
            )
            for s in self.sections
        )
        return replace(self, sections=tuple(sections), approval=approval)


def make_plan(
    endpoints: Sequence[Endpoint], user: str | None, include: frozenset[str], health: bool = True
) -> SweepPlan:
    contacted = [
        e if e.user else e.model_copy(update={"user": user})
        for e in endpoints
        if e.access != "script"
    ]
    unknown = [endpoint for endpoint in contacted if endpoint.platform == AUTO]
    over_ssh = [endpoint for endpoint in contacted if endpoint.transport != REDFISH]
    sections = []
    for name in NAMES:
        listed = [endpoint for endpoint in over_ssh if endpoint.platform == name]
        sections.append(section(name, listed, unknown, include, health))
        if listed := [e for e in contacted if e.platform == name and e.transport == REDFISH]:
            sections.append(section(name, listed, (), include, health, REDFISH))
    declared = [endpoint for endpoint in over_ssh if endpoint.platform != AUTO]
    sections.append(section(AUTO, unknown, declared, include))
    return SweepPlan(
        tuple(s for s in sections if s.devices or s.maybe),
        tuple(contacted),
        tuple(endpoint for endpoint in endpoints if endpoint.access == "script"),
    )


def section(
    name: str,
    devices: Sequence[Endpoint],
    maybe: Sequence[Endpoint],
    include: frozenset[str],
    health: bool = True,
    transport: str = "",
) -> Section:
    platform = PROBING if name == AUTO else platform_named(name).over(transport).reading(health)
    clusters = dict.fromkeys((e.kubeconfig, e.context) for e in (*devices, *maybe))
    planned = [_planned(command, list(clusters) or [(None, None)]) for command in platform.commands]
    return Section(
        name,
        platform.title,
        tuple(devices),
        tuple(maybe),
        tuple(p for p in planned if p.command.opt_in in (None, *include)),
        tuple(p for p in planned if p.command.opt_in not in (None, *include)),
        transport == REDFISH,
    )


def _planned(command: Command, clusters: list[tuple[str | None, str | None]]) -> Planned:
    def lines(*sudos: Sudo) -> dict[str, None]:
        wrappers = (
            Wrapper(sudo=sudo, from_sbin=from_sbin, kubeconfig=kubeconfig, context=context)
            for sudo in sudos
            for kubeconfig, context in clusters
            for from_sbin in (False, True)
        )
        return dict.fromkeys(command.line.join(around(command, wrapper)) for wrapper in wrappers)

    usual = lines(Sudo.NO_PASSWORD)
    others = lines(Sudo.PASSWORD_ON_STDIN, Sudo.NOT_NEEDED, Sudo.ONLY_CHECK)
    return Planned(command, tuple(usual), tuple(line for line in others if line not in usual))


def audience(section: Section) -> str:
    parts = [f"For {_named(section.devices)}."] if section.devices else []
    if section.maybe and section.platform == AUTO:
        parts.append("For any device that does not answer as its declared platform does.")
    elif section.maybe:
        parts.append(f"For {_named(section.maybe)}, if detected as this platform.")
    return " ".join(parts)


def _named(endpoints: Sequence[Endpoint]) -> str:
    return listing((endpoint.name for endpoint in endpoints), _MOST_NAMED)


def never_contacted(endpoints: Sequence[Endpoint]) -> str:
    return f"Never contacted (access: script): {_named(endpoints)}."
