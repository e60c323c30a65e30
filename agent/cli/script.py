from pathlib import Path

import click

from sitesweep.cli.options import (
    approved_option,
    device_option,
    health_option,
    include_option,
    output_file_option,
)

_HOW_TO_PASTE = (
    "Ask the owner to turn on the terminal's log, enter these lines one at a time, and send the "
    "log. Then run: sitesweep import LOG --device NAME -o DIR"
)


@click.command("script", short_help="Print a script for a device's owner to run.")
@click.argument("platform")
@device_option
@include_option
@health_option
@approved_option
@click.option(
    "--paste", is_flag=True, help="Print a list to paste, for a shell that runs no script."
)
@output_file_option
def command(
    platform: str,
    device: str | None,
    include: frozenset[str],
    health: bool,
    approved: Path | None,
    paste: bool,
    output: Path | None,
) -> None:
    """Print a POSIX script that runs a sweep's commands and prints a transcript for `import`.

    For a switch's own CLI or an iDRAC, it prints the commands as a list to paste.

    \b
    Example:
      sitesweep script onefs --device powerscale -o sitesweep-onefs.sh
    """
    from sitesweep.collectors.platforms import NAMES, platform_named
    from sitesweep.evidence.supplied.importing import platform_typed
    from sitesweep.evidence.supplied.script import paste_list, script
    from sitesweep.inputs.errors import InputError
    from sitesweep.reports.destination import refuse_harm, write_text
    from sitesweep.sweep.approval import load_approval, permitted
    from sitesweep.sweep.options import check_include

    name = platform_typed(platform)
    if name is None:
        raise InputError(f"a script is for one platform: choose from {', '.join(NAMES)}")
    check_include(include)
    declared = platform_named(name).reading(health)
    paste = paste or not declared.posix
    allowed = permitted(declared, include, load_approval(approved) if approved else None)
    if not allowed:
        raise InputError(f"{approved}: approves no command for the platform '{name}'")
    text = paste_list(allowed) if paste else script(declared, device, allowed)
    if output:
        refuse_harm(output, [approved])
    write_text(output, text)
    if paste:
        click.echo(_HOW_TO_PASTE, err=True)
