"""What an iDRAC says over Redfish of its server's health now, and the faults that explain it."""

from sitesweep.catalog.entries import Severity
from sitesweep.catalog.model import Catalog
from sitesweep.collectors.read import Want
from sitesweep.inputs.text import listing
from sitesweep.parsers.facts.redfish import ActiveFault, ComponentHealth
from sitesweep.rules.rule import Result, failed, for_each, passed, rule, unknown
from sitesweep.site.server import Server
from sitesweep.site.value import Known, first_unread, value_of

_CRITICAL, _UNWELL = "Critical", ("Critical", "Warning")
_MOST_NAMED = 3


@rule("server-health")
@for_each(Server)
def server_health(server: Server, catalog: Catalog) -> Result | None:
    if not server.asks(Want(ComponentHealth)):
        return None
    parts = server.all(ComponentHealth, health=_UNWELL)
    faults = server.all(ActiveFault, severity=_UNWELL)
    if parts or faults:
        severity = _severity(server, parts, faults, catalog.lifecycle_log.not_hardware)
        return failed(server, _summary(parts, faults), *parts, *faults, severity=severity)
    overall = server.get(ComponentHealth, "health", kind="server")
    if value_of(overall) == "OK":
        return passed(server, "", overall)
    no_verdict = server.doubt(ComponentHealth, "the iDRAC does not rate the server's health")
    return unknown(server, "", first_unread(overall) or no_verdict)


def _severity(
    server: Server,
    parts: list[Known[ComponentHealth]],
    faults: list[Known[ActiveFault]],
    not_hardware: tuple[str, ...],
) -> Severity:
    """A blocker only where hardware is at fault. An opened lid also makes a server critical."""
    critical = {known.value.kind for known in parts if known.value.health == _CRITICAL}
    codes = [known.value.message_id for known in faults if known.value.severity == _CRITICAL]
    is_hardware = any(not code.startswith(not_hardware) for code in codes)
    explained = {"server"} if codes and not server.gap(ActiveFault) else set()
    return "blocker" if is_hardware or critical - explained else "warning"


def _summary(parts: list[Known[ComponentHealth]], faults: list[Known[ActiveFault]]) -> str:
    states = (f"{_called(known.value)} as {known.value.health}" for known in parts)
    quoted = (f'"{k.value.message.rstrip(".")}" ({k.value.message_id})' for k in faults)
    rated = f"The iDRAC rates {listing(states, _MOST_NAMED)}."
    listed = f"The iDRAC's fault list has {listing(quoted, _MOST_NAMED)}."
    return " ".join(text for text, shown in ((rated, parts), (listed, faults)) if shown)


def _called(part: ComponentHealth) -> str:
    return {"server": "the server", "iDRAC": "itself"}.get(part.kind, f"{part.kind} {part.id}")
