from pathlib import Path

import click

from sitesweep.cli.messages import show_paths, warn
from sitesweep.cli.options import PATH, judging_options


@click.command("merge", short_help="Make one site of several bundles.")
@click.argument("paths", metavar="BUNDLE...", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, metavar="DIR", help="Default: a new dated folder.")
@judging_options
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
) -> None:
    """Join sweeps and imported transcripts into a new bundle, and judge it.

    Of each command the newest successful capture counts, and an undated one ranks oldest.
    Without --stack, a row that a bundle was judged against by name is kept.

    \b
    Example:
      sitesweep merge visit from-storage-team -o whole-site
    """
    from sitesweep.evidence.bundle import open_bundle
    from sitesweep.jobs.derive import merge_bundles
    from sitesweep.reports.terminal.assessment import print_assessment

    merged = merge_bundles(paths, output, stack, overlays, decisions)
    print_assessment(merged.assessment, open_bundle(merged.folder))
    warn(*merged.warnings)
    show_paths(merged.folder)
