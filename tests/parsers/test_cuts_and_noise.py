"""Cuts and noise that once changed a fact."""

import pytest

from sitesweep.evidence.loose import parse_loose
from tests.support.switches import sample

LOGOUT = "logout\nConnection to 192.0.2.1 closed.\n"


def facts(platform, line, output):
    found = parse_loose(platform, line, output.encode("latin-1"))["facts"]
    return [{k: v for k, v in fact.items() if k not in ("line", "lines")} for fact in found]


@pytest.mark.parametrize(
    ("name", "line", "last", "field"),
    [
        ("onefs/ifconfig", "ifconfig", "status: a", "up"),
        ("onefs/network-interfaces", "isi network interfaces list -v", "Status: U", "up"),
        ("kubernetes/helm-list-rows-alone", "helm list", "v25.10.0-", "version"),
        ("kubernetes/helm-list-rows-alone", "helm list", "v25.10.0-r", "version"),
    ],
)
def test_half_a_word_is_no_value(name, line, last, field):
    kept = sample(name).partition(last)[0] + last
    assert kept != sample(name) + last
    assert [fact for fact in facts(name.split("/")[0], line, kept) if field in fact] == []


@pytest.mark.parametrize(
    ("name", "line", "noisy"),
    [
        ("linux/hostname", "hostname", lambda text: text + LOGOUT),
        ("linux/ethtool", "ethtool eth0", str.rstrip),
        ("linux/ofed-info", "ofed_info -s", str.rstrip),
        ("linux/flint", "flint -d 0000:03:00.0 q", lambda text: "\xff\xfe\n" + text),
        ("cumulus/interface-lldp", "nv show interface lldp", lambda text: text + LOGOUT),
        ("cumulus/system", "nv show system", lambda text: "{ lab switch }\n" + text),
        ("cumulus/fdb", "bridge fdb show", lambda text: text.replace("\n", "\t\n")),
        (
            "linux/lldpctl",
            "lldpctl",
            lambda t: t.replace("    MgmtIP:", "    Site: 4\n    MgmtIP:"),
        ),
    ],
)
def test_noise_changes_no_fact(name, line, noisy):
    platform, text = name.split("/")[0], sample(name)
    assert noisy(text) != text
    assert facts(platform, line, noisy(text)) == facts(platform, line, text) != []


def test_a_word_above_an_error_is_no_host_name():
    assert facts("linux", "hostname", "Welcome\nbash: hostname: command not found\n") == []
