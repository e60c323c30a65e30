"""The plan as TACACS+ command authorisation, in the syntax of tac_plus."""

import re
from collections import defaultdict
from collections.abc import Iterator

from sitesweep.collectors.command import Command
from sitesweep.reports.plan.model import Section, SweepPlan

_PREFACE = """\
# TACACS+ command authorisation for sitesweep: one group for each platform, in tac_plus syntax.
# Each pattern matches the whole of a command's arguments, so it also fits a server that takes a
# command and a regular expression. Give the group the privilege level of a read-only operator.
"""


def plan_tacacs(plan: SweepPlan) -> str:
    over_ssh = (part for part in plan.sections if not part.over_redfish)
    return _PREFACE + "".join(f"{line}\n" for part in over_ssh for line in _group(part))


def _argument_pattern(arguments: str, command: Command) -> str:
    """A pattern for a command's arguments, which a device may end with `<cr>`."""
    parts = re.split(r"\{(\w+)\}", arguments)
    parts[::2] = map(_literal, parts[::2])
    parts[1::2] = [command.slots[name].pattern for name in parts[1::2]]
    return f"^{''.join(parts)}( <cr>)?$" if arguments else "^(<cr>)?$"


def _group(section: Section) -> Iterator[str]:
    patterns: dict[str, dict[str, None]] = defaultdict(dict)
    for planned in section.commands:
        for line in (*planned.lines, *planned.other_sudo):
            verb, _, arguments = line.partition(" ")
            patterns[verb][_argument_pattern(arguments, planned.command)] = None
    yield from ("", f"# {section.title}", f"group = sitesweep-{section.platform} {{")
    yield "    default service = deny"
    for verb, permitted in patterns.items():
        yield f"    cmd = {verb} {{"
        yield from (f'        permit "{pattern}"' for pattern in permitted)
        yield from ("        deny .*", "    }")
    yield "}"


def _literal(text: str) -> str:
    """Escape text for a pattern with brackets, which work in every dialect, unlike backslashes."""
    return re.sub(r"[.*+?|(){}$]", r"[\g<0>]", text).replace("\\", "[\\\\]")
