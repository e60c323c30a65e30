from pathlib import Path

import click

from sitesweep.cli.messages import warn
from sitesweep.cli.options import PATH
from sitesweep.lab.scenario_list import HELP


@click.command("lab", short_help="Keep a synthetic site up on loopback.", epilog=HELP)
@click.argument("source", metavar="SCENARIO-OR-BUNDLE")
@click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="DIR",
    help="Where inventory.csv and known_hosts go. Default: a new dated folder.",
)
def command(source: str, output: Path | None) -> None:
    """Serve a scenario, a bundle or a folder of transcripts on loopback, until Ctrl-C.

    Writes an inventory and a known_hosts file, and prints the sweep to run.

    \b
    Example:
      sitesweep lab case-b
      sitesweep lab visit.zip -o replay
    """
    from sitesweep.evidence.folders import new_folder
    from sitesweep.evidence.history import FROM_UNSEALED
    from sitesweep.lab.server import Lab
    from sitesweep.lab.serving import serve
    from sitesweep.lab.sources import devices_of

    lab = Lab(devices_of(source))
    if any(device.from_unsealed for device in lab.devices.values()):
        warn(FROM_UNSEALED)
    serve(lab, new_folder(output, "lab"), click.echo)
