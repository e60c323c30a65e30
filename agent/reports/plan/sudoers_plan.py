"""The plan as a sudoers file."""

from collections.abc import Iterator

from sitesweep.collectors.sudoers import allowed, defaults, rule, sudoers_user
from sitesweep.inputs.errors import InputError
from sitesweep.reports.plan.model import Section, SweepPlan

DEFAULT_USER = "sitesweep"

_PREFACE = """\
# The commands that sitesweep runs as root. Install the part for each device's platform:
#   visudo -cf sitesweep.sudoers && install -m 0440 sitesweep.sudoers /etc/sudoers.d/sitesweep
# A rule allows one whole command line. A port's name has a rule for each of its lengths, since
# a wildcard would allow further arguments. Keep secure_path: timeout looks its tool up there.
# If a tool lies in another folder on your system, change that rule's path.
# If your sudoers sets requiretty, remove the # before the line that lifts it; sudo-rs rejects it.
"""
_PATTERN = (
    "# This is a pattern, which sudo-rs never matches. There, sweep once: the report gives the\n"
    "# literal rules to add."
)
_NO_USER = f"""\
# Where the inventory names no user, the rules are for '{DEFAULT_USER}'; --user changes that.
"""


def plan_sudoers(plan: SweepPlan) -> str:
    with_root = (s for s in plan.sections if any(p.command.needs_root for p in s.commands))
    users = {e.user for section in with_root for e in (*section.devices, *section.maybe)}
    parts = [line + "\n" for section in plan.sections for line in _section(section)]
    nothing = ["\n# Nothing in this plan needs sudo.\n"]
    return "".join((_PREFACE, _NO_USER * (None in users), *(parts or nothing)))


def _section(section: Section) -> Iterator[str]:
    commands = [planned.command for planned in section.commands if planned.command.needs_root]
    users = {endpoint.user or DEFAULT_USER for endpoint in (*section.devices, *section.maybe)}
    for user in sorted(users - {"root"}) if commands else ():
        who = sudoers_user(user)
        if who is None:
            raise InputError(f"the user '{user}' cannot be named safely in a sudoers file")
        yield f"\n# ---- {section.title} ----"
        yield defaults(who)
        yield f"# Defaults:{who} !requiretty"
        for command in commands:
            yield f"# {command.why}"
            if command.slots:
                yield _PATTERN
            yield from (rule(who, one) for one in allowed(command))
