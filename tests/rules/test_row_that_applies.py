"""Which row a site is held to, and which of its devices."""

import json

import pytest

from sitesweep.rules.assessment import MISMATCHES
from sitesweep.rules.judge import SupportPolicy
from tests.support.bundles import bundle_of, devices_from, run, visits_of
from tests.support.sites import checked, outcomes
from tests.support.synthetic.cards import CX8
from tests.support.synthetic.hosts import DOCA_3_1
from tests.support.synthetic.scenarios import Unlisted
from tests.support.synthetic.site import cable
from tests.support.synthetic.sound_sites import DESIGNS, SoundSite
from tests.support.thorough import share_of

APRIL, NEWEST = "spectrum-x-2.1.2", "spectrum-x-2.3.1"
H200, H100, B300 = DESIGNS[2], DESIGNS[3], DESIGNS[-2]
PLAIN = dict.fromkeys(("declared", "spine", "north_south", "oob", "storage", "container"), False)


@pytest.fixture
def judged(tmp_path_factory):
    def judge(site, stack=None):
        folder = tmp_path_factory.mktemp("site") / "bundle"
        visits = visits_of(folder, devices_from(site.transcripts()))
        return SupportPolicy.load(stack).assess_visits(visits)

    return judge


def plain(design, fabric="spectrum", **extras):
    return SoundSite(0, fabric, design, **PLAIN | extras)


def named(site, name):
    return next(device for device in site.devices if device.name == name)


def gaps(assessment):
    return {(row.device, row.component) for row in assessment.versions if row.status in MISMATCHES}


def statuses(assessment, device, component):
    rows = assessment.versions
    return {row.status for row in rows if (row.device, row.component) == (device, component)}


@pytest.mark.parametrize("seed", range(share_of(66)))
def test_a_sound_site_raises_no_alarm(judged, seed):
    site = SoundSite(seed)
    assessment = judged(site)
    assert not gaps(assessment) and assessment.exit_status != 1
    failing = {finding.rule for finding in assessment.findings if finding.outcome == "fail"}
    # The first two rows pin firmware that Dell's later article warns of.
    assert failing <= {"bf3-pcie-training", "nos-lifecycle"}
    held = {row.device for row in assessment.versions if row.expected}
    if site.fabric == "spectrum":
        on_fabric = ("gpu", "leaf", "spine")
        assert assessment.stack.id == site.design.row
        assert held - {"k8s"} == {d.name for d in site.devices if d.name.startswith(on_fabric)}
    else:
        assert not held and "versions do not apply here" in assessment.about_stack[0]


def _leaf(site):
    site.leaves[1].version = "5.15.0"
    return "leaf02", "switch-nos"


def _card(site):
    card = site.hosts[1].cards[2]
    card.firmware = f"{card.firmware[:-4]}9000"
    return "gpu02", f"{card.model.device_type[:-1].lower()}-{card.model.device_type[-1]}-firmware"


def _driver(site):
    site.hosts[0].doca = DOCA_3_1
    return "gpu01", "doca-host"


