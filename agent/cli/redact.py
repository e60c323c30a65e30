from pathlib import Path

import click

from sitesweep.cli.messages import warn
from sitesweep.cli.options import PATH, catalog_option


@click.command("redact", short_help="Copy a bundle without the customer's names and addresses.")
@click.argument("path", metavar="BUNDLE", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Default: a new dated folder.")
@click.option(
    "--word", "words", multiple=True, metavar="TEXT", help="Replace this too. May be repeated."
)
@click.option("--serials", is_flag=True, help="Replace serial numbers and service tags too.")
@click.option("--key", type=PATH, metavar="F", help="Use an earlier visit's pseudonyms again.")
@click.option("--stack", metavar="NAME", help="Default: as the bundle's report was judged.")
@catalog_option
def command(
    path: Path,
    output: Path | None,
    words: tuple[str, ...],
    serials: bool,
    key: Path | None,
    stack: str | None,
    overlays: tuple[Path, ...],
) -> None:
    """Write a new bundle in which host and user names, domains, addresses and MACs have
    pseudonyms. Their key is written beside it, as DIR.key.json.

    The copy is then searched for every original. If one remains, nothing is written.

    \b
    Example:
      sitesweep redact visit -o for-support --word "Example Corp"
      sitesweep redact second-visit -o for-support-2 --key for-support.key.json
    """
    from sitesweep.jobs.derive import redact_bundle

    redacted = redact_bundle(
        path, output, words=words, serials=serials, earlier_key=key, stack=stack, overlays=overlays
    )
    warn(*redacted.warnings)
    click.echo(f"Bundle: {redacted.archive} (searched: no original remains)")
    click.echo(f"Key:    {redacted.key} (holds the originals: do not send it)")
    if not serials:
        click.echo("Serial numbers and service tags stay, since a case needs them; see --serials.")
    click.echo("Free text, such as a login banner, may name more: read it, and add --word.")
