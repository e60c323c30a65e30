"""Switch visits made of the parsers' synthetic samples, by walking a platform's Reads."""

import json
from pathlib import Path

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms import platform_named
from sitesweep.collectors.read import pending
from sitesweep.collectors.readings import Reading, parse_capture
from sitesweep.evidence.visit import Visit
from sitesweep.inventory.endpoint import Endpoint

SAMPLES = Path(__file__).parents[1] / "parsers" / "samples"


def sample(name):
    return (SAMPLES / f"{name}.txt").read_text(encoding="utf-8")


def answers(platform, *names):
    """The text of these samples, by their command."""
    goldens = {name: (SAMPLES / platform / f"{name}.json").read_text("utf-8") for name in names}
    return {json.loads(text)["command"]: sample(f"{platform}/{n}") for n, text in goldens.items()}


def answered(line, known, refusal="bash: {tool}: command not found\n"):
    if line in known:
        return Capture(line=line, stdout=known[line].encode(), exit_status=0)
    return Capture(line=line, stderr=refusal.format(tool=line.split()[0]).encode(), exit_status=1)


def visited(platform, known):
    """Each reading's evidence file is named after its command."""
    visit = Visit(endpoint=Endpoint(name="sw1", host="192.0.2.1"), platform=platform)
    while requests := pending(platform_named(platform).reads, visit.readings):
        for request in requests:
            parsed = parse_capture(request.command, answered(request.line, known))
            visit.readings.add(
                Reading(
                    line=request.line,
                    command=request.command,
                    values={},
                    facts=parsed.facts,
                    problems=parsed.problems,
                    file=request.line,
                )
            )
    return visit
