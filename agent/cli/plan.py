from pathlib import Path

import click

from sitesweep.cli.options import (
    PATH,
    approved_option,
    health_option,
    include_option,
    output_file_option,
    user_option,
)

FORMS = ("table", "markdown", "json", "sudoers", "tacacs")


@click.command("plan", short_help="List every command that a sweep may send, and why.")
@click.argument("inventory", type=PATH)
@click.option(
    "--as", "form", type=click.Choice(FORMS, case_sensitive=False), help="Default: table."
)
@output_file_option
@user_option
@include_option
@health_option
@approved_option
def command(
    inventory: Path,
    form: str | None,
    output: Path | None,
    user: str | None,
    include: frozenset[str],
    health: bool,
    approved: Path | None,
) -> None:
    """List every command that a sweep of INVENTORY may send, and why. Connects to nothing.

    Lines can be deleted from the JSON form, and `sweep --approved` then sends only the rest.

    \b
    Example:
      sitesweep plan inventory.csv
      sitesweep plan inventory.csv --as json -o plan.json
      sitesweep plan inventory.csv --as sudoers --user fae --approved plan.json
    """
    from sitesweep.reports.plan.render import write_plan

    write_plan(inventory, form, output, user, include, approved, health)
