"""The hook events of Devin Desktop and Devin CLI, as their documentation gives them."""

import os
from typing import Any

from mdmem.core import places
from mdmem.hooks import compactions, events, shown_log
from mdmem.hooks.events import Event
from mdmem.syntax.tool_calls import FAILED

_KINDS: dict[str, events.Kind] = {
    "SessionStart": "start",
    "PostCompaction": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "Stop": "answer",
    "SessionEnd": "end",
}
_COMPACTED = b"compacted\n"


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Answers one of Devin's events in its own form. The answer is empty if there is nothing to say."""
    name = str(payload.get("hook_event_name"))
    if name not in _KINDS:
        return {}
    event = _event(host, _KINDS[name], payload)
    if name == "PostCompaction":  # This event cannot add context, so the briefing waits for one that can.
        places.append(_compaction_log(event), _COMPACTED)
        return {}
    result = compactions.answer(event, _compaction_log(event), _COMPACTED)
    if result.deny or result.reminder:
        return {"decision": "block", "reason": result.deny or result.reminder}
    if result.arguments:
        return {"hookSpecificOutput": {"hookEventName": name, "updatedInput": result.arguments}}
    if result.context:
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": result.context}}
    return {}


def _event(host: str, kind: events.Kind, payload: dict[str, Any]) -> Event:
    text, exit_code = payload.get("prompt") or payload.get("last_assistant_message"), None
    response = payload.get("tool_response")
    if isinstance(response, dict):
        text = "\n".join(str(response[key]) for key in ("output", "error") if response.get(key))
        exit_code = FAILED if response.get("success") is False else None  # Success may mean only that it was run.
    tool = payload.get("tool_name")
    return events.from_payload(
        host,
        kind,
        cwd=os.environ.get("DEVIN_PROJECT_DIR"),  # The payload names no folder.
        session=payload.get("session_id"),
        source=payload.get("source"),
        text=text,
        tool="shell" if tool == "exec" else tool,  # In Codex, `exec` runs JavaScript.
        arguments=payload.get("tool_input"),
        exit_code=exit_code,
        warns=kind == "after_tool",
        may_remind=not payload.get("stop_hook_active"),
    )


def _compaction_log(event: Event) -> str:
    """The file that has a line for each compaction of the event's session."""
    return f"{shown_log.file(event)}.compactions"
