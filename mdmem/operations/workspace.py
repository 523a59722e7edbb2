"""One project's open store: its settings, catalog, index and verdicts, behind one lock."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mdmem import settings
from mdmem.errors import MdmemError, storage_errors
from mdmem.freshness.judge import Judge
from mdmem.search.usage import Usage
from mdmem.store import cache, sessions
from mdmem.store.catalog import Catalog
from mdmem.store.changes import Change
from mdmem.store.layout import Layout

if TYPE_CHECKING:
    from mdmem.search.corpus import Corpus, Progress
    from mdmem.search.semantic.meanings import Meanings
    from mdmem.search.watcher import Watcher

_log = logging.getLogger(__name__)

_SETTLE_SECONDS = 0.03  # Lets an editor's or git's burst of events finish.
_IDLE_SECONDS = 0.5
_QUIET_SECONDS = 0.3  # Chores wait for this long without a request.
_CHORE_SIZE = 100
_SAVE_SECONDS = 5.0  # The least time between two saves of a cache: they cost in proportion to the store.


class Workspace:
    """Right without a watcher, by comparing every file's stat on each use. `watch` only makes that cheaper."""

    def __init__(self, root: Path | None) -> None:
        self.settings = settings.load(root)
        self.layout = Layout(root, self.settings.global_path.resolve())
        self._lock = threading.RLock()
        self._corpus: Corpus | None = None
        self._watcher: Watcher | None = None
        self._announce: Callable[[set[str]], None] = lambda refs: None
        self._ignored: tuple[dict[str, cache.Stamp | None] | None, str | None] = None, None
        self._closed = False
        self._used_at = time.monotonic()
        self._saved_at = -_SAVE_SECONDS
        self._index_retry_at = 0.0

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.layout)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.catalog, self.settings.stale_age_days, hurried=self._watcher is not None)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.layout.root)

    @cached_property
    def meanings(self) -> "Meanings | None":
        if not self.settings.embedding_model:
            return None
        from mdmem.search.semantic.meanings import Meanings

        return Meanings(self.catalog, self.settings.embedding_model, self.settings.embedding_endpoint)

    @contextmanager
    def current(self) -> Iterator[None]:
        """Hold the lock, with the catalog in step with the disk."""
        with self._lock, storage_errors():
            self.refresh()
            self._used_at = time.monotonic()
            yield
            if not self._watcher:
                self._save_caches()

    def refresh(self) -> None:
        with self._lock:
            dirty = self._watcher.drain() if self._watcher and not self._closed else None
            if dirty is None or self.catalog.oddities.has_links:
                self.catalog.sweep()
            else:
                self.catalog.revisit(dirty)
            self._pass_on_changes()

    def applied(self, change: Change) -> None:
        """Our own write shows at once, without waiting for its event."""
        self.catalog.revisit((file.scope, file.slug) for file in change.files)
        if self._watcher:
            for file in change.files:
                self._watcher.expect(file.scope)
        self._pass_on_changes()

    def start_session(self, session: str | None) -> None:
        """Restart this session's clock and sweep idle ones. A failure here must not cost the agent its start."""
        if session:
            sessions.touch(self.layout, session)
        if self.settings.damage:  # The user may have asked to keep them longer.
            return
        try:
            sessions.sweep(self.layout, self.settings.session_keep_days)
        except (MdmemError, OSError) as error:
            _log.warning("Could not sweep old sessions: %s", error)

    def ignore_rule(self) -> str | None:
        """The rule that makes git ignore project memories. Asked again only when a nearby ignore file changes."""
        git, (stamps, rule) = self.judge.git, self._ignored
        if git and not (stamps and cache.unchanged(stamps)):
            rules = [str(folder / ".gitignore") for folder in (git.root, self.layout.home("project"))]
            stamps = cache.settled_stamps(rules, cache.now())
            self._ignored = stamps, rule = stamps, git.ignore_rule(self.layout.path("project", "any"))
        return rule

    def corpus(self) -> "Corpus":
        corpus = self._open_corpus()
        if corpus.unsaved and not self._watcher:
            self._save_index()
        corpus.catch_up()
        return corpus

    def reindex(self, progress: "Progress") -> int:
        with self._lock, storage_errors():
            self.catalog.clear()
            with self.current():
                self._open_corpus().saver(anew=True, progress=progress)()
                self._open_corpus().reopen()
                return len(self.catalog.records)

    def watch(self, announce: Callable[[set[str]], None]) -> None:
        """Follow the files in the background until `close`, announcing the `scope/slug` of each change."""
        from mdmem.search.watcher import Watcher

        self._watcher, self._announce = Watcher(self.layout), announce
        threading.Thread(target=self._follow, args=(self._watcher,), daemon=True).start()

    def close(self) -> None:
        self._closed = True
        if self._watcher:
            self._watcher.close()

    def _follow(self, watcher: "Watcher") -> None:
        while not self._closed:
            watcher.activity.clear()
            has_more = False
            try:
                self.refresh()
                has_more = time.monotonic() - self._used_at > _QUIET_SECONDS and self._do_a_chore()
            except Exception:  # noqa: BLE001  (The thread must outlive any one failure.)
                _log.exception("Could not follow the memory files")
            if watcher.activity.wait(0 if has_more else _IDLE_SECONDS):
                time.sleep(_SETTLE_SECONDS)

    def _do_a_chore(self) -> bool:
        """A little of the work that makes later requests quick. Gives whether there may be more."""
        with self._lock:
            is_unsaved = self._open_corpus().unsaved
            if unjudged := self.judge.unjudged(_CHORE_SIZE if not is_unsaved else 0):
                self.judge.verdicts(unjudged)
                return True
            self._save_caches()
            meanings = self.meanings
            unembedded = meanings.missing(self.catalog.records.values()) if meanings else []
        if is_unsaved:
            self._save_index()
        if meanings and unembedded:
            with suppress(MdmemError):  # The next search reports it.
                meanings.fill(unembedded, seconds=1)
                return meanings.missing(unembedded) != unembedded
        return False

    def _open_corpus(self) -> "Corpus":
        if self._corpus is None:
            from mdmem.search.corpus import Corpus  # Only a query needs Whoosh.

            self._corpus = Corpus(self.catalog)
        return self._corpus

    def _pass_on_changes(self) -> None:
        if changed := self.catalog.changed:
            self.catalog.changed = set()
            if self._corpus:
                self._corpus.follow(changed)
            self.judge.follow(changed)
            self._announce(changed)

    def _save_caches(self) -> None:
        if time.monotonic() - self._saved_at > _SAVE_SECONDS and self.catalog.save() | self.judge.save():
            self._saved_at = time.monotonic()

    def _save_index(self) -> None:
        if time.monotonic() < self._index_retry_at:
            return
        with self._lock:
            save = self._open_corpus().saver()
        try:
            save()
        except Exception as error:  # noqa: BLE001  (Without an index, search works from memory.)
            _log.info("Could not save the search index: %s", error)
            self._index_retry_at = time.monotonic() + 60
            return
        with self._lock:
            self._open_corpus().reopen()
