"""Write an acceptance record as Markdown, or as one HTML page with its plots."""

import re

from sitesweep.inputs.groups import grouped
from sitesweep.reports import provenance
from sitesweep.reports.acceptance.record import AcceptanceRecord
from sitesweep.reports.documents.citing import Citing
from sitesweep.reports.documents.render import page_of
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.reports.tables.hardware import gpu_cell
from sitesweep.reports.tables.table import cell
from sitesweep.reports.wording import card_model
from sitesweep.rules.health.runs import message_size

_TITLE = "Site acceptance record"
# Only the template can write a fence: in a device's text, backticks are escaped.
_PLOT = re.compile(r'<pre><code class="language-plot">(\d+)\n</code></pre>')
# These have a layout of their own.
_SECTION = re.compile(r"<h2>(Bandwidth|Checks|Signatures)</h2>.*?(?=<h2>|<hr />)", re.DOTALL)


def acceptance_document(record: AcceptanceRecord, heading: Heading, as_html: bool) -> str:
    assessment, plots = record.assessment, list(record.tests.plots)
    markdown = render(
        "documents/acceptance.md.j2",
        title=_TITLE,
        labelled=provenance.title_block(assessment, heading),
        notices=assessment.notices,
        citing=Citing(assessment.catalog),
        closing=provenance.basis(assessment),
        ids=[check.rule for check in record.checks if check.state == "fail"],
        record=record,
        heading=heading,
        plots=plots,
        as_html=as_html,
        cell=cell,
        gpu_cell=gpu_cell,
        cards_by_model=lambda server: grouped(server.cards, lambda c: card_model(c, "not read")),
        message_size=message_size,
    )
    if not as_html:
        return markdown
    page = _PLOT.sub(
        lambda mark: render("documents/plot.html.j2", plot=plots[int(mark[1])]),
        page_of(markdown, _TITLE, "acceptance"),
    )
    return _SECTION.sub(lambda own: f'<section class="{own[1].lower()}">{own[0]}</section>', page)
