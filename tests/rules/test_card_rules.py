import pytest

from sitesweep.parsers.facts.host import Mode
from sitesweep.parsers.facts.idrac import LogRecord
from sitesweep.parsers.versions import Doca, Firmware, Ofed, Version
from sitesweep.site.software import Driver
from sitesweep.site.value import Absent, Evidence
from tests.support.sites import UNREAD, card, checked, finding, gpus, judged, outcomes, seen, server

PASS, FAIL, UNKNOWN, NOTHING = ["pass"], ["fail"], ["unknown"], []
B300 = gpus("NVIDIA B300 SXM6 AC")
AFFECTED = {"idrac": seen(Version("7.10.50.00")), "cpld": seen(Version("1.1.7"))}


def log(message_id, message):
    entry = LogRecord(
        line=7, message_id=message_id, timestamp="2026-11-02 03:04:05", message=message
    )
    return seen((seen(entry, 7),))


def doca(driver="26.07-0.7.7", package="3.5.0-082", profile="doca-all"):
    return {
        "driver": seen(Driver(Ofed(driver))),
        "doca": seen(Doca(package)),
        "doca_profile": seen(profile) if profile else UNREAD,
    }


CASES = [
    ("bf3-pcie-training", server(card(firmware="32.46.3047")), FAIL),
    ("bf3-pcie-training", server(card(), card(firmware="32.41.1000")), FAIL),
    ("bf3-pcie-training", server(card(firmware="32.46.3048")), PASS),
    ("bf3-pcie-training", server(card("connectx-7", "28.41.1000")), NOTHING),
    ("bf3-pcie-training", server(card(), card(firmware=UNREAD)), UNKNOWN),
    ("bf3-pcie-training", server(card(), cards_unread=UNREAD), UNKNOWN),
    ("bf3-no-memory", server(card(firmware="32.40.1000", mode=Mode.DPU), **AFFECTED), FAIL),
    ("bf3-no-memory", server(card(firmware="32.40.1000"), **AFFECTED), PASS),
    ("bf3-no-memory", server(card(mode=UNREAD), **AFFECTED), PASS),
    ("bf3-no-memory", server(card(firmware="32.40.1000", mode=UNREAD), **AFFECTED), UNKNOWN),
    ("power-cycle-pending", server(card(flashed=seen(Firmware("32.51.1000")))), FAIL),
    ("power-cycle-pending", server(card(next_mode=seen(Mode.DPU))), FAIL),
    ("power-cycle-pending", server(card(), card("connectx-8", "40.50.1002")), PASS),
    ("power-cycle-pending", server(card(flashed=UNREAD)), UNKNOWN),
    ("bf3-aux-power", server(card(aux_power=seen(False), ports=[])), FAIL),
    ("bf3-aux-power", server(card()), PASS),
    ("bf3-aux-power", server(card(sku=seen("B3140H"), ports=[])), NOTHING),
    ("bf3-aux-power", server(card(ports=[])), UNKNOWN),
    ("card-missing", server(card(), idrac_card_count=seen(2)), FAIL),
    ("card-missing", server(card(), idrac_card_count=seen(1)), PASS),
    ("card-missing", server(card(), idrac_card_count=UNREAD), UNKNOWN),
    ("card-missing", server(card()), NOTHING),
    ("doca-cycle", server(card(firmware="32.46.3048"), **doca()), FAIL),
    ("doca-cycle", server(card(firmware="32.41.1000"), **doca()), FAIL),
    ("doca-cycle", server(card(mode=Mode.DPU, bfb=seen(Version("3.1.0"))), **doca()), FAIL),
    ("doca-cycle", server(card(firmware="32.47.1026"), **doca()), PASS),
    ("doca-cycle", server(card(firmware="32.43.1014"), **doca(profile="doca-ofed")), PASS),
    ("doca-cycle", server(card(firmware="32.46.3048"), **doca(profile=None)), UNKNOWN),
    ("doca-cycle", server(card(firmware="32.51.1000"), **doca()), UNKNOWN),
    ("doca-cycle", server(card(), driver=seen(Driver(None)), doca=Absent("none")), NOTHING),
    ("doca-horizon", server(card("connectx-5", "16.35.4030")), FAIL),
    ("doca-horizon", server(card("connectx-6-lx", "26.43.1014")), PASS),
    ("doca-horizon", server(cards_unread=UNREAD), UNKNOWN),
    ("adapter-platform", server(card(sku=seen("B3140H")), gpus=B300), FAIL),
    ("adapter-platform", server(card(sku=seen("B3240")), gpus=B300), PASS),
    ("adapter-platform", server(card(sku=seen("B3140H")), gpus=gpus("H200")), NOTHING),
    ("adapter-platform", server(card(sku=seen("B3140H")), gpus=UNREAD), UNKNOWN),
]


