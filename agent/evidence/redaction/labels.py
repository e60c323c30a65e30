"""Where text says that a word is a name. Every function takes text in lower case."""

import re
from collections.abc import Iterator

from sitesweep.evidence.redaction.names import NameKind

_NAME = r"(\w[\w.-]{0,252})"
_ACCOUNT = r"(\w[\w.@\\-]{0,252})"
_IS = r"\\?[\"']?(?:[ \t]*[:=>][ \t]*|[ \t]{2,})\\?[\"']?"
_VALUE = rf"{_IS}{_NAME}(?=[ \t]*$|[ \t]{{2}}|[\\\"'<,])"

# Each pattern has a word that must be in the text: looking for that is far quicker.
_IN_OUTPUT = (
    (NameKind.HOST, "name", rf"(?:host|sys|system|cluster|node|rac)[ _-]?name{_VALUE}"),
    (NameKind.HOST, "fqdn", rf"fqdn{_VALUE}"),
    (NameKind.HOST, "hostname ", rf"^hostname {_NAME}$"),
    (NameKind.HOST, "hostname ", rf"^hostname  ++\S++  ++{_NAME}"),
    (NameKind.HOST, "chassisid:", rf"chassisid: ++local {_NAME}$"),
    (NameKind.HOST, "linux ", rf"\blinux {_NAME} [0-9]++\.[0-9]++\.\S{{1,80}}+ (?:#|x86|aarch)"),
    (NameKind.HOST, "onefs ", rf"\bonefs (?!v?[0-9]){_NAME} v?[0-9]++\.[0-9]++\."),
    (NameKind.HOST, "", r"^([a-z][\w.-]{0,252}+)[#>%] ?(?:$|show |terminal )"),
    (NameKind.HOST, "last login", rf"last login[^\n]{{0,80}} from {_NAME}"),
    (NameKind.HOST, '"address"', rf'"address"{_VALUE}'),
    (NameKind.HOST, "k8s.io/", rf"x-k8s\.io/(?:machine|owner-name){_VALUE}"),
    (NameKind.HOST, "topology.", rf"topology\.kubernetes\.io/(?:zone|region){_VALUE}"),
    (NameKind.HOST, "the server", rf"connection to the server {_NAME}"),
    (NameKind.HOST, "lookup ", rf": lookup {_NAME}"),
    (NameKind.HOST, "context ", rf'\bcontext "{_NAME}'),
    (NameKind.HOST, " host ", rf"(?:resolve|authenticity of) host '?{_NAME}"),
    (NameKind.HOST, " on ", rf"(?:run sudo|as root) on {_NAME}"),
    (
        NameKind.HOST,
        "://",
        rf"(?:https?|ftp|ssh|ldaps?|tcp|oci|socks5|k3s|rke2)://(?:[^\s/@\"]{{0,300}}@)?{_NAME}",
    ),
    (NameKind.HOST, " pid ", rf"(?: pid +[0-9]++ on +|^ *\.\. (?=\S++ pid )){_NAME}"),
    (NameKind.HOST, ": test ", rf"^ *{_NAME}: test (?:nccl|cuda) failure"),
    (NameKind.HOST, " nccl ", rf"(?<![\w.-])(?=[a-z]){_NAME}:[0-9]++:[0-9]++ \[[0-9]++\] "),
    (NameKind.HOST, " nccl ", rf"(?:peer|connect to|from) (?=[a-z]){_NAME}<[0-9]"),
    (NameKind.HOST, "error: ", rf"^srun: error: {_NAME}: tasks? "),
    (NameKind.HOST, "slurmstepd", rf"\*\*\* (?:step|job) \S++ on {_NAME}"),
    (NameKind.HOST, " on node ", rf"with pid [0-9]++ on node {_NAME}"),
    (NameKind.DOMAIN, "domain", rf"(?:dns ?domain|domain[ _-]?name|^[ \t]*domain){_VALUE}"),
    (NameKind.USER, "user", rf"(?:user ?name|^[ \t]*user|\"user){_VALUE}"),
    (NameKind.USER, "user", rf"(?:[/\\]users[/\\]+|user \\?\"){_NAME}"),
    (NameKind.USER, "sorry, user ", rf"sorry, user {_ACCOUNT}"),
    (NameKind.USER, "user ", rf"\buser {_NAME} (?:is not allowed|may not|from)\b"),
    (NameKind.USER, "/home/", rf"/home/{_NAME}"),
    (NameKind.USER, "password for ", rf"password for {_ACCOUNT}"),
    (NameKind.USER, "log", rf"(?:logged in using|log(?:in|out) attempt for) {_NAME}"),
    (NameKind.USER, " for ", rf"(?:the session|unable to log in) for {_NAME} from "),
    (NameKind.USER, "byuser", rf"byuser{_VALUE}"),
    (NameKind.USER, "sudo", rf"^{_ACCOUNT} is not (?:in the sudoers|allowed to run sudo)"),
    (NameKind.USER, "@", rf"://{_NAME}(?::[^\s/@]{{0,300}})?@"),
)
# ~/.ssh/config may have given a sweep hosts and accounts that no inventory names.
_IN_A_FAILURE = (
    (NameKind.HOST, ":", rf"(?<![\w.:[-]){_NAME}:[0-9]{{1,5}}\b(?!:[0-9a-f:])"),
    (NameKind.HOST, "the name ", rf"the name {_NAME} does not"),
    (NameKind.HOST, "ssh-keygen", rf"ssh-keygen -r '\[?{_NAME}[]']"),
    (NameKind.USER, " ", rf"(?:login as|password of|refused for|password for|code for) {_ACCOUNT}"),
)
_PHRASE = re.compile(
    rf"(?:^|\")(?:contact|location|asset ?tag|comment(?=\")){_IS}(?!null\b)"
    r"(\w(?:[^\"\n ]| (?! )){3,200})",
    re.MULTILINE,
)
_ISCSI_NAME = re.compile(r'"(iqn\.[^"\\\s]{1,220})"')
_ACCOUNT_AT_HOST = re.compile(rf"(?<![\w.-]){_NAME}@{_NAME}([:#$>]| \S{{1,80}}\][#$]|)")
_CERTIFIED = re.compile(r"certificate is valid for ([\w.*, -]{1,4000})")
_BEFORE_A_PATH = re.compile(r'"([a-z0-9][a-z0-9.-]{0,252}+)(:[0-9]{1,5})?/')
_DESCRIPTIONS = (
    re.compile(r'"(?:description|alias|ifalias)"\s*+:\s*+"((?>[^"\\\n]|\\.)++)'),
    re.compile(r"(?:portdescr:|port description ?:|^ ++alias )[ \t]*+(.*\S)", re.MULTILINE),
    re.compile(r"^ *+vlan: ++[0-9]++,? (?>pvid: (?:yes|no) )?+(?!pvid:)(.*\S)", re.MULTILINE),
    re.compile(
        r'"vlan-id": ?"?[0-9]++"?,\s*+(?:"pvid": ?\w++,\s*+)?"value": ?"((?>[^"\\\n]|\\.)++)'
    ),
    re.compile(
        r"^(?:eth?|te|tf|fo|gi|hu|ma|po) ?[0-9][0-9/:]*+ ++(\S.{0,60}?) +"
        r"(?:up|down|connected|notconnect|disabled|errdisabled) ",
        re.MULTILINE,
    ),
)
_DOTTED = re.compile(r"(?<![\w.-])[a-z0-9][a-z0-9_-]*+(?>\.[a-z0-9][a-z0-9_-]*+)++")
_SERIAL = re.compile(
    r"(?:serial(?:[ _-]?(?:number|num|no))?|serno|\bsn|s/n|(?:service|svc)[ _-]?tag|ppid|uuid"
    r"|(?:platform|smbios|gpu)guid"
    rf"|express ?(?:svc|service) ?code){_IS}(\w[\w-]{{4,60}})"
)


