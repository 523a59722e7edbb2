"""A query as weighted terms, phrases and a period."""

import re
import string
from dataclasses import dataclass, field
from datetime import date

from mdmem.search import analysis, periods
from mdmem.search.corpus import Corpus
from mdmem.search.periods import Period

_TIME_WEIGHT = 0.3  # "March" in "in March" is mostly about when a memory was written, not what it says.
_GUESS_WEIGHT = 0.6
_SHORTEST_TYPO = 5  # Shorter words are one slip from too many others.
_MOST_TYPOS = 8
_PHRASE = re.compile(r'["“]([^"”]+)["”]')

Phrase = list[tuple[int, str]]  # Each term, with its distance from the first word.


@dataclass
class Query:
    text: str
    period: Period | None
    weights: dict[str, float] = field(default_factory=dict)
    sequence: list[str] = field(default_factory=list)  # Each word's own term, in order.
    names: set[str] = field(default_factory=set)  # Terms written as a proper name or an identifier.
    guesses: set[str] = field(default_factory=set)
    phrases: dict[str, Phrase] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    corrected: dict[str, str] = field(default_factory=dict)

    @property
    def is_only_about_time(self) -> bool:
        return self.period is not None and all(weight == _TIME_WEIGHT for weight in self.weights.values())


def parse(text: str, corpus: Corpus) -> Query:
    query = Query(text, periods.named_in(text, date.today()))
    timely = set(analysis.words(query.period.words)) if query.period else set()
    for place, (word, terms) in enumerate(_analysed(text)):
        weight = _TIME_WEIGHT if word in timely else 1.0
        if terms and place and not word.islower() and word not in timely:
            query.names.add(terms[0])
        query.weights |= {term: max(weight, query.weights.get(term, 0)) for term in terms}
        if terms and word not in timely and not any(len(corpus.postings(term).holders) for term in terms):
            terms = _mend(word, terms, query, corpus)
        query.sequence += terms[:1]
    for quoted in _PHRASE.findall(text):
        if phrase := [(place, terms[0]) for place, (_, terms) in enumerate(_analysed(quoted)) if terms]:
            query.phrases[quoted] = phrase
    return query


def _analysed(text: str) -> list[tuple[str, tuple[str, ...]]]:
    found = []
    for before, word in zip(["", *(words := analysis.words(text))], words, strict=False):
        terms = analysis.terms_of(word)
        if analysis.is_unspaced(word):  # A lone character of a longer run would match far too much.
            terms = () if len(word) == 1 and before[1:] == word else terms[:1]
        found.append((word, terms))
    return found


def _mend(word: str, terms: tuple[str, ...], query: Query, corpus: Corpus) -> tuple[str, ...]:
    """For a word that no memory has: the commonest word one slip away, if there is one."""
    is_plain = word.isascii() and word.isalpha() and _SHORTEST_TYPO <= len(word) <= 30
    slips = _slips(word.lower()) if is_plain and len(query.unmatched) + len(query.corrected) < _MOST_TYPOS else []
    spellings = dict(zip(reversed(analysis.stems(slips)), reversed(slips), strict=True))
    known = sorted(term for term in corpus.has(spellings) if len(corpus.postings(term).holders))
    if not known:
        query.unmatched += [word] if word not in query.unmatched else []
        return terms
    guess = min(known, key=lambda term: corpus.postings(term).rarity)
    query.corrected[word] = spellings[guess]
    if guess not in query.weights:
        query.weights[guess] = _GUESS_WEIGHT
        query.guesses.add(guess)
    return (guess,)


def _slips(word: str) -> list[str]:
    """The first letter stays: it is rarely mistyped, and changing it turns many real words into others."""
    cuts = [(word[:at], word[at:]) for at in range(1, len(word) + 1)]
    swapped = [start + end[1] + end[0] + end[2:] for start, end in cuts if len(end) > 1]
    shorter = [start + end[1:] for start, end in cuts if end]
    others = [
        start + letter + end[skip:] for start, end in cuts for skip in (0, 1) for letter in string.ascii_lowercase
    ]
    return swapped + shorter + others
