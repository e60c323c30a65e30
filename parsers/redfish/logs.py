"""The Lifecycle Log and the fault list. A log entry is worded as racadm words it."""

import re

from sitesweep.parsers.fact import Problem
from sitesweep.parsers.facts.idrac import LogRecord
from sitesweep.parsers.facts.redfish import ActiveFault
from sitesweep.parsers.json_text import Json
from sitesweep.parsers.redfish.replies import Found, id_of, word

_TIME = re.compile(r"([0-9-]{10})T([0-9:]{8}).*")


def log_entry(body: Json) -> Found:
    code, message, severity = _code(body), word(body["Message"]), word(body["Severity"])
    if not code:
        yield Problem("a log entry lacks its message id", line=body.line)
        return
    number, created = id_of(body), word(body["Created"])
    time = _TIME.fullmatch(created or "")
    yield LogRecord(
        message_id=code,
        message=message or "",
        sequence=int(number) if re.fullmatch("[0-9]{1,18}", number) else None,
        severity="Informational" if severity == "OK" else severity,
        timestamp=f"{time[1]} {time[2]}" if time else created,
        line=body["Message"].line,
    )


def fault(body: Json) -> Found:
    yield ActiveFault(
        message_id=_code(body),
        message=word(body["Message"]) or "",
        severity=word(body["Severity"]),
        line=body["Message"].line,
    )


def _code(body: Json) -> str:
    """`USR0030`, from `IDRAC.2.9.USR0030`. iDRAC8 spells the key `MessageID`."""
    return (word(body["MessageId"] or body["MessageID"]) or "").rpartition(".")[2]
