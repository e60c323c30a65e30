"""The words of an inventory, and the other ways in which people write them."""

import re
from collections.abc import Mapping

from sitesweep.collectors.platforms import AUTO, NAMES, all_platforms
from sitesweep.inputs.errors import suggestion
from sitesweep.inventory.endpoint import TRANSPORTS, Role

_MAKER = re.compile(r"^(?:dell(?:emc)?|emc|nvidia|mellanox|arista)(?:networking)?")
_AUTO_ALIASES = "autodetect|detect|unknown"
_ROLES = {
    "backend": Role.BACKEND,
    "outofband": Role.OOB,
    **{role.replace("-", ""): role for role in Role},
}
_SELLERS = {"dell": "dell", "dellemc": "dell", "delltechnologies": "dell", "nvidia": "nvidia"}


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case, so that `Mgmt. IP` equals `mgmt_ip`."""
    return re.sub(r"[\W_]+", "", text.casefold())


def platform(text: str) -> str:
    aliases = {AUTO: _AUTO_ALIASES} | {each.name: each.aliases for each in all_platforms()}
    # Ansible writes maker.collection.plug-in: dellemc.os10.os10, nvidia.nvue.httpapi.
    parts = text.split(".")
    for word in map(squeezed, (text, parts[-1], parts[1] if len(parts) == 3 else "")):
        bare = _MAKER.sub("", word) or word
        for name, pattern in aliases.items():
            if bare == squeezed(name) or (pattern and re.fullmatch(pattern, bare)):
                return name
    raise _unknown("platform", text, (*NAMES, AUTO))


def roles(text: str) -> tuple[Role, ...]:
    found: list[Role] = []
    for part in filter(str.strip, re.split(r"[+,;/&\n]| and ", text)):
        for word in [part] if squeezed(part) in _ROLES else part.split():
            if squeezed(word) not in _ROLES:
                raise _unknown("role", part.strip(), tuple(Role))
            found.append(_ROLES[squeezed(word)])
    return tuple(dict.fromkeys(found))


def transport(text: str) -> str:
    return _choice("transport", text, {word: word for word in TRANSPORTS})


def seller(text: str) -> str:
    return _choice("sold_by", text, _SELLERS)


def access(text: str) -> str:
    return _choice("access", text, {"ssh": "ssh", "script": "script"})


def _choice(what: str, text: str, spellings: Mapping[str, str]) -> str:
    if squeezed(text) not in spellings:
        raise _unknown(what, text, tuple(spellings.values()))
    return spellings[squeezed(text)]


def _unknown(what: str, text: str, valid: tuple[str, ...]) -> ValueError:
    return ValueError(f"unknown {what} '{text[:60]}': {suggestion(text, valid)}")
