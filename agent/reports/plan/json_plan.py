"""The plan that `sweep --approved` reads. Each command is one line, to be struck out."""

import json
from collections.abc import Iterable

from sitesweep.reports.plan.model import Planned, Section, SweepPlan
from sitesweep.sweep.approval import FORMAT

_HOW = "Delete the line of any command that you do not approve. Adding a line allows nothing."


def plan_json(plan: SweepPlan) -> str:
    fields = [
        f'"format": {FORMAT}',
        f'"note": {json.dumps(_HOW)}',
        f'"not_contacted": {json.dumps([endpoint.name for endpoint in plan.not_contacted])}',
        f'"platforms": {_block("[]", map(_section, plan.sections))}',
    ]
    return _block("{}", fields) + "\n"


def _section(section: Section) -> str:
    fields = [
        f'"platform": {json.dumps(section.platform)}',
        f'"devices": {json.dumps([endpoint.name for endpoint in section.devices])}',
        f'"may_apply_to": {json.dumps([endpoint.name for endpoint in section.maybe])}',
        f'"commands": {_block("[]", map(_command, section.commands))}',
    ]
    return _block("{}", fields)


def _command(planned: Planned) -> str:
    command = planned.command
    return json.dumps(
        {
            "command": command.line,
            "root": command.needs_root,
            "why": command.why,
            "leaves": command.leaves or None,
            "opt_in": command.opt_in,
            "slots": {name: slot.pattern for name, slot in command.slots.items()},
            "sent": [*planned.lines, *planned.other_sudo],
        }
    )


def _block(brackets: str, items: Iterable[str]) -> str:
    body = ",\n".join(items).replace("\n", "\n  ")
    return f"{brackets[0]}\n  {body}\n{brackets[1]}" if body else brackets
