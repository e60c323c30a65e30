"""The whole job against real OpenSSH, whose stub commands print public real output."""

import json

from tests.support import needs
from tests.support.cli import sitesweep
from tests.support.sshd import USER, openssh


def output(name):
    return needs.corpus(f"{name}.txt").read_bytes()


def test_real_output_gives_the_right_rows(tmp_path):
    on_host = {"mlxfwmanager --query": output("linux/mlxfwmanager-query/03")}
    on_switch = {
        "nv show system": output("cumulus/nv-show-system/04"),
        "nv show system version": output("cumulus/nv-show-system-version/01"),
    }
    sudoers = f"{USER} ALL=(root) NOPASSWD: ALL"
    with openssh(on_host, sudoers=sudoers) as host, openssh(on_switch) as switch:
        (tmp_path / "site.csv").write_text(
            "name,host,port,platform,role\n"
            f"gpu,127.0.0.1,{host.port},linux,\nleaf,127.0.0.1,{switch.port},cumulus,ai-fabric\n"
        )
        keys = ["--identity", host.key, "--identity", switch.key, "--accept-new-host-keys"]
        result = sitesweep("sweep", "site.csv", "-o", "out", "--user", USER, *keys, cwd=tmp_path)
    assert result.returncode == 1, result.stderr
    rows = json.loads((tmp_path / "out" / "report.json").read_text())["versions"]

    def proof(row):
        [place, *_] = row["evidence"]
        return (tmp_path / "out" / place["file"]).read_text().split("\n")[place["line"] - 1]

    [card] = [row for row in rows if row["found"] == "32.41.1000"]
    [release] = [row for row in rows if row["device"] == "leaf" and row["found"] == "5.16.0"]
    assert (card["status"], release["status"]) == ("older", "older")
    assert "32.41.1000" in proof(card)
    assert "5.16.0" in proof(release)
    assert "version" in release["evidence"][0]["file"]
