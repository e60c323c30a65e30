"""A pass needs proof: each rule on a site where it passes, and on one where it fails."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

from sitesweep.catalog.load import load_catalog
from sitesweep.rules.judge import SupportPolicy
from sitesweep.rules.rule import RULES, all_rules, passed
from sitesweep.site.build import build_site
from sitesweep.site.model import Site
from sitesweep.site.proposal.apply import ProposalFile
from sitesweep.site.value import Absent, Basis, Known
from tests.support.bundles import devices_from, visits_of, without
from tests.support.sites import UNREAD, card, outcomes, seen, server
from tests.support.synthetic import runs
from tests.support.synthetic.cards import B3140H, CX5
from tests.support.synthetic.health import all_faults
from tests.support.synthetic.hosts import DOCA_3_1
from tests.support.synthetic.sick_sites import SickSite
from tests.support.synthetic.small_site import SmallSite
from tests.support.thorough import some

QUOTED_BY_OTHERS = ("backend-nos-pin", "power-cycle-pending")
SOUND = SmallSite()
SLOW_BACK_END = SmallSite(cluster={"back_end_gbe": 25})
SHARED_SWITCH = SmallSite(cabling={"host": "backend01"})
DSE = "servers: [{name: gpu01, dse: yes}]"
NEW_NODES = "clusters: [{name: data, nodes: [{model: A300, count: 4, back_end: SPEED}]}]"
NEW_SERVERS = "servers: [{name: new, model: R670, gpu: none, count: COUNT, switches: leaf01}]"
NO_POWER = (
    "DISPLAY_LEVEL   2 (0:basic, 1:advanced, 2:log)\nDEV_NAME        pcie-0000:32:00.2\n"
    " CRIT[BL31]: ATX power not detected! Halting system!!\n"
)


class Sites(NamedTuple):
    fails: SmallSite
    passes: SmallSite = SOUND


def with_runs(line, failing, passing):
    return Sites(*(SmallSite(host={"instead": {line: text}}) for text in (failing, passing)))


# A new rule adds one entry.
SITES = {
    "backend-isolation": Sites(SHARED_SWITCH),
    "backend-25g-exclusion": Sites(SLOW_BACK_END),
    "backend-all-performance": Sites(SLOW_BACK_END),
    "backend-card": Sites(SLOW_BACK_END),
    "backend-switch-speed": Sites(SLOW_BACK_END),
    "backend-switch-model": Sites(SmallSite(back_end={"model": "SN4700"})),
    "backend-switch-eol": Sites(SmallSite(back_end={"model": "Z9100-ON"})),
    "backend-nos-pin": Sites(SmallSite(back_end={"version": "5.18.1"})),
    "pin-conflict": Sites(SHARED_SWITCH),
    "backend-subnets": Sites(
        SmallSite(edits={"198.51.100.129-198.51.100.190": "198.51.100.31-198.51.100.60"})
    ),
    "backend-mixed-media": Sites(
        SmallSite(edits={"data-3: \tether ": "data-3: \tlladdr 0.0.0.48.fe.80.0.0 "})
    ),
    "backend-redundancy": Sites(SmallSite(cabling={"int-b": "backend01"})),
    "backend-aggregation": Sites(SmallSite(cluster={"lagg": ("mce0", "mce1")})),
    "backend-breakout": Sites(
        fails=SmallSite(proposal=NEW_NODES.replace("SPEED", "25")),
        passes=SmallSite(proposal=NEW_NODES.replace("SPEED", "100")),
    ),
    "port-capacity": Sites(
        fails=SmallSite(proposal=NEW_SERVERS.replace("COUNT", "400")),
        passes=SmallSite(proposal=NEW_SERVERS.replace("COUNT", "4")),
    ),
    "nos-lifecycle": Sites(SmallSite(leaf={"version": "5.10.1"})),
    "role-mismatch": Sites(SHARED_SWITCH),
    "stack-drift": Sites(SmallSite(leaf={"version": "5.13.1"})),
    "bf3-pcie-training": Sites(SmallSite(bluefield={"firmware": "32.41.1000"})),
    "card-missing": Sites(SmallSite(bluefield={"trained": False})),
    "server-health": Sites(
        fails=SmallSite(redfish={"unhealthy": {"System.Embedded.1": "Critical"}}),
        passes=SmallSite(redfish={}),
    ),
    "bf3-no-memory": Sites(
        SmallSite(
            bluefield={"firmware": "32.40.1000", "mode": "dpu"},
            host={"idrac": "7.10.50.00", "cpld": "1.1.7"},
        )
    ),
    "power-cycle-pending": Sites(SmallSite(bluefield={"next_mode": "dpu"})),
    "bf3-aux-power": Sites(
        SmallSite(
            bluefield={"started": False}, host={"instead": {"cat /dev/rshim0/misc": NO_POWER}}
        )
    ),
    "doca-cycle": Sites(SmallSite(host={"doca": DOCA_3_1})),
    "doca-horizon": Sites(SmallSite(connectx={"model": CX5, "firmware": "16.35.4030"})),
    "adapter-platform": Sites(SmallSite(connectx={"model": B3140H, "firmware": "32.50.1002"})),
    "host-os": Sites(SmallSite(proposal="servers: [{name: gpu01, dse: yes, os: ESXi 7.0 U3}]")),
    "dse-channel-card": Sites(
        fails=SmallSite(host={"headers": {"sold_by": "nvidia"}}, proposal=DSE),
        passes=SmallSite(edits={"MT_0000000883": "DEL0000000001"}, proposal=DSE),
    ),
    "k8s-window": Sites(SmallSite(kubernetes={"version": "1.31.4"})),
    "ofed-driver-tag": Sites(SmallSite(kubernetes={"driver": "doca3.3.0-26.01-1.0.0.0-0"})),
    "k8s-ready": Sites(SmallSite(kubernetes={"policy_state": "notReady"})),
    "operator-dpu-mode": Sites(
        fails=SmallSite(bluefield={"mode": "dpu"}, kubernetes={"rails": ["enp50s0f0np0"]}),
        passes=SmallSite(bluefield={"mode": "nic"}, kubernetes={"rails": ["enp50s0f0np0"]}),
    ),
    "cni-claims-rdma-pf": Sites(SmallSite(kubernetes={"cni_uplink": "enp25s0f0np0"})),
    "rdma-not-allocatable": Sites(SmallSite(edits={'"rdma/rails": "63"': '"rdma/rails": "0"'})),
    "nccl-test": with_runs(
        "all_reduce_perf", runs.all_reduce(["gpu01"], wrong=4), runs.all_reduce(["gpu01"])
    ),
    "rdma-bandwidth": with_runs(
        "ib_write_bw", runs.write_bw() + " Completion with error at client\n", runs.write_bw()
    ),
    "dcgm-diag": with_runs("dcgmi diag", runs.dcgm_diag(memory=(3, "Fail", "")), runs.dcgm_diag()),
    "numa-alignment": Sites(SmallSite(kubernetes={"topology": "none"})),
}


@dataclass(frozen=True)
class Planted:
    """A site for the health rules, with one fault or none."""

    fault: object = None
    proposal = None

    @cached_property
    def built(self):
        site = SickSite(4)
        if not self.fault:
            site.draw(*site.hosts)
        return site, site.plant([self.fault] if self.fault else [])

    @cached_property
    def policy(self):
        """With the site's cabling plan."""
        return self.built[0].policy()

    def transcripts(self):
        return self.built[0].transcripts()


