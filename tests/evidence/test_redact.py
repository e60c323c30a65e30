import json
import re
import unicodedata
import zipfile
from ipaddress import IPv4Address, IPv6Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesweep.evidence.bundle import open_bundle
from sitesweep.evidence.redaction import harvest, spellings
from sitesweep.evidence.redaction.last_check import LastCheck, Leaks
from sitesweep.evidence.redaction.pseudonyms import Pseudonyms
from sitesweep.evidence.writer import BundleWriter
from tests.support import needs
from tests.support.bundles import (
    bundle_of,
    everything_in,
    os_release,
    ran,
    report_of,
    run,
    scenario_devices,
    switch,
)

words = st.from_regex(r"[jq][g-w]{2}[jq][a-z]{1,4}(-[0-9]{2})?", fullmatch=True)
ipv4s = st.integers(0, (1 << 24) - 1).map(lambda n: IPv4Address((10 << 24) + n))
ipv6s = st.integers(1 << 80, (1 << 96) - 1).map(lambda n: IPv6Address((0x20010DB8 << 96) + n))
macs = st.integers(0, 0xEFFFFF).map(lambda n: bytes.fromhex(f"58a2e1{n:06x}"))
punctuation = st.sampled_from([" ", "\n", '", "', "|", "\t", "; ", "/", "=", "\x1b[0m "])


@settings(max_examples=25)
@given(st.lists(words, min_size=6, max_size=6, unique=True), ipv4s, ipv6s, macs, punctuation)
def test_no_planted_name_or_address_survives(tmp_path_factory, names, ipv4, ipv6, mac, between):
    name, domain, user, bastion, neighbour, word = names
    planted = [
        *(*names, name.upper(), f"{name}.{domain}.com", f"{user}@{bastion}"),
        *(f"{ipv4}/24", str(ipv4).replace(".", "-"), str(ipv6), ipv6.exploded.upper()),
        *(mac.hex(":"), mac.hex("-").upper(), mac.hex(".", 2), mac.hex()),
    ]
    text = between.join(planted) + f"\nSysName: {neighbour}\n{name[:2]}\x1b[1m{name[2:]}\n"
    endpoint = switch(name, host=f"{name}.{domain}.com", user=user, jump=f"{user}@{bastion}:2222")
    captures = [ran("lldpctl", text, stderr=text.encode()), ran(f"ping {name}", text)]
    here = tmp_path_factory.mktemp("planted")
    folder = bundle_of(here / "in", {endpoint: captures}, {name: f"lost {ipv4} and {bastion}"})
    result = run("redact", folder, "-o", here / "out", "--word", word)
    assert result.exit_code == 0, result.stderr
    with zipfile.ZipFile(here / "out.zip") as archive:
        zipped = b"".join(n.encode() + archive.read(n) for n in archive.namelist())
    output = (everything_in(here / "out") + zipped).decode().lower()
    for original in (*planted, str(ipv4)):
        assert not re.search(rf"(?<![0-9]){re.escape(original.lower())}", output), original


def test_what_only_the_manifest_and_the_journal_hold_goes_too(tmp_path):
    endpoint = switch(
        kubeconfig="/srv/globex/kube.yaml", context="plant7", owner="Jo Bloggs", credential="tacx"
    )
    failure = (
        "jump host gate9:22: login refused for jbloggs: /clients/initech/id_rsa is encrypted; "
        "the name hidden4 does not resolve; unknown host key SHA256:" + "K" * 43
    )
    with BundleWriter.create(tmp_path / "in", [endpoint], "1") as writer:
        writer.contact("leaf01", "cumulus", failure=failure, user="svc9", host_key="SHA256:Print")
    assert run("redact", tmp_path / "in", "-o", tmp_path / "out").exit_code == 0
    output = everything_in(tmp_path / "out").decode().lower()
    originals = "globex plant7 bloggs tacx gate9 initech hidden4 kkkk svc9 sha256:print 192.0.2.1"
    assert [original for original in originals.split() if original in output] == []
    assert "login refused for" in output


