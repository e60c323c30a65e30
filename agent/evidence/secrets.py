"""Take secrets out of output before it is stored. No line is added or removed."""

import re

MASK = b"[scrubbed]"

_WORDS = rb"passw(?:or)?d|passphrase|secret|token|api[_-]?key|(?:access|secret|private)[_-]?key"
_NO_SECRET = (
    rb"(?!\[scrubbed\]|\*+(?![^\s\"'])|(?:true|false|null|none|yes|no|enabled|disabled|n/a)\b)"
)
_VALUE = rb"(\"[^\"\r\n]+\"|'[^'\r\n]+'|[^\s\"'{\[|][^\s\"]*)"

# Each has words, one of which must be in the output, and a pattern whose group is the secret.
_PRINTED = [
    (hints, re.compile(pattern, re.IGNORECASE))
    for hints, pattern in (
        ((b"://",), rb"://[^\s/:@\"']{0,128}:(?!\[scrubbed\])([^\s/\"']{1,256})@"),
        (
            (b"passw", b"passphrase", b"secret", b"token", b"key"),
            rb"(?:%s)(?:\\?\")?[ \t]{0,40}[=:][ \t]{0,40}(?!\\?\"?\[scrubbed\])%s%s"
            % (_WORDS, _NO_SECRET, _VALUE),
        ),
        ((b"--passw", b"--token"), rb"--(?:password|token) %s([^\s\"'-][^\s\"']*)" % _NO_SECRET),
        (
            (b"password ", b"secret ", b"key "),
            rb"\b(?:password|secret|-server key) (?:[05789]|sha512) %s([^\s\"]{4,})" % _NO_SECRET,
        ),
        (
            (b"community",),
            rb"(?:snmp-server community |\br[ow]community6? |readonly-community(?:-v6)? "
            rb"|community(?:[ _-]?(?:name|string))?\"?[ \t]{0,40}[=:][ \t]{0,40})"
            rb"(?!\"\[scrubbed\])%s%s" % (_NO_SECRET, _VALUE),
        ),
        ((b"bearer ", b"basic "), rb"(?:\bbearer|authorization: basic) ([\w.~+/=-]{12,})"),
        ((b"eyj",), rb"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
        ((b"nvapi-", b"ghp_", b"glpat-"), rb"\b((?:nvapi-|ghp_|glpat-)[\w-]{20,})"),
        ((b"$5$", b"$6$", b"$y$", b"$1$"), rb"(\$[156y]\$[\w./=$]{20,})"),
        ((b"-key-data",), rb"-key-data\"?: \"?([\w+/=]{16,})"),
    )
]
_PRIVATE_KEY = re.compile(
    rb"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY-----((?:[\w+/=\s\\:,]|-(?!-))++)"
)
_KEY_LINE = re.compile(rb"[^\s][^\r\n]*")


def scrub_printed(output: bytes) -> tuple[bytes, int]:
    """The output without the secrets that devices are known to print, and their count."""
    lowered, total = output.lower(), 0
    if b"private key-----" in lowered:
        output, total = _PRIVATE_KEY.subn(_masked_key, output)
    for hints, pattern in _PRINTED:
        for hint in hints:
            if hint in lowered:
                output, count = pattern.subn(_masked, output)
                total += count
                break
    return output, total


def _masked(match: re.Match[bytes]) -> bytes:
    secret = match[1]
    quote = secret[:1] if secret[:1] in b"\"'" else b""
    return _with_group(match, quote + MASK + quote)


def _masked_key(match: re.Match[bytes]) -> bytes:
    return _with_group(match, _KEY_LINE.sub(MASK, match[1]))


def _with_group(match: re.Match[bytes], group: bytes) -> bytes:
    start = match.start()
    return match[0][: match.start(1) - start] + group + match[0][match.end(1) - start :]
