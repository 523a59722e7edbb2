"""A session in a few lines, made without a model."""

from collections.abc import Sequence
from typing import NamedTuple

from mdmem.journal.entries import Entry

_SHORTEST_REQUEST = 4  # Words. Anything shorter is a greeting or a "go on", unless there is nothing else.


class Digest(NamedTuple):
    """`failed` are the commands that had not worked since. `last` is the entry at which it stopped."""

    request: str | None
    latest_request: str | None
    files: list[str]
    failed: list[Entry]
    last: Entry


def of(entries: Sequence[Entry]) -> Digest:
    prompts = [entry.text for entry in entries if entry.role == "user"]
    requests = [text for text in prompts if len(text.split()) >= _SHORTEST_REQUEST] or prompts
    edits = (path for entry in reversed(entries) if entry.role == "edit" for path in entry.text.splitlines())
    latest = {entry.command: entry for entry in entries if entry.role == "command"}
    # A search that finds nothing also exits with 1, and says nothing.
    failed = [entry for entry in latest.values() if entry.exit_code and (entry.failure or entry.exit_code != 1)]
    return Digest(
        requests[0] if requests else None,
        requests[-1] if len(requests) > 1 else None,
        [*dict.fromkeys(edits)],
        sorted(failed, key=lambda entry: entry.time),
        entries[-1],
    )


def is_telling(entries: Sequence[Entry]) -> bool:
    """A session that got no further than a greeting should not hide the one before it."""
    return any(each.role in ("command", "edit") or len(each.text.split()) >= _SHORTEST_REQUEST for each in entries)