def test_serials_stay_unless_asked_for(tmp_path):
    folder = bundle_of(tmp_path / "in", scenario_devices("ai-factory"))
    serials = {device["serial"] for device in report_of(folder)["devices"]} - {None}
    assert len(serials) > 5
    run("redact", folder, "-o", tmp_path / "with")
    result = run("redact", folder, "-o", tmp_path / "without", "--serials")
    assert "judged otherwise" not in result.stderr
    assert serials == {d["serial"] for d in report_of(tmp_path / "with")["devices"]} - {None}
    assert not [each for each in serials if each.encode() in everything_in(tmp_path / "without")]


def test_the_key_lies_beside_the_bundle_and_serves_the_next_visit(tmp_path):
    first = bundle_of(tmp_path / "first", {switch("vault7"): [ran("uname", "Globex\n")]})
    second = bundle_of(
        tmp_path / "second", {switch("abbey1"): [], switch("vault7"): [ran("uname", "Globex\n")]}
    )
    run("redact", first, "-o", tmp_path / "one", "--word", "globex")
    run("redact", second, "-o", tmp_path / "two", "--key", tmp_path / "one.key.json")
    pseudonym = json.loads((tmp_path / "one.key.json").read_text())["names"]["vault7"]
    assert open_bundle(tmp_path / "two").manifest.inventory[1].name == pseudonym
    assert b"Globex" not in everything_in(tmp_path / "two")
    assert run("redact", first, "-o", tmp_path / "3", "--key", first / "report.json").exit_code == 2


def test_names_that_differ_only_in_case_stay_two_devices(tmp_path):
    folder = bundle_of(tmp_path / "in", {switch("vault7"): [], switch("vauLT7"): []})
    assert run("redact", folder, "-o", tmp_path / "out").exit_code == 0
    assert len(open_bundle(tmp_path / "out").visits()) == 2


def test_a_word_that_cannot_be_removed_leaves_nothing_behind(tmp_path):
    folder = bundle_of(tmp_path / "in", {switch(): [os_release("5.9.1")]})
    result = run("redact", folder, "-o", tmp_path / "out", "--word", "NVIDIA")
    assert (result.exit_code, "'nvidia' would remain in report" in result.stderr) == (2, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "in.zip"]


def test_the_search_catches_what_the_rewriting_missed(tmp_path, monkeypatch):
    folder = bundle_of(tmp_path / "in", {switch(): [ran("uname", "10.1.2.3 58:a2:e1:17:c3:da\n")]})
    monkeypatch.setattr(Pseudonyms, "rewritten", lambda self, text, versions=(): text)
    result = run("redact", folder, "-o", tmp_path / "out")
    assert result.exit_code == 2
    assert all(each in result.stderr for each in ("10.1.2.3", "58:a2:e1:17:c3:da", "leaf01"))
    assert not list(tmp_path.glob("out*"))


def test_a_word_that_breaks_a_parser_is_warned_of(tmp_path):
    folder = bundle_of(tmp_path / "in", {switch(): [os_release("5.9.1")]})
    result = run("redact", folder, "-o", tmp_path / "out", "--word", "VERSION_ID")
    assert (result.exit_code, "judged otherwise" in result.stderr) == (0, True)


def test_a_device_named_with_an_everyday_word_is_renamed_and_the_word_stays(tmp_path):
    text = "Cluster Name: data\nData Reduction: 1.0\ndata-2: up\nroot@data:~#\n"
    endpoint = switch("data", host="data.globex.com", platform="onefs", context="globex:ai-fabric")
    folder = bundle_of(tmp_path / "in", {endpoint: [ran("isi status", text)]})
    assert run("redact", folder, "-o", tmp_path / "out").exit_code == 0
    copy = open_bundle(tmp_path / "out")
    [renamed] = copy.manifest.inventory
    assert "data" not in renamed.name + renamed.host
    assert copy.capture(copy.records[0]).stdout.decode() == text.replace("data", renamed.name)


