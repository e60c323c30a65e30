"""The runbook of sites that each have one difficulty."""

import re
from itertools import pairwise

import pytest

from sitesweep import api
from sitesweep.evidence.bundle import open_bundle
from sitesweep.reports.documents.render import render_document
from sitesweep.reports.heading import Heading
from sitesweep.reports.wording import ranges
from sitesweep.rules.judge import SupportPolicy
from sitesweep.upgrade.plan import plan_upgrade
from tests.support.bundles import bundle_of, devices_from, run, scenario_devices, visits_of
from tests.support.sites import checked
from tests.support.synthetic.cards import B3220, CX8, Card
from tests.support.synthetic.hosts import DOCA_3_1, DOCA_3_3, Host
from tests.support.synthetic.kubernetes import Kubernetes
from tests.support.synthetic.scenarios import CX8_ROW, FABRIC, cluster, pair, rail_optimised
from tests.support.synthetic.site import Site, cable, spread
from tests.support.synthetic.small_site import SmallSite
from tests.support.synthetic.switches import Cumulus

OLD = {"version": "5.16.1", "headers": FABRIC}
TAG_3_3 = "doca3.3.0-26.01-1.0.0.0-0"
STAYS = "decisions:\n- {{rule: stack-drift, accepted_by: Lab, date: 2026-10-01, {}}}"


@pytest.fixture
def written(tmp_path):
    """The Plan and the text of a site's runbook: to a proposal, or else to the newest stack."""

    def write(site, proposal=None, decisions=None):
        visits = visits_of(tmp_path / "visit", devices_from(site.transcripts()))
        if proposal:
            with open_bundle(tmp_path / "visit") as bundle:
                assessment = checked(proposal, bundle)
        else:
            (path := tmp_path / "decisions.yaml").write_text(decisions or "decisions: []")
            assessment = SupportPolicy.load("newest", decisions=path).assess_visits(visits)
        return plan_upgrade(assessment), render_document("upgrade", assessment, Heading(), False)

    return write


def host(site, name="gpu01", leaves=(), cards=None, **settings):
    cards = cards or [Card(CX8, CX8_ROW), Card(CX8, CX8_ROW)]
    added = site.add(Host(name, "XE9780", cards, gpu="NVIDIA B300 SXM6 AC", **settings))
    spread(added.uplinks(), leaves or [site.add(Cumulus(f"{name}-leaf", headers=FABRIC))])
    return added


def one_host(*cards, kubernetes=None, **settings):
    site = Site()
    added = host(site, cards=list(cards), **settings)
    if kubernetes:
        site.add(Kubernetes("k8s", [added], **kubernetes))
    return site


def moves(plan):
    actions = (action for step in plan.steps for action in step.actions)
    return [(action.changes[0].component, action.changes[0].after) for action in actions]


def batches(plan):
    return [step.devices for step in plan.steps]


def broken(plan):
    return {(c.place.rule, c.until) for step in plan.steps for c in step.concerns if c.is_broken}


def test_a_site_on_its_stack_has_nothing_to_change_and_still_names_its_back_end(written):
    plan, text = written(SmallSite())
    assert not plan.steps
    assert "**We found no version to change.**" in text
    assert "**backend01 and backend02: PowerScale back end.**" in text


def test_a_proposal_for_every_switch_moves_none_of_the_back_end(written):
    plan, text = written(SmallSite(), 'switches: [{name: "*", nos: 5.17.0}]')
    assert batches(plan) == [["leaf01"]]
    assert "We left out the proposal's changes to backend01 and backend02." in text
    assert "Downgrade Cumulus Linux from 5.18.1 to **5.17.0** on leaf01." in text


