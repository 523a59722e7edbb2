"""One caller's view of an open store, for as long as its lock is held."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import date
from typing import Any

from mdmem.core.errors import NotFound
from mdmem.core.model import Record
from mdmem.core.refs import Scope
from mdmem.freshness.verdicts import Verdict
from mdmem.git.worktrees import OtherWorktrees
from mdmem.links import neighbours
from mdmem.links.lifetimes import Lifetimes
from mdmem.links.link_index import Links
from mdmem.store.catalog_view import CatalogView
from mdmem.store.changes import Change
from mdmem.store.memory_file import Loaded
from mdmem.workspace.caller import Caller
from mdmem.workspace.contents import Contents

_COPIED = ("type", "status", "importance", "git_hash", "source", "locked", "session", "revision", "key", "branch")
_LISTS = ("tags", "entities", "files")
_DAYS = ("created", "updated", "expires", "valid_from")


class View(CatalogView):
    """The memories that a caller can see, with their links and verdicts.

    Only `Workspace.view` makes one, and it stops working when that block ends. So a function that has a view
    has the lock.
    """

    def __init__(self, contents: Contents, caller: Caller) -> None:
        super().__init__(contents.catalog, caller.session)
        self.caller = caller
        self.settings = contents.settings
        self.code = contents.code
        self.verdicts = contents.verdicts
        self.changes = contents.changes
        self.sharing = contents.sharing
        self.uses = contents.uses
        self.finds = contents.finds  # Being found is no reason to rank higher, but it is one not to be pruned.
        self._contents = contents

    @property
    def links(self) -> Links:
        """Every link between the memories."""
        return self._contents.links

    @property
    def lifetimes(self) -> Lifetimes:
        """Which memories have superseded which."""
        return self._contents.lifetimes(self.session)

    @property
    def is_watched(self) -> bool:
        """Whether a watcher reports changed files, as in a server."""
        return self._contents.watcher is not None

    def as_seen_by(self, caller: Caller) -> "View":
        """The same store for another caller, under the same lock."""
        return View(self._contents, caller)

    def refresh(self, *, thorough: bool = False) -> None:
        """Takes in what other processes have written since the view was opened."""
        self._contents.refresh(thorough=thorough)

    def reread(self, change: Change) -> None:
        """Reads again the files that a change has just written, so that the view shows them at once."""
        self._contents.reread(change)

    def close(self) -> None:
        """Makes any further use fail, since it would be without the lock."""
        vars(self).clear()

    def find(self, slug: object, scope: object = None) -> Record:
        """The one memory that a slug names. If there is none, the error says whether a sparse checkout hides any."""
        try:
            return super().find(slug, scope)
        except NotFound as error:
            hints = [problem.detail for problem in self.sharing.hidden_memories()]
            raise NotFound(" ".join([str(error), *hints])) from None

    def is_in_force(self, record: Record) -> bool:
        """Whether a memory is visible and current, so that it may be put before an agent unasked."""
        return self.lifetimes.is_in_force(record)

    def in_force(self, records: Iterable[Record]) -> list[Record]:
        """The given memories, less those that are archived, superseded, expired, not yet valid or another session's."""
        return list(filter(self.lifetimes.is_in_force, records))

    def in_use(self, scope: Scope | None = None) -> list[Record]:
        """The memories whose freshness counts: this worktree's, less the archived and the superseded.

        Whatever counts memories by their freshness goes by this, so that a count and its list agree.
        """
        records = [record for record in self.visible(scope) if not self.lifetimes.is_retired(record)]
        if scope is None and self.session is None and self.root and OtherWorktrees(self.root).find():
            # A session may be at work in another worktree, on code that this one lacks.
            return [record for record in records if record.scope != "session"]
        return records

    def with_verdicts(self, records: Sequence[Record]) -> list[tuple[Record, Verdict]]:
        """Each memory with its freshness."""
        return list(zip(records, self.verdicts.of(records, pace=self.caller.progress("Checking")), strict=True))

    def judged(self, record: Record, verdict: Verdict) -> dict[str, Any]:
        """A memory's name and freshness, as the keyword arguments for building a `results.Judged`."""
        return {
            "slug": self.name(record),
            "scope": record.scope,
            "path": self.path(record),
            "title": record.title,
            "freshness": verdict.freshness,
            "findings": list(verdict.findings),
            "checked": verdict.checked,
        }

    def summary(self, record: Record, verdict: Verdict) -> dict[str, Any]:
        """All about a memory but its text, as the keyword arguments for building a `results.Summary`."""
        lifetimes = self.lifetimes
        end = lifetimes.ends.get(record.ref)
        return {
            **self.judged(record, verdict),
            **{key: getattr(record, key) for key in _COPIED},
            **{key: list(getattr(record, key)) for key in _LISTS},
            **{key: _day(getattr(record, key)) for key in _DAYS},
            "related": [name for kind, name in record.links if kind == "related"],
            "fields": dict(record.fields),
            "state": lifetimes.state(record),
            "valid_until": _day(max(end.day, lifetimes.start(record))) if end else None,
            "superseded_by": self.ref(end.successor) if end else None,
        }

    def whole(self, loaded: Loaded, verdict: Verdict | None = None) -> dict[str, Any]:
        """A memory with its text and links, as the keyword arguments for building a `results.Memory`.

        Its freshness is worked out unless `verdict` gives it.
        """
        record = loaded.record
        if verdict is None:
            [verdict] = self.verdicts.of([record])
        lifetimes = self._contents.lifetimes_with_siblings(self.session) if record.branch else self.lifetimes
        return {
            **self.summary(record, verdict),
            "content": loaded.document.content,
            "links": neighbours.links_from(self, lifetimes, record),
            "backlinks": neighbours.links_to(self, lifetimes, record),
        }


OpenView = Callable[[], AbstractContextManager[View]]  # For a job that is too long to hold the lock throughout.


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