LLDP = "Interface:    swp1, via: LLDP, RID: 1\n  Chassis:\n    {}\n  Port:\n    {}\n"
ONLY_IN_OUTPUT = [
    LLDP.format("ChassisID:    local QQ1", "PortID:       ifname swp7"),
    LLDP.format("SysName:      QQ1.QQ2.QQ3.bank", "PortID:       ifname swp7") + "qq4.qq3.bank",
    LLDP.format("SysName:      QQ1", "PortID:       ifname swp7\n    PortDescr:    to QQ2:swp1"),
    "SysDescr:     Ubuntu 22.04.4 LTS Linux QQ1 5.15.0-105-generic #115-Ubuntu SMP x86_64",
    "SysDescr:     Isilon OneFS QQ1-3 v9.5.0.0",
    "Eth 1/1/1       QQ1 rack 4      up       100G",
    '{"swp1": {"description": "QQ1 eth2"}}',
    '{"a": {"description": "BlueField uplink of QQ1"}, "b": {"ifalias": "Intel link to QQ2"}}',
    r'{"description": "Caf\u00e9 QQ1", "alias" : "rack \"QQ2\"", "ifalias": "AT\u0026T\nQQ3"}',
    r'{"description": "eth0.QQ1"}, {"hostname": "bj\u00f6rk-QQ2"}, {"description": "cut off QQ3',
    '{"description": "' + "a very long text " * 40 + 'QQ1"}',
    LLDP.format(
        "SysName:      QQ1", "PortDescr:    Intel team QQ2\n  VLAN:   110, pvid: yes QQ3-prod"
    ),
    '{"vlan": {"vlan-id": "110", "pvid": true, "value": "QQ1"}}',
    "2: ens1: <UP> mtu 9000\n    alias to QQ1",
    "Host Name = QQ1.QQ2.QQ3.energy\nCurrent DNS Domain = QQ4.QQ5\nDNS RAC Name = idrac-QQ6",
    "hostname    QQ1       QQ2",
    "OS Version: 10.5.6.1\r\nQQ1-A# ",
    "[QQ1@QQ2 ~]$ ls\nLast login: Mon Oct  5 09:00:00 2026 from QQ3",
    "Sorry, user QQ1\\QQ2 is not allowed to execute '/usr/bin/x' as root on QQ3.",
    "QQ1@QQ2.bank is not allowed to run sudo on QQ3.",
    '{"type": "Hostname", "address": "qq1"}, {"providerID": "k3s://qq2"}',
    '["qq1.qq2.bank/app:1", "qq3:5000/app:1"], {"topology.kubernetes.io/zone": "qq4"}',
    "The connection to the server qq1:6443 was refused\ndial tcp: lookup qq2 on 192.0.2.2:53",
    'x509: certificate is valid for qq1, qq2, not qq3\nerror: context "qq4" does not exist',
]


@pytest.mark.parametrize("text", ONLY_IN_OUTPUT)
def test_a_name_that_only_a_device_printed_goes(tmp_path, text):
    text = re.sub("(?i)qq", lambda planted: f"{planted[0]}name", text) + "\n"
    folder = bundle_of(tmp_path / "in", {switch(): [ran("lldpctl", text)]})
    assert run("redact", folder, "-o", tmp_path / "out").exit_code == 0
    assert re.findall(rb"qqname\d", everything_in(tmp_path / "out").lower()) == []


@pytest.mark.parametrize(
    ("platform", "row"),
    [
        ("eos", "to qqname1  192.0.2.61 4 65100 812 790 0 0 12d03h Estab 31 31"),
        ("sonic", "192.0.2.61 4 65100 812 790 0 0 0 2d03h11m 31 qqname1"),
        ("sonic", "qqname1(swp1) 4 65100 812 790 0 0 0 2d03h11m 31 12 to qqname2"),
    ],
)
def test_the_name_of_a_bgp_neighbour_goes(tmp_path, platform, row):
    text = f"Neighbor V AS MsgRcvd MsgSent InQ OutQ Up/Down State/PfxRcd\n{row}\n"
    device = switch().model_copy(update={"platform": platform})
    folder = bundle_of(tmp_path / "in", {device: [ran("show ip bgp summary", text)]})
    assert run("redact", folder, "-o", tmp_path / "out").exit_code == 0
    assert re.findall(rb"qqname\d", everything_in(tmp_path / "out").lower()) == []


