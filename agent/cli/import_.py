import sys
from pathlib import Path

import click

from sitesweep.cli.messages import show_paths
from sitesweep.cli.options import PATH, device_option, judging_options


@click.command("import", short_help="Make a bundle from logs or support archives.")
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@click.option("-o", "--output", type=PATH, required=True, metavar="DIR", help="A new folder.")
@click.option("--platform", metavar="P", help="The platform, where the text does not say.")
@device_option
@click.option("--exit-zero", is_flag=True, help="Exit 0 whatever the findings.")
@judging_options
def command(
    files: tuple[Path, ...],
    output: Path,
    platform: str | None,
    device: str | None,
    exit_zero: bool,
    stack: str | None,
    overlays: tuple[Path, ...],
    decisions: Path | None,
) -> None:
    """Make a bundle from transcripts, terminal logs, mail pastes or support archives.

    An archive is a sos report, an nvidia-bug-report, a must-gather, the Network Operator's
    sosreport or a `kubectl cluster-info dump`: packed or as a folder, and many at once.
    The output of nccl-tests, ib_write_bw and `dcgmi diag` is read too, for an acceptance.
    Commands that sitesweep does not read are listed, and their output is not stored.
    Exits as a sweep does. `merge` joins the bundle to a sweep's.

    \b
    Example:
      sitesweep import putty.log --device powerscale -o storage
      sitesweep import sosreport-*.tar.xz must-gather/ -o case
      sitesweep import nccl.log dcgm-gpu*.log -o tests
      sitesweep merge visit storage -o whole
    """
    from sitesweep.evidence.bundle import open_bundle
    from sitesweep.evidence.folders import all_or_nothing
    from sitesweep.evidence.reading import is_test
    from sitesweep.evidence.supplied.importing import read_supplied, write_supplied
    from sitesweep.inputs.text import printable
    from sitesweep.jobs.publish import assess_written, publish
    from sitesweep.reports.acceptance.measurements import tests_in_short
    from sitesweep.reports.terminal.assessment import print_assessment
    from sitesweep.rules.judge import SupportPolicy

    policy = SupportPolicy.load(stack, overlays, decisions)
    imported = read_supplied(
        files, platform, device, tell=lambda line: click.echo(printable(line), err=True)
    )
    with all_or_nothing(output) as folder:
        write_supplied(imported, folder, policy.catalog.version)
        assessment = assess_written(folder, policy)
        publish(folder, assessment)
    captures = [(e.platform, capture) for e, each in imported.items() for capture in each]
    if all(is_test(platform, capture.line) for platform, capture in captures):
        for line in tests_in_short(assessment):
            click.echo(printable(line))
        click.echo(f"\nNext, join them to the sweep: sitesweep merge SWEEP {folder} -o NEW")
    else:
        print_assessment(assessment, open_bundle(folder))
    show_paths(folder)
    sys.exit(0 if exit_zero else assessment.exit_status)
