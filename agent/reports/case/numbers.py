"""Reads `--case`: a plain number, or `OWNER=NUMBER` for one vendor's case."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches

from sitesweep.catalog.model import Catalog
from sitesweep.inputs.errors import InputError
from sitesweep.reports.case.vendors import case_data


@dataclass(slots=True)
class CaseNumbers:
    plain: list[str] = field(default_factory=list)
    """Those that name no owner. Every pack shows them."""
    named: dict[str, str] = field(default_factory=dict)
    """By an owner's id, or by a vendor's name in lower case."""

    @classmethod
    def given(cls, texts: Iterable[str], catalog: Catalog) -> "CaseNumbers":
        known = {*catalog.owners, *(vendor.lower() for vendor in case_data().vendors.values())}
        numbers = cls()
        for text in texts:
            name, mark, number = (part.strip() for part in text.partition("="))
            owner = name.lower().replace(" ", "-").replace("_", "-")
            if mark and owner in known:
                if not number:
                    raise InputError(f"--case {text}: the number is missing after '='")
                if numbers.named.setdefault(owner, number) != number:
                    raise InputError(f"--case {text}: {owner} already has another number")
            elif mark and (meant := get_close_matches(owner, known, n=1, cutoff=0.7)):
                raise InputError(f"--case {text}: no owner is '{name}': did you mean '{meant[0]}'?")
            elif text.strip():
                # A number may hold '=' itself, as a ticket's web address does.
                numbers.plain.append(text)
        return numbers

    def key_of(self, owner_id: str) -> str | None:
        """The name under which an owner's number was given: its own, else its vendor's."""
        vendor = case_data().vendors.get(owner_id, "").lower()
        return next((key for key in (owner_id, vendor) if key in self.named), None)

    def of(self, owner_id: str) -> str | None:
        return self.named.get(self.key_of(owner_id) or "")
