"""The assessment in a terminal: what matters first, like results on one line."""

import io
import os

from rich.console import Console

from sitesweep.evidence.bundle import Bundle
from sitesweep.inputs.text import counted, listing
from sitesweep.reports import provenance
from sitesweep.reports.digest import Digest
from sitesweep.reports.terminal.findings import print_failures, print_turns
from sitesweep.reports.terminal.not_checked import print_not_checked
from sitesweep.reports.terminal.screen import Screen
from sitesweep.reports.terminal.versions import print_versions
from sitesweep.rules.assessment import SERIOUS, Assessment

_RESULT_STYLES = {"clear": "bold green", "failing": "bold red", "doubtful": "bold yellow"}


def print_assessment(assessment: Assessment, bundle: Bundle | None = None) -> None:
    print_notices(assessment)
    _print(Screen(_console()), Digest(assessment, bundle))


def print_notices(assessment: Assessment) -> None:
    screen = Screen(_console(stderr=True))
    for notice in assessment.notices:
        screen.say(("NOTICE: ", "bold yellow"), (notice, "bold"))


def assessment_text(assessment: Assessment, bundle: Bundle | None = None) -> str:
    """The terminal's report as text for a file: without colour, and with the notices in it."""
    text = io.StringIO()
    screen = Screen(Console(file=text, force_terminal=False, color_system=None))
    for notice in assessment.notices:
        screen.say("NOTICE: ", notice)
    _print(screen, Digest(assessment, bundle))
    return text.getvalue()


def _console(stderr: bool = False) -> Console:
    # Under NO_COLOR, rich would still send bold and dim.
    return Console(stderr=stderr, color_system=None if os.environ.get("NO_COLOR") else "auto")


def _print(screen: Screen, digest: Digest) -> None:
    assessment = digest.assessment
    small_id = (f"  [{assessment.stack.id}]", "dim")
    if read_on := provenance.read_on(assessment):
        screen.say(("Site read on ", "bold"), read_on)
    screen.say(("Compared with ", "bold"), provenance.dated_stack(assessment), small_id)
    for sentence in assessment.about_stack:
        screen.say(sentence)
    if assessment.catalog.overlays:
        screen.say(("Overlays ", "bold"), ", ".join(assessment.catalog.overlays))
    print_turns(screen, digest)
    failing = digest.failing_areas
    for area, title in digest.headings.items():
        if area == "versions":
            print_versions(screen, digest)
        print_failures(screen, digest, title, failing.get(area, []))
    print_failures(screen, digest, "Accepted", digest.accepted)
    print_not_checked(screen, digest)
    screen.blank()
    passing = len(digest.passing_rules)
    screen.say((digest.headline, _RESULT_STYLES[digest.tone]))
    if assessment.exit_status == 3:
        screen.say(f"The exit status is 3, because of {'; '.join(_open_points(digest))}.")
    screen.say(
        f"{counted(passing, 'rule')} {'passes' if passing == 1 else 'pass'}. " if passing else "",
        f"{digest.coverage}.",
    )
    screen.blank()
    screen.say((" ".join(_small_print(digest)), "dim"))


def _open_points(digest: Digest) -> list[str]:
    """What keeps the result open. Questions of a lower severity do not."""
    assessment, rules = digest.assessment, digest.assessment.catalog.rules
    unknown = (f for f in assessment.findings if f.outcome == "unknown" and not f.accepted)
    pinned = (row for row in assessment.versions if row.expected and not row.accepted)
    points = {
        "devices not read": [row.name for row in assessment.devices if row.status == "unread"],
        "versions not known": [
            row.title for row in pinned if row.status in ("unreadable", "undecided")
        ],
        "open questions": [rules[f.rule].checks for f in unknown if f.severity in SERIOUS],
    }
    return [f"{what} ({listing(names, most=3)})" for what, names in points.items() if names]


def _small_print(digest: Digest) -> list[str]:
    assessment = digest.assessment
    source = digest.stack_citation
    sentences = [f"Sources: the validated versions are from {source}."]
    if source.quote:
        sentences.append(f'"{source.quote}"')
    sentences += filter(None, (provenance.stack_caveat(assessment), provenance.SECOND_HAND))
    if digest.failing or digest.accepted:
        sentences.append(provenance.routing_caveat(assessment.catalog))
    else:
        sentences.append(provenance.VENDORS_WORD)
    return sentences
