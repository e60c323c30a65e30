"""--dry-run: log in and out, run nothing, store nothing."""

import sys
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from sitesweep.collectors.platform import REDFISH
from sitesweep.collectors.transports.faults import Fault
from sitesweep.collectors.transports.host_keys import NewHostKey
from sitesweep.evidence.bundle import awaited
from sitesweep.inputs.text import output_width, printable
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.sweep.access import log
from sitesweep.sweep.options import SweepOptions
from sitesweep.sweep.rounds import VisitEnd, visit_all
from sitesweep.sweep.run import prepared
from sitesweep.sweep.state import SweepState


@dataclass(frozen=True, slots=True)
class LoginResult:
    device: str
    result: str
    """`ok`, `new key`, `failed` or `not tried`."""
    detail: str


async def try_logins(endpoints: Sequence[Endpoint], options: SweepOptions) -> list[LoginResult]:
    async with prepared(endpoints, options) as shared:
        return await _try_all(shared)


async def _try_all(shared: SweepState) -> list[LoginResult]:
    tried = {e.name: LoginResult(e.name, "not tried", awaited(e)) for e in shared.endpoints}

    async def visit(endpoint: Endpoint) -> VisitEnd:
        try:
            if endpoint.transport == REDFISH:
                await (await shared.open_redfish(endpoint, log))[0].close()
            else:
                await (await shared.access.open(endpoint)).close()
        except Fault as fault:
            new_key = fault.host_key if isinstance(fault, NewHostKey) else None
            result = "new key" if new_key else "failed"
            tried[endpoint.name] = LoginResult(endpoint.name, result, str(fault))
            return VisitEnd(result, True, new_key)
        tried[endpoint.name] = LoginResult(endpoint.name, "ok", _login_detail(shared, endpoint))
        return VisitEnd("ok", False)

    await visit_all(shared, [e for e in shared.endpoints if e.access == "ssh"], visit)
    return list(tried.values())


def none_failed(logins: list[LoginResult]) -> bool:
    return all(login.result in ("ok", "not tried") for login in logins)


def login_table(logins: list[LoginResult]) -> str:
    """The logins as a table. Failures come last, where they are seen when the command ends."""
    width = min(32, max(len(login.device) for login in logins))
    ordered = sorted(logins, key=lambda login: login.result != "ok")
    lines = [_row(f"{t.device:{width}}  {t.result:9}  ", t.detail) for t in ordered]
    good = sum(login.result == "ok" for login in logins)
    return "\n".join([*lines, "", f"Logged in to {good} of {len(logins)}. No command was run."])


def _row(start: str, detail: str) -> str:
    """One device's row. It is wrapped only on a terminal, and never inside a fingerprint."""
    if not sys.stdout.isatty():
        return printable(start + detail)
    return textwrap.fill(
        printable(detail),
        output_width(),
        initial_indent=printable(start),
        subsequent_indent=" " * len(start),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _login_detail(shared: SweepState, endpoint: Endpoint) -> str:
    access = shared.access
    if not (route := access.route(endpoint)):
        return "this machine"
    key = access.host_keys.get(route)
    new = (
        f"; new {key.kind} accepted: {key.fingerprint}"
        if key and key.name in access.known_hosts.accepted
        else ""
    )
    how = ", with one GET" if endpoint.transport == REDFISH else ""
    return f"logged in as {route[-1].user}{how}{new}"
