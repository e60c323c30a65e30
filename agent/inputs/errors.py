"""The error for input that we cannot use. The command line prints it and exits 2."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES_LISTED = 12


class InputError(Exception):
    """One or more complaints, each naming the file, the place and the cause."""

    def __init__(self, *complaints: str) -> None:
        super().__init__("\n".join(complaints))
        self.complaints = complaints


def suggestion(word: str, valid: Iterable[str]) -> str:
    """The end of a complaint about `word`: the nearest valid word, or the choices."""
    choices = {choice.casefold(): choice for choice in valid}
    if nearest := get_close_matches(word.casefold()[:100], choices, n=1, cutoff=0.5):
        return f"did you mean '{choices[nearest[0]]}'?"
    if not choices:
        return "there is none to choose from"
    listed = list(choices.values())
    more = ", ..." if len(listed) > _MOST_CHOICES_LISTED else ""
    return f"choose from {', '.join(listed[:_MOST_CHOICES_LISTED])}{more}"
