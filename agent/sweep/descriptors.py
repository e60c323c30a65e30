"""How many devices this process has the file descriptors for."""

import sys
from contextlib import suppress

_RESERVED = 24
_MACOS_CEILING = 10240


def affordable(concurrency: int, each: int) -> int:
    """Raises the limit if that is allowed, and lowers the concurrency if that is not enough."""
    if sys.platform != "win32":
        import resource

        wanted = concurrency * each + _RESERVED
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if soft == resource.RLIM_INFINITY:
            return concurrency
        ceiling = _MACOS_CEILING if hard == resource.RLIM_INFINITY else hard
        with suppress(ValueError, OSError):
            raised = max(soft, min(4 * wanted, ceiling))
            resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
            soft = raised
        concurrency = max(1, min(concurrency, (soft - _RESERVED) // each))
    return concurrency
