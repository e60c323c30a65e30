import sys
from pathlib import Path

import click

from sitesweep.cli.options import PATH, judging_options, output_file_option


@click.command("diff", short_help="Show what changed between two bundles.")
@click.argument("old", type=PATH)
@click.argument("new", type=PATH)
@click.option(
    "--as",
    "form",
    type=click.Choice(["table", "json", "markdown", "html"], case_sensitive=False),
    help="Default: by the ending of -o, else table.",
)
@output_file_option
@judging_options
def command(
    old: Path,
    new: Path,
    form: str | None,
    output: Path | None,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
) -> None:
    """Compare versions, parts, links, settings and findings, and call out a silent upgrade.

    Exits 1 on a change; 3 where none was seen, but something was not read this time.

    \b
    Example:
      sitesweep diff before.zip after.zip
      sitesweep diff before after -o changes.html
      sitesweep diff before after --decisions decisions.yaml --as json
    """
    from sitesweep.reports.destination import refuse_harm, write_text
    from sitesweep.reports.diff.compare import diff_bundles
    from sitesweep.reports.diff.output import form_for

    write = form_for(form, output)
    if output:
        refuse_harm(output, [old, new, *overlays, decisions])
    diff = diff_bundles(old, new, stack, overlays, decisions)
    write_text(output, write(diff))
    sys.exit(diff.exit_status)
