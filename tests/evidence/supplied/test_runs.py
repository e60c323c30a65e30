"""Logs of nccl-tests, ib_write_bw and dcgmi diag, as people make them, and how they are judged."""

import json

import pytest

from sitesweep.collectors.platforms import all_platforms
from sitesweep.collectors.platforms.linux.runs import READ_ONLY
from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.supplied.importing import read_supplied, write_supplied
from sitesweep.inputs.errors import InputError
from sitesweep.rules.judge import SupportPolicy
from tests.support.bundles import everything_in, run
from tests.support.synthetic import runs

PAIR = ["gpu01", "gpu02"]
NCCL, WRITE, DIAG = runs.all_reduce(PAIR), runs.write_bw(), runs.dcgm_diag()
RULES = ("nccl-test", "rdma-bandwidth", "dcgm-diag")
PROMPT = "fae@login01:~$ "


@pytest.fixture
def imported(tmp_path):
    def judge(text):
        (tmp_path / "run.log").write_text(text, encoding="utf-8")
        supplied = read_supplied([tmp_path / "run.log"], None, None, print)
        write_supplied(supplied, tmp_path / "bundle", "test")
        with open_bundle(tmp_path / "bundle") as bundle:
            return SupportPolicy.load().assess_visits(bundle.visits())

    return judge


def results(assessment):
    judged = [(f.outcome, f.summary) for f in assessment.findings if f.rule in RULES]
    return judged + [("open", each.reason) for each in assessment.not_checked if each.rule in RULES]


def tagged(text, *tags):
    return "".join(tag + line for line in text.splitlines(True) for tag in tags)


@pytest.mark.parametrize(
    "log",
    [
        NCCL,
        NCCL.replace("\n", "\r\n"),
        f"{PROMPT}mpirun -np 16 \\\n> -x TOKEN=hush ./build/all_reduce_perf -b 8K\n{NCCL}{PROMPT}",
        f"{PROMPT}srun -N2 /opt/all_reduce_perf_mpi -g 1 2>&1 | tee out\n{NCCL}",
        f"{PROMPT}./job.sh hush\nkey hush\n{NCCL}hush\n",
        f"{PROMPT}cat slurm-7.out\n{NCCL}srun: error: gpu02: task 9: Terminated\n",
        tagged(NCCL, "[1,0]<stdout>:"),
        tagged(NCCL, " 0: "),
        tagged(NCCL, "2026-10-06T09:00:01.123456789Z "),
        f"Here it is:\n{tagged(NCCL, '> ')}Regards\n",
        NCCL.replace("      -1", "      -1gpu01:41:42 [0] NCCL INFO Connected all rings\n"),
        NCCL.replace("#\n", "#\ngpu02:41:42 [3] NCCL INFO hush\n"),
        NCCL.replace("# Collective test starting: all_reduce_perf\n", ""),
    ],
    ids=range(13),
)
def test_an_nccl_run_reads_the_same_however_it_was_started(imported, tmp_path, log):
    assessment = imported(log)
    [run] = assessment.site.runs.nccl
    assert (run.program, list(run.names), len(run.by_size)) == ("all_reduce_perf", PAIR, 11)
    assert run.figure == pytest.approx(8 * 368.92)
    assert [device.name for device in assessment.devices] == ["gpu01"]
    assert [outcome for outcome, _ in results(assessment)] == ["pass"]
    assert b"hush" not in everything_in(tmp_path / "bundle")


@pytest.mark.parametrize(
    ("log", "hosts"),
    [
        (f"{PROMPT}sudo /usr/bin/dcgmi diag -r 2\n{DIAG}", ["login01"]),
        (f"{PROMPT}numactl -N 0 dcgmi diag -r 2\n{DIAG}", ["login01"]),
        (f"{PROMPT}ssh gpu07 dcgmi diag -r 2\n{DIAG}", ["gpu07"]),
        (f"{PROMPT}dcgmi diag -r 2 --host gpu07:5555\n{DIAG}", ["gpu07"]),
        (f"{PROMPT}srun -w gpu07 dcgmi diag -r 2\n{DIAG}", ["gpu07"]),
        (f"{PROMPT}pdsh -w gpu0[1-2] dcgmi diag -r 2\n{tagged(DIAG, 'gpu01: ', 'gpu02: ')}", PAIR),
        # The prompt's host did not run these.
        (f"{PROMPT}srun -N1 dcgmi diag -r 2\n{DIAG}", ["run"]),
        (f"{PROMPT}cat result.txt\n{DIAG}", ["run"]),
        (tagged(DIAG, "0: ", "1: "), ["run", "run-2"]),
    ],
    ids=range(9),
)
def test_a_diagnostic_belongs_to_the_host_that_ran_it(imported, log, hosts):
    found = imported(log).site.runs.dcgm
    assert [(run.server.name, len(run.results)) for run in found] == [(h, 27) for h in hosts]


