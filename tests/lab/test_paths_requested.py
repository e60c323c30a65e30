"""Every Redfish path that an iDRAC can be asked for, kept by hand as the lines sent are."""

import json

import pytest

from sitesweep.collectors.platforms import platform_named
from sitesweep.evidence.bundle import open_bundle
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.load import load_inventory
from sitesweep.sweep.routes import Routes
from sitesweep.sweep.ssh_config import SshConfig
from tests.support.bundles import report_of, run
from tests.support.cli import sitesweep
from tests.support.lab import running_lab

EXPAND, PAGE = "?$expand=*($levels=1)", "?$skip={skip}"
SYSTEM, MANAGER = "/Systems/{system}", "/Managers/{manager}"
CARDS = "/Chassis/{chassis}/NetworkAdapters"
PORTS = CARDS + "/{adapter}/NetworkDeviceFunctions"
PATHS = {
    "": ("", "/Systems", SYSTEM, "/Managers", MANAGER),
    "/UpdateService/FirmwareInventory": ("", EXPAND, PAGE, "/{firmware}"),
    CARDS: ("", EXPAND, "/{adapter}"),
    PORTS: ("", EXPAND, "/{function}", "/{function}/Oem/Dell/DellNetworkAttributes/{attributes}"),
    SYSTEM + "/EthernetInterfaces": ("", EXPAND, PAGE, "/{interface}"),
    SYSTEM + "/Processors": ("", EXPAND, "/{processor}"),
    SYSTEM: ("/Bios", "/Oem/Nvidia", "/NetworkPorts/Oem/Dell/DellSwitchConnections"),
    SYSTEM + "/Oem/Dell": ("/DellVideo", "/DellSwitchConnections"),
    MANAGER + "/LogServices/FaultList/Entries": ("",),
    MANAGER + "/LogServices/Lclog/Entries": ("", PAGE),
    MANAGER + "/Logs/Lclog": ("", PAGE),
}
LINES = {f"GET /redfish/v1{stem}{end}" for stem, ends in PATHS.items() for end in ends}


def inventory(tmp_path, rows):
    (path := tmp_path / "inventory.csv").write_text(f"host,platform,transport\n{rows}\n")
    return path


def test_the_allowlist_is_the_list():
    assert {command.line for command in platform_named("idrac").redfish.commands} == LINES


def test_the_plan_lists_the_paths_and_nothing_else(tmp_path):
    listed = inventory(tmp_path, "oob1,,Redfish")
    [section] = json.loads(run("plan", listed, "--as", "json").stdout)["platforms"]
    assert (section["platform"], {c["command"] for c in section["commands"]}) == ("idrac", LINES)
    assert (
        "| 443 | not stated |  | HTTPS (Redfish) |"
        in run("plan", listed, "--as", "markdown").stdout
    )
    assert "GET" not in run("plan", listed, "--as", "tacacs").stdout


def test_a_plan_for_ssh_lists_no_path(tmp_path):
    assert "redfish" not in run("plan", inventory(tmp_path, "a,idrac,\nb,,"), "--as", "json").stdout


def test_one_address_may_be_listed_both_ways(tmp_path):
    endpoints = load_inventory(inventory(tmp_path, "oob1,idrac,\noob1,idrac,redfish"))
    routes = Routes(endpoints, "root", SshConfig())
    ports = {name: route[-1].port for name, route in routes.by_device.items()}
    assert (ports, list(routes.notices())) == ({"oob1": 22, "oob1-redfish": 443}, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [("gpu01,linux,redfish", "only for platform idrac"), ("local,,redfish", "iDRAC's address")],
)
def test_redfish_is_refused_where_it_cannot_work(tmp_path, row, cause):
    with pytest.raises(InputError, match=f"inventory.csv, (row|line) 2: .*{cause}"):
        load_inventory(inventory(tmp_path, row))


def test_the_command_sweeps_a_lab_and_leaves_no_warning(tmp_path):
    with running_lab("idracs-only") as lab:
        known = "--known-hosts", tmp_path / "known", "--accept-new-host-keys"
        env = lab.variables | {"HOME": tmp_path, "PYTHONWARNINGS": "always::ResourceWarning"}
        words = "sweep", lab.write_inventory(tmp_path), *known, "-o", tmp_path / "out"
        result = sitesweep(*words, env=env, new_python=True)
    assert result.returncode == 1
    assert "Unclosed" not in result.stderr and "Warning" not in result.stderr
    assert {device["status"] for device in report_of(tmp_path / "out")["devices"]} == {"read"}
    assert len(open_bundle(tmp_path / "out").manifest.host_keys) == 4
