"""Whole logs: every command is read or listed, on its own device, and the latest reading counts."""

from email.message import EmailMessage

import pytest

from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.supplied.importing import read_supplied
from tests.evidence.supplied.pastes import OLD, PINNED, firmware, imported, kubectl_version
from tests.support.bundles import everything_in, run

QUERY, FIRMWARE = "mlxfwmanager --query", "connectx-8-firmware"
AT = "root@gpu01:~# "
OFED = "OFED-internal-25.10-1.7.1:\n"
EOS = "Arista DCS-7308X3\nSoftware image version: 4.31.2F\n"


@pytest.fixture
def read(tmp_path):
    def outputs(text):
        (tmp_path / "sent.log").write_text(text)
        devices = read_supplied([tmp_path / "sent.log"], None, None, str).items()
        return {e.name: [(c.line, c.stdout.decode()) for c in captures] for e, captures in devices}

    return outputs


@pytest.mark.parametrize(
    "prompt",
    [
        "[{time} root@{host} {folder}]# ",
        "{time} root@{host}:{folder}# ",
        "[2026-10-06 {time}] root@{host}:{folder}# ",
        "[{time}][root@{host}:{folder}]# ",
        "root@{host} {time} {folder} # ",
        "[{count}] root@{host}:{folder}$ ",
        "(base) (k8s) root@{host}:{folder}$ ",
        "[{host} {folder}]$ ",
        "{host}:{folder} fae$ ",
        "{host}:{folder}> ",
        "root@{host} {folder} \u276f ",
        " root@{host} \ue0b0 {folder} \ue0b0 ",
        "\u250c\u2500\u2500(root\u327f{host})-[{folder}]\n\u2514\u2500# ",
        "root@{host} {folder}\n$ ",
    ],
)
def test_an_unusual_prompt_names_its_host_and_loses_no_command(read, prompt):
    steps = [
        (host, typed, output)
        for host, version in (("gpu01", OLD), ("gpu02", PINNED))
        for typed, output in ((QUERY, firmware(version)), ("top", "load\n"), ("ofed_info -s", OFED))
    ]
    log = "".join(
        prompt.format(host=host, time=f"10:15:0{n}", count=n, folder=f"~/d{n}")
        + f"{typed}\n{output}"
        for n, (host, typed, output) in enumerate(steps)
    )
    assert read(log) == {
        host: [(QUERY, firmware(version)), ("ofed_info -s", OFED)]
        for host, version in (("gpu01", OLD), ("gpu02", PINNED))
    }


@pytest.mark.parametrize(
    "prompts",
    [
        ("\u279c  ~ ", "\u279c  tmp ", "\u279c  repo git:(main) \u2717 "),
        ("~ \u276f ", "/tmp \u276f ", "~/a \u276f "),
        ("\u03bb ",) * 3,
        ("10:15:01 $ ", "10:15:09 $ ", "10:16:00 $ "),
        ("PS C:\\Users\\fae> ",) * 3,
    ],
)
def test_a_prompt_with_no_name_loses_no_command(read, prompts):
    log = "{}ofed_info -s\n{ofed}{}top\nload\n{}sudo mlxfwmanager\n{fw}"
    assert read(log.format(*prompts, ofed=OFED, fw=firmware(OLD))) == {
        "sent": [("ofed_info -s", OFED), ("mlxfwmanager", firmware(OLD))]
    }


def test_output_that_looks_like_a_prompt_stays_output(read):
    output = f"{OFED}# a comment\n50% done\nsee x -> y\nport1> up\nmail root@gpu01 for help\n"
    assert read(f"{AT}ofed_info -s\n{output}") == {"gpu01": [("ofed_info -s", output)]}


@pytest.mark.parametrize(
    "prompt", ["be1.09:30:1{}>", "be1(s1)#", "be1(s1)(config)#", "be1 09:30:1{}#"]
)
def test_a_switch_prompt_may_hold_a_clock_or_a_supervisor(read, prompt):
    at = [prompt.format(second) for second in range(4)]
    log = f"{at[0]}show version\n{EOS}{at[1]}dir\nx\n{at[2]}show mac address-table\nVlan\n{at[3]}\n"
    assert read(log) == {"be1": [("show version", EOS), ("show mac address-table", "Vlan\n")]}


