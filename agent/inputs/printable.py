"""Text from a device or a user, made safe to show."""

import re

# Control characters, the marks that reorder a line, and halves of broken characters.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line, with each control character written out (`\\x1b`) instead of obeyed."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
