"""Each document has one Markdown template. Its HTML is made from that."""

from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from sitesweep.reports import provenance
from sitesweep.reports.documents.citing import Citing
from sitesweep.reports.documents.intake import intake_context
from sitesweep.reports.documents.note import note_context
from sitesweep.reports.documents.qualification import qualification_context
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.rules.assessment import Assessment

_DOCUMENTS: dict[str, tuple[str, Callable[[Assessment], dict[str, Any]]]] = {
    "note": ("Design note: AI fabric and PowerScale back end", note_context),
    "intake": ("Kubernetes escalation intake", intake_context),
    "qualification": ("Adapter qualification: scoping and plan", qualification_context),
}


def render_document(form: str, assessment: Assessment, heading: Heading, as_html: bool) -> str:
    title, context = _DOCUMENTS[form]
    markdown = render(
        f"documents/{form}.md.j2",
        title=title,
        heading=heading,
        notices=assessment.notices,
        catalog=assessment.catalog,
        stack=assessment.stack,
        citing=Citing(assessment.catalog),
        basis=provenance.basis(assessment),
        **context(assessment),
    )
    if not as_html:
        return markdown
    body = (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(markdown)
    )
    return render("documents/page.html.j2", title=title, form=form, body=Markup(body))
