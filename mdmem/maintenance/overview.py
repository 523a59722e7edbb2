"""`scan`: a store's counts, health, tags and entities."""

from collections import Counter
from collections.abc import Iterable

from mdmem.core.model import LEVELS, STATES, Freshness, Record
from mdmem.core.refs import SCOPES
from mdmem.core.reports import Health, Overview, ScopeCounts
from mdmem.journal import activity
from mdmem.links import coherence, entities
from mdmem.recall import briefing
from mdmem.recall.briefing import notices
from mdmem.workspace.view import View


def scan(view: View) -> Overview:
    """An overview of all the memories that the caller can see."""
    state = view.lifetimes.state
    records = list(view.visible())
    states = Counter((record.scope, state(record)) for record in records)
    scopes = {
        scope: ScopeCounts(view.layout.folders.get(scope), **{each: states[scope, each] for each in STATES})
        for scope in SCOPES
    }
    in_use = view.in_use()
    levels = freshness_counts(view, in_use)
    return Overview(
        root=view.root,
        total=len(records),
        scopes=scopes,
        freshness=levels,
        health=_health(view, records, levels),
        uncommitted=_uncommitted(view),
        tags=_by_frequency(tag for record in in_use for tag in record.tags),
        entities=entities.known(in_use),
        problems=view.problems() + view.settings.problems,
        notes=notes(view),
        briefing=briefing.compose(view, with_parked=False).text,
    )


def freshness_counts(view: View, records: list[Record]) -> dict[Freshness, int]:
    """How many of some memories have each level of freshness."""
    levels = Counter(verdict.freshness for _, verdict in view.with_verdicts(records))
    return {level: levels[level] for level in LEVELS}


def notes(view: View) -> list[str]:
    """What keeps memories from being shared, checked or changed."""
    found = view.sharing.notes()
    refusal = view.code.refusal()
    if refusal:
        found.append(f"Nothing is checked against the code, because {refusal}")
    return found + notices.parked_changes()


def _uncommitted(view: View) -> int | None:
    """How many project memories have changes that are not committed. None without a repository."""
    git = view.code.git
    if git is None:
        return None
    changed = git.uncommitted(view.layout.folder("project"))
    if changed is None:
        return None
    return sum(map(_is_memory_file, changed))


def _health(view: View, records: list[Record], levels: dict[Freshness, int]) -> Health:
    prompts = [entry.action for entry in activity.read(view.root) if entry.is_prompt]
    return Health(
        share_fresh=_share(levels["fresh"], sum(levels.values())),
        duplicates=sum(map(len, coherence.duplicate_groups(view, view.lifetimes))),
        recall_hit_rate=_share(prompts.count("recalled"), len(prompts)),
        prompts=len(prompts),
        bytes=sum(map(view.catalog.size, records)),
    )


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None


def _is_memory_file(path: str) -> bool:
    return path.endswith(".md") and not path.endswith(".openmemory/project/index.md")


def _by_frequency(names: Iterable[str]) -> dict[str, int]:
    return dict(Counter(sorted(names)).most_common())
