"""The log that nvidia-bug-report.sh writes, as one host."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platforms.linux.card_commands import LSPCI
from sitesweep.collectors.platforms.linux.system import HOSTNAME, OS_RELEASE
from sitesweep.evidence.supplied.archives.captures import Report, host_captures
from sitesweep.evidence.supplied.archives.host_members import BUG_REPORT, BUG_REPORT_START
from sitesweep.evidence.supplied.archives.limits import Meter, Refused, Stream, within_limits
from sitesweep.evidence.supplied.archives.sections import sections
from sitesweep.evidence.supplied.namesakes import host_name

MEMBER = re.compile(r"(?:^|/)(?!\._)[^/]*nvidia-bug-report[^/]*\Z")
SIGN = re.compile(rb"\s*_{44}\s+" + BUG_REPORT_START.encode())

_END = "End of NVIDIA bug report"
_FOLDER = rb"/(?:[\w.-]{1,40}/){0,5}s?bin/"
# One section may hold several commands.
_MARK = re.compile(rb"\n(?:_{44}\r?$|%s\S.{0,200}\n\r?$)" % _FOLDER, re.MULTILINE)
_HEADING = re.compile(rb"\s*+(?:_{44}\s++)?(?:%s)?(.{0,200}).*\n?(?:\*\*\* ls: .*\n)?" % _FOLDER)
_WANTED = re.compile("|".join(row.member for row in BUG_REPORT))
_DATE = re.compile(rb"^Date: \w+ (\w+ +\d+ [\d:]+(?: [AP]M)?) \S+ (\d{4})", re.MULTILINE)
_OF_THE_POD = (HOSTNAME.line, OS_RELEASE.line)


def read_bug_report(stream: Stream, member: str, meter: Meter) -> Report:
    captures: dict[str, Capture] = {}
    started, has_ended = None, False
    for section in sections(
        stream, _MARK, lambda start: _WANTED.fullmatch(_split(start)[0]), meter
    ):
        heading, text = _split(section)
        has_ended = has_ended or heading.startswith(_END)
        if heading.startswith(BUG_REPORT_START):
            if captures:
                raise Refused(f"{member} holds several bug reports; ask for one file a host")
            started = _date(text)
        if _WANTED.fullmatch(heading):
            place = f"{member}: {heading.partition('.  ')[0]}"
            for capture in host_captures(BUG_REPORT, heading, within_limits(text, place), place):
                meter.keep(len(capture.stdout))
                # The verbose lspci comes after the brief one, and says more of each card.
                if capture.line not in captures or _says_more(capture):
                    captures[capture.line] = replace(capture, started=started)
    if not has_ended:
        cure = "if the script hangs, run it with --safe-mode"
        raise Refused(f"{member} is cut short: it lacks the line '{_END}'; {cure}")
    return Report(member, host_name(captures.values()), "linux", list(captures.values()))


def _says_more(capture: Capture) -> bool:
    return capture.line == LSPCI.line and b"\n\t" in capture.stdout


def from_driver_pod(report: Report) -> Report:
    """The report as the GPU Operator's must-gather takes it: in a pod, and named for the node."""
    node = re.search(r"nvidia-bug-report_([a-z0-9][a-z0-9.-]*)\.log(?:\.gz)?\Z", report.place)
    captures = [capture for capture in report.captures if capture.line not in _OF_THE_POD]
    return report._replace(name=node[1], captures=captures) if node else report


def _split(section: bytes) -> tuple[str, bytes]:
    """A section's heading, without the tool's folder, and its text."""
    heading = _HEADING.match(section)
    assert heading, "every part of the pattern is optional"
    text = section[heading.end() :].strip(b"\r\n")
    return heading[1].decode(errors="replace").strip(), text + b"\n"


def _date(header: bytes) -> datetime | None:
    """The date, if it is in English. A zone's letters do not tell its offset, so UTC is taken."""
    if found := _DATE.search(header):
        for layout in ("%b %d %H:%M:%S %Y", "%b %d %I:%M:%S %p %Y"):
            with suppress(ValueError):
                said = b" ".join(found.groups()).decode()
                return datetime.strptime(said, layout).replace(tzinfo=UTC)
    return None
