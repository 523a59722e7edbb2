"""Masking secrets in text on its way into a memory.

A wrong mask destroys information, so a value is masked only for its issuer's format or for
being given as a password, key or token. Every repeat is bounded or anchored to keep the scan linear.
"""

import re
from collections.abc import Callable

_PRIVATE_SPAN = re.compile(r"(?<!`)<private>.*?(?:</private>|\Z)", re.DOTALL | re.IGNORECASE)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\n)++"
    r"(?:[\w-]{1,30}: [^\n]{0,200}\s++){0,4}"
    r"[A-Za-z0-9+/=]{16,}+(?:(?:\s|\\n)++[A-Za-z0-9+/=]{16,}+)*+"
    r"(?:[\sA-Za-z0-9+/=\\]{0,40}-----END [A-Z ]{0,40}-----)?"
)
_ISSUED = re.compile(
    r"""(?<![\w-])(?P<value>
        (?:AKIA|ASIA)[A-Z0-9]{16}
      | (?:gh[pousr]_|github_pat_|npm_|hf_|gsk_|whsec_|dop_v1_|shpat_|lin_api_)\w{28,}
      | (?:glpat-|xox[abeprs]-|xapp-|pypi-AgE|AIza|GOCSPX-|ya29\.)[\w-]{18,}
      | [sr]k_(?:live|test)_[A-Za-z0-9]{16,}
      | sk-(?=[\w-]{0,80}[A-Za-z0-9]{16})[\w-]{20,}
      | SG\.[\w-]{16,}\.[\w-]{16,}
      | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}
      | hooks\.slack\.com/services/[\w/]{24,}
    )""",
    re.VERBOSE | re.ASCII,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/]{1,200})@(?P<host>\[[\w:]+\]|[\w.-]+)")
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Authorization: (?:Basic|[Tt]oken)) +(?P<value>[\w.~+/-]{16,}=*)")
_ASSIGNED = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)|[_-]pass|secret|token|(?:api|access|secret|private|signing|account)[_ -]?key)
        ["'`*]{0,2}[ ]?(?P<sign>=>|:=|[=:]|(?<=\s)is\b)[ *]{0,3}(?P<quote>["'`])?
        (?P<value>(?(quote)[^\s"'`]{6,1000}|[^\s"'`,;&]{5,1000}[^\s"'`,;&.)\]}]))""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%\[(*]|\.\.\.|…|xxxx|\*\*\*|example|your[_-]|change[_-]?me|placeholder|redacted|dummy|^pass(?:word)?$",
    re.IGNORECASE,
)
# Code, paths and names that point to a secret without being one.
_NAME = re.compile(
    r"[A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)+|[A-Za-z_][\w.]*[(\[].*|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+"
    r"|(?:~|\.{0,2})/[\w./-]*|\w+://.*|[a-z]+\d{0,3}(?:[_/:-][a-z]+\d{0,3})+|[A-Za-z]+-?(?:256|384|512|64|32)"
)
_LOCAL_HOST = re.compile(r"localhost|.*\.localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0|host\.docker\.internal")


def _is_real(match: re.Match[str]) -> bool:
    return not _PLACEHOLDER.search(match["value"])


def _is_issued(match: re.Match[str]) -> bool:
    value = match["value"]
    return not re.search(r"(?i)xxxxxx|example|your[_-]", value) and not re.fullmatch(r"[a-z_-]+", value)


def _is_remote_password(match: re.Match[str]) -> bool:
    return _is_real(match) and not _LOCAL_HOST.fullmatch(match["host"])


def _is_credential(match: re.Match[str]) -> bool:
    return _is_real(match) and bool(re.search(r"\d|[a-z][A-Z].*=$", match["value"]))


def _is_assigned_secret(match: re.Match[str]) -> bool:
    value = match["value"]
    if not _is_real(match) or _NAME.fullmatch(value) or not re.search(r"[A-Za-z]", value):
        return False
    if "pass" not in match["name"].lower():
        return len(value) >= 12 and bool(re.search(r"\d", value))
    if match["sign"].lower() == "is":  # Prose: "the password is bcrypt-hashed".
        return bool(re.search(r"\d", value))
    return bool(re.search(r"[\d!@#$%^]", value)) or (match["quote"] in ('"', "'") and len(value) >= 12)


_RULES: list[tuple[str, re.Pattern[str], Callable[[re.Match[str]], bool]]] = [
    ("private text", _PRIVATE_SPAN, bool),
    ("private key", _PRIVATE_KEY, bool),
    ("token", _ISSUED, _is_issued),
    ("password", _URL_PASSWORD, _is_remote_password),
    ("token", _AUTHORIZATION, _is_credential),
    ("secret", _ASSIGNED, _is_assigned_secret),
]


def mask(text: str) -> tuple[str, list[str]]:
    """The text with each secret replaced by `[masked]`, and the kind of each."""
    kinds = []
    for kind, pattern, is_secret in _RULES:
        pieces, position = [], 0
        for match in filter(is_secret, pattern.finditer(text)):
            start, end = match.span("value" if "value" in pattern.groupindex else 0)
            pieces += [text[position:start], "[masked]"]
            position = end
            kinds.append(kind)
        text = "".join(pieces) + text[position:]
    return text, kinds
