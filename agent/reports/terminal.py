"""The assessment in a terminal."""

from sitesweep.inputs.printable import printable
from sitesweep.rules.assessment import Assessment


def print_assessment(assessment: Assessment) -> None:
    for row in assessment.versions:
        print(printable(f"{row.status} {row.device} {row.component} {row.found} {row.expected}"))
    for finding in assessment.findings:
        print(printable(f"{finding.outcome} {finding.rule} {finding.summary}"))