def test_a_spine_over_leaves_that_carry_a_back_end_is_not_touched(written):
    site = Site()
    leaves, spine = pair(site, Cumulus, "leaf", **OLD), site.add(Cumulus("spine01", **OLD))
    for leaf in leaves:
        cable(leaf.free_port(400), spine)
    cluster(site, leaves, leaves)
    plan, _ = written(site)
    assert [each.switch for each in plan.protected] == ["leaf01", "leaf02", "spine01"]
    assert not plan.steps


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"version": "5.16.1"}, "The role is not known"),
        ({"version": "5.9.1", "headers": FABRIC}, "the one that Dell requires for a back end"),
    ],
)
def test_a_switch_with_silent_ports_may_carry_an_unlisted_cluster(written, settings, reason):
    site = Site()
    switches = pair(site, Cumulus, "sw", **settings)
    cluster(site, switches, switches).platform = None
    plan, text = written(site, 'switches: [{name: "*", nos: 5.18.1}]')
    assert not plan.steps
    assert re.search(f"sw01 and sw02: may carry a PowerScale back end.*{reason}", text)


def test_rails_and_spines_go_by_halves_after_one_first_switch(written):
    site = Site()
    rail_optimised(site, 2)
    plan, text = written(site, 'switches: [{name: "*", nos: 5.17.0}]')
    assert batches(plan) == [["spine01"], ["spine02"], ["leaf01", "leaf02"], ["leaf03", "leaf04"]]
    assert "gpu01 and gpu02: 4 of 8 links to the GPU fabric stay up." in text
    assert "Stop the GPU jobs on gpu01 and gpu02." in text
    assert "Outage" not in text


def test_two_switches_that_are_cabled_together_never_restart_together(written):
    site = Site()
    leaves = [site.add(Cumulus(f"leaf{n}", **OLD)) for n in range(6)]
    cable(leaves[1].free_port(400), leaves[2])
    host(site, leaves=leaves, cards=[Card(CX8, CX8_ROW) for _ in leaves])
    plan, _ = written(site)
    assert max(map(len, batches(plan))) > 1
    assert not any({"leaf1", "leaf2"} <= set(batch) for batch in batches(plan))


def test_an_only_spine_and_a_single_homed_host_are_outages_and_come_last(written):
    site = Site()
    leaves, spine = pair(site, Cumulus, "leaf", **OLD), site.add(Cumulus("spine01", **OLD))
    for leaf in leaves:
        cable(leaf.free_port(400), spine)
    host(site, "gpu01", leaves), host(site, "gpu02", leaves[:1])
    plan, text = written(site)
    assert batches(plan) == [["leaf02"], ["spine01"], ["leaf01"]]
    assert "will not reach each other:** leaf01; leaf02." in text
    assert "Outage: gpu02 will have no link to the GPU fabric." in text


def test_a_switch_with_an_unexplained_link_restarts_alone_and_is_not_proven(written):
    site = Site()
    leaves = [site.add(Cumulus(f"leaf{n}", **OLD)) for n in range(4)]
    host(site, leaves=leaves, cards=[Card(CX8, CX8_ROW) for _ in leaves])
    cluster(site, leaves[2:], leaves[2:]).platform = None
    plan, text = written(site)
    assert batches(plan)[-2:] == [["leaf2"], ["leaf3"]]
    assert "Not proven: not every link of leaf3 is known." in text


def test_one_host_goes_first_and_a_power_cycle_follows_the_firmware(written):
    site = Site()
    leaves = pair(site, Cumulus, "leaf", headers=FABRIC)
    for n in range(1, 6):
        host(site, f"gpu0{n}", leaves, [Card(CX8, "40.48.1120") for _ in leaves], doca=DOCA_3_3)
    plan, text = written(site)
    assert list(map(len, batches(plan))) == [1, 4]
    assert not broken(plan)
    last = text.partition("## Step 2 of 2")[2]
    said = ("DOCA-Host from 3.3.0-088", "firmware from 40.48.1120", "full power cycle")
    said += ("Dell KB 000300192", "sitesweep diff after-step-1 after-step-2", "To roll back")
    assert all(a < b for a, b in pairwise(map(last.index, said)))


def test_level_2_has_no_safe_order_into_another_cycle(written):
    plan, text = written(one_host(Card(CX8, "40.46.3048"), doca=DOCA_3_1))
    assert broken(plan) == {("doca-cycle", 1)}
    assert "No safe order for gpu01" in text


