"""Finding memories that say much the same, going by the words that they share. Nothing here merges any."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from heapq import nlargest
from itertools import chain, compress, islice
from operator import attrgetter

from mdmem.core import cache
from mdmem.core.cache import CacheFile
from mdmem.core.model import Record
from mdmem.core.regex import lazy_regex
from mdmem.store import word_signature
from mdmem.store.catalog import Catalog

Pair = tuple[str, str]  # The `scope/slug` of two memories.

# Degrees of `likeness`.
SIMILAR = 0.5
DUPLICATE = 0.65

_SIGNATURES_WEIGHED = 200  # Those that share the most bits with a memory's own.
_SIGNATURE_TOLERANCE = 0.9  # Word signatures give only a rough likeness.
_READ_AT_MOST = 8  # Candidates that are compared word for word.
# With more changed memories than this, or a store smaller than this, it is quicker to compare all anew.
_FEW_CHANGES = 100
_SMALL_STORE = 300
_RARE_WORDS = 8  # How many of a memory's words lead to its candidates.
_HOLDERS_OF_A_WORD = 20  # How many candidates each of those words gives.
_PATH = lazy_regex(r"(?<![\w./-])[\w./-]*\w\.[a-z]{1,5}(?![\w/-]|\.\w)", re.ASCII)  # lib/jobs/retry.rb or retry.rb


def likeness(one: set[str], other: set[str]) -> float:
    """How alike two sets of words are, from 0 for no shared word to 1 for the same words."""
    if not one or not other:
        return 0.0
    return len(one & other) / math.sqrt(len(one) * len(other))


def similar(
    catalog: Catalog, new: Record, content: str, admits: Callable[[Record], bool], at_least: float = SIMILAR
) -> list[Record]:
    """The memories that are like a new one with this content, the closest first. `admits` says which may count."""
    words = _vocabulary(f"{new.title} {content}")
    candidates = filter(admits, _roughly_alike(catalog, new, at_least * _SIGNATURE_TOLERANCE))
    scores = {}
    for record in islice(candidates, _READ_AT_MOST):
        score = likeness(words, _words(catalog, record))
        if score >= at_least:
            scores[record.ref] = score
    closest_first = sorted(scores, key=lambda ref: -scores[ref])
    return [catalog.records[ref] for ref in closest_first]


def pairs(catalog: Catalog) -> list[Pair]:
    """All pairs of duplicates in a store. They are cached, so after a few writes only those memories are compared."""
    file = CacheFile(cache.folder_for(catalog.layout.key) / "duplicates")
    revisions = {ref: record.revision for ref, record in catalog.records.items()}
    earlier_revisions, earlier_pairs = file.load() or (dict[str, str](), [])
    if earlier_revisions == revisions:
        return list(earlier_pairs)

    unchanged = {ref for ref, revision in revisions.items() if earlier_revisions.get(ref) == revision}
    changed = [record for ref, record in catalog.records.items() if ref not in unchanged]
    if len(changed) > _FEW_CHANGES or len(revisions) < _SMALL_STORE:
        found = list(_all_pairs(catalog))
    else:
        found = [pair for pair in earlier_pairs if unchanged.issuperset(pair)]
        found += _pairs_with(catalog, changed)
    file.save((revisions, found))
    return found


def clusters(joined: Iterable[Pair]) -> list[list[str]]:
    """The groups of memories that these pairs connect, directly or through others. Sorted, as is each group."""
    cluster_of: dict[str, list[str]] = {}
    for pair in joined:
        smaller, larger = sorted((cluster_of.setdefault(ref, [ref]) for ref in pair), key=len)
        if smaller is not larger:
            larger.extend(smaller)
            for ref in smaller:
                cluster_of[ref] = larger
    # Each cluster is taken once: through its first member.
    return sorted(sorted(cluster) for ref, cluster in cluster_of.items() if ref == cluster[0])


def _roughly_alike(catalog: Catalog, new: Record, at_least: float) -> list[Record]:
    """The memories whose word signatures are like that of a new one, the closest first. No file is read."""
    records = list(catalog.records.values())
    # Every store pays for this pass over all memories, so its loops are left to `map` and `compress`, which are in C.
    signatures = map(attrgetter("word_signature"), records)
    shared_bits = list(map(int.bit_count, map(new.word_signature.__and__, signatures)))
    fewest_bits = max(1, min(nlargest(_SIGNATURES_WEIGHED, shared_bits), default=0))
    shares_enough = map(fewest_bits.__le__, shared_bits)

    own_bits = new.word_signature.bit_count()
    scored = []
    for shared, record in compress(zip(shared_bits, records, strict=True), shares_enough):
        score = shared / math.sqrt(own_bits * record.word_signature.bit_count())
        if score >= at_least:
            scored.append((score, record.ref))
    return [catalog.records[ref] for _, ref in sorted(scored, reverse=True)]


def _pairs_with(catalog: Catalog, records: Iterable[Record]) -> Iterator[Pair]:
    """The pairs of duplicates in which one of these memories is."""
    for record in filter(_is_compared, records):
        for twin in similar(catalog, record, catalog.content(record) or "", _is_compared, DUPLICATE):
            if twin.ref != record.ref:
                yield twin.ref, record.ref


def _all_pairs(catalog: Catalog) -> Iterator[Pair]:
    """Every pair of duplicates. They share their rarest words, so a memory is compared only with the few that do."""
    records = [record for _, record in sorted(catalog.records.items()) if _is_compared(record)]
    words_of = {record.ref: tuple(_words(catalog, record)) for record in records}  # Tuples take less room than sets.
    frequency = Counter(chain.from_iterable(words_of.values()))
    holders: dict[str, list[str]] = defaultdict(list)
    for ref, words in words_of.items():
        shared_words = sorted((frequency[word], word) for word in words if frequency[word] > 1)
        candidates: Counter[str] = Counter()
        for _, word in shared_words[:_RARE_WORDS]:
            candidates.update(holders[word][-_HOLDERS_OF_A_WORD:])
            holders[word].append(ref)
        own_words = set(words)
        for other, _ in candidates.most_common(_READ_AT_MOST):
            if likeness(own_words, set(words_of[other])) >= DUPLICATE:
                yield other, ref


def _is_compared(record: Record) -> bool:
    return record.readable and record.status != "archived"


def _words(catalog: Catalog, record: Record) -> set[str]:
    return _vocabulary(f"{record.title} {catalog.content(record) or ''}")


def _vocabulary(text: str) -> set[str]:
    """A text's words. A path counts as one, or any two short notes about one file would share most of theirs."""
    return set(_PATH.findall(text)) | word_signature.words(_PATH.sub(" ", text))
