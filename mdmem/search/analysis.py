"""Text analysis: splitting text into words, and words into terms.

A term is the normalised form under which a word is indexed and looked up: "Running" has the term `run`. These
terms are the same in any text; `languages.py` adds those of a text that is not English.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from Stemmer import Stemmer

from mdmem.core.english import IRREGULAR, STOP_WORDS
from mdmem.core.regex import lazy_regex
from mdmem.core.text import HUMPS

# Scripts written without spaces: kana, Han, Hangul, Thai.
_UNSPACED = r"\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff\u0e01-\u0e5b"
# Combining marks that are part of a word in Cyrillic, Hebrew, Arabic and Indic scripts.
_MARKS = r"\u0483-\u0487\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff"

# These are left for `re` to compile on first use: that is slow, and ASCII text never needs them.
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_WORD = rf"[{_UNSPACED}]+|{_LETTERS}(?:(?:[-./]|::){_LETTERS})*(?:\+\+|#(?!\w))?"  # src/auth.py, std::map, C++, 备份
_UNSPACED_CHARACTER = rf"[{_UNSPACED}]"
_ACCENT = r"[\u0300-\u036f]"  # What NFKD splits off the é of café.

_ASCII_WORD = lazy_regex(r"\w++(?>(?:[-./]|::)\w++)*+(?:\+\+|#(?!\w))?", re.ASCII)  # `_WORD` for ASCII, and faster.
_NON_SPACE = lazy_regex(r"\S+")
_SHORT_NON_SPACE = lazy_regex(r"\S{1,40}")  # For scripts in which a whole paragraph has no space.
_VERSION = lazy_regex(r"\d+(?:\.\d+)+")  # 3.11.7
_NAME_SEPARATOR = lazy_regex(r"[-./:]+")  # src/auth.py, std::map
_HYPHENATED = lazy_regex(r"[a-z-]+")  # e-mail
_PLURAL_ACRONYM = lazy_regex(r"[A-Z]{2,}s")  # PRs

# Letters that NFKD does not take apart.
_UNACCENTED = str.maketrans(
    {"ß": "ss", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"}
)
_LONGEST_TERM = 120
_LONGEST_LANGUAGE_NAME = 4  # Such as C++ or F#, with its signs.
_MOST_VERSION_NUMBERS = 6
_MOST_HUMPS = 8  # A name with more is a hash or an id, whose parts mean nothing.

_stemmer = Stemmer("english", 0)
_stemmer_lock = threading.Lock()

# A stem is the start of its word, but for these endings: hoping is `hope`, retry `retri`, and possibility `possibl`.
_CHANGED_ENDINGS = {"e": ("i", "o", "y"), "i": ("y",), "ie": ("y",), "y": ("i",), "bl": ("bil",), "ble": ("bil",)}
_IRREGULAR_FORMS: dict[str, list[str]] = {}  # By their stem.
for _form, _base_form in IRREGULAR.items():
    _IRREGULAR_FORMS.setdefault(_stemmer.stemWord(_base_form), []).append(_form)


class QueryWord(NamedTuple):
    """A word of a query as it was written, and the terms to look for."""

    text: str
    terms: tuple[str, ...]


def words(text: str) -> list[str]:
    """Splits a text into words. A path or a dotted name is one word.

    Scripts without spaces, such as Chinese, are split into overlapping pairs of characters.
    """
    if text.isascii():
        return _ASCII_WORD.findall(text)
    composed = re.sub(_ACCENT, "", unicodedata.normalize("NFKC", text))  # An accent left over would split its word.
    found = []
    for word in re.findall(_WORD, composed):
        if _is_unspaced(word):
            found += [word[start : start + 2] for start in range(len(word))]
        else:
            found.append(word)
    return found


def may_be_in_a_word(byte: int) -> bool:
    """Whether a byte of UTF-8 can be part of a word. A text may be cut at any other, and has the same words."""
    return byte > 127 or chr(byte).isalnum() or chr(byte) in "_-./:+#"


def unaccented(text: str) -> str:
    """A text without its accents: "café" gives "cafe"."""
    if text.isascii():
        return text
    decomposed = unicodedata.normalize("NFKD", text)
    return unicodedata.normalize("NFC", re.sub(_ACCENT, "", decomposed).translate(_UNACCENTED))


def query_words(text: str) -> list[QueryWord]:
    """Splits a query into words, each with the index terms to look up for it.

    Terms that would match far too much are left out: a search for 15.4 does not look up 15.
    """
    found = []
    for previous, word in pairwise(["", *words(text)]):
        terms = terms_of(word)
        if _is_unspaced(word):
            # Only the pairs of a longer run are looked for, and not its single characters.
            ends_a_run = len(word) == 1 and previous[1:] == word
            terms = () if ends_a_run else terms[:1]
        elif "." in word:  # 15 finds 15.4, but 15.4 must not find every 15.
            terms = tuple(term for term in terms if not term.isdigit())
        found.append(QueryWord(word, terms))
    return found


def word_spans(text: str) -> Iterator[tuple[int, int]]:
    """The start and end offsets in a text of each word that `words` finds. Approximate unless the text is ASCII."""
    if text.isascii():
        for word in _ASCII_WORD.finditer(text):
            yield word.span()
        return
    # Normalising shifts the characters, so each word is given the span of the small piece of text that holds it.
    piece_pattern = _SHORT_NON_SPACE if re.search(_UNSPACED_CHARACTER, text) else _NON_SPACE
    for piece in piece_pattern.finditer(text):
        for _ in words(piece.group()):
            yield piece.span()


@lru_cache(maxsize=20_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The terms (normalised forms) under which a word is indexed: the whole word's, then those of its parts.

    So `os.path.join` is found by its whole name and by `join`. A stop word, such as "the", has none.
    """
    return uncached_terms_of(word)


