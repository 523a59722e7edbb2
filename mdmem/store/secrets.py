"""Masking secrets in text on its way into a memory.

A wrong mask destroys information, so a value is masked only for its issuer's format or for
being given as a password, key or token. Every repeat is bounded or anchored to keep the scan linear.
"""

import re
from collections.abc import Callable, Iterator

from mdmem.errors import InvalidInput

# Not `PKey<Private>`, and not the tag's name in backticks.
_PRIVATE_SPAN = r"(?s)(?<!`)<(?:private|PRIVATE)>.*?(?:(?P<closed></(?:private|PRIVATE)>)|\Z)"
_BREAK = r"(?:[\s>]|\\n)++"  # Also in a JSON string or a Markdown quote.
_PRIVATE_KEY = (
    rf"-----BEGIN [A-Z ]{{0,24}}PRIVATE KEY(?: BLOCK)?-----{_BREAK}(?:[\w-]{{1,30}}: [^\n]{{0,200}}{_BREAK}){{0,4}}"
    rf"[A-Za-z0-9+/=]{{16,}}+(?:{_BREAK}[A-Za-z0-9+/=]{{16,}}+)*+"
    r"(?:[\s>A-Za-z0-9+/=\\]{0,40}-----END [A-Z ]{0,40}-----)?"
)
_ISSUED = r"""(?xa)(?<![\w-])(?P<value>
        (?:AKIA|ASIA)[A-Z0-9]{16}
      | (?:gh[pousr]_|github_pat_|npm_|hf_|gsk_|whsec_|dop_v1_|shpat_|lin_api_)\w{28,}
      | (?:glpat-|xox[abeprs]-|xapp-|pypi-AgE|AIza|GOCSPX-|ya29\.|hvs\.)[\w-]{18,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
      | sk-(?=[\w-]{0,80}[A-Za-z0-9]{16})[\w-]{20,}
      | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}
      | hooks\.slack\.com/services/[\w/]{24,}
    )"""
