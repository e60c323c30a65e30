"""Put the page together."""

from sitesweep.evidence.bundle import Bundle
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.rules.assessment import Assessment


def report_html(
    assessment: Assessment, bundle: Bundle | None, heading: Heading, bundle_url: str | None
) -> str:
    return render("site/page.html.j2", assessment=assessment)
