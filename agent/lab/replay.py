"""A bundle's devices, to be served again. No host that the bundle names is ever contacted."""

from dataclasses import replace

from sitesweep.collectors.capture import Capture, Origin, Outcome
from sitesweep.collectors.platforms import AUTO, bare_line, platform_named
from sitesweep.collectors.readings import Readings
from sitesweep.collectors.redfish_tree import GET
from sitesweep.evidence.bundle import Bundle, unknown_platform
from sitesweep.evidence.journal import Record
from sitesweep.evidence.reading import contenders, identified
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.lab.behaviour import Behaviour, LabFault
from sitesweep.lab.device import LOOPBACK, LabDevice
from sitesweep.parsers.fact import Trouble


def bundle_devices(bundle: Bundle) -> list[LabDevice]:
    devices = {e.name: _device(bundle, e) for e in bundle.manifest.inventory}
    for endpoint in bundle.manifest.inventory:
        # This time, any node of a cluster may be the one through which it is read.
        if first := devices.get(bundle.contact(endpoint).same_as or ""):
            devices[endpoint.name].answers = {**first.answers, **devices[endpoint.name].answers}
    return list(devices.values())


def _device(bundle: Bundle, endpoint: Endpoint) -> LabDevice:
    contact = bundle.contact(endpoint)
    if reason := unknown_platform(contact):
        raise InputError(f"{bundle.path}: {endpoint.name} cannot be replayed: {reason}")
    unsent = (Outcome.NOT_SENT, Outcome.NOT_APPROVED)
    records = [r for r in bundle.records_of(endpoint.name) if r.outcome not in unsent]
    answers = _answers(bundle, records)
    granted = _granted_by_sudo(bundle.visit(endpoint).readings)
    # Detection can run again only where we hold the answers to its probes.
    swept = all(record.origin is Origin.OBSERVED for record in records)
    return LabDevice(
        endpoint=Endpoint(
            name=endpoint.name,
            host=LOOPBACK,
            user=contact.user or endpoint.user or "lab",
            platform=endpoint.platform if swept else contact.platform,
            roles=endpoint.roles,
            owner=endpoint.owner,
            sold_by=endpoint.sold_by,
            transport="redfish" if any(line.startswith(GET) for line in answers) else "asyncssh",
            access="ssh" if answers else endpoint.access,
        ),
        platform=contact.platform,
        answers=answers,
        behaviour=Behaviour(
            shell_only=_spoke_in_a_shell(contact.platform, records),
            sudo="allowed" if granted is None else "refused",
            sudo_allows=granted or (),
            fault=None if answers else LabFault.REFUSED,
        ),
        replayed=True,
        from_unsealed=bundle.ever_unsealed,
    )


def _answers(bundle: Bundle, records: list[Record]) -> dict[str, Capture]:
    """For each line, the capture that a report would use."""
    answers = {bare_line(best.line): bundle.capture(best) for best, *_ in contenders(records)}
    for record in records:
        # A person may have typed a variant of the line that a sweep will send.
        known = identified(record.platform, record.line)
        if known and known.values.keys() >= known.command.slots.keys():
            line = known.command.line
            for slot, value in known.values.items():
                line = line.replace(f"{{{slot}}}", value)
            if capture := answers.get(known.line):
                answers.setdefault(line, replace(capture, line=line))
    return answers


def _granted_by_sudo(readings: Readings) -> tuple[str, ...] | None:
    """The lines that ran as root; None if sudo refused none."""
    as_root = [reading for reading in readings if reading.command.needs_root]
    ran = [r for r in as_root if not any(p.kind is Trouble.SUDO_REFUSED for p in r.problems)]
    return tuple(reading.line for reading in ran) if len(ran) < len(as_root) else None


def _spoke_in_a_shell(platform: str, records: list[Record]) -> bool:
    shell = None if platform == AUTO else platform_named(platform).shell
    typed = any((record.sent or "").endswith("\n") for record in records)
    return typed or (shell is not None and shell.only)
