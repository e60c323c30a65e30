"""One command's output, parsed outside any bundle."""

from dataclasses import asdict
from typing import Any

from sitesweep.collectors.platforms import NAMES, identify, platform_named
from sitesweep.evidence.text_limits import line_count, refuse_past_limit
from sitesweep.inputs.errors import InputError, suggestion
from sitesweep.inputs.files import as_utf8
from sitesweep.parsers.output import parse_output


def parse_loose(platform: str, line: str, output: bytes) -> dict[str, list[dict[str, Any]]]:
    if platform not in NAMES:
        raise InputError(f"unknown platform '{platform}': {suggestion(platform, NAMES)}")
    identified = identify(platform, line)
    if identified is None or identified.command.parser is None:
        known = (c.example().line for c in platform_named(platform).commands if c.parser)
        raise InputError(f"no {platform} parser reads '{line}': {suggestion(line, known)}")
    output = as_utf8(output)
    refuse_past_limit(f"the output of '{line}'", line_count(output), "lines")
    parsed = identified.as_asked(parse_output(identified.command.parser, output), output)
    return {
        "facts": [
            {"fact": type(fact).__name__, **fact.model_dump(mode="json", exclude_none=True)}
            for fact in parsed.facts
        ],
        "problems": [asdict(problem) for problem in parsed.problems],
    }
