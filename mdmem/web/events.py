"""The server-sent events that tell the web page what has changed. Polling runs only while a page is connected."""

import json
import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

import anyio
from anyio import to_thread

from mdmem.core import cache
from mdmem.core.errors import MdmemError
from mdmem.instructions import files as instruction_files
from mdmem.journal import activity, files
from mdmem.project import Project
from mdmem.workspace.workspace import Workspace

EventName = Literal["ready", "memories", "journal", "activity", "freshness", "code"]
State = Mapping[str, object]  # For each reference, a value that changes when what it names does.

_NO_REF = ""  # The key in a state for what concerns no one memory.
_KEEP_ALIVE = ":\n\n"  # A comment, which browsers ignore.
_TICK_SECONDS = 0.2
_KEEP_ALIVE_SECONDS = 15.0
_FRESHNESS_SECONDS = 1.0
_REST_FACTOR = 20  # A rest is this many times as long as the look took, so a large store costs little of one core.
_LONGEST_REST_SECONDS = 10.0
_VERDICTS_AT_ONCE = 250  # Requests get the lock in between.


class _Poller:
    """Looks at one part of the project again and again, and gives an event when it has changed."""

    def __init__(self, name: EventName, look: Callable[[], State], least_rest: float = 0.0) -> None:
        self._name = name
        self._look = look
        self._least_rest = least_rest
        self._state: State | None = None
        self._next_look = 0.0

    def poll(self) -> str:
        """The event for what has changed since the last look. Empty if nothing has, or it is too soon to look."""
        if time.monotonic() < self._next_look:
            return ""
        before = self._state
        began = time.thread_time()
        with suppress(MdmemError, OSError):  # The routes report these; the stream tries again.
            self._state = self._look()
        rest = self._least_rest
        if before is not None:  # The first look fills caches, so it says nothing of what later ones cost.
            took = time.thread_time() - began
            rest = max(rest, min(took * _REST_FACTOR, _LONGEST_REST_SECONDS))
        self._next_look = time.monotonic() + rest

        if before is None or self._state is None or self._state == before:
            return ""
        return _event(self._name, _changed_refs(before, self._state))


async def stream(project: Project) -> AsyncIterator[str]:
    """Yields a server-sent event whenever a project's memories, journal, hook activity, freshness or code change.

    The first event is `ready`: every change after it is sure to be reported. The stream never ends.
    """
    pollers = [
        _Poller("memories", lambda: _revisions(project.current().workspace)),
        _Poller("journal", lambda: _journal_stamps(project.root)),
        _Poller("activity", lambda: {_NO_REF: _stamp(activity.file(project.root))}),
        _Poller("freshness", lambda: _findings(project.current().workspace), _FRESHNESS_SECONDS),
        _Poller("code", lambda: {_NO_REF: _code_version(project.current().workspace)}, _FRESHNESS_SECONDS),
    ]

    def poll_all() -> str:
        return "".join(poller.poll() for poller in pollers)

    await to_thread.run_sync(lambda: project.current().workspace.refresh())
    await to_thread.run_sync(poll_all)
    yield _event("ready", [])
    last_sent = time.monotonic()
    while True:
        await anyio.sleep(_TICK_SECONDS)
        events = await to_thread.run_sync(poll_all)
        if events or time.monotonic() - last_sent > _KEEP_ALIVE_SECONDS:
            last_sent = time.monotonic()
            yield events or _KEEP_ALIVE


def _event(name: EventName, refs: list[str]) -> str:
    return f"event: {name}\ndata: {json.dumps({'refs': refs})}\n\n"


def _changed_refs(before: State, after: State) -> list[str]:
    refs = {*before, *after} - {_NO_REF}
    return sorted(ref for ref in refs if before.get(ref) != after.get(ref))


def _revisions(workspace: Workspace) -> State:
    """Each memory's revision. An ordinary view would count as a request, and put off the background chores."""
    with workspace.background_view() as view:
        revisions = {ref: record.revision for ref, record in view.catalog.findable.items()}
        return {**revisions, _NO_REF: list(view.catalog.oddities.problems)}


def _findings(workspace: Workspace) -> State:
    """Each doubtful memory's findings. Source files are not watched, but verdicts are cached until theirs change."""
    with workspace.background_view() as view:
        records = list(view.catalog.findable.values())
        state: dict[str, object] = {_NO_REF: view.code.head()}
    for start in range(0, len(records), _VERDICTS_AT_ONCE):
        batch = records[start : start + _VERDICTS_AT_ONCE]
        with workspace.background_view() as view:
            verdicts = view.verdicts.of(batch, for_search=True)
        for record, verdict in zip(batch, verdicts, strict=True):
            if verdict.findings:
                state[record.ref] = verdict.findings
    return state


def _code_version(workspace: Workspace) -> object:
    """What changes when any of the project's files does, or an instruction file that git ignores."""
    root = workspace.root
    if root is None:
        return None
    with workspace.background_view() as view, view.code.snapshot() as snapshot:
        return snapshot.working.version, [_stamp(str(root / file.path)) for file in instruction_files.find(snapshot)]


def _journal_stamps(root: Path | None) -> State:
    return {f"journal/{journal.name}": _stamp(journal.path) for journal in files.journals(root)}


def _stamp(path: str) -> cache.Stamp | None:
    """What changes when a file does. None if it is not there."""
    try:
        return cache.stamp(os.stat(path))
    except OSError:
        return None
