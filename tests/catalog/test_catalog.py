import json

import pytest

from sitesweep.catalog.load import load_catalog
from sitesweep.inputs.errors import InputError
from sitesweep.parsers.versions import Semver
from sitesweep.reports.catalog_listing import catalog_tables, overlay_skeleton
from sitesweep.rules.rule import all_rules
from tests.support.cli import sitesweep
from tests.support.lab import rehearsed
from tests.support.sites import checked, finding, outcomes

NEW_ROW = """stacks:
  spectrum-x-9.9:
    date: 2027-03
    components: {switch-nos: 5.20, connectx-8-firmware: 40.50.1002}
"""
QUOTE = "switches: [{name: be, model: SN5610, nos: 5.9.1, roles: powerscale-backend}]"


def overlaid(tmp_path, text):
    (path := tmp_path / "overlay.yaml").write_text(text, encoding="utf-8")
    return load_catalog([path])


def test_every_rule_is_one_function_and_one_entry():
    assert {*all_rules(), "stack-drift"} == set(load_catalog().rules)


def test_a_new_row_changes_the_verdict_on_an_old_bundle(tmp_path):
    (overlay := tmp_path / "row.yaml").write_text(NEW_ROW)
    assert sitesweep("report", rehearsed("case-d")).returncode == 0
    with_row = ("report", rehearsed("case-d"), "--catalog", overlay)
    assert "the newer Spectrum-X 9.9" in " ".join(sitesweep(*with_row).stdout.split())
    result = sitesweep(*with_row, "--stack", "newest", "--as", "json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["stack"], report["overlays"]) == (
        1,
        "spectrum-x-9.9",
        ["row.yaml"],
    )
    assert {row["expected"] for row in report["versions"] if row["status"] == "older"} == {"5.20"}


def test_an_overlay_adds_a_switch_and_changes_an_owner():
    assert outcomes(checked(QUOTE), "backend-switch-model") == ["fail"]
    overlay = (
        "switches: {SN5610: {vendor: NVIDIA, supported_gbe: [200G]}}\n"
        "owners: {dell-storage-quote: Our desk}"
    )
    listed = finding(checked(QUOTE, overlay=overlay), "backend-switch-model")
    assert (listed.outcome, listed.owner) == ("pass", "Our desk")


def test_an_overlay_adds_an_operator_window():
    quote = "kubernetes: {version: 1.38, gpu_operator: 27.1.0, network_operator: 27.1.0}"
    overlay = "gpu_operator: &both {27.1: {oldest: 1.34, newest: 1.38}}\nnetwork_operator: *both"
    assert set(outcomes(checked(quote), "k8s-window")) == {"unknown"}
    assert set(outcomes(checked(quote, overlay=overlay), "k8s-window")) == {"pass"}


def test_the_skeleton_changes_nothing_until_it_is_filled_in(tmp_path):
    skeleton = overlay_skeleton(load_catalog())
    assert overlaid(tmp_path, skeleton).model_copy(update={"overlays": ()}) == load_catalog()
    filled = overlaid(tmp_path, skeleton.replace("quote:\n", "quote: Its own words.\n"))
    assert filled.rules["backend-isolation"].quote == "Its own words."


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (NEW_ROW.replace("stacks", "stack"), "line 1: unknown key 'stack': did you mean 'stacks'"),
        (NEW_ROW.replace("switch-nos", "swich-nos"), "line 4: unknown component .* 'switch-nos'"),
        (NEW_ROW.replace("5.20", "soon"), "line 4: switch-nos: 'soon' is not a version"),
        (NEW_ROW.replace("2027-03", "March"), "line 3: date: 'March' is not a month"),
        (NEW_ROW + "    source: nv-stak", "line 5: unknown source .* 'nv-stack'"),
        ("rules:\n  pin-conflict: {qoute: x}", "line 2: unknown key 'qoute': did you mean 'quote'"),
        ("rules:\n  backend-isolation: {verdict: unqualified}", "line 2: an overlay cannot change"),
        (
            "doca_releases:\n  next: {ofed_train: 26.10, firmware_minor: 51, cycle: 26}",
            "line 2: .* not a version",
        ),
    ],
)
def test_bad_overlays(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        overlaid(tmp_path, text)


def test_the_listing_has_thirteen_switches_with_their_end_of_life_and_fits():
    catalog = load_catalog()
    lines = catalog_tables(catalog).splitlines()
    assert len(catalog.switches) == 13
    assert any("Z9100-ON" in line and "2023-01-31" in line for line in lines)
    assert max(map(len, lines)) <= 100


def test_a_release_ships_a_listed_driver_tag_even_in_an_unknown_spelling(tmp_path):
    text = """network_operator:
  "27.1.0": {oldest: "1.34", newest: "1.38", drivers: "site-build, 24.10-0.7.0.0-0"}
"""
    shipped = overlaid(tmp_path, text).shipped_drivers(Semver("27.1.0"))
    assert shipped.include("site-build") and shipped.include("24.10-0.7.0.0-0")
    assert not shipped.include("another-build")
