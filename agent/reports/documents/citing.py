"""Numbered references, so that each claim names its document and a page still reads well."""

from sitesweep.catalog.entries import Sourced
from sitesweep.catalog.model import Catalog
from sitesweep.reports.provenance import Citation, cite
from sitesweep.rules.assessment import Finding


class Citing:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.cited: list[Citation] = []
        """In order of first use."""

    def mark(self, fact: Sourced, source: str | None = None) -> str:
        citation = cite(self._catalog, fact, source)
        if citation not in self.cited:
            self.cited.append(citation)
        return f"ref. {self.cited.index(citation) + 1}"

    def voice(self, fact: Sourced) -> str:
        """`Dell says (ref. 2)`."""
        voice = self._catalog.sources[fact.source].voice
        return f"{voice[0].upper()}{voice[1:]} ({self.mark(fact)})"

    def aside(self, fact: Sourced) -> str:
        return f"{self._catalog.sources[fact.source].voice}, {self.mark(fact)}"

    def statement(self, name: str) -> str:
        statement = self._catalog.statements[name]
        return f"{self.voice(statement)} that {statement.text}."

    def finding(self, finding: Finding) -> str:
        mark = self.mark(self._catalog.rules[finding.rule], finding.source)
        # Beside a plain pass or failure, these words would seem to doubt the result.
        no_vendor_speaks = finding.voice == "not confirmed" and finding.outcome != "unknown"
        return mark if no_vendor_speaks else f"{finding.voice}, {mark}"

    def findings(self, findings: list[Finding]) -> str:
        return "; ".join(dict.fromkeys(map(self.finding, findings)))
