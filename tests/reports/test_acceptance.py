"""The acceptance record of a synthetic site, from its sweep and the logs of its tests."""

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sitesweep import api
from tests.support.bundles import bundle_of, devices_from, everything_in, report_of, run
from tests.support.lab import rehearsed
from tests.support.needs import ROOT
from tests.support.synthetic import runs
from tests.support.synthetic.scenarios import idrac, rail_optimised
from tests.support.synthetic.site import Site

HOSTS = ["gpu01", "gpu02", "gpu03"]
ORDER = """
switches: [{name: fabric, model: NVIDIA SN5600, count: 6}]
servers:
  - {name: gpu, model: XE9780, count: 3, gpu: B300, adapters: [{model: CX8, count: 8}]}
"""


def built():
    site = Site()
    _, hosts = rail_optimised(site, len(HOSTS))
    for host in hosts:
        idrac(site, host)
    return site, hosts


def between(near, far, rail, gbit):
    ends = [built()[1][n].ports[rail].address.partition("/")[0] for n in (near, far)]
    return runs.write_bw(gbit, device=f"mlx5_{rail}", local=ends[0], remote=ends[1])


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acceptance") / "visit"
    return bundle_of(folder, devices_from(built()[0].transcripts()))


def merged(visit, folder, logs):
    for name, text in logs.items():
        (folder / name).write_text(text, encoding="utf-8")
    run("import", *(folder / name for name in logs), "-o", folder / "tests")
    said = run("merge", visit, folder / "tests", "-o", folder / "whole").stderr
    return folder / "whole", said


@pytest.fixture(scope="module")
def whole(visit):
    logs = {
        "slurm-812.out": runs.all_reduce(HOSTS),
        "rails.txt": between(0, 1, 0, 392) + between(0, 2, 1, 390),
        **{f"dcgm-{host}.log": runs.dcgm_diag() for host in HOSTS},
    }
    bundle, said = merged(visit, visit.parent, logs)
    assert "dcgm-gpu02 is taken as tests of gpu02" in said
    return bundle


def record(bundle, folder, *options, order=None):
    if order:
        (folder / "order.yaml").write_text(order, encoding="utf-8")
        options += ("--against", folder / "order.yaml")
    result = run("report", bundle, "--as", "acceptance", *options)
    return result.exit_code, result.stdout


def test_a_sound_site_with_its_tests_and_its_order_is_ready(whole, tmp_path):
    status, text = record(whole, tmp_path, order=ORDER)
    assert status == 0
    assert "**Ready for acceptance.**" in text and "Do not sign" not in text
    assert "| ConnectX-8 card in the XE9780 | 24 | 24 | Complete |" in text
    # 370 GB/s at its best, on eight links of 400 Gb/s.
    assert "gpu01, gpu02 and gpu03 | 8 GiB | **2,951.4** | 3,200 (92%) |" in text
    assert "gpu01 mlx5_1 to gpu03 | 8 MiB | **389.9** | 400 (97%) | 390.9 |" in text
    assert "| 32 MiB | 1,691.4 |" in text
    assert all(card.serial in text for host in built()[1] for card in host.cards)
    assert len(report_of(whole)["devices"]) == len(built()[0].devices)


def test_each_printed_proof_is_that_line_of_the_bundle(whole, tmp_path):
    checks = record(whole, tmp_path)[1].partition("## Checks")[2].partition("## Versions")[0]
    proofs = re.findall(r"\| `(.+?)…?` (\S+), line (\d+)", checks.replace("\\", ""))
    assert len(proofs) > 30
    for quote, file, number in proofs:
        line = (whole / "evidence" / file).read_text("utf-8").split("\n")[int(number) - 1]
        assert quote in " ".join(line.split())


def test_with_no_test_only_the_acceptance_is_open(visit, tmp_path):
    status, text = record(visit, tmp_path)
    assert status == 3
    assert "1. **No bandwidth was measured across the network.**" in text
    assert "Where: gpu01, gpu02 and gpu03" in text
    ordinary = run("report", visit, "--as", "json")
    assert ordinary.exit_code == 0
    assert not re.search("nccl-test|rdma-bandwidth|dcgm-diag", ordinary.stdout)


