"""Masks the credentials in text that Curator itself writes. docs/logger.md lists the forms.

The same text always gives the same result, and masking twice changes nothing, so ids still join.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256

MASK = "[masked"
# A secret this long cannot be guessed from its digest, so its mask can include one to keep ids
# distinct.
_UNGUESSABLE = 20
_MAX_PASSES = 8

_PASSWORD = (
    r"pass(?:word|wd|phrase)|(?<=[a-z][_-])(?:pass|pwd)|(?<=--)(?:pass|pwd)|secret(?:_key_base)?"
    r"|(?:api|access|account|secret|private|encryption|subscription)[_-]?key"
)
_SECRET = rf"{_PASSWORD}|token|credentials?|authorization|cookie"
_UNMASKED = rf"(?!['\"]?{re.escape(MASK)})"
_VALUE = rf"{_UNMASKED}(?:\"(?P<double>[^\"]++)|'(?P<single>[^']++)|(?P<bare>[^\s'\"&;]++))"
_TOKEN_PREFIXES = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "sk-",
    "sk_live_",
    "hf_",
    "AIza",
]
_PASSWORD_FLAGS = {"mysql": "-p", "mysqldump": "-p", "mariadb": "-p", "mariadb-dump": "-p"}
_SPACED_PASSWORD_FLAGS = {
    **dict.fromkeys(("sshpass", "login", "mongosh", "mongodump", "mongorestore"), "-p"),
    **dict.fromkeys(("redis-cli", "valkey-cli"), "-a"),
    **dict.fromkeys(("sqlcmd", "bcp", "zip", "unzip"), "-P"),
}

is_secret_name = re.compile(rf"(?:{_SECRET}|^pwd|^auth)$", re.IGNORECASE).search
_is_password = re.compile(r"pass|pwd|^auth$", re.IGNORECASE).search
# `first_pass=true` and `eos_token=2` hold no secret.
_is_plain_value = re.compile(r"true|false|none|null|yes|no|\d{1,3}", re.IGNORECASE).fullmatch
_is_partition = re.compile(r"/[\w-]*$").search
# In each of these, the last group that matched is the secret.
_PASSWORDS = (
    # A colon and digits are a port, and an @ and a hash or a plain number are a version.
    rf"://[^\s/:\[]*+:{_UNMASKED}(?!\d{{1,5}}[/?@'\",])([^\s/\"]+(?=@)|[^\s@'\"]++(?=@))"
    r"(?!@(?:sha256:|[\d-]++(?![\w.:])))",
    rf"(?<![\w-])(?:-[a-zA-Z]{{0,4}}u(?:=|['\", ]*+)|--(?:proxy-)?user(?:=|['\", ]++))"
    rf"(?!\d+:\d)[\w.@-]*+:{_UNMASKED}(?!//)([^\s'\"]++)",
    rf"(?<![\w.])\w++:{_UNMASKED}([^\s@]++)(?=@(?:tcp|unix)\()",
    rf"(?:\bsqlplus\b[^\n|;&]{{0,40}}?[ '\"]|oracle:thin:)\w++/{_UNMASKED}([^\s@'\"]++)",
    rf"\b(?:{'|'.join(_PASSWORD_FLAGS)})\b[^\n|;&]{{0,300}}?[ '\"]-p{_VALUE}",
    *(
        rf"\b{program}\b[^\n|;&]{{0,300}}?[ '\"]{flag}['\",]*+ {_VALUE}"
        for program, flag in _SPACED_PASSWORD_FLAGS.items()
    ),
    rf"-----BEGIN [A-Z ]*PRIVATE KEY-----{_UNMASKED}(.+?)(?=-----END|$)",
)
_NAMED = (
    rf"(?P<name>authorization|cookie)\\?['\"]?[:=] *+\\?+['\"]?+"
    rf"(?:(?:bearer|basic|token) ++)?+{_UNMASKED}([^'\"\n\\]++)",
    rf"(?P<name>{_SECRET}|(?:;|; )pwd|pwd(?==[^/;]++;)|[?&](?:pwd|pass|sig|jwt))={_VALUE}",
    # These names have many other uses, so the value must also look like a secret.
    rf"(?P<name>[?&](?:key|code|auth|appid)|signature)=(?=[\w%+=-]*\d|[\w%+=-]{{20}})"
    rf"(?=[\w%+=-]{{12}})(?![^\s&]*\.[a-z]{{2,7}}\b){_VALUE}",
    rf"(?P<name>{_SECRET})\\?['\"](?: ?:|,(?= ?\\?['\"](?:basic|bearer) )) ?b?\\?['\"]"
    rf"{_UNMASKED}((?:[^'\"\\]|\\[^'\"])++)",
    rf"(?P<name>{_PASSWORD}|-token)(?::| =) {_VALUE}",
    rf"(?P<name>token)(?::| =) (?=['\"]?[\w.-]*\d|['\"]?[\w.-]{{16}})(?=.{{8}}){_VALUE}",
    rf"(?P<name>password|identified by|aws_secret_access_key(?= ))(?: (?=')|(?<=key) ){_VALUE}",
    rf"(?<![\w-])--[\w-]{{0,40}}?(?P<name>{_SECRET})(?:['\"],)? (?!['\"]?-){_VALUE}",
    r"\b(?P<name>bearer) ((?=[\w.~+/-]*\d|[\w.~+/-]{20})[\w.~+/=-]{6,})",
)
_TOKENS = (
    r"https?://([\w-]{16,}(?=(?::[^\s/@]*+)?@)|[\w-]++(?=:@))",
    r"\b(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)",
    rf"(?<![\w-])((?:{'|'.join(_TOKEN_PREFIXES)})(?=[\w-]*\d)(?=[\w-]*[A-Z])[\w-]{{20,}}+)",
)
# Any text that a pattern matches contains one of these once it is lower-cased, even after a
# serializer has percent-encoded it.
_HINTS = (
    *("//", "pass", "pwd", "secret", "key", "token", "credential", "auth", "cookie", "bearer"),
    *("url", "sig", "code", "jwt", "mysql", "mariadb", "login", "-cli", "eyj", "appid"),
    *("-u", "-su", "mongo", "sql", "bcp", "zip", "oracle", "@tcp", "@unix", "identified"),
    *("ghp_", "gho_", "ghs_", "ghu_", "_pat_", "glpat-", "xox", "sk-", "sk_", "hf_", "aiza"),
)

# urllib3's errors give the path separately from the host.
_web_path = re.compile(r"(https?://[^\s/'\"]*+|with url: )(/[^\s?#'\"]*+)")
_query = re.compile(rf"(?<=[^\s?])\?{_UNMASKED}(?=[^\s'\"=]*+=|[\w%-]{{8}})[^\s\"]*[^\s'\"]")
_is_before_token = re.compile(
    r"(?:[\w-]*[_-])?(?:(?:web)?hooks?|tokens?|keys?|secrets?|reset|verify|confirm|invites?"
    r"|activate|unsubscribe)(?:[_-](?:password|email|account))?",
    re.IGNORECASE,
).fullmatch
_is_code = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w:=-]{7,}").fullmatch
_is_random = re.compile(
    r"(?i:[0-9a-f]{32,})|(?=.*[a-z])(?=(?:.*?[A-Z]){3})(?=.*\d|.*[A-Z]{2}.*[A-Z]{2}).*?[^\W_]{16}.*"
).fullmatch
_segment = re.compile(r"(?<=/)[\w:=%-]{1,2000}+(?!\.[a-z]{2,7}\b)").sub


# Short texts that were searched and held nothing. A table's URL comes again with each request.
_clean: set[str] = set()
_MOST_CLEAN, _LONGEST_CLEAN = 2000, 300


def may_hold_credentials(text: str) -> bool:
    """Return False for nearly all text, many times faster than the patterns can."""
    return any(map(text.lower().__contains__, _HINTS))


def masked(text: str) -> str:
    """Return the text with each credential replaced by a mask."""
    if text in _clean or not may_hold_credentials(text):
        return text
    given = text
    # A mask can uncover a form that the secret had hidden.
    for _ in range(_MAX_PASSES):
        if text == (text := _masked_once(text)):
            break
    if text == given and len(text) <= _LONGEST_CLEAN:
        if len(_clean) >= _MOST_CLEAN:
            _clean.clear()
        _clean.add(text)
    return text


def _masked_once(text: str) -> str:
    for pattern in _compiled(_PASSWORDS, re.DOTALL):
        text = pattern.sub(lambda found: _replaced(found, f"{MASK}]"), text)
    for pattern in (*_compiled(_NAMED, re.IGNORECASE), *_compiled(_TOKENS, re.ASCII)):
        text = pattern.sub(_without_secret, text)
    return _web_path.sub(lambda found: found[1] + masked_path(found[2]), text)


@cache
def _compiled(patterns: tuple[str, ...], flags: re.RegexFlag) -> list[re.Pattern[str]]:
    """Compile the patterns when they are first needed, since it takes many milliseconds."""
    return [re.compile(pattern, flags) for pattern in patterns]


def masked_value(name: str, secret: str) -> str:
    """Return the mask for a value whose name marks it as a secret."""
    if secret.startswith(MASK) or _is_plain_value(secret):
        return secret
    is_guessable = _is_password(name) or (len(secret) < _UNGUESSABLE and "secret" in name.lower())
    # The match may include the version at the end of an id, which must keep the id distinct.
    distinguishing = secret.rpartition("@")[2] if "@" in secret or not is_guessable else ""
    digest = sha256(distinguishing.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{MASK}-{digest}]" if distinguishing else f"{MASK}]"


def masked_path(path: str) -> str:
    """Mask the parts of a URL's path that look random, or follow a word such as `hooks`."""
    is_expected = False

    def part(found: re.Match[str]) -> str:
        nonlocal is_expected
        if (is_expected and _is_code(found[0])) or _is_random(found[0]):
            return masked_value("", found[0])
        is_expected = is_expected or bool(_is_before_token(found[0]))
        return found[0]

    return _segment(part, path)