@pytest.mark.parametrize(("rule", "host", "expected"), CASES, ids=[case[0] for case in CASES])
def test_rule(rule, host, expected):
    assert outcomes(judged(host), rule) == expected


@pytest.mark.parametrize(
    ("entries", "severity"),
    [
        (log("PR8", "Device not detected: Nvidia Network Adapter (NIC in Slot 33)"), "blocker"),
        (log("PR8", "Device not detected: PERC H965i Front (RAID Controller in SL 1)"), "warning"),
        (log("PR8", "Device not detected: NVIDIA ConnectX-7 (NIC in Slot 4)"), "warning"),
        (UNREAD, "warning"),
    ],
)
def test_old_firmware_is_a_blocker_only_with_a_pr8_that_names_the_card(entries, severity):
    host = server(card(firmware="32.41.1000"), log=entries)
    assert finding(judged(host), "bf3-pcie-training").severity == severity


def test_old_firmware_in_a_quote_is_a_blocker():
    quote = "servers: [{name: s, adapters: [{model: b3220, firmware: 32.41.10.00}]}]"
    old = finding(checked(quote), "bf3-pcie-training")
    assert (old.outcome, old.severity) == ("fail", "blocker")


def test_a_fatal_pcie_error_is_reported_with_its_date():
    entries = log("PCI1360", "A bus fatal error was detected on a component at slot 33.")
    pending = finding(
        judged(server(card(next_mode=seen(Mode.DPU)), log=entries)), "power-cycle-pending"
    )
    assert "2026-11-02" in pending.summary
    assert Evidence("evidence/x.txt", 7) in pending.evidence


def test_a_host_with_fewer_cards_than_most_of_its_model():
    hosts = [server(*[card()] * count, name=f"gpu0{n}") for n, count in enumerate((8, 8, 7))]
    short = finding(judged(*hosts), "card-missing")
    assert (short.outcome, short.devices) == ("fail", ("gpu02",))
    assert "fail" not in outcomes(judged(*hosts[1:]), "card-missing")


@pytest.mark.parametrize(
    ("sourcing", "expected"),
    [("sourcing: NVIDIA channel", FAIL), ("sourcing: dell", PASS), ("", UNKNOWN)],
)
def test_dse(sourcing, expected):
    quote = f"servers: [{{name: s, dse: yes, adapters: [{{model: B3220, {sourcing}}}]}}]"
    assert outcomes(checked(quote), "dse-channel-card") == expected


def test_an_unknown_names_the_command_the_device_and_who_may_run_it():
    remedy = finding(judged(server(card(firmware=UNREAD))), "bf3-pcie-training").remedy
    assert "someone with a login run `mlxfwmanager --query` as root on gpu01" in remedy


def test_a_quote_with_no_adapters_is_asked_for_them_once():
    [question] = checked("servers: [{name: s, model: XE9780}]").findings
    assert (question.outcome, question.severity) == ("unknown", "gap")
    assert "`adapters`" in question.remedy


def test_a_card_near_the_end_of_support_is_named_as_nvidia_writes_it():
    found = finding(judged(server(card("connectx-5", "16.35.4030"))), "doca-horizon")
    assert found.summary.endswith("for its ConnectX-5 cards.")
