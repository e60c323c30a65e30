import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.thorough import share_of

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=share_of(50),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)
# As in the command: with the default, a tenth of the time goes to collections that free nothing.
gc.set_threshold(50_000, 20)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a time-out."""
    return (os.cpu_count() or 1) + 1
