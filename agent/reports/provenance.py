"""What a judgement rests on, and how far that goes. Every document says it in these words."""

from datetime import date

from sitesweep.catalog.citation import cite
from sitesweep.catalog.entries import stack_title
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import counted, listing
from sitesweep.reports.heading import Heading
from sitesweep.reports.wording import moment, month_name
from sitesweep.rules.assessment import Assessment

VENDORS_WORD = "Only a vendor can call a site supported."
SECOND_HAND = (
    "Most vendor facts are second-hand: they come from published summaries. "
    "Check them against the named documents."
)


def stack_age(assessment: Assessment) -> int | None:
    """The stack's age in months at the last capture. None for a quote: we read no clock."""
    as_of = assessment.site.as_of
    return assessment.stack.age_in_months(as_of.date()) if as_of else None


def dated_stack(assessment: Assessment) -> str:
    """The stack's title: `Spectrum-X 2.3.1 (September 2026, 3 months before the site was read)`."""
    age = stack_age(assessment)
    when = month_name(assessment.stack.month)
    if age is not None and age < 0:
        when += ", after the site was read"
    elif age:
        when += f", {counted(age, 'month')} before the site was read"
    return f"{assessment.stack.title} ({when})"


def read_on(assessment: Assessment) -> str | None:
    """When the site was last read. None for a quote."""
    return moment(assessment.site.as_of) if assessment.site.as_of else None


def title_block(assessment: Assessment, heading: Heading) -> list[tuple[str, str]]:
    """The labels and texts under a document's title: the heading's, then the dates."""
    dates = {"Date": date.today().isoformat(), "Site read": read_on(assessment)}
    return [*heading.labelled, *((label, text) for label, text in dates.items() if text)]


def stack_caveat(assessment: Assessment) -> str:
    """What we do not know of NVIDIA's validated stacks."""
    row, catalog, said = assessment.stack, assessment.catalog, []
    if row.published_components and row.published_components > len(row.named):
        known = f"{len(row.named)} of its {row.published_components} components"
        said.append(f"Of {row.title}, we know the versions of {known}.")
    later = [n for n in catalog.later_stacks if not any(r.startswith(n) for r in catalog.stacks)]
    if later:
        said.append(
            f"The versions of the newer {listing(map(stack_title, later))} are not confirmed; "
            "an overlay (--catalog) can add them."
        )
    elif row == catalog.newest_first[0]:
        said.append("A newer validated stack may exist.")
    return " ".join(said)


def routing_caveat(catalog: Catalog) -> str:
    stated = [owner.path for owner in catalog.owners.values() if owner.vendor_statement]
    but = f", except where a vendor states it ({'; '.join(stated)})" if stated else ""
    return f"Whom to call is our own advice{but}."


def basis(assessment: Assessment) -> list[str]:
    """The sentences that close a document."""
    catalog, stack, plan = assessment.catalog, assessment.stack, assessment.site.cabling
    compared = f"Compared with the validated stack {dated_stack(assessment)}."
    lines = [
        " ".join(filter(None, (compared, *assessment.about_stack, stack_caveat(assessment)))),
        f"Its source: {cite(catalog, stack)}.",
        stack.note,
        f"Catalog {catalog.version}, stack {stack.id}; "
        f"overlays: {', '.join(catalog.overlays) or 'none'}.",
        f"Cabling plan: {plan.name}, with {counted(len(plan.cables), 'cable')}." if plan else None,
        SECOND_HAND,
        routing_caveat(catalog),
        VENDORS_WORD,
    ]
    return [line for line in lines if line]
