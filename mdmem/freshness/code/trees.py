"""The project's files as they are in the working tree, in git's index or at a commit."""

import hashlib
import marshal
import os
import re
import stat
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TypeVar

from mdmem.folders import STORE
from mdmem.freshness.code import words
from mdmem.freshness.code.knowledge import Knowledge
from mdmem.freshness.code.listing import Listing, prominence
from mdmem.freshness.code.source import Source
from mdmem.freshness.git import Git, Objects
from mdmem.store import cache

T = TypeVar("T")

MAX_FILE_BYTES = 1024 * 1024
_ESCAPES = re.compile(r"^/|^[A-Za-z]:|[\\\0]|(?:^|/)(?:\.\.|\.git)(?:/|$)", re.IGNORECASE)


class Tree(ABC):
    """Nothing is listed or read until it is asked for. `trail` collects the paths that answers relied on."""

    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.trail: set[str] = set()
        self._indexed: dict[int, dict[int, list[str]]] = {}
        self._derived: dict[object, object] = {}

    @property
    @abstractmethod
    def listing(self) -> Listing: ...

    @property
    def files(self) -> set[str]:
        return self.listing.files

    @abstractmethod
    def blob(self, path: str) -> str | None:
        """The id of a regular file's contents."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Empty for a file that is too large to be code."""

    def exists(self, path: str) -> bool:
        return path in self.files

    def source(self, path: str) -> Source | None:
        self.trail.add(path)
        blob = self.blob(path)
        return None if blob is None else self.knowledge.source(path, blob, lambda: self.read(path))

    def derived(self, compute: "Callable[[Tree], T]") -> T:
        """Computed once for this tree."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]  # type: ignore[return-value]

    def using(self, name: str, *, worst: int = 1) -> Iterator[Source]:
        """Files that may have this name in their code, the product's own first, down to rank `worst`."""
        for rank in range(min(worst, 1) + 1):
            owners = self._owners(rank)
            holders = [set(self.knowledge.words.holders(word)) for word in words.split(name.encode(errors="replace"))]
            paths = (
                path for number in (set.intersection(*holders) if holders else ()) for path in owners.get(number, ())
            )
            yield from filter(None, map(self.source, sorted(paths, key=prominence)))

    def may_use(self, name: str) -> bool:
        """A quick guess, which is wrong only about a name that is new in the last second or two."""
        return True

    def fact(self, path: str, read: Callable[[Source], T]) -> T | None:
        """What a function makes of a file. Remembered by contents, so that other trees need not read it again."""
        key = read, path, self.blob(path)
        if key not in self.knowledge.facts:
            self.knowledge.facts[key] = read(source) if (source := self.source(path)) else None
        return self.knowledge.facts[key]  # type: ignore[return-value]

    def _owners(self, rank: int) -> dict[int, list[str]]:
        """The paths of one rank by their number in the word index, which is brought up to date for them."""
        if rank not in self._indexed:
            index, owners = self.knowledge.words, defaultdict(list)
            for path, blob in self._blobs(self.listing.code[rank]):
                if blob not in index.numbers:
                    data = self.read(path)
                    index.add(blob, b"" if b"\0" in data else data)
                    self.knowledge.unsaved = True
                owners[index.numbers[blob]].append(path)
            self._indexed[rank] = owners
        return self._indexed[rank]

    def _blobs(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        return ((path, blob) for path in paths if (blob := self.blob(path)))


class GitTree(Tree):
    """A commit, or git's index."""

    def __init__(self, knowledge: Knowledge, objects: Objects, entries: dict[str, str | None]) -> None:
        super().__init__(knowledge)
        self._objects = objects
        self._entries = entries

    @cached_property
    def listing(self) -> Listing:
        return Listing(self._entries)

    @property
    def stored(self) -> list[str]:
        """The regular files of mdmem's own store, which `listing` leaves out."""
        return [path for path, blob in self._entries.items() if blob and path.startswith(f"{STORE}/")]

    def blob(self, path: str) -> str | None:
        return self._entries.get(path)

    def read(self, path: str) -> bytes:
        blob = self._entries.get(path)
        return (blob and self._objects.read(blob, MAX_FILE_BYTES)) or b""


class WorkingTree(Tree):
    """The files on disk, at one moment: each is looked at once."""

    def __init__(self, knowledge: Knowledge, git: Git, objects: Objects) -> None:
        super().__init__(knowledge)
        self._objects = objects
        self._began = cache.now()
        self._prefix = f"{git.root}{os.sep}"
        self._stats: dict[str, os.stat_result | None] = {}
        self._ids: dict[str, str] = {}
        self._plain_folders = {"": True}

    @cached_property
    def listing(self) -> Listing:
        return self.knowledge.lister.current()

    @cached_property
    def fingerprint(self) -> str | None:
        """Changes when any file does. None while a file is too new to be sure of that."""
        stamps = cache.settled_stamps([self._prefix + path for path in self.listing.ordered], self._began)
        return None if stamps is None else hashlib.sha256(marshal.dumps(stamps, 2)).hexdigest()

    def stat(self, path: str) -> os.stat_result | None:
        """Anchors come from files that anyone may have written, so a path that leaves the project has none."""
        if path not in self._stats:
            try:
                inside = not _ESCAPES.search(path) and self._is_plain(path.rpartition("/")[0])
                self._stats[path] = os.lstat(self._prefix + path) if inside else None
            except (OSError, ValueError):
                self._stats[path] = None
        return self._stats[path]

    def stamp(self, path: str) -> cache.Stamp | None:
        return cache.stamp(found) if (found := self.stat(path)) else None

    def is_settled(self, path: str) -> bool:
        return (found := self.stat(path)) is None or cache.settled_stamp(found, self._began) is not None

    def exists(self, path: str) -> bool:
        self.trail.add(path)
        found = self.stat(path)
        return (found is not None and not stat.S_ISDIR(found.st_mode)) or path in self.files

    def source(self, path: str) -> Source | None:
        """Reading one file is cheaper than loading what is known of them all."""
        if (found := self.stat(path)) is None or not stat.S_ISREG(found.st_mode):
            return super().source(path)
        self.trail.add(path)
        if path not in self._ids:
            self._ids[path] = blob_id(self.read(path))
        return self.knowledge.source(path, self._ids[path], lambda: self.read(path))

    def blob(self, path: str) -> str | None:
        if (found := self.stat(path)) is None:
            return self.listing.sparse.get(path)
        if not stat.S_ISREG(found.st_mode):
            return None
        known = self.knowledge.blobs.get(path)
        if known is None or known[0] != cache.stamp(found):
            stamp, data = cache.settled_stamp(found, self._began), self.read(path)
            known = self.knowledge.blobs[path] = stamp, blob_id(data)
            self.knowledge.unsaved = True
        return known[1]

    def read(self, path: str) -> bytes:
        if (found := self.stat(path)) is None:  # Left out of a sparse checkout.
            blob = self.listing.sparse.get(path)
            return (blob and self._objects.read(blob, MAX_FILE_BYTES)) or b""
        if found.st_size > MAX_FILE_BYTES or not stat.S_ISREG(found.st_mode):
            return b""
        try:
            with open(self._prefix + path, "rb", buffering=0) as file:
                return file.read()
        except OSError:
            return b""

    def may_use(self, name: str) -> bool:
        listing, until = self.knowledge.indexed
        if listing is self.listing and time.monotonic() < until:
            return all(any(True for _ in self.knowledge.words.holders(word)) for word in words.split(name.encode()))
        if not self.knowledge.patience:
            return True
        for rank in (0, 1):
            self._owners(rank)
        self.knowledge.indexed = self.listing, time.monotonic() + self.knowledge.patience
        return True

    def _blobs(self, paths: list[str]) -> Iterator[tuple[str, str]]:
        """As the base class does, but with the least work for the thousands of files that have not changed."""
        known, prefix, lstat = self.knowledge.blobs, self._prefix, os.lstat
        for path in paths:
            try:
                stamp, blob = known[path]
                if cache.stamp(lstat(prefix + path)) == stamp:
                    yield path, blob
                    continue
            except (KeyError, OSError):
                pass
            yield from super()._blobs([path])

    def _is_plain(self, folder: str) -> bool:
        """Reached through no symbolic link."""
        if folder not in self._plain_folders:
            parent = folder.rpartition("/")[0]
            self._plain_folders[folder] = self._is_plain(parent) and not os.path.islink(self._prefix + folder)
        return self._plain_folders[folder]


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
