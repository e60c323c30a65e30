"""Write an assessment in the form that was asked for. Each form's library is imported late."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.errors import InputError
from sitesweep.reports.csv_report import csv_bytes, csv_of
from sitesweep.reports.destination import checked_output, tell, write_file, write_text
from sitesweep.reports.heading import Heading
from sitesweep.reports.json_report import report_data, report_json
from sitesweep.reports.tables.sheets import lines as sheet_lines
from sitesweep.reports.tables.sheets import sheets
from sitesweep.reports.tables.table import Table
from sitesweep.reports.terminal.assessment import assessment_text, print_assessment, print_notices
from sitesweep.rules.assessment import Assessment

if TYPE_CHECKING:
    from sitesweep.reports.acceptance.record import AcceptanceRecord

BY_ENDING = {
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".markdown": "markdown",
    ".csv": "csv",
    ".xlsx": "xlsx",
}
NOT_WRITTEN = (".pdf", ".docx", ".doc", ".xls", ".ods")


def emit(
    assessment: Assessment,
    form: str | None,
    output: Path | None,
    bundle: Bundle | None,
    heading: Heading,
    template: Path | None = None,
    inputs: Iterable[Path | None] = (),
    about: Sequence[str] = (),
) -> None:
    """Write the document, never over `inputs`. With no `form`, `output`'s ending picks one."""
    if template and form:
        raise InputError("--template and --as each choose the form; give one of them")
    if about and form != "case":
        raise InputError("--about chooses what a case pack holds: add --as case")
    if form == "acceptance":
        raise InputError(
            "an acceptance is of a site that was read: "
            "use `sitesweep report BUNDLE --as acceptance --against PROPOSAL`"
        )
    output = checked_output(output, [*inputs, template, bundle.path if bundle else None])
    form = form or ("template" if template else _form_of(output))
    if form == "table" and output is None:
        print_assessment(assessment, bundle)
        return
    # A proposal's own notices speak of the site after it. A runbook starts before it.
    print_notices(assessment.before if assessment.before and form == "upgrade" else assessment)
    if template:
        from sitesweep.reports.user_template import render_user_template

        write_text(output, render_user_template(template, report_data(assessment), output))
    elif form == "case":
        _emit_cases(assessment, output, bundle, heading, about)
    elif form == "xlsx":
        _emit_workbook(assessment, output, heading)
    elif form == "csv":
        _emit_csv(assessment, output)
    else:
        write_text(output, _text(assessment, form, output, bundle, heading))


def emit_acceptance(
    assessment: Assessment,
    output: Path | None,
    bundle: Bundle,
    heading: Heading,
    against: Path | None,
    inputs: Iterable[Path | None] = (),
) -> "AcceptanceRecord":
    """Write the acceptance record. It has an exit status of its own."""
    from sitesweep.reports.acceptance.document import acceptance_document
    from sitesweep.reports.acceptance.record import AcceptanceRecord

    output = checked_output(output, [*inputs, against, bundle.path])
    as_html = _is_html(output)
    record = AcceptanceRecord(assessment, bundle, against)
    print_notices(assessment)
    write_text(output, acceptance_document(record, heading, as_html))
    if output:
        tell(record.verdict)
    return record


def _form_of(output: Path | None) -> str:
    ending = output.suffix.lower() if output else ""
    if ending in NOT_WRITTEN:
        raise InputError(
            f"{output}: sitesweep writes no {ending} file; "
            "use .xlsx, or .html, which a browser prints to PDF"
        )
    return BY_ENDING.get(ending, "table")


def _is_html(output: Path | None, *, lenient: bool = False) -> bool:
    """Whether a document is wanted as HTML, not Markdown. Refuses the ending of another format.

    `lenient` only warns, for the documents that release 0.1 wrote under any name.
    """
    ending = output.suffix.lower() if output else ""
    form = BY_ENDING.get(ending, "markdown")
    if ending in NOT_WRITTEN or form not in ("html", "markdown"):
        complaint = (
            f"{output}: this document is HTML or Markdown; "
            "end it in .md, or in .html, which a browser prints to PDF"
        )
        if not lenient:
            raise InputError(complaint)
        tell(f"warning: {complaint}. It is written as Markdown.")
    return form == "html"


def _text(
    assessment: Assessment, form: str, output: Path | None, bundle: Bundle | None, heading: Heading
) -> str:
    if form == "table":
        return assessment_text(assessment, bundle)
    if form == "json":
        return report_json(assessment)
    if form == "markdown":
        from sitesweep.reports.markdown_report import report_markdown

        return report_markdown(assessment, heading)
    if form == "html":
        from sitesweep.reports.html.page import report_html

        return report_html(assessment, bundle, heading, _bundle_url(bundle, output))
    from sitesweep.reports.documents.render import render_document

    return render_document(form, assessment, heading, _is_html(output, lenient=form != "upgrade"))


def _bundle_url(bundle: Bundle | None, output: Path | None) -> str | None:
    """A link to the bundle, only if it is in or below the page's folder: no local path may show."""
    if bundle is None or output is None or not bundle.path.is_dir():
        return None
    folder, home = bundle.path.resolve(), output.resolve().parent
    if not folder.is_relative_to(home):
        return None
    return "".join(f"{quote(os.fsencode(part))}/" for part in folder.relative_to(home).parts)


def _emit_csv(assessment: Assessment, output: Path | None) -> None:
    def lines(table: Table) -> Iterator[Sequence[object]]:
        """A table's lines, with the notices in every row, since a CSV file gets filtered."""
        notices = " ".join(assessment.notices)
        for number, line in enumerate(sheet_lines(table)):
            yield [*line, notices if number else "notices"] if notices else line

    versions, *others = sheets(assessment)
    if output is None:
        write_text(None, csv_of(lines(versions)))
    elif output.is_dir() or not (output.suffix or output.exists()):
        for table in (versions, *others):
            write_file(output / f"{table.title.lower()}.csv", csv_bytes(lines(table)))
    else:
        write_file(output, csv_bytes(lines(versions)))
        tell("That is the version table. For findings, cards and ports too, give -o a folder.")


def _emit_workbook(assessment: Assessment, output: Path | None, heading: Heading) -> None:
    if output is None:
        raise InputError("--as xlsx needs a file to write: add -o report.xlsx")
    from sitesweep.reports.workbook import workbook

    write_file(output, workbook(assessment, heading))


def _emit_cases(
    assessment: Assessment,
    output: Path | None,
    bundle: Bundle | None,
    heading: Heading,
    about: Sequence[str],
) -> None:
    if bundle is None:
        raise InputError("--as case packs a bundle's evidence, and a proposal has none")
    from sitesweep.reports.case.packs import write_case_packs

    packs = write_case_packs(assessment, bundle, output, heading, about)
    for page in packs.pages:
        tell(f"Wrote {page}, and its evidence in {page.with_suffix('.zip')}")
    for note in packs.notes:
        tell(note)
