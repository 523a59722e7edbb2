"""The operations that read many memories: search, list, check and scan."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import cache

from mdmem.errors import InvalidInput
from mdmem.model import (
    LEVELS,
    MAX_QUERY_CHARS,
    SCOPES,
    Checked,
    CheckReport,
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
    shown = matches[page]
    hits = [
        Hit(
            **access.summary(record, verdict),
            score=round(scores.get(record.ref, 0.0), 4),
            snippet=snippets.best_passage(workspace.catalog.content(record) or "", rarity),
        )
        for record, verdict in zip(shown, workspace.judge.verdicts(shown), strict=True)
    ]
    return SearchResult(hits, len(matches), filters.notes)


def listing(access: Access, filters: Filters, sort: str, page: slice) -> Listing:
    matches = _sorted(filter(filters.admits, access.visible()), sort)
    shown = matches[page]
    verdicts = access.workspace.judge.verdicts(shown)
    rows = [Summary(**access.summary(*pair)) for pair in zip(shown, verdicts, strict=True)]
    unreadable = [f"Unreadable: {problem}" for problem in access.problems() if problem.unreadable]
    if len(unreadable) > 3:
        unreadable[3:] = [f"And {len(unreadable) - 3} more; check lists them."]
    return Listing(rows, len(matches), filters.notes + unreadable)


def check(access: Access, scope: str | None, named: Record | None) -> CheckReport:
    workspace = access.workspace
    git = workspace.judge.git
    if named:
        records, problems = [named], workspace.catalog.problems([named], skipped=False)
    else:
        records = _sorted((r for r in access.visible(scope) if r.status != "archived"), "slug")
        problems = access.problems(scope) + workspace.settings.problems
    head = git.head() if git else None
    behind = cache(lambda commit: git.commits_behind(commit) if git and head and commit else None)
    checked = [
        Checked(**access.judged(record, verdict), commits_behind=behind(record.git_hash))
        for record, verdict in zip(records, workspace.judge.verdicts(records), strict=True)
    ]
    return CheckReport(head, checked, problems)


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
