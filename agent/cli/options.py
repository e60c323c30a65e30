"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

SECONDS = click.FloatRange(0, 86400, min_open=True)
PATH = click.Path(path_type=Path)

catalog_option = click.option(
    "--catalog",
    "overlays",
    type=PATH,
    multiple=True,
    metavar="F",
    help="Lay this overlay on the catalog. May be repeated.",
)


def judging_options(command: F) -> F:
    """Add the options that a command receives as `stack`, `overlays` and `decisions`."""
    stack = click.option(
        "--stack",
        metavar="NAME",
        help="A validated stack by name, `newest`, or `closest` (the default).",
    )
    decisions = click.option(
        "--decisions", type=PATH, metavar="F", help="Findings that the customer has accepted."
    )
    return stack(catalog_option(decisions(command)))


output_file_option = click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="F",
    callback=lambda _context, _option, path: None if str(path) == "-" else path,
    help="Write to this file.",
)
user_option = click.option(
    "--user", metavar="NAME", help="The account, where the inventory names none."
)
device_option = click.option(
    "--device", metavar="NAME", help="The device's name, as your inventory has it."
)
cabling_option = click.option(
    "--cabling", type=PATH, metavar="F", help="The cabling plan: a topology.dot, CSV or XLSX."
)
approved_option = click.option(
    "--approved", type=PATH, metavar="F", help="Leave out every command that this JSON plan lacks."
)
health_option = click.option(
    "--no-health",
    "health",
    is_flag=True,
    flag_value=False,
    default=True,
    help="Only the reads for versions and support rules.",
)
watch_option = click.option(
    "--watch",
    type=SECONDS,
    metavar="SECONDS",
    help="Read the counters again after this long, and judge their rise.",
)
include_option = click.option(
    "--include",
    multiple=True,
    metavar="rshim,configz",
    callback=lambda _context, _option, given: frozenset(",".join(given).replace(",", " ").split()),
    help="Add these opt-in reads.",
)