def uncached_terms_of(word: str) -> tuple[str, ...]:
    """`terms_of` for a caller that asks about each word once, and would only flood the cache."""
    word = unaccented(word)
    if word.isascii() and word.isalpha() and word[1:].islower():
        if word.lower() in STOP_WORDS:
            return ()
        return (_stem(word.lower()[:_LONGEST_TERM]),)
    if _is_unspaced(word):
        return tuple(dict.fromkeys([word, word[0]]))
    if word.endswith(("++", "#")):
        if word[0].isalpha() and len(word) <= _LONGEST_LANGUAGE_NAME:
            return (word.lower(),)
        return terms_of(word.rstrip("+#"))
    return tuple(dict.fromkeys(term[:_LONGEST_TERM] for term in _compound_terms(word)))


def stems(plain_words: list[str]) -> list[str]:
    """The stem of each lower-case English word."""
    with _stemmer_lock:
        stemmed: list[str] = _stemmer.stemWords(plain_words)
    return stemmed


def bare(some_words: Iterable[str]) -> str:
    """A line for each word, without what its terms may lack: accents, case, hyphens and underscores."""
    # Accents go twice, since æ has a plain form and Æ has none.
    lines = (word.lower() if word.isascii() else unaccented(unaccented(word).casefold()) for word in some_words)
    return "\n".join(lines).replace("-", "").replace("_", "")


def traces_of(term: str) -> list[str]:
    """Some strings, of which every word with this term has one, once it is `bare`. Other words may have them too."""
    term = bare([term])
    traces = [term, *_IRREGULAR_FORMS.get(term, [])]
    for ending, written_endings in _CHANGED_ENDINGS.items():
        if term.endswith(ending):
            traces += [term.removesuffix(ending) + written for written in written_endings]
    return traces


def _is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(re.match(_UNSPACED_CHARACTER, word))


def _compound_terms(word: str) -> list[str]:
    """The terms of a word that may join several names and versions, such as `lib/python3.11/os.py`."""
    terms = []
    without_versions = _VERSION.sub(".", word)
    names = [name for name in _NAME_SEPARATOR.split(without_versions) if name not in ("", "v")]
    if len(names) > 1:
        whole = word.lower()
        if _HYPHENATED.fullmatch(whole):  # `e-mail` is found by `email`.
            terms.append(_stem(whole.replace("-", "")))
        else:
            terms.append(whole)
        terms += [step for step in whole.split("/")[1:] if "." in step]  # `src/auth.py` is found by `auth.py`.
    for version in _VERSION.findall(word):  # 3.11.2 is found by 3.11, but not by 11.
        numbers = version.split(".")[:_MOST_VERSION_NUMBERS]
        terms += [".".join(numbers[:length]) for length in range(len(numbers), 0, -1)]
    for name in names:
        terms += _name_terms(name)
    return terms


@lru_cache(maxsize=20_000)  # Paths have the same names again and again.
def _name_terms(name: str) -> list[str]:
    """The terms of one identifier. `getUserById` and `get_user_by_id` give the same."""
    whole = name.replace("_", "").lower()
    if whole in STOP_WORDS:
        is_acronym = len(name) > 1 and name.isupper()  # CAN, IT, US
        return [whole] if is_acronym else []
    if _PLURAL_ACRONYM.fullmatch(name):
        return [_stem(whole[:-1]), _stem(whole)]
    parts = HUMPS.findall(name) if name.isascii() else name.split("_")
    if len(parts) > _MOST_HUMPS and "_" not in name:
        parts = []
    without_number = whole.rstrip("0123456789")  # OAuth2 is found by `oauth`.
    pieces = [piece.lower() for piece in [without_number, *parts] if len(piece) > 1]
    return [_stem(piece) for piece in [whole, *pieces] if piece and piece not in STOP_WORDS]


def _stem(word: str) -> str:
    if not (word.isascii() and word.isalpha()):
        return word
    with _stemmer_lock:
        stemmed: str = _stemmer.stemWord(IRREGULAR.get(word, word))
    return stemmed
