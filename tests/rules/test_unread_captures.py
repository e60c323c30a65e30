"""Reading less can only make us less sure."""

from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesweep.evidence.bundle import open_bundle
from sitesweep.rules.judge import SupportPolicy
from tests.support.bundles import without
from tests.support.lab import rehearsed
from tests.support.thorough import share_of, some

SCENARIOS = [
    "ai-factory",
    "case-a",
    "case-b",
    "case-c",
    "case-d",
    "bluefield-lab",
    "kubernetes-escalation",
    "no-storage-login",
]


@cache
def swept(scenario):
    with open_bundle(rehearsed(scenario)) as bundle:
        visits = bundle.visits()
    # With its service tag unread, an iDRAC stands alone. It is still the same server.
    devices = SupportPolicy.load().assess_visits(visits).devices
    box = {device.name: device.part_of or device.name for device in devices}

    def verdicts(visits):
        # Which row is closest depends on what was read, so the row is held still.
        judged = SupportPolicy.load("newest").assess_visits(visits)
        found = {(f.rule, f.outcome, box[name]) for f in judged.findings for name in f.devices}
        found |= {(n.rule, "unknown", box[name]) for n in judged.not_checked for name in n.devices}
        return {(r, o, d) for r, o, d in found if o != "pass" or (r, "unknown", d) not in found}

    return visits, verdicts(visits), verdicts


def assert_only_less_sure(before, after):
    assert {verdict for verdict in after - before if verdict[1] != "unknown"} == set()
    for rule, outcome, device in before - after:
        assert outcome != "fail" or (rule, "unknown", device) in after, (rule, device)


@pytest.mark.parametrize("scenario", SCENARIOS)
@settings(max_examples=share_of(40))
@given(random=st.randoms(use_true_random=True), share=st.sampled_from([0.02, 0.1, 0.3, 0.7]))
def test_any_captures_unread(scenario, random, share):
    visits, before, verdicts = swept(scenario)
    assert_only_less_sure(before, verdicts(without(visits, lambda *_: random.random() < share)))


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_any_device_or_any_command_unread(scenario):
    visits, before, verdicts = swept(scenario)
    lost = [*visits, *dict.fromkeys(r.command for visit in visits for r in visit.readings)]
    for one in some(lost, scenario):
        after = verdicts(without(visits, lambda v, r, one=one: one is v or one is r.command))
        assert_only_less_sure(before, after)


@pytest.mark.parametrize(
    "lost", [("mlxfwmanager", "ip "), ("mlxfwmanager", "ip ", "lspci", "devlink", "ethtool")]
)
def test_a_bluefield_with_no_known_ports_is_neither_missing_nor_a_dead_rail(lost):
    visits, before, verdicts = swept("case-d")
    assert_only_less_sure(before, verdicts(without(visits, lambda _, r: r.line.startswith(lost))))
