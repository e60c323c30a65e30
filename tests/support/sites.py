"""Sites for the rules' tests: from a few lines of proposal, or put together by hand."""

import tempfile
from pathlib import Path

from sitesweep.parsers.versions import Firmware
from sitesweep.rules.check import check_proposal
from sitesweep.rules.judge import Standard
from sitesweep.site.model import Site
from sitesweep.site.server import Card, CardPort, Mode, Server
from sitesweep.site.value import Absent, Basis, Evidence, Known, Unread

UNREAD = Unread("sudo refused", "gpu01", "mlxfwmanager --query", needs_root=True)


def checked(proposal, on=None, **files):
    """The assessment of a proposal's text. `decisions` and `overlay` are text too."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {}
        for name, text in {"proposal": proposal, **files}.items():
            paths[name] = Path(folder, f"{name}.yaml")
            paths[name].write_text(text, encoding="utf-8")
        overlays = [paths["overlay"]] if "overlay" in paths else []
        return check_proposal(paths["proposal"], on, None, overlays, paths.get("decisions"))


def outcomes(assessment, rule):
    return [finding.outcome for finding in assessment.findings if finding.rule == rule]


def finding(assessment, rule):
    return next(finding for finding in assessment.findings if finding.rule == rule)


def failing(assessment, severity="blocker"):
    failed = (f for f in assessment.findings if f.outcome == "fail" and f.severity == severity)
    return list(dict.fromkeys(f.rule for f in failed))


def seen(value, line=1):
    return Known(value, Basis.OBSERVED, (Evidence("evidence/x.txt", line),), "a command")


def card(family="bluefield-3", firmware="32.50.1002", mode=Mode.NIC, **fields):
    running = seen(Firmware(firmware)) if isinstance(firmware, str) else firmware
    mode = seen(mode) if isinstance(mode, Mode) else mode
    if not family.startswith("bluefield"):
        mode = Absent("it has no modes")
    port = CardPort(name="eth0", up=seen(True), speed_mbps=seen(400_000), optic=UNREAD)
    defaults = {"flashed": running, "next_mode": mode, "ports": [port], "sku": seen("B3220")}
    return Card(id="0000:03:00.0", family=family, running=running, mode=mode, **defaults | fields)


def server(*cards, name="gpu01", **fields):
    none = Absent("no iDRAC is listed")
    defaults = {"model": seen("PowerEdge XE9680"), "log": none, "idrac_card_count": none}
    return Server(name=name, platform="linux", cards=list(cards), **defaults | fields)


def judged(*servers, stack=None, **lists):
    return Standard.load(stack).assess(Site(servers=list(servers), **lists))