# A port, or an image's tag before its digest, is no password.
_URL_PASSWORD = (
    r"://[^\s:/]{0,100}:(?!\d+[/?#])(?P<value>[^\s/]{1,200}|[^\s@]{1,200})@(?!sha\d+:)(?P<host>\[[\w:]+\]|[\w.-]+)"
)
_AUTHORIZATION = r"(?i:\b(?:Bearer|Authorization: (?:Basic|Token))) +(?P<value>[\w.~+/-]{16,}=*)"
_VALUE = r"""(?P<quote>["'`])?(?P<value>(?(quote)[^\n"'`]{6,1000}+(?=["'`])|[^\s"'`;]{5,1000}[^\s"'`,;.)\]}]))"""
_LABEL = (
    r"(?P<name>(?i:pass(?:word|wd|phrase)|\bpwd|secret(?:_key_base)?|token"
    r"|(?:api|access|secret|private|signing|account)[_ -]?key)|_PASS)"
)
_ASSIGNED = rf"""{_LABEL}["'`*]{{0,2}}[ \t]{{0,30}}(?P<sign>=>|:=|[=:]|(?<=\s)is\b)[ \t*]{{0,30}}{_VALUE}"""
_ARGUMENT = rf"(?:--{_LABEL}(?P<sign> )|\bcurl\b[^\n]{{0,200}}? (?:-u|--user) [^\s:]{{1,100}}:){_VALUE}"
_SHORT_FLAG = (
    r"\b(?:(?:mysql\w*|mariadb)\b[^\n;&|]{0,200}? -p(?=\S)|(?:sshpass|docker login|mongosh?)\b[^\n;&|]{0,200}? -p ?"
    rf"|redis-cli\b[^\n;&|]{{0,200}}? -a )(?P<name>)(?P<sign>){_VALUE}"
)
_PLACEHOLDER = (
    r"(?i)^(?:[<{%\[(*]|\$[A-Za-z_{(])|\.\.\.|…|xxxx|\*\*\*|example|your[_-]|change[_-]?me|placeholder|redacted|dummy"
    r"|^(?:pass|password|1password|postgres|required|optional)$"
)
_CODE = r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)+|[a-z_][\w.]*[(\[].*|[A-Z][A-Za-z.]{3,}[(\[<].*"
# Names and paths that point to a secret, and words such as "base64url-encoded" that describe one.
_NAME = (
    r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+|(?:~|\.{0,2})/[\w./-]*|\w+://.*|[A-Za-z]+-?(?:256|384|512|64|32)"
    r"|[A-Za-z0-9]{1,12}(?:[_/:-](?:[a-z]{2,15}\d?|v?\d{1,4}))*[_/:-][a-z]{2,15}\d?(?:-v?\d{1,4})?"
)
_RANDOM = r"(?=[A-Za-z]{0,19}\d)[A-Za-z0-9]{20}"
_LOCAL_HOST = r"localhost|.*\.localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0|host\.docker\.internal"


def _is_private(match: re.Match[str]) -> bool:
    if not match["closed"]:
        # Masking to the end could destroy most of a memory, and leaving it could publish what was meant to be private.
        raise InvalidInput("<private> is never closed. End the span with </private>, or put the tag in backticks.")
    return True


def _is_issued(match: re.Match[str]) -> bool:
    value = match["value"]
    return not re.search(r"(?i)xxxxxx|example|your[_-]", value) and not re.fullmatch(r"[a-z_.-]+", value)


def _is_remote_password(match: re.Match[str]) -> bool:
    return not re.search(_PLACEHOLDER, match["value"]) and not re.fullmatch(_LOCAL_HOST, match["host"])


def _is_credential(match: re.Match[str]) -> bool:
    value = match["value"]
    return not (re.search(_PLACEHOLDER, value) or re.fullmatch(_NAME, value)) and bool(
        re.search(r"\d|[a-z][A-Z].*=$", value)
    )


def _is_labelled_secret(match: re.Match[str]) -> bool:
    value, label = match["value"], match["name"] or "password"
    is_literal = match["quote"] in ('"', "'")
    if re.search(_PLACEHOLDER, value) or re.fullmatch(_NAME, value):
        return False
    if re.fullmatch(_CODE, value) and not is_literal and not re.search(_RANDOM, value):
        return False
    has_digit = bool(re.search(r"\d", value))
    if not re.search(r"(?i)pass|pwd", label):
        return len(value) >= 12 and has_digit and " " not in value and not value.isdigit()
    if match["sign"] == "is":
        return has_digit and " " not in value
    in_environment = label.isupper() and match["sign"] == "=" and " " not in match[0]
    is_long = len(value) >= 12 and " " not in value
    return has_digit or bool(re.search(r"[!@#$%^]", value)) or (is_long and (is_literal or in_environment))


_LABEL_HINTS = "pass pwd secret token key"
# A pattern is compiled only for a text that has one of its hints: hooks mask every command, and must be quick.
_RULES: list[tuple[str, str, str, Callable[[re.Match[str]], bool]]] = [
    ("private text", "<private>", _PRIVATE_SPAN, _is_private),
    ("private key", "-----begin", _PRIVATE_KEY, bool),
    ("token", "", _ISSUED, _is_issued),
    ("password", "://", _URL_PASSWORD, _is_remote_password),
    ("token", "bearer authorization", _AUTHORIZATION, _is_credential),
    ("labelled value", _LABEL_HINTS, _ASSIGNED, _is_labelled_secret),
    ("labelled value", f"{_LABEL_HINTS} curl", _ARGUMENT, _is_labelled_secret),
    ("password", "mysql mariadb sshpass docker mongo redis-cli", _SHORT_FLAG, _is_labelled_secret),
]


def mask(text: str, new: tuple[int, int] | None = None) -> tuple[str, list[str]]:
    """The text with each secret replaced by `[masked]`, and the kind of each.

    With `new`, only secrets that overlap that range of characters; the rest is just their context.
    """
    found: list[tuple[int, int, str]] = []
    for kind, match, is_secret in _candidates(text):
        start, end = match.span("value" if "value" in match.re.groupindex else 0)
        if (new is None or (start < new[1] and new[0] < end)) and is_secret(match):
            found.append((start, end, kind))
    pieces, kinds, position = [], [], 0
    for start, end, kind in sorted(found):
        if start >= position:
            pieces += [text[position:start], "[masked]"]
            kinds.append(kind)
        position = max(position, end)
    return "".join(pieces) + text[position:], kinds


def masked(text: str) -> str:
    """For text that nobody is there to correct: a private span that is never closed runs to the end."""
    return mask(re.sub(_PRIVATE_SPAN, "[masked]", text) if "<private>" in text.lower() else text)[0]


def holds_one(text: str) -> bool:
    return any(kind != "private text" and is_secret(match) for kind, match, is_secret in _candidates(text))


def _candidates(text: str) -> Iterator[tuple[str, re.Match[str], Callable[[re.Match[str]], bool]]]:
    lower = text.lower()
    for kind, hints, pattern, is_secret in _RULES:
        if any(hint in lower for hint in hints.split()) if hints else re.search(r"[\w-]{16}|eyJ|slack", text):
            yield from ((kind, match, is_secret) for match in re.finditer(pattern, text))
