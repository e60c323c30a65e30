"""One device of the lab: what it answers, how it behaves, and what it has been sent."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from pydantic import ValidationError

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.platforms import AUTO, NAMES, bare_line
from sitesweep.evidence.transcript import Transcript
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.lab.behaviour import Behaviour, LabFault, behaviour_from, header_word

LOOPBACK = "127.0.0.1"
BASTION = "bastion"

_USERS = {"cumulus": "cumulus", "idrac": "root", "linux": "fae"}
_INVENTORY_HEADERS = ("owner", "sold_by", "access", "credential", "transport", "jump")
_HEADERS = (
    *("device", "platform", "declared", "date", "user", "role", *_INVENTORY_HEADERS),
    *("login", "session", "paging", "echo", "banner", "shell", "path", "sudo", "sessions"),
    *("syslog", "prompt", "unprivileged"),
    *("delay", "fault", "times", "sudo-version", "sudo-allows", "repeats"),
)


@dataclass(slots=True)
class Tally:
    received: list[str] = field(default_factory=list)
    """Every line, as it came."""
    connections: int = 0
    logins: int = 0
    failed_logins: int = 0
    keys_offered: int = 0
    passwords: list[str] = field(default_factory=list)
    """The prompt that each password, right or wrong, was given to."""
    failed_sudos: int = 0
    faillock: int = 0
    """The failures in a row that sudo has had PAM count."""
    locked: bool = False
    signals: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)
    most_at_once: int = 0
    most_firmware_tools_at_once: int = 0
    open_sessions: int = 0
    faults: int = 0

    def start(self, line: str) -> None:
        self.running.append(line)
        self.most_at_once = max(self.most_at_once, len(self.running))
        tools = sum(other.startswith(("mlx", "mst", "flint")) for other in self.running)
        self.most_firmware_tools_at_once = max(self.most_firmware_tools_at_once, tools)


@dataclass(slots=True, kw_only=True)
class LabDevice:
    endpoint: Endpoint
    """Its inventory line. The lab fills in the port; `jump` names a bastion of the lab."""
    platform: str
    answers: Mapping[str, Capture]
    """By bare line."""
    first_answers: dict[str, deque[Capture]] = field(default_factory=dict)
    """Given once each, before the usual answer, as by a device whose counters rise."""
    behaviour: Behaviour = field(default_factory=Behaviour)
    replayed: bool = False
    """From a bundle, which cannot show how the device would answer any other line."""
    from_unsealed: bool = False
    """No checksum vouches for its answers."""
    tally: Tally = field(default_factory=Tally)

    @property
    def name(self) -> str:
        return self.endpoint.name

    def next_answer(self, line: str) -> Capture | None:
        first = self.first_answers.get(line)
        return first.popleft() if first else self.answers.get(line)

    def strikes(self, fault: LabFault, line: str | None = None) -> bool:
        """Whether to play this fault now. Counts it if so."""
        behaviour = self.behaviour
        fits = line is None or line.startswith(behaviour.fault_on)
        if behaviour.fault is not fault or not fits:
            return False
        if behaviour.fault_times is not None and self.tally.faults >= behaviour.fault_times:
            return False
        self.tally.faults += 1
        return True


def device_from(transcript: Transcript, file: str | None = None) -> LabDevice:
    headers = transcript.headers
    name, platform = headers.get("device"), headers.get("platform", "")
    if not name:
        raise InputError("a transcript for the lab needs a '### device: NAME' line")
    try:
        _refuse_typos(headers)
        header_word("platform", platform, (*NAMES, BASTION))
        return LabDevice(
            endpoint=_endpoint(name, platform, headers),
            platform=platform,
            answers={bare_line(capture.line): capture for capture in transcript.captures},
            first_answers=_in_order(transcript),
            behaviour=behaviour_from(headers),
        )
    except InputError as error:
        raise InputError(f"{file or name}: {error}") from None


def _in_order(transcript: Transcript) -> dict[str, deque[Capture]]:
    answers: dict[str, deque[Capture]] = {}
    repeats = transcript.headers.get("repeats", "last")
    if header_word("repeats", repeats, ("last", "in-order")) == "in-order":
        for capture in transcript.captures:
            answers.setdefault(bare_line(capture.line), deque()).append(capture)
    return answers


def _refuse_typos(headers: Mapping[str, str]) -> None:
    """Raise InputError for a misspelt header. Other unknown ones may be for other readers."""
    for key in headers.keys() - set(_HEADERS):
        if near := get_close_matches(key[:40], _HEADERS, n=1, cutoff=0.8):
            raise InputError(f"header '{key}' is not known; did you mean '{near[0]}'?")


def _endpoint(name: str, platform: str, headers: Mapping[str, str]) -> Endpoint:
    declared = headers.get("declared", platform)
    columns = {
        "name": name,
        "host": LOOPBACK,
        "user": headers.get("user", _USERS.get(platform, "admin")),
        "platform": header_word("declared", declared, (*NAMES, AUTO, BASTION)),
        "roles": [role.strip() for role in headers.get("role", "").split("+") if role],
    }
    if headers.get("transport") == REDFISH and columns["platform"] != "idrac":
        raise InputError("header 'transport': redfish is only for platform idrac")
    try:
        return Endpoint.model_validate(
            columns | {key: headers[key] for key in _INVENTORY_HEADERS if key in headers}
        )
    except ValidationError as error:
        first = error.errors()[0]
        key = str(first["loc"][0]).replace("roles", "role")
        raise InputError(f"header '{key}': {first['msg']}") from None