def test_level_1_crosses_a_cycle_safely(written):
    site = SmallSite(
        host={"doca": DOCA_3_1},
        connectx={"firmware": "40.46.3048"},
        kubernetes={"driver": None},
        edits={"doca-all": "doca-ofed"},
    )
    plan, _ = written(site)
    assert [component for component, _ in moves(plan)] == ["doca-host", "connectx-8-firmware"]
    assert not broken(plan)


def test_the_firmware_goes_first_where_only_that_order_is_safe(written):
    """The driver stays in its cycle, so the old firmware is what fails, and is changed first."""
    plan, _ = written(one_host(Card(CX8, "40.46.3048"), doca=DOCA_3_3))
    assert [component for component, _ in moves(plan)] == ["connectx-8-firmware", "doca-host"]


def test_a_decision_keeps_the_driver_and_the_runbook_says_what_that_breaks(written):
    decision = STAYS.format("devices: gpu01, version: 3.1.0-091, pin: 3.5.0-082")
    plan, text = written(one_host(Card(CX8, "40.46.3048"), doca=DOCA_3_1), decisions=decision)
    assert moves(plan) == [("connectx-8-firmware", CX8_ROW)]
    assert broken(plan) == {("doca-cycle", None)}
    assert "no later step fixes it" in text
    assert "recorded decision keeps it" in text


def test_what_is_newer_than_the_stack_is_not_downgraded(written):
    plan, text = written(one_host(nccl="2.31.2"))
    assert not plan.steps
    assert "NCCL from 2.31.2 to 2.30.7. What runs is newer" in text


def test_mlnx_ofed_is_uninstalled_and_is_what_to_roll_back_to(written):
    _, text = written(one_host(doca=(None, "5.8-3.0.7")))
    assert "Uninstall MLNX_OFED 5.8-3.0.7 and install DOCA-Host **3.5.0-082** on gpu01." in text
    assert "**To roll back:** return DOCA-Host to MLNX_OFED 5.8-3.0.7." in text


def test_a_power_cycle_starts_what_waits_unless_that_leaves_the_stack(written):
    cards = Card(CX8, "40.48.1120", flashed=CX8_ROW), Card(CX8, CX8_ROW, flashed="40.48.1120")
    _, text = written(one_host(*cards, Card(B3220, "32.50.1002", next_mode="dpu")))
    assert "(card 0000:19:00.0) is already set to 40.50.1002." in text
    assert "(card 0000:32:00.0) to **40.50.1002** again. Otherwise the power cycle starts" in text
    assert "is already set to DPU mode." in text


def test_a_driver_from_a_container_changes_by_its_tag(written):
    plan, _ = written(one_host(doca=(None, DOCA_3_3[1]), kubernetes={"driver": TAG_3_3}))
    assert moves(plan) == [("doca-ofed-driver", "doca3.5.0-26.07-0.7.7.0-0")]


def test_a_package_does_not_replace_a_driver_from_a_container(written):
    site = one_host(doca=(None, DOCA_3_3[1]), kubernetes={"driver": TAG_3_3})
    plan, text = written(site, "servers: [{name: gpu01, doca_host: 3.5.0}]")
    assert not plan.steps
    assert "Change `kubernetes.driver` in the proposal." in text


def test_the_hosts_get_their_package_before_the_container_goes(written):
    site = one_host(doca=(None, DOCA_3_3[1]), kubernetes={"driver": TAG_3_3})
    plan, _ = written(
        site, "{servers: [{name: gpu01, doca_host: 3.5.0}], kubernetes: {driver: none}}"
    )
    assert [component for component, _ in moves(plan)] == ["doca-host", "doca-ofed-driver"]


def test_kubernetes_goes_one_minor_at_a_time_inside_both_ranges(written):
    old = {"version": "1.30.4", "gpu_operator": "25.3.1", "network_operator": "25.7.0"}
    goal = "kubernetes: {version: 1.36.1, gpu_operator: 26.7.0, network_operator: 26.7.0}"
    plan, _ = written(one_host(kubernetes=old), goal)
    stops = {name: [after for n, after in moves(plan) if n == name] for name, _ in moves(plan)}
    assert stops["kubernetes"] == ["1.31", "1.32", "1.33", "1.34", "1.35", "1.36.1"]
    assert stops["gpu-operator"] == ["25.10", "26.3.2", "26.7.0"]
    assert not any(step.concerns for step in plan.steps)


