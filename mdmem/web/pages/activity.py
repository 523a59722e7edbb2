"""The answers for the view of sessions and of what hooks did in them."""

from collections.abc import Collection, Sequence
from typing import Any

from mdmem.core import arguments, values
from mdmem.journal import activity, entries, feed
from mdmem.journal.activity import Activity
from mdmem.journal.entries import Entry
from mdmem.journal.feed import Sessions, Story
from mdmem.project import Project
from mdmem.web.api_answers import ONLOOKER

_PROMPTS = "prompts"  # As an `action`: whatever came of each prompt.


def sessions(project: Project, limit: str = "30") -> dict[str, Any]:
    """The latest sessions, the most recent first, and their `total`."""
    known = Sessions(project.root)
    names = known.names()
    stories = filter(None, map(known.story, names[: _count(limit)]))
    return {"sessions": list(map(_summary, stories)), "total": len(names)}


def session(project: Project, name: str) -> dict[str, Any]:
    """One session, with all its steps."""
    story = Sessions(project.root).find(name)
    refs = _refs(project)
    steps = [_entry(step) if isinstance(step, Entry) else _hook(step, refs) for step in story.steps]
    return {**_summary(story), "steps": steps}


def hooks(project: Project, limit: str = "100", action: str | None = None) -> dict[str, Any]:
    """The latest things that hooks did, the most recent first, their `total`, and the request of each one's session."""
    found = feed.of_hooks(project.root, with_nothing=True).entries
    wanted = arguments.optional("action", action, values.choice((*activity.ACTIONS, _PROMPTS)))
    if wanted:
        found = [entry for entry in found if (entry.is_prompt if wanted == _PROMPTS else entry.action == wanted)]
    latest = found[::-1][: _count(limit)]
    stories = filter(None, map(Sessions(project.root).story, {entry.session for entry in latest}))
    refs = _refs(project)
    return {
        "steps": [_hook(entry, refs) for entry in latest],
        "total": len(found),
        "requests": dict(sorted((story.name, story.request) for story in stories)),
    }


def _summary(story: Story) -> dict[str, Any]:
    last = story.steps[-1]
    return {
        "name": story.name,
        "path": story.path,
        "request": story.request,
        "host": last.host,
        "branch": story.entries[-1].branch if story.entries else "",
        "started": story.steps[0].time,
        "ended": last.time,
        "total": len(story.steps),
    }


def _entry(entry: Entry) -> dict[str, Any]:
    failure = entries.outcome(entry.exit_code) if entry.exit_code else None
    return {"id": entry.id, "time": entry.time, "role": entry.role, "text": entry.text, "failure": failure}


def _hook(entry: Activity, refs: Collection[str]) -> dict[str, Any]:
    """An entry of the activity log. Each of its memories has the ref that `opens` it, if it is still there."""

    def rows(named: Sequence[dict[str, str]]) -> list[dict[str, str | None]]:
        full_refs = [entry.full_ref(row["ref"]) for row in named]
        return [{**row, "opens": ref if ref in refs else None} for row, ref in zip(named, full_refs, strict=True)]

    return entry._asdict() | dict(memories=rows(entry.memories), misses=rows(entry.misses), occasion=entry.occasion)


def _refs(project: Project) -> set[str]:
    with project.current().workspace.view(ONLOOKER) as view:
        return set(view.catalog.findable)


def _count(limit: str) -> int:
    return arguments.checked("limit", limit, values.number(1))
