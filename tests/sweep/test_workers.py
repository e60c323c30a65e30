"""Large answers are scrubbed and parsed in another process, with the same result."""

import os
from dataclasses import replace

import pytest

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.transports.faults import Fault
from sitesweep.lab.server import Lab
from sitesweep.sweep import workers
from sitesweep.sweep.workers import HUGE, LARGE, MANY_DEVICES, Workers
from tests.support.sweeps import host, sweep, sweep_lab, switch


def its_process(platform, _capture):
    return os._exit(1) if platform == "fatal" else os.getpid()


def of_size(size):
    return Capture(line="dmesg", stdout=b"x" * size)


@pytest.fixture
def many(monkeypatch):
    monkeypatch.setattr(workers, "scrubbed_and_parsed", its_process)
    made = Workers(MANY_DEVICES)
    yield made
    made.close()


async def test_huge_answers_have_their_own_worker(many):
    assert [many.takes(of_size(size)) for size in (LARGE - 1, LARGE)] == [False, True]
    large, huge = [await many.scrub_and_parse("", of_size(size)) for size in (LARGE, HUGE)]
    assert len({os.getpid(), large, huge}) == 3


async def test_a_worker_that_dies_costs_one_answer(many):
    with pytest.raises(Fault, match="--resume"):
        await many.scrub_and_parse("fatal", of_size(LARGE))
    assert await many.scrub_and_parse("", of_size(LARGE)) != os.getpid()


async def test_a_sweep_through_the_workers_stores_and_reads_the_same(tmp_path, monkeypatch):
    (plain := tmp_path / "plain").mkdir()
    here = await sweep([host(), switch()], plain)
    monkeypatch.setattr(workers, "HUGE", 1)
    there = await sweep([host(), switch()], tmp_path)
    assert not there.failures
    for name in ("gpu", "leaf"):
        assert there.facts(name) == here.facts(name)
        assert there.problems(name) == here.problems(name)


async def test_secrets_in_a_large_answer_are_not_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "HUGE", 1)
    leaf, secrets = switch(), b"token=abcdefgh12345678\nmotd c0rrect-horse-9\n"
    leaf.captures = [
        replace(c, stdout=c.stdout + secrets) if c.line == "bridge fdb show" else c
        for c in leaf.captures
    ]
    async with Lab([leaf], "c0rrect-horse-9") as lab:
        swept = await sweep_lab(lab, tmp_path)
    stored = (swept.folder / "evidence" / "leaf" / "bridge_fdb_show.txt").read_bytes()
    assert stored.endswith(b"token=[scrubbed]\nmotd [scrubbed]\n")
