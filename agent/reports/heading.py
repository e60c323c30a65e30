"""What only the author of a document knows."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Heading:
    customer: str | None = None
    site: str | None = None
    case: str | None = None
    author: str | None = None
    symptom: str | None = None
    onset: str | None = None
    impact: str | None = None

    @property
    def labelled(self) -> list[tuple[str, str]]:
        """The parts of a title block that were given."""
        parts = {
            "Customer": self.customer,
            "Site": self.site,
            "Case": self.case,
            "Author": self.author,
        }
        return [(label, text) for label, text in parts.items() if text]
