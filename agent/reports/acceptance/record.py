"""What an acceptance record says: each check, the open items, and the exit status they give."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from sitesweep.evidence.bundle import Bundle
from sitesweep.evidence.layout import SUMS
from sitesweep.inputs.groups import distinct, grouped
from sitesweep.inputs.text import counted, listing
from sitesweep.reports.acceptance.measurements import Measurements
from sitesweep.reports.acceptance.order import compare_order
from sitesweep.reports.digest import Digest
from sitesweep.reports.not_checked import Causes
from sitesweep.reports.unread import without_sudoers
from sitesweep.reports.wording import sentence
from sitesweep.rules.assessment import Assessment, Finding
from sitesweep.site.model import Site
from sitesweep.site.proposal.apply import ProposalFile
from sitesweep.site.storage import Node
from sitesweep.site.subject import Device
from sitesweep.site.value import Evidence, Unread

_ENGINEER = "the engineer who ran sitesweep"
_SELLER = "the vendor that took the order"
_INSTALLER = "the team that installed the site"
_BY_HAND = "Check it by hand, and attach the result to this record."
_MOST_DETAILS = 4
_LONGEST_QUOTE = 90
_STATES = ("fail", "open", "accepted", "note", "pass")
"""The worst first."""


@dataclass(frozen=True, slots=True, kw_only=True)
class OpenItem:
    is_fault: bool
    """Something is wrong. Otherwise, something is not proven."""
    title: str
    details: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    owner: str
    rules: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Check:
    rule: str
    title: str
    state: str
    """The worst that it has anywhere: `fail`, `open`, `accepted`, `note` or `pass`."""
    devices: dict[str, list[str]]
    """By state."""
    items: list[int]
    """The numbers of its open items."""
    shown: Finding | None
    """The finding whose proof is printed."""
    proof: Evidence | None
    quote: str


class AcceptanceRecord:
    def __init__(self, assessment: Assessment, bundle: Bundle, against: Path | None) -> None:
        self.assessment, self.digest = assessment, Digest(assessment, bundle)
        site, catalog = assessment.site, assessment.catalog
        self.against = against.name if against else None
        order = ProposalFile.load(against).laid_on(Site(), catalog) if against else None
        self.order = compare_order(order, site, catalog) if order else []
        self.tests = Measurements(assessment)
        self.is_replay = bundle.manifest.replay
        self.is_intact = bundle.sealed and not bundle.integrity()
        self.seal = sha256(bundle.read(SUMS)).hexdigest() if self.is_intact else None
        items = [
            *self._about_the_bundle(bundle),
            *self._faults(),
            *self._order_items(),
            *self._missing_tests(),
            *self._not_checked(),
        ]
        self.items = sorted(items, key=lambda item: not item.is_fault)
        self.checks = sorted(self._checks(), key=lambda check: _STATES.index(check.state))

    @property
    def exit_status(self) -> int:
        if self.assessment.exit_status == 1 or any(item.is_fault for item in self.items):
            return 1
        return 3 if self.items else self.assessment.exit_status

    @property
    def verdict(self) -> str:
        """The result, in two sentences."""
        faults = sum(item.is_fault for item in self.items)
        unproven = len(self.items) - faults
        if self.exit_status == 1:
            needs = counted(faults, "item needs", "items need")
            more = f", and {counted(unproven, 'more is', 'more are')} not proven" * bool(unproven)
            return f"Not ready for acceptance. {needs} repair or a decision{more}."
        if self.exit_status == 3:
            are = counted(unproven, "item is", "items are")
            return f"Not yet proven. No fault was found, but {are} open."
        but = " except for what the customer has accepted" * bool(self.digest.accepted)
        return f"Ready for acceptance. No fault was found{but}, and no item is open."

    def _about_the_bundle(self, bundle: Bundle) -> Iterator[OpenItem]:
        if not self.is_intact:
            what = "was changed after it was sealed" if bundle.sealed else "was never sealed"
            steps = ("Sweep the site again, or use an untouched copy of the bundle.",)
            title = f"The evidence {what}, so it proves nothing."
            yield OpenItem(is_fault=False, title=title, steps=steps, owner=_ENGINEER)
        if bundle.manifest.excerpt:
            title, steps = "The evidence is only a part of the site.", ("Use the whole bundle.",)
            yield OpenItem(is_fault=False, title=title, steps=steps, owner=_ENGINEER)

    def _faults(self) -> Iterator[OpenItem]:
        faults = (f for f in self.assessment.findings if _state(f) == "fail")
        in_order = sorted(faults, key=lambda f: (f.caused_by is not None, f.severity == "warning"))
        for (rule, owner), like in grouped(in_order, lambda f: (f.rule, f.owner)).items():
            is_varied = len({finding.devices for finding in like}) > 1
            details = [_with_devices(finding, is_varied) for finding in like]
            is_warning = all(finding.severity == "warning" for finding in like)
            yield OpenItem(
                is_fault=True,
                title=sentence(like[0].title + " (warning)" * is_warning),
                details=_first_few(details),
                where=tuple(distinct(name for finding in like for name in finding.devices)),
                steps=_first_few(distinct(filter(None, map(self._step, like)))),
                owner=owner,
                rules=(rule,),
            )

    def _step(self, fault: Finding) -> str | None:
        if not fault.caused_by:
            return fault.remedy
        cause = self.assessment.catalog.rules[fault.caused_by.rule].fault
        return f'Fix its likely cause first, "{cause}". Then sweep again.'

    def _order_items(self) -> Iterator[OpenItem]:
        for line in self.order:
            if line.state == "short":
                yield OpenItem(
                    is_fault=True,
                    title=f"{line.item}: {line.ordered} ordered, {line.found} found.",
                    details=(sentence(line.note),) if line.note else (),
                    steps=("Deliver what is missing. If it is on site, add it to the sweep.",),
                    owner=_SELLER,
                )
            elif line.state == "open":
                yield OpenItem(
                    is_fault=False,
                    title=f"{line.item}: not compared with the order.",
                    details=(line.doubt,),
                    steps=("Sweep again." if line.ordered else "Add it to the order's file.",),
                    owner=_ENGINEER,
                )

    def _missing_tests(self) -> Iterator[OpenItem]:
        tests = self.tests
        if tests.without_bandwidth or not tests.has_figure:
            yield OpenItem(
                is_fault=False,
                title="No bandwidth was measured across the network.",
                where=tuple(tests.without_bandwidth),
                steps=("Run `all_reduce_perf` or `ib_write_bw` between hosts, and send the log.",),
                owner=_INSTALLER,
            )
        if tests.without_diagnostic:
            yield OpenItem(
                is_fault=False,
                title="The DCGM diagnostic was supplied for some GPU hosts, but not for these.",
                where=tuple(tests.without_diagnostic),
                steps=("Run `dcgmi diag -r 3` on each, and send the log.",),
                owner=_INSTALLER,
                rules=("dcgm-diag",),
            )
        if tests.unread_hosts:
            yield OpenItem(
                is_fault=False,
                title="An NCCL test ran on hosts that were not read.",
                where=tuple(tests.unread_hosts),
                steps=("Add them to the inventory under these names, and sweep again.",),
                owner=_ENGINEER,
            )

    def _not_checked(self) -> Iterator[OpenItem]:
        site, rules = self.assessment.site, self.assessment.catalog.rules
        owners = {each.endpoint.name: each.endpoint.owner for each in site.coverage}
        causes = Causes(self.assessment)
        # A value that no check needs is open only if a device counts as partly read without it.
        needed = {
            causes.of(lack, each.endpoint.name)
            for each in site.coverage
            for lack in (*each.lacking.values(), *([Unread(each.failure)] if each.failure else []))
        }
        for cause in causes.all:
            if not (cause.is_whole or cause.checks or cause in needed):
                continue
            missed = listing(cause.missed, _MOST_DETAILS) or "a part of the device"
            named = distinct(filter(None, map(owners.get, cause.devices)))
            is_test = any(rules[rule].topic == rules["nccl-test"].topic for rule in cause.checks)
            by_default = _INSTALLER if is_test and not cause.is_whole else _ENGINEER
            yield OpenItem(
                is_fault=False,
                title=f"Not checked: {missed}.",
                details=(without_sudoers(cause.title),),
                where=tuple(cause.devices),
                steps=tuple(map(_without_lines_below, cause.steps)) or (_BY_HAND,),
                owner=listing(named) or by_default,
                rules=tuple(cause.checks),
            )
        nodes = (node for cluster in site.clusters for node in cluster.nodes)
        units: list[Device | Node] = [*site.switches, *site.servers, *nodes]
        unread = {row.name for row in self.assessment.devices if row.status == "unread"}
        if names := [
            u.name for u in units if isinstance(u.serial, Unread) and u.name not in unread
        ]:
            yield OpenItem(
                is_fault=False,
                title="The serial number was not read.",
                where=tuple(names),
                steps=("Copy it from the label into the inventory below.",),
                owner=_ENGINEER,
            )

    def _checks(self) -> Iterator[Check]:
        assessment = self.assessment
        findings = grouped(assessment.findings, lambda finding: finding.rule)
        lacks = grouped(assessment.not_checked, lambda each: each.rule)
        for rule, entry in assessment.catalog.rules.items():
            by_state = grouped(findings.get(rule, ()), _state)
            devices = {
                state: [n for f in by_state.get(state, ()) for n in f.devices] for state in _STATES
            }
            devices["open"] += [name for each in lacks.get(rule, ()) for name in each.devices]
            devices["open"] += self.tests.without_diagnostic if rule == "dcgm-diag" else ()
            if not (states := [s for s in _STATES if devices[s] or s in by_state]):
                continue
            judged = (f for state in _STATES if state != "open" for f in by_state.get(state, ()))
            shown = next(judged, None)
            proof = shown.evidence[0] if shown and shown.evidence else None
            quote = self.digest.quoted(proof, shown) if proof and shown else ""
            yield Check(
                rule=rule,
                title=entry.title,
                state=states[0],
                devices={state: distinct(devices[state]) for state in states},
                items=[n for n, item in enumerate(self.items, 1) if rule in item.rules],
                shown=shown,
                proof=proof,
                quote=quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…",
            )


def _state(finding: Finding) -> str:
    if finding.outcome != "fail":
        return "pass" if finding.outcome == "pass" else "open"
    return "accepted" if finding.accepted else "note" if finding.severity == "note" else "fail"


def _with_devices(finding: Finding, is_varied: bool) -> str:
    is_named = all(name in finding.summary for name in finding.devices[:_MOST_DETAILS])
    lead = f"{listing(finding.devices, 3)}: " if is_varied and not is_named else ""
    return lead + finding.summary


def _first_few(sentences: list[str]) -> tuple[str, ...]:
    more = len(sentences) - _MOST_DETAILS
    rest = [f"The full report has {more} more."] if more > 0 else []
    return (*sentences[:_MOST_DETAILS], *rest)


def _without_lines_below(step: str) -> str:
    return step.replace("the sudoers lines below", "the sudoers lines in the full report")
