"""Keep `access: script` from being lost. Any doubt about it is a complaint, so nothing is swept."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from sitesweep.collectors.platform import REDFISH
from sitesweep.inventory.addresses import Address, jump_hosts
from sitesweep.inventory.endpoint import HTTPS_PORT, Endpoint
from sitesweep.inventory.entry import Remarks
from sitesweep.inventory.words import squeezed

SCRIPT = "script"

_SCRIPT = re.compile(r"(?:(?:sitesweep)?access)?(?:by|via|use|only)?script(?:s|ed|only)?")
_SETS_SCRIPT = re.compile(r"(?i)ac+es+\W{1,20}script\b")
_FORBIDS = re.compile(r"no|none|false|denied|forbidden|manual|(?:not?|dont|donot)(?:ssh|log|a).*")


def says_script(text: str) -> bool:
    """Whether the text as a whole says `script`, as `Script only` does and a sentence does not."""
    return len(text) < 40 and SCRIPT in text.casefold() and bool(_SCRIPT.fullmatch(squeezed(text)))


def sets_script(text: str) -> bool:
    """Whether `access: script` stands somewhere in the text, in any notation."""
    return _SETS_SCRIPT.search(text) is not None


def is_about_access(heading: str) -> bool:
    words = re.findall(r"[a-z]+", heading[:80].casefold())
    return "access" in "".join(words) or bool(get_close_matches("access", words, cutoff=0.8))


def may_forbid(text: str) -> bool:
    """Whether text under a heading about access may mean that we must not log in."""
    word = squeezed(text[:200])
    is_near = get_close_matches(word, [SCRIPT], cutoff=0.8)
    return SCRIPT in word or bool(is_near or _FORBIDS.fullmatch(word))


def contradictions(
    endpoints: Sequence[Endpoint], places: Sequence[str], remarks: Remarks
) -> Iterator[str]:
    """Complaints about each login to a machine that another part of the file forbids."""
    closed: dict[tuple[str, int, str], str] = {}
    for endpoint, place in zip(endpoints, places, strict=True):
        # A cluster's row forbids kubectl. It says nothing of the host that would run it.
        if endpoint.access == SCRIPT:
            hosts = (endpoint.host, endpoint.name) if endpoint.platform != "kubernetes" else ()
            closed |= {_machine_of(endpoint, host): place for host in hosts}
    for endpoint, place in zip(endpoints, places, strict=True):
        if endpoint.access == SCRIPT:
            continue
        shown = f"'{endpoint.name[:60]}'"
        if other := closed.get(_machine_of(endpoint, endpoint.host)):
            yield (
                f"{place}: {shown} would be logged in to, but the same host has access 'script' "
                f"at {other}; give both the same access"
            )
        hops = jump_hosts(endpoint.jump)
        for index, hop in enumerate(hops):
            if other := closed.get(_machine(hop.host, hop.port, hops[:index])):
                yield (
                    f"{place}: {shown} is reached by logging in to {hop.host}, which has access "
                    f"'script' at {other}; name another jump host, or give both 'script'"
                )
        for word in (endpoint.name, endpoint.host, endpoint.platform):
            if other := remarks.unread_scripts.get(word.casefold()):
                yield (
                    f"{other}: says 'script' for {shown}, but is not read as part of the list; "
                    f"write script in the access column at {place}, or remove it here"
                )
                break


def _machine_of(endpoint: Endpoint, host: str) -> tuple[str, int, str]:
    """The key of an endpoint's machine. Redfish on its usual port is the same machine as SSH."""
    is_usual = endpoint.transport == REDFISH and endpoint.port == HTTPS_PORT
    return _machine(host, None if is_usual else endpoint.port, jump_hosts(endpoint.jump))


def _machine(host: str, port: int | None, hops: list[Address]) -> tuple[str, int, str]:
    """A key for one machine. Behind another jump host, the same address may be another one."""
    return host.casefold().rstrip("."), port or 22, ",".join(hop.host for hop in hops).casefold()
