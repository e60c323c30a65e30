"""Neighbours that are not in the inventory, as rows that can be added to one."""

from sitesweep.reports.csv_report import csv_bytes
from sitesweep.site.model import Site


def discovered_csv(site: Site) -> bytes:
    rows = [
        (
            neighbour.name,
            neighbour.address or neighbour.name,
            neighbour.platform or "auto",
            "; ".join(filter(None, (f"seen from {neighbour.seen_from}", neighbour.description))),
        )
        for neighbour in site.discovered
    ]
    return csv_bytes([("name", "host", "platform", "notes"), *rows])
