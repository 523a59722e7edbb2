"""Texts as one array of their words' ids, in which a term is found without an inverted index.

Working out the terms of every word and writing their postings is most of the cost of indexing. Here a word's terms are
worked out only when a search is for a term that it may have.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdmem.search import analysis, languages
from mdmem.search.arrays import Integers, joined_ranges
from mdmem.search.documents import BODY, POSITION_BITS
from mdmem.search.languages import LANGUAGES, Language

_END_OF_TEXT = b"\xff"  # No UTF-8 has this byte.
_GAPS_TO_SPACES = bytes(byte if analysis.may_be_in_a_word(byte) else ord(" ") for byte in range(256))
_WINDOW = 8  # The bytes of a trace that are compared, as one integer.
_MOST_TERMS_KEPT = 50_000
# Working on all the texts or chunks at once would take ten times their memory.
_TEXTS_AT_ONCE = 500
_CHUNKS_AT_ONCE = 100_000
_TAGS = frozenset(language.tag for language in LANGUAGES)


class Packed(NamedTuple):
    """A `WordStream` in types that a cache file can hold."""

    words: str  # A line for each word, whose number is its id. Few words have several.
    bare_words: bytes  # The same lines after `analysis.bare`, in UTF-8.
    stream: bytes  # The id of every word of every text, as 32-bit integers.
    lengths: bytes  # Of each text, in words, as 64-bit integers.
    texts_by_tag: dict[str, list[int]]  # The texts that are in each language other than English.
    words_by_stem: dict[str, list[int]]  # The words of those texts, by their tagged stems.


class WordStream:
    """The words of some texts, which are numbered from 0. It finds a term just where an `InvertedBatch` would."""

    def __init__(self, packed: Packed) -> None:
        self.packed = packed
        self.lengths: Integers = np.frombuffer(packed.lengths, dtype=np.int64)
        self._stream = np.frombuffer(packed.stream, dtype=np.int32)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._words = packed.words.split("\n")
        self._is_analysed = np.zeros(len(self._words), dtype=np.bool_)
        self._words_by_term: dict[str, list[int]] = defaultdict(list)  # Of the analysed words.
        self._sought: set[str] = set()  # The terms whose words have all been analysed.
        self._places_by_tag: dict[str, Integers] = {}

    def has(self, terms: Set[str]) -> Set[str]:
        """Those of the terms that occur in these texts."""
        tagged = {term for term in terms if _tag_of(term)}
        self._analyse_words_for(terms - tagged - self._sought)
        known = (self._words_by_term, self.packed.words_by_stem, self.packed.texts_by_tag)
        return {term for term in terms if any(term in table for table in known)}

    def occurrences(self, term: str) -> Integers:
        """Every place where a term occurs, ascending, each as one integer of text number and position."""
        has_term = np.zeros(len(self._words), dtype=np.bool_)
        if tag := _tag_of(term):
            has_term[self.packed.words_by_stem.get(term, [])] = True
            places = self._places_in(tag)
            places = places[has_term.take(self._stream.take(places))]
        else:
            self._analyse_words_for({term} - self._sought)
            has_term[self._words_by_term.get(term, [])] = True
            places = np.flatnonzero(has_term.take(self._stream))
        numbers = self._starts.searchsorted(places, side="right") - 1
        positions = places - self._starts[numbers]
        occurrences: Integers = (numbers << POSITION_BITS) + BODY.start + positions
        return occurrences.compress(positions < BODY.most_words)

    def _places_in(self, tag: str) -> Integers:
        """Where in the stream the words of the texts in one language are."""
        if tag not in self._places_by_tag:
            numbers = self.packed.texts_by_tag.get(tag, [])
            self._places_by_tag[tag] = joined_ranges(self._starts[numbers], self.lengths[numbers])
        return self._places_by_tag[tag]

    def _analyse_words_for(self, terms: Set[str]) -> None:
        """Works out the terms of each word that may have one of these."""
        if not terms:
            return
        ids = self._words_with(trace for term in terms for trace in analysis.traces_of(term))
        ids = ids[~self._is_analysed[ids]]
        self._is_analysed[ids] = True
        for word_id in ids.tolist():
            for term in analysis.uncached_terms_of(self._words[word_id]):
                self._words_by_term[term].append(word_id)
        if len(self._sought) > _MOST_TERMS_KEPT:
            self._sought.clear()
        self._sought |= terms

    def _words_with(self, traces: Iterable[str]) -> Integers:
        """The ids of the words that have the start of some trace. A typo has hundreds, so they are sought together."""
        wanted: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))  # By first byte and size.
        for trace in traces:
            start = trace.encode()[:_WINDOW] or b"\n"
            wanted[start[0]][len(start)].append(int.from_bytes(start, "little"))
        letters = np.frombuffer(self.packed.bare_words, dtype=np.uint8)
        is_found = np.zeros(len(self._words), dtype=np.bool_)
        for first_byte, by_size in wanted.items():
            offsets = np.flatnonzero(letters == first_byte)
            windows = self._windows[offsets]
            for size, starts in by_size.items():
                matches = np.isin(windows & np.uint64(256**size - 1), np.array(starts, dtype=np.uint64), kind="sort")
                is_found[self._line_ends.searchsorted(offsets[matches])] = True
        return np.flatnonzero(is_found)

    @cached_property
    def _windows(self) -> NDArray[np.uint64]:
        """For each offset in the bare words, the bytes from there on."""
        data = self.packed.bare_words
        return np.ndarray(len(data), dtype="<u8", buffer=data + bytes(_WINDOW), strides=(1,))

    @cached_property
    def _line_ends(self) -> Integers:
        return np.flatnonzero(np.frombuffer(self.packed.bare_words, dtype=np.uint8) == ord("\n"))


class Reader:
    """Makes a `WordStream` of the texts that it is given.

    They are cut into chunks where no word can be, which is quick. Each different chunk is split into words only once.
    """

    def __init__(self) -> None:
        self._chunk_ids: dict[bytes, int] = defaultdict(count(1).__next__, {_END_OF_TEXT: 0})
        self._chunks = array("i")

    def add(self, texts: Sequence[str]) -> None:
        """Reads some more texts."""
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            data = (b" " + _END_OF_TEXT + b" ").join([*map(str.encode, texts[start : start + _TEXTS_AT_ONCE]), b""])
            self._chunks.fromlist(list(map(self._chunk_ids.__getitem__, data.translate(_GAPS_TO_SPACES).split())))

    def finished(self) -> WordStream:
        """The words of all the texts."""
        words: list[str] = []
        bounds = [0]  # Chunk n has the words from bound n up to the next.
        for chunk in b"\n".join(self._chunk_ids).decode(errors="ignore").split("\n"):
            words += analysis.words(chunk)
            bounds.append(len(words))
        stream, lengths = _spelled_out(np.frombuffer(self._chunks, dtype=np.int32), np.array(bounds))

        bare_words = analysis.bare(words)
        foreign = _foreign_terms(words, stream, lengths)
        return WordStream(Packed("\n".join(words), bare_words.encode(), stream.tobytes(), lengths.tobytes(), *foreign))


def _spelled_out(chunks: NDArray[np.int32], bounds: Integers) -> tuple[NDArray[np.int32], Integers]:
    """The ids of the words in a run of chunks, and the length in words of each text."""
    sizes = np.diff(bounds)
    pieces = [np.zeros(0, dtype=np.int32)]
    ends = [np.zeros(1, dtype=np.int64)]
    total = 0
    for start in range(0, len(chunks), _CHUNKS_AT_ONCE):
        some = chunks[start : start + _CHUNKS_AT_ONCE]
        pieces.append(joined_ranges(bounds[some], sizes[some]).astype(np.int32))
        ends.append(total + np.cumsum(sizes[some])[some == 0])
        total += len(pieces[-1])
    all_ends: Integers = np.concatenate(ends)
    return np.concatenate(pieces), all_ends[1:] - all_ends[:-1]


def _foreign_terms(
    words: list[str], stream: NDArray[np.int32], lengths: Integers
) -> tuple[dict[str, list[int]], dict[str, list[int]]]:
    """The `texts_by_tag` and `words_by_stem` of a `Packed`. Only texts that may not be English are looked at."""
    ends = np.cumsum(lengths)
    lower_words = list(map(str.lower, words))

    def counted(test: Callable[[str], bool]) -> Integers:
        """How many words of each text pass a test."""
        places = np.flatnonzero(np.fromiter(map(test, lower_words), dtype=np.bool_).take(stream))
        return np.diff(places.searchsorted(ends), prepend=0)

    signs = counted(languages.ENGLISH_SIGNS.__contains__)
    is_doubtful = signs < np.maximum(languages.ENGLISH_SHARE * lengths, languages.FEWEST_ENGLISH_SIGNS)
    if is_doubtful.any():  # The lists of other languages' words are slow to load.
        is_doubtful &= counted(languages.telling_words().__contains__) > 0
    is_doubtful |= counted(lambda word: not word.isascii()) > 0

    texts_by_tag = defaultdict(list)
    ids_by_language: dict[Language, set[int]] = defaultdict(set)
    for number in np.flatnonzero(is_doubtful).tolist():
        ids = stream[ends[number] - lengths[number] : ends[number]].tolist()
        for language in languages.of_text([words[word_id] for word_id in ids]):
            texts_by_tag[language.tag].append(number)
            ids_by_language[language].update(ids)

    words_by_stem = defaultdict(list)
    for language, word_ids in ids_by_language.items():
        for word_id in word_ids:
            for term in set(languages.terms_of(words[word_id], (language,))) - _TAGS:
                words_by_stem[term].append(word_id)
    return dict(texts_by_tag), dict(words_by_stem)


def _tag_of(term: str) -> str:
    """The `es:` of `es:migracion`. Empty for a term of any language, such as `fs::read`."""
    return term[:3] if term[:3] in _TAGS and not term.startswith(":", 3) else ""
