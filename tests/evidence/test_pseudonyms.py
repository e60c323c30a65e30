import re
from ipaddress import IPv4Address, IPv6Address, ip_interface

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesweep.evidence.redaction.key import RedactionKey
from sitesweep.evidence.redaction.pseudonyms import Pseudonyms, addresses_in


def redacted(text, key=None):
    pseudonyms = Pseudonyms(key or RedactionKey(redaction_key=1))
    pseudonyms.learn(text, addresses_in(text))
    pseudonyms.settle()
    result = pseudonyms.rewritten(text)
    assert not list(pseudonyms.remaining(result))
    return result


@pytest.mark.parametrize(
    "text",
    [
        "iDRAC 7.10.50.00 and 22.41.10.00",
        "Firmware Version        = 7.10.30.10",
        "OS Version: 10.5.6.1.\nBuild Version: 10.5.6.1.100",
        "Isilon OneFS x 9.5.0.0 Isilon OneFS 9.5.0.0",
        "v8.2.0.0 MLNX_OFED_LINUX-24.10-1.1.4.0: doca3.5.0-26.07-0.7.7.0-0",
        "255.255.255.0 127.0.0.1 0.0.0.0 ::1 fe80::1 ff02::1",
        "ff:ff:ff:ff:ff:ff 00:00:00:00:00:00 0000:03:00.0 12:34:56 MT_0000001069",
        "nvidia.com/gpu kubernetes.io/hostname mlx5_core.ko containerd://1.7.2",
        "Linux version 5.15.167.4-microsoft-standard-WSL2\n6.6.87.2-microsoft 4.4.0.1.el7",
        "5.14.0-14.13.1.1.el9_4.x86_64 5.14.21-150.55.65.1 linux-image-6.1.2.3 Kernel: 6.6.36.6",
        "nvcr.io/nvidia/doca/doca_telemetry:1.19.5.1-doca2.9.0 nvcr.io/nvidia/driver:24.10.1.1",
        'image: busybox:11.2.3.4\n"tag": "12.1.2.3" mellanox/ofed:5.8.3.1 .1.3.6.1.4.1.674',
        '{"description": "Mellanox ConnectX-6 Dx"}, {"alias": "Intel Ethernet Controller X710"}',
        "/lib/modules/6.6.36.3/kernel nvidia/cudnn:12.3.2.9-devel mellanox/dts:11.19.5.1",
        "  VLAN:   250, pvid: no vlan250\n  VLAN:   1, pvid: yes\n",
        "hostname: cumulus\nroot@localhost:~#",
    ],
)
def test_what_names_no_customer_stays(text):
    assert redacted(text) == text


@pytest.mark.parametrize(
    ("text", "original"),
    [
        ("OS Version: 10.5.6.1\nManagement Address: 10.5.6.1", "Address: 10.5.6.1"),
        ("version 5.9.1 running on 10.1.2.3.", "10.1.2.3"),
        ("10.1.2.3-10.1.2.9", "10.1.2.9"),
        ("10.1.2.3 ip-10-1-2-3", "10-1-2-3"),
        ("10.1.2.3 010.001.002.003", "010.001"),
        ("3.2.1.10.in-addr.arpa", "1.10.in"),
        ("dial tcp 10.77.4.98.6443: refused", "10.77"),
        ("peer 9.71.8.1.179 down", "9.71"),
        ("server:8.71.5.3", "8.71"),
        ("203.0.113.9.22 ESTABLISHED", "203.0"),
        ("tcp4 0 0 3.14.15.92.443", "3.14"),
        ("peer 3.14.15.92, peer-3.14.15.92-a, 3.14.15.92.22", "3.14"),
        ("default/kubernetes:10.96.0.1 10.1.2.3-primary", "10."),
        (r"\u002210.1.2.3\u0022 to%2010.1.2.4 ^10\.1\.2\.5$", "10"),
        ("?peer=fd12%3A3456%3A%3A9 fd12:3456::9.6443", "3456"),
        ("mac=58%3Aa2%3Ae1%3A17%3Ac3%3Ada", "c3"),
        ("::ffff:10.1.2.3", "10.1.2.3"),
        ("[2001:db8:5::7]:22: refused", "db8"),
        ("2001:0DB8:0005:0000:0000:0000:0000:0007", "0DB8"),
        ("fe80::5aa2:e1ff:fe17:c3da%eth0", "17:c3da"),
        ("Base MAC:  58a2e117c3da", "17c3da"),
        ("Base GUID:  58a2e1030017c3da", "17c3da"),
        ("node_guid: 58a2:e103:0017:c3da", "17:c3da"),
        ('"phys_switch_id":"daa9040003e1a258"', "daa904"),
        ("enx58a2e117c3da", "17c3da"),
        ("lladdr 0:e:1e:a5:2:50", "a5:2:50"),
        ("SysName:  Björk-sw1", "björk"),
        ("ana@vault7:~$ uname", "vault7"),
        ("mail j.doe@globex.co.uk, of Globex", "globex"),
        ('{"image": "registry.globex.com/driver"}', "globex"),
        ("location  Hall 4, Springfield", "springfield"),
        ("key ssh-ed25519 SHA256:" + "Ab+/" * 10 + "Abc", "Ab+/"),
    ],
)
def test_an_original_goes_in_any_spelling(text, original):
    assert original.lower() not in redacted(text).lower()