# A health rule needs no entry: the first fault that it finds serves.
HEALTH = {
    expected.rule: Sites(Planted(fault), Planted())
    for fault in reversed(all_faults().values())
    for expected in Planted(fault).built[1]
    if expected.rule not in SITES
}
SITES |= HEALTH


@cache
def swept(site):
    with TemporaryDirectory() as folder:
        visits = visits_of(Path(folder, "bundle"), devices_from(site.transcripts()))
        if not site.proposal:
            return visits, None
        Path(folder, "change.yaml").write_text(site.proposal, encoding="utf-8")
        return visits, ProposalFile.load(Path(folder, "change.yaml"))


def judged(site, rule, lost=frozenset()):
    """The site's assessment, with these evidence files lost. To save time, most rules are out."""
    visits, change = swept(site)
    policy = site.policy if isinstance(site, Planted) else SupportPolicy.load()
    rules = {name: policy.catalog.rules[name] for name in (rule, *QUOTED_BY_OTHERS)}
    catalog = policy.catalog.model_copy(update={"rules": rules})
    built = build_site(without(visits, lambda _, r: r.file in lost), catalog)
    planned = change.laid_on(built, catalog) if change else built
    return replace(policy, catalog=catalog).assess(planned)


@cache
def found(rule, site, lost=frozenset()):
    """For each outcome and device, the files that its findings cite."""
    assessment, box = judged(site, rule, lost), boxes(site)
    cited = {"pass": {}, "fail": {}, "unknown": {}}
    for finding in assessment.findings:
        for device in finding.devices if finding.rule == rule else ():
            files = cited[finding.outcome].setdefault(box[device], set())
            files.update(file for file, _ in finding.evidence)
    # A health rule that lacks its data is not checked.
    for lack in assessment.not_checked:
        cited["unknown"] |= {box[device]: set() for device in lack.devices if lack.rule == rule}
    return cited