@pytest.mark.parametrize(
    ("log", "names"),
    [
        ("On gpu01:\n$ {query}\n{old}On gpu02:\n$ {query}\n{new}", ["sent", "sent-2"]),
        ("# uname -r\n6.8\n# {query}\n{old}# uname -r\n6.8\n# {query}\n{new}", ["sent", "sent-2"]),
        ("$ hostname\na\n$ {query}\n{old}$ ls\n$ hostname\nb\n$ {query}\n{new}", ["a", "b"]),
        ("$ {query}\n{old}{mac}1\n$ ls\n$ {query}\n{new}{mac}2\n", ["sent", "sent-2"]),
        ("C:\\>plink -pw x a {query}\n{old}C:\\>ssh.exe b {query}\n{new}", ["a", "b"]),
    ],
)
def test_hosts_that_the_prompt_does_not_name_stay_apart(tmp_path, log, names):
    parts = {"old": firmware(OLD), "new": firmware(PINNED), "mac": "  Base MAC: 9c63c000070"}
    pasted = imported(tmp_path, log.format(query=QUERY, **parts))
    assert pasted.found(FIRMWARE) == dict(zip(names, (OLD, PINNED), strict=True))
    first, second = pasted.lines.values()
    assert first == second


@pytest.mark.parametrize(
    "log",
    [
        "$ {query}\n{old}$ ./upgrade.sh\n$ {query}\n{new}",
        "Before:\n$ {query}\n{old}{mac}After:\n$ {query}\n{new}{mac}",
        "$ {query}\n{new}$ {query}\n{new}",
    ],
)
def test_one_unnamed_host_that_is_read_twice_stays_one(tmp_path, log):
    parts = {"old": firmware(OLD), "new": firmware(PINNED), "mac": "  Base MAC: 9c63c0000701\n"}
    assert imported(tmp_path, log.format(query=QUERY, **parts)).found(FIRMWARE) == {"sent": PINNED}


def test_two_hosts_in_one_log_are_judged_apart(tmp_path):
    log = "[10:15:02 root@gpu01 ~]# {0}\n{1}[10:16:40 root@{3} ~]# {0}\n{2}"
    two = imported(tmp_path, log.format(QUERY, firmware(OLD), firmware(PINNED), "gpu02"))
    statuses = {row["device"]: row["status"] for row in two.rows(FIRMWARE)}
    assert statuses == {"gpu01": "older", "gpu02": "match"}
    one = imported(tmp_path, log.format(QUERY, firmware(OLD), firmware(PINNED), "gpu01"))
    assert one.found(FIRMWARE) == {"gpu01": PINNED}


@pytest.mark.parametrize(
    "prompt",
    ["fae@cp1:~$ ", "\x1b[32mfae@cp1\x1b[0m:~$ ", "[10:15:02 fae@cp1 ~]$ ", "(env) fae@cp1:~$ "],
)
@pytest.mark.parametrize("output", ['{"kubeletconfig":{"x":"%s"}}' % ("x" * 3000), "v1.2"], ids=len)
def test_a_prompt_may_follow_output_that_has_no_final_newline(read, prompt, output):
    configz = "kubectl get --raw /api/v1/nodes/gpu01/proxy/configz"
    version = kubectl_version("1.30.2")
    log = f"{prompt}{configz}\n{output}{prompt.replace(':02', ':09')}kubectl version\n{version}"
    assert read(log) == {"cp1": [(configz, output + "\n"), ("kubectl version", version)]}


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ("kubectl --context prod version", "kubectl version --context=lab", ("prod", "lab")),
        ("KUBECONFIG=~/prod.yaml kubectl version", "kubectl version", ("prod", "jump")),
        ("kubectl version", "kubectx lab\n{at}kubectl version", ("jump", "lab")),
        ("oc version", "kubectl config use-context admin@lab\n{at}oc version", ("jump", "lab")),
        ("oc version", "oc login -p x https://api.lab:6443\n{at}oc version", ("jump", "api.lab")),
        (
            "kubectl --kubeconfig a/config version",
            "export KUBECONFIG=b/config\n{at}kubectl version",
            ("jump", "jump-cluster-2"),
        ),
        ("kubectl --context prod version", "kubectl --context=prod version", ("prod", "prod")),
    ],
)
def test_clusters_at_one_prompt_stay_apart(tmp_path, first, second, names):
    at, versions = "fae@jump:~$ ", ("1.30.2", "1.35.0")
    log = f"{at}{first}\n{kubectl_version(versions[0])}{at}{second}\n{kubectl_version(versions[1])}"
    found = imported(tmp_path, log.replace("{at}", at)).found("kubernetes")
    assert found == dict(zip(names, versions, strict=True))


