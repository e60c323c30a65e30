import sys
from pathlib import Path

import click

from sitesweep.cli.options import PATH


@click.command("parse", short_help="Print the facts in one command's output.")
@click.argument("platform")
@click.argument("line", metavar="COMMAND")
@click.argument("file", type=PATH)
def command(platform: str, line: str, file: Path) -> None:
    """Print the facts and problems in FILE, the output of COMMAND, as JSON.

    FILE may be - for standard input. Exits 3 when there is a problem and no fact.

    \b
    Example:
      sitesweep parse cumulus "nv show system" leaf01.txt
    """
    import json

    from sitesweep.evidence.loose import parse_loose
    from sitesweep.inputs.files import LARGEST_FILE, read_bytes

    output = sys.stdin.buffer.read(LARGEST_FILE) if str(file) == "-" else read_bytes(file)
    result = parse_loose(platform, line, output)
    click.echo(json.dumps(result, indent=2))
    sys.exit(0 if result["facts"] else 3)
