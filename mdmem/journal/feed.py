"""What happened in a project's sessions, from its two records: the journals, and the log of what hooks did."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mdmem.core.errors import NotFound
from mdmem.core.text import one_line
from mdmem.journal import activity, briefing_texts, digests, files, results, session_ids, timeline
from mdmem.journal.activity import Activity
from mdmem.journal.entries import Entry

Step = Entry | Activity


class HookFeed(NamedTuple):
    """Some of what hooks did, oldest first. `sessions` has the id of every session. `notes` explain a miss."""

    entries: list[Activity]
    sessions: set[str]
    notes: list[str]


@dataclass(frozen=True)
class Story:
    """One session's journal entries and what hooks did in it, as `steps` in order. There is at least one.

    `name` opens it again. `path` is its journal, if it has one.
    """

    name: str
    path: Path | None
    steps: list[Step]

    @property
    def entries(self) -> list[Entry]:
        """The steps that are from the journal."""
        return [step for step in self.steps if isinstance(step, Entry)]

    @property
    def request(self) -> str | None:
        """What the user asked for, if that was recorded."""
        entries = self.entries
        return results.request_of(digests.of(entries)) if entries else None


def of_hooks(root: Path | None, session: str | None = None, *, with_nothing: bool = False) -> HookFeed:
    """What hooks did in all sessions, or in the one whose id starts so.

    The prompts that recalled nothing are left out, unless `with_nothing` is set.
    """
    entries = activity.read(root)
    sessions = session_ids.known(root, entries)
    if session:
        whole_id = session_ids.completed(session, sessions)
        if whole_id is None:
            return HookFeed([], sessions, [session_ids.not_found(session)])
        entries = [entry for entry in entries if entry.session == whole_id]
    wanted = [entry for entry in entries if with_nothing or entry.action != "nothing"]
    return HookFeed(list(map(briefing_texts.added_to, wanted)), sessions, [])


class Sessions:
    """A project's sessions: those with a journal, and those that only hooks know of."""

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._hooks: dict[str, list[Activity]] = {}
        for entry in activity.read(root):
            self._hooks.setdefault(entry.session, []).append(entry)
        self._journals = {_name(journal): journal for journal in files.journals(root)}

    def names(self) -> list[str]:
        """The name of each session, the most recently active first."""
        active = {name: _moment(entries[-1])[0] for name, entries in self._hooks.items()}
        for name, journal in self._journals.items():
            active[name] = max(journal.active, active.get(name, 0))
        return sorted(active, key=lambda name: (active[name], name), reverse=True)

    def story(self, name: str) -> Story | None:
        """The session with one of the `names`, or None if nothing of it can be read."""
        journal = self._journals.get(name)
        steps: list[Step] = [*journal.read()] if journal else []
        steps += map(briefing_texts.added_to, self._hooks.get(name, ()))
        if not steps:
            return None
        return Story(name, Path(journal.path) if journal else None, sorted(steps, key=_moment))

    def find(self, name: str) -> Story:
        """The session with one of the `names`, or with a name that `mdmem timeline` takes. Raises `NotFound`."""
        story = self.story(name)
        if story:
            return story
        [found] = timeline.timeline(self._root, name, around=0, limit=None).sessions
        story = self.story(found.path.stem) or self.story(found.session)
        if story is None:
            raise NotFound(f"The session '{one_line(name, 80)}' has just been removed.")
        return story


def _name(journal: files.Journal) -> str:
    """Entries that scripts add without a session have a journal for each day, so one id cannot name them."""
    return journal.name if journal.session == files.LOG else journal.session


def _moment(step: Step) -> tuple[float, int]:
    return datetime.fromisoformat(step.time).timestamp(), step.ms
