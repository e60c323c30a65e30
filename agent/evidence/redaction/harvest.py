"""Find the names in a bundle: in its inventory, in its facts, and where text labels them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from itertools import chain

from pydantic import BaseModel

from sitesweep.evidence.redaction.ipv4 import QUAD
from sitesweep.evidence.redaction.names import Kind, Names
from sitesweep.inputs.yaml_file import parse_yaml
from sitesweep.inventory.endpoint import Endpoint
from sitesweep.parsers.kubernetes.facts import ClusterNode
from sitesweep.parsers.network import Hostname, Neighbour, mac_address
from sitesweep.parsers.onefs.facts import ClusterName

_NAME = r"(\w[\w.-]{0,252})"
_IS = r"\\?[\"']?(?:[ \t]*[:=>][ \t]*|[ \t]{2,})\\?[\"']?"
_TO_ITS_END = r"(?=[ \t]*$|[ \t]{2}|[\\\"'<,])"
_LABELLED = [
    (kind, re.compile(pattern, re.MULTILINE))
    for kind, pattern in (
        (
            Kind.HOST,
            r"(?:host[ _-]?name|sys(?:tem)?[ _-]?name|cluster[ _-]?name|node[ _-]?name|rac name"
            rf"|fqdn){_IS}{_NAME}{_TO_ITS_END}",
        ),
        (Kind.HOST, rf"(?:resolve host|jump host|authenticity of host) '?{_NAME}"),
        (Kind.HOST, rf"^hostname {_NAME}$"),
        (Kind.HOST, rf"(?:run sudo|as root) on {_NAME}"),
        (Kind.HOST, rf"://(?:[^\s/@\"]{{0,300}}@)?{_NAME}"),
        (Kind.DOMAIN, rf"(?:dns ?domain|domain[ _-]?name|^[ \t]*domain){_IS}{_NAME}{_TO_ITS_END}"),
        (Kind.USER, rf"(?:user ?name|^[ \t]*user|\"user|^[ \t]*login){_IS}{_NAME}{_TO_ITS_END}"),
        (Kind.USER, rf"(?:/home/|/users/|\\users\\+|sorry, user |password for |user \\?\"){_NAME}"),
        (Kind.USER, rf"(?:logged in using|log(?:in|out) attempt for|login for) {_NAME}"),
        (Kind.USER, rf"^{_NAME} is not in the sudoers"),
        (Kind.USER, rf"\buser {_NAME} (?:is not allowed|may not|from)\b"),
        (Kind.USER, rf"://{_NAME}(?::[^\s/@]{{0,300}})?@"),
    )
]
_PHRASE = re.compile(
    rf"(?:^|\")(?:contact|location|asset tag){_IS}(\w(?:[^\"\n ]| (?! )){{3,200}})", re.M
)
_ACCOUNT_AT_HOST = re.compile(rf"(?<![\w.-]){_NAME}@{_NAME}([:#$>]?)")
_DOTTED = re.compile(r"(?<![\w.-])[a-z0-9][a-z0-9_-]*+(?:\.[a-z0-9][a-z0-9_-]*+)++")
_SERIAL = re.compile(
    r"(?:serial(?:[ _-]?(?:number|num|no))?|serno|\bsn|s/n|(?:service|svc)[ _-]?tag|ppid|uuid"
    rf"|express (?:svc|service) code){_IS}(\w[\w-]{{4,60}})"
)
_PORT = re.compile(r"(?:swp|eth|ens|eno|enp|bond|vlan|ethernet|mlx5_|numa)[0-9][0-9a-z]*")
_FIELDS = {
    **dict.fromkeys(("hostname", "host_name", "dns_name", "cluster", "node"), Kind.HOST),
    **dict.fromkeys(("serial", "service_tag"), Kind.SERIAL),
}
_FACTS_OF_A_NAME = (Hostname, Neighbour, ClusterName, ClusterNode)
_VERSION_FIELD = re.compile("version|firmware|tag|running|flashed|release|bios|kernel|ofed|image")


@cache
def _everyday(what: str) -> frozenset[str]:
    text = files(__package__).joinpath("everyday.yaml").read_text(encoding="utf-8")
    return frozenset(parse_yaml(text, "everyday.yaml").data[what].split())


class Harvest:
    def __init__(self, names: Names, product_words: Iterable[str], *, serials: bool) -> None:
        self._names = names
        self._serials = serials
        self._everyday = _everyday("words") | {word.lower() for word in product_words}
        self._dotted: set[str] = set()

    def is_everyday(self, name: str) -> bool:
        """Also what cannot be told from other text: a letter, a number, a port's name."""
        words = re.findall(r"[^\W_]+", name.lower())
        if name.lower() in self._everyday or _PORT.fullmatch(name.lower()):
            return True
        if len(words) == 1:
            return len(words[0]) == 1 or words[0].isdigit()
        return all(word in self._everyday for word in words) and "-" not in name.strip("-")

    def endpoint(self, endpoint: Endpoint) -> None:
        self._name(endpoint.name, Kind.HOST, whole=True)
        for hop in (endpoint.host, *(endpoint.jump or "").split(",")):
            user, _, host = hop.strip().removeprefix("ssh://").rpartition("@")
            self.account(user)
            self.host(re.sub(r":[0-9]+$", "", host))
        for account in (endpoint.user, endpoint.credential, endpoint.owner):
            self.account(account)
        for text in filter(None, (endpoint.kubeconfig, endpoint.context)):
            self._name(text, Kind.HOST, whole=True)

    def account(self, account: str | None) -> None:
        for part in re.split(r"[\\]", account or ""):
            user, _, domain = part.partition("@")
            self._name(user, Kind.USER)
            self._domain(domain.lower())

    def host(self, name: str) -> None:
        name = name.lower().strip(" .")
        if ":" in name or QUAD.fullmatch(name) or mac_address(name):
            return
        label, _, domain = name.partition(".")
        if name in _everyday("domains") or domain in _everyday("endings"):
            self._domain(name)
        elif re.fullmatch(r"[a-z0-9_.-]*[a-z][a-z0-9_.-]*", domain) and not label.isdigit():
            self._name(label, Kind.HOST)
            self._domain(domain)
        else:
            self._name(name, Kind.HOST)

    def text(self, text: str) -> None:
        text = text.lower()
        for kind, pattern in _LABELLED:
            for name in set(pattern.findall(text)):
                self._labelled(name.rstrip("."), kind)
        for phrase in _PHRASE.findall(text):
            self._name(phrase.removesuffix("not specified"), Kind.HOST)
        for user, host, prompt in _ACCOUNT_AT_HOST.findall(text) if "@" in text else ():
            if host != "sha256" and not _is_public(host) and (prompt or _is_domain(host)):
                self._name(user, Kind.USER)
                self.host(host)
        self._dotted.update(_DOTTED.findall(text))
        for serial in _SERIAL.findall(text) if self._serials else ():
            if any(map(str.isdigit, serial)) or serial not in self._everyday | {"default"}:
                self._name(serial, Kind.SERIAL)

    def facts(self, facts: Iterable[BaseModel]) -> set[str]:
        """Gives the four-part versions that they state, which are no addresses."""
        versions: set[str] = set()
        for fact, field, value in chain.from_iterable(map(_values, facts)):
            named = field == "name" and isinstance(fact, _FACTS_OF_A_NAME)
            kind = Kind.HOST if named else _FIELDS.get(field)
            if kind is Kind.HOST:
                self.host(value)
            elif kind and self._serials and re.fullmatch(r"[A-Z0-9][\w-]{4,}", value):
                self._name(value, kind)
            elif not kind and _VERSION_FIELD.search(field):
                versions.update(QUAD.findall(value.rpartition("/")[2]))
        return versions

    def finish(self) -> None:
        """Dotted words come last: one is a host's full name if it begins with a known host."""
        for dotted in sorted(self._dotted):
            label, _, domain = dotted.partition(".")
            known = label in self._names and "." in domain and domain[-2:].isalpha()
            if known or (_is_domain(dotted) and not _is_public(dotted)):
                self.host(dotted)

    def _labelled(self, name: str, kind: Kind) -> None:
        if kind is Kind.DOMAIN:
            self._domain(name)
        elif kind is Kind.USER:
            self._name(name, kind)
        elif not _is_public(name) or name.count(".") > 2:
            self.host(name)

    def _domain(self, domain: str) -> None:
        if domain in _everyday("domains") or domain in _everyday("endings"):
            return
        self._name(domain, Kind.DOMAIN, whole="." in domain)
        labels = [label for label in domain.split(".") if label not in _everyday("endings")]
        if labels and len(labels[-1]) > 2:
            self._name(labels[-1], Kind.DOMAIN)

    def _name(self, name: str, kind: Kind, *, whole: bool = False) -> None:
        name = name.strip()
        if whole and kind is Kind.HOST and re.fullmatch(r"[\w.:-]+", name):
            self.host(name)
        elif (whole and kind is Kind.DOMAIN) or kind is Kind.SERIAL or not self.is_everyday(name):
            self._names.add(name, kind)


def _is_domain(dotted: str) -> bool:
    return dotted.rpartition(".")[2] in _everyday("endings") and "." in dotted


def _is_public(dotted: str) -> bool:
    return ".".join(dotted.split(".")[-2:]) in _everyday("domains")


def _values(fact: BaseModel) -> Iterator[tuple[BaseModel, str, str]]:
    for field, value in fact:
        for each in value if type(value) in (tuple, list) else (value,):
            if isinstance(each, BaseModel):
                yield from _values(each)
            elif each is not None and not isinstance(each, int | float | dict):
                yield fact, field, str(each)
