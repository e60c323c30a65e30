"""Write an assessment in the form that was asked for."""

import sys
from pathlib import Path

from sitesweep.evidence.bundle import Bundle
from sitesweep.reports.heading import Heading
from sitesweep.reports.html.page import report_html
from sitesweep.reports.json_report import report_json
from sitesweep.reports.terminal import print_assessment
from sitesweep.rules.assessment import Assessment


def emit(
    assessment: Assessment,
    form: str | None,
    output: Path | None,
    bundle: Bundle | None,
    heading: Heading,
    template: Path | None = None,
) -> None:
    if form in (None, "table"):
        print_assessment(assessment)
        return
    if form == "json":
        text = report_json(assessment)
    else:
        text = report_html(assessment, bundle, heading, None)
    if output:
        output.write_bytes(text.encode())
    else:
        sys.stdout.write(text)
