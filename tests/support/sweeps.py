"""Sweep a lab in the test's own loop, and answer its questions as a person would."""

from dataclasses import dataclass, replace
from pathlib import Path

from sitesweep.evidence.bundle import open_bundle
from sitesweep.lab.server import Lab
from sitesweep.sweep.run import collect
from tests.support.lab import scenario_device


def switch(name="leaf", **headers):
    return scenario_device("leaf01", device=name, **headers)


def host(name="gpu", **headers):
    return scenario_device("gpu01", device=name, **headers)


def os10(name="backend", **headers):
    return scenario_device("backend01", device=name, **{"echo": "plain"} | headers)


@dataclass
class Swept:
    lab: Lab
    folder: Path
    visits: dict

    def tally(self, name):
        return self.lab.devices[name].tally

    @property
    def failures(self):
        return {name: visit.failure for name, visit in self.visits.items() if visit.failure}

    def facts(self, name):
        """By line, without the numbers of the lines that prove them."""
        return {
            reading.line: [fact.model_dump(exclude={"line", "lines"}) for fact in reading.facts]
            for reading in self.visits[name].readings
        }

    def problems(self, name):
        return {r.line: r.problems[0].reason for r in self.visits[name].readings if r.problems}

    def said(self, name):
        """Every reason that a report could give for this device."""
        return " | ".join([self.visits[name].failure or "", *self.problems(name).values()])


async def sweep_lab(lab, tmp_path, *, endpoints=None, resume=False, **choices):
    """Also checks that `report` would see just what the sweep returned."""
    folder = tmp_path / "bundle"
    options = replace(lab.sweep_options(tmp_path), **choices)
    visits = await collect(endpoints or lab.endpoints, folder, options, "test", resume)
    assert [_plain(v) for v in visits] == [_plain(v) for v in open_bundle(folder).visits()]
    return Swept(lab, folder, {visit.endpoint.name: visit for visit in visits})


async def sweep(devices, tmp_path, **choices):
    async with Lab(devices) as lab:
        return await sweep_lab(lab, tmp_path, **choices)


def _plain(visit):
    return replace(visit, readings=list(visit.readings))
