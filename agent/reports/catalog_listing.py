"""The catalog, for a person: as tables, as the rule reference, and as an overlay to fill in."""

import io
from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from sitesweep.catalog.citation import cite
from sitesweep.catalog.entries import Sourced, StackRow
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.text import printable
from sitesweep.reports.environment import render
from sitesweep.reports.provenance import routing_caveat
from sitesweep.reports.wording import month_name

_WIDTH = 100


def catalog_tables(catalog: Catalog) -> str:
    text = io.StringIO()
    console = Console(file=text, width=_WIDTH, markup=False, emoji=False, color_system=None)
    overlays = ", ".join(catalog.overlays) or "none"
    console.print(printable(f"Catalog {catalog.version}. Overlays in force: {overlays}."))
    for row in catalog.newest_first:
        title = f"Validated stack {row.id}, {month_name(row.month)} ({_origin(catalog, row)})"
        _print_table(console, title, ("component", "version", "GPU platform"), _pins(row))
    _print_table(
        console,
        "PowerScale back-end switches",
        ("vendor", "model", "native GbE", "supported GbE", "end of life", "pin", "source"),
        [
            (
                s.vendor,
                name,
                _speeds(s.native_gbe),
                _speeds(s.supported_gbe),
                s.end_of_life,
                s.pin,
                s.source,
            )
            for name, s in catalog.switches.items()
        ],
    )
    _print_table(
        console,
        "Rules, in report order",
        ("rule", "severity", "verdict", "source", "we have it"),
        [
            (name, r.severity, r.verdict, r.source, cite(catalog, r).provenance)
            for name, r in catalog.rules.items()
        ],
    )
    sources = [(name, source.title, source.as_of) for name, source in catalog.sources.items()]
    _print_table(console, "Sources", ("id", "document", "as of"), sources)
    console.print(printable(f"A newer validated stack may exist. {routing_caveat(catalog)}"))
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def rule_reference(catalog: Catalog) -> str:
    return render(
        "catalog/rules.md.j2", catalog=catalog, cite=cite, routing=routing_caveat(catalog)
    )


def overlay_skeleton(catalog: Catalog) -> str:
    """The text of an overlay to fill in. Until then it changes nothing."""
    row = catalog.stack()
    lines = [
        "# An overlay for --catalog. An entry adds to the catalog, or changes the keys it gives.",
        "# Paste a document's sentence after `quote:`, and reports print it in quotation marks.",
        "",
        "stacks:",
        "  # A new row: remove the # marks, and copy its figures from NVIDIA's table.",
        "  # spectrum-x-N.N.N:",
        "  #   date: YYYY-MM",
        "  #   components:",
        *(f"  #     {component}: {version}" for component, version in row.components.items()),
        *_quote_entry(catalog, row.id, row, "that introduces this row"),
        "",
        "switches:",
        "  # MODEL: {vendor: Dell, supported_gbe: 25/100, end_of_life: YYYY-MM-DD}",
        "",
        "network_operator:",
        "  # RELEASE: {oldest: 1.NN, newest: 1.NN, drivers: [TAG]}",
        "gpu_operator:",
        "  # RELEASE: {oldest: 1.NN, newest: 1.NN}",
        "",
        "owners:",
        *(f"  # {name}: {{path: {_yaml(owner.path)}}}" for name, owner in catalog.owners.items()),
        "",
        "rules:",
    ]
    for name, rule in catalog.rules.items():
        if rule.source != "ours":
            lines += _quote_entry(catalog, name, rule, f"behind this: {rule.title}")
    return "\n".join(map(printable, lines)) + "\n"


def _quote_entry(catalog: Catalog, name: str, fact: Sourced, which: str) -> list[str]:
    return [
        f"  {name}:",
        f"    # From {cite(catalog, fact).document},",
        f"    # paste the sentence {which}.",
        "    quote:",
    ]


def _yaml(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _origin(catalog: Catalog, fact: Sourced) -> str:
    return f"{fact.source}, {cite(catalog, fact).provenance}"


def _pins(row: StackRow) -> list[tuple[object, ...]]:
    platforms: dict[tuple[str, str], list[str]] = {pin: ["any"] for pin in row.components.items()}
    for gpu, pins in row.by_gpu.items():
        for pin in pins.items():
            platforms.setdefault(pin, []).append(gpu)
    return [(*pin, ", ".join(gpus)) for pin, gpus in platforms.items()]


def _speeds(speeds: tuple[int, ...]) -> str:
    return ", ".join(map(str, speeds))


def _print_table(
    console: Console, title: str, columns: tuple[str, ...], rows: Iterable[tuple[object, ...]]
) -> None:
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(str(cell or ""))) for cell in row))
    console.print()
    console.print(printable(title))
    console.print(table)


FORMS = {"table": catalog_tables, "markdown": rule_reference, "overlay": overlay_skeleton}
