"""Journal entries and sessions in the form in which the library returns them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mdmem.core.results import Episode
from mdmem.core.text import one_line
from mdmem.journal import digests
from mdmem.journal.entries import Entry
from mdmem.journal.files import Journal

_MOST_REQUEST_CHARS = 300


@dataclass(frozen=True, kw_only=True)
class JournalEntry(Episode):
    """An entry of the journal, with its text."""

    content: str


@dataclass(frozen=True, kw_only=True)
class Logged(JournalEntry):
    """An entry that has just been added. `notes` say what was masked in it."""

    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Session:
    """A summary of one session. `files` were edited in it, and the `failed` commands had not worked by its end."""

    session: str
    ref: str
    path: Path
    host: str | None
    started: datetime
    ended: datetime
    entries: int
    request: str | None
    files: list[str]
    failed: list[str]


@dataclass(frozen=True)
class Timeline:
    """Some sessions, or one session with some of its entries. `total` counts all of the project's sessions."""

    sessions: list[Session]
    entries: list[JournalEntry]
    total: int


def episode(journal: Journal, entry: Entry) -> Episode:
    """Converts a journal entry to an `Episode`, the public result that has its id, time and role but not its text."""
    time = datetime.fromisoformat(entry.time)
    return Episode(
        slug=entry.id,
        path=Path(journal.path),
        session=journal.session,
        time=time,
        date=time.date(),
        role=entry.role,
        host=entry.host or None,
        exit_code=entry.exit_code,
    )


def whole_entry(journal: Journal, entry: Entry) -> JournalEntry:
    """Converts a journal entry to the public result that includes its text."""
    return JournalEntry(**vars(episode(journal, entry)), content=entry.text)


def request_of(digest: digests.Digest) -> str | None:
    """What the user asked for in a session, on one line, if that was recorded."""
    return digest.request and one_line(digest.request, _MOST_REQUEST_CHARS)


def session(journal: Journal, entries: list[Entry]) -> Session:
    """The summary of a journal that has these entries, of which there must be at least one."""
    digest = digests.of(entries)
    return Session(
        session=journal.session,
        ref=f"journal/{journal.name}",
        path=Path(journal.path),
        host=entries[-1].host or None,
        started=datetime.fromisoformat(entries[0].time),
        ended=datetime.fromisoformat(entries[-1].time),
        entries=len(entries),
        request=request_of(digest),
        files=digest.files,
        failed=[entry.command for entry in digest.failed],
    )
