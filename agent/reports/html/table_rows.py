"""A table's rows as HTML. A large site has tens of thousands of cells, too many for a macro."""

from markupsafe import Markup

from sitesweep.reports.escaping import html_text
from sitesweep.reports.folding import VersionGroup
from sitesweep.reports.html.proofs import Proofs
from sitesweep.reports.tables.table import BLANK, Cell, Table


def table_rows(table: Table, most: int, proofs: Proofs) -> Markup:
    return Markup(
        "\n".join(
            "<tr>" + "".join([_cell(cell, proofs) for cell in row]) for row in table.rows(most)
        )
    )


def members_html(group: VersionGroup, proofs: Proofs) -> Markup:
    """The devices or cards of a folded version row, each a link to its own line."""
    names = (f"{row.device} {row.instance or ''}".rstrip() for row in group.rows)
    return Markup(
        "".join(
            f"<li>{proofs.around(html_text(name), row.evidence)}"
            for name, row in zip(names, group.rows, strict=True)
        )
    )


def _cell(cell: Cell, proofs: Proofs) -> str:
    if cell is BLANK:
        return "<td>"
    value, evidence, why, note, alarming = cell
    content = proofs.around(html_text(str(value)), evidence) if value != "" else ""
    if note:
        content = f"{content} <small>{html_text(note)}</small>"
    if why:
        return f'<td class="lacking" title="{html_text(why)}">{content}'
    return f'<td class="alarm">{content}' if alarming else f"<td>{content}"