@cache
def boxes(site):
    """With its service tag unread, an iDRAC stands alone. It is still the same server."""
    devices = judged(site, "card-missing").devices
    return {device.name: device.part_of or device.name for device in devices}


def facts_in(site, files):
    readings = (reading for visit in swept(site)[0] for reading in visit.readings)
    return {type(fact) for reading in readings if reading.file in files for fact in reading.facts}


@pytest.mark.parametrize("rule", load_catalog().rules)
def test_every_rule_is_seen_to_fail_and_to_pass(rule):
    assert rule in SITES, "add a site on which it fails"
    assert found(rule, SITES[rule].fails)["fail"]
    assert set(outcomes(judged(SITES[rule].passes, rule), rule)) == {"pass"}


@pytest.mark.parametrize("rule", SITES)
def test_losing_what_a_pass_cites_ends_it_unless_another_source_gives_the_fact(rule):
    site = SITES[rule].passes
    for device, cited in list(found(rule, site)["pass"].items())[: 1 if rule in HEALTH else None]:
        lost = frozenset()
        while cited is not None:
            assert cited and not cited & lost, f"{device} passes with nothing to cite"
            assert not lost or facts_in(site, cited) & facts_in(site, lost), (device, cited)
            lost |= cited
            cited = found(rule, site, lost)["pass"].get(device)


@pytest.mark.parametrize("rule", SITES)
def test_losing_what_a_failure_cites_leaves_it_failing_or_unknown(rule):
    site = SITES[rule].fails
    for device, cited in found(rule, site)["fail"].items():
        # A failure that rests on the inventory cites nothing.
        for lost in map(frozenset, (cited, *([file] for file in some(sorted(cited))))):
            assert device in found(rule, site, lost)["fail"] | found(rule, site, lost)["unknown"]


@pytest.mark.parametrize("rule", [rule for rule in SITES if rule not in HEALTH])
def test_no_lost_capture_turns_a_failure_into_a_pass(rule):
    site = SITES[rule].fails
    failing = found(rule, site)["fail"].keys()
    for file in some((r.file for visit in swept(site)[0] for r in visit.readings if r.file), rule):
        without_it = found(rule, site, frozenset([file]))
        assert not (without_it["pass"].keys() - without_it["unknown"].keys()) & failing, file


def test_nothing_passes_on_a_site_that_gave_no_output():
    blank = SupportPolicy.load().assess_visits(without(swept(SOUND)[0], lambda *_: True))
    assert {finding.outcome for finding in blank.findings} == {"unknown"}


@pytest.mark.parametrize(
    ("proof", "outcome"),
    [
        ((), "unknown"),
        (((),), "unknown"),
        ((UNREAD,), "unknown"),
        ((replace(UNREAD, evidence=seen("refused").evidence),), "unknown"),
        ((Absent("nothing looked"),), "unknown"),
        ((Known(8, Basis.INFERRED),), "unknown"),
        ((card(evidence=()),), "unknown"),
        ((seen(8),), "pass"),
        ((Absent("no such package", seen("none").evidence),), "pass"),
        ((Known(8, Basis.PROPOSAL),), "pass"),
        ((Known(8, Basis.INVENTORY),), "pass"),
    ],
)
def test_a_rule_that_passes_every_server_is_believed_only_with_proof(monkeypatch, proof, outcome):
    def rogue(site, catalog):
        return [passed(each, "All is well.", *proof) for each in site.servers]

    all_rules()
    monkeypatch.setitem(RULES, "card-missing", rogue)
    assessment = SupportPolicy.load().assess(Site(servers=[server()]))
    assert outcomes(assessment, "card-missing") == [outcome]


def test_a_pass_may_rest_on_the_seller_that_the_inventory_names():
    site = SmallSite(host={"headers": {"sold_by": "dell"}}, proposal=DSE)
    assert outcomes(judged(site, "dse-channel-card"), "dse-channel-card") == ["pass"]
