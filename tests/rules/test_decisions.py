import pytest

from sitesweep.inputs.errors import InputError
from tests.support.sites import checked, finding

UPGRADED = """
switches: [{name: be, model: SN5600, count: 2, nos: NOS}]
clusters:
  - {name: data, nodes: [{model: F910, front_end: 200, back_end: 200}], back_end_switches: be}
"""
DECISION = """decisions:
  - rule: backend-nos-pin
    devices: [be]
    version: 5.18.1
    pin: 5.9.1
    role: powerscale-backend
    accepted_by: Head of storage
    date: 2026-10-01
"""


def test_an_accepted_finding_stays_and_no_longer_sets_the_exit_status():
    proposal = UPGRADED.replace("NOS", "5.18.1")
    assert checked(proposal).exit_status == 1
    assessment = checked(proposal, decisions=DECISION)
    kept = finding(assessment, "backend-nos-pin")
    assert (kept.outcome, kept.accepted.by) == ("fail", "Head of storage")
    assert [(row.status, row.accepted) for row in assessment.versions] == [("newer", True)]
    assert assessment.exit_status == 0


def test_a_decision_lapses_when_the_version_changes():
    assessment = checked(UPGRADED.replace("NOS", "5.19.0"), decisions=DECISION)
    assert finding(assessment, "backend-nos-pin").accepted is None
    assert "has lapsed for be" in assessment.notices[0]
    assert assessment.exit_status == 1


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("backend-nos-pin", "backend-isolation", "line 2: only an unqualified finding can be"),
        ("backend-nos-pin", "backend-nos-pim", "line 2: unknown rule .* 'backend-nos-pin'"),
        ("[be]", "[bee]", "line 3: unknown device 'bee': did you mean 'be'"),
        ("    pin: 5.9.1\n", "", "line 2: 'pin' is missing"),
        (
            "accepted_by",
            "acepted_by",
            "line 7: unknown key 'acepted_by': did you mean 'accepted_by'",
        ),
        ("2026-10-01", "01/10/2026", "line 8: date must be a date like"),
    ],
)
def test_bad_decisions(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        checked(UPGRADED.replace("NOS", "5.18.1"), decisions=DECISION.replace(old, new))


def test_the_file_may_be_a_bare_list():
    proposal, bare = UPGRADED.replace("NOS", "5.18.1"), DECISION.removeprefix("decisions:\n")
    assert checked(proposal, decisions=bare).exit_status == 0
    with pytest.raises(InputError, match="line 2: unknown device 'bee'"):
        checked(proposal, decisions=bare.replace("[be]", "[bee]"))
