"""Separates a sentence's prose from the code that it quotes, so that a name like `removed` is not read as English."""

import re

from mdmem.core.regex import lazy_regex

# Chinese, Japanese and Thai put no space between words, and Korean none before a particle.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f"

_CODE_SPAN = lazy_regex(r"`[^`]{0,300}`")
# src/old.py, not_found, https://example.com/never. Emphasis, as in _never_, and "e.g." are not code.
_BARE_CODE = lazy_regex(r"(?<![\w/.-])(?!e\.g\.|i\.e\.)[A-Za-z0-9-]++(?>(?:[._]|:?/++)[A-Za-z0-9-]++)++", re.ASCII)
_PAIR_OF_WORDS = lazy_regex(r"[A-Za-z]+/[A-Za-z]+")  # removed/renamed
_NUMBER = lazy_regex(r"v?[\d.x_/-]+")  # 3_600, v1.2


def masked(text: str) -> str:
    """The text on one line, with each piece of code as `xxx` in backticks. Every position stays as it was."""
    plain = _CODE_SPAN.sub(_mask, text).replace("’", "'").replace("\n", " ")
    return _BARE_CODE.sub(_mask_bare_code, plain)


def _mask(code: re.Match[str]) -> str:
    return "`" + "x" * (len(code[0]) - 2) + "`"


def _mask_bare_code(code: re.Match[str]) -> str:
    if _PAIR_OF_WORDS.fullmatch(code[0]) or _NUMBER.fullmatch(code[0]):
        return code[0]
    return _mask(code)


def any_of(words: str) -> str:
    """A pattern for any of some words or phrases, which are given with a comma and a space between them."""
    choices = [" ".join(choice.split()) for choice in re.split(r",\s", words)]
    return "(?:" + "|".join(choices) + ")"
