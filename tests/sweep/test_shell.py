import pytest

from sitesweep.collectors.platforms import os10 as declared
from sitesweep.evidence.bundle import open_bundle
from tests.support.sweeps import os10, sweep


@pytest.mark.parametrize("quirk", [{"paging": "refused"}, {"echo": "unreliable"}], ids=str)
async def test_quirks_do_not_change_the_facts(tmp_path, transport, quirk):
    swept = await sweep([os10("odd", transport=transport, **quirk), os10()], tmp_path)
    assert swept.facts("odd") == swept.facts("backend")
    assert swept.problems("odd") == swept.problems("backend")


async def test_the_evidence_is_raw_and_facts_point_into_it(tmp_path):
    swept = await sweep([os10()], tmp_path)
    [reading] = swept.visits["backend"].readings.of(declared.SHOW_VERSION)
    stored = open_bundle(swept.folder).read(reading.file)
    assert stored.startswith(b"show version\r\n")
    assert stored.endswith(b"\r\nbackend# ")
    assert not reading.problems
    nos = next(fact for fact in reading.facts if hasattr(fact, "version"))
    assert str(nos.version).encode() in stored.split(b"\n")[nos.line_of("version") - 1]


async def test_a_question_is_never_answered(tmp_path, transport):
    swept = await sweep([os10(banner="question", transport=transport)], tmp_path)
    assert "Do you accept these terms?" in swept.failures["backend"]
    assert swept.lab.received["backend"] == []


async def test_a_hung_command_leaves_the_next_a_new_shell(tmp_path, transport):
    devices = [os10("hung", fault="hang on show system", transport=transport), os10()]
    swept = await sweep(devices, tmp_path, command_timeout=1)
    assert swept.facts("hung") == swept.facts("backend") | {"show system": []}


async def test_a_device_that_takes_exec_and_says_nothing_is_read_at_its_shell(
    tmp_path, monkeypatch
):
    async def say_nothing(channel, *_):
        channel.finish(0)

    monkeypatch.setattr("sitesweep.lab.session.run_command", say_nothing)
    swept = await sweep([os10("mute", declared="auto", session="exec"), os10()], tmp_path)
    assert swept.facts("mute") == swept.facts("backend")