def test_a_run_in_one_host_and_a_loopback_prove_no_network(visit, tmp_path):
    logs = {
        "gpu03.log": runs.all_reduce(["localhost"]) + runs.write_bw(remote="192.0.2.11"),
        "pair.log": runs.all_reduce(["gpu01", "gpu02.example.com"]),
        "gpu01.txt": runs.dcgm_diag(),
    }
    status, text = record(merged(visit, tmp_path, logs)[0], tmp_path)
    assert status == 3
    assert re.findall(r"- Where: (.*)", text) == ["gpu03", "gpu02 and gpu03"]


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        ("count: 6", "count: 8", 1, "SN5600 switch: 8 ordered, 6 found."),
        ("count: 6", "count: 5", 0, "| 1 more than ordered |"),
        ("count: 8", "count: 9", 1, "27 ordered, 24 found.** 9 in each server; gpu01 has 8"),
        ("B300", "H200", 1, "XE9780 server with H200 GPUs: 3 ordered, 0 found."),
        ("XE9780", "XE9780L", 1, "| PowerEdge XE9780 server | 0 | 3 | Not in the order |"),
        ("CX8", "B3140H", 1, "B3140H card in the XE9780: 24 ordered, 0 found."),
        (", count: 6", "", 3, "The order gives no `count`."),
    ],
)
def test_the_order_is_compared_by_model_and_count(whole, tmp_path, old, new, status, said):
    found, text = record(whole, tmp_path, order=ORDER.replace(old, new))
    assert (found, said in text) == (status, True), text


def test_an_unread_device_makes_a_shortfall_open_and_not_a_fault(tmp_path):
    devices = devices_from(built()[0].transcripts())
    devices = {e: [] if "gpu03" in e.name else captures for e, captures in devices.items()}
    bundle = bundle_of(
        tmp_path / "visit", devices, dict.fromkeys(("gpu03", "gpu03-idrac"), "refused")
    )
    status, text = record(bundle, tmp_path, order=ORDER)
    assert status == 3
    assert "| 3 | 2 | *Not proven* | The model of gpu03 and gpu03-idrac could not be read." in text


def test_merge_finds_a_host_that_the_inventory_calls_otherwise(tmp_path):
    devices = {
        e.model_copy(update={"name": f"rack-{e.name[-1]}", "host": "192.0.2.9"}): captures
        for e, captures in devices_from(built()[0].transcripts()).items()
        if e.platform == "linux"
    }
    logs = {"a.log": runs.all_reduce(HOSTS[:2]), "b.log": between(2, 0, 0, 392)}
    logs["c.log"] = runs.dcgm_diag()
    whole, said = merged(bundle_of(tmp_path / "visit", devices), tmp_path, logs)
    assert "the tests of c match no host" in said
    report = report_of(whole)
    assert [device["name"] for device in report["devices"]] == ["rack-1", "rack-2", "rack-3", "c"]
    passing = {f["rule"]: f["devices"] for f in report["findings"] if f["outcome"] == "pass"}
    assert passing["nccl-test"] == ["rack-1", "rack-2"]
    assert passing["rdma-bandwidth"] == ["rack-3", "rack-1"]


def test_a_figure_that_the_link_cannot_carry_proves_nothing(visit, tmp_path):
    status, text = record(merged(visit, tmp_path, {"x.log": between(0, 1, 0, 780)})[0], tmp_path)
    assert status == 3 and "779.7 Gb/s, which its link cannot carry" in text


def test_a_failed_run_is_not_lost_behind_a_later_sweep_or_a_later_pass(visit, tmp_path):
    later = "Script started on 2027-03-01 10:00:00+00:00\nfae@gpu01:~$ srun all_reduce_perf\n"
    logs = {"1.log": runs.all_reduce(HOSTS, wrong=2), "2.log": later + runs.all_reduce(HOSTS)}
    status, text = record(merged(visit, tmp_path, logs)[0], tmp_path)
    assert status == 1 and "2 runs, of which ***1 failed***" in text
    assert "2027-03-01" not in text  # The test's date is not when the site was read.


