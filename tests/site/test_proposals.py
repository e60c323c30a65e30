import pytest

from sitesweep.inputs.errors import InputError
from sitesweep.rules.judge import SupportPolicy
from sitesweep.site.model import Peer
from sitesweep.site.proposal.servers import server_link
from sitesweep.site.server import Server
from sitesweep.site.switch import Switch
from sitesweep.site.value import Basis, Known
from tests.support.cli import sitesweep
from tests.support.needs import ROOT
from tests.support.sites import checked, failing

CASE_A = (ROOT / "examples" / "case-a.yaml").read_text()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("back_end: 25", "back_end: 25G"),
        ("front_end: 100", "front_end: 100 GbE"),
        ("model: SN5600", "model: nvidia sn5600"),
        ("model: F710", "model: Dell PowerScale f710"),
        ("model: XE9780", "model: Dell PowerEdge xe9780"),
        ("ConnectX-8", "NVIDIA CX8"),
        ("back_end_switches", "Back-End Switches"),
        ("\n", "\r\n"),
    ],
)
def test_spellings_give_the_same_answer(old, new):
    assert failing(checked(CASE_A.replace(old, new))) == failing(checked(CASE_A))


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("switches:\n", "swiches:\n", "line 3: unknown key 'swiches': did you mean 'switches'"),
        ("back_end: 25", "backend: 25", "line 7: unknown key 'backend': did you mean 'back_end'"),
        ("back_end_switches: shared", "back_end_switches: shard", "line 8: .* mean 'shared'"),
        ("count: 2", "count: two", "line 4: count must be a whole number, not 'two'"),
        ("back_end: 25", "back_end: fast", "line 7: back_end: 'fast' is not a speed"),
        ("east-west", "east-wets", "line 16: unknown role .* 'east-west'"),
        ("ConnectX-8", "B3140", "line 16: unknown adapter 'B3140': did you mean 'B3140"),
        ("2.3.1", "2.3.7", "line 2: unknown validated stack .* 'spectrum-x-2.3.1'"),
        ("nos: 5.18.1", "nos: latest", "line 4: nos: 'latest' is not a version"),
        ("name: gpu", "name: data", "line 11: the name 'data' is already taken"),
        ("    count: 4", "\tcount: 4", "line 13: not valid YAML: indented with a tab"),
        ("gpu: B300", "gpu: B300\n    gpu: H200", "line 15: 'gpu' is given twice"),
    ],
)
def test_a_fault_names_its_line_and_the_nearest_word(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        checked(CASE_A.replace(old, new))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "nothing to check"),
        ("- a\n- b\n", "must be keys and values"),
        ("a: " + "[" * 10_000, "nested more than|nesting depth"),
        ("a: &a [*a]", "past the limit"),
        (
            "a0: &a0 [x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12)),
            "past the limit",
        ),
    ],
    ids=["empty", "list", "deep", "cycle", "aliases"],
)
def test_what_is_no_proposal_is_refused(text, complaint):
    with pytest.raises(InputError, match=complaint):
        checked(text)


def test_5_10_stays_5_10():
    [row] = checked("switches: [{name: s, model: SN5610, nos: 5.10}]").versions
    assert (row.found, row.status) == ("5.10", "older")


def test_all_faults_come_at_once_and_exit_2(tmp_path):
    path = tmp_path / "quote.yaml"
    path.write_text(CASE_A.replace("count: 2", "count: two").replace("gpu: B300", "gpus: B300"))
    result = sitesweep("check", path)
    assert (result.returncode, result.stdout, result.stderr.count("quote.yaml, line")) == (2, "", 2)


def test_a_proposal_may_keep_its_markdown_fence():
    [row] = checked("```yaml\nswitches: [{name: s, model: SN5610, nos: 5.18.1}]\n```\n").versions
    assert row.status == "match"


def test_a_swept_gpu_server_is_known_by_its_full_model_name():
    server = Server(name="gpu01", platform="linux", catalog=SupportPolicy.load().catalog)
    server.model = Known("PowerEdge XE9680", Basis.OBSERVED)
    link = server_link(server, Switch(name="leaf01", platform="cumulus"))
    assert (link.kind, link.doubt) == (Peer.FABRIC, None)