def test_a_description_that_is_only_a_ports_name_stays(tmp_path):
    text = '{"description": "enp25s0f0np0"}, {"description": "ethernet1/1/1:1"}\n'
    folder = bundle_of(tmp_path / "in", {switch(): [ran("lldpctl", text)]})
    run("redact", folder, "-o", tmp_path / "out")
    assert text.encode() in everything_in(tmp_path / "out")


def test_neither_the_copy_nor_its_case_packs_hold_the_key(tmp_path):
    folder = bundle_of(tmp_path / "in", scenario_devices("kubernetes-escalation"))
    run("redact", folder, "-o", tmp_path / "out")
    run("report", tmp_path / "out", "--as", "case", "-o", tmp_path / "cases")
    assert b"redaction_key" in (tmp_path / "out.key.json").read_bytes()
    packs = list((tmp_path / "cases").glob("*.zip"))
    assert packs
    for path in (tmp_path / "out.zip", *packs):
        with zipfile.ZipFile(path) as archive:
            assert not any(b"redaction_key" in archive.read(name) for name in archive.namelist())


SPELLINGS = [
    *("Müller", "MÜLLER", unicodedata.normalize("NFD", "Müller"), "Mueller", "MULLER"),
    *(
        r"M\u00dcLLER",
        r"m\\u00FCller",
        r"Mu\u0308ller",
        r"\u004d\u00fc\u006cler",
        r"M\U000000fcller",
        r"M\u{fc}ller",
    ),
    *(r"M\xc3\xbcller", r"M\xfcller", r"M\303\274ller", "M%C3%9CLLER", "M%25C3%25BCller"),
    *("M&uuml;ller", "M&#220;LLER", "M&amp;#xfc;ller", "M=C3=BCller", "MÃ¼ller", "MÃœLLER"),
    *("M?ller", "M_ller", "xn--mller-kva", "Mül\u00adler"),
]


def test_a_word_goes_in_every_spelling_and_from_every_file(tmp_path):
    text = "".join(f"<{each}>\n" for each in SPELLINGS).encode() + "<Müller>\n".encode("cp1252")
    devices = {switch(): [ran("uname", text)]}
    devices |= {switch(f"sw{n}"): [ran(f"ping {each}", "x")] for n, each in enumerate(SPELLINGS)}
    failures = {f"sw{n}": f"it said {each}" for n, each in enumerate(SPELLINGS)}
    folder = bundle_of(tmp_path / "in", devices, failures)
    assert run("redact", folder, "-o", tmp_path / "out", "--word", "Müller").exit_code == 0
    copy = open_bundle(tmp_path / "out")
    lines = copy.capture(copy.records[0]).stdout.lower().splitlines()
    assert lines == [b"<term1x>"] * (len(SPELLINGS) + 1)
    assert not re.findall(rb"\bm\S{1,14}ller", everything_in(tmp_path / "out").lower())


@pytest.mark.parametrize(
    ("word", "spelt"),
    [
        ("Big Corp", r"big-corp BigCorp BIG+CORP Big%20Corp Big\tCorp big.corp"),
        ("AT&T Labs", r"AT\u0026T_Labs AT&amp;T&nbsp;Labs at%26t+labs"),
        ("O'Neil/West", r"O&#39;Neil\/West O\u2019NEIL/WEST"),
        ("Großmann", "GROSSMANN Gro&szlig;mann"),
        ("İzmirli", r"izmirli IZMIRLI \u0130ZM\u0130RL\u0130"),
        ("𠮷田商事", r"\ud842\udfb7\u7530\u5546\u4e8b %F0%A0%AE%B7田商事"),
    ],
)
def test_marks_blanks_and_other_scripts_in_a_word(tmp_path, word, spelt):
    folder = bundle_of(tmp_path / "in", {switch(): [ran("uname", spelt + "\n")]})
    assert run("redact", folder, "-o", tmp_path / "out", "--word", word).exit_code == 0
    copy = open_bundle(tmp_path / "out")
    assert re.fullmatch(
        rb"((term\dx*|zone\dx*|z\d+)\s)+", copy.capture(copy.records[0]).stdout.lower()
    )


