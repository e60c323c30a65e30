"""The entry point. Command files import their work late, so that `--help` is quick."""

import atexit
import gc
from importlib import import_module

import click

from sitesweep.cli.exits import guarded

COMMANDS = (
    "rehearse",
    "init",
    "plan",
    "sweep",
    "report",
    "check",
    "script",
    "import",
    "merge",
    "verify",
    "sign",
    "redact",
    "diff",
    "catalog",
    "parse",
    "lab",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "import_" if cmd_name == "import" else cmd_name
        command: click.Command = import_module(f"sitesweep.cli.{module}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with guarded():  # `--help` and `--version` print here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        # Facts live to the end, so the default's frequent collections find nothing to free.
        gc.set_threshold(50_000, 20)
        # And the system frees them faster than a last collection would.
        atexit.register(gc.freeze)
        with guarded():
            super().invoke(ctx)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="sitesweep", prog_name="sitesweep")
def main() -> None:
    """Read an AI Factory over SSH and Redfish, change nothing, and leave with proof.

    \b
    Example:
      sitesweep rehearse
      sitesweep sweep inventory.csv -o visit
    """
