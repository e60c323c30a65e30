"""The refusals that any command can meet, named from their text."""

import re
from collections.abc import Iterator

from sitesweep.parsers.fact import NoneFound, Problem, Trouble
from sitesweep.parsers.sudo import refusal_in
from sitesweep.parsers.text import numbered

SUDO_REFUSED = "sudo refused"
NOT_INSTALLED = "not installed"
LONGEST_QUOTE = 200

_FAILURES = [
    (kind, lead, re.compile(pattern, re.IGNORECASE))
    for kind, lead, pattern in (
        (
            Trouble.SUDO_REFUSED,
            SUDO_REFUSED,
            r"^sudo: (?:a (?:password|terminal) is required|no tty present|sorry, you must"
            r"|\d+ incorrect password|no password was provided|interactive authentication)"
            r"|is not in the sudoers|is not allowed to (?:execute|run sudo)|may not run sudo"
            r"|\bsudo: (?:command )?not found|command not found: sudo$",
        ),
        (
            Trouble.NOT_INSTALLED,
            NOT_INSTALLED,
            r"command not found|: not found$|^(?:timeout|env): .*No such file"
            r"|^-?\w*sh: .*No such file",
        ),
        (
            # Before the next, since EOS words it as invalid input.
            Trouble.DENIED,
            "permission denied, the account lacks the privilege",
            r"^%.*(?:privilege|authori[sz]|permission|access denied|not (?:allowed|permitted))"
            r"|privileged mode required|^command (?:authorization failed|not authorized)"
            r"|authorization denied for command|root privileges are required",
        ),
        (
            Trouble.UNKNOWN_COMMAND,
            "the device does not know this command",
            r"^% ?(?:Error: ?)?(?:Invalid|Unrecognized|Unknown|Incomplete|Ambiguous)"
            r"|unknown command|Invalid Command|No such command|is not one of|forbidden command",
        ),
        (
            Trouble.DENIED,
            "permission denied",
            r"permission denied|not permitted|\(Forbidden\)|is forbidden|Unauthorized"
            r"|not authorized|authorization (?:failed|denied)|must be root|privilege",
        ),
        (
            Trouble.DEVICE_ERROR,
            "the device reported an error",
            r"^(?:% ?)?error\b|^-E-|No such file or directory|connection refused"
            r"|Unable to connect to the server|connection to the server .{1,99} was refused",
        ),
    )
]


def failure_in(text: str) -> Problem | None:
    """The most telling error line of `text`, if it has one."""
    lines = [(number, line.strip()[:LONGEST_QUOTE]) for number, line in numbered(text)]
    if refusal := refusal_in(text):
        said = refusal.said[:LONGEST_QUOTE]
        at = next((number for number, line in lines if line == said), None)
        return Problem(f"{SUDO_REFUSED}: {said}", Trouble.SUDO_REFUSED, at)
    for kind, lead, pattern in _FAILURES:
        for number, line in lines:
            if pattern.search(line):
                return Problem(f"{lead}: {line}", kind, number)
    return None


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0].strip()[:LONGEST_QUOTE]


def no_such_file(text: str, path: str, what: str) -> Iterator[NoneFound]:
    for number, line in numbered(text):
        if f"{path}: No such file or directory" in line.replace("'", ""):
            yield NoneFound(what=what, line=number)
            return
