"""Why a device was not reached or not read, in words for the person on site."""

from sitesweep.inputs.printable import printable

_LONGEST_QUOTE = 120


class Fault(Exception):
    """Its text is a plain reason and the next step."""


class Transient(Fault):
    """Worth a bounded retry. Never raised once a password's fate is in doubt."""


class TooManyKeys(Transient):
    """The server hung up on our keys before it asked for a password."""


class Lost(Fault):
    """The connection had gone before the command was sent."""


class ChannelRefused(Fault):
    """The device would not open one more session. The connection lives."""


class ExecRefused(Fault):
    """The device opened a session, and would not run a command or a shell in it."""


def quoted(text: str) -> str:
    """A few words from a device, safe to show."""
    return f"'{printable(text.strip()[:_LONGEST_QUOTE])}'"
