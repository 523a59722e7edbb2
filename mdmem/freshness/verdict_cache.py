"""A cache of the freshness verdicts shown with memories. Each is kept while the files it rests on stay the same."""

import functools
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakSet

from mdmem.core import cache, deadline
from mdmem.core.cache import CacheFile
from mdmem.core.model import Finding, Record
from mdmem.core.pace import Pace, saving
from mdmem.freshness import verdicts
from mdmem.freshness.code.working_tree import WorkingTree
from mdmem.freshness.history_version import HistoryVersion
from mdmem.freshness.project_code import ProjectCode
from mdmem.freshness.snapshot import Snapshot
from mdmem.freshness.verdicts import Verdict
from mdmem.store.catalog import Catalog

if TYPE_CHECKING:
    from mdmem.freshness.check import Examined

# No stamp tells when another branch is deleted, or when an object or a permission arrives.
_NEVER_LASTING = ("other-branch", verdicts.CODE_UNREADABLE)
_OUTDATED = "outdated"  # The version of no tree.
_SECONDS_BETWEEN_WIDE_LOOKS = 1
_EXAMINED_AT_ONCE = 1000  # Memories are far cheaper to judge together, but all are parsed before the first is done.


class _Remembered(NamedTuple):
    """What the code said of one revision of a memory, and what that rested on.

    A claim that holds rests on the files that bear it out, which have these `stamps`. One that fails could be mended
    anywhere, so it rests on the `tree_version` of them all. `history_version` is set where history was asked:
    that of the code for a finding, and else only that of the memory's own file.
    """

    revision: str
    is_aged: bool
    stamps: dict[str, cache.Stamp | str | None]
    tree_version: str | None = None
    history_version: str | None = None
    findings: Sequence[tuple[Any, ...]] = ()
    code_moved_on: bool = True
    checked: int = 0


