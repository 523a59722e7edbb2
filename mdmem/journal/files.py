"""A repository's journal files: finding, reading and appending to them.

Each session has one, named like `2026-05-04-SESSION.md`, which only the user can read.
"""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import NamedTuple

from mdmem.core import places
from mdmem.journal import entries
from mdmem.journal.entries import MESSAGES, Entry

ProjectRoot = str | os.PathLike[str] | None  # Hooks give a str, as pathlib is slow to import. None is no project.

LOG = "log"  # Stands for the session of entries that scripts add without one. It has a file for each day.

_DAY_CHARS = len("2026-05-04")
_MINUTE_CHARS = len("2026-05-04T09:12")
_WORKTREE_ID_CHARS = 8
_MOST_BYTES_FOR_ACTIONS = 4 * 1024 * 1024  # A larger journal gains no more commands or edits.
_MOST_BYTES = 16 * 1024 * 1024  # A larger journal gains nothing.
_LONG_WRITE_BYTES = 32 * 1024
_NEARLY_FULL_NOTE = "This journal is nearly full: from here on it has no commands or edits, and at 16 MiB it ends."


class Journal(NamedTuple):
    """One session's journal file."""

    path: str
    day: str  # On which the session began.
    session: str
    active: float  # When it last gained an entry, in seconds since the epoch.

    @property
    def name(self) -> str:
        """The file's name without `.md`."""
        return f"{self.day}-{self.session}"

    def text(self) -> str:
        """All of the file, or nothing if it has been removed."""
        with suppress(FileNotFoundError), open(self.path, encoding="utf-8", errors="replace", newline="") as file:
            return entries.with_mended_line_ends(file.read())
        return ""

    def read(self) -> list[Entry]:
        """The entries that have a valid time, sorted by it, since an import may have appended earlier ones."""
        found = [parsed.entry for parsed in entries.parsed(self.text(), self.day)]
        dated = [entry for entry in found if seconds_of(entry)]
        return sorted(dated, key=seconds_of)


def repository_name(root: ProjectRoot) -> str:
    """The name under which a project's private files are kept, which is the same in all its worktrees."""
    return places.repository(os.fspath(root) if root else None)


def worktree_id(root: ProjectRoot, checkout: str | None = None) -> str:
    """The short name by which entries tell a project's worktrees apart. It is empty for the main checkout.

    It is that of `root`, or of the project's folder `checkout` in another worktree, which may have been removed.
    """
    if not root:
        return ""
    checkout = checkout or os.fspath(root)
    if checkout == places.in_main_worktree(os.fspath(root)):
        return ""
    return places.digest(checkout)[:_WORKTREE_ID_CHARS]


def folder(root: ProjectRoot) -> str:
    """The folder of a project's journals, which may not exist yet."""
    return os.path.join(places.ours("data"), "journal", repository_name(root))


def is_journal(name: str) -> bool:
    """Whether a file's name is that of a journal."""
    return name.endswith(".md") and _day_of(name).replace("-", "").isdigit()


def journals(root: ProjectRoot) -> list[Journal]:
    """A project's journals, the most recently active last."""
    directory = folder(root)
    found = []
    for name in _journal_names(directory):
        path = os.path.join(directory, name)
        with suppress(OSError):  # It may just have been pruned.
            found.append(Journal(path, _day_of(name), _session_of(name), active=os.path.getmtime(path)))
    return sorted(found, key=lambda journal: (journal.active, journal.path))


def session_entries(root: ProjectRoot, session: str) -> Iterator[Entry]:
    """Every entry that is written for a session, in the order of writing."""
    directory = folder(root)
    for name in _journal_names(directory):
        if _session_of(name) == session:
            journal = Journal(os.path.join(directory, name), _day_of(name), session, active=0)
            for parsed in entries.parsed(journal.text(), journal.day):
                yield parsed.entry


def find(root: ProjectRoot, entry_id: str) -> tuple[Journal, Entry] | None:
    """The journal that has the entry with this id, and that entry."""
    for journal in journals(root):
        if entry_id.startswith(journal.day):
            for entry in journal.read():
                if entry.id == entry_id:
                    return journal, entry
    return None


