"""Disposable files in the user's cache, and the stamps that tell when something cached is out of date.

A stamp is a summary of a file's metadata that changes whenever the file does.
Hooks import this module before every tool call, so what only a writer needs is imported on use.
"""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from mdmem import __version__
from mdmem.core import places

if TYPE_CHECKING:
    from pathlib import Path

T = TypeVar("T")
K = TypeVar("K")

Stamp = tuple[int, int, int, int]  # A plain tuple, since thousands are made, compared and marshalled in each call.
Stamps = dict[str, Stamp | None]  # By path. A file that does not exist has None.

_LAYOUT = 18  # Raise it when anything cached changes shape or meaning within a version.
EDITION = f"{__version__}-{_LAYOUT}-{sys.implementation.cache_tag}"  # How the name of each of our folders ends.
# A file with a device number, a space and a path. Other versions read it, so its form must not change.
OWNER_NOTE = "owner"
_MOST_ITEMS_OF_OTHERS = 5000
_CHECKSUM_BYTES = 4
# A file can change twice within one tick of its file system's clock: 2 s on FAT, a few ms elsewhere.
_COARSE_TICK_NS = 2 * 10**9
_FINE_TICK_NS = 20 * 10**6
_ROUND_TIME_NS = 10**7  # A time that is a multiple of this is taken to come from a coarse clock.

# For parts of a cached value that are to be decoded only when they are needed.
pack: Callable[[Any], bytes] = marshal.dumps
unpack: Callable[[bytes], Any] = marshal.loads


class CacheFile:
    """A file that holds one value made of built-in types. A damaged file counts as an absent one."""

    is_read_only = False  # See `read_only`.
    _token = ""  # See `until_deleted`.

    def __init__(self, path: "Path | str") -> None:
        self.path = path

    def load(self) -> Any:
        """The saved value. None if the file is missing or damaged."""
        try:
            with open(self.path, "rb") as file:
                contents = memoryview(file.read())
        except OSError:
            return None
        data = contents[:-_CHECKSUM_BYTES]
        if _checksum(data) != contents[-_CHECKSUM_BYTES:]:
            return None
        try:
            return marshal.loads(data)
        except (ValueError, EOFError, TypeError):
            return None

    def save(self, value: Any) -> None:
        """Replace the saved value. Failure is silent, since a cache that cannot be written costs only time."""
        if CacheFile.is_read_only or (CacheFile._token and not os.path.exists(CacheFile._token)):
            return
        from pathlib import Path

        from mdmem.core import atomic

        data = marshal.dumps(value)
        with suppress(OSError):
            atomic.write(Path(self.path), data, _checksum(data), private=True, durable=False)


@contextmanager
def read_only() -> Iterator[None]:
    """Keeps this whole process from saving any `CacheFile`, for a command that promises to write nothing."""
    CacheFile.is_read_only = True
    try:
        yield
    finally:
        CacheFile.is_read_only = False


@contextmanager
def until_deleted(folder: "Path") -> Iterator[Callable[[], bool]]:
    """Keeps this whole process from saving any `CacheFile` once a cache folder has been deleted, and tells if it has.

    What a long job read before might be text that `forget` has just removed.
    """
    token = CacheFile._token = os.path.join(folder, "at-work")
    try:
        places.replace(token, b"")
        yield lambda: not os.path.exists(token)
    finally:
        CacheFile._token = ""
        with suppress(OSError):
            os.remove(token)


class StampedValue(Generic[T]):
    """A cached value that is valid until one of the files that it was computed from changes.

    `stamps` is those files' metadata, from `settled_stamps`. Without any, the value always counts as out of date.
    """

    def __init__(self, value: T, stamps: Stamps | None = None) -> None:
        self.value = value
        self.stamps = stamps

    def holds(self) -> bool:
        """Whether the value can still be relied on."""
        if not self.stamps:
            return False
        return unchanged(self.stamps)

    def current(self, files: Callable[[], Iterable[str]], compute: Callable[[], T]) -> T:
        """The cached value, computed again first if it is out of date. `files` gives the paths that it depends on."""
        if not self.holds():
            stamps = settled_stamps(files(), now())  # First, so that a change during `compute` is noticed next time.
            self.value = compute()
            self.stamps = stamps
        return self.value


def place_for(key: str) -> str:
    """The cache folder with this name. Each version of mdmem and of Python has its own, and never opens another's."""
    return os.path.join(places.ours("cache"), f"{key}-{EDITION}")