def labelled_names(text: str, *, is_failure: bool = False) -> Iterator[tuple[NameKind, str]]:
    for kind, word, pattern in _IN_A_FAILURE if is_failure else _IN_OUTPUT:
        if word in text:
            names = sorted(set(re.findall(pattern, text, re.MULTILINE)))
            yield from ((kind, name.rstrip(".")) for name in names)


def phrases(text: str) -> list[str]:
    """A device's contact, location and asset tag, its iSCSI names, and comments in its log."""
    hinted = any(word in text for word in ("contact", "location", "asset", '"comment"'))
    said = [each for each in _PHRASE.findall(text) if each != "not specified"] if hinted else []
    return said + _ISCSI_NAME.findall(text)


def accounts_at_hosts(text: str) -> list[tuple[str, str, str]]:
    """Each account, its host, and the mark after them if they look like a prompt."""
    return _ACCOUNT_AT_HOST.findall(text) if "@" in text else []


def certified_hosts(text: str) -> list[str]:
    return [name for names in _CERTIFIED.findall(text) for name in re.findall(_NAME, names)]


def registries(text: str) -> list[str]:
    """The host in an image's name, and the domain in a Kubernetes label's."""
    return sorted({name for name, port in _BEFORE_A_PATH.findall(text) if port or "." in name})


def port_descriptions(text: str) -> list[str]:
    """The descriptions of ports and the names of VLANs, as the text spells them, with escapes."""
    return [each for pattern in _DESCRIPTIONS for each in pattern.findall(text)]


def dotted_words(text: str) -> list[str]:
    return _DOTTED.findall(text)


def serials(text: str) -> list[str]:
    return _SERIAL.findall(text)
