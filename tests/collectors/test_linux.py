"""What a host is sent: few lines, and a fallback only where the first choice gave nothing."""

import json
import re

import pytest

from sitesweep.collectors.capture import Capture
from sitesweep.collectors.card_families import family_named_in
from sitesweep.collectors.platforms.linux import PLATFORM
from sitesweep.collectors.platforms.linux.card_commands import SYSFS_PCI
from sitesweep.collectors.platforms.linux.system import DMESG
from sitesweep.parsers.facts.links import PhysicalLink
from sitesweep.parsers.facts.roce import SPECTRUM_X_SETTINGS
from sitesweep.parsers.linux import mlxlink
from sitesweep.parsers.output import parse_output
from tests.support.hosts import (
    BLUEFIELD,
    CONNECTX,
    PORTS,
    add,
    answers,
    edited,
    healthy_host,
    healthy_idrac,
    sample,
    sent,
    visit,
    without,
)
from tests.support.sites import built

FALLBACKS = (
    "dmidecode",
    "grep -H . /sys/class/dmi",
    "grep -rs --include=uevent",
    "flint",
    "mst",
    "ethtool -i",
    "ls ",
    "rpm",
    "modinfo",
)


def status(seen):
    return built(seen).coverage[0].status


def starting(seen, *starts):
    return {line for line in sent(seen) if line.startswith(starts)}


def test_a_healthy_host_gets_no_fallback_and_no_rshim():
    seen = visit(healthy_host())
    assert starting(seen, *FALLBACKS, "cat /dev/rshim") == set()
    assert starting(seen, "mlxconfig") == {
        f"mlxconfig -d {BLUEFIELD} -e q INTERNAL_CPU_OFFLOAD_ENGINE",
        f"mlxconfig -d {BLUEFIELD} -e q INTERNAL_CPU_MODEL",
        f"mlxconfig -d {BLUEFIELD} -e q {' '.join(SPECTRUM_X_SETTINGS)}",
    }
    assert status(seen) == "read"


def test_a_healthy_idrac_gets_three_lines():
    seen = visit(healthy_idrac(), platform="idrac")
    assert sent(seen) == ["racadm getsysinfo", "racadm swinventory", "racadm lclog view -n 200"]
    assert status(seen) == "read"


def test_no_line_holds_shell_syntax_outside_quotes():
    for command in PLATFORM.commands:
        bare = re.sub(r"'[^']*'", "", command.example().line)
        assert re.fullmatch(r"[\w ./:=,-]+", bare), command.line


@pytest.mark.parametrize("missing", ["lldpctl", "racadm", "nvidia-smi", "dmesg", "cat /etc/mlnx"])
def test_a_missing_extra_leaves_it_fully_read(missing):
    assert status(visit(without(healthy_host(), missing))) == "read"


def test_a_host_without_root_is_partial():
    assert status(visit(healthy_host(), root=False)) == "partial"


def test_a_host_with_no_cards_is_fully_read():
    host = without(healthy_host(), "mlx") | {"lspci -Dnn -d 15b3:": ""}
    seen = visit(host | answers("module-version-missing", "module-not-loaded"))
    assert starting(seen, "mlxfwmanager", "flint", "ethtool") == {"mlxfwmanager --query"}
    assert status(seen) == "read"


def test_sysfs_can_show_that_there_is_no_card():
    seen = visit(without(healthy_host(), "lspci", "grep -rs", "mlx", "devlink"))
    assert status(seen) == "partial"
    add(seen, Capture(line=SYSFS_PCI.line, exit_status=1))
    assert status(seen) == "read"


def test_flint_is_sent_only_to_the_card_that_was_not_read():
    seen = visit(healthy_host() | answers("mlxfwmanager-one-locked"))
    assert starting(seen, *FALLBACKS) == {f"flint -d {CONNECTX} q", f"mstflint -d {CONNECTX} q"}
    assert status(seen) == "read"


