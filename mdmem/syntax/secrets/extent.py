"""Finding where a possible secret starts and ends in a text.

This is hard because a password may hold any punctuation, and so may the text around it.
"""

import re
from typing import NamedTuple

from mdmem.syntax.secrets.spans import line_before

_CLOSING_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’", "„": "“", "«": "»", "「": "」"}
_OPENING_BRACKETS = {")": "(", "]": "[", "}": "{"}

# Up to a space, typographic punctuation, or a script that is written without spaces: Thai, Chinese, Japanese, Korean.
_WORD_CHARACTER = r"[!-~¡-ª¬-º¼-\u0dff\u1e00-\u1fff…]"
_LONG_WORD = _WORD_CHARACTER + "{4}"
_LONGEST_QUOTED = 4000
# Where the next thing starts: `;User Id=`, `&scope=`, `,"port":`, `</password>`, `<br>`, a link's target,
# or an escaped line end.
_NEXT = (
    r"""[;,&]["']?(?:[A-Z]?[a-z_]{3,20}+(?:[A-Z][a-z]{1,20}+){0,3}|[A-Z_]{3,30}+)(?: [A-Za-z]{2,10})?["']?[=:]"""
    r"|</[A-Za-z][\w:-]{1,30}>|<br ?/?>|\]\((?:http|#|\.{0,2}/)|\\n(?=[A-Z_]{3,30}=|[\"']?(?:\s|$))"
)
# What follows a quote inside a password, and seldom one that closes a string.
_MORE_PASSWORD = r"[A-Za-z0-9#$%(=@\[^{~]"
_STRING_PREFIX = r"""[bfru]["']"""  # b"bytes"
# ?token= or &token= in an address, and what ends its value
_PARAMETER_NAME = r"(?:[?&]|&amp;|&#x26;)[\w.-]{1,40}=$"
_NEXT_PARAMETER = r"""[&#"'<>)]"""
# Quotations that are closed, and apostrophes.
_QUOTE_PAIRS = r"""(?x) "[^"]*" | `[^`]*` | (?<!\w)'[^']*' | (?<=\w)' """


class Value(NamedTuple):
    """A value and its place, both without the quotes around it."""

    text: str
    start: int
    end: int
    quote: str = ""


def could_start_at(text: str, start: int) -> bool:
    """Whether a quote starts here, or a word that is long enough to be a secret."""
    return text[start : start + 1] in _CLOSING_QUOTES or bool(re.compile(_LONG_WORD).match(text, start))


def value_at(text: str, start: int) -> Value:
    """The value that starts here, less its quotes and the punctuation of the sentence or code around it."""
    before = line_before(text, start)
    open_quotes = set(re.sub(_QUOTE_PAIRS, "", before)).intersection("\"'`")
    if text[start : start + 1] not in open_quotes:
        quoted = _quoted(text, start)
        if quoted:
            return quoted
    word = _bare_word(text, start, before, open_quotes)
    return Value(word, start, start + len(word))


def _quoted(text: str, start: int) -> Value | None:
    """The value between the quote that starts here and its partner on the same line, if there are such quotes."""
    if re.compile(_STRING_PREFIX).match(text, start):
        start += 1
    if text.startswith('\\"', start):  # JSON within a string
        opening = closing = '\\"'
    elif text.startswith("``", start):  # Code in reStructuredText
        opening = closing = "``"
    else:
        opening = text[start : start + 1]
        closing = _CLOSING_QUOTES.get(opening, "")
    if not closing:
        return None
    first = start + len(opening)
    end = text.find(closing, first, first + _LONGEST_QUOTED)
    if end < 0 or text.find("\n", first, end) >= 0:
        return None
    # A quote that is escaped, doubled or has a letter after it is part of the value, if another one closes it.
    quote = re.escape(closing)
    character = rf"{quote}{quote}|{quote}(?=[A-Za-z0-9])|(?!{quote})(?:\\.|.)"
    longer = re.compile(rf"((?>{character}){{0,128}}+){quote}").match(text, first)
    if longer:
        end = longer.end(1)
    # An unquoted password can start with a quote. Then more of it follows the second one.
    if re.compile(_MORE_PASSWORD).match(text, end + len(closing)):
        return None
    if opening == "«" and text[first] == text[end - 1] == " " and first + 1 < end:  # As French sets them.
        first += 1
        end -= 1
    return Value(text[first:end], first, end, closing)


def _bare_word(text: str, start: int, before: str, open_quotes: set[str]) -> str:
    """The unquoted value that starts here. It also ends at a quote that was opened earlier on its line."""
    stops = [_NEXT, *(rf"(?<!\\)\\?{quote}(?![A-Za-z0-9])" for quote in sorted(open_quotes))]
    if re.search(_PARAMETER_NAME, before[-50:]):
        stops.append(_NEXT_PARAMETER)
    match = re.compile(rf"(?>(?!{'|'.join(stops)}){_WORD_CHARACTER})*+").match(text, start)
    word = match[0] if match else ""
    end = start + len(word)
    is_whole_line = text[end : end + 1] in ("", "\r", "\n") and len(before.split()) <= 2
    is_before_other_script = not text[end : end + 1].isascii()
    if (is_whole_line or is_before_other_script) and _has_many_symbols(word):
        return word
    return _without_trailing_punctuation(word, before)


def _has_many_symbols(word: str) -> bool:
    """Whether the word has several symbols, so that a last full stop or comma is likely to be one more."""
    return len(set(re.findall(r"[^\w./+=-]", word[:-1]))) >= 2


def _without_trailing_punctuation(word: str, before: str) -> str:
    if word.endswith((".", ",", ";", ":")) and not word.endswith("..."):
        word = word[:-1]
    for _ in range(3):
        opening = _OPENING_BRACKETS.get(word[-1:])
        if opening and before.count(opening) > before.count(word[-1]):
            word = word[:-1]
    if "**" in before:
        word = word.removesuffix("**")
    return word
