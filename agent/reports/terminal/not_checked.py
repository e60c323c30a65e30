"""What could not be read or checked, in a terminal."""

from sitesweep.inputs.text import counted
from sitesweep.reports.digest import Digest
from sitesweep.reports.not_checked import Cause, Causes
from sitesweep.reports.terminal.screen import Screen
from sitesweep.reports.wording import some

_MOST_CAUSES = 20
_MOST_QUESTIONS = 4
_INDENT = 2


def print_not_checked(screen: Screen, digest: Digest) -> None:
    causes = Causes(digest.assessment).all
    if causes:
        screen.heading("Still open" if digest.is_quote else "Not read or not checked")
    for cause in causes[:_MOST_CAUSES]:
        _print_cause(screen, digest, cause)
    if rest := causes[_MOST_CAUSES:]:
        screen.say((f"{counted(len(rest), 'more cause')}: see --as html", "dim"))


def _print_cause(screen: Screen, digest: Digest, cause: Cause) -> None:
    def detail(label: str, text: str) -> None:
        screen.say((label, "dim"), text, indent=_INDENT, hang=2)

    who = some(cause.devices) or "The site"
    if cause.is_whole:
        screen.say((who, "bold"), ": not read at all", hang=_INDENT)
        detail(f"{next(iter(cause.devices))}: " if cause.varies else "", cause.title)
        return
    screen.say((who, "bold"), f": {cause.title}", hang=_INDENT)
    if cause.values:
        detail("Not read: ", some(cause.values, 6))
    if cause.checks:
        detail("Not checked: ", digest.checks(cause.checks))
    for question in cause.questions[:_MOST_QUESTIONS]:
        detail("", question.statement)
    attempts = list(cause.attempts.values())
    for first in attempts[:1]:
        more = f" and {counted(len(attempts) - 1, 'more command')}" if attempts[1:] else ""
        detail("", ": ".join(filter(None, (f"`{first.command}`{more}", first.answer))))
    for step in cause.steps:
        detail("Do: ", step)
    if line := next((each.sudoers for each in attempts if each.sudoers), None):
        screen.sudoers(line, indent=2 * _INDENT)
        if attempts[1:] or attempts[0].has_others:
            detail("The HTML report has the lines for all that sudo refused.", "")