def test_mst_status_is_sent_only_for_mst_names():
    host = healthy_host()
    host["mlxfwmanager --query"] = sample("mlxfwmanager").replace(
        CONNECTX, "/dev/mst/mt4125_pciconf0"
    )
    assert starting(visit(host), *FALLBACKS) == {"mst status -v"}


def old_ip():
    links = json.loads(sample("ip-addr"))
    kept = [{k: v for k, v in link.items() if not k.startswith("parent")} for link in links]
    return healthy_host() | {"ip -d -j addr": json.dumps(kept) + "\n"}


@pytest.mark.parametrize(
    "host",
    [
        healthy_host(),
        old_ip(),
        without(healthy_host(), "ip "),
        without(healthy_host(), "lspci"),
        without(healthy_host(), "lspci", "grep"),
        without(healthy_host(), "lspci", "grep", "mlxfwmanager"),
    ],
    ids=["parentdev", "old-ip", "no-ip", "sysfs", "mlxfwmanager", "devlink"],
)
def test_ethtool_goes_to_nvidia_physical_functions_only(host):
    assert starting(visit(host), "ethtool -m") == {f"ethtool -m {port}" for port in PORTS}


def test_ethtool_finds_a_ports_card_when_nothing_else_does():
    assert starting(visit(without(old_ip(), "ls ")), "ethtool -m") == {"ethtool -m ens40np0"}


def test_a_hostile_interface_name_reaches_no_line():
    seen = visit(edited(healthy_host(), "ens40np0", "eth0; reboot"))
    assert not [line for line in sent(seen) if "reboot" in line]
    ports = {port.name: port for card in built(seen).servers[0].cards for port in card.ports}
    assert "not a safe interface name" in ports["eth0; reboot"].speed_mbps.reason


def test_lldpd_is_asked_as_root_only_after_a_refusal():
    refusal = "unable to connect to socket /run/lldpd.socket: Permission denied\n"
    assert "lldpctl -f json" in sent(visit(healthy_host() | {"lldpctl": refusal}))
    assert "lldpctl -f json" not in sent(visit(without(healthy_host(), "lldpctl")))


def test_dmesg_keeps_only_the_cards_lines_and_says_so():
    log = b"[1.0] audit: secret.example.com\n[2.0] mlx5_core 0000:19:00.0: timeout\n"
    kept, _ = DMESG.keep(log)
    assert kept.splitlines() == [
        b"[sitesweep kept only the lines about mlx5, PCIe and Xids: 1 of 2]",
        b"[2.0] mlx5_core 0000:19:00.0: timeout",
    ]
    assert DMESG.keep(kept)[0] == kept


def test_a_refused_dmesg_is_no_clean_log():
    kept, _ = DMESG.keep(b"dmesg: read kernel buffer failed: Operation not permitted\n")
    parsed = parse_output(DMESG.parser, kept)
    assert (parsed.facts, parsed.problems[0].kind) == ((), "denied")


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("MT43244 BlueField-3 integrated ConnectX-7 network controller", "bluefield-3"),
        ("MT416842 BlueField integrated ConnectX-5 network controller", None),
        ("ConnectX4LX", "connectx-4-lx"),
        ("MT2892 Family [ConnectX-6 Dx]", "connectx-6-dx"),
        ("MT28800 Family [ConnectX-5 Ex]", "connectx-5"),
        ("Nvidia Network Adapter", None),
    ],
)
def test_a_family_by_its_name(name, family):
    assert getattr(family_named_in(name), "id", None) == family


def test_a_module_with_no_sensors_gives_no_levels():
    text = "State : Active\nSpeed : 100G\nTemperature [C] : 0 [0..0]\n"
    assert [type(fact) for fact in mlxlink.port(text)] == [PhysicalLink]
    assert len(list(mlxlink.port(text.replace("0 [0..0]", "41 [-5..75]")))) == 2
