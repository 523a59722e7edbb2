"""Keys and tokens that are known by their format, wherever they stand."""

import re
from collections.abc import Iterator

from mdmem.syntax.secrets.spans import Secret

# The pattern of what follows a prefix, and the prefixes that have it. Most are formats that gitleaks lists.
_FORMATS = {
    r"[A-Z0-9]{16}(?!\w)": "AKIA ASIA ABIA ACCA",
    r"[A-Z0-9]{26}(?!\w)": "API-",
    r"[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}": "A3-",
    r"[0-9a-f]{32,}+(?:-\w+)?": "dapi pul- PMAK- xkeysib- xsmtpsib- rubygems_ shippo_live_ shippo_test_",
    r"[0-9a-f]{32}(?!\w)": "SK key-",
    r"[0-9a-f]{24}-[0-9a-f]{100,}": "v1.0-",
    r"[A-Za-z0-9]{12,20}(?!\w)": "LTAI",
    r"[A-Za-z0-9]{14}\.[0-9a-f]{64}": "pat",
    r"[A-Za-z0-9]{16,}": "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ sm_aat_ sm_pat_ sm_sat_",
    r"[A-Za-z0-9]{28,}": (
        "npm_ hf_ api_org_ gsk_ r8_ pplx- ntn_ secret_ lin_api_ lin_oauth_ pnu_ rdme_ ico- p8e- CLOJARS_ AKCp AKID "
        "shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ sntryu_ EZAK EZTK nfp_ rnd_ phx_ napi_ csk- sk_ "
        "AGE-SECRET-KEY- AGE-SECRET-KEY-PQ-"
    ),
    r"\w{28,}": "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ sbp_ sgp_ glsa_ lsv2_ pcsk_ bkua_ CCIPAT_ wandb_v1_",
    r"[A-Za-z0-9]{8}_[A-Za-z0-9]{24}(?!\w)": "re_",
    r"[\w-]{18,}+(?:\.[0-9a-z]{2}\.?[0-9a-z]{7}\b)?": (
        "glpat- glrt- glrtr- gldt- glcbt- glffct- glft- glimt- glagent- gloas- glptt- glsoat- GR1348941"
    ),
    r"[\w-]{18,}+=*": (
        "sk- xai- tskey- dckr_pat_ dckr_oat_ xoxa- xoxb- xoxc- xoxe- xoxo- xoxp- xoxr- xoxs- xoxe.xoxb- xoxe.xoxp- "
        "xapp- pypi-AgE AIza GOCSPX- hvs. hvb. hvr. HRKU- fo1_ fio-u- tk-us- sq0atp- sq0csp- sha256~ sb_secret_ "
        "figd_ nvapi- tvly- NRAK- FLWSECK- FLWSECK_TEST- duffel_live_ duffel_test_ s-s4t2ud- s-s4t2af- ATATT ATCTT"
    ),
    r"[\w.-]{30,}[\w-]": "ya29. 1//0 dp.pt. dp.st. dp.sa. dp.ct. dt0c01. pscale_tkn_ pscale_pw_ pscale_oauth_",
    r"[\w+/]{28,}+=*": "whsec_ glc_ sntrys_ ops_eyJ eyJrIjoi fm1a_ fm1r_ fm2_ ABSK bedrock-api-key-",
    r"[A-Za-z0-9]{90,}+(?![+/=])": "EAA",
    r"[\w-]{16,}+\.[\w-]{16,}": "SG.",
    r"[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}": "eyJ",
}
_BODY_BY_PREFIX = {prefix: body for body, prefixes in _FORMATS.items() for prefix in prefixes.split()}

# Formats with their mark in the middle, by that mark.
_INNER_MARKS = {
    ":AA": r"(?<!\d)\d{8,10}:AA[\w-]{30,}",  # A Telegram bot
    ".atlasv1.": r"\b[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{50,}",  # Terraform Cloud
    "Q~": r"(?<![\w~.-])[\w~.-]{3}\dQ~[\w~.-]{31,34}",  # Microsoft Entra
}

# project1-key-for-tests
_LOWER_CASE_NAME = r"[a-z]{1,12}\d?(?:[_-][a-z]{1,12}\d?){2,}"

_BREAK = r"(?>[\s>]|\\[rn])++"  # Also in a JSON string or a Markdown quote.
_PRIVATE_KEY = (
    rf"-----BEGIN [A-Z0-9 ]{{0,24}}PRIVATE KEY(?: BLOCK)?-----{_BREAK}"
    rf"(?:[\w-]{{1,30}}: [^\n\\]{{0,200}}+{_BREAK}){{0,4}}"
    rf"[A-Za-z0-9+/=]{{16,}}+(?>{_BREAK}[A-Za-z0-9+/=]{{16,}}+)*+"
    r"(?:[\s>A-Za-z0-9+/=\\]{0,60}-----END [A-Z0-9 ]{0,40}-----)?"
)


def find(text: str) -> Iterator[Secret]:
    """The private keys and issued tokens in a text."""
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text):
            yield Secret(*match.span(), "private key")
    for pattern in _possible_patterns(text):
        for match in re.finditer(pattern, text, re.ASCII):
            if _is_real(match):
                yield Secret(*match.span(), "token")


def _is_real(token: re.Match[str]) -> bool:
    """Whether the token is neither a sample nor a name such as `npm_package_devDependencies`."""
    from mdmem.syntax.secrets import randomness, shapes  # Slow to import, and most texts have no match.

    body = randomness.without_long_numbers(token["body"])
    is_lower_case_name = re.fullmatch(_LOWER_CASE_NAME, body)
    return not (shapes.is_sample(token[0]) or is_lower_case_name or randomness.reads_as_words(body))


def _possible_patterns(text: str) -> Iterator[str]:
    """The pattern of each format whose prefix or mark is in the text."""
    for prefix, body in _BODY_BY_PREFIX.items():
        if prefix in text:
            # The prefix comes first, so that the engine skips straight to it. It may follow an escaped line end.
            literal = re.escape(prefix)
            yield rf"{literal}(?:(?<![\w-]{literal})|(?<=\\n{literal}))(?P<body>{body})"
    for mark, pattern in _INNER_MARKS.items():
        if mark in text:
            yield f"(?P<body>{pattern})"
