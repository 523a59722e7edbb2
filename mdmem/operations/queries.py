"""The operations that read many memories: search, list and scan."""

from collections import Counter
from collections.abc import Iterable
from datetime import date

from mdmem.errors import InvalidInput
from mdmem.freshness.verdicts import Verdict
from mdmem.model import (
    LEVELS,
    MAX_QUERY_CHARS,
    SCOPES,
    Hit,
    Listing,
    Overview,
    Record,
    ScopeCounts,
    SearchResult,
    Summary,
)
from mdmem.operations import briefing
from mdmem.operations.access import Access
from mdmem.operations.filters import Filters, state
from mdmem.operations.writing import ignored_store_notes
from mdmem.store import pending
from mdmem.text import count

_BROKEN_WEIGHT = 0.6  # Below its fresh equals, but still found, so that it gets repaired.
SORTS = ("importance", "updated", "slug")


def search(access: Access, query: str, filters: Filters, page: slice) -> SearchResult:
    from mdmem.search import analysis, snippets  # Only a search needs Whoosh.

    if len(query) > MAX_QUERY_CHARS:
        raise InvalidInput(f"The query is over {MAX_QUERY_CHARS:,} characters. Shorten it to the key words.")
    workspace = access.workspace
    records = workspace.catalog.records
    if query.strip():
        scores, rarity = workspace.searcher().scores(analysis.query_terms(query))
        matches = [records[ref] for ref in scores if filters.admits(records[ref])]
        matches.sort(key=lambda record: (-scores[record.ref], -record.importance, record.ref))
    else:
        scores, rarity = {}, {}
        matches = _sorted(filter(filters.admits, records.values()), "importance")
    hits = [
        Hit(
            **access.summary(record, verdict),
            score=round(score, 4),
            snippet=snippets.best_passage(workspace.catalog.content(record) or "", rarity),
        )
        for score, record, verdict in _demoting_broken(access, matches, scores, page)
    ]
    return SearchResult(hits, len(matches), filters.notes)


def _demoting_broken(
    access: Access, ranked: list[Record], scores: dict[str, float], page: slice
) -> list[tuple[float, Record, Verdict]]:
    """Judges only as far down the ranking as could still reach the page."""
    wanted = len(ranked) if page.stop is None else page.stop
    judged: list[tuple[float, Record, Verdict]] = []
    while len(judged) < len(ranked):
        next_score = scores.get(ranked[len(judged)].ref, 0.0)
        settled = sum(score >= next_score and (score > 0 or v.freshness != "broken") for score, _, v in judged)
        if settled >= wanted:
            break
        batch = ranked[len(judged) : len(judged) + max(wanted - settled, len(judged) // 2)]
        for record, verdict in zip(batch, access.workspace.judge.verdicts(batch), strict=True):
            weight = _BROKEN_WEIGHT if verdict.freshness == "broken" else 1
            judged.append((scores.get(record.ref, 0.0) * weight, record, verdict))
    return sorted(judged, key=lambda each: (-each[0], each[2].freshness == "broken"))[page]


def listing(access: Access, filters: Filters, sort: str, page: slice) -> Listing:
    matches = _sorted(filter(filters.admits, access.visible()), sort)
    shown = matches[page]
    verdicts = access.workspace.judge.verdicts(shown)
    rows = [Summary(**access.summary(*pair)) for pair in zip(shown, verdicts, strict=True)]
    unreadable = [f"Unreadable: {problem}" for problem in access.problems() if problem.unreadable]
    if len(unreadable) > 3:
        unreadable[3:] = [f"And {len(unreadable) - 3} more; check lists them."]
    return Listing(rows, len(matches), filters.notes + unreadable)


def scan(access: Access) -> Overview:
    workspace, today = access.workspace, date.today().isoformat()
    records = list(access.visible())
    states = Counter((record.scope, state(record, today)) for record in records)
    scopes = {
        scope: ScopeCounts(
            workspace.layout.folders.get(scope),
            *(states[scope, each] for each in ("active", "stale", "expired", "archived")),
        )
        for scope in SCOPES
    }
    in_use = [record for record in records if record.status != "archived"]
    levels = Counter(verdict.freshness for verdict in workspace.judge.verdicts(in_use))
    git = workspace.judge.git
    changed = git.uncommitted(workspace.layout.folder("project")) if git else None
    notes = ignored_store_notes(workspace)
    if waiting := len(pending.waiting()):
        notes.append(f"{count(waiting, 'change')} to global memory waiting for the user to run `mdmem approve`.")
    return Overview(
        root=workspace.layout.root,
        total=len(records),
        scopes=scopes,
        freshness={level: levels[level] for level in LEVELS},
        uncommitted=None if changed is None else sum(map(_is_memory_file, changed)),
        tags=_by_frequency(tag for record in in_use for tag in record.tags),
        entities=_by_frequency(entity for record in in_use for entity in record.entities),
        problems=access.problems() + workspace.settings.problems,
        notes=notes,
        briefing=briefing.build(access),
    )


def _sorted(records: Iterable[Record], sort: str) -> list[Record]:
    ordered = sorted(records, key=lambda record: (record.slug, record.scope))
    if sort != "slug":
        ordered.sort(key=lambda r: (r.importance if sort == "importance" else 0, r.updated or ""), reverse=True)
    return ordered


def _is_memory_file(path: str) -> bool:
    return path.endswith(".md") and not path.endswith(".openmemory/project/index.md")


def _by_frequency(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)).most_common())
