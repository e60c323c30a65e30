"""How a vendor fact is cited: its document, and whether we saw it there."""

from dataclasses import dataclass

from sitesweep.catalog.entries import Sourced, Voice
from sitesweep.catalog.model import Catalog

_OURS = "ours"


@dataclass(frozen=True, slots=True)
class Citation:
    id: str
    title: str
    as_of: str | None
    voice: Voice
    seen: bool
    quote: str | None

    @property
    def document(self) -> str:
        return f"{self.title} ({self.as_of})" if self.as_of else self.title

    @property
    def second_hand(self) -> bool:
        """Whether it is a vendor's fact that we have not seen in the vendor's own document."""
        return self.id != _OURS and not self.seen

    @property
    def provenance(self) -> str:
        """How we know the fact, in words."""
        if self.id == _OURS:
            return "no vendor's document"
        return "second-hand" if self.second_hand else "seen in the document"

    def __str__(self) -> str:
        return self.document


def cite(catalog: Catalog, fact: Sourced, source: str | None = None) -> Citation:
    """The citation of a fact. Give `source` where a finding rests on another document."""
    name = source or fact.source
    own = name == fact.source
    seen, quote = own and (fact.seen or bool(fact.quote)), fact.quote if own else None
    if document := catalog.sources.get(name):
        return Citation(name, document.title, document.as_of, document.voice, seen, quote)
    return Citation(name, name, None, "not confirmed", seen, quote)
