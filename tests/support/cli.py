"""Run the command as a user does."""

import os
import subprocess
import sys

COMMAND = [sys.executable, "-m", "sitesweep"]


def environment(**extra):
    """Without the developer's agent or passwords; with bytecode cached, as users have it."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SSH_AUTH_SOCK", "SITESWEEP_PASSWORD", "PYTHONDONTWRITEBYTECODE"))
    }
    return kept | {"PYTHONUTF8": "1"} | {name: str(value) for name, value in extra.items()}


def sitesweep(*arguments, cwd=None, env=None, stdin=""):
    result = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=environment(**(env or {})),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result
