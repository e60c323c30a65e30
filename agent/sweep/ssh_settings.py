"""What the SSH settings of one host mean here: each is followed, named, or stops the login."""

import os
import re
import socket
import sys
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from sitesweep.collectors.transports.dial import Hop, HostKeySettings
from sitesweep.inputs.errors import InputError
from sitesweep.inventory.addresses import is_ip_address
from sitesweep.sweep.ssh_config import HostSettings, SshSetting, in_home, local_user

_YES = ("yes", "true")
_LEAST_RSA_BITS = 1024
"""OpenSSH's default."""

_ONE_VALUE = {
    *("hostname", "port", "user", "proxyjump", "canonicalizehostname"),
    *("hostkeyalias", "revokedhostkeys", "checkhostip", "requiredrsasize", "stricthostkeychecking"),
}
_PROXIES = ("proxyjump", "proxycommand")
_COMMANDS = {"proxycommand", "knownhostscommand"}
_DECISIVE = {
    *(*_ONE_VALUE, *_COMMANDS),
    *("include", "canonicaldomains", "userknownhostsfile", "globalknownhostsfile"),
}
"""They say which machine and account we reach, or which key we trust. No doubt is allowed."""
_FOLLOWED = {*_DECISIVE, "identityfile", "identitiesonly", "tag", "canonicalizemaxdots"}
_SESSION_ONLY = re.compile(
    "control.*|serveralive.*|tcpkeepalive|compression|loglevel|addkeystoagent|usekeychain|"
    "ignoreunknown|visualhostkey|escapechar|ipqos"
)
"""They matter only to a person's own session, so they are not worth a warning."""
_HOST_NAME = re.compile(r"[\w.:%\[\]/+=-][\w.:%\[\]/+=@-]*", re.ASCII)


def hop_from(
    settings: HostSettings, port: int | None, has_chain: bool, legacy: bool
) -> tuple[Hop, list[SshSetting]]:
    """The login, and the user's settings that apply to it and have no effect."""
    given = {"user": settings.user, "port": port, "proxyjump": has_chain, "proxycommand": has_chain}
    applied = [s for s in (*settings.first.values(), *settings.unsure) if not given.get(s.keyword)]
    for setting in applied:
        _check_form(setting)
    not_followed = [s for s in applied if s.is_users and not _is_followed(s)]
    port = port or _port(settings)
    tokens = _tokens(settings, port)
    identities: list[Path] = []
    for setting in settings.identity_files:
        try:
            # `none` names a file with no key, and so rules out the default ones.
            identities += _paths(setting, tokens) or [Path(os.devnull)]
        except InputError:
            not_followed.append(setting)
    refusals = (_refusal(setting, settings) for setting in applied)
    hop = Hop(
        settings.host,
        port,
        settings.login,
        tuple(dict.fromkeys(identities)),
        settings.word("identitiesonly").lower() in _YES,
        _host_key_settings(settings, tokens, legacy),
        next((f"not contacted: {reason}" for reason in refusals if reason), None),
    )
    return hop, not_followed


def jump_chain(settings: HostSettings, port: int) -> str | None:
    if proxy := settings.first.get("proxyjump"):
        return _expanded(proxy, proxy.words[0], _tokens(settings, port))
    return None


def _check_form(setting: SshSetting) -> None:
    keyword, words, named = setting.keyword, setting.words, f"{setting.place}: {setting.written}"
    if keyword not in _DECISIVE or setting.unsure:
        return
    if not words or not words[0] or (words[1:] and keyword in _ONE_VALUE):
        raise InputError(f"{named} needs one value, with any quote closed")
    # These are written to a known-hosts file, where they must stay one name.
    if keyword in ("hostname", "hostkeyalias") and not _HOST_NAME.fullmatch(words[0]):
        raise InputError(f"{named} is not a host's name or address")


def _is_followed(setting: SshSetting) -> bool:
    """Whether we follow a setting. One that turns the host-key check off is never followed."""
    if setting.unsure:
        return bool(_SESSION_ONLY.fullmatch(setting.keyword))
    if setting.keyword == "stricthostkeychecking":
        return setting.words[0].lower() in (*_YES, "ask")
    if setting.keyword == "userknownhostsfile":
        return setting.words[0].lower() not in ("none", "/dev/null", "nul")
    return setting.keyword in _FOLLOWED or bool(_SESSION_ONLY.fullmatch(setting.keyword))


