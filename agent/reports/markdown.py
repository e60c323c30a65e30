"""The Markdown form, for a ticket."""

from sitesweep.reports.digest import Digest
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.reports.provenance import basis, cite, row_title
from sitesweep.rules.assessment import Assessment


def report_markdown(assessment: Assessment, heading: Heading) -> str:
    return render(
        "site/ticket.md.j2",
        digest=Digest(assessment),
        assessment=assessment,
        heading=heading,
        row_title=row_title(assessment),
        row_source=cite(assessment.catalog, assessment.stack),
        basis=basis(assessment),
    )
