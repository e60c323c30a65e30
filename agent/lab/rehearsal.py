"""Sweep the lab as a customer's site is swept."""

import asyncio
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sitesweep.evidence.folders import writing_to
from sitesweep.evidence.visit import Visit
from sitesweep.jobs.publish import assess_written, publish
from sitesweep.lab.server import Lab
from sitesweep.rules.assessment import Assessment
from sitesweep.rules.judge import SupportPolicy
from sitesweep.sweep.run import Replay, collect


def rehearse(lab: Lab, folder: Path, policy: SupportPolicy, **choices: Any) -> Assessment:
    """Sweep the lab and judge it. Leaves a sealed bundle in `folder`."""
    visits = asyncio.run(_sweep(lab, folder, policy.catalog.version, choices))
    assessment = assess_written(folder, policy, visits)
    publish(folder, assessment)
    return assessment


async def _sweep(
    lab: Lab, folder: Path, catalog_version: str, choices: dict[str, Any]
) -> list[Visit]:
    with TemporaryDirectory(prefix="sitesweep-lab-") as scratch:
        async with lab:
            with writing_to(Path(scratch)):
                options = lab.sweep_options(Path(scratch))
            options = replace(options, environment=lab.variables, **choices)
            replay = Replay(any(device.from_unsealed for device in lab.devices.values()))
            return await collect(lab.endpoints, folder, options, catalog_version, replay=replay)
