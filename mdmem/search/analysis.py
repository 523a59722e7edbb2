"""From text to search terms. Memories and queries go through the same rules."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from mdmem.search.engine import stem

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does doing for from had has have
    having he her hers him his how i if in into is it its just me might my of on or our ours s shall she should so
    some such t than that the their theirs them then there these they this those to us very was we were what when
    where which while who whom whose why will with would you your yours d ll m re ve""".split()  # noqa: SIM905
)

# Scripts written without spaces: kana, Han, Hangul, Thai.
_UNSPACED = r"\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff\u0e01-\u0e5b"
_MARKS = r"\u0483-\u0487\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_LETTERS = rf"(?:[^\W{_UNSPACED}]|[{_MARKS}])+"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTERS}(?:(?:[-./]|::){_LETTERS})*(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"\w+(?:(?:[-./]|::)\w+)*(?:\+\+|#(?!\w))?", re.ASCII)  # The same, and faster.
_IS_UNSPACED = re.compile(rf"[{_UNSPACED}]").match
_VERSION = re.compile(r"\d+(?:\.\d+)+")
_HUMPS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LONGEST = 120


def words(text: str) -> list[str]:
    """The text's words as written. A path, a dotted name or a run of CJK is one word."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    plain = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return _WORD.findall(unicodedata.normalize("NFC", plain))


def terms(text: str, *, keep_stop_words: bool = False) -> list[str]:
    found = words(text)
    kept = [word.lower() for word in found if word.lower() in STOP_WORDS] if keep_stop_words else []
    return [term for word in found for term in terms_of(word)] + kept


def query_terms(query: str) -> list[str]:
    """Stop words count only in a query that has nothing else."""
    found = []
    for word in words(query):
        # A lone character of a longer run would match far too much.
        pairs_only = len(word) > 1 and _IS_UNSPACED(word)
        found += [term for term in terms_of(word) if len(term) > 1 or not pairs_only]
    return list(dict.fromkeys(found or terms(query, keep_stop_words=True)))


@lru_cache(maxsize=50_000)
def terms_of(word: str) -> tuple[str, ...]:
    """The word itself and its parts: `os.path.join` is found by its whole name and by `join`."""
    if _IS_UNSPACED(word):
        return (*word, *map("".join, pairwise(word)))
    if word.endswith(("++", "#")):
        return (word.lower(),) if word[0].isalpha() and len(word) <= 4 else terms_of(word.rstrip("+#"))
    found: list[str] = []
    for version in _VERSION.findall(word):  # 3.11.2 is found by 3.11, but not by 11.
        numbers = version.split(".")[:6]
        found += (".".join(numbers[:length]) for length in range(1, len(numbers) + 1))
    names = [name for name in re.split(r"[-./:]+", _VERSION.sub(".", word)) if name not in ("", "v")]
    if len(names) > 1:
        whole = word.lower()
        # `e-mail` meets `email`, and `src/auth.py` meets `auth.py`.
        found += [_stem(whole.replace("-", ""))] if re.fullmatch(r"[a-z-]+", whole) else [whole]
        found += [leaf for leaf in whole.split("/")[1:] if "." in leaf]
    for name in names:
        found += _name_terms(name)
    return tuple(dict.fromkeys(term[:_LONGEST] for term in found))


def _name_terms(name: str) -> list[str]:
    """`getUserById` and `get_user_by_id` give the same terms."""
    parts = _HUMPS.findall(name) if name.isascii() else name.split("_")
    whole = name.replace("_", "").lower()
    if len(parts) > 8 and "_" not in name:  # A hash or an id, whose parts mean nothing.
        parts = []
    if whole in STOP_WORDS and len(name) > 1 and name.isupper():
        return [whole]  # CAN, IT, US
    pieces = [whole, whole.rstrip("0123456789"), *(part.lower() for part in parts if len(part) > 1)]
    return [
        _stem(piece) for piece in pieces if (len(piece) > 1 or piece == whole) and piece and piece not in STOP_WORDS
    ]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return stem(word) if word.isascii() and word.isalpha() else word