def without_queries(text: str) -> str:
    """Mask URL queries, which exceptions quote but which are recorded only on request."""
    return _query.sub(f"?{MASK}]", text)


def masked_arguments(command: Sequence[str]) -> Iterator[str]:
    """Mask each argument of a command as a whole, since a password may contain a space."""
    programs, before = {word.rpartition("/")[2] for word in command}, ""
    joined = {flag for program, flag in _PASSWORD_FLAGS.items() if program in programs}
    spaced = {flag for program, flag in _SPACED_PASSWORD_FLAGS.items() if program in programs}
    for word in command:
        name, equals, value = word.partition("=")
        is_option = before.startswith(("-", "aws_")) and "=" not in before
        follows_flag = is_option and is_secret_name(before)
        if (follows_flag or before in spaced) and not word.startswith("-"):
            yield f"{MASK}]"
        elif word[:2] in joined and word[2:]:
            yield f"{word[:2]}{MASK}]"
        elif equals and is_secret_name(name):
            yield f"{masked(name)}={masked_value(name, value)}"
        else:
            # Some secrets are recognised only by the previous word, as with `curl -u`.
            pair = masked(f"{before} {word}")
            yield pair[len(before) + 1 :] if pair.startswith(f"{before} ") else masked(word)
        before = word


def _without_secret(found: re.Match[str]) -> str:
    name = found.groupdict().get("name") or ""
    secret, before = found[found.lastindex or 0], found.string[: found.start()][-40:]
    # A folder such as `/token=BTC/` is a partition of a table.
    if _is_partition(before) and len(secret.partition("/")[0]) < 16 and "/" in secret:
        return found[0]
    return _replaced(found, masked_value(name, secret))


def _replaced(found: re.Match[str], mask: str) -> str:
    """Return the matched text with its secret, the last group, replaced by `mask`."""
    start, end = found.span(found.lastindex or 0)
    return found.string[found.start() : start] + mask + found.string[end : found.end()]