@pytest.mark.parametrize(
    ("login", "names"),
    [
        ("$ ssh gpu02\n$ sudo -i\n# exit\n$ {}$ exit\n$ {}", ["gpu02", "sent"]),
        ("$ ssh gpu02\n$ {}Connection to gpu02 closed.\n$ {}", ["gpu02", "sent"]),
        ("$ ssh gpu02\nssh: connect to host gpu02 port 22: No route\n$ {}$ {}", ["sent"]),
        (
            "a@cp1:~$ oc debug node/gpu02\nsh-5.1# chroot /host\nsh-5.1# {}a@cp1:~$ {}",
            ["gpu02", "cp1"],
        ),
        ("a@cp1:~$ kubectl exec -it p1 -- bash\n[root@c0ffee /]# {}a@cp1:~$ {}", ["p1", "cp1"]),
    ],
)
def test_a_login_moves_the_commands_until_it_ends(read, login, names):
    assert list(read(login.replace("{}", f"ofed_info -s\n{OFED}"))) == names


def test_a_debug_shell_shows_the_node_only_after_chroot(tmp_path):
    release = "cat /etc/os-release\nID={}\nVERSION_ID=9\n"
    pasted = imported(
        tmp_path,
        f"a@cp1:~$ kubectl debug node/gpu02 -it --image=alpine\n"
        f"root@gpu02:/# {release.format('alpine')}"
        f"root@gpu02:/# chroot /host\n# {release.format('rhel')}",
    )
    assert [(fact.id, r.whole) for r in pasted.readings for fact in r.facts] == [("rhel", True)]
    assert list(pasted.lines) == ["gpu02"] and "it describes a container" in pasted.told


FLINT = f"flint -d 0000:19:00.0 q\nImage type: FS5\nFW Version: {OLD}\nPSID: MT_0000001167\n"


@pytest.mark.parametrize(
    ("between", "later"),
    [
        ("reboot", f"mlxfwmanager\n{firmware(OLD)}"),
        ("top", f"sudo mlxfwmanager --online\n{firmware(OLD)}"),
        ("top", f"mlxfwmanager\n{firmware(PINNED)}{AT}{QUERY}\n{firmware(OLD)}"),
        ("top", f"{QUERY} | head -20\n{firmware(OLD)}"),
        ("sudo systemctl reboot", FLINT),
        ("mlxfwreset -d 19:00.0 -y r", FLINT),
    ],
)
def test_the_later_reading_counts_however_it_was_typed(tmp_path, between, later):
    pasted = imported(tmp_path, f"{AT}{QUERY}\n{firmware(PINNED)}{AT}{between}\n{AT}{later}")
    assert pasted.found(FIRMWARE) == {"gpu01": OLD}
    assert OLD in pasted.cited(FIRMWARE)
    is_listed = "line 1: mlxfwmanager ... (it was read again after the change" in pasted.told
    assert is_listed == (between != "top")


def test_a_reading_that_was_not_repeated_after_a_restart_is_kept_with_a_warning(tmp_path):
    log = f"{AT}{QUERY} -d 19:00.0\n{firmware(OLD)}{AT}{{}}\n{AT}{QUERY} -d 29:00.0\n"
    for typed in ("reboot", "last reboot"):
        pasted = imported(tmp_path, log.format(typed) + firmware(PINNED, "0000:29:00.0"))
        assert {row["found"] for row in pasted.rows(FIRMWARE)} == {OLD, PINNED}
        assert ("1 earlier command showed may be out of date" in pasted.told) == (typed == "reboot")


