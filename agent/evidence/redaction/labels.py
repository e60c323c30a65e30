"""Where text says that a word is a name. Every function takes text in lower case."""

import re
from collections.abc import Iterator

from sitesweep.evidence.redaction.names import Kind

_NAME = r"(\w[\w.-]{0,252})"
_IS = r"\\?[\"']?(?:[ \t]*[:=>][ \t]*|[ \t]{2,})\\?[\"']?"
_VALUE = rf"{_IS}{_NAME}(?=[ \t]*$|[ \t]{{2}}|[\\\"'<,])"

# Each pattern has a word that must be in the text: looking for that is far quicker.
_IN_OUTPUT = (
    (Kind.HOST, "name", rf"(?:host|sys|system|cluster|node|rac)[ _-]?name{_VALUE}"),
    (Kind.HOST, "fqdn", rf"fqdn{_VALUE}"),
    (Kind.HOST, "hostname ", rf"^hostname {_NAME}$"),
    (Kind.HOST, " host ", rf"(?:resolve|authenticity of) host '?{_NAME}"),
    (Kind.HOST, " on ", rf"(?:run sudo|as root) on {_NAME}"),
    (
        Kind.HOST,
        "://",
        rf"(?:https?|ftp|ssh|ldaps?|tcp|oci|socks5)://(?:[^\s/@\"]{{0,300}}@)?{_NAME}",
    ),
    (Kind.DOMAIN, "domain", rf"(?:dns ?domain|domain[ _-]?name|^[ \t]*domain){_VALUE}"),
    (Kind.USER, "user", rf"(?:user ?name|^[ \t]*user|\"user){_VALUE}"),
    (Kind.USER, "user", rf"(?:[/\\]users[/\\]+|sorry, user |user \\?\"){_NAME}"),
    (Kind.USER, "user ", rf"\buser {_NAME} (?:is not allowed|may not|from)\b"),
    (Kind.USER, "/home/", rf"/home/{_NAME}"),
    (Kind.USER, "password for ", rf"password for {_NAME}"),
    (Kind.USER, "log", rf"(?:logged in using|log(?:in|out) attempt for) {_NAME}"),
    (Kind.USER, "sudoers", rf"^{_NAME} is not in the sudoers"),
    (Kind.USER, "@", rf"://{_NAME}(?::[^\s/@]{{0,300}})?@"),
)
# ~/.ssh/config may have given a sweep hosts and accounts that no inventory names.
_IN_A_FAILURE = (
    (Kind.HOST, ":", rf"(?<![\w.:[-]){_NAME}:[0-9]{{1,5}}\b(?!:[0-9a-f:])"),
    (Kind.HOST, "the name ", rf"the name {_NAME} does not"),
    (Kind.HOST, "ssh-keygen", rf"ssh-keygen -r '\[?{_NAME}[]']"),
    (
        Kind.USER,
        " ",
        r"(?:login as|password of|refused for|password for|code for) (\w[\w.@\\-]{0,252})",
    ),
)
_PHRASE = re.compile(
    rf"(?:^|\")(?:contact|location|asset tag){_IS}(\w(?:[^\"\n ]| (?! )){{3,200}})", re.MULTILINE
)
_ACCOUNT_AT_HOST = re.compile(rf"(?<![\w.-]){_NAME}@{_NAME}([:#$>]?)")
_DOTTED = re.compile(r"(?<![\w.-])[a-z0-9][a-z0-9_-]*+(?:\.[a-z0-9][a-z0-9_-]*+)++")
_SERIAL = re.compile(
    r"(?:serial(?:[ _-]?(?:number|num|no))?|serno|\bsn|s/n|(?:service|svc)[ _-]?tag|ppid|uuid"
    rf"|express (?:svc|service) code){_IS}(\w[\w-]{{4,60}})"
)


def labelled_names(text: str, *, is_failure: bool = False) -> Iterator[tuple[Kind, str]]:
    for kind, word, pattern in _IN_A_FAILURE if is_failure else _IN_OUTPUT:
        if word in text:
            names = sorted(set(re.findall(pattern, text, re.MULTILINE)))
            yield from ((kind, name.rstrip(".")) for name in names)


def phrases(text: str) -> list[str]:
    """A device's contact, location and asset tag."""
    hinted = "contact" in text or "location" in text or "asset tag" in text
    return [each for each in _PHRASE.findall(text) if each != "not specified"] if hinted else []


def accounts_at_hosts(text: str) -> list[tuple[str, str, str]]:
    """Each account, its host, and the mark after them if they look like a prompt."""
    return _ACCOUNT_AT_HOST.findall(text) if "@" in text else []


def dotted_words(text: str) -> list[str]:
    return _DOTTED.findall(text)


def serials(text: str) -> list[str]:
    return _SERIAL.findall(text)