def append(root: ProjectRoot, session: str, new: Iterable[Entry], *, bounded: bool = True) -> list[Entry]:
    """Adds entries to a session's journal, and gives those that were written, with their ids.

    `session` must be a valid session id. If `bounded`, the entries for which the journal is too full are left out.
    """
    new = list(new)
    if not new:
        return []
    with locked(root) as directory:
        name = _name_to_append_to(directory, session, new[0])
        path = os.path.join(directory, name)
        old_size = 0
        was_active = 0.0
        if os.path.exists(path):
            old_size = os.path.getsize(path)
            was_active = os.path.getmtime(path)

        kept = []
        data = bytearray()
        for entry in new:
            size = old_size + len(data)
            if bounded and not _has_room(size, entry):
                continue
            short_id = entry.short_id or new_short_id()
            identified = entry._replace(id=f"{_day_of(name)}-{short_id}")
            kept.append(identified)
            data += entries.written(identified).encode(errors="replace")
            if bounded and size <= _MOST_BYTES_FOR_ACTIONS < old_size + len(data):
                data += entries.written(Entry(entry.time, "note", _NEARLY_FULL_NOTE)).encode()
        _append_whole(path, bytes(data), old_size)

        if not _is_of_this_minute(new[-1]):  # A past session is as old as its entries, not as its file.
            latest = max(was_active, *map(seconds_of, new))
            set_active(path, min(time.time(), latest))
    return kept


def new_short_id() -> str:
    """A random short id for an entry."""
    return os.urandom(4).hex()


def set_active(path: str, seconds: float) -> None:
    """Sets when a journal was last active, which is its file's time of modification."""
    os.utime(path, (seconds, seconds))


def locked(root: ProjectRoot) -> AbstractContextManager[str]:
    """Locks a project's journals, so that no hook appends to one that is being rewritten. Gives their folder."""
    return folder_locked(places.make_private(folder(root)))


@contextmanager
def folder_locked(directory: str) -> Iterator[str]:
    """Locks the journals in a folder, as `locked` does for a project's. Gives the folder."""
    path = os.path.join(directory, ".lock")
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(path):
            yield directory
    else:
        import fcntl  # The filelock package takes longer to import than a hook may run.

        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield directory


def seconds_of(entry: Entry) -> float:
    """An entry's time in seconds since the epoch, or 0 if it is not a valid time."""
    from datetime import datetime  # A hook that only appends has no need of it.

    try:
        return datetime.fromisoformat(entry.time).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


def _name_to_append_to(directory: str, session: str, first: Entry) -> str:
    """The name of the session's file, or of a new one that is dated by its first entry."""
    if session != LOG:
        for name in _journal_names(directory):
            if _session_of(name) == session:
                return name
    return f"{_day_of(first.time)}-{session}.md"


def _has_room(size: int, entry: Entry) -> bool:
    """Whether a journal of this size still takes such an entry."""
    limit = _MOST_BYTES if entry.role in MESSAGES else _MOST_BYTES_FOR_ACTIONS
    return size <= limit


def _is_of_this_minute(entry: Entry) -> bool:
    return entry.time[:_MINUTE_CHARS] == entries.timestamp()[:_MINUTE_CHARS]


def _append_whole(path: str, data: bytes, old_size: int) -> None:
    """Appends all of the data or none of it, even if the disk is full or the process is killed."""
    if len(data) > _LONG_WRITE_BYTES:  # A kill can cut a long write short, so the file is replaced instead.
        from pathlib import Path

        from mdmem.core import atomic

        old_data = Path(path).read_bytes() if old_size else b""
        atomic.write(Path(path), old_data, data, private=True, durable=bool(old_size))
        return
    try:
        places.append(path, data)
    except OSError as error:
        with suppress(OSError):
            if old_size:
                os.truncate(path, old_size)
            else:
                os.remove(path)
        error.filename = path
        raise


def _journal_names(directory: str) -> list[str]:
    try:
        return [name for name in os.listdir(directory) if is_journal(name)]
    except OSError:
        return []


def _day_of(name_or_time: str) -> str:
    return name_or_time[:_DAY_CHARS]


def _session_of(name: str) -> str:
    return name[_DAY_CHARS + 1 :].removesuffix(".md")
