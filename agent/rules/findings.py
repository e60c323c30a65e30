"""Rules' results as findings: with the catalog's words, like results as one, in report order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from sitesweep.catalog.citation import cite
from sitesweep.catalog.entries import Rule
from sitesweep.catalog.model import Catalog
from sitesweep.inputs.groups import distinct
from sitesweep.inputs.text import listing
from sitesweep.parsers.fact import Trouble
from sitesweep.rules.assessment import Acceptance, Finding, NotChecked, PartName
from sitesweep.rules.rule import DEVICES, Proof, Result
from sitesweep.site.model import Link, Site
from sitesweep.site.subject import Part
from sitesweep.site.value import Basis, Evidence, Unread

_ORDER = {"fail": 0, "unknown": 1, "pass": 2}
_MOST_NAMED = 3
_STATED = (Basis.PROPOSAL, Basis.INVENTORY)

NO_PROOF = Unread("nothing that was read proves it")

Accepted = tuple[Result, Acceptance | None]


def checked(results: Iterable[Result], entry: Rule) -> Iterator[Result]:
    """A rule's results as they may be reported: each with words, and no pass without proof."""
    title = f"{entry.title}."
    passes: dict[tuple[object, ...], tuple[Result, list[Evidence]]] = {}
    for result in results:
        if entry.area == "health" and all(device.planned for device in result.devices):
            continue
        if result.outcome == "pass" and not any(map(_proves, result.proof)):
            result = replace(result, outcome="unknown", summary="", because=NO_PROOF)
        if result.outcome == "pass":
            # A site has thousands, and only their devices and lines are shown.
            key = (result.devices, result.summary, *result.details.items())
            lines = passes.setdefault(key, (result, []))[1]
            lines += (line for each in result.proof for line in _evidence(each))
        else:
            yield result if result.summary else replace(result, summary=f"{_title(entry, result)}.")
    for first, lines in passes.values():
        yield Result("pass", first.devices, first.summary or title, (tuple(lines),), first.details)


def _proves(proof: Proof) -> bool:
    """Whether it is a line of output that gave a value, or what a proposal or inventory states."""
    if isinstance(proof, tuple):
        return bool(proof)
    if isinstance(proof, Link | Part):
        return bool(proof.evidence) or proof.planned
    return not isinstance(proof, Unread) and bool(proof.evidence or proof.basis in _STATED)


def findings_of(
    rule_id: str, results: Iterable[Accepted], site: Site, catalog: Catalog
) -> Iterator[Finding | NotChecked]:
    results = sorted(results, key=lambda pair: _ORDER[pair[0].outcome])
    not_passing = {d for result, _ in results if result.outcome != "pass" for d in result.devices}
    is_health = catalog.rules[rule_id].area == "health"
    groups: dict[tuple[object, ...], list[Accepted]] = {}
    for result, accepted in results:
        if result.outcome == "pass" and not not_passing.isdisjoint(result.devices):
            continue
        if result.because and (is_health or result.because.excused):
            key: tuple[object, ...] = (NotChecked, _lack(result))
        else:
            key = (
                result.outcome,
                result.summary,
                accepted,
                result.caused_by,
                *result.details.items(),
                _lack(result),
            )
        groups.setdefault(key, []).append((result, accepted))
    for key, group in groups.items():
        like = [result for result, _ in group]
        if key[0] is NotChecked and like[0].because:
            names = dict.fromkeys(device.name for result in like for device in result.devices)
            lacks = _lacks(like)
            yield NotChecked(rule_id, tuple(names), lacks[0].reason, lacks[0].command, lacks)
        else:
            yield _finding(rule_id, like, group[0][1], site, catalog)


def _title(entry: Rule, result: Result) -> str:
    titles = {
        "pass": entry.title,
        "fail": entry.fault,
        "unknown": f"Could not check {entry.checks}",
    }
    return titles[result.outcome]


