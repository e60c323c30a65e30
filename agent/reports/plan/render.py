"""Write a plan in the form that was asked for."""

from collections.abc import Callable
from pathlib import Path

from sitesweep.inputs.errors import InputError
from sitesweep.inputs.text import output_width
from sitesweep.inventory import addresses
from sitesweep.inventory.load import load_inventory
from sitesweep.reports.destination import checked_output, write_text
from sitesweep.reports.plan.json_plan import plan_json
from sitesweep.reports.plan.markdown import plan_markdown
from sitesweep.reports.plan.model import SweepPlan, make_plan
from sitesweep.reports.plan.sudoers_plan import plan_sudoers
from sitesweep.reports.plan.table import plan_table
from sitesweep.reports.plan.tacacs_plan import plan_tacacs
from sitesweep.sweep.approval import load_approval
from sitesweep.sweep.options import check_include

FORMS: dict[str, Callable[[SweepPlan], str]] = {
    "table": plan_table,
    "markdown": plan_markdown,
    "json": plan_json,
    "sudoers": plan_sudoers,
    "tacacs": plan_tacacs,
}
_BY_ENDING = {".json": "json", ".md": "markdown", ".sudoers": "sudoers"}


def write_plan(
    inventory: Path,
    form: str | None,
    output: Path | None,
    user: str | None,
    include: frozenset[str],
    approved: Path | None = None,
    health: bool = True,
) -> None:
    """Write an inventory's plan. With no `form`, the ending of `output` picks one."""
    check_include(include)
    try:
        user = user and addresses.user(user)
    except ValueError as error:
        raise InputError(f"--user: {error}") from None
    plan = make_plan(load_inventory(inventory), user, include, health)
    if approved:
        plan = plan.within(load_approval(approved))
    output = checked_output(output, [inventory, approved])
    form = form or _BY_ENDING.get(output.suffix.lower() if output else "", "table")
    on_screen = form == "table" and output is None
    write_text(output, plan_table(plan, output_width()) if on_screen else FORMS[form](plan))
