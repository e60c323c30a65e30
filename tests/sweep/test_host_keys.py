import subprocess

import asyncssh
import pytest

from sitesweep.evidence.bundle import open_bundle
from sitesweep.lab.server import Lab
from tests.support import needs
from tests.support.lab import transcript
from tests.support.sweeps import sweep, sweep_lab, switch


async def test_an_unknown_key_is_refused_with_its_fingerprint(tmp_path, transport):
    swept = await sweep([switch(transport=transport)], tmp_path, known_hosts=tmp_path / "none")
    key = asyncssh.import_public_key((tmp_path / "known_hosts").read_text().partition(" ")[2])
    assert f"unknown host key ssh-ed25519 {key.get_fingerprint()}" in swept.failures["leaf"]
    assert swept.tally("leaf").passwords == []
    assert not (tmp_path / "none").exists()


async def test_accepted_keys_are_appended(tmp_path, transport):
    file = tmp_path / "mine"
    file.write_text("# kept\ndamaged")
    devices = [switch(transport=transport)]
    swept = await sweep(devices, tmp_path, known_hosts=file, accept_new_host_keys=True)
    assert not swept.failures
    assert file.read_text() == "# kept\ndamaged\n" + (tmp_path / "known_hosts").read_text()
    assert "SHA256:" in open_bundle(swept.folder).manifest.host_keys["leaf"]


@pytest.mark.parametrize("known_type", ["ssh-ed25519", "ecdsa-sha2-nistp256"])
async def test_a_changed_key_never_gets_a_password(tmp_path, transport, known_type, person):
    other = asyncssh.generate_private_key(known_type).export_public_key().decode()
    file = tmp_path / "mine"
    person.says("y\n")
    async with Lab([switch(transport=transport)]) as lab:
        file.write_text(before := f"[127.0.0.1]:{lab.ports['leaf']} {other}")
        swept = await sweep_lab(
            lab, tmp_path, known_hosts=file, accept_new_host_keys=True, interactive=True
        )
    assert "host key changed" in swept.failures["leaf"]
    assert swept.tally("leaf").passwords == []
    assert file.read_text() == before


async def test_a_revoked_key_is_refused(tmp_path, transport):
    file = tmp_path / "mine"
    async with Lab([switch(transport=transport)]) as lab:
        file.write_text("@revoked * " + lab.write_known_hosts(file).read_text().partition(" ")[2])
        swept = await sweep_lab(lab, tmp_path, known_hosts=file, accept_new_host_keys=True)
    assert "revoked" in swept.failures["leaf"]
    assert swept.tally("leaf").passwords == []


@pytest.mark.parametrize(("answer", "failed"), [("y\n", 0), ("\n", 5)])
async def test_one_prompt_covers_all_new_keys(tmp_path, person, capsys, answer, failed):
    person.says(answer)
    devices = [switch(f"s{n}") for n in range(5)]
    file = tmp_path / "mine"
    swept = await sweep(devices, tmp_path, known_hosts=file, interactive=True, concurrency=2)
    shown = capsys.readouterr().err
    assert (shown.count("[y/N]"), shown.count("SHA256:")) == (1, 5)
    assert len(swept.failures) == failed


async def test_a_jump_hosts_changed_key_stops_everything_behind_it(tmp_path):
    devices = [transcript("gate", "bastion", fault="changed-key"), switch(jump="gate")]
    swept = await sweep(devices, tmp_path, accept_new_host_keys=True)
    assert swept.failures["leaf"].startswith("jump host 127.0.0.1")
    assert "host key changed" in swept.failures["leaf"]
    assert (swept.tally("gate").passwords, swept.tally("leaf").connections) == ([], 0)


async def test_a_jump_hosts_new_key_is_asked_about_first(tmp_path, person, capsys):
    person.says("y\ny\n")
    devices = [transcript("gate", "bastion"), switch("a", jump="gate"), switch("b", jump="gate")]
    swept = await sweep(devices, tmp_path, known_hosts=tmp_path / "mine", interactive=True)
    assert not swept.failures
    assert capsys.readouterr().err.count("SHA256:") == 3
    assert swept.tally("gate").logins == 1


async def test_hashed_names_and_entries_without_a_port(tmp_path):
    file = tmp_path / "mine"
    async with Lab([switch("a"), switch("b"), switch("changed", fault="changed-key")]) as lab:
        text = lab.write_known_hosts(file).read_text()
        file.write_text(text.replace(f"[127.0.0.1]:{lab.ports['b']} ", "127.0.0.1 "))
        subprocess.run([needs.program("ssh-keygen"), "-Hf", file], check=True, capture_output=True)
        swept = await sweep_lab(lab, tmp_path, known_hosts=file)
    assert list(swept.failures) == ["changed"]
    assert "host key changed" in swept.failures["changed"]
