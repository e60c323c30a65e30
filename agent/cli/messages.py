"""Lines that several commands print."""

from pathlib import Path

import click

from sitesweep.inputs.text import printable


def warn(*warnings: str) -> None:
    for warning in warnings:
        click.echo(f"warning: {printable(warning)}", err=True)


def show_paths(folder: Path) -> None:
    """Say where a sealed bundle's report and zip are."""
    from sitesweep.evidence.folders import zip_beside

    click.echo(f"\nReport: {folder / 'report.html'}\nBundle: {zip_beside(folder)}")
