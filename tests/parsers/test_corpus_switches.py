"""The switch parsers against public output, which is read in place."""

import json

import pytest

from sitesweep.evidence.loose import parse_loose
from tests.support.needs import corpus

FOLDERS = ("cumulus/*", "os10/*", "os9/*", "eos/*", "sonic/*", "linux/lldpctl")


def of(kind, facts):
    return [fact for fact in facts if fact["fact"] == kind]


def field(kind, name):
    return lambda facts: next((f[name] for f in of(kind, facts) if name in f), None)


def count(kind, where=lambda _: True):
    return lambda facts: len([fact for fact in of(kind, facts) if where(fact)])


# How the facts answer each key of a file's `expect`.
ANSWERS = {
    "os_version": field("Nos", "version"),
    "hostname": field("Hostname", "name"),
    "serial": lambda facts: field("Chassis", "serial")(facts) or "",
    "hwsku": field("Chassis", "sku"),
    # For SONiC the label "model" holds the Model Number, which is a part number.
    "model": lambda facts: field(
        "Chassis", "part_number" if field("Chassis", "sku")(facts) else "model"
    )(facts),
    "neighbours": count("Neighbour"),
    "local_ports": lambda facts: len({fact["port"] for fact in of("Neighbour", facts)}),
    "neighbors": lambda facts: [
        {"interface": f["port"], "sysname": f["name"], "port": f["remote_port"]} for f in facts
    ],
    "macs": count("LearnedMac"),
    "ports": count("SwitchPort"),
    "ethernet_ports": count("SwitchPort"),
    "up": count("SwitchPort", lambda port: port["up"]),
    "swp_ports": count("SwitchPort", lambda port: not port["management"]),
    "swp_up": count("SwitchPort", lambda port: port["up"] and not port["management"]),
    "transceivers": count("Optic"),
    "roce_enabled": field("Roce", "enabled"),
    "roce_mode": field("Roce", "mode"),
}
# These labels count every row; we leave out the switch's own and tunnelled entries.
OURS = {
    "cumulus/bridge-fdb-show/01": {"macs": 4},
    "eos/show-mac-address-table-json/01": {"macs": 6},
}


def captures(folder):
    for path in sorted(corpus().glob(f"{folder}/*.txt")):
        about = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        if about["read_as"]:
            name = path.relative_to(corpus()).with_suffix("").as_posix()
            yield name, about, path.read_bytes()


def expected(name, about):
    labels = about["expect"] | OURS.get(name, {})
    for heard in labels.get("neighbors", ()):
        heard.pop("sysdescr", None)
    return {key: value for key, value in labels.items() if key in ANSWERS}


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_gives_its_facts_or_its_error(folder):
    files = list(captures(folder))
    assert files
    for name, about, output in files:
        result = parse_loose(name.partition("/")[0], about["read_as"], output)
        if about["error"]:
            assert not result["facts"], name
            assert output.decode().splitlines()[0] in result["problems"][0]["reason"], name
            continue
        wanted = expected(name, about)
        assert wanted, f"{name} would go unchecked"
        assert {key: ANSWERS[key](result["facts"]) for key in wanted} == wanted, name
        assert not result["problems"], name


@pytest.mark.parametrize("folder", FOLDERS)
def test_each_value_stands_on_the_line_given_as_its_proof(folder):
    for name, about, output in captures(folder):
        lines = output.decode().lower().split("\n")
        for fact in parse_loose(name.partition("/")[0], about["read_as"], output)["facts"]:
            keys = {"Nos": ["version"], "Chassis": ["model", "serial"], "LearnedMac": ["mac"]}
            for key in fact.keys() & keys.get(fact["fact"], ()):
                line = fact.get("lines", {}).get(key, fact["line"])
                assert fact[key].lower() in lines[line - 1], name
