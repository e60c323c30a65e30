"""What a person reads has none of our inside words, and says what to do."""

import re
from functools import cache

import pytest

from sitesweep.evidence.bundle import open_bundle
from sitesweep.reports.heading import Heading
from sitesweep.reports.markdown_report import report_markdown
from sitesweep.reports.terminal.assessment import assessment_text
from sitesweep.rules.judge import SupportPolicy
from tests.support.lab import rehearsed

INSIDE = re.compile(
    r"\b(?:the row|stack row|pin(?:s|ned)?(?<!8-pin)|gaps?|mends?|sold_by|switch-nos|bfb|dts)\b"
    r"|Someone must|To settle|\{devices\}"
)


@cache
def judged(scenario):
    with open_bundle(rehearsed(scenario)) as bundle:
        return SupportPolicy.load().assess_bundle(bundle)


@pytest.mark.parametrize("scenario", ["ai-factory", "case-b", "bluefield-lab", "no-storage-login"])
def test_no_inside_word_and_second_hand_once(scenario):
    assessment = judged(scenario)
    for text in assessment_text(assessment), report_markdown(assessment, Heading()):
        prose = " ".join(re.sub(r"`[^`]*`|\[[a-z0-9-]+\]", "", text).split())
        assert INSIDE.findall(prose) == []
        assert prose.count("second-hand") == 1


def test_a_versions_remedy_names_the_device_and_the_step():
    remedies = {f.remedy for f in judged("bluefield-lab").findings if f.rule == "stack-drift"}
    assert {
        "Upgrade BlueField-3 firmware on bf02 from 32.41.1000 to 32.50.1002, "
        "or record that the customer stays on 32.41.1000.",
        "Power-cycle bf03: BlueField-3 firmware 32.50.1002 is flashed, and does not run yet.",
    } <= remedies