def test_other_commands_of_the_log_are_read_and_other_tests_are_not(imported):
    read_test = runs.write_bw(11).replace("RDMA_Write", "RDMA_Read")
    loop = "for d in 0 1; do ib_write_bw -d mlx5_$d gpu02; ib_read_bw gpu02; done"
    both = WRITE + read_test + runs.write_bw(380, device="mlx5_1") + read_test
    site = imported(f"{PROMPT}{loop}\n{both}{PROMPT}hostname\nlogin01\n{PROMPT}").site
    assert [(r.names[0], round(r.figure)) for r in site.runs.rdma] == [
        ("login01 mlx5_0", 392),
        ("login01 mlx5_1", 380),
    ]
    assert [server.hostname for server in site.servers] == ["login01"]


CUT = NCCL.partition("# Out of")[0]
HOT = "GPU 3 reached a temperature of 91 C, which is above the limit of 87 C"
ERROR = json.dumps({"DCGM Diagnostic": {"runtime_error": "No memory."}}, indent=1) + "\n"
SOFTWARE = DIAG.partition("+-----  Hardware")[0] + runs.BORDER


@pytest.mark.parametrize(
    ("log", "outcome", "said"),
    [
        (runs.all_reduce(PAIR, wrong=48), "fail", "gave 96 wrong values at 2 MiB"),
        (runs.all_reduce(PAIR, wrong=48) + NCCL, "fail", "wrong values"),
        (runs.aborted_all_reduce(PAIR, "gpu02"), "fail", "gpu02: Test NCCL failure"),
        ("gpu02: Test CUDA failure common.cu:9 'no device'\n", "fail", "no device"),
        (CUT + "srun: error: gpu02: task 9: Killed\n", "fail", "task 9: Killed"),
        (CUT, "open", "ends before the test does"),
        (CUT + NCCL, "pass", "correct results"),
        (runs.all_reduce(PAIR, checked=False), "open", "that the data was checked"),
        (runs.all_reduce(PAIR, largest=8 << 20), "open", "stops at 8 MiB"),
        (runs.all_reduce(PAIR, 2), "pass", ""),
        (NCCL + runs.all_reduce(PAIR, 2), "pass", ""),
        (NCCL * 2 + runs.all_reduce(PAIR, 280), "pass", ""),
        (NCCL * 2 + runs.all_reduce(PAIR, 46, gpus=1), "pass", ""),
        (NCCL * 2 + runs.all_reduce(PAIR, 185), "fail", "Runs like it reach 2,951.4 Gb/s"),
        (WRITE * 2 + runs.write_bw(196), "fail", "reached 195.9 Gb/s at 8 MiB"),
        (runs.write_bw(780, both=True) * 2 + WRITE, "pass", ""),
        (WRITE.partition(" 128 ")[0] + " Completion with error at client\n", "fail", "Completion"),
        (WRITE.partition(" 8388608")[0], "open", "ends before"),
        (runs.write_bw(device="mlx5_1").partition(" local")[0] + WRITE, "open", "is mixed"),
        (runs.dcgm_diag(memory=(3, "Fail", HOT)), "fail", f"failed on GPU 3. It says: {HOT}"),
        (runs.dcgm_diag(pcie=(0, "Warn", "")), "fail", "gave a warning on GPU 0"),
        (runs.dcgm_diag(pcie=(5, "Skip", "")), "open", "DCGM skipped pcie"),
        (DIAG.partition("+-----  Integration")[0], "open", "ends before"),
        (SOFTWARE, "open", "only the software"),
        (ERROR, "fail", "No memory."),
        (ERROR.replace("\n", "\n \n"), "fail", "No memory."),
        (ERROR[:-3], "open", "ends before"),
    ],
    ids=range(27),
)
def test_how_a_run_is_judged(imported, log, outcome, said):
    [found] = results(imported(log))
    assert found[0] == outcome and said in found[1], found


def test_a_test_that_never_started_is_named_and_not_judged(imported):
    with pytest.raises(InputError, match="it printed no result of the test"):
        imported(f"{PROMPT}ib_write_bw gpu02\nCouldn't connect to gpu02:18515\n{PROMPT}")


def test_another_programs_test_failure_is_no_nccl_run(imported):
    log = f"{PROMPT}make check\nsuite: Test failure in setup\n{PROMPT}hostname\nlogin01\n{PROMPT}"
    assert results(imported(log)) == []


def test_no_test_is_ever_sent_or_offered(tmp_path):
    hosts = tmp_path / "hosts.csv"
    hosts.write_text("name,host,platform,user\ngpu01,127.0.0.1,linux,fae\n")
    assert not {command for each in all_platforms() for command in each.commands} & {*READ_ONLY}
    forms = ("table", "json", "markdown", "sudoers")
    offers = [run("script", "linux"), *(run("plan", hosts, "--as", form) for form in forms)]
    for offer in offers:
        assert offer.exit_code == 0 and "mlxconfig" in offer.stdout, offer.output
        assert not any(word in offer.stdout for word in ("_perf", "ib_write_bw", "dcgmi"))


def test_hosts_that_are_named_by_address_are_told_apart(imported):
    [run] = imported(runs.all_reduce(["192.0.2.1", "192.0.2.2"])).site.runs.nccl
    assert run.names == ("192.0.2.1", "192.0.2.2")
