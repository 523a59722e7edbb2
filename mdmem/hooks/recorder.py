"""Writing what a hook sees to the journal. Its modules are imported only when there is something to write."""

from typing import TYPE_CHECKING, Literal

from mdmem.core import places
from mdmem.hooks import health
from mdmem.hooks.events import UNNAMED, Event
from mdmem.syntax.tool_calls import Call

if TYPE_CHECKING:
    from mdmem.journal.entries import Entry


def record_message(event: Event, journal_level: str, role: 'Literal["user", "agent"]') -> None:
    """Records a prompt or a final answer, if the setting `journal` is `full`."""
    if journal_level == "full" and not event.agent:  # A subagent's prompt is not the user's.
        from mdmem.journal import capture, entries

        time, ms = entries.now()
        _append(event, capture.message(time, role, event.text), ms)


def record_answer(event: Event, journal_level: str) -> None:
    """Records the agent's last words of a turn, less any that were recorded before a reminder sent it back to work.

    The agent may give the same answer again, and Gemini CLI reports both answers as one text.
    """
    if journal_level != "full":
        return
    from mdmem.hooks import agent_state

    text = event.text.strip()
    recorded = agent_state.load(event, "answered")
    if recorded:
        agent_state.save(event, "answered", None)
        length, digest = recorded
        while length and _digest(text[:length]) == digest:
            text = text[length:].lstrip()
    record_message(event._replace(text=text), journal_level, "agent")


def expect_repeat(event: Event, journal_level: str) -> None:
    """Notes that the answer just recorded was not the turn's last, so that `record_answer` knows it again."""
    if journal_level == "full":
        from mdmem.hooks import agent_state

        text = event.text.strip()
        agent_state.save(event, "answered", [len(text), _digest(text)])


def record_call(event: Event, journal_level: str, call: Call) -> None:
    """Records a shell command or an edit, unless the setting `journal` is `off`."""
    is_command_or_edit = bool(call.line) or "edit" in call.subjects
    if journal_level != "off" and is_command_or_edit:
        from mdmem.journal import capture, entries

        time, ms = entries.now()
        _append(event, capture.action(time, event.root, call, event.exit_code, event.text), ms)


def _digest(text: str) -> str:
    return places.digest(ascii(text))


def _append(event: Event, new: "list[Entry]", ms: int) -> None:
    from mdmem.journal import files, forgotten

    if not new:
        return
    session = files.LOG if event.session == UNNAMED else event.session
    try:
        scrub = forgotten.scrubber(event.root)
        if new[0].role != "user":  # An agent is apt to repeat what it was told to forget.
            new = [entry._replace(text=scrub(entry.text)) for entry in new]
        worktree = files.worktree_id(event.root)
        branch = scrub(places.branch(event.root)) if event.root else ""
        placed = [entry._replace(host=event.host, worktree=worktree, branch=branch, ms=ms) for entry in new]
        files.append(event.root, session, placed)
    except OSError as error:  # A journal that cannot be written must not cost the agent the hook's answer.
        health.failed(error)
