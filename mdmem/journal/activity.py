"""A log of what hooks have put before an agent, for `mdmem why`. Hooks import this, so it stays light."""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple, get_args

from mdmem.core import places
from mdmem.journal.entries import now

Root = str | os.PathLike[str] | None  # A project's folder. Hooks have it as a string, since pathlib is slow to import.
Action = Literal["briefed", "recalled", "named", "asked", "broken", "reminded", "warned", "denied", "nothing"]

ACTIONS: tuple[Action, ...] = get_args(Action)
_MOST_BYTES = 1024 * 1024
_OCCASIONS = {
    "resume": "when the session resumed",
    "clear": "after the context was cleared",
    "compact": "after a compaction",
    "subagent": "for a subagent",
}


class Activity(NamedTuple):
    """One thing that a hook did. The action `named` gave only titles, and `nothing` is a prompt that got neither.

    Each of `memories` has the keys `ref` and `matched`, which says why that memory was chosen. A prompt's entry may
    also have the start of the `prompt`, and in `misses` the nearest memories that were left out. A briefing's has
    its `cause`, such as `resume`, and `briefing_texts` adds what it `told`. `ms` are the milliseconds of `time`.
    """

    time: str
    host: str
    session: str
    event: str
    action: Action
    memories: list[dict[str, str]]
    prompt: str = ""
    misses: Sequence[dict[str, str]] = ()
    cause: str = ""
    told: str = ""
    ms: int = 0

    @property
    def is_prompt(self) -> bool:
        """Whether this is the outcome of searching for a prompt. Each prompt that was searched for has one."""
        return self.event == "prompt" and self.action in ("recalled", "named", "nothing")

    @property
    def occasion(self) -> str:
        """Why a briefing was given, in words such as `after a compaction`."""
        cause = self.cause or next((each["matched"] for each in self.memories), "")  # Version 0.1.0 had only those.
        return _OCCASIONS.get(cause, "at the start of the session")

    def full_ref(self, ref: str) -> str:
        """One of its references, with the session's id if that was left out."""
        scope, _, slug = ref.partition("/")
        if scope != "session":
            return ref
        return f"session/{self.session}/{slug.removeprefix(f'{self.session}/')}"


def append(
    root: Root,
    host: str,
    session: str,
    event: str,
    action: Action,
    memories: Iterable[tuple[str, str]],
    *,
    prompt: str = "",
    misses: Iterable[tuple[str, str]] = (),
    cause: str = "",
) -> Activity:
    """Logs what a hook did. Each of `memories` and `misses` is a reference, and why it was chosen or left out."""
    time, ms = now()
    entry = Activity(time, host, session, event, action, _rows(memories), prompt, _rows(misses), cause, ms=ms)
    _write(root, entry._asdict())
    return entry


def note_move(root: Root, old_ref: str, new_ref: str) -> None:
    """Logs that a memory has a new name, so that `read` gives that one in the entries before."""
    if any(map(os.path.exists, _all_files(root))):
        _write(root, {"moved": old_ref, "to": new_ref})


def read(root: Root) -> list[Activity]:
    """Everything in a project's activity log, oldest first. Memories have the names that they have now."""
    found: list[Activity] = []
    for path in _all_files(root):
        with suppress(OSError), open(path, "rb") as log:
            for line in log:
                with suppress(ValueError, TypeError, KeyError):  # A damaged line, as after a full disk.
                    fields = json.loads(line)
                    if "moved" in fields:
                        _rename(found, fields["moved"], fields["to"])
                    else:
                        found.append(_entry(fields))
    return found


def file(root: Root) -> str:
    """The path of a project's activity log, which its worktrees share."""
    return _log_named(places.repository(os.fspath(root) if root else None))


def _write(root: Root, fields: dict[str, object]) -> None:
    with suppress(OSError):  # A log that cannot be written must not cost the agent its answer.
        size = places.append(file(root), f"{json.dumps(fields)}\n".encode())
        if size > _MOST_BYTES:
            os.replace(file(root), _older_file(root))


def _entry(fields: dict[str, Any]) -> Activity:
    """The entry that a line of the log has. Raises if it is damaged. Keys from a later version are passed over."""
    from datetime import datetime  # A hook that only appends has no need of it.

    entry = Activity(**{key: fields[key] for key in Activity._fields if key in fields})
    datetime.fromisoformat(entry.time)
    memories, misses = (_rows((row["ref"], row["matched"]) for row in rows) for rows in (entry.memories, entry.misses))
    return entry._replace(memories=memories, misses=misses, ms=int(entry.ms))


def _rename(entries: list[Activity], old_ref: str, new_ref: str) -> None:
    for entry in entries:
        for row in (*entry.memories, *entry.misses):
            if entry.full_ref(row["ref"]) == old_ref:
                row["ref"] = new_ref


def _all_files(root: Root) -> list[str]:
    """The files that may hold a part of the log, oldest first."""
    unshared = _log_named(places.digest(root))  # Version 0.1.0 kept a log for each worktree.
    return list(dict.fromkeys([f"{unshared}.old", unshared, _older_file(root), file(root)]))


def _log_named(name: str) -> str:
    return os.path.join(places.ours("state"), "activity", f"{name}.jsonl")


def _rows(memories: Iterable[tuple[str, str]]) -> list[dict[str, str]]:
    return [{"ref": ref, "matched": matched} for ref, matched in memories]


def _older_file(root: Root) -> str:
    return f"{file(root)}.old"
