"""The report as Markdown, to paste into a ticket."""

from datetime import date

from sitesweep.reports import provenance
from sitesweep.reports.digest import Digest
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.reports.not_checked import Causes
from sitesweep.rules.assessment import Assessment


def report_markdown(assessment: Assessment, heading: Heading) -> str:
    return render(
        "site/ticket.md.j2",
        digest=Digest(assessment),
        assessment=assessment,
        heading=heading,
        causes=Causes(assessment).all,
        provenance=provenance,
        today=date.today(),
    )
