"""BM25F over the catalog: the index on disk, plus whatever has changed since, held in memory."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from mdmem.model import Record
from mdmem.search import analysis, index
from mdmem.search.index import FIELDS, Damaged, Snapshot, Terms
from mdmem.store import cache
from mdmem.store.catalog import Catalog

_WEIGHTS = {"title": 3.0, "tags": 2.0, "entities": 2.0, "body": 1.0}
_K1, _B = 1.2, 0.75

Progress = Callable[[Sequence[str]], Iterable[str]]


class Searcher:
    """Not thread-safe, except for the function that `saver` returns."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._folder = cache.folder_for(catalog.layout.key) / "index"
        self._snapshot = Snapshot()
        self.reopen()

    @property
    def unsaved(self) -> bool:
        return self._damaged or bool(self._behind or self._recent)

    def reopen(self, *, damaged: bool = False) -> None:
        self._snapshot.close()
        try:
            self._snapshot = Snapshot(None if damaged else self._folder)
        except Damaged:
            self._snapshot, damaged = Snapshot(), True
        self._damaged = damaged
        self._lengths = list(self._snapshot.lengths)
        self._recent: dict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
        self._refs: dict[int, str] = {}  # Live documents only.
        self._numbers: dict[str, int] = {}
        self._totals = [0] * len(FIELDS)
        self._saved = {key: number for number, key in enumerate(self._snapshot.keys) if key}
        self._behind: set[str] = set()
        self.follow(self._catalog.records)

    def follow(self, refs: Iterable[str]) -> None:
        """Take note of memories that changed. Their text is not read until it is needed."""
        for ref in refs:
            if (old := self._numbers.pop(ref, None)) is not None:
                del self._refs[old]
                self._totals = [total - n for total, n in zip(self._totals, self._lengths[old], strict=True)]
            record = self._catalog.records.get(ref)
            if record and (number := self._saved.get(_key(record))) is not None:
                self._behind.discard(ref)
                self._enter(ref, number)
            else:
                self._behind.add(ref)

    def scores(self, terms: Sequence[str]) -> tuple[dict[str, float], dict[str, float]]:
        """Each matching memory's score, and the rarity of each term that matched."""
        try:
            return self._scores(terms)
        except Damaged:
            self.reopen(damaged=True)
            return self._scores(terms)

    def saver(self, *, anew: bool = False, progress: Progress = iter) -> Callable[[], None]:
        """A function that brings the index on disk up to now. It is slow, and needs no lock; `reopen` after it."""
        records = {_key(record): record for record in self._catalog.records.values()}

        def analyse(keys: list[str]) -> Iterator[tuple[str, Terms]]:
            return ((key, terms) for key in progress(keys) if (terms := self._analyse(records[key])))

        anew = anew or self._damaged
        return lambda: index.update(self._folder, records.keys(), analyse, anew=anew)

    def close(self) -> None:
        self._snapshot.close()

    def _scores(self, terms: Sequence[str]) -> tuple[dict[str, float], dict[str, float]]:
        self._catch_up()
        scores: dict[str, float] = defaultdict(float)
        rarity = {}
        for term in terms:
            if counts := self._weighted_counts(term):
                rarity[term] = idf = math.log(1 + (len(self._refs) - len(counts) + 0.5) / (len(counts) + 0.5))
                for number, count in counts.items():
                    scores[self._refs[number]] += idf * count * (_K1 + 1) / (count + _K1)
        return scores, rarity

    def _weighted_counts(self, term: str) -> dict[int, float]:
        counts: dict[int, float] = defaultdict(float)
        for position, field in enumerate(FIELDS):
            average = self._totals[position] / len(self._refs) if self._refs else 0
            for number, count in self._snapshot.postings(field, term) + self._recent.get((field, term), []):
                if number in self._refs:
                    # Most memories have few tags and entities or none, so their average length says little.
                    length = self._lengths[number][position] / average if field in ("title", "body") else 1
                    counts[number] += _WEIGHTS[field] * count / (1 - _B + _B * length)
        return counts

    def _catch_up(self) -> None:
        for ref in list(self._behind):
            record = self._catalog.records.get(ref)
            if record and (terms := self._analyse(record)):
                number = len(self._lengths)
                self._lengths.append(index.lengths_of(terms))
                for field, counts in terms.items():
                    for term, count in counts.items():
                        self._recent[field, term].append((number, count))
                self._enter(ref, number)
                self._behind.remove(ref)

    def _enter(self, ref: str, number: int) -> None:
        self._numbers[ref], self._refs[number] = number, ref
        self._totals = [total + n for total, n in zip(self._totals, self._lengths[number], strict=True)]

    def _analyse(self, record: Record) -> Terms | None:
        if (content := self._catalog.content(record)) is None:
            return None
        name = record.slug.partition("/")[2] if record.session else record.slug
        # A slug usually repeats the title, so its words count only where they are new.
        in_slug = Counter(set(analysis.terms(re.sub(r"[-/]", " ", name))))
        return {
            "title": Counter(analysis.terms(record.title, keep_stop_words=True)) | in_slug,
            "tags": Counter(analysis.terms(" ".join(record.tags))),
            "entities": Counter(analysis.terms(" ".join(record.entities))),
            "body": Counter(analysis.terms(content)),
        }


def _key(record: Record) -> str:
    return f"{record.revision} {record.ref}"
