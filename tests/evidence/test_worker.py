"""Large work is shared with a second process, with the same result."""

import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

from sitesweep.evidence import worker
from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.worker import BATCH, BATCHES_ALONE, Worker, shared_map
from sitesweep.inputs.errors import InputError
from sitesweep.jobs.derive import redact_bundle
from sitesweep.reports.json_report import report_json
from sitesweep.rules.judge import SupportPolicy
from tests.support.cli import environment
from tests.support.lab import rehearsed


def shared(job, items):
    return list(shared_map(job, items, lambda _: BATCH))


def with_process(number):
    return number, os.getpid()


def dies_away_from(home):
    return home if os.getpid() == home else os._exit(1)


@pytest.fixture
def any_work_is_shared(monkeypatch):
    monkeypatch.setattr(worker, "BATCH", 20_000)
    monkeypatch.setattr(worker, "BATCHES_ALONE", 0)


def test_a_worker_has_no_password(monkeypatch):
    monkeypatch.setenv("SITESWEEP_PASSWORD", "not-for-workers")
    with closing(Worker(os.getenv)) as second:
        assert second.submit("PATH").result()
        assert second.submit("SITESWEEP_PASSWORD").result() is None


def test_small_work_starts_no_process():
    assert {pid for _, pid in shared(with_process, range(BATCHES_ALONE))} == {os.getpid()}


def test_large_work_keeps_its_order_and_leaves_no_process():
    numbers, pids = zip(*shared(with_process, range(60)), strict=True)
    assert numbers == tuple(range(60))
    [second] = set(pids) - {os.getpid()}
    with pytest.raises(OSError):
        os.kill(second, 0)


def test_an_error_in_the_workers_share_is_raised_here():
    with pytest.raises(json.JSONDecodeError):
        shared(json.loads, ["1"] * BATCHES_ALONE + ["{"])


def test_the_share_of_a_worker_that_dies_is_done_here():
    homes = [os.getpid()] * (BATCHES_ALONE + 1)
    assert shared(dies_away_from, homes) == homes


def test_a_bundle_is_judged_and_redacted_alike_by_one_process_and_by_two(tmp_path, request):
    def results(name):
        with open_bundle(rehearsed()) as bundle:
            report = report_json(SupportPolicy.load().assess_bundle(bundle))
        copy = redact_bundle(rehearsed(), tmp_path / name).folder
        files = [copy / "journal.jsonl", *copy.glob("evidence/*/*")]
        return report, {file.relative_to(copy): file.read_bytes() for file in files}

    alone = results("alone")
    request.getfixturevalue("any_work_is_shared")
    assert results("shared") == alone


def test_a_leak_in_the_workers_share_refuses_the_copy(tmp_path, any_work_is_shared, monkeypatch):
    monkeypatch.setattr(worker, "_GIVEN_AT_ONCE", 1_000)
    with pytest.raises(InputError, match="'nvidia' would remain in report"):
        redact_bundle(rehearsed("case-a"), tmp_path / "copy", words=["NVIDIA"])


def test_a_script_with_no_main_guard_runs_once(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from sitesweep.evidence.worker import Worker\n"
        "open('runs', 'a').write('run\\n')\n"
        "print((second := Worker(abs)).submit(-1).result())\n"
        "second.close()\n"
    )
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    command = [sys.executable, "-P", script]
    said = subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert (said.stdout, (tmp_path / "runs").read_text()) == ("1\n", "run\n")
