import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sitesweep.cli.messages import show_paths
from sitesweep.cli.options import (
    PATH,
    SECONDS,
    approved_option,
    cabling_option,
    health_option,
    include_option,
    judging_options,
    user_option,
    watch_option,
)

if TYPE_CHECKING:
    from sitesweep.inventory.endpoint import Endpoint
    from sitesweep.jobs.survey import SweptSite
    from sitesweep.sweep.options import SweepOptions

INCOMPLETE = 3


@click.command("sweep", short_help="Read the devices of an inventory; leave a table and a bundle.")
@click.argument("inventory", type=PATH)
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="The bundle. Default: a new dated folder."
)
@user_option
@judging_options
@cabling_option
@click.option(
    "--identity",
    "identities",
    type=PATH,
    multiple=True,
    metavar="F",
    help="A private key. May be repeated.",
)
@click.option("--known-hosts", type=PATH, metavar="F", help="Default: ~/.ssh/known_hosts.")
@click.option(
    "--accept-new-host-keys", is_flag=True, help="Trust and save new keys; never a changed one."
)
@click.option(
    "--connect-timeout", type=SECONDS, default=20, metavar="S", help="For a login. Default: 20."
)
@click.option(
    "--command-timeout", type=SECONDS, metavar="S", help="For any command. Default: each its own."
)
@click.option(
    "--concurrency",
    type=click.IntRange(min=1),
    default=256,
    metavar="N",
    help="Devices at once. Default: 256.",
)
@click.option("--only", multiple=True, metavar="NAME", help="A device, or platform:P. Repeatable.")
@click.option("--skip", multiple=True, metavar="NAME", help="A device, or platform:P. Repeatable.")
@include_option
@health_option
@watch_option
@approved_option
@click.option("--dry-run", is_flag=True, help="Log in and out; run and store nothing.")
@click.option("--resume", is_flag=True, help="Ask only for what the bundle in DIR still lacks.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 whatever was found.")
@click.option("--verbose", is_flag=True, help="Write a log with no names, secrets or output.")
def command(
    inventory: Path,
    output: Path | None,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
    cabling: Path | None,
    dry_run: bool,
    resume: bool,
    exit_zero: bool,
    verbose: bool,
    **choices: Any,
) -> None:
    """Read the devices that INVENTORY lists, over SSH or Redfish, and change nothing on them.

    A password comes from SITESWEEP_PASSWORD, from SITESWEEP_PASSWORD_<NAME> for a named
    credential, or from a prompt.

    \b
    Example:
      sitesweep sweep inventory.csv --dry-run
      sitesweep sweep inventory.csv -o visit
      sitesweep sweep inventory.csv -o visit --resume
    """
    from sitesweep.inputs.keyboard import has_keyboard
    from sitesweep.inventory.load import load_inventory
    from sitesweep.jobs.survey import survey
    from sitesweep.rules.judge import SupportPolicy
    from sitesweep.sweep.log import logging_to
    from sitesweep.sweep.options import SweepOptions

    if resume and output is None:
        raise click.UsageError("--resume needs -o DIR, the folder of the sweep to go on with")
    endpoints = load_inventory(inventory)
    policy = SupportPolicy.load(stack, overlays, decisions, cabling)
    policy.decisions.require_devices(endpoint.name for endpoint in endpoints)
    options = SweepOptions(interactive=has_keyboard(), show_progress=True, **choices)

    log = _log_beside(output) if verbose else None
    with logging_to(log):
        if dry_run:
            status = _dry_run(endpoints, options)
        else:
            status = _show(survey(endpoints, output, options, policy, resume))
    if log:
        click.echo(f"Log, safe to send: {log}", err=True)
    sys.exit(0 if exit_zero else status)


def _dry_run(endpoints: "list[Endpoint]", options: "SweepOptions") -> int:
    import asyncio

    from sitesweep.sweep.dry_run import login_table, none_failed, try_logins

    logins = asyncio.run(try_logins(endpoints, options))
    click.echo(login_table(logins))
    return 0 if none_failed(logins) else INCOMPLETE


def _show(done: "SweptSite") -> int:
    from sitesweep.evidence.bundle import open_bundle
    from sitesweep.inputs.errors import cause_of
    from sitesweep.inputs.text import printable
    from sitesweep.jobs.survey import how_to_resume
    from sitesweep.reports.terminal.assessment import print_assessment

    folder, status = done.folder, done.assessment.exit_status
    print_assessment(done.assessment, None if done.unsealed else open_bundle(folder))
    if done.unsealed:
        click.echo(f"error: {folder} is not complete: {cause_of(done.unsealed)}.", err=True)
    else:
        show_paths(folder)
    if done.cut_short:
        click.echo(printable(how_to_resume(folder)), err=True)
    return status or (INCOMPLETE if done.unsealed else 0)


def _log_beside(output: Path | None) -> Path:
    """The log's path. It is outside the bundle, since it is still written after the seal."""
    from sitesweep.evidence.folders import beside

    return beside(output, ".log") if output and output.parent.is_dir() else Path("sitesweep.log")
