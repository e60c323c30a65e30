"""What an FAE could script instead. Each sends the lines of a real sweep, and only collects.

Run as `python contenders.py NAME JOBS.json`, so that none of them imports sitesweep.
"""

import json
import os
import sys
from pathlib import Path

PASSWORD = os.environ["SITESWEEP_PASSWORD"]
CHANNELS = 4


def bare_asyncssh(jobs, _folder):
    """Tuned: every device at once, four channels a connection, AES-GCM, no host-key check."""
    import asyncio

    import asyncssh

    async def device(job):
        options = {"known_hosts": None, "config": None, "client_keys": None, "agent_path": None}
        async with asyncssh.connect(
            job["host"],
            job["port"],
            username=job["user"],
            password=PASSWORD,
            encryption_algs=["aes128-gcm@openssh.com"],
            **options,
        ) as connection:
            lines = iter(job["lines"])

            async def channel():
                return [(await connection.run(line, encoding=None)).stdout for line in lines]

            return sum(map(len, await asyncio.gather(*(channel() for _ in range(CHANNELS)))))

    async def everything():
        return await asyncio.gather(*map(device, jobs))

    return sum(asyncio.run(everything()))


def nornir_paramiko(jobs, _folder):
    """A thread for each device, and one command after another, as a Nornir task runs them."""
    import paramiko
    from nornir.core import Nornir
    from nornir.core.inventory import Host, Hosts, Inventory
    from nornir.plugins.runners import ThreadedRunner

    def collect(task):
        job = task.host.data
        with paramiko.SSHClient() as client:
            client.set_missing_host_key_policy(paramiko.MissingHostKeyPolicy())
            client.connect(
                job["host"],
                job["port"],
                job["user"],
                PASSWORD,
                allow_agent=False,
                look_for_keys=False,
                banner_timeout=120,
                auth_timeout=120,
            )
            return [client.exec_command(line)[1].read() for line in job["lines"]]

    hosts = Hosts({job["name"]: Host(job["name"], data=job) for job in jobs})
    results = Nornir(Inventory(hosts), runner=ThreadedRunner(len(jobs))).run(collect)
    return sum(len(result.result) for result in results.values() if not result.failed)


def ansible_raw(jobs, folder):
    """A fork for each device, the free strategy, and OpenSSH's connection sharing."""
    import subprocess

    hosts = {
        job["name"]: {
            "ansible_host": job["host"],
            "ansible_port": job["port"],
            "ansible_user": job["user"],
            "ansible_password": PASSWORD,
            "lines": job["lines"],
        }
        for job in jobs
    }
    task = {"raw": "{{ item }}", "loop": "{{ lines }}", "failed_when": False}
    play = {"hosts": "all", "gather_facts": False, "strategy": "free", "tasks": [task]}
    (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts}}))
    (folder / "play.json").write_text(json.dumps([play]))
    shared = "-F /dev/null -o ControlMaster=auto -o ControlPersist=15s -o PubkeyAuthentication=no"
    settings = {
        "ANSIBLE_HOME": str(folder),
        "ANSIBLE_FORKS": str(len(jobs)),
        "ANSIBLE_SSH_USETTY": "false",
        "ANSIBLE_TIMEOUT": "120",
        "ANSIBLE_SSH_ARGS": f"{shared} -o UserKnownHostsFile={folder / 'known_hosts'}",
    }
    playbook = [sys.executable, "-m", "ansible", "playbook", "-i", "hosts.json", "play.json"]
    said = subprocess.run(playbook, cwd=folder, env=os.environ | settings, capture_output=True)
    return said.stdout.count(b"\nchanged: ")


if __name__ == "__main__":
    path = Path(sys.argv[2])
    jobs = json.loads(path.read_text())
    answered = globals()[sys.argv[1]](jobs, path.parent)
    wanted = sum(len(job["lines"]) for job in jobs)
    sys.exit(None if answered == wanted else f"{sys.argv[1]} got {answered} answers of {wanted}")
