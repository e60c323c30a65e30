"""The last step of every command that makes a bundle."""

from pathlib import Path

from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.seal import seal
from sitesweep.reports.discovered import discovered_csv
from sitesweep.reports.heading import Heading
from sitesweep.reports.html.page import report_html
from sitesweep.reports.json_report import report_json
from sitesweep.rules.assessment import Assessment


def publish(folder: Path, assessment: Assessment) -> Path:
    """Write the reports into a bundle's folder, and seal it. Returns the zip."""
    (folder / "report.json").write_bytes(report_json(assessment).encode())
    page = report_html(assessment, open_bundle(folder), Heading(), bundle_url="")
    (folder / "report.html").write_bytes(page.encode())
    discovered = folder / "discovered.csv"
    if assessment.site.discovered:
        discovered.write_bytes(discovered_csv(assessment.site))
    else:
        # A resumed sweep may since have read what an earlier one only saw.
        discovered.unlink(missing_ok=True)
    return seal(folder)
