"""Visits to a PowerScale or Kubernetes cluster, played from the parsers' samples."""

import json
from pathlib import Path

from sitesweep.collectors.platforms import platform_named
from sitesweep.collectors.read import pending
from sitesweep.collectors.readings import Reading
from sitesweep.evidence.visit import Visit
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.parsers.output import parse_output

SAMPLES = Path(__file__).parents[1] / "parsers" / "samples"


def sample(platform, name):
    return (SAMPLES / platform / f"{name}.txt").read_text(encoding="utf-8")


def answers(platform, *names):
    """Each sample's text, by its command."""
    goldens = {name: (SAMPLES / platform / f"{name}.json").read_text("utf-8") for name in names}
    return {json.loads(text)["command"]: sample(platform, name) for name, text in goldens.items()}


def visit(platform, answers, include=(), otherwise="permission denied\n"):
    """Send what a sweep would. An answer is its output, or (output, error stream, exit status)."""
    endpoint = Endpoint(name="cluster", host="192.0.2.250", platform=platform)
    result = Visit(endpoint=endpoint, platform=platform)
    while requests := pending(platform_named(platform).reads, result.readings, frozenset(include)):
        for request in requests:
            answer = answers.get(request.line, ("", otherwise, 1))
            out, err, status = (answer, "", 0) if isinstance(answer, str) else answer
            parsed = parse_output(request.command.parser, out.encode(), err.encode(), status)
            result.readings.add(
                Reading(
                    line=request.line,
                    command=request.command,
                    values=dict(request.values),
                    facts=parsed.facts,
                    problems=parsed.problems,
                    file=request.line,
                )
            )
    return result


def cited(value, answers):
    """The line that proves a value."""
    file, line = value.evidence[0]
    return answers[file].split("\n")[line - 1].strip()
