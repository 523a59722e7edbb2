"""Shortened session ids: making them, and finding the session that one stands for."""

from collections.abc import Collection, Iterable
from pathlib import Path

from mdmem.core.errors import InvalidInput
from mdmem.core.text import one_line
from mdmem.journal import files
from mdmem.journal.activity import Activity

_SHORTEST = 13  # The first two groups of a UUID.


def known(root: Path | None, entries: Iterable[Activity]) -> set[str]:
    """The ids of the sessions that hooks have acted in, or that have a journal."""
    with_activity = {entry.session for entry in entries}
    with_journal = {journal.session for journal in files.journals(root)}
    return with_activity | with_journal


def shortened(session: str, sessions: Collection[str]) -> str:
    """A session's id, cut as short as it can be while no other session starts the same way."""
    for length in range(_SHORTEST, len(session)):
        start = session[:length]
        if not any(other != session and other.startswith(start) for other in sessions):
            return start
    return session


def completed(start: str, sessions: Collection[str]) -> str | None:
    """The whole id of the session that starts with `start`, or None. Raises `InvalidInput` if several do."""
    if start in sessions:
        return start
    matches = sorted(session for session in sessions if session.startswith(start))
    if len(matches) > 1:
        some = one_line(", ".join(matches), 200)
        raise InvalidInput(f"More than one session starts with '{one_line(start, 80)}': {some}. Give more of its id.")
    return matches[0] if matches else None


def not_found(start: str) -> str:
    """The message for a shortened id that no session has."""
    return f"No session in this project has an id that starts with '{one_line(start, 80)}'. `mdmem why` shows the ids."
