"""Which files differ between a memory's start and the working tree, and where lines have gone from one to another."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.changes import pieces
from mdmem.freshness.changes.pieces import Piece
from mdmem.freshness.changes.versions import ABSENT, Start, Versions
from mdmem.freshness.code import languages
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.code.listing import prominence
from mdmem.freshness.code.source import Source

_BENCHMARK = lazy_regex(r"(?:^|/)bench(?:es|marks?)?/")
_GENERATED = lazy_regex(r"@generated|generated\b.*\bdo not edit", re.IGNORECASE)
_TOP_CHARS = 500
_MOST_FILES = 5000
_SHORTEST_TELLING_LINE = 12
_SHARE_OF_A_RENAME = 0.5


class FileChange(NamedTuple):
    """A file that differs, with the lines that it has lost and gained. A path is None where it did not exist."""

    old_path: str | None
    new_path: str | None
    lost: set[str]
    gained: set[str]

    @property
    def path(self) -> str:
        """Its path as it is now, or as it was if it is deleted."""
        return self.new_path or self.old_path or ""


class Comparison:
    """The differences between the code at a start and in the working tree. Nothing is read until it is asked for.

    `looked_at` collects the working files that were parsed.
    """

    def __init__(self, versions: Versions, start: Start) -> None:
        self.versions = versions
        self.start = start
        self.looked_at: set[str] = set()
        self._old_pieces: dict[str, dict[str, Piece]] = {}
        self._new_pieces: dict[str, dict[str, Piece]] = {}

    def among(self, paths: Collection[str]) -> list[FileChange]:
        """Those of the files that differ. The rest of the tree is looked at only if one of them has come or gone."""
        commit, texts = self.start
        paths = [path for path in paths if path in texts or not self.versions.is_known_to_match(commit, path)]
        self.versions.look_up(commit, [path for path in paths if path not in texts])
        found = []
        for change in filter(None, map(self._change_in, paths)):
            if not (change.old_path and change.new_path):
                renames = self._renames if is_product(change.path) else self._other_renames
                change = renames.get(change.path, change)
            if change not in found:
                found.append(change)
        return found

    @cached_property
    def everywhere(self) -> list[FileChange]:
        """All the files that differ, apart from tests, docs, data and vendored code."""
        changes = [self._renames.get(each.path, each) for each in self._all]
        return list({change.path: change for change in changes}.values())

    def destination_of(self, lines: Iterable[str]) -> str | None:
        """The file that has gained the most of these lines."""
        return _most_voted(lines, self._gainers)

    def origin_of(self, lines: Iterable[str]) -> str | None:
        """The file that has lost the most of these lines."""
        return _most_voted(lines, self._losers)

    def has_moved(self, lines: Iterable[str]) -> bool:
        """Whether each of these lines was lost in one place and gained in another."""
        telling = _telling(lines)
        return bool(telling) and all(line in self._gainers and line in self._losers for line in telling)

    def old_pieces(self, path: str | None) -> dict[str, Piece]:
        """A file's pieces as they were at the start."""
        return self._pieces(path, self.old_text, self._old_pieces)

    def new_pieces(self, path: str | None) -> dict[str, Piece]:
        """A file's pieces as they are now."""
        self.looked_at.update([path] if path else [])
        return self._pieces(path, self.versions.working, self._new_pieces)

    def old_text(self, path: str) -> str:
        """A file's text at the start. Raises `CannotRead`."""
        if path in self.start.texts:
            return self.start.texts[path]
        return self.versions.at(self.start.commit, path)

    def _pieces(
        self, path: str | None, read: Callable[[str], str], known: dict[str, dict[str, Piece]]
    ) -> dict[str, Piece]:
        if path is None:
            return {}
        if path not in known:
            known[path] = _cut(path, read(path))
        return known[path]

    @cached_property
    def _all(self) -> list[FileChange]:
        """The product's files that differ, where a renamed one counts as one deleted and one added."""
        return self._changes_in(is_product)

    def _changes_in(self, is_wanted: Callable[[str], bool]) -> list[FileChange]:
        paths = filter(is_wanted, {*self.versions.differing_from(self.start.commit), *self.start.texts})
        return list(filter(None, map(self._change_in, sorted(paths, key=prominence)[:_MOST_FILES])))

    def _change_in(self, path: str) -> FileChange | None:
        try:
            old, new = self.old_text(path), self.versions.working(path)
        except CannotRead:
            return None
        if old == new:
            return None
        return _change(None if old == ABSENT else path, None if new == ABSENT else path, _lines(old), _lines(new))

    @cached_property
    def _renames(self) -> dict[str, FileChange]:
        return _renames_among(self._all)

    @cached_property
    def _other_renames(self) -> dict[str, FileChange]:
        """The renames of tests, examples and the like, which are read only for a memory that is about one."""
        return _renames_among(self._changes_in(languages.is_code))

    @cached_property
    def _gainers(self) -> dict[str, str]:
        return _by_line((each.path, each.gained) for each in self._all)

    @cached_property
    def _losers(self) -> dict[str, str]:
        return _by_line((each.path, each.lost) for each in self._all)


def is_product(path: str) -> bool:
    """Whether a file is the project's own code or settings, rather than a test, a document or something borrowed."""
    return languages.is_own_code(path) and not _BENCHMARK.search(path)


def is_generated(text: str) -> bool:
    """Whether a file says at its top that a program wrote it."""
    return bool(_GENERATED.search(text, 0, _TOP_CHARS))


@lru_cache(maxsize=4)  # In a server, the version that one edit leaves is the one that the next starts from.
def _cut(path: str, text: str) -> dict[str, Piece]:
    return pieces.cut(Source(path, text))


def _renames_among(changes: list[FileChange]) -> dict[str, FileChange]:
    """The files that were renamed, under both their paths. Git cannot tell those that are not staged yet."""
    added = {each.path: each for each in changes if each.old_path is None}
    gainers = _by_line((each.path, each.gained) for each in added.values())
    copies = {frozenset(each.gained): each.path for each in added.values() if each.gained}  # Short lines get no vote.
    renames = {}
    for deleted in (each for each in changes if each.new_path is None):
        successor = added.get(_most_voted(deleted.lost, gainers) or copies.get(frozenset(deleted.lost), ""))
        if successor is None or successor.path in renames:
            continue
        shared = len(deleted.lost & successor.gained)
        if shared >= _SHARE_OF_A_RENAME * max(len(deleted.lost), len(successor.gained)):
            renamed = _change(deleted.path, successor.path, deleted.lost, successor.gained)
            renames[deleted.path] = renames[successor.path] = renamed
    return renames


def _change(old_path: str | None, new_path: str | None, old_lines: set[str], new_lines: set[str]) -> FileChange:
    return FileChange(old_path, new_path, old_lines - new_lines, new_lines - old_lines)


def _lines(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _telling(lines: Iterable[str]) -> set[str]:
    """The lines that are long enough to be recognised, without their indents."""
    return {line for line in map(str.strip, lines) if len(line) >= _SHORTEST_TELLING_LINE}


def _by_line(files: Iterable[tuple[str, set[str]]]) -> dict[str, str]:
    """For each line of some files, the path of one that has it."""
    paths: dict[str, str] = {}
    for path, lines in files:
        paths |= dict.fromkeys(lines, path)
    return paths


def _most_voted(lines: Iterable[str], paths_by_line: dict[str, str]) -> str | None:
    votes = Counter(paths_by_line[line] for line in _telling(lines) if line in paths_by_line)
    return max(sorted(votes), key=votes.__getitem__, default=None)