def _lack(result: Result) -> object:
    """A key that groups unknowns where one tool failed in one way, whatever the card."""
    because = result.because
    if because is None:
        return None
    tool = (because.command or "").partition(" ")[0]
    if because.excused and because.trouble is Trouble.SUDO_REFUSED:
        # Its reason ends in a sudoers line, which names the port.
        return tool, because.trouble
    return tool, because.reason.removeprefix(because.command or ""), result.devices[0].owner


def _finding(
    rule_id: str, like: list[Result], accepted: Acceptance | None, site: Site, catalog: Catalog
) -> Finding:
    entry, first = catalog.rules[rule_id], like[0]
    devices = distinct(device for result in like for device in result.devices)
    owner = first.details.get("owner", entry.owner)
    if owner == "dell-storage" and all(d.planned for d in site.clusters or devices):
        owner = "dell-storage-quote"
    source = first.details.get("source", entry.source)
    is_failure = first.outcome == "fail"
    is_unconfirmed = first.outcome == "unknown" and first.because is None
    proof = [item for result in like for item in result.proof]
    about = (each for result in like if first.outcome != "pass" for each in result.subjects)
    parts = dict.fromkeys(each for each in about if isinstance(each, Part))
    citation = cite(catalog, entry, source)
    if is_unconfirmed:
        remedy = f"Ask {catalog.owners[owner].path}."
    else:
        remedy = entry.remedy if is_failure else _what_would_settle(like, site)
    named = listing((device.name for device in devices), _MOST_NAMED)
    return Finding(
        rule=rule_id,
        title=_title(entry, first),
        area=entry.area,
        outcome=first.outcome,
        severity=first.details.get("severity", entry.severity),
        verdict=entry.verdict if is_failure else None,
        topic=entry.topic,
        devices=tuple(device.name for device in devices),
        subjects=tuple(PartName(part.device.name, part.noun, part.name) for part in parts),
        summary=first.summary,
        remedy=first.details.get("remedy", remedy).replace(DEVICES, named) or None,
        owner=catalog.owners[owner].path,
        owner_id=owner,
        source=source,
        voice="not confirmed" if is_unconfirmed else catalog.sources[source].voice,
        seen=citation.seen,
        quote=citation.quote,
        accepted=accepted,
        caused_by=first.caused_by,
        evidence=tuple(dict.fromkeys(e for item in proof for e in _evidence(item))),
        component=first.details.get("component"),
        links=tuple(item for item in proof if isinstance(item, Link))
        if first.outcome != "pass"
        else (),
        lacks=_lacks(like),
    )


def _lacks(like: list[Result]) -> tuple[Unread, ...]:
    return tuple(result.because for result in like if result.because)


def _evidence(proof: Proof) -> tuple[Evidence, ...]:
    return proof if isinstance(proof, tuple) else proof.evidence


def _what_would_settle(like: list[Result], site: Site) -> str:
    """The remedy for an unknown: which command to run on which device, and who may run it."""
    lacks = _lacks(like)
    if not lacks:
        return ""
    first = lacks[0]
    if not (first.command and first.device):
        return first.step or f"Check this by hand, because {first.reason}."
    covered = next((c for c in site.coverage if c.endpoint.name == first.device), None)
    who = (covered and covered.endpoint.owner) or "someone with a login"
    where = listing((lack.device for lack in lacks), _MOST_NAMED)
    if covered and covered.endpoint.transport == "redfish":
        return f"Sweep {where} again, or also over SSH. Redfish did not give it: {first.reason}"
    as_root = " as root" if first.needs_root else ""
    if covered and covered.endpoint.access == "script" and covered.status == "unread":
        script = f"`sitesweep script {covered.platform}`"
        return f"Have {who} run {script} on {where}, for `{first.command}` and more; import it."
    why = first.reason.removeprefix(f"{first.command}: ")
    return f"Have {who} run `{first.command}`{as_root} on {where}. We could not: {why}"
