from pathlib import Path

import click

from sitesweep.cli.options import catalog_option, output_file_option


@click.command(
    "catalog", short_help="List the validated stacks, the switch matrix, rules and sources."
)
@click.option(
    "--as",
    "form",
    type=click.Choice(["table", "markdown", "overlay"], case_sensitive=False),
    default="table",
    help="markdown is the rule reference; overlay is a skeleton to fill in.",
)
@output_file_option
@catalog_option
def command(form: str, output: Path | None, overlays: tuple[Path, ...]) -> None:
    """Print the vendor facts that sites are judged by, each with its document.

    It never overwrites a file.

    \b
    Example:
      sitesweep catalog
      sitesweep catalog --as overlay -o overlay.yaml
    """
    from sitesweep.catalog.load import load_catalog
    from sitesweep.inputs.errors import InputError
    from sitesweep.reports.catalog_listing import FORMS
    from sitesweep.reports.destination import write_text

    if output and output.exists():
        raise InputError(f"{output}: already exists, and may hold your work; give another name")
    write_text(output, FORMS[form](load_catalog(overlays)))
