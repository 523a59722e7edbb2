"""How well a memory's best passage fits a query: many of its terms, close together, and in its order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdmem.search.blocks import LABELS, POSITION, SHIFT, TEXT, Floats, Integers, run_starts
from mdmem.search.corpus import Corpus
from mdmem.search.query import Query

_CLAUSE, _PASSAGE, _NEIGHBOUR = 8, 50, 4  # Windows, in words.
_K1 = 0.7  # Lower than for whole memories: in a passage, another term is worth much more than a repeat.
_TITLE_COUNT = 1.5  # The title is read as part of every passage.
_MOST_TERMS = 32


class Closeness(NamedTuple):
    """For each memory. The scores are sums of term weights; `start` is the word at which the best passage begins."""

    clause: Floats
    passage: Floats
    pairs: Floats
    title: Floats
    covered: Floats
    start: Integers


def measure(corpus: Corpus, query: Query, weights: dict[str, float], numbers: Integers) -> Closeness:
    """`numbers` must be ascending."""
    terms = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_TERMS]
    weight, size = np.array([weights[term] for term in terms]), len(terms)
    chosen = np.zeros(len(corpus.records), dtype=np.bool_)
    chosen[numbers] = True
    # Each memory also gets an occurrence of no term where its text starts, so that all have a window.
    found = [(every := corpus.postings(term).occurrences)[chosen[every >> SHIFT]] for term in terms]
    found.append((numbers << SHIFT) + TEXT)
    at = np.concatenate(found)
    order = at.argsort(kind="stable")
    at, term = at[order], np.repeat(np.arange(size + 1), [len(each) for each in found])[order]
    firsts, memory, position = run_starts(at >> SHIFT), numbers.searchsorted(at >> SHIFT), at & POSITION

    running = np.zeros((len(at) + 1, size + 1), dtype=np.float32)
    running[np.arange(1, len(at) + 1), term] = 1
    running = running.cumsum(axis=0)[:, :size]
    in_title = running[at.searchsorted((numbers << SHIFT) + LABELS)] - running[firsts]
    in_heading = running[at.searchsorted((numbers << SHIFT) + TEXT)] - running[firsts]
    before = running[at.searchsorted(at)] - _TITLE_COUNT * in_heading[memory]

    def windows(width: int) -> tuple[Floats, Floats]:
        counts = running[at.searchsorted(at + width)] - before
        return ((counts / (counts + _K1)) @ weight) * (position >= TEXT) * (_K1 + 1), counts

    passages, counts = windows(_PASSAGE)
    best = np.maximum.reduceat(passages, firsts)
    # Of equally good windows, the one that starts latest: on a match, rather than at the top of the text.
    starts = np.maximum.reduceat(np.where(passages >= best[memory], np.arange(len(at)), 0), firsts)
    clauses = windows(_CLAUSE)[0]
    shown = np.where(passages + clauses >= np.maximum.reduceat(passages + clauses, firsts)[memory], position, 0)
    is_evidence = np.array([each in query.asked for each in terms])
    return Closeness(
        clause=np.maximum.reduceat(clauses, firsts),
        passage=best,
        pairs=_pairs(query, terms, weight, at, term, memory, running, len(numbers)),
        title=(in_title > 0) @ weight,
        covered=(counts[starts] > 0) @ (weight * is_evidence),
        start=np.maximum.reduceat(shown, firsts) - TEXT,
    )


def _pairs(
    query: Query,
    terms: list[str],
    weight: Floats,
    at: Integers,
    term: Integers,
    memory: Integers,
    running: NDArray[np.float32],
    size: int,
) -> Floats:
    """Credit, once a memory, for each term that is soon followed by the query's next."""
    places = {each: place for place, each in enumerate(terms)}
    following, credit = np.zeros(len(terms) + 1, dtype=np.int64), np.zeros(len(terms) + 1)
    for first, second in zip(query.sequence, query.sequence[1:], strict=False):
        if first != second and first in places and second in places:
            following[places[first]] = places[second]
            credit[places[first]] = min(weight[places[first]], weight[places[second]])
    wanted = following[term]
    is_followed = running[at.searchsorted(at + _NEIGHBOUR + 1), wanted] > running[at.searchsorted(at + 1), wanted]
    seen = np.zeros((size, len(terms) + 1))
    seen[memory[is_followed], term[is_followed]] = 1
    return seen @ credit
