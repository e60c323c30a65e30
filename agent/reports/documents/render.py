"""Renders a document's Markdown template with numbered references, and its HTML from that."""

from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from sitesweep.reports import provenance
from sitesweep.reports.documents.citing import Citing
from sitesweep.reports.documents.intake import intake_context
from sitesweep.reports.documents.note import note_context
from sitesweep.reports.documents.qualification import qualification_context
from sitesweep.reports.documents.runbook import runbook_context
from sitesweep.reports.environment import render
from sitesweep.reports.heading import Heading
from sitesweep.rules.assessment import Assessment

_DOCUMENTS: dict[str, tuple[str, Callable[[Assessment], dict[str, Any]]]] = {
    "note": ("Design note: AI fabric and PowerScale back end", note_context),
    "intake": ("Kubernetes escalation intake", intake_context),
    "qualification": ("Qualification plan for a network card", qualification_context),
    "upgrade": ("Upgrade runbook", runbook_context),
}


def render_document(form: str, assessment: Assessment, heading: Heading, as_html: bool) -> str:
    title, context = _DOCUMENTS[form]
    markdown = render(
        f"documents/{form}.md.j2",
        title=title,
        heading=heading,
        labelled=provenance.title_block(assessment, heading),
        catalog=assessment.catalog,
        stack=assessment.stack,
        citing=Citing(assessment.catalog),
        closing=_closing(form, assessment),
        **{"notices": assessment.notices} | context(assessment),
    )
    return page_of(markdown, title, form) if as_html else markdown


def page_of(markdown: str, title: str, form: str) -> str:
    """A Markdown document as a page of HTML. `form` is its class in the style sheet."""
    body = (
        MarkdownIt("commonmark", {"html": False}).enable("table").disable("image").render(markdown)
    )
    return render("documents/page.html.j2", title=title, form=form, body=Markup(body))


def _closing(form: str, assessment: Assessment) -> list[str]:
    """The small print under the sources. The intake does not use the validated stack."""
    catalog = assessment.catalog
    stack = [
        f"The validated stack used here is {provenance.dated_stack(assessment)}.",
        *assessment.about_stack,
        provenance.stack_caveat(assessment),
    ]
    overlays = f", with the overlays {', '.join(catalog.overlays)}" if catalog.overlays else ""
    lines = [
        provenance.SECOND_HAND,
        *(stack if form != "intake" else ()),
        provenance.routing_caveat(catalog) if form != "note" else "",
        provenance.VENDORS_WORD,
        f"Written by sitesweep from catalog {catalog.version}{overlays}.",
    ]
    return [line for line in lines if line]
