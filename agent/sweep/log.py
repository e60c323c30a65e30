"""The --verbose log. It is safe to send because nothing of the site is ever handed to it.

A device is its number in the inventory, and a command is its declaration with the slots unfilled.
"""

import logging
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

_log = logging.getLogger("sitesweep.sweep")
_log.addHandler(logging.NullHandler())


def device_log(number: int) -> logging.Logger:
    return _log.getChild(f"device-{number}")


def origin_of(error: BaseException) -> str:
    """Where in our code a fault was named. Its text may name a host, so that is left out."""
    frames = traceback.extract_tb(error.__traceback__)[-3:]
    places = " < ".join(f"{Path(f.filename).stem}.{f.name}:{f.lineno}" for f in reversed(frames))
    return f"{type(error).__name__}, at {places}"


@contextmanager
def logging_to(path: Path | None) -> Iterator[None]:
    if path is None:
        yield
        return
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(name)s: %(message)s"))
    _log.addHandler(handler)
    _log.setLevel(logging.DEBUG)
    parts = ", ".join(f"{name} {version(name)}" for name in ("sitesweep", "asyncssh", "paramiko"))
    _log.info("%s; Python %s on %s", parts, platform.python_version(), sys.platform)
    try:
        yield
    finally:
        _log.setLevel(logging.NOTSET)
        _log.removeHandler(handler)
        handler.close()