def _refusal(setting: SshSetting, settings: HostSettings) -> str | None:
    """Why this setting leaves it unknown which machine `ssh` would reach, or would trust."""
    keyword, named = setting.keyword, f"{setting.written[:60]} ({setting.place})"
    value = " ".join(setting.words).lower()
    if keyword == "stricthostkeychecking" and value not in _YES:
        return None
    if setting.unsure and keyword in _DECISIVE:
        return (
            f"{named} depends on a condition that sitesweep does not run or cannot read "
            f"({setting.unsure}): set it for this host above that line, or in the inventory"
        )
    if keyword in _COMMANDS and value != "none":
        cure = (
            "use ProxyJump, or set the device's `jump` in the inventory (`none` connects directly)"
            if keyword == "proxycommand"
            else "put the host's key in a known-hosts file, and set it to `none` for this host"
        )
        return f"{named} applies, and sitesweep does not run it: {cure}"
    if keyword == "include":
        return f"{named} has a token or a variable: write the file's name out"
    if keyword == "canonicaldomains" and value != "none" and _would_canonicalize(settings):
        return f"{named} applies, and sitesweep does not try domains: give the host's full name"
    if meant := _misspelling_of(keyword):
        return f"{named} is no SSH setting: correct it, perhaps to {meant}"
    return None


@cache
def _misspelling_of(keyword: str) -> str | None:
    if keyword in _FOLLOWED or keyword.startswith("canonicalize"):
        return None
    near = get_close_matches(keyword[:60], {*_DECISIVE, "host", "match"}, 1, cutoff=0.75)
    return next((name for name in near if abs(len(name) - len(keyword)) <= 1), None)


def _would_canonicalize(settings: HostSettings) -> bool:
    mode, dots = settings.word("canonicalizehostname").lower(), settings.word("canonicalizemaxdots")
    direct = all(settings.word(key, "none").lower() == "none" for key in _PROXIES)
    short = settings.host.count(".") <= (int(dots) if re.fullmatch("[0-9]{1,3}", dots) else 1)
    asked = mode == "always" or (mode in _YES and direct)
    return asked and short and not is_ip_address(settings.host)


def _port(settings: HostSettings) -> int:
    word = settings.word("port", "22")
    if re.fullmatch(r"\+?[0-9]{1,9}", word) and 0 < int(word) < 1 << 16:
        return int(word)
    with suppress(OSError, ValueError):
        return 22 if word == "ssh" else socket.getservbyname(word, "tcp")
    raise InputError(f"{settings.first['port'].place}: the port is not a number from 1 to 65535")


def _host_key_settings(
    settings: HostSettings, tokens: dict[str, str], legacy: bool
) -> HostKeySettings:
    def files(keyword: str, folder: Path | None = None, name: str = "") -> tuple[Path, ...]:
        if (setting := settings.first.get(keyword)) and _is_followed(setting):
            return _paths(setting, None if keyword.startswith("global") else tokens)
        return (folder / name, folder / f"{name}2") if folder else ()

    bits = settings.word("requiredrsasize", "0" if legacy else str(_LEAST_RSA_BITS))
    if not re.fullmatch("[0-9]{1,6}", bits):
        raise InputError(f"{settings.first['requiredrsasize'].place}: expected a number of bits")
    strict = settings.word("stricthostkeychecking").lower() in _YES
    return HostKeySettings(
        user_files=files("userknownhostsfile", Path.home() / ".ssh", "known_hosts"),
        global_files=files("globalknownhostsfile", settings.system_folder, "ssh_known_hosts"),
        revoked_file=next(iter(files("revokedhostkeys")), None),
        alias=settings.word("hostkeyalias").lower() or None,
        check_address=settings.word("checkhostip").lower() in _YES,
        least_rsa_bits=int(bits),
        strict=settings.first["stricthostkeychecking"].place if strict else None,
    )


def _paths(setting: SshSetting, tokens: dict[str, str] | None) -> tuple[Path, ...]:
    words = [word for word in setting.words if word.lower() != "none"]
    return tuple(in_home(_expanded(setting, word, tokens) if tokens else word) for word in words)


def _tokens(settings: HostSettings, port: int) -> dict[str, str]:
    here = socket.gethostname()
    tokens = {
        "%": "%",
        "d": str(Path.home()),
        "h": settings.host,
        "k": settings.word("hostkeyalias").lower() or settings.alias,
        "L": here.partition(".")[0],
        "l": here,
        "n": settings.alias,
        "p": str(port),
        "r": settings.login,
        "u": local_user(),
    }
    if sys.platform != "win32":
        tokens["i"] = str(os.getuid())
    return tokens


def _expanded(setting: SshSetting, text: str, tokens: dict[str, str]) -> str:
    """The text with `%h` and `${NAME}` filled in."""

    def value(found: re.Match[str]) -> str:
        known = os.environ.get(found[2]) if found[2] else tokens.get(found[1])
        if known is None:
            raise InputError(f"{setting.place}: {found[0][:60]} has no value here")
        return known

    # A variable may hold a secret, so it goes only into a file's name, as in OpenSSH.
    variables = "(?!)" if setting.keyword == "proxyjump" else r"\$\{"
    return re.sub(rf"%(.?)|{variables}([^}}$]+)\}}", value, text)
