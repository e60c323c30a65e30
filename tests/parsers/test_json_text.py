import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.json_text import Lenient, read_json

PORTS = """\
{
  "ports": [
    {"name": "a", "mtu": 9000},
    {
      "name": "b]},\\"",
      "mtu":
        "jumbo"
    }
  ]
}
"""


class Port(Lenient):
    mtu: int


@pytest.mark.parametrize(
    "before",
    ["", "Authorised use only\n", "[sudo] password for fae:\n[ OK ] up\n", '{"level": "warn"}\n'],
)
@pytest.mark.parametrize("after", ["", "fae@host:~$ ", "[1] Done\n"])
def test_noise_around_the_value_moves_only_its_lines(before, after):
    root = read_json(before + PORTS + after)
    assert root.value == json.loads(PORTS)
    assert root.at("ports", 1, "mtu").line == 6 + before.count("\n")


def test_a_missing_part_is_empty_and_has_its_parents_line():
    part = read_json(PORTS).at("ports", 1, "link", 3, "state")
    assert (bool(part), part.text, list(part), list(part.members())) == (False, None, [], [])
    assert part.line == 4


def test_a_part_that_does_not_fit_its_model_is_a_problem_at_the_fields_line():
    good, bad = (port.read(Port) for port in read_json(PORTS)["ports"])
    assert good == Port(mtu=9000)
    assert (bad.line, "mtu" in bad.reason) == (6, True)


def test_no_cut_gives_a_value():
    for length in range(1, len(PORTS) - 1):
        assert read_json(PORTS[:length] + "\n").kind is Trouble.CUT_SHORT
    assert read_json(PORTS.split("\n", 2)[2]).reason == "the JSON lacks its start"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("error: no such thing\n", "no JSON in the output: error: no such thing"),
        ('{"a":' * 200_000, "nested too deeply"),
        ('{"a": ' + "9" * 9000 + "}", "too long"),
        ('{"a": 1\nlogout\nbye\n', "cut short or damaged"),
    ],
    ids=["absent", "deep", "long number", "damaged"],
)
def test_what_cannot_be_read_is_a_problem(text, reason):
    problem = read_json(text)
    assert isinstance(problem, Problem)
    assert reason in problem.reason


def test_half_a_surrogate_pair_is_replaced():
    assert read_json('{"name": "a\\ud800"}')["name"].text == "a\ufffd"


WORDS = st.text('ab"\\{}[],: \n', max_size=4)
VALUES = st.recursive(
    st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner)
)


@given(st.dictionaries(WORDS, VALUES))
def test_every_key_is_on_its_line(value):
    text = json.dumps(value, indent=2)
    lines = text.split("\n")
    waiting = [read_json(text)]
    while waiting:
        part = waiting.pop()
        waiting.extend(part)
        for key, member in part.members():
            assert lines[member.line - 1].lstrip().startswith(json.dumps(key) + ":")
            waiting.append(member)