def test_every_spelling_of_a_mac_has_one_pseudonym():
    spellings = "58:a2:e1:17:c3:da 58-A2-E1-17-C3-DA 58a2.e117.c3da =58a2e117c3da"
    assert redacted(
        f"{spellings} =58a2e1030017c3da fe80::5aa2:e1ff:fe17:c3da 58:a2:e1:17:c3:db"
    ) == (
        "58:a2:e1:f0:00:da 58-A2-E1-F0-00-DA 58a2.e1f0.00da =58a2e1f000da"
        " =58a2e10300f000da fe80::5aa2:e1ff:fef0:da 58:a2:e1:f0:00:db"
    )


def test_names_keep_their_length_case_and_kinship():
    text = redacted("Cluster Name: vault\nvault-2: VAULT\nhostname: vault-2.globex.net\n")
    assert text == "Cluster Name: anon1\nanon1-2: ANON1\nhostname: anon1-2.zone2.test\n"


def test_columns_stay_where_they_were():
    table = (
        "a  10.0.0.1         up\nb  192.168.100.200  up\n1|10.0.0.2    |OK\n2|192.168.100.2|OK\n"
    )
    lines = zip(table.splitlines(), redacted(table).splitlines(), strict=True)
    for before, after in lines:
        assert before != after
        assert (len(before), before[-3:]) == (len(after), after[-3:])


def common_bits(one, other):
    return one.max_prefixlen - (int(one) ^ int(other)).bit_length()


@given(st.lists(st.integers(0, (1 << 24) - 1), min_size=2, max_size=6, unique=True), st.booleans())
def test_subnets_and_ranges_keep_their_relations(numbers, is_ipv6):
    before = [
        IPv6Address((0x20010DB8 << 96) + (n << 56) + 1) if is_ipv6 else IPv4Address((10 << 24) + n)
        for n in sorted(numbers)
    ]
    after = [ip_interface(word).ip for word in redacted(" ".join(map(str, before))).split()]
    assert after == sorted(after)
    assert not set(before) & set(after)
    assert [common_bits(before[0], a) for a in before] == [common_bits(after[0], a) for a in after]


def test_a_key_gives_the_next_visit_the_same_pseudonyms_and_subnets():
    key = RedactionKey(redaction_key=1)
    known = "hostname: vault7\n10.9.8.7 2001:db8:9::7 58:a2:e1:17:c3:da\n"
    first = redacted(known, key)
    again = RedactionKey.model_validate_json(key.model_dump_json())
    second = redacted(f"hostname: abbey1\n10.1.1.1 10.9.8.9 58:a2:e1:00:00:01\n{known}", again)
    assert second.endswith(first)
    assert len(set(again.names.values())) == len(set(again.macs.values())) == 2
    assert len(set(re.findall(r"\d+\.\d+\.\d+(?=\.)", second))) == 2


def test_long_names_that_begin_alike():
    text = "".join(f"hostname: {'q' * length}\n" for length in range(200, 250))
    assert "qq" not in redacted(text)


# As release 0.1.0 made them.
FIRST_TEXT = r"""hostname: vault7.globex.com
Müller m\u00fcller Big Corp big_corp
{"description": "to core 7"}
10.9.8.7 fd12:3456::7 58:a2:e1:17:c3:da
"""
FIRST_COPY = """hostname: anon1x.zone2.test
Term1x term4xxxxxx Term2xxx term3xxx
{"description": "anon2xxxx"}
240.0.0.7 3fff::7 58:a2:e1:f0:00:da
"""
FIRST_KEY = r"""{
 "redaction_key": 1,
 "names": {
  "globex": "zone1x",
  "müller": "term1x",
  "vault7": "anon1x",
  "big corp": "term2xxx",
  "big_corp": "term3xxx",
  "to core 7": "anon2xxxx",
  "to_core_7": "anon3xxxx",
  "globex.com": "zone2.test",
  "m\\u00fcller": "term4xxxxxx"
 },
 "words": [
  "müller",
  "big corp"
 ],
 "everyday": [],
 "ipv4": {
  "10.9.8.7": "240.0.0.7"
 },
 "ipv6": {
  "fd12:3456::7": "3fff::7"
 },
 "macs": {
  "58:a2:e1:17:c3:da": "58:a2:e1:f0:00:da"
 }
}"""


def test_a_key_of_the_first_release_gives_the_pseudonyms_that_it_gave():
    key = RedactionKey.model_validate_json(FIRST_KEY)
    assert redacted(FIRST_TEXT, key) == FIRST_COPY
    assert key == RedactionKey.model_validate_json(FIRST_KEY)
