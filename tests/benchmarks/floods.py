"""How much memory 32 flooding devices add to a sweep: `python -m tests.benchmarks.floods`."""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.cli import environment
from tests.support.lab import running_lab
from tests.support.sweeps import switch

DEVICES = 32
# Linux only. A child's ru_maxrss starts from its parent's, which would hide the growth.
MEASURED = """
import atexit, sys
from sitesweep.cli.main import main
atexit.register(lambda: sys.stderr.write(open("/proc/self/status").read()))
main()
"""


def peak_mb(**headers):
    """The peak resident memory of a whole sweep in its own process, and its count of floods."""
    devices = [switch(f"leaf{number}", **headers) for number in range(DEVICES)]
    with running_lab(devices) as lab, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        known = lab.write_known_hosts(folder / "known_hosts")
        words = ["sweep", lab.write_inventory(folder), "--known-hosts", known, "-o", folder / "out"]
        process = subprocess.run(
            [sys.executable, "-c", MEASURED, *words, "--command-timeout", "600"],
            env=environment(HOME=folder, SITESWEEP_PASSWORD=lab.password),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        journal = map(json.loads, (folder / "out" / "journal.jsonl").read_text().splitlines())
        floods = sum(entry.get("outcome") == "too-large" for entry in journal)
    return int(re.search(r"VmHWM:\s*(\d+)", process.stderr)[1]) / 1024, floods


def main():
    for transport in sys.argv[1:] or ("asyncssh", "paramiko"):
        calm, _ = peak_mb(transport=transport)
        flooded, floods = peak_mb(transport=transport, fault="flood on bridge")
        added = flooded - calm
        print(f"{transport}: {floods} floods add {added:.0f} MB ({calm:.0f} to {flooded:.0f})")


if __name__ == "__main__":
    main()
