"""A batch of memories, inverted: for each term, everywhere it occurs.

An occurrence is one integer: the memory's number in the block, shifted left, plus a position. The title, the
labels and the text each have their own range of positions, far enough apart that no window spans two.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mdmem.search import analysis

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

SHIFT = 22
POSITION = (1 << SHIFT) - 1
LABELS, TEXT = 1024, 16384  # Where each range starts. The title's starts at 0.
_GAP = 128


class Entry(NamedTuple):
    key: str
    title: str
    labels: str
    text: str


@dataclass(eq=False)
class Block:
    """`lengths` has each memory's words in its title and its text. `words` is the terms, a line each."""

    keys: list[str]
    lengths: Integers
    words: str
    packed: Callable[[str], bytes | None]

    def occurrences(self, term: str) -> Integers:
        return np.frombuffer(self.packed(term) or b"", dtype="<i8")

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words.split("\n"))


def invert(entries: Iterable[Entry]) -> tuple[Block, Mapping[str, bytes]]:
    """Each distinct word is analysed once; the rest is array arithmetic."""
    word_ids: dict[str, int] = defaultdict(count().__next__)
    keys, stream, runs = [], array("i"), []
    for number, (key, *texts) in enumerate(entries):
        keys.append(key)
        for text, start, end in zip(texts, (0, LABELS, TEXT), (LABELS, TEXT, POSITION), strict=True):
            found = analysis.words(text)[: end - start - _GAP]
            stream.extend(map(word_ids.__getitem__, found))
            runs.append(((number << SHIFT) + start, len(found)))
    starts, sizes = np.array(runs, dtype=np.int64).reshape(-1, 2).T
    term_ids: dict[str, int] = defaultdict(count().__next__)
    expansions = [[term_ids[term] for term in analysis.terms_of.__wrapped__(word)] for word in word_ids]
    widths = np.array([len(each) for each in expansions], dtype=np.int64)
    flat = np.array([term for each in expansions for term in each], dtype=np.int32)

    words = np.frombuffer(stream, dtype=np.int32)
    terms = flat[_ranges((np.cumsum(widths) - widths)[words], widths[words])]
    occurrences = np.repeat(_ranges(starts, sizes), widths[words])[np.argsort(terms, kind="stable")]
    data, ends = (
        occurrences.astype("<i8", copy=False).data,
        np.cumsum(np.bincount(terms, minlength=len(term_ids))).tolist(),
    )
    packed = {term: bytes(data[start:end]) for term, start, end in zip(term_ids, [0, *ends], ends, strict=False)}
    return Block(keys, sizes.reshape(-1, 3)[:, ::2].copy(), "\n".join(packed), packed.get), packed


def _ranges(starts: Integers, sizes: Integers) -> Integers:
    """`start, start + 1, ...` for each start and size, joined."""
    joined: Integers = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    joined += np.arange(len(joined))
    return joined


def run_starts(values: Integers) -> Integers:
    """Where each run of equal values begins."""
    changes = np.ones(len(values), dtype=np.bool_)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return changes.nonzero()[0]
