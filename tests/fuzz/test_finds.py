"""Input that once ended in a traceback, and a check that the targets still run."""

import pytest

from sitesweep.evidence.supplied.importing import read_supplied
from sitesweep.inputs.errors import InputError
from tests.fuzz.targets import TARGETS

TRANSCRIPT = "### sitesweep transcript 1\n### date: {}\n### command ethtool eth0\n{}### exit 0\n"
LOG = "Script started on {}\nfae@gpu01:~$ ethtool eth0\n{}"


def imported(path, text):
    path.write_text(text, encoding="utf-8")
    return read_supplied([path], None, None, print)


@pytest.mark.parametrize("form", [TRANSCRIPT, LOG])
@pytest.mark.parametrize("date", ["0001-01-01 00:00:00+23:00", "9999-12-31 23:59:59-23:00"])
def test_a_date_at_the_end_of_the_calendar_is_no_date(tmp_path, form, date):
    ((capture,),) = imported(tmp_path / "a.log", form.format(date, "Link detected: no\n")).values()
    assert capture.started is None


def test_a_mail_nested_without_end_is_refused(tmp_path):
    parts = (f"Content-Type: multipart/mixed; boundary=b{n}x\n\n--b{n}x\n" for n in range(3000))
    with pytest.raises(InputError, match="nested too deeply"):
        imported(tmp_path / "a.eml", "".join(parts))


def test_a_transcript_cut_in_its_first_line_is_not_called_newer(tmp_path):
    with pytest.raises(InputError, match="lacks its format's number"):
        imported(tmp_path / "a.txt", "### sitesweep transcript")


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_runs_on_its_seeds(tmp_path, name):
    target, seeds = TARGETS[name]
    first = list(seeds())[:5]
    assert first
    for seed in first:
        target(seed, tmp_path)