def test_json_stays_json_when_a_description_holds_escapes(tmp_path):
    said = ['rack "Halvorsen"', '"Halvorsen" Café', "CORP\\tom\\", "Zürich\nWexcombe 🙂"]
    text = json.dumps([{"description": each, "mtu": 9216} for each in said])
    folder = bundle_of(tmp_path / "in", {switch(): [ran("uname", text)]})
    assert run("redact", folder, "-o", tmp_path / "out").exit_code == 0
    copy = open_bundle(tmp_path / "out")
    ports = json.loads(copy.capture(copy.records[0]).stdout)
    assert [port["description"].lower()[:4] for port in ports] == ["anon"] * 4


NEVER = re.compile("(?!)")
BLIND_TO_ESCAPES = (spellings, "_ESCAPE", NEVER)
WEAKENED = [
    (BLIND_TO_ESCAPES, r'X="M\u00dcLLER"', "müller"),
    (BLIND_TO_ESCAPES, r"M\\\\u00fcller", "müller"),
    (BLIND_TO_ESCAPES, r"M\u{fc}ller", "müller"),
    (BLIND_TO_ESCAPES, "M%C3%BCller", "müller"),
    (BLIND_TO_ESCAPES, "M&uuml;ller", "müller"),
    (BLIND_TO_ESCAPES, r"M\303\274ller", "müller"),
    (BLIND_TO_ESCAPES, r"\u006ceaf01", "leaf01"),
    (BLIND_TO_ESCAPES, "fd12%3A3456%3A%3A9", "fd12:3456::9"),
    (BLIND_TO_ESCAPES, "58:a2:e1:17:c3:da 58%3Aa2%3Ae1%3A17%3Ac3%3Ada", "58:a2:e1:17:c3:da"),
    ((spellings, "_NOT_PLAIN", NEVER), "Mu\u0308ller", "müller"),
    (("sitesweep.evidence.redaction.ipv4._PORT", NEVER), "tcp 10.77.4.98.6443", "10.77.4.98"),
    ((harvest, "_names_a_card", bool), '{"description": "Intel to Hale"}', "Intel to Hale"),
]


@pytest.mark.parametrize(("weakening", "text", "original"), WEAKENED)
def test_the_last_check_finds_what_a_weakened_search_misses(
    tmp_path, monkeypatch, weakening, text, original
):
    folder = bundle_of(tmp_path / "in", {switch(): [ran("uname", text + "\n")]})
    monkeypatch.setattr(*weakening)
    result = run("redact", folder, "-o", tmp_path / "out", "--word", "Müller")
    assert (result.exit_code, f"'{original}' would remain in evidence" in result.stderr) == (
        2,
        True,
    )
    assert not list(tmp_path.glob("out*"))
    # The search itself sees nothing wrong.
    monkeypatch.setattr(LastCheck, "leaks", lambda *_, **__: Leaks([], set()))
    assert run("redact", folder, "-o", tmp_path / "out", "--word", "Müller").exit_code == 0


@pytest.mark.parametrize("platform", ["cumulus", "idrac", "kubernetes", "onefs", "os10", "sonic"])
def test_real_output_is_neither_refused_nor_judged_otherwise(tmp_path, platform):
    devices = {
        switch(f"box{number}", platform=platform): [
            ran(
                json.loads(label.read_bytes())["read_as"] or "x",
                label.with_suffix(".txt").read_bytes(),
            )
        ]
        for number, label in enumerate(sorted(needs.corpus().glob(f"{platform}/*/*.json")))
    }
    result = run("redact", bundle_of(tmp_path / "in", devices), "-o", tmp_path / "out")
    assert (result.exit_code, "judged otherwise" in result.stderr) == (0, False)
