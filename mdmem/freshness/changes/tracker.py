"""The changes to the code that bear on a store's memories, and a cache of the marks that sum them up.

Finding changes takes slow imports, which a search with cached marks does without.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from mdmem.core import cache, deadline
from mdmem.core.cache import CacheFile
from mdmem.core.model import Record
from mdmem.core.pace import Pace
from mdmem.core.results import Changes
from mdmem.freshness.changes.copies import Copies
from mdmem.freshness.changes.recent_work import RecentWork
from mdmem.freshness.project_code import ProjectCode
from mdmem.freshness.snapshot import Snapshot
from mdmem.freshness.verdicts import Verdict
from mdmem.store.catalog import Catalog

if TYPE_CHECKING:
    from mdmem.freshness.changes.finder import Finder
    from mdmem.freshness.parsed_memory import ParsedMemory


class _KeptMark(NamedTuple):
    """The mark of one revision of a memory. It stands while these files, and the history if that is given, do.

    One with a text counts commits, which a rewriting of history changes. `on_code` says that any new commit may.
    """

    revision: str
    stamps: cache.Stamps
    history_version: str | None
    on_code: bool
    text: str | None


class Tracker:
    """Tells which edits to the code bear on a memory. It never writes to one.

    Under a hook's deadline, edits that are not found in time are left out. Only `prepare` may be called without the
    workspace's lock.
    """

    def __init__(self, catalog: Catalog, code: ProjectCode) -> None:
        self._catalog = catalog
        self._code = code
        self._file = CacheFile(cache.folder_for(catalog.layout.key) / "marks")
        self._unsaved = False
        self._recent_work = RecentWork(code)

    def of(
        self, judged: Sequence[tuple[Record, Verdict]], *, base: str | None = None, pace: Pace = iter
    ) -> list[Changes]:
        """The changes of each memory since it was written or confirmed, or since the commit `base` if that is later.

        Each memory comes with its verdict on the working tree.
        """
        from mdmem.freshness.changes import finder

        records = [record for record, _ in judged]
        findings = {record.ref: verdict.findings for record, verdict in judged}
        found = {}
        with self._opened(records, self._code) as (code, memories):
            if base:
                code.versions.look_up(base, [memory.path for memory in memories])
            for memory in pace(memories):
                found[memory.record.ref] = finder.changes_of(memory, code, findings[memory.record.ref], base)
        return [found.get(record.ref, Changes([])) for record in records]

    def being_edited(self, records: Sequence[Record], path: str, earlier: bytes | None) -> list[list[str]]:
        """For each memory, those of the definitions that it names which were edited in one file.

        Edits count since the file had the `earlier` contents or, without those, since the last commit.
        """
        from mdmem.freshness.changes import described

        def find(project: ProjectCode) -> dict[str, list[str]]:
            with self._opened(records, project) as (code, memories):
                return described.edited(memories, code, path, earlier)

        found = self._code.attempt(find) or {}
        return [found.get(record.ref, []) for record in records]

    def marks(self, records: Sequence[Record], pace: Pace = iter) -> list[str | None]:
        """For each memory whose own code was edited, a few words such as "`parse_args` was edited since, 3 commits".

        `pace` goes through the memories whose marks are not cached. Any that it leaves out have none.
        """
        about_code = list(filter(self._is_about_code, records))
        texts: dict[str, str | None] = {}
        if about_code:
            is_late = deadline.is_late()
            self._code.attempt(lambda code: self._find_marks(about_code, code, texts, only_kept=is_late, pace=pace))
        return [texts.get(record.ref) for record in records]

    def prepare(self, records: Sequence[Record], code: ProjectCode, pace: Pace) -> None:
        """Works out marks ahead of need. `code` is the calling thread's own."""
        self._find_marks(list(filter(self._is_about_code, records)), code, {}, pace=pace)

    def finder(self, snapshot: Snapshot, memories: "Sequence[ParsedMemory]") -> "Finder":
        """A finder of these memories' changes, for as long as the snapshot is open."""
        from mdmem.freshness.changes.finder import Finder

        copies = Copies(cache.shared_folder(self._catalog.layout.root))
        return Finder(snapshot, memories, copies, self._catalog.mtime, self._recent_work)

    def save(self) -> bool:
        """Saves the marks of the memories that still exist, and says whether any were new."""
        if not self._unsaved:
            return False
        self._unsaved = False
        marks = self._marks.copy()  # Another thread may be adding to them.
        self._file.save({ref: mark for ref, mark in marks.items() if ref in self._catalog.findable})
        return True

    @cached_property
    def _marks(self) -> dict[str, bytes]:
        """A `_KeptMark` for each ref, which is unpacked only when it is asked for."""
        return self._file.load() or {}

    def _is_about_code(self, record: Record) -> bool:
        return self._code.git is not None and record.scope != "global" and record.readable

    def _find_marks(
        self,
        records: Sequence[Record],
        code: ProjectCode,
        texts: dict[str, str | None],
        *,
        only_kept: bool = False,
        pace: Pace = iter,
    ) -> None:
        """Adds each memory's mark to `texts` as soon as it is known."""
        for record in records:
            kept = self._standing(record, code)
            if kept:
                texts[record.ref] = kept.text
        missing = [record for record in records if record.ref not in texts]
        if missing and not only_kept:
            self._new_marks(missing, code, texts, pace)

    def _standing(self, record: Record, code: ProjectCode) -> _KeptMark | None:
        if record.ref not in self._marks:
            return None
        mark = _KeptMark._make(cache.unpack(self._marks[record.ref]))
        if mark.revision != record.revision or not cache.unchanged(mark.stamps):
            return None
        version = mark.history_version
        if version and version != code.history_version().of_memory(record, and_code=mark.on_code):
            return None
        return mark

    def _new_marks(
        self, records: Sequence[Record], project: ProjectCode, texts: dict[str, str | None], pace: Pace
    ) -> None:
        from mdmem.freshness.changes import marks

        began = cache.now()
        history = project.history_version()
        with self._opened(records, project) as (code, memories):
            snapshot = code.snapshot
            for memory in () if snapshot.refusal else pace(memories):
                record = memory.record
                mark = marks.of(memory, code)
                texts[record.ref] = mark.text
                stamps = cache.settled_stamps([str(snapshot.git.root / path) for path in mark.files], began)
                if stamps is not None:
                    on_code = mark.rests_on_history
                    version = history.of_memory(record, and_code=on_code) if on_code or mark.text else None
                    kept = _KeptMark(record.revision, stamps, version, on_code, mark.text)
                    self._marks[record.ref] = cache.pack(tuple(kept))
                    self._unsaved = True

    @contextmanager
    def _opened(self, records: Sequence[Record], code: ProjectCode) -> "Iterator[tuple[Finder, list[ParsedMemory]]]":
        """A finder, and those of the memories that can be about code. Memories with the same start come together."""
        from mdmem.freshness.parsed_memory import ParsedMemory

        memories = []
        for record in sorted(filter(self._is_about_code, records), key=lambda record: record.git_hash or ""):
            document = self._catalog.document(record)
            if document:
                memories.append(ParsedMemory(record, document))
        with code.snapshot() as snapshot:
            yield self.finder(snapshot, memories), memories