class VerdictCache:
    """The verdicts on a store's memories. Giving one never writes to a memory.

    Under a hook's deadline, a verdict that is not known in time says so, and the memory is noted in `given_unchecked`.
    Only `prepare` may be called without the workspace's lock.
    """

    def __init__(self, catalog: Catalog, code: ProjectCode, stale_age_days: int) -> None:
        self._catalog = catalog
        self._code = code
        self._stale_age_days = stale_age_days
        self._file = CacheFile(cache.folder_for(catalog.layout.key) / "verdicts")
        self._unsaved = False
        self.given_unchecked: set[str] = set()  # Until whoever follows that up empties it.
        self._guard = threading.Lock()  # For what is remembered, since examining goes on outside the workspace's lock.
        self._wide_look: tuple[str | None, float] = (None, 0.0)  # The tree's version, and when it was taken.
        self._looked_at: WeakSet[WorkingTree] = WeakSet()
        self._under_way: set[str] = set()  # Being examined for a hook, which may have stopped waiting.
        self._overdue: set[str] = set()
        self._unjudged: set[str] | None = None
        self._changed: set[str] = set()  # Since their verdicts, which may quote text that is now forgotten.

    def of(self, records: Sequence[Record], *, for_search: bool = False, pace: Pace = iter) -> list[Verdict]:
        """Returns the freshness verdict of each memory, in order.

        With `for_search`, a server saves time: it looks for changes outside the files that a verdict rests on only once
        a second.
        """
        from_code = self._against_code(records, may_skimp=self._code.hurried and for_search, pace=pace)
        return [self._verdict(record, from_code.get(record.ref)) for record in records]

    def with_grounds(self, records: Sequence[Record]) -> list[tuple[Verdict, list[str]]]:
        """Returns each memory's verdict, and the paths of the files that were read to reach it."""
        from_code = self._against_code(records, may_skimp=False)
        judged = []
        for record in records:
            known = from_code.get(record.ref)
            judged.append((self._verdict(record, known), sorted(known.stamps) if known else []))
        return judged

    def prepare(self, records: Sequence[Record], code: ProjectCode, pace: Pace) -> None:
        """Judges memories ahead of need. `code` is the calling thread's own."""
        self._judge(_about_code(records), code, {}, pace=pace)

    def is_aged(self, record: Record) -> bool:
        """Whether a memory has gone more than `stale_age_days` without being updated or confirmed."""
        return verdicts.age(record) > self._stale_age_days

    def follow(self, refs: Collection[str]) -> None:
        """Notes that these memories have changed, so that their old verdicts are not saved and `unjudged` offers them
        again.
        """
        with self._guard:
            self._changed.update(refs)
        if self._unjudged is not None:
            self._unjudged.update(refs)

    def unjudged(self, most: int) -> list[Record]:
        """Some memories that have no remembered verdict, for judging ahead of need. Each is offered once.

        Those for which a hook had no time come first.
        """
        records = self._catalog.findable
        if self._unjudged is None:
            self._unjudged = records.keys() - self._packed.keys()
        found: list[Record] = []
        while (self._overdue or self._unjudged) and len(found) < most:
            record = records.get((self._overdue or self._unjudged).pop())
            if record:
                found.append(record)
        return found

    def save(self) -> bool:
        """Saves the verdicts on the memories as they are now, and says whether any were new."""
        if not self._unsaved:
            return False
        with self._guard:
            current = self._catalog.findable.keys() - self._changed
            for ref in self._packed.keys() - current:
                del self._packed[ref]
            self._unsaved = False
            self._file.save(self._packed)
        return True

    @functools.cached_property
    def _packed(self) -> dict[str, bytes]:
        """A `_Remembered` for each ref, which is unpacked only when it is asked for."""
        return self._file.load() or {}

    def _verdict(self, record: Record, from_code: _Remembered | None) -> Verdict:
        if from_code is None:
            return verdicts.verdict(verdicts.from_header(record, is_old=self.is_aged(record)))
        from_header = verdicts.from_header(record, is_old=self.is_aged(record) and from_code.code_moved_on)
        findings = [Finding(*row) for row in from_code.findings]
        if record.branch:  # It cannot be updated from here.
            findings = [replace(finding, fix=None) for finding in findings]
        return verdicts.verdict([*findings, *from_header], from_code.checked)

    def _against_code(self, records: Sequence[Record], *, may_skimp: bool, pace: Pace = iter) -> dict[str, _Remembered]:
        records = _about_code(records)
        if not records:
            return {}
        # A look at the whole tree that was taken for this very hook is as good as a new one.
        since = time.monotonic() - (_SECONDS_BETWEEN_WIDE_LOOKS if may_skimp else deadline.spent())
        found: dict[str, _Remembered] = {}
        if deadline.is_set():
            self._judge_in_time(records, found, since)
        else:
            self._judge(records, self._code, found, since=since, pace=pace)
        return {record.ref: found.get(record.ref) or self._pending(record) for record in records}

    def _judge_in_time(self, records: list[Record], found: dict[str, _Remembered], since: float) -> None:
        """Adds to `found` for as long as a hook can wait. If it is late already, verdicts are only looked up."""
        refs = set() if deadline.is_late() else {record.ref for record in records} - self._under_way

        def judge(code: ProjectCode) -> None:
            self._under_way.update(refs)
            try:
                self._judge(records, code, found, since=since, may_examine=refs.__contains__)
            finally:
                self._under_way.difference_update(refs)

        self._code.attempt(judge)

    def _pending(self, record: Record) -> _Remembered:
        """What stands in for a verdict that is not known yet.

        It keeps the last findings, so that a broken text stays withheld. Their fixes might do harm by now.
        """
        self.given_unchecked.add(record.ref)
        self._overdue.add(record.ref)
        last = self._remembered(record)
        findings = [Finding(*row) for row in last.findings] if last else []
        dated = [replace(finding, detail=f"as last checked, {finding.detail}", fix=None) for finding in findings]
        return _not_checked(record, dated)

    def _remembered(self, record: Record) -> _Remembered | None:
        """The last verdict on this revision of a memory, which may be out of date."""
        packed = self._packed.get(record.ref)
        known = _Remembered._make(cache.unpack(packed)) if packed else None
        return known if known and known.revision == record.revision else None

    def _judge(
        self,
        records: Sequence[Record],
        code: ProjectCode,
        found: dict[str, _Remembered],
        *,
        since: float = math.inf,
        pace: Pace = iter,
        may_examine: Callable[[str], bool] = lambda ref: True,
    ) -> None:
        """Adds each verdict to `found` as soon as it is known. A version of the tree taken after `since` is trusted."""
        last = [(record, self._remembered(record)) for record in records]
        last.sort(key=lambda pair: bool(pair[1] and pair[1].history_version))  # Those may have to wait for git.
        history = functools.cache(code.history_version)
        with code.snapshot() as snapshot:
            for record, known in last:
                if known and self._stands(known, record, history, snapshot.working, since):
                    found[record.ref] = known
                    self._keep(record)
            doubtful = [record for record in records if record.ref not in found and may_examine(record.ref)]
            if not doubtful:
                return
            results = self._examine(doubtful, snapshot, history())
            for _ in saving(pace(doubtful), self.save):
                ref, found[ref] = next(results)

    def _stands(
        self, known: _Remembered, record: Record, history: Callable[[], HistoryVersion], tree: WorkingTree, since: float
    ) -> bool:
        """Whether nothing that a remembered verdict rests on has changed."""
        if tree.refusal or known.tree_version == _OUTDATED or known.is_aged != self.is_aged(record):
            return False
        if any(tree.stamp(path) != stamp for path, stamp in known.stamps.items()):
            return False
        version = known.history_version
        if version and version != history().of_memory(record, and_code=bool(known.findings)):
            return False
        return known.tree_version is None or known.tree_version == self._tree_version(tree, since)

    def _tree_version(self, tree: WorkingTree, since: float = math.inf) -> str | None:
        """The version of the whole tree, which takes a stat of every file unless one was taken after `since`."""
        version, taken_at = self._wide_look
        if version and taken_at > since:
            return version
        if tree not in self._looked_at:  # A tree keeps its version, which grows no newer by being asked for again.
            self._looked_at.add(tree)
            began = time.monotonic()
            self._wide_look = (tree.version, began)
        return tree.version

    def _examine(
        self, records: Sequence[Record], snapshot: Snapshot, history: HistoryVersion
    ) -> Iterator[tuple[str, _Remembered]]:
        """Each memory's ref and verdict, in no particular order."""
        from mdmem.freshness.check import examine_each  # Slow to import, and a cached read does without.
        from mdmem.freshness.parsed_memory import ParsedMemory

        aged = {record.ref for record in records if self.is_aged(record)}
        ordered = sorted(records, key=lambda record: record.git_hash or "")  # Those of one commit share its tree.
        for start in range(0, len(ordered), _EXAMINED_AT_ONCE):
            memories = []
            for record in ordered[start : start + _EXAMINED_AT_ONCE]:
                document = self._catalog.document(record)
                if document:
                    memories.append(ParsedMemory(record, document))
                else:  # Its file has just changed or gone.
                    yield record.ref, _not_checked(record)
            for memory, result in examine_each(snapshot, snapshot.working, memories, aged):
                yield memory.record.ref, self._remember(memory.record, result, snapshot.working, history)

    def _remember(self, record: Record, result: "Examined", tree: WorkingTree, history: HistoryVersion) -> _Remembered:
        """A result with what it rests on. It can stand later only if every change to that would be noticed."""
        is_aged = self.is_aged(record)
        rests_on_whole_tree = bool(result.findings) or result.rests_on_any_file
        rests_on_history = bool(result.findings) or is_aged or result.baseline.is_provisional
        known = _Remembered(
            revision=record.revision,
            is_aged=is_aged,
            stamps={path: tree.stamp(path) for path in result.relied_on},
            tree_version=self._tree_version(tree) if rests_on_whole_tree else None,
            history_version=history.of_memory(record, and_code=bool(result.findings)) if rests_on_history else None,
            findings=[astuple(finding) for finding in result.findings],
            code_moved_on=result.code_moved_on,
            checked=result.checked,
        )
        is_settled = all(map(tree.is_settled, result.relied_on)) and (known.tree_version or not rests_on_whole_tree)
        is_lasting = all(finding.kind not in _NEVER_LASTING for finding in result.findings)
        if is_settled and is_lasting and tree.refusal is None:
            self._keep(record, known)
        elif known.findings:  # It is still the best that a hook can say until there is time for another.
            self._keep(record, known._replace(tree_version=_OUTDATED))
        return known

    def _keep(self, record: Record, new: _Remembered | None = None) -> None:
        """Has a memory's verdict saved, or a `new` one, unless the memory has changed while it was being judged."""
        with self._guard:
            current = self._catalog.findable.get(record.ref)
            if current and current.revision == record.revision:
                self._changed.discard(record.ref)
                if new and new != self._remembered(record):
                    self._packed[record.ref] = cache.pack(tuple(new))
                    self._unsaved = True


def _not_checked(record: Record, last_findings: Sequence[Finding] = ()) -> _Remembered:
    findings = [*last_findings, Finding(verdicts.NOT_CHECKED_YET, None, "not yet compared with the code")]
    return _Remembered(record.revision, False, {}, findings=list(map(astuple, findings)), code_moved_on=False)


def _about_code(records: Sequence[Record]) -> list[Record]:
    return [record for record in records if record.scope != "global" and record.readable]
