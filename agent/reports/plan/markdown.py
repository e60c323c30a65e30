"""The plan as Markdown, and the page that lists every command."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.platforms import AUTO, NAMES, platform_named
from sitesweep.evidence.manifest import tool_version
from sitesweep.inventory.endpoint import LOCAL, Endpoint
from sitesweep.reports.escaping import markdown_code, markdown_text
from sitesweep.reports.plan.model import PREFACE, Planned, Section, SweepPlan, audience, section

_HEADINGS = ("command", "root", "why", "leaves behind")
_ACCESS_HEADINGS = ("device", "platform", "address", "port", "account", "jump hosts", "access")
_LOGINS = (
    "Where no port or account is stated, that of the engineer's SSH configuration is used, and "
    "else port 22 and their own user name."
)
_PAGE_PREFACE = """\
# Commands

This page is generated from the declarations in `collectors/`. To write it again:
`SITESWEEP_REGOLD=1 pytest tests/reports/plan/test_commands_page.py`.
[`sitesweep plan`](plan.md) gives the part of it that applies to one inventory.

No parser has met real hardware. The last column says what each was checked on: public real
output, the vendor's documentation only, or nothing, where the format is not confirmed.
"""


def plan_markdown(plan: SweepPlan) -> str:
    made = f"Written on {datetime.now(UTC):%Y-%m-%d} (UTC) by sitesweep {tool_version()}."
    if plan.approval:
        made += f" It holds only what the approved plan allows (SHA-256 `{plan.approval.sha256}`)."
    lines = ["# What sitesweep may send", "", made, "", *(f"- {sentence}" for sentence in PREFACE)]
    lines += ["", "## Access requested", "", _LOGINS, ""]
    lines += _table(_ACCESS_HEADINGS, map(_access, (*plan.contacted, *plan.not_contacted)))
    for part in plan.sections:
        lines += ["", _heading(part), "", markdown_text(audience(part)), ""]
        lines += _table(_HEADINGS, map(_cells, part.commands))
        if part.not_included:
            lines += ["", "Not in this plan:", ""]
            lines += _table(_HEADINGS, map(_cells, part.not_included))
        lines += _slots(part)
    return "\n".join(lines) + "\n"


def commands_page() -> str:
    lines = [_PAGE_PREFACE, *(f"- {sentence}" for sentence in PREFACE)]
    over_redfish = [(name, REDFISH) for name in NAMES if platform_named(name).redfish]
    for name, transport in (*sorted([(name, "") for name in NAMES] + over_redfish), (AUTO, "")):
        part = section(name, (), (), frozenset(), transport=transport)
        rows = (
            (*_cells(planned), planned.command.checked if planned.command.parser else "")
            for planned in (*part.commands, *part.not_included)
        )
        lines += ["", _heading(part), "", *_table((*_HEADINGS, "checked on"), rows), *_slots(part)]
    return "\n".join(lines) + "\n"


def _access(endpoint: Endpoint) -> tuple[str, ...]:
    if endpoint.access == "script":
        login = ("", "", "", "never contacted")
    elif endpoint.host == LOCAL:
        login = ("", "", "", "on the engineer's computer")
    else:
        port, user = str(endpoint.listed_port or "not stated"), endpoint.user or "not stated"
        access = "HTTPS (Redfish)" if endpoint.transport == REDFISH else "SSH"
        login = (port, user, endpoint.jump or "", access)
    return tuple(map(markdown_text, (endpoint.name, endpoint.platform, endpoint.host, *login)))


def _heading(part: Section) -> str:
    return f"## {part.title} (`{part.platform}`)"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    yield f"| {' | '.join(headings)} |"
    yield "|---" * len(headings) + "|"
    yield from (f"| {' | '.join(row)} |" for row in rows)


def _cells(planned: Planned) -> tuple[str, ...]:
    command = planned.command
    lines = " or ".join(str(markdown_code(line)).replace("|", "\\|") for line in planned.lines)
    opt_in = f" **Opt-in:** `--include {command.opt_in}`." if command.opt_in else ""
    why = command.why.replace("|", "\\|") + opt_in
    return lines, "yes" if command.needs_root else "no", why, command.leaves


def _slots(part: Section) -> list[str]:
    lines = [
        f"- `{{{name}}}` comes from the device, and must match `{pattern}`."
        for name, pattern in part.slots.items()
    ]
    return ["", *lines] if lines else []