@pytest.mark.parametrize("seed", range(33))
def test_one_planted_drift_is_all_that_is_found(judged, seed):
    site = SoundSite(seed, "spectrum")
    planted = (_leaf, _card, _driver)[seed // len(DESIGNS)](site)
    assessment = judged(site)
    assert (assessment.stack.id, gaps(assessment)) == (site.design.row, {planted})
    assert assessment.exit_status == 1
    assert sum(row.status in MISMATCHES for row in assessment.versions) == 1


def test_an_earlier_row_is_named_with_the_reason_and_the_newer_one(judged):
    assessment = judged(plain(H200))
    assert (assessment.stack.id, assessment.exit_status) == (APRIL, 0)
    [why] = assessment.about_stack
    assert "is the closest" in why and "newer Spectrum-X 2.3.1" in why


@pytest.mark.parametrize("stack", ["newest", "NEWEST", NEWEST])
def test_the_newest_row_can_still_be_asked_for(judged, stack):
    assessment = judged(plain(H200), stack)
    assert (assessment.stack.id, assessment.exit_status) == (NEWEST, 1)


def test_a_tie_goes_to_the_newest_row():
    both = "switches: [{name: a, model: SN5600, nos: 5.16.1}, {name: b, model: SN5600, nos: %s}]"
    assert checked(both % "5.18.1").stack.id == NEWEST
    assert checked(both % "5.15.0").stack.id == APRIL


@pytest.mark.parametrize(
    ("gpu", "doca", "status"),
    [
        ("B300", "3.3.0-088813", "match"),
        ("B300", "3.3.0-088814", "match"),
        ("B300", "3.3.0-088000", "older"),
        ("B200", "3.3.0-088813", "older"),
        ("H100", "3.3.0-088813", "match"),
        ("L40S", "3.1.0", "unpinned"),
    ],
)
def test_each_gpu_has_its_own_pins(gpu, doca, status):
    card = "ConnectX-8" if gpu == "B300" else "ConnectX-7"
    line = f"{{name: h, gpu: {gpu}, doca_host: {doca}, adapters: [{{model: {card}}}]}}"
    assert statuses(checked(f"stack: {APRIL}\nservers: [{line}]"), "h", "doca-host") == {status}


def test_h100s_pins_are_not_b200s(judged):
    site = plain(H100)
    assert statuses(judged(site, APRIL), "gpu01", "connectx-7-firmware") == {"match"}
    site.hosts[0].gpu = "NVIDIA B200"
    assert statuses(judged(site, APRIL), "gpu01", "connectx-7-firmware") == {"older"}


@pytest.mark.parametrize(("netq", "status"), [("5.2.0", "undecided"), ("4.15.0", "older")])
def test_a_netq_above_a_doubtful_pin_is_not_confirmed(judged, netq, status):
    site = plain(B300)
    site.leaves[0].netq = netq
    assert statuses(judged(site), "leaf01", "netq") == {status}


@pytest.mark.parametrize("declared", [False, True])
def test_a_north_south_switch_has_no_pin_until_a_rail_is_on_it(judged, declared):
    site = plain(B300, north_south=True, declared=declared)
    switch = named(site, "ns01")
    cable(switch.free_port(400), site.add(Unlisted("core01")))
    assessment = judged(site)
    assert statuses(assessment, "ns01", "switch-nos") == {"unpinned"}
    assert next(row for row in assessment.devices if row.name == "ns01").roles == ("frontend",)
    assert "fail" not in outcomes(assessment, "role-mismatch")
    rail = site.hosts[0].uplinks(CX8)[0]
    rail.peer.device.ports.remove(rail.peer)
    cable(rail, switch)
    assert ("ns01", "switch-nos") in gaps(judged(site))


def test_a_management_switch_is_no_spine(judged):
    assessment = judged(plain(B300, oob=True, spine=True))
    roles = {row.name: row.roles for row in assessment.devices}
    assert (roles["oob01"], roles["spine01"]) == (("oob",), ("ai-fabric",))


def test_the_same_cards_are_held_to_the_row_on_ethernet_and_not_on_infiniband(judged):
    for fabric, status in (("infiniband", "unpinned"), ("spectrum", "older")):
        assessment = judged(plain(H100, fabric, north_south=True), NEWEST)
        assert statuses(assessment, "gpu01", "bluefield-3-firmware") == {status}


@pytest.mark.parametrize(("roles", "status"), [("[frontend]", "unpinned"), ("[]", "older")])
def test_a_quotes_gpu_hosts_do_not_make_its_front_end_the_fabric(roles, status):
    quote = (
        f"switches: [{{name: ns, model: SN4700, nos: 5.13.1, roles: {roles}}}]\n"
        "servers: [{name: gpu, gpu: B300, switches: ns}]"
    )
    assert statuses(checked(quote), "ns", "switch-nos") == {status}


def test_a_diff_holds_both_visits_to_one_row_and_verify_follows_the_choice(tmp_path):
    site = plain(H200)
    before = bundle_of(tmp_path / "before", devices_from(site.transcripts()))
    site.leaves[0].version = "5.18.1"
    after = bundle_of(tmp_path / "after", devices_from(site.transcripts()))
    assert json.loads(run("diff", before, after, "--as", "json").stdout)["stack"] == APRIL
    assert f"follows from the evidence, against {APRIL}" in run("verify", after).stdout
    for form in ("table", "markdown", "html"):
        assert "is the closest" in run("report", after, "--as", form, "-o", "-").stdout
