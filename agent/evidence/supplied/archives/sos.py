"""A sos report, as one host."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from sitesweep.collectors.capture import TIMEOUT_STATUS, Capture, Outcome
from sitesweep.collectors.platforms import identify
from sitesweep.collectors.platforms.linux.card_commands import ETHTOOL_I
from sitesweep.collectors.platforms.linux.system import DMI_FILES
from sitesweep.evidence.supplied.archives.captures import Report, host_captures, joined
from sitesweep.evidence.supplied.archives.host_members import SOS
from sitesweep.evidence.supplied.archives.limits import Refused
from sitesweep.evidence.supplied.namesakes import host_name
from sitesweep.parsers.json_text import Lenient

_MANIFEST = "sos_reports/manifest.json"
MEMBER = re.compile(rf"(?:^|/)({'|'.join((_MANIFEST, *(row.member for row in SOS)))})\Z")
FOLDER = re.compile(r"(?:^|/)(?:sos_commands(?:/[^/]+)?|sos_reports)\Z")
_FALSE_WHEN_OBFUSCATED = ("hostname", "ip -d address")
_ON_PCI = re.compile(rb"^bus-info: [0-9a-f]{4,8}:", re.MULTILINE)
_NVIDIA_DRIVER = re.compile(rb"^driver: mlx", re.MULTILINE)


class _Run(Lenient):
    """What the manifest says of one command."""

    filepath: str | None = None
    return_code: Annotated[int, Field(ge=-255, le=255)] | None = None
    truncated: bool | None = None
    start_time: Annotated[float, Field(gt=0, lt=2**33)] | None = None

    @property
    def started(self) -> datetime | None:
        return datetime.fromtimestamp(self.start_time, UTC) if self.start_time else None


@dataclass(slots=True)
class SosReport:
    root: str
    _captures: list[tuple[str, str, Capture]] = field(default_factory=list)
    """Each with its path below the root, and the path that a link there leads to."""
    _runs: dict[str | None, _Run] = field(default_factory=dict)

    def add(self, name: str, target: str, text: bytes) -> int:
        """Take a member, and say how many bytes of it were kept."""
        path, real = name.removeprefix(self.root), target.removeprefix(self.root)
        if path == _MANIFEST:
            self._runs = {run.filepath: run for run in _runs(text, name)}
            return sum(len(path or "") for path in self._runs)
        captures = list(host_captures(SOS, path, text, name))
        self._captures += [(path, real, capture) for capture in captures]
        return sum(len(capture.stdout) for capture in captures)

    def reports(self) -> Iterator[Report]:
        if not any(path.startswith("sos_commands/") for path, _, _ in self._captures):
            return
        begun = min(filter(None, (run.started for run in self._runs.values())), default=None)
        # The order of the members must not matter, and etc/ overrides usr/lib/.
        self._captures.sort(key=lambda each: each[0], reverse=True)
        every = [self._as_it_ran(*each, begun) for each in self._captures]
        by_line = {capture.line: capture for capture in every}
        if dmi_files := [capture for capture in every if capture.line == DMI_FILES.line]:
            by_line[DMI_FILES.line] = joined(dmi_files)
        captures = [capture for capture in by_line.values() if _is_asked(capture, by_line)]
        if "-obfuscated" in self.root or any(b"link/ether 53:4f:53" in c.stdout for c in captures):
            captures = [c for c in captures if c.line not in _FALSE_WHEN_OBFUSCATED]
        yield Report(self.root.rstrip("/"), host_name(captures), "linux", captures)

    def _as_it_ran(self, path: str, real: str, capture: Capture, begun: datetime | None) -> Capture:
        run = self._runs.get(path) or self._runs.get(real) or _Run()
        capture = replace(capture, exit_status=run.return_code, started=run.started or begun)
        if run.truncated or real.endswith(".tailed"):
            return replace(capture, line=f"{capture.line} | tail")
        if run.return_code == TIMEOUT_STATUS:
            return replace(capture, outcome=Outcome.TIMED_OUT, reason="sos stopped it for time")
        return capture


def _runs(manifest: bytes, name: str) -> list[_Run]:
    found: list[_Run] = []

    def note(fields: dict[str, object]) -> None:
        if MEMBER.search(str(fields.get("filepath"))[:1000]) and "exec" in fields:
            found.append(_Run.model_validate(fields))

    try:
        json.loads(manifest, object_hook=note)
    except (ValueError, RecursionError):
        raise Refused(f"{name} is cut short or damaged") from None
    return found


def _is_asked(capture: Capture, by_line: dict[str, Capture]) -> bool:
    """Whether a sweep would ask this of a port: the driver of a real one, the rest of NVIDIA's."""
    known = identify("linux", capture.line)
    if not known or not (port := known.values.get("interface")):
        return bool(known)
    driver = by_line.get(f"ethtool -i {port}")
    sign = _ON_PCI if known.command is ETHTOOL_I else _NVIDIA_DRIVER
    return driver is None or bool(sign.search(driver.stdout))
