"""`racadm lclog view`: the Lifecycle Log, newest first."""

from collections.abc import Iterator

from sitesweep.parsers.fact import Problem, Trouble
from sitesweep.parsers.idrac.errors import racadm_error
from sitesweep.parsers.idrac.facts import LogRecord
from sitesweep.parsers.labels import blocks


def lclog(text: str) -> Iterator[LogRecord | Problem]:
    for block in blocks("idrac/lclog.textfsm", text):
        message_id, message = block["Message ID"], block["Message"]
        if message_id and "Message" in block:
            yield LogRecord(
                message_id=message_id,
                message=message or "",
                sequence=int(block.heading) if block.heading else None,
                severity=block["Severity"],
                timestamp=block["Timestamp"],
                fqdd=block["FQDD"],
                line=block.line_of("Message"),
            )
        else:
            yield Problem("a record lacks its message", Trouble.CUT_SHORT, block.line)
    yield from racadm_error(text)
