from pathlib import Path

import click

from sitesweep.cli.messages import show_paths
from sitesweep.cli.options import PATH, cabling_option, health_option, judging_options, watch_option
from sitesweep.lab.scenario_list import DEFAULT, HELP


@click.command("rehearse", short_help="Sweep a synthetic site on this machine.", epilog=HELP)
@click.argument("source", metavar="[SCENARIO-OR-BUNDLE]", default=DEFAULT)
@click.option(
    "-o", "--output", type=PATH, metavar="DIR", help="The bundle. Default: a new dated folder."
)
@judging_options
@cabling_option
@health_option
@watch_option
def command(
    source: str,
    output: Path | None,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
    cabling: Path | None,
    health: bool,
    watch: float | None,
) -> None:
    """Start the lab on loopback and sweep it over real SSH, as you would a customer's site.

    The lab plays a scenario, a bundle or a folder of transcripts. Nothing else is contacted, and
    your keys and passwords are not used. Exits 0 when the rehearsal ran, whatever it found.

    \b
    Example:
      sitesweep rehearse
      sitesweep rehearse case-a -o practice
    """
    from sitesweep.evidence.bundle import open_bundle
    from sitesweep.evidence.folders import own_new_folder
    from sitesweep.lab.rehearsal import rehearse
    from sitesweep.lab.server import Lab
    from sitesweep.lab.sources import devices_of
    from sitesweep.reports.terminal.assessment import print_assessment
    from sitesweep.rules.judge import SupportPolicy

    policy = SupportPolicy.load(stack, overlays, decisions, cabling)
    lab = Lab(devices_of(source))
    policy.decisions.require_devices(lab.devices)
    with own_new_folder(output, "rehearsal") as folder:
        assessment = rehearse(lab, folder, policy, show_progress=True, health=health, watch=watch)
    print_assessment(assessment, open_bundle(folder))
    show_paths(folder)
