import json

import jsonschema
import pytest
import yaml

from sitesweep import api
from sitesweep.catalog.load import load_catalog
from sitesweep.reports.catalog_listing import rule_reference
from tests.support.golden import assert_golden
from tests.support.lab import rehearsed, running_lab
from tests.support.needs import ROOT

SCHEMAS = ("report", "inventory", "proposal", "overlay")


def test_a_sweep_and_its_zip_give_one_report(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    with running_lab("ai-factory") as lab:
        inventory = lab.write_inventory(tmp_path)
        passwords = {e.credential or "": lab.password for e in lab.endpoints}
        swept = api.sweep(
            inventory, tmp_path / "visit", passwords=passwords, accept_new_host_keys=True
        )
    with api.open_bundle(tmp_path / "visit.zip") as bundle:
        assert api.assess(bundle) == swept
        proof = swept.report["versions"][0]["evidence"][0]
        line = bundle.read(proof["file"]).split(b"\n")[proof["line"] - 1]
    assert swept.exit_status == 1
    assert swept.report["versions"][0]["found"].encode() in line


def test_bad_input_raises_the_public_error(tmp_path):
    with pytest.raises(api.InputError, match="no such file"):
        api.check(tmp_path / "missing.yaml")


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_schemas_are_current(name):
    jsonschema.Draft202012Validator.check_schema(api.schema(name))
    assert_golden(
        ROOT / "docs" / "schemas" / f"{name}.json", json.dumps(api.schema(name), indent=1) + "\n"
    )


def test_the_schemas_accept_real_files_and_refuse_a_misspelt_key():
    jsonschema.validate(
        json.loads((rehearsed() / "report.json").read_text("utf-8")), api.schema("report")
    )
    for path in (ROOT / "examples").glob("case-*.yaml"):
        jsonschema.validate(yaml.safe_load(path.read_text()), api.schema("proposal"))
        jsonschema.validate(api.check(path).report, api.schema("report"))
    overlay = {"stacks": {"new": {"date": "2027-01", "components": {"netq": "5.2.0"}}}}
    jsonschema.validate(overlay, api.schema("overlay"))
    jsonschema.validate({"devices": [{"host": "192.0.2.1", "port": 22}]}, api.schema("inventory"))
    for name in SCHEMAS[1:]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate({"swiches": []}, api.schema(name))


def test_the_rule_reference_is_current():
    assert_golden(ROOT / "docs" / "rules.md", rule_reference(load_catalog()))
