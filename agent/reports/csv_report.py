"""Writes CSV that no spreadsheet will run: a table, or the neighbours that an inventory lacks."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from sitesweep.inventory.addresses import address, is_ip_address
from sitesweep.inventory.endpoint import LOCAL
from sitesweep.reports.escaping import csv_text
from sitesweep.site.model import Discovered, Site

_PLAIN_NAME = re.compile(r"\w[\w.-]{0,62}", re.ASCII)


def csv_of(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows((csv_text(str(value)) for value in row) for row in rows)
    return text.getvalue()


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """Rows as CSV. Text that is not ASCII gets the byte-order mark that Excel needs."""
    text = csv_of(rows)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def discovered_csv(site: Site) -> bytes:
    return csv_bytes([("name", "host", "platform", "notes"), *_rows(site)])


def _rows(site: Site) -> Iterator[tuple[str, str, str, str]]:
    names = {covered.endpoint.name.casefold() for covered in site.coverage}
    hosts: set[str] = set()
    for neighbour in site.discovered:
        name, host, platform = neighbour.name, _host(neighbour), neighbour.platform or "auto"
        notes = "; ".join(filter(None, (f"seen from {neighbour.seen_from}", neighbour.description)))
        if host is None or host.casefold() in hosts:
            yield f"# {name}", "", platform, f"add its address and drop the #; {notes}"
            continue
        if name.casefold() in names or not _PLAIN_NAME.fullmatch(name):
            name, notes = "", f"calls itself {name}; {notes}"
        names.add(name.casefold())
        hosts.add(host.casefold())
        yield name, host, platform, notes


def _host(neighbour: Discovered) -> str | None:
    if neighbour.address and is_ip_address(neighbour.address):
        return neighbour.address
    name = neighbour.name
    # Neither word may turn a neighbour into the engineer's own machine.
    if not _PLAIN_NAME.fullmatch(name) or name.casefold().split(".")[0] in (LOCAL, "localhost"):
        return None
    try:
        return address(name).host
    except ValueError:
        return None
