"""Every parser against its synthetic samples: as they are, cut, indented and padded.

A sample is samples/<platform>/<name>.txt. Beside it, <name>.json names its command and holds
the golden result. SITESWEEP_REGOLD=1 writes the results again, for you to review.
"""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesweep.collectors.platforms import NAMES, identify, platform_named
from sitesweep.evidence.loose import parse_loose

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*/*.txt"))
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda p: f"{p.parent.name}/{p.stem}")

BANNER = b"Authorised use only. Activity on this system is logged.\n\n"
NOISE = b"bash: warning: setlocale: LC_ALL: cannot change locale (en_GB.UTF-8) \xff\xfe\n"


def golden(sample):
    return json.loads(sample.with_suffix(".json").read_text(encoding="utf-8"))


def parse(sample, output):
    return parse_loose(sample.parent.name, golden(sample)["command"], output)


def values(result):
    return [{k: v for k, v in f.items() if k not in ("line", "lines")} for f in result["facts"]]


def is_part_of(part, whole):
    """A cut may lose fields and members, never change one."""
    if isinstance(part, dict) and isinstance(whole, dict):
        return all(key in whole and is_part_of(part[key], whole[key]) for key in part)
    if isinstance(part, list) and isinstance(whole, list):
        return all(any(is_part_of(member, other) for other in whole) for member in part)
    return part == whole


@each_sample
def test_sample_gives_its_golden_result(sample):
    result = {"command": golden(sample)["command"], **parse(sample, sample.read_bytes())}
    if os.environ.get("SITESWEEP_REGOLD"):
        sample.with_suffix(".json").write_text(json.dumps(result, indent=1) + "\n", "utf-8")
    assert result == golden(sample)


@pytest.mark.parametrize("platform", NAMES)
def test_every_command_has_a_sample_with_facts(platform):
    sampled = {
        identify(platform, golden(sample)["command"]).command
        for sample in SAMPLES
        if sample.parent.name == platform and golden(sample)["facts"]
    }
    declared = platform_named(platform)
    commands = (*declared.commands, *declared.read_only)
    assert [c.line for c in commands if c.parser and c not in sampled] == []


@pytest.mark.parametrize("platform", NAMES)
def test_other_text_is_a_named_problem(platform):
    for command in platform_named(platform).commands:
        if command.parser:
            result = parse_loose(platform, command.example().line, b"?? what is this ??\n")
            assert result["problems"], command.line
            assert not result["facts"], command.line


@each_sample
@given(data=st.data())
def test_a_cut_sample_gives_no_wrong_value(sample, data):
    output = sample.read_bytes()
    kept = output[: data.draw(st.integers(1, max(1, len(output))))]
    cut = parse(sample, kept)
    assert cut["facts"] or cut["problems"]
    if not kept.rpartition(b"\n")[2].strip():
        # A table cut at the end of its header is, byte for byte, an empty table.
        cut["facts"] = [fact for fact in cut["facts"] if fact["fact"] != "NoneFound"]
    assert is_part_of(values(cut), values(golden(sample)))


@each_sample
@given(
    before=st.sampled_from([b"", BANNER, NOISE]),
    indent=st.integers(0, 6),
    padding=st.integers(0, 3),
    end=st.sampled_from([b"\n", b"\r\n"]),
    colour=st.booleans(),
)
def test_noise_changes_no_fact(sample, before, indent, padding, end, colour):
    on, off = (b"\x1b[1;32m", b"\x1b[0m") if colour else (b"", b"")
    lines = sample.read_bytes().splitlines()
    body = b"".join(on + b" " * indent + line + off + b" " * padding + end for line in lines)
    assert values(parse(sample, (before if body else b"") + body)) == values(golden(sample))