def test_a_package_that_was_read_again_after_an_install_has_its_new_version(tmp_path):
    listed = "ii  doca-host  {}  amd64  DOCA\n"
    log = f"{AT}dpkg -l\n{listed.format('3.2.0-125000')}{AT}sudo apt -y install doca-host\n"
    pasted = imported(tmp_path, f"{log}{AT}dpkg -l | grep doca\n{listed.format('3.5.0-082000')}")
    assert "3.5.0-082000" in pasted.cited("doca-host")


def test_the_version_of_every_node_is_the_clusters_if_they_agree(tmp_path):
    log = "vault-1# isi_for_array -s isi version\n"
    log += "vault-1: Isilon OneFS v9.7.1.7\nvault-2: Isilon OneFS v{}\n"
    assert imported(tmp_path, log.format("9.7.1.7")).found("onefs") == {"vault-1": "9.7.1.7"}
    upgrading = imported(tmp_path, log.format("9.10.1.0"))
    assert upgrading.found("onefs") == {"vault-1": None}
    assert "vault-1 runs 9.7.1.7 and vault-2 runs 9.10.1.0" in str(upgrading.report)


def test_a_paste_may_start_after_its_first_prompt(read):
    assert read(f"ofed_info -s\n{OFED}{AT}hostname\ngpu01\n") == {
        "gpu01": [("ofed_info -s", OFED), ("hostname", "gpu01\n")]
    }


def test_text_under_no_command_is_listed(tmp_path):
    log = f"{AT}hostname\ngpu01\n"
    assert "from line 1: 1 line of text under no command" in imported(tmp_path, OFED + log).told
    assert "ignored" not in imported(tmp_path, f"\n{log}{AT}\n\n").told


def test_commands_beside_a_transcript_are_read(read):
    transcript = (
        "### sitesweep transcript 1\n### device: gpu02\n### command hostname\ngpu02\n### exit 0\n"
    )
    assert read(f"{AT}cat sent.txt\n{transcript}{AT}ofed_info -s\n{OFED}") == {
        "gpu02": [("hostname", "gpu02\n")],
        "gpu01": [("ofed_info -s", OFED)],
    }


def test_an_attachment_that_is_not_text_is_listed(tmp_path):
    mail = EmailMessage()
    mail.set_content(f"{AT}hostname\ngpu01\n")
    mail.add_alternative("<p>the same</p>", subtype="html")
    mail.add_attachment(b"\x89PNG", "image", "png", filename="screen.png")
    told = imported(tmp_path, mail.as_bytes(), "sent.eml").told
    assert "a part of type image/png" in told and "text/html" not in told


def test_redact_tells_an_image_tag_from_an_address(tmp_path):
    node = (
        '{"kind": "Node", "metadata": {"name": "worker17"}, "status": {"podCIDR": "10.9.8.7",'
        ' "images": [{"names": ["nvcr.io/nvidia/doca/doca_telemetry:1.19.5.1-doca2.9.0"]}]}}\n'
    )
    imported(tmp_path, f"fae@cp1:~$ kubectl get nodes -o json\n{node}")
    assert run("redact", tmp_path / "out0", "-o", tmp_path / "safe").exit_code == 0
    with open_bundle(tmp_path / "safe") as safe:
        (text,) = (safe.capture(record).stdout for record in safe.records)
    assert b"doca_telemetry:1.19.5.1-doca2.9.0" in text
    assert b"10.9.8.7" not in everything_in(tmp_path / "safe")


@pytest.mark.parametrize("name", ["localhost.localdomain", "ubuntu"])
def test_two_hosts_with_one_factory_name_stay_two(read, name):
    versions = (OFED, OFED.replace("25.10", "24.10"))
    assert len(read("".join(f"$ hostname\n{name}\n$ ofed_info -s\n{v}" for v in versions))) == 2
