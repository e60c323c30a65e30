import pytest

from sitesweep.inputs.errors import InputError
from sitesweep.reports.user_template import render_user_template
from tests.support.cli import sitesweep

REPORT = {"stack": "row", "devices": [{"name": "<b>|{{7*7}}\x1b"}]}


def rendered(tmp_path, source, name="mine.j2"):
    (tmp_path / name).write_text(source)
    return render_user_template(tmp_path / name, REPORT, None)


def test_it_is_given_report_json(case_a, tmp_path):
    (template := tmp_path / "mine.j2").write_text("{{ stack }}: {{ findings[0].rule }}\n")
    result = sitesweep("report", case_a.folder, "--template", template)
    assert (result.returncode, result.stdout) == (1, "spectrum-x-2.3.1: backend-isolation\n")


@pytest.mark.parametrize(
    ("name", "source", "text"),
    [
        ("mine.j2", "{{ devices[0].name }}", r"<b>|{{7*7}}\x1b"),
        ("mine.html.j2", "{{ devices[0].name }}", r"&lt;b&gt;|{{7*7}}\x1b"),
        ("mine.md", "{{ devices[0].name|md }}", r"&lt;b>\|{{7\*7}}\\x1b"),
        ("mine.csv", "{{ '=1+1'|cell }}", "'=1+1"),
    ],
)
def test_text_stays_text(tmp_path, name, source, text):
    assert rendered(tmp_path, source, name) == text


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% for %}", "Expected an expression"),
        ("{{ stak }}", "'stak' is undefined"),
        ("{{ devices|length // 0 }}", "division"),
        ("{{ stack.__class__.__mro__ }}", "unsafe"),
        ("{{ devices.clear() }}", "unsafe"),
        ("{% include 'other.txt' %}", "cannot include"),
    ],
)
def test_an_error_names_the_file_and_line(tmp_path, source, cause):
    with pytest.raises(InputError, match=rf"mine\.j2, line 2: .*{cause}"):
        rendered(tmp_path, f"first line\n{source}")
