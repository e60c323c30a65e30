"""Each planted fault is found on its subject, and nothing else fails.

SITESWEEP_PLANTED=200 runs that many sites of 8 to 64 hosts, in place of a few small ones.
"""

import os
import random

import pytest

from tests.support.bundles import devices_from, visits_of
from tests.support.synthetic.health import all_faults
from tests.support.synthetic.sick_sites import SickSite
from tests.support.thorough import share_of

SITES = int(os.environ.get("SITESWEEP_PLANTED", 0))


def judged(site, folder):
    return site.policy().assess_visits(visits_of(folder, devices_from(site.transcripts())))


def check(site, faults, folder):
    expected = site.plant(faults)
    failures = [each for each in judged(site, folder).findings if each.outcome == "fail"]

    def shows(finding, rule, device, part):
        parts = {(each.device, each.name) for each in finding.subjects}
        return finding.rule == rule and (
            (device, part) in parts if part else device in finding.devices
        )

    assert [each for each in expected if not any(shows(f, *each) for f in failures)] == []
    blamed = {(finding.rule, device) for finding in failures for device in finding.devices}
    assert blamed == {(each.rule, each.device) for each in expected}


def test_the_site_is_sound_and_all_of_it_is_checked(tmp_path):
    assessment = judged(SickSite(), tmp_path)
    assert [each.summary for each in assessment.findings if each.outcome != "pass"] == []
    # The back-end pair is OS10, for which we have few health reads.
    lacking = {device for each in assessment.not_checked for device in each.devices}
    assert not {"gpu01", "leaf03", "spine01"} & lacking


@pytest.mark.parametrize("fault", all_faults())
def test_one_fault(tmp_path, fault):
    check(SickSite(4), [all_faults()[fault]], tmp_path)


@pytest.mark.parametrize("seed", range(SITES or share_of(8)))
def test_up_to_five_faults(tmp_path, seed):
    chance, kinds = random.Random(seed), list(all_faults().values())
    faults = chance.choices(kinds, k=chance.randint(1, 5)) if kinds else []
    check(SickSite(chance.randint(8, 64 if SITES else 10), seed), faults, tmp_path)
