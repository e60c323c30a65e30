"""Measure sitesweep against its targets and against other tools: `make benchmark`."""

import argparse
import csv
import json
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from tests.benchmarks.lab_process import lab_process
from tests.benchmarks.timing import medians, timed

SITESWEEP = Path(sys.executable).with_name("sitesweep")
CONTENDERS = Path(__file__).with_name("contenders.py")
JUDGED = (0, 1, 3)
FIRMWARE_TOOLS = "5 on mlxfwmanager, 5 on mlxconfig"
REAL_DELAYS = {"cumulus": "0.3", "linux": f"0.2, {FIRMWARE_TOOLS}", "idrac": "10"}
QUICK = {"linux": "0.2"}


class Site:
    def __init__(self, folder):
        self.folder, self._visits = folder, count()

    def sweep(self, *options):
        # A new folder each time: ext4 is slow to make files just after many were deleted.
        self.bundle = self.folder / f"visit-{next(self._visits)}"
        access = (self.folder / "inventory.csv", "--known-hosts", self.folder / "known_hosts")
        cost = self._timed(SITESWEEP, "sweep", *access, "-o", self.bundle, *options)
        devices = json.loads((self.bundle / "report.json").read_bytes())["devices"]
        assert {device["status"] for device in devices} == {"read"}, "not every device was read"
        return cost

    def report(self):
        return self._timed(SITESWEEP, "report", self.bundle)

    def contender(self, name):
        """Sends each device the lines that the last sweep sent it."""
        with (self.folder / "inventory.csv").open() as file:
            jobs = {
                r["name"]: r | {"port": int(r["port"]), "lines": []} for r in csv.DictReader(file)
            }
        for entry in map(json.loads, (self.bundle / "journal.jsonl").read_bytes().splitlines()):
            if entry.get("sent"):
                jobs[entry["device"]]["lines"].append(entry["sent"])
        (path := self.folder / "jobs.json").write_text(json.dumps(list(jobs.values())))
        return timed(sys.executable, CONTENDERS, name, path, home=self.folder)

    def _timed(self, *command):
        return timed(*command, home=self.folder, statuses=JUDGED)


@contextmanager
def site(**devices):
    with tempfile.TemporaryDirectory() as folder, lab_process(folder, **devices):
        print(devices, file=sys.stderr, flush=True)
        yield Site(Path(folder))


def row(case, ours, theirs, most, unit="s", digits=1):
    ratio = ours / theirs
    figures = f"{ours:.{digits}f} {unit} | {theirs:.{digits}f} {unit} | {ratio:.2f}"
    return f"| {case} | {figures} | {most:.3g} | {'yes' if ratio <= most else '**no**'} |"


def real_delays(runs):
    with site(hosts=112, idracs=112, switches=32, delays=REAL_DELAYS) as lab:
        cost = medians(runs, all=lab.sweep, alone=partial(lab.sweep, "--only", "gpu0001-idrac"))
    case = "256 devices with real delays, against the slowest alone"
    yield row(case, cost["all"].seconds, cost["alone"].seconds, 1.2)


def hosts(runs):
    with site(hosts=256, delays=QUICK) as lab:
        others = {
            name: partial(lab.contender, name) for name in ("bare_asyncssh", "nornir_paramiko")
        }
        ours, bare, nornir, report = medians(
            runs, ours=lab.sweep, **others, report=lab.report
        ).values()
    yield row("256 hosts, against Nornir with paramiko", ours.seconds, nornir.seconds, 1)
    yield row("256 hosts, against a bare asyncssh loop", ours.seconds, bare.seconds, 1.5)
    yield row("the same, CPU", ours.cpu_seconds, bare.cpu_seconds, 1.75)
    yield row("`report` on the 256 hosts, against their sweep", report.seconds, ours.seconds, 1 / 3)


def ansible(runs):
    with site(hosts=64, delays=QUICK) as lab:
        ours, theirs = medians(
            runs, ours=lab.sweep, raw=partial(lab.contender, "ansible_raw")
        ).values()
    yield row("64 hosts, against Ansible's `raw`", ours.seconds, theirs.seconds, 1)


def scale(runs):
    costs = []
    for size in (200, 2000):
        with site(hosts=size, delays=QUICK) as lab:
            costs += medians(runs, ours=lab.sweep).values()
    yield row("2,000 hosts, against 200", costs[1].seconds, costs[0].seconds, 11)
    yield row("2,000 hosts, peak memory against its limit", costs[1].megabytes, 600, 1, "MB", 0)


def help_(runs):
    run = partial(partial, timed, home=tempfile.gettempdir())
    ours, click = medians(
        runs * 10, ours=run(SITESWEEP, "--help"), click=run(sys.executable, "-c", "import click")
    ).values()
    yield row(
        "`--help`, against `import click`", ours.seconds * 1000, click.seconds * 1000, 2, "ms", 0
    )


CASES = {case.__name__.rstrip("_"): case for case in (real_delays, hosts, ansible, scale, help_)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES)
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    rows = [line for name in arguments.case or CASES for line in CASES[name](arguments.runs)]
    print("| case | sitesweep | against | ratio | target | holds |\n|---|---|---|---|---|---|")
    print(*rows, sep="\n")