def test_kubernetes_beyond_an_operators_range_is_said_to_fail(written):
    plan, text = written(
        one_host(kubernetes={"version": "1.35.2"}), "kubernetes: {version: 1.37.0}"
    )
    assert broken(plan) == {("k8s-window", None)}
    assert "**Step 2: a support rule fails from there on.**" in text


def test_hardware_in_a_proposal_is_named_and_gets_no_step(written):
    switch = "switches: [{name: leaf01, model: SN5610, nos: 5.17.0}]"
    plan, _ = written(
        SmallSite(), f"{switch}\nclusters: [{{name: data, nodes: [{{model: F710}}]}}]"
    )
    assert not plan.steps
    left_out = [(each.device, each.what) for each in plan.left_out]
    assert left_out == [("leaf01", "Another model"), ("data", "New nodes")]


def test_a_pin_that_no_step_covers_is_named(tmp_path):
    visits = visits_of(tmp_path / "visit", devices_from(SmallSite().transcripts()))
    overlay = tmp_path / "overlay.yaml"
    overlay.write_text("stacks: {own: {date: 2027-01, components: {onefs: 9.14.0.0}}}")
    plan = plan_upgrade(SupportPolicy.load("own", [overlay]).assess_visits(visits))
    assert [each.what for each in plan.left_out] == ["OneFS from 9.10.1.2 to 9.14.0.0"]


def test_a_procedure_that_we_lack_is_not_confirmed_until_an_overlay_names_it(tmp_path):
    visits_of(tmp_path / "visit", devices_from(one_host().transcripts()))
    overlay = "{sources: {own: {title: Site manual}}, procedures: {bios: {source: own}}}"
    with open_bundle(tmp_path / "visit") as bundle:
        plain, laid = (
            render_document("upgrade", assessment, Heading(), False)
            for files in ({}, {"overlay": overlay})
            for assessment in [checked("servers: [{name: gpu01, bios: 2.0.1}]", bundle, **files)]
        )
    assert "Procedure: not confirmed. Before the window, ask Dell PowerEdge support." in plain
    assert "Procedure: Site manual [1]." in laid


def test_faults_come_before_the_steps_and_every_command_is_ours(tmp_path):
    bundle = bundle_of(tmp_path / "visit", scenario_devices("sick-cluster"))
    (proposal := tmp_path / "p.yaml").write_text('switches: [{name: "*", nos: 5.17.0}]')
    text = run("check", proposal, "--on", bundle, "--as", "upgrade").stdout
    assert text.index("## Do not touch") < text.index("RoCE is off") < text.index("## Step 1")
    commands = [span for span in re.findall("`([^`]+)`", text) if " " in span]
    assert {tuple(command.split()[:1]) for command in commands} == {("sitesweep",)}


def test_the_api_writes_a_page_by_the_ending(tmp_path):
    folder = bundle_of(tmp_path / "visit", devices_from(one_host(doca=DOCA_3_3).transcripts()))
    with api.open_bundle(folder) as bundle:
        result = api.runbook(bundle, tmp_path / "runbook.html", stack="newest")
    assert result.exit_status == 1
    assert "<h2>Step 1 of 1: host gpu01</h2>" in (tmp_path / "runbook.html").read_text("utf-8")


def test_a_quote_has_no_runbook():
    result = run("check", "examples/case-d.yaml", "--as", "upgrade")
    assert result.exit_code == 2
    assert "add --on BUNDLE" in result.output


def test_a_range_of_names_hides_none_and_adds_none():
    names = ["gpu10", "gpu07", "gpu08", "gpu09", "gpu12", "gpu9", "login", "leaf1", "leaf2"]
    assert ranges(names) == "gpu9, gpu07 to gpu10, gpu12, leaf1, leaf2 and login"
    assert ranges(f"n{number}-idrac" for number in range(8, 12)) == "n8-idrac to n11-idrac"
    assert ranges(["a01", "a02", "a3", "a04"]) == "a3, a01, a02 and a04"