def test_a_pass_mark_comes_from_an_overlay(whole, tmp_path):
    page = (ROOT / "docs" / "acceptance.md").read_text("utf-8")
    overlay = tmp_path / "marks.yaml"
    overlay.write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    assert record(whole, tmp_path, "--catalog", overlay)[0] == 0
    overlay.write_text(overlay.read_text().replace("2800", "3000"))
    status, text = record(whole, tmp_path, "--catalog", overlay)
    assert status == 1
    assert "reached 2,951.4 Gb/s at 8 GiB. The pass mark is 3,000.0 Gb/s." in text


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda copy: (copy / "SHA256SUMS").unlink(), "was never sealed"),
        (lambda copy: append(copy / "evidence/gpu01/all_reduce_perf.txt"), "was changed after"),
    ],
)
def test_evidence_that_cannot_be_trusted_is_never_ready(whole, tmp_path, change, said):
    copy = Path(shutil.copytree(whole, tmp_path / "copy"))
    change(copy)
    status, text = record(copy, tmp_path)
    assert status == 3
    assert said in text and text.count("Do not sign") == 2


def append(file):
    file.write_bytes(file.read_bytes() + b"#\n")


def test_a_cause_comes_before_its_effects_and_a_missing_idrac_has_a_step(tmp_path):
    _, text = record(rehearsed("flapping-link"), tmp_path)
    assert "1. **An optic is outside its limits" in text
    assert text.count('Fix its likely cause first, "An optic is outside its limits".') == 2
    assert "Set the same FEC" not in text
    assert "Add the iDRAC to the inventory" in text


def test_a_rehearsal_says_so_beside_the_signatures(tmp_path):
    run("rehearse", "idracs-only", "-o", tmp_path / "lab")
    signatures = record(tmp_path / "lab", tmp_path)[1].partition("## Signatures")[2]
    assert "Do not sign: this is a rehearsal" in signatures


def test_the_api_writes_a_page_whose_plots_stay_below_the_ceiling(whole, tmp_path):
    with api.open_bundle(whole) as bundle:
        result = api.acceptance(bundle, tmp_path / "a.html", customer="<b>Acme</b> ```plot")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert result.exit_status == 0 and "<b>Acme" not in page
    plots = map(ElementTree.fromstring, re.findall(r'<svg viewBox="0 0 730.*?</svg>', page, re.S))
    curves = []
    for plot in plots:
        ceiling = float(re.search(r" ([\d.]+)H", plot.find("path[@class='limit']").get("d"))[1])
        for curve in plot.iter("polyline"):
            heights = [float(point.split(",")[1]) for point in curve.get("points").split()]
            assert heights == sorted(heights, reverse=True) and heights[-1] > ceiling
            curves.append(len(heights))
    assert curves == [11, 9, 9]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--against", "order.yaml"], "add --as acceptance"),
        (["--as", "acceptance", "-o", "a.xlsx"], "HTML or Markdown"),
        (["--as", "acceptance", "--against", "order.yaml", "-o", "order.yaml"], "order.yaml"),
        (["--as", "acceptance", "--against", "none.yaml"], "none.yaml"),
    ],
)
def test_a_wrong_call_is_refused(visit, tmp_path, monkeypatch, arguments, said):
    monkeypatch.chdir(tmp_path)
    Path("order.yaml").write_text(ORDER)
    result = run("report", visit, *arguments)
    assert result.exit_code == 2 and said in result.stderr
    assert Path("order.yaml").read_text() == ORDER


def test_redact_replaces_every_host_and_address_of_a_test(tmp_path):
    log = tmp_path / "tests.log"
    log.write_text(
        runs.all_reduce(["kestrel01", "osprey02"])
        + runs.aborted_all_reduce(["kestrel01"], on="harrier03")
        + "merlin04:77:78 [0] misc/socket.cc:49 NCCL WARN Connection closed by remote peer "
        + "buzzard05<40312>\nsrun: error: goshawk06: task 9: Exited with exit code 3\n"
        + "fae@kestrel01:~$ ib_write_bw -a\n"
        + runs.write_bw(local="10.77.31.141", remote="10.77.31.142")
    )
    run("import", log, "-o", tmp_path / "tests")
    originals = rb"kestrel|osprey|harrier|merlin|buzzard|goshawk|77.31.14"
    assert len(set(re.findall(originals, everything_in(tmp_path / "tests" / "evidence")))) == 7
    result = run("redact", tmp_path / "tests", "-o", tmp_path / "safe")
    assert result.exit_code == 0 and "judged otherwise" not in result.output
    assert not re.findall(originals, everything_in(tmp_path / "safe"))
