"""Take secrets out of output before it is stored. Lines keep their numbers; JSON stays JSON."""

import re

MASK = b"[scrubbed]"

_WORD = rb"(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)"
_COMMUNITY = rb"community(?:[ _-]?(?:name|string))?"
_NAME = rb"(?:%s|%s)" % (_WORD, _COMMUNITY)
_BLANKS = rb"[ \t]{0,40}"
# The secret is whichever group matched.
_QUOTED = rb"\\\"([^\"\\\r\n]+)\\\"|\"((?>[^\"\\\r\n]|\\.)++)\"|'([^'\r\n]+)'"
_BARE = rb"([^\s\"'\\{\[|](?>[^\s\"\\]|\\(?![\"n]))*+)"
_LAST_WORD = rb"([^\s\"'\\{\[|][^\s\"]{0,512}+)[ \t]{0,40}\r?$"
_NO_SECRET = re.compile(rb"(?i)\*+|true|false|null|none|yes|no|enabled|disabled|n/a|\[scrubbed\]")

# Each pattern has words of which one must be in the output: looking for those is far quicker.
_NAMED = (b"passw", b"passphrase", b"secret", b"token", b"key", b"community")
_TOOLS = (b"sshpass", b"racadm", b"ipmitool")
_TOOL = b"(?:%s)" % b"|".join(_TOOLS)
_PRINTED = [
    (hints, re.compile(pattern, re.MULTILINE))
    for hints, pattern in (
        ((b"://",), rb"://[^\s/:@\"']{0,128}:([^\s/\"']{1,256})@"),
        (_NAMED, rb"%s%s=%s(?:%s|%s)" % (_NAME, _BLANKS, _BLANKS, _QUOTED, _BARE)),
        (_NAMED, rb"%s(?:\\?\")?%s:%s(?:%s)" % (_NAME, _BLANKS, _BLANKS, _QUOTED)),
        # After a colon only a last word: in a message, more would follow.
        (_NAMED, rb"%s%s:%s%s" % (_NAME, _BLANKS, _BLANKS, _LAST_WORD)),
        (_NAMED, rb"%s\\?\",\s{0,80}\\?\"value\\?\": ?(?:%s)" % (_WORD, _QUOTED)),
        ((b"--passw", b"--token"), rb"--(?:password|token) (?!-)(?:%s|%s)" % (_QUOTED, _BARE)),
        (_NAMED, rb"\b(?:password|secret|-server key) (?:[05789]|sha512) %s" % _BARE),
        # Commands that a person typed, at a prompt that was taken for output.
        ((b"sudo",), rb"\b(?:echo|printf) ([^\r\n]{1,200}?) ?\| ?sudo\b"),
        ((b"<<<",), rb"\bsudo [^\r\n<]{0,200}+<<< ?(?:%s|%s)" % (_QUOTED, _BARE)),
        (_TOOLS, rb"\b%s\b(?>[^\r\n]{0,200}? -p) ?(?:%s|%s)" % (_TOOL, _QUOTED, _BARE)),
        ((b"curl",), rb"\bcurl\b[^\r\n]{0,200}? -(?:\w{0,5}u|-user)[^:\r\n]{1,80}+:([^\s'\"]++)"),
        ((b"password for",), rb"password for [^\s:]{1,80}+: %s" % _LAST_WORD),
        ((b"community",), rb"(?:snmp-server |\br[ow]|readonly-)community(?:-v6|6)? %s" % _BARE),
        ((b"bearer ", b"basic "), rb"(?:\bbearer|authorization: basic) ([\w.~+/=-]{12,})"),
        ((b"eyj",), rb"(?<![\w-])(eyj[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
        ((b"nvapi-", b"ghp_", b"glpat-"), rb"\b((?:nvapi-|ghp_|glpat-)[\w-]{20,})"),
        ((b"$",), rb"(\$[156y]\$[\w./=$]{20,})"),
        ((b"-key-data",), rb"-key-data\"?: \"?([\w+/=]{16,})"),
        (
            (b"private key",),
            rb"-----begin [a-z0-9 ]{0,20}private key-----((?>[\w+/=\s\\:,]|-(?!-))++)",
        ),
    )
]
_ANY_HINT = tuple({hint for hints, _ in _PRINTED for hint in hints})
_LINE = re.compile(rb"\S[^\r\n]*")


def scrub_printed(output: bytes) -> tuple[bytes, int]:
    """The output without the secrets that devices are known to print, and their count."""
    lowered = output.lower()
    present = {hint for hint in _ANY_HINT if hint in lowered}
    if not present:
        return output, 0
    spans = sorted(
        match.span(match.lastindex or 0)
        for hints, pattern in _PRINTED
        if not present.isdisjoint(hints)
        for match in pattern.finditer(lowered)
    )
    parts, done = [], 0
    for start, end in spans:
        secret = output[start:end]
        if end > done and secret.strip() and not _NO_SECRET.fullmatch(secret):
            parts += [output[done:start], _LINE.sub(MASK, secret)]
            done = end
    return (b"".join([*parts, output[done:]]), len(parts) // 2) if parts else (output, 0)
