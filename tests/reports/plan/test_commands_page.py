import os

from sitesweep.reports.plan.markdown import commands_page
from tests.support.needs import ROOT

PAGE = ROOT / "docs" / "commands.md"


def test_the_page_of_commands_follows_the_declarations():
    if os.environ.get("SITESWEEP_REGOLD"):
        PAGE.write_bytes(commands_page().encode())
    stale = "docs/commands.md is stale: run this test with SITESWEEP_REGOLD=1"
    assert PAGE.read_text(encoding="utf-8") == commands_page(), stale