def folder_for(key: str, *, owner: "Path | str | None" = None) -> "Path":
    """The cache folder with this name, as a `Path`.

    `owner` is the folder that it is a cache of. It is noted there, so that the cache goes when that folder has.
    """
    from pathlib import Path

    folder = place_for(key)
    if owner and not CacheFile.is_read_only:
        with suppress(OSError):
            _note_owner(folder, os.fspath(owner))
    return Path(folder)


def file_for(kind: str, root: object, variant: str = "") -> str:
    """The path of a project's file in the folder that all projects have for this `kind`. It goes with the project."""
    return os.path.join(place_for(kind), places.digest(root) + variant)


def shared_folder(root: "Path | str | None") -> "Path":
    """The cache folder that a project has in common with its repository's other worktrees. It goes with the repository.

    It is for what is keyed by content, such as a blob's or a commit's id. Processes in several worktrees may write it
    at once, so none may drop a value only because its own worktree has no use for it; see `trimmed`.
    """
    if root is None:
        return folder_for(places.digest("shared", None))
    project = os.fspath(root)
    location = places.git_folder(project)
    owner = places.shared_git_folder(location) if location else project
    return folder_for(places.digest("shared", places.in_main_worktree(project)), owner=owner)


def trimmed(table: Mapping[K, T], used: Iterable[K]) -> dict[K, T]:
    """What to save of a table that worktrees share: the items that this one has `used`, and the latest others."""
    own = {key: table[key] for key in used if key in table}
    others = [(key, value) for key, value in table.items() if key not in own]
    return dict(others[-_MOST_ITEMS_OF_OTHERS:]) | own  # The order of the items is that of their last use.


def _note_owner(folder: str, owner: str) -> None:
    """Writes the `OWNER_NOTE`, or else touches it: its time says when the folder was last used."""
    path = os.path.join(folder, OWNER_NOTE)
    note = b"%d %s" % (os.stat(owner).st_dev, os.fsencode(owner))
    with suppress(FileNotFoundError), open(path, "rb") as file:
        if file.read() == note:
            os.utime(path)
            return
    places.replace(path, note)


def now() -> int:
    """The time in nanoseconds, to note before reading files whose stamps are to be remembered."""
    return time.time_ns()


def stamp(found: os.stat_result) -> Stamp:
    """A file's stamp, by which a change to it is noticed: its mtime, ctime, size and inode number."""
    inode = 0 if sys.platform == "win32" else found.st_ino  # A folder's listing has none there, though `stat` does.
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, inode


def mtime_of(file_stamp: Stamp) -> int:
    """The time of modification in a stamp, in nanoseconds."""
    return file_stamp[0]


def size_of(file_stamp: Stamp) -> int:
    """The size in a stamp, in bytes."""
    return file_stamp[2]


def settled_stamp(found: os.stat_result, read_from: int) -> Stamp | None:
    """A file's `stamp` (its times, size and inode), or None if it changed too recently for that to be relied on.

    A second write within one clock tick could leave the same stamp. `read_from` is `now()` from before the file was
    read.
    """
    changed = found.st_ctime_ns if os.name == "posix" else found.st_mtime_ns
    tick = _FINE_TICK_NS if changed % _ROUND_TIME_NS else _COARSE_TICK_NS
    if read_from - tick < changed and changed < now() + tick:  # One dated in the future is as good as old.
        return None
    return stamp(found)


def has_coarse_times(path: "Path | str") -> bool:
    """Whether a file or folder seems to be on a file system that keeps only rough times, as FAT does."""
    found = _stat(os.fspath(path))
    return found is None or found.st_mtime_ns % _ROUND_TIME_NS == 0


def settled_stamps(paths: Iterable[str], read_from: int) -> Stamps | None:
    """The `settled_stamp` of each path, to be checked later with `unchanged`. None if any file changed too recently."""
    stamps: Stamps = {}
    for path in paths:
        found = _stat(path)
        if found is None:
            stamps[path] = None
            continue
        stamps[path] = settled_stamp(found, read_from)
        if stamps[path] is None:
            return None
    return stamps


def unchanged(stamps: Mapping[str, Stamp | None]) -> bool:
    """Whether every file still has the times, size and inode in `stamps`, and every absent one is still absent."""
    for path, known in stamps.items():
        found = _stat(path)
        current = stamp(found) if found else None
        if current != known:
            return False
    return True


def _stat(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _checksum(data: bytes | memoryview) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
