import sys
from pathlib import Path

import click

from sitesweep.cli.options import PATH, judging_options


@click.command("diff", short_help="Show what changed between two bundles.")
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option(
    "--as",
    "form",
    type=click.Choice(["table", "json"], case_sensitive=False),
    default="table",
    help="Default: table.",
)
@judging_options
def command(
    old: Path,
    new: Path,
    form: str,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
) -> None:
    """Compare versions, cards, optics, links and findings, and call out a silent upgrade.

    Exits 1 on a change; 3 where none was seen, but something was not read this time.

    \b
    Example:
      sitesweep diff before.zip after.zip
      sitesweep diff before after --decisions decisions.yaml --as json
    """
    from sitesweep.reports.diff.compare import diff_bundles
    from sitesweep.reports.diff.output import diff_json, diff_text

    diff = diff_bundles(old, new, stack, overlays, decisions)
    click.echo(diff_json(diff) if form == "json" else diff_text(diff))
    sys.exit(diff.exit_status)
