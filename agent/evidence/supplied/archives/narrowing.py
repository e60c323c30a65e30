"""Cut a member down to what a sweep's own command would have printed.

Each function gives None where the member does not show the thing at all.
"""

import re
from collections.abc import Callable

from sitesweep.parsers.facts.host import CPU_MODEL
from sitesweep.parsers.facts.roce import SPECTRUM_X_SETTINGS
from sitesweep.parsers.linux.bluefield import MODE_SETTING
from sitesweep.parsers.linux.pci_links import keep_bridge_lines

Narrow = Callable[[bytes], bytes | None]

_ERROR_LINES = 5
_FUNCTION = rb"(?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7] "
_LISTING = rb"^%s\S" % _FUNCTION
_CARD = rb"\[15b3:|: Mellanox"
_GPU = rb"\[10de:|: NVIDIA"
_BRIDGE = rb"\[0604\]|PCI bridge:"
_OF_A_CARD = re.compile(rb"^(?:\S|[ \t]++(?:NUMA node:|\[[PS]N\] )).*\n", re.MULTILINE)
_OURS = rb"(?:doca|libnccl|netq)"
_SETTINGS = "|".join((MODE_SETTING, CPU_MODEL, *SPECTRUM_X_SETTINGS)).encode()


def _parts(wanted: bytes, of_listing: bytes) -> Narrow:
    """Keep what `wanted` matches in a listing. Other text is an error, whose start is kept."""

    def narrow(text: bytes) -> bytes:
        if not re.search(of_listing, text, re.MULTILINE):
            return b"".join(text.lstrip()[:2000].splitlines(keepends=True)[:_ERROR_LINES])
        return b"".join(part + b"\n" for part in re.findall(wanted, text, re.MULTILINE))

    return narrow


def _if_any(narrow: Narrow) -> Narrow:
    return lambda text: narrow(text) or None


def _details(sign: bytes) -> Narrow:
    return _parts(rb"^%s.*(?:%s).*(?>\n[ \t].*)*+" % (_FUNCTION, sign), _LISTING)


def cards(text: bytes) -> bytes:
    """NVIDIA's network functions, each with its NUMA node, part number and serial number."""
    return b"".join(_OF_A_CARD.findall((_details(_CARD)(text) or b"") + b"\n"))


def links(text: bytes) -> bytes | None:
    """The links of NVIDIA's devices and of the bridges, where there is such a device."""
    if not re.search(b"|".join((_CARD, _GPU)), text):
        return None
    return keep_bridge_lines(_details(b"|".join((_CARD, _GPU, _BRIDGE)))(text) or b"")[0]


def dmi_table(number: int) -> Narrow:
    return _if_any(_parts(rb"^Handle \w+, DMI type %d,.*(?>\n.*\S.*)*+" % number, rb"^Handle "))


def uname_word(index: int) -> Narrow:
    def narrow(text: bytes) -> bytes | None:
        words = re.search(rb"^(?:uname: )?(Linux) (\S+) (\S+)", text, re.MULTILINE)
        return words[index + 1] + b"\n" if words else None

    return narrow


def as_grep_prints(path: bytes) -> Narrow:
    return lambda text: b"%s:%s\n" % (path, text.strip().partition(b"\n")[0])


def mlx5_module(text: bytes) -> bytes | None:
    block = rb"^filename:.*/mlx5_core\.ko.*\n(?>(?!filename:|name:.*\nfilename:).*\n)*+"
    return found[0] if (found := re.search(block, text, re.MULTILINE)) else None


def firmware_settings(text: bytes) -> bytes:
    others = rb"^[ *]{1,20}(?!(?:%s)\b)[A-Z][A-Z0-9]*_[\w\[\].]+ .*\n" % _SETTINGS
    return re.sub(others, b"", text, flags=re.MULTILINE)


def os_release(text: bytes) -> bytes | None:
    """The file, or None where a tool that knows no links left the link's path in its place."""
    return text if b"=" in text else None


bridges = _if_any(_details(_BRIDGE))
gpus = _parts(rb"^%s.*(?:%s).*" % (_FUNCTION, _GPU), _LISTING)
debs = _parts(rb"^[a-z][a-zA-Z]R? +%s.*" % _OURS, rb"^ii +\S+ +\d")
rpms = _parts(rb"^%s\S+" % _OURS, rb"^\S+\.(?:x86_64|aarch64|noarch)\b")
peer_modules = _parts(rb"^(?:nvidia_peermem|nv_peer_mem) .*", rb"^Module +Size")
gpu_names = _parts(
    rb"^(?:Driver Version|GPU |Unable to| {1,8}Product Name).*", rb"^GPU [0-9A-F]{4,8}:"
)
