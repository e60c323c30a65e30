"""Run the command as a user does."""

import multiprocessing
import os
import runpy
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, "-m", "sitesweep"]
_IMPORTED = [__name__, "sitesweep.api", "sitesweep.cli.main", "sitesweep.lab.rehearsal"]


def environment(**extra):
    """Without the developer's agent or passwords; with bytecode cached, as users have it."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SSH_AUTH_SOCK", "SITESWEEP_PASSWORD", "PYTHONDONTWRITEBYTECODE"))
    }
    return kept | {"PYTHONUTF8": "1"} | {name: str(value) for name, value in extra.items()}


def sitesweep(*arguments, cwd=None, env=None, stdin="", new_python=False):
    """In a process of its own, forked from one that has done the imports, which take a second.

    `new_python` starts from nothing instead, for a test of the imports or of a PYTHON* variable.
    """
    start = _in_new_python if new_python or sys.platform != "linux" else _forked
    words = list(map(str, arguments))
    result = start(words, cwd or Path.cwd(), environment(**(env or {})), stdin)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def _in_new_python(words, cwd, env, stdin):
    return subprocess.run(
        [*COMMAND, *words],
        cwd=cwd,
        env=env,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        start_new_session=True,
    )


def _forked(words, cwd, env, stdin):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_IMPORTED)
    with TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(stdin, "utf-8")
        process = context.Process(target=_run, args=(words, cwd, env, streams), daemon=True)
        process.start()
        process.join()
        printed = (stream.read_text("utf-8") for stream in streams[1:])
        return subprocess.CompletedProcess(words, process.exitcode, *printed)


def _run(words, cwd, env, streams):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    sys.argv[1:] = words
    runpy.run_module("sitesweep", run_name="__main__", alter_sys=True)
