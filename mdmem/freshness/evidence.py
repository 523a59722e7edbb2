"""Turning a failure into a finding that can be acted on: the memory's words, the commit, and where things went."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from mdmem.core.model import Finding
from mdmem.core.text import one_line
from mdmem.freshness import successors
from mdmem.freshness.anchors import BY_NAME_ALONE, DEFINITIONS, RECIPES, Anchor, Failure, Fault
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree, names_one_file
from mdmem.freshness.kinds import KINDS
from mdmem.freshness.kinds.definitions import symbols
from mdmem.freshness.kinds.places import paths
from mdmem.freshness.snapshot import Snapshot
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.git import files, history
from mdmem.git.history import Commit, FileVersion
from mdmem.syntax import secrets

_MOST_VERSIONS = 150
_MOST_NAMED = 50  # For more files than this, git is asked to list them all.
_DECIDED_AT_THE_NAME = (*DEFINITIONS, "name", "env", "value")
_FOLLOW_A_MOVE = (*DEFINITIONS, "value", "equals", "param", "takes", "gives", "items", "count")
_LINES_AROUND = 2  # Enough for a decorator above, or a wrapped value below.
_CHARS_SAID = 300
_CHARS_SAID_BEFORE = 160


class _Cause(NamedTuple):
    """The change after which an anchor no longer held. `commit` is None for one that is not committed."""

    commit: Commit | None
    version: FileVersion


class _Explanation(NamedTuple):
    """The parts of a `Finding` that are the same for every memory with that failure."""

    detail: str
    file: str | None
    now: str | None = None
    commit: str | None = None


def only_file(paths: Iterable[str]) -> str | None:
    """The one file that all these paths name, for a finding's `file` field. None if they name several, a folder or a
    glob.
    """
    distinct = set(paths)
    if len(distinct) != 1:
        return None
    path = distinct.pop()
    return path if names_one_file(path) else None


class Investigator:
    """Explains a batch of failures with one pass over their files' history, which goes back no further than it must."""

    def __init__(self, snapshot: Snapshot, tree: Tree, failures: Sequence[Failure]) -> None:
        self._snapshot = snapshot
        self._tree = tree
        self._files = sorted({failure.claimed.anchor.file for failure in failures if not failure.is_unread})
        self._log = snapshot.changes_to(self._files)
        self._changes: dict[str, list[_Cause]] = defaultdict(list)  # As far as the log has been read.
        self._explained: dict[tuple[Anchor, Fault], _Explanation] = {}
        self._certain: dict[tuple[Anchor, Fault], str | None] = {}
        self._causes: dict[Anchor, _Cause | None] = {}
        self._held: dict[tuple[Anchor, str], bool] = {}
        self._new_places: dict[str, str | None] = {}
        self._changes_after_moves: dict[str, list[_Cause]] = {}

    def finding(self, failure: Failure) -> Finding:
        """Turns one of the batch's failures into a finding, with the text's words and, if known, the commit that broke
        it.
        """
        mention = failure.claimed.mention
        fault = failure.fault
        explanation = self._explanation(failure)
        # In a language whose negations are unknown, the sentence may say that the thing is gone.
        is_unclear = LEVEL_OF[fault.kind] == "broken" and not mention.sentence.is_understood
        return Finding(
            "unclear" if is_unclear else fault.kind,
            fault.reference,
            explanation.detail,
            said=one_line(mention.sentence.text[max(0, mention.start - _CHARS_SAID_BEFORE) :], _CHARS_SAID),
            line=mention.line or None,
            now=explanation.now,
            commit=explanation.commit,
            file=explanation.file,
        )

    def was_once_true(self, failure: Failure) -> bool:
        """Whether what failed was true at some point in this branch's history."""
        return self._cause(failure.claimed.anchor) is not None

    def certain_now(self, failure: Failure) -> str | None:
        """The new value, place or name of what failed, unless that is unknown, only a guess, or a secret.

        A name has as many parts as the anchor's: `Session.load` may have become `Session.read` or `Store.load`.
        """
        key = failure.claimed.anchor, failure.fault
        if key not in self._certain:
            self._certain[key] = self._if_certain(self._explanation(failure).now, *key)
        return self._certain[key]

    def _if_certain(self, now: str | None, anchor: Anchor, fault: Fault) -> str | None:
        if now is None or LEVEL_OF[fault.kind] != "broken":
            return None
        if fault.kind in ("value-changed", "version-changed") or anchor.kind in RECIPES:
            return now
        cause = self._cause(symbols.traced(anchor, fault))
        try:
            if fault.kind == "path-gone":
                return self._sure_place(anchor, now, cause)
            if fault.kind == "symbol-moved" and "#" not in now:
                return self._sure_home(anchor, now, cause)
            return self._sure_name(anchor, now.rpartition("#")[2], cause)
        except CannotRead:
            return None

    def _sure_place(self, anchor: Anchor, guess: str, cause: _Cause | None) -> str | None:
        if cause is None:
            return None
        is_sure = successors.is_sure_place(anchor.file, guess, cause.version, cause.commit, self._snapshot, self._tree)
        return guess if is_sure else None

    def _sure_home(self, anchor: Anchor, guess: str, cause: _Cause | None) -> str | None:
        before = cause.version.before if cause else None
        old = self._snapshot.version(anchor.file, before) if before else None
        return guess if successors.is_sure_home(anchor, old, self._tree) else None

    def _sure_name(self, anchor: Anchor, guess: str, cause: _Cause | None) -> str | None:
        """Judged by the change that took the name away, since later edits to the body hide a plain rename."""
        versions = self._versions_around(anchor.file, cause)
        return successors.sure_name(anchor.name, guess, *versions) if versions else None

    def _versions_around(self, file: str, cause: _Cause | None) -> tuple[Source, Source] | None:
        """A file before and after a change. After one that moved it, or is uncommitted, that is as it is now."""
        if cause is None or not cause.version.before:
            return None
        after = cause.version.after if cause.commit else None
        new = self._snapshot.version(file, after) if after else self._current(file)
        return (self._snapshot.version(file, cause.version.before), new) if new else None

    def _current(self, file: str) -> Source | None:
        """A file as it is now, wherever it has moved."""
        return self._tree.source(self._new_place(file) or file)

    def _new_place(self, file: str) -> str | None:
        """Where a file that is gone has moved to, if history leaves no doubt of that."""
        if file not in self._new_places:
            anchor = Anchor("path", file)
            cause = None if self._tree.exists(file) else self._cause(anchor)
            guess = cause and successors.new_place(file, cause.version, cause.commit, self._snapshot, self._tree)
            self._new_places[file] = guess and self._sure_place(anchor, guess, cause)
        return self._new_places[file]

    def _explanation(self, failure: Failure) -> _Explanation:
        key = failure.claimed.anchor, failure.fault
        if key not in self._explained:
            self._explained[key] = self._explain(failure)
        return self._explained[key]

    def _explain(self, failure: Failure) -> _Explanation:
        anchor = failure.claimed.anchor
        file = only_file([failure.path])
        if failure.is_unread:
            return _Explanation(failure.fault.detail, file)
        cause = self._cause(symbols.traced(anchor, failure.fault))
        fault = self._with_successor(failure, cause)
        detail = fault.detail + _since(cause)
        now = fault.now
        if secrets.holds_one(detail) or (now and secrets.holds_one(f"{fault.reference} = {now}")):
            # The code may hold a secret that the memory never did.
            detail = f"`{fault.reference}` in {anchor.file} has changed"
            now = None
        if cause is None:
            return _Explanation(detail, file, now)
        # For a folder or a glob, the file is the last that it had.
        return _Explanation(detail, file or cause.version.path, now, cause.commit.hash if cause.commit else None)

    def _with_successor(self, failure: Failure, cause: _Cause | None) -> Fault:
        """The fault, with where its file has moved or what its definition is called, if that can be told."""
        anchor, fault = failure.claimed.anchor, failure.fault
        if fault.kind == "path-gone":
            commit, version = cause or (None, None)
            place = successors.new_place(anchor.file, version, commit, self._snapshot, self._tree)
            if place:
                moved = "moved" if cause else "may have moved"
                return fault._replace(detail=f"{fault.detail}; it {moved} to {place}", now=place)
        name = self._new_name(anchor, fault, cause)
        if name:
            return fault._replace(detail=f"{fault.detail}; it seems to be `{name}` now", now=name)
        return fault

    def _new_name(self, anchor: Anchor, fault: Fault, cause: _Cause | None) -> str | None:
        """What a definition or a recipe that is gone seems to be called now."""
        if anchor.kind in RECIPES:
            versions = self._versions_around(anchor.file, cause) if self._tree.exists(anchor.file) else None
            return successors.new_recipe(anchor, *versions, self._tree) if versions else None
        if fault.kind != "symbol-gone" or cause is None or not cause.version.before:
            return None
        old, current = self._snapshot.version(anchor.file, cause.version.before), self._current(anchor.file)
        return successors.new_name(anchor, old, current) if current else None

    def _cause(self, anchor: Anchor) -> _Cause | None:
        if anchor not in self._causes:
            try:
                self._causes[anchor] = self._cause_after_a_move(anchor) or self._last_change_that_broke(anchor)
            except CannotRead:
                self._causes[anchor] = None  # Passing over that version would blame the wrong commit.
        return self._causes[anchor]

    def _cause_after_a_move(self, anchor: Anchor) -> _Cause | None:
        """The change that broke an anchor in the place to which its file has moved. The move itself did no harm."""
        place = self._new_place(anchor.file) if anchor.kind in _FOLLOW_A_MOVE else None
        source = self._tree.source(place) if place else None
        if source is None or KINDS[anchor.kind].holds_in(anchor, source):
            return None
        head = self._snapshot.at("HEAD")
        at_head = head.blob(source.path) if head else None
        if at_head is None:  # The move is not committed, so that path's history is another file's.
            return None
        return self._breaking_change(anchor, source.path, at_head, self._changes_after_move(source.path))

    def _changes_after_move(self, place: str) -> list[_Cause]:
        """A file's changes since it arrived in its present place, the newest first."""
        if place not in self._changes_after_moves:
            with closing(history.changes_to(self._snapshot.git, [place])) as log:
                later = takewhile(lambda change: change.version.before, map(_Cause._make, log))
                self._changes_after_moves[place] = list(islice(later, _MOST_VERSIONS))
        return self._changes_after_moves[place]

    def _last_change_that_broke(self, anchor: Anchor) -> _Cause | None:
        if names_one_file(anchor.file):
            path, changes = anchor.file, self._changes_to(anchor.file)
        else:
            last_changes = self._last_changes_within(anchor.file)
            if not last_changes:
                return None
            path, changes = last_changes[0].version.path, iter(last_changes)
        return self._breaking_change(anchor, path, self._at_head.get(path), changes)

    def _breaking_change(
        self, anchor: Anchor, path: str, at_head: str | None, changes: Iterable[_Cause]
    ) -> _Cause | None:
        """The newest of some changes that broke an anchor, or an uncommitted one if it holds in the blob `at_head`."""
        # The newest change by date may be on a branch that a merge overruled, so HEAD is asked.
        if self._holds(anchor, path, at_head):
            return _Cause(None, FileVersion(path, at_head, at_head))
        for change in changes:
            path = change.version.path
            if self._holds(anchor, path, change.version.before):
                is_broken_by_it = anchor.kind in BY_NAME_ALONE or not self._holds(anchor, path, change.version.after)
                if is_broken_by_it:
                    return change
        return None

    def _changes_to(self, file: str) -> Iterator[_Cause]:
        """Yields a file's changes, the newest first."""
        for number in range(_MOST_VERSIONS):
            while len(self._changes.get(file, ())) == number:
                if not self._read_a_change():
                    return
            yield self._changes[file][number]

    def _last_changes_within(self, place: str) -> list[_Cause]:
        """The last change of each file in a folder or a glob, the newest first, but deletions after the others."""
        while self._read_a_change():
            pass
        latest = [changes[0] for path, changes in self._changes.items() if paths.covers(place, path)]
        return sorted(latest, key=lambda each: each.version.after is None)

    def _read_a_change(self) -> bool:
        """Reads one more change from the log, and says whether there was any."""
        for commit, version in self._log:
            self._changes[version.path].append(_Cause(commit, version))
            return True
        return False

    def _holds(self, anchor: Anchor, path: str, blob: str | None) -> bool:
        if blob is None:
            return False
        if anchor.kind in BY_NAME_ALONE:
            return True
        source = self._snapshot.version(path, blob)
        # Most versions differ only far from the name, and parsing each of them would take seconds.
        version = _lines_around_name(anchor, source.text) if anchor.kind in _DECIDED_AT_THE_NAME else blob
        if (anchor, version) not in self._held:
            self._held[anchor, version] = KINDS[anchor.kind].holds_in(anchor, source)
        return self._held[anchor, version]

    @cached_property
    def _at_head(self) -> files.BlobIds:
        are_few = len(self._files) <= _MOST_NAMED and all(map(names_one_file, self._files))
        return files.at_commit(self._snapshot.git, "HEAD", only=self._files if are_few else ()) or {}


def _lines_around_name(anchor: Anchor, text: str) -> str:
    """The lines of a file that have an anchor's name or its owner's, with their neighbours."""
    names = anchor.name.split(".")
    lines = text.split("\n")
    numbers = [number for number, line in enumerate(lines) if any(name in line for name in names)]
    return "\n".join("\n".join(lines[max(0, at - _LINES_AROUND) : at + _LINES_AROUND + 1]) for at in numbers)


def _since(cause: _Cause | None) -> str:
    """The end of a finding's detail, which says when the code changed."""
    if cause is None:
        return ""
    if cause.commit is None:
        return " (uncommitted)"
    return f' (since commit {cause.commit.hash[:8]}, "{one_line(cause.commit.subject, 70)}")'
